//! A runtime just large enough for compiled code and the evaluator to do the same things to.
//!
//! A world is the host's copy of the driver's data. The evaluator runs on a clone of it, and the machine
//! code on the real thing, where `helpers.c` stands in for the calls that are modelled here.

use std::rc::Rc;

use patas_layout::cell::{self, BarrierFlags, CellKind};
use patas_layout::context::Context;
use patas_layout::function::StubLink;
use patas_layout::{Address, Tag, Value, WORD, frame};
use patas_mir::eval::{self, Machine, Outcome, Stop};
use patas_mir::{Barrier, Effects, ExternalId, Heap, Helper, Module, Op, Reason, Type};

use super::routines::door;
use crate::driver::{CFunction, DATA_WORDS, DIGEST_FACTOR, FIRST_FREE_WORD};
use crate::edges::RUBBISH;

/// The code to call, and then what goes in each stub register.
pub(super) const CALL: usize = FIRST_FREE_WORD;
const REGISTER_STACK: usize = CALL + 5;
/// From here on, code must leave every word as the evaluator does.
pub(super) const CARDS: usize = REGISTER_STACK + 32;
const CELLS: usize = CARDS + (DATA_WORDS >> cell::CARD_SHIFT);

pub(super) const SHAPE: u32 = 0x8765_4320;

#[derive(Clone)]
pub(crate) struct World {
    pub words: Vec<u64>,
    start: Address,
    pub module: Option<Rc<Module>>,
    /// What closures run.
    pub callee: Option<Rc<Module>>,
    /// The link of the stub that is running.
    pub link: Address,
}

impl World {
    pub fn new(start: Address) -> Self {
        let mut this = Self { words: vec![0; DATA_WORDS], start, module: None, callee: None, link: 0 };
        let address = |index: usize| start + (index * WORD) as u64;
        *this.context(Context::TOP_OFFSET) = address(REGISTER_STACK);
        *this.context(Context::CARD_BIAS_OFFSET) = address(CARDS) - (start >> cell::CARD_SHIFT);
        *this.context(Context::CURSOR_OFFSET) = address(CELLS);
        this
    }

    pub fn context(&mut self, offset: usize) -> &mut u64 {
        &mut self.words[offset / WORD]
    }

    pub fn word(&mut self, address: Address) -> &mut u64 {
        &mut self.words[(address - self.start) as usize / WORD]
    }

    /// How many words come before the free part of the heap.
    pub fn words_in_use(&self) -> usize {
        (self.words[Context::CURSOR_OFFSET / WORD] - self.start) as usize / WORD
    }

    fn load(&mut self, address: Address, size: usize) -> u64 {
        *self.word(address) >> (address % 8 * 8) & u64::MAX >> (64 - 8 * size)
    }

    fn store(&mut self, address: Address, size: usize, bits: u64) {
        let difference = (self.load(address, size) ^ bits) & u64::MAX >> (64 - 8 * size);
        *self.word(address) ^= difference << (address % 8 * 8);
    }

    pub fn cell(&mut self, kind: CellKind, tag: u32, words: &[u64]) -> Address {
        let cell = *self.context(Context::CURSOR_OFFSET);
        for &word in [cell::header(tag, kind, words.len() as u16 + 1)].iter().chain(words) {
            let cursor = *self.context(Context::CURSOR_OFFSET);
            *self.word(cursor) = word;
            *self.context(Context::CURSOR_OFFSET) += WORD as u64;
        }
        cell
    }

