//! Runs compiled code in a [`World`], with routines written on fixed registers.

use patas_backend::{
    Allocator, Assembler, Backend, Code, CodeMemory, Compilation, Compiled, Ion, Options, Triple, compile,
};
use patas_layout::context::{Context, Routine};
use patas_layout::{Address, Value, WORD};
use patas_lir::Width::{F64, I64, Pointer};
use patas_lir::{Class, Emit, RegisterSet, SavedRegisters};
use patas_mir::eval::{self, Outcome};
use patas_mir::{Convention, Module, Reason, Type};
use patas_x64::{Features, X64};

use crate::bare::Bare;
use crate::world::{self, World};

const SAVED_BYTES: usize = size_of::<SavedRegisters>();
const RUBBISH: u64 = 0x0BAD_0BAD_0BAD_0BAD;

#[derive(Debug, PartialEq, Eq)]
pub enum Ending {
    Returned(Value),
    Exited(Reason, Vec<Value>),
}

pub struct Rig {
    pub backend: Box<dyn Backend>,
    pub allocator: &'static dyn Allocator,
    pub world: Box<World>,
    memory: CodeMemory,
    installed: Vec<Code>,
    enter: Address,
    /// Whether NaNs that differ in sign count as equal, as the result of arithmetic on two of them may.
    pub any_nan_will_do: bool,
}

impl Rig {
    /// For this processor, for the oldest, and for the oldest with no optional instructions.
    pub fn all() -> [Self; 3] {
        let oldest = X64::new(Triple::host(), Features::default()).unwrap();
        [Self::host(), Self::new(Box::new(oldest.clone())), Self::new(Box::new(Bare(oldest)))]
    }

    pub fn host() -> Self {
        Self::new(Box::new(X64::host().unwrap()))
    }

    fn new(backend: Box<dyn Backend>) -> Self {
        let memory = CodeMemory::new(CodeMemory::DEFAULT_CAPACITY).unwrap();
        let mut this = Self {
            backend,
            allocator: &Ion,
            world: World::new(),
            memory,
            installed: Vec::new(),
            enter: 0,
            any_nan_will_do: false,
        };
        this.enter = this.assemble(enter);
        for routine in Routine::ALL {
            this.world.context.routines[routine as usize] = this.assemble(|asm| write_routine(asm, routine));
        }
        this
    }

