use anyhow::{Context, Result, bail, ensure};
use exercises::given::Stopped;
use patas::backend::{self, ExitRecord};
use patas::layout::WORD;
use patas::lir::{Location, SavedRegisters, Type, Width};
use patas::mir::eval::{self, Frame, NoMachine, Outcome};
use patas::mir::{Graph, Module, Reason};
use patas::{Builder, Value};

/// What an exit finds in the bits that mean nothing.
const JUNK: u64 = 0x0BAD_0BAD_0BAD_0BAD;
/// Enough live values that some must be spilled.
const CROWD: usize = 40;

fn exits() -> Vec<String> {
    let crowd: Vec<_> = (0..CROWD).map(|index| format!("sum{index}")).collect();
    vec![
        "at @4(r3=x r5=y)".to_owned(),
        "at @4(r0=y r4=int r6=double r7=is_small r9=seven)".to_owned(),
        "at fn1@2(r3=double r4=int) after @9(r3=y r8=is_small r9=int)".to_owned(),
        format!("at fn2@1(r4=x) after fn1@5({}) after @9(r3=double)", crowd.join(", ")),
    ]
}

fn function(exit: &str) -> String {
    let sums: String =
        (0..CROWD).map(|index| format!("sum{index} = int<xor> int, {}\n", index + 1)).collect();
    format!(
        "function f(x, y) {{
            int = unbox<int32> x exit(x)
            double = int32_to_float int
            is_small = compare_int<less> int, 10
            seven: int32 = const<7>
            {sums}
            square = int<mul, overflow> int, int exit {exit}
            result = box<int32> square
            return result
        }}"
    )
}

/// Puts each of the evaluator's values where the record says that compiled code keeps it.
fn stop(record: &ExitRecord, frames: &[Frame]) -> Stopped {
    let mut machine = Stopped { registers: SavedRegisters([JUNK; _]), slots: Default::default() };
    for (&(location, ty), (_, value)) in record.values.iter().zip(frames.iter().flat_map(|it| &it.registers))
    {
        let word = match Width::from(ty) {
            Width::I32 => JUNK << 32 | u64::from(value.bits() as u32),
            _ => value.bits(),
        };
        match location {
            Location::Register(register) => {
                machine.registers.0[SavedRegisters::offset(register) / WORD] = word
            }
            Location::Slot(offset) => _ = machine.slots.insert(offset, word),
            Location::Constant(_) => {}
        }
    }
    machine
}

fn show(frames: &[Frame]) -> String {
    let line = |Frame { function, pc, mode, registers }: &Frame| {
        let values: String =
            registers.iter().map(|(register, value)| format!(" {register}={value:?}")).collect();
        format!("\n  {mode:?} {function} {pc}:{values}")
    };
    frames.iter().map(line).collect()
}

pub fn check(rebuild: fn(&Graph, &ExitRecord, &Stopped) -> Vec<Frame>) -> Result<()> {
    let builder = Builder::standard();
    let mut has_spilled = false;
    for exit in exits() {
        let mut module = Module::parse(&function(&exit))?;
        module.make_up_addresses();
        for (target, x) in [("x64", 100_000), ("aarch64", -70_000)] {
            let backend = builder.backend_for(&builder.triple_named(target)?)?;
            let compiled = backend::compile(&module, &*backend, Default::default())?;
            let record = compiled.exits.values().find(|record| record.reason == Reason::Overflow);
            let record = record.context("the multiplication has no exit")?;

            let arguments = [16, 0, 0, Value::int32(x).bits(), Value::double(2.5).bits()];
            let Outcome::Exited { frames, .. } = eval::run(&module.graph, &arguments, &mut NoMachine, 1)
            else {
                bail!("the square of {x} did not overflow");
            };
            let machine = stop(record, &frames);
            has_spilled |= !machine.slots.is_empty();
            let yours = rebuild(&module.graph, record, &machine);
            let place = |&(location, ty): &(Location, Type)| match location {
                Location::Register(register) => format!("{ty} in {}", backend.register_name(register)),
                Location::Slot(offset) => format!("{ty} in slot {offset}"),
                Location::Constant(bits) => format!("{ty} constant {bits:#x}"),
            };
            ensure!(
                yours == frames,
                "The exit `{exit}` has this record on {target}: {}.\nexpected{}\nyours{}",
                record.values.iter().map(place).collect::<Vec<_>>().join(", "),
                show(&frames),
                show(&yours)
            );
        }
    }
    ensure!(has_spilled, "no exit had a value in a slot");
    Ok(())
}
