use std::sync::atomic::Ordering;

use anyhow::{Result, ensure};
use exercises::given::toy::{GENERIC_RUNS, Sites, Toy};
use patas::Value;
use patas::bytecode::{Assembler, Instruction, Register};
use patas::vm::{Class, Generator, Object, Root, Shape, ShapeSpec};

use crate::support::{TIERS, ToyFunction, caught, vm_of};

type Fields = [(&'static str, Value)];

const fn int(value: i32) -> Value {
    Value::int32(value)
}

/// What the site meets once it has a stub for `{left, right}`.
const SURPRISES: &[&Fields] = &[
    &[("right", int(10)), ("left", int(3))],
    &[("top", int(1)), ("left", int(3)), ("right", int(10))],
    &[("left", int(3)), ("top", int(10))],
    &[("left", Value::double(0.5)), ("right", int(10))],
    &[("left", int(3)), ("right", Value::double(10.5))],
    &[("left", Value::TRUE), ("right", int(10))],
    &[("left", int(-2)), ("right", int(i32::MAX))],
    &[("left", int(1)), ("right", int(i32::MIN))],
];

fn write_width(asm: &mut Assembler) {
    let dst = asm.temporary();
    let value = asm.site(dst, Sites::Width, &[Register::parameter(0).into()]);
    asm.emit(Instruction::Return { value });
}

struct Width {
    function: ToyFunction,
    /// It keeps alive the shape that every object starts from.
    empty: Root<Object>,
}

impl Width {
    fn new(toy: &'static Toy, tier: &'static str) -> Result<Self> {
        let mut function = ToyFunction::new(toy, tier, 1, write_width)?;
        let vm = vm_of(&mut function.engine);
        let shape = Shape::root(vm, ShapeSpec::new(Class::default(), Value::HOLE, 4));
        let empty = Object::new(vm, shape);
        Ok(Self { empty: Root::new(&vm.heap, empty), function })
    }

    /// Gives nothing if the site throws.
    fn of(&mut self, fields: &Fields) -> Result<Option<f64>> {
        let vm = vm_of(&mut self.function.engine);
        let object = Object::new(vm, self.empty.get().shape());
        for &(name, value) in fields {
            let key = vm.key(name);
            let stored = object.set_field(vm, key, value);
            caught(vm, stored)?;
        }
        Ok(self.function.call(&[object.into()]).ok().and_then(Value::as_number))
    }

    fn warm(toy: &'static Toy, tier: &'static str) -> Result<Self> {
        const CALLS: i32 = 100;
        let (mut this, before) = (Self::new(toy, tier)?, GENERIC_RUNS.load(Ordering::Relaxed));
        for left in 0..CALLS {
            let fields = [("left", int(left)), ("right", int(50))];
            compare(&fields, tier, Some((50 - left).into()), this.of(&fields)?)?;
        }
        let misses = GENERIC_RUNS.load(Ordering::Relaxed) - before;
        ensure!(
            misses == 1,
            "Of {CALLS} objects with one shape and int32 fields, {misses} went to the generic function in {tier}.\n\
             Only the first should: a stub should take the rest."
        );
        Ok(this)
    }
}

fn compare(fields: &Fields, tier: &str, expected: Option<f64>, yours: Option<f64>) -> Result<()> {
    let [expected, yours] = [expected, yours].map(|it| it.map_or("an error".to_owned(), |it| it.to_string()));
    ensure!(yours == expected, "the width of {fields:?} in {tier}\nexpected {expected}\nyours    {yours}");
    Ok(())
}

pub fn check(width_stub: Generator) -> Result<()> {
    let toy = Box::leak(Box::new(Toy { width_stub }));
    let mut generic = Width::new(&Toy::WITHOUT_STUBS, "interpreter")?;
    for tier in TIERS {
        for fields in SURPRISES {
            let yours = Width::warm(toy, tier)?.of(fields)?;
            compare(fields, tier, generic.of(fields)?, yours)?;
        }
        Width::warm(toy, tier)?.function.expect_its_tier()?;
    }
    Ok(())
}
