//! The registers and a little memory, laid out as the driver's data.

use patas_backend::Conventions;
use patas_layout::{Value, WORD};
use patas_lir::{Address, Class, Operand, Register, SavedRegisters, Width};

use crate::driver::FIRST_FREE_WORD;
use crate::edges::RUBBISH;

/// The code that the harness calls.
pub(super) const CASE: usize = FIRST_FREE_WORD;
/// One more than the number of the label that the code went to, or zero.
pub(super) const TAKEN: usize = CASE + 1;
/// The memory that operands name.
pub(super) const MEMORY: usize = TAKEN + 1;
pub(super) const REGISTERS: usize = MEMORY + 16;
const END: usize = REGISTERS + size_of::<SavedRegisters>() / WORD;

/// What a word may hold, where no one value is required.
#[derive(Clone, Copy, Debug)]
pub(super) enum Leeway {
    Anything,
    /// Any NaN that does not look like a tag.
    Nan,
    SameAs(usize),
}

impl Leeway {
    pub fn allows(self, word: u64, all: &[u64]) -> bool {
        match self {
            Self::Anything => true,
            Self::Nan => Value::from_bits(word).as_double().is_some_and(f64::is_nan),
            Self::SameAs(other) => word == all[other],
        }
    }
}

#[derive(Clone)]
pub(super) struct State<'a> {
    pub conventions: &'a Conventions,
    start: u64,
    pub words: Vec<u64>,
    pub leeway: Vec<(usize, Leeway)>,
    /// The result of an instruction that is free to go to its label instead.
    pub may_give_up: Option<Register>,
}

pub(super) const fn word_of(register: Register) -> usize {
    REGISTERS + SavedRegisters::offset(register) / WORD
}

impl<'a> State<'a> {
    /// Every register and every word of memory holds rubbish of its own.
    pub fn new(conventions: &'a Conventions, start: u64) -> Self {
        let rubbish =
            |index: usize| if index < MEMORY { 0 } else { RUBBISH.wrapping_mul(2 * index as u64 + 1) };
        let words = (0..END).map(rubbish).collect();
        let mut this = Self { conventions, start, words, leeway: Vec::new(), may_give_up: None };
        this.words[word_of(conventions.context)] = start;
        this
    }

    pub fn bits(&self, width: Width) -> u32 {
        match width {
            Width::I8 => 8,
            Width::I16 => 16,
            Width::I32 => 32,
            Width::I64 | Width::F64 => 64,
            Width::Pointer => 8 * self.conventions.pointer_bytes as u32,
        }
    }

    pub fn mask(&self, width: Width) -> u64 {
        u64::MAX >> (64 - self.bits(width))
    }

    pub fn signed(&self, width: Width, value: u64) -> i64 {
        (value << (64 - self.bits(width))) as i64 >> (64 - self.bits(width))
    }

    /// The other register of the pair, if a value of this width takes two.
    pub fn high_half(&self, width: Width, low: Register) -> Option<Register> {
        self.conventions.high_half(low).filter(|_| width == Width::I64)
    }

    pub fn register(&self, width: Width, register: Register) -> u64 {
        match self.high_half(width, register) {
            Some(high) => self.register(Width::I32, high) << 32 | self.register(Width::I32, register),
            None => self.words[word_of(register)] & self.mask(width),
        }
    }

    /// Zeroes the rest of the register.
    pub fn set(&mut self, width: Width, register: Register, value: u64) {
        if let Some(high) = self.high_half(width, register) {
            self.set(Width::I32, high, value >> 32);
            return self.set(Width::I32, register, value);
        }
        let beyond = if register.class() == Class::Int { !self.mask(Width::Pointer) } else { 0 };
        self.words[word_of(register)] = self.words[word_of(register)] & beyond | value & self.mask(width);
    }

    pub fn allow(&mut self, width: Width, register: Register, leeway: Leeway) {
        let halves = [register].into_iter().chain(self.high_half(width, register));
        self.leeway.extend(halves.map(|half| (word_of(half), leeway)));
    }

    pub fn address_of_word(&self, index: usize) -> u64 {
        self.start + (index * WORD) as u64
    }

    pub fn address(&self, Address { base, index, shift, offset }: Address) -> u64 {
        let scaled = index.map_or(0, |index| self.register(Width::Pointer, index) << shift);
        let sum = self.register(Width::Pointer, base).wrapping_add(scaled).wrapping_add_signed(offset.into());
        sum & self.mask(Width::Pointer)
    }

    /// The word and the bit at which an address lies, if it is aligned and in the memory for operands.
    fn place(&self, width: Width, address: Address) -> Option<(usize, u32)> {
        let offset = self.address(address).checked_sub(self.start)? as usize;
        let (word, bit) = (offset / WORD, 8 * (offset % WORD) as u32);
        ((MEMORY..REGISTERS).contains(&word) && bit.is_multiple_of(self.bits(width))).then_some((word, bit))
    }

    pub fn read(&self, width: Width, operand: Operand) -> Option<u64> {
        Some(match operand {
            Operand::Register(register) => self.register(width, register),
            Operand::Immediate(bits) => bits as u64 & self.mask(width),
            Operand::Memory(address) => {
                let (word, bit) = self.place(width, address)?;
                self.words[word] >> bit & self.mask(width)
            }
        })
    }

    pub fn store(&mut self, width: Width, address: Address, value: u64) -> Option<()> {
        let ((word, bit), mask) = (self.place(width, address)?, self.mask(width));
        self.words[word] = self.words[word] & !(mask << bit) | (value & mask) << bit;
        Some(())
    }

    /// Sets the base so that the address is `target`.
    pub fn aim(&mut self, address: Address, target: u64) {
        address.index.inspect(|&index| self.set(Width::Pointer, index, 3));
        self.set(Width::Pointer, address.base, 0);
        self.set(Width::Pointer, address.base, target.wrapping_sub(self.address(address)));
    }
}
