//! A runtime just large enough for compiled code and the evaluator to do the same things to.

use patas_backend::Compiled;
use patas_layout::cell::{self, BarrierFlags, CellKind};
use patas_layout::context::Context;
use patas_layout::{Address, Tag, Value, WORD, frame};
use patas_lir::SavedRegisters;
use patas_mir::eval::{self, Machine, Outcome, Stop};
use patas_mir::{Barrier, Effects, ExternalId, Heap, Helper, Module, Op, Reason, Type};

const MEMORY_WORDS: usize = 4096;
/// So little that inline allocation often takes its slow path.
const NURSERY_STEP: u64 = 96;

pub const SHAPE: u32 = 0x8765_4320;

#[repr(C)]
pub struct World {
    pub context: Context,
    /// The cards, and then the cells.
    pub memory: Vec<u64>,
    pub registers: Vec<u64>,
    /// The running code's tables, and its address.
    pub running: Option<(Compiled, Address)>,
    pub bailout: Option<(Reason, Vec<Value>)>,
    /// Whether every call that reached Rust was in the table of the running code.
    pub calls_were_recorded: bool,
    pub module: Option<Module>,
    /// What closures run.
    pub callee: Option<Module>,
    pub stub_data: Vec<u64>,
}

impl World {
    pub fn new() -> Box<Self> {
        let mut this = Box::new(Self {
            context: Context::default(),
            memory: vec![0; MEMORY_WORDS],
            registers: vec![0; 1024],
            running: None,
            bailout: None,
            calls_were_recorded: true,
            module: None,
            callee: None,
            stub_data: Vec::new(),
        });
        let start = this.memory.as_mut_ptr() as Address;
        this.context.top = this.registers.as_mut_ptr() as Address;
        this.context.allocator.card_bias = start.wrapping_sub(start >> cell::CARD_SHIFT);
        this.context.allocator.cursor = start + 128;
        this
    }

    fn bytes(&mut self, address: Address, size: usize) -> &mut [u8] {
        let offset = (address - self.memory.as_ptr() as Address) as usize;
        // SAFETY: words are valid as bytes.
        let all = unsafe { self.memory.align_to_mut::<u8>().1 };
        &mut all[offset..offset + size]
    }

    pub fn cell(&mut self, kind: CellKind, tag: u32, words: &[u64]) -> Address {
        self.allocate(kind, tag, words).unwrap()
    }

    pub fn set_flags(&mut self, cell: Address, flags: BarrierFlags) {
        self.bytes(cell, WORD)[cell::FLAGS_OFFSET] = flags.bits();
    }

    fn flags(&mut self, cell: Address) -> BarrierFlags {
        BarrierFlags::from_bits_retain(self.bytes(cell, WORD)[cell::FLAGS_OFFSET])
    }

    /// A value of every kind, and the edges of each.
    pub fn values(&mut self) -> Vec<Value> {
        let cells = [
            (Tag::Object, CellKind::OBJECT, SHAPE),
            (Tag::Object, CellKind::CLOSURE, SHAPE + 8),
            (Tag::String, CellKind::FIRST_STRING, 0),
            (Tag::String, CellKind(0x23), 3),
            (Tag::Cell, CellKind(0x13), 0),
        ];
        let mut values =
            cells.map(|(tag, kind, header)| Value::tagged(tag, self.cell(kind, header, &[0]))).to_vec();
        values.extend([0, 1, -1, i32::MIN, i32::MAX].map(Value::int32));
        values.extend(
            [0.0, -0.0, 5e-324, -1.5, 4294967296.0, f64::NEG_INFINITY, f64::NAN, -f64::NAN]
                .map(Value::double),
        );
        values.extend([Value::FALSE, Value::TRUE]);
        values.extend(patas_layout::Kinds::IMMEDIATES.immediates().map(Value::immediate));
        values
    }

    /// The callee, receiver, extra value and arguments of the frame at the top.
    fn frame(&self) -> &[u64] {
        &self.registers[frame::HEADER_SLOTS..][..frame::FIRST_ARGUMENT + self.registers[0] as usize]
    }