    pub fn set_flags(&mut self, cell: Address, flags: BarrierFlags) {
        self.store(cell + cell::FLAGS_OFFSET as u64, 1, flags.bits().into());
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

    /// Puts a callee, a receiver, an extra value and arguments at the top of the register stack.
    pub fn write_frame(&mut self, values: &[u64]) {
        let stack = &mut self.words[REGISTER_STACK..CARDS];
        stack.fill(RUBBISH);
        stack[0] = values.len().saturating_sub(frame::FIRST_ARGUMENT) as u64;
        stack[frame::HEADER_SLOTS..][..values.len()].copy_from_slice(values);
    }

    pub fn count_hit(&mut self, link: Address) {
        *self.word(link + StubLink::HITS_OFFSET as u64) += 1;
    }

    pub fn run_site(&mut self, link: Address, inputs: &[u64]) -> u64 {
        self.count_hit(link);
        let data = *self.word(link + StubLink::data_offset(0) as u64);
        inputs.iter().fold(data, |a, &b| digest(&[a, b]))
    }

    fn collect_arguments(&mut self) -> Address {
        let stack = &self.words[REGISTER_STACK..];
        let arguments = &stack[frame::HEADER_SLOTS + frame::FIRST_ARGUMENT..][..stack[0] as usize];
        self.cell(CellKind::FIRST_ELEMENTS, arguments.len() as u32, &[&[0], arguments].concat())
    }

    fn call_closure(&mut self, closure: Address, rest: &[u64]) -> eval::Result<u64> {
        let callee = self.callee.clone().ok_or(Stop::Unsupported)?;
        match eval::run(&callee.graph, &parameters(&callee, closure, rest), self, 1000) {
            Outcome::Returned(value) => Ok(value.bits()),
            _ => Err(Stop::Unsupported),
        }
    }

    fn call_value(&mut self, operands: &[u64]) -> eval::Result<u64> {
        let callee = Value::from_bits(operands[0]);
        match callee.as_address().filter(|_| callee.is_object()) {
            Some(object) if self.read(object, cell::KIND_OFFSET, 1)? == CellKind::CLOSURE.0.into() => {
                self.call_closure(object, &operands[1..])
            }
            _ => Ok(digest(operands)),
        }
    }
}

/// What a function's entry block receives: the closure's address, and the rest with padding after it.
pub(super) fn parameters(module: &Module, closure: Address, rest: &[u64]) -> Vec<u64> {
    [&[closure], rest, &[module.padding.bits(); 16]].concat()
}

/// A boxed int32 that depends on every word and on their order.
fn digest(words: &[u64]) -> u64 {
    let hash = words.iter().fold(1u64, |hash, word| (hash.rotate_left(5) ^ word).wrapping_mul(DIGEST_FACTOR));
    Value::int32((hash >> 32) as i32).bits()
}

fn digest_or_throw(words: &[u64]) -> u64 {
    Some(digest(words)).filter(|mixed| !mixed.is_multiple_of(16)).unwrap_or(Value::THROWN.bits())
}

macro_rules! helpers {
    ($($name:ident $function:ident [$($type:ident),*] -> $result:ident, $effects:expr, $meaning:expr;)*) => {$(
        pub(super) static $name: Helper = Helper {
            name: stringify!($function),
            parameters: &[$(Type::$type),*],
            result: Some(Type::$result),
            effects: $effects,
            address: || door(CFunction::$function),
            call: |_, with| {
                let meaning: fn(&[u64]) -> u64 = $meaning;
                meaning(with)
            },
        };
    )*};
}

helpers! {
    BLEND Blend [Boxed, Float64, Int32, Float64, Bool] -> Float64, Effects::PURE,
        |with| (f64::from(digest(with) as u32) / 8.0).to_bits();
    IS_ODD IsOdd [Int32] -> Bool, Effects::PURE, |with| with[0] & 1;
    MIX Mix [Boxed, Boxed] -> Boxed, Effects::ALLOCATES, digest;
    MIX_OR_THROW MixOrThrow [Boxed, Boxed] -> Boxed, Effects::ANYTHING, digest_or_throw;
    SPREAD Spread [Boxed, Boxed, Boxed, Cell] -> Boxed, Effects::ANYTHING,
        |with| digest_or_throw(&[with[0], digest(&with[1..])]);
    COLLECT Collect [] -> Cell, Effects::ALLOCATES.reading(Heap::ALL),
        |_| unreachable!("the evaluator asks the world for the actual arguments");
}

impl Machine for World {
    fn external(&mut self, id: ExternalId) -> eval::Result<u64> {
        Ok(self.module.as_ref().ok_or(Stop::Unsupported)?.externals[id].bits)
    }

    fn stub_data(&mut self, index: u8) -> eval::Result<u64> {
        Ok(*self.word(self.link + StubLink::data_offset(index.into()) as u64))
    }

    fn read(&mut self, cell: Address, offset: usize, size: usize) -> eval::Result<u64> {
        Ok(self.load(cell + offset as u64, size))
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
        self.store(address, size, bits);
        let flags = BarrierFlags::from_bits_retain(self.read(cell, cell::FLAGS_OFFSET, 1)? as u8);
        if barrier == Barrier::Needed && bits != 0 {
            self.set_flags(cell, flags - BarrierFlags::UNLOGGED);
            if flags.contains(BarrierFlags::CARDED) {
                let card = *self.context(Context::CARD_BIAS_OFFSET) + (address >> cell::CARD_SHIFT);
                self.store(card, 1, 1);
            }
        }
        Ok(())
    }

    fn allocate(&mut self, kind: CellKind, tag: u32, words: &[u64]) -> eval::Result<Address> {
        Ok(self.cell(kind, tag, words))
    }

    fn call(&mut self, op: Op, operands: &[u64]) -> eval::Result<u64> {
        let result = match op {
            Op::GuardStack | Op::GuardInterrupt if *self.context(Context::STACK_LIMIT_OFFSET) == u64::MAX => {
                return Err(Stop::Exit(Reason::Interrupt));
            }
            Op::GuardStack | Op::GuardInterrupt => 0,
            Op::ActualArguments => self.collect_arguments(),
            // SAFETY: the helpers above are safe functions that ignore the context.
            Op::CallHelper(helper) | Op::CallSpread(helper, _) => unsafe {
                (helper.call)(std::ptr::null_mut(), operands)
            },
            Op::CallKnown(..) => self.call_closure(operands[0], &operands[1..])?,
            Op::Call => self.call_value(operands)?,
            Op::CallSite => self.run_site(operands[0], &operands[1..]),
            _ => return Err(Stop::Unsupported),
        };
        if result == Value::THROWN.bits() { Err(Stop::Exit(Reason::Thrown)) } else { Ok(result) }
    }
}