    pub fn assemble(&mut self, write: impl FnOnce(&mut Assembler<'_>)) -> Address {
        let mut asm = Assembler::new(&*self.backend);
        write(&mut asm);
        let bytes = asm.finish().unwrap().bytes;
        self.install(&bytes)
    }

    fn install(&mut self, bytes: &[u8]) -> Address {
        self.installed.push(self.memory.install(bytes).unwrap());
        self.installed.last().unwrap().address(0)
    }

    /// Compiles the module, which becomes the one that is run.
    pub fn load(&mut self, module: &Module) -> (Compiled, Address) {
        module.graph.verify().unwrap_or_else(|error| panic!("{error}\n{module}"));
        let options = Options { verify: true, listings: false, collect_arguments: Some(&world::COLLECT) };
        let compiled = Compilation::lower(module, &*self.backend, options)
            .and_then(|lowered| lowered.allocate(self.allocator)?.emit())
            .unwrap_or_else(|error| panic!("{error}\n{module}"));
        let running = (compiled.clone(), self.install(&compiled.bytes));
        (self.world.module, self.world.running) = (Some(module.clone()), Some(running.clone()));
        running
    }

    /// Calls code with these words in the stub registers, and rubbish in all others.
    pub fn call(&mut self, code: Address, stub_registers: [u64; 4]) -> Ending {
        // SAFETY: `enter` is the code that `fn enter` wrote, which has this signature.
        let enter: extern "C" fn(&mut World, Address, &[u64; 4]) -> u64 =
            unsafe { std::mem::transmute(self.enter) };
        let result = enter(&mut self.world, code, &stub_registers);
        assert!(self.world.calls_were_recorded);
        match self.world.bailout.take() {
            Some((reason, values)) => Ending::Exited(reason, values),
            None => Ending::Returned(Value::from_bits(result)),
        }
    }

    /// What the evaluator makes of the loaded module, and the memory that it leaves. The world is left as it was.
    pub fn expect(&mut self, parameters: &[u64]) -> (Ending, Vec<u64>) {
        let (memory, cursor) = (self.world.memory.clone(), self.world.context.allocator.cursor);
        let graph = self.world.module.as_ref().unwrap().graph.clone();
        let ending = match eval::run(&graph, parameters, &mut *self.world, 100_000) {
            Outcome::Returned(value) => Ending::Returned(value),
            Outcome::Exited { reason, frames } => Ending::Exited(
                reason,
                frames.iter().flat_map(|frame| &frame.registers).map(|&(_, value)| value).collect(),
            ),
            Outcome::Stuck => panic!("the evaluator is stuck"),
        };
        let after = self.world.memory.clone();
        self.world.memory.copy_from_slice(&memory);
        self.world.context.allocator.cursor = cursor;
        (ending, after)
    }

    /// Runs the loaded module both ways on a frame of these values, and checks that they agree.
    pub fn check(&mut self, frame: &[Value]) -> Ending {
        let module = self.world.module.as_ref().unwrap();
        let bits: Vec<_> = frame.iter().map(|value| value.bits()).collect();
        let parameters: Vec<_> = match &module.graph.convention {
            Convention::Replacement(registers) => {
                registers.iter().map(|register| bits[register.index()]).collect()
            }
            _ => {
                let padding = std::iter::repeat_n(module.padding.bits(), 32);
                [frame[0].as_address().unwrap()]
                    .into_iter()
                    .chain(bits[1..].iter().copied())
                    .chain(padding)
                    .collect()
            }
        };
        self.world.registers.fill(RUBBISH);
        self.world.write_frame(&bits);
        let (expected, memory) = self.expect(&parameters);
        let (before, cursor) = (self.world.memory.clone(), self.world.context.allocator.cursor);

        let actual = self.call(self.world.running.as_ref().unwrap().1, [RUBBISH; 4]);
        let is_nan = |ending: &Ending| matches!(ending, Ending::Returned(value) if value.as_double().is_some_and(f64::is_nan));
        let agree = actual == expected || (self.any_nan_will_do && is_nan(&actual) && is_nan(&expected));
        assert!(agree, "on {frame:?}\nexpected {expected:?}\n but got {actual:?}\n{}", self.listings());
        let difference =
            memory.iter().zip(&self.world.memory).position(|(expected, actual)| expected != actual);
        assert!(
            difference.is_none(),
            "on {frame:?}, word {difference:?} of memory differs\n{}",
            self.listings()
        );

        self.world.memory.copy_from_slice(&before);
        self.world.context.allocator.cursor = cursor;
        self.world.context.allocator.limit = cursor;
        actual
    }

    /// [`check`](Self::check), for a function that ignores its callee, receiver and extra value.
    pub fn check_arguments(&mut self, arguments: &[Value]) -> Ending {
        self.check(&[&[Type::Object.box_bits(0x1230), Value::int32(-7), Value::HOLE], arguments].concat())
    }

    fn listings(&self) -> String {
        let options = Options { verify: false, listings: true, collect_arguments: Some(&world::COLLECT) };
        let module = self.world.module.as_ref().unwrap();
        let listings = compile(module, &*self.backend, options).unwrap().listings.unwrap();
        format!("{module}\n{}\n{}", listings.allocated, listings.assembly)
    }
}

/// Makes a frame with a save area, and gives the area.
fn frame_with_area(asm: &mut Assembler<'_>, registers: RegisterSet) -> patas_lir::Address {
    let area = patas_lir::Address::new(asm.conventions().frame_pointer, -(SAVED_BYTES as i32));
    asm.enter_frame(SAVED_BYTES as u32);
    asm.save_registers(registers, area);
    area
}

fn spoil(asm: &mut Assembler<'_>, registers: RegisterSet) {
    for register in registers.iter() {
        asm.mov(if register.class() == Class::Int { I64 } else { F64 }, register, RUBBISH);
    }
}

fn enter(asm: &mut Assembler<'_>) {
    let (conventions, c) = (asm.conventions(), &asm.conventions().c);
    let area = frame_with_area(asm, c.preserved);
    asm.mov(Pointer, conventions.context, c.arguments[0]);
    asm.mov(Pointer, conventions.routine, c.arguments[1]);
    asm.mov(Pointer, conventions.result, c.arguments[2]);
    for (index, register) in conventions.stub_registers().into_iter().enumerate() {
        asm.mov(I64, register, conventions.result.at(index * WORD));
    }
    spoil(asm, conventions.allocatable - RegisterSet::of(&conventions.stub_registers()));
    asm.call(conventions.routine);
    asm.restore_registers(c.preserved, area);
    asm.leave_frame();
    asm.ret();
}

fn write_routine(asm: &mut Assembler<'_>, routine: Routine) {
    let (conventions, c) = (asm.conventions(), &asm.conventions().c);
    let area = frame_with_area(asm, conventions.allocatable);
    asm.store(Pointer, asm.context(Context::EXIT_FRAME_OFFSET), conventions.frame_pointer);
    let all_but_results = conventions.allocatable - RegisterSet::of(&[c.result, c.float_result]);
    match routine {
        Routine::CallRust => {
            asm.call(conventions.routine);
            spoil(asm, all_but_results);
        }
        Routine::CallOther => {
            asm.call_leaf(world::call_other as *const () as u64);
            spoil(asm, all_but_results);
        }
        Routine::Allocate | Routine::Remember => {
            asm.mov(Pointer, c.arguments[1], conventions.routine);
            asm.call_leaf(if routine == Routine::Allocate {
                world::refill as *const ()
            } else {
                world::remember as *const ()
            } as u64);
            asm.mov(Pointer, conventions.routine, c.result);
            asm.restore_registers(conventions.allocatable, area);
        }
        Routine::Bailout => {
            asm.address_of(c.arguments[1], area);
            asm.mov(Pointer, c.arguments[2], conventions.frame_pointer.at(0));
            asm.mov(Pointer, c.arguments[3], conventions.return_address());
            asm.call_leaf(world::bail_out as *const () as u64);
            asm.leave_frame();
        }
    }
    asm.leave_frame();
    asm.ret();
}