    pub fn write_frame(&mut self, values: &[u64]) {
        self.registers[0] = values.len().saturating_sub(frame::FIRST_ARGUMENT) as u64;
        self.registers[frame::HEADER_SLOTS..][..values.len()].copy_from_slice(values);
    }

    fn note_call(&mut self) {
        // SAFETY: a routine has just stored its frame pointer, above which is its return address.
        let return_address = unsafe { *(self.context.exit_frame as *const Address).add(1) };
        let (compiled, start) = self.running.as_ref().unwrap();
        let offset = return_address.wrapping_sub(*start);
        self.calls_were_recorded &=
            offset >= compiled.bytes.len() as u64 || compiled.call_at(offset as u32).is_some();
    }

    fn call_closure(&mut self, closure: Address, rest: &[u64]) -> u64 {
        let callee = self.callee.clone().unwrap();
        let padding = std::iter::repeat_n(callee.padding.bits(), 32);
        let arguments: Vec<_> = [closure].into_iter().chain(rest.iter().copied()).chain(padding).collect();
        match eval::run(&callee.graph, &arguments, self, 1000) {
            Outcome::Returned(value) => value.bits(),
            other => panic!("the callee gave {other:?}"),
        }
    }
}

/// A number that depends on every word and on their order.
pub fn digest(words: &[u64]) -> u64 {
    let hash = words
        .iter()
        .fold(1u64, |hash, word| (hash.rotate_left(5) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    Value::int32((hash >> 32) as i32).bits()
}

pub extern "C" fn refill(world: &mut World, bytes: u64) -> Address {
    world.note_call();
    let allocator = &mut world.context.allocator;
    allocator.cursor += bytes;
    allocator.limit = allocator.cursor + NURSERY_STEP;
    allocator.cursor - bytes
}

/// Flips the flag, so that remembering a cell twice shows.
pub extern "C" fn remember(world: &mut World, cell: Address) -> Address {
    let flags = world.flags(cell);
    world.set_flags(cell, flags ^ BarrierFlags::UNLOGGED);
    cell
}

pub extern "C" fn call_other(world: &mut World) -> u64 {
    world.note_call();
    digest(world.frame())
}

pub extern "C" fn bail_out(world: &mut World, saved: &SavedRegisters, frame_pointer: Address, from: Address) {
    let (compiled, start) = world.running.as_ref().unwrap();
    let exit = compiled.exit_at((from - start) as u32).unwrap();
    // SAFETY: the routine passes the frame that took the exit.
    let inputs = unsafe { exit.read_inputs(saved, frame_pointer) };
    world.bailout = Some((exit.reason, inputs.into_iter().map(|(bits, ty)| ty.box_bits(bits)).collect()));
}

extern "C" fn blend(_: &mut World, a: u64, x: f64, int: u32, y: f64, flag: bool) -> f64 {
    f64::from(digest(&[a, x.to_bits(), int.into(), y.to_bits(), flag.into()]) as u32) / 8.0
}

/// Gives a C `bool` with rubbish in the rest of its register.
extern "C" fn is_odd(_: &mut World, int: u32) -> u64 {
    0xDEAD_BEEF_CAFE_AB00 | u64::from(int & 1)
}

extern "C" fn mix(_: &mut World, a: u64, b: u64) -> u64 {
    digest(&[a, b])
}

extern "C" fn mix_or_throw(world: &mut World, a: u64, b: u64) -> u64 {
    let mixed = mix(world, a, b);
    if mixed.is_multiple_of(16) { Value::THROWN.bits() } else { mixed }
}

extern "C" fn collect(world: &mut World) -> Address {
    let arguments = world.frame()[frame::FIRST_ARGUMENT..].to_vec();
    world.cell(CellKind::FIRST_ELEMENTS, arguments.len() as u32, &[&[0], &arguments[..]].concat())
}

macro_rules! helpers {
    ($($name:ident $function:ident [$($type:ident),*] -> $result:ident, $effects:expr, |$world:ident, $with:pat_param| $call:expr;)*) => {$(
        pub static $name: Helper = Helper {
            name: stringify!($function),
            parameters: &[$(Type::$type),*],
            result: Some(Type::$result),
            effects: $effects,
            address: || $function as *const () as Address,
            call: |context, $with| {
                // SAFETY: the context is the first field of a world.
                let $world = unsafe { &mut *context.cast::<World>() };
                $call
            },
        };
    )*};
}

helpers! {
    BLEND blend [Boxed, Float64, Int32, Float64, Bool] -> Float64, Effects::PURE,
        |world, with| blend(world, with[0], f64::from_bits(with[1]), with[2] as u32, f64::from_bits(with[3]), with[4] != 0).to_bits();
    IS_ODD is_odd [Int32] -> Bool, Effects::PURE, |world, with| is_odd(world, with[0] as u32) & 1;
    MIX mix [Boxed, Boxed] -> Boxed, Effects::ALLOCATES, |world, with| mix(world, with[0], with[1]);
    MIX_OR_THROW mix_or_throw [Boxed, Boxed] -> Boxed, Effects::ANYTHING, |world, with| mix_or_throw(world, with[0], with[1]);
    SPREAD mix_or_throw [Boxed, Boxed, Boxed, Cell] -> Boxed, Effects::ANYTHING, |world, with| mix_or_throw(world, with[0], with[1]);
    COLLECT collect [] -> Cell, Effects::ALLOCATES.reading(Heap::ALL), |world, _| collect(world);
}

impl Machine for World {
    fn external(&mut self, id: ExternalId) -> eval::Result<u64> {
        Ok(self.module.as_ref().unwrap().externals[id].bits)
    }

    fn stub_data(&mut self, index: u8) -> eval::Result<u64> {
        Ok(self.stub_data[usize::from(index)])
    }

    fn read(&mut self, cell: Address, offset: usize, size: usize) -> eval::Result<u64> {
        Ok(self
            .bytes(cell + offset as u64, size)
            .iter()
            .rev()
            .fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }

    fn write(
        &mut self,
        cell: Address,
        offset: usize,
        size: usize,
        bits: u64,
        barrier: Barrier,
    ) -> eval::Result<()> {
        let address = cell + offset as u64;
        self.bytes(address, size).copy_from_slice(&bits.to_le_bytes()[..size]);
        let flags = self.flags(cell);
        if barrier == Barrier::Needed && bits != 0 {
            self.set_flags(cell, flags - BarrierFlags::UNLOGGED);
            if flags.contains(BarrierFlags::CARDED) {
                self.bytes(self.context.allocator.card_bias.wrapping_add(address >> cell::CARD_SHIFT), 1)
                    [0] = 1;
            }
        }
        Ok(())
    }

    fn allocate(&mut self, kind: CellKind, tag: u32, words: &[u64]) -> eval::Result<Address> {
        let cell = self.context.allocator.cursor;
        for word in [cell::header(tag, kind, words.len() as u16 + 1)].iter().chain(words) {
            self.bytes(self.context.allocator.cursor, WORD).copy_from_slice(&word.to_le_bytes());
            self.context.allocator.cursor += WORD as u64;
        }
        Ok(cell)
    }

    fn call(&mut self, op: Op, operands: &[u64]) -> eval::Result<u64> {
        let result = match op {
            Op::GuardStack | Op::GuardInterrupt if *self.context.stack_limit.get_mut() == u64::MAX => {
                return Err(Stop::Exit(Reason::Interrupt));
            }
            Op::GuardStack | Op::GuardInterrupt => 0,
            Op::ActualArguments => collect(self),
            // SAFETY: the verifier has checked the operands' types.
            Op::CallHelper(helper) | Op::CallSpread(helper, _) => unsafe {
                (helper.call)((&raw mut *self).cast(), operands)
            },
            Op::CallKnown(..) => self.call_closure(operands[0], &operands[1..]),
            Op::Call => match Value::from_bits(operands[0])
                .as_address()
                .filter(|_| Value::from_bits(operands[0]).is_object())
            {
                Some(object) if self.read(object, cell::KIND_OFFSET, 1)? == CellKind::CLOSURE.0.into() => {
                    self.call_closure(object, &operands[1..])
                }
                _ => digest(operands),
            },
            Op::CallSite => digest(operands),
            _ => return Err(Stop::Unsupported),
        };
        if result == Value::THROWN.bits() { Err(Stop::Exit(Reason::Thrown)) } else { Ok(result) }
    }
}
