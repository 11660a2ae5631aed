//! The steps of stubs that read a flat string's units straight from memory.

use patas_cache::{Local, Writer};
use patas_mir::{Checks, Constant, Field, Heap, IntOp, KindTest, Op, Storage, Type, fields};

use crate::string::layout::{BASE_OFFSET, CHARACTERS_OFFSET, ROPE, START_OFFSET, UTF16};
use crate::{Str, Vm};

const fn part(name: &'static str, offset: usize, storage: Storage) -> Field {
    Field { name, offset, storage, heap: Heap::STRING_PARTS }
}

const BASE: &Field = &part("string_base", BASE_OFFSET, Storage::Address(Type::Cell));
const START: &Field = &part("string_start", START_OFFSET, Storage::Count);
/// A string's base, seen from its first byte as an array of units.
const LATIN1_UNIT: &Field = &part("latin1_unit", 0, Storage::U8);
const UTF16_UNIT: &Field = &part("utf16_unit", 0, Storage::U16);

const CHARACTER: &Field = &Field {
    name: "character",
    offset: CHARACTERS_OFFSET,
    storage: Storage::Address(Type::String),
    heap: Heap::NONE,
};

crate::helper! {
    static FROM_UNIT: patas_mir::Effects::ALLOCATES => fn from_unit(vm, unit: u32) -> Str {
        Str::from_unit(vm, unit as u16)
    }

    static CONCATENATE: patas_mir::Effects::ALLOCATES => fn concatenate(vm, left: Str, right: Str) -> Str {
        left.concat(vm, right).expect("the stub has checked the length")
    }
}

/// The steps of stubs that know how strings lie in memory. All their operands are unboxed.
pub trait WriteStrings {
    /// The unit at an index that is in bounds. It checks that the string is flat and as wide as `example`.
    fn load_unit(&mut self, string: Local, index: Local, example: Str) -> Local;
    /// The string of that one unit.
    fn load_character(&mut self, vm: &Vm, string: Local, index: Local, example: Str) -> Local;
    /// The string of one unit, which is the low 16 bits of an int32.
    fn character(&mut self, unit: Local) -> Local;
    /// Joins two strings. It fails if the result would be too long.
    fn concatenate(&mut self, strings: [Local; 2]) -> Local;
}

impl WriteStrings for Writer {
    fn load_unit(&mut self, string: Local, index: Local, example: Str) -> Local {
        let (field, width) = if example.is_utf16() { (UTF16_UNIT, UTF16) } else { (LATIN1_UNIT, 0) };
        let flat = self.emit(Op::GuardCellKind(KindTest { mask: ROPE | UTF16, expected: width }), &[string]);
        let (base, mut start) = (self.load(BASE, flat), self.load(START, flat));
        if example.is_utf16() {
            let one = self.constant(Constant::Int32(1));
            start = self.emit(Op::Int(IntOp::ShiftRight, Checks::empty()), &[start, one]);
        }
        let index = self.emit(Op::Int(IntOp::Add, Checks::empty()), &[start, index]);
        self.load_at(field, base, index)
    }

    fn load_character(&mut self, vm: &Vm, string: Local, index: Local, example: Str) -> Local {
        let unit = self.load_unit(string, index, example);
        if example.is_utf16() {
            return self.character(unit);
        }
        let table = self.data(Type::Cell, vm.strings.characters.address());
        self.load_at(CHARACTER, table, unit)
    }

    fn character(&mut self, unit: Local) -> Local {
        self.call_helper(&FROM_UNIT, &[unit])
    }

    fn concatenate(&mut self, strings: [Local; 2]) -> Local {
        let lengths = strings.map(|string| self.load(fields::STRING_LENGTH, string));
        let length = self.emit(Op::Int(IntOp::Add, Checks::empty()), &lengths);
        let limit = self.constant(Constant::Int32(Str::MAX_LENGTH as i32 + 1));
        self.emit(Op::GuardBounds, &[length, limit]);
        self.call_helper(&CONCATENATE, &strings)
    }
}
