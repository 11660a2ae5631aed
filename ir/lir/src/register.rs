//! Registers, virtual and physical, and sets of the physical ones.

use std::ops::{BitOr, Sub};

use patas_layout::WORD;

use crate::Address;

/// A bank of registers. Each is numbered and allocated apart from the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// For integers, addresses and boxed values.
    Int,
    /// For doubles.
    Float,
}

/// One of the machine's registers, or a virtual one that allocation will replace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Register(u32);

impl Register {
    /// The most registers that a machine may have in one class.
    pub const PER_CLASS: u8 = 32;
    const PHYSICAL_COUNT: u32 = 2 * Self::PER_CLASS as u32;

    /// The register that the machine encodes as `number`.
    pub const fn physical(class: Class, number: u8) -> Self {
        assert!(number < Self::PER_CLASS);
        Self((number as u32) << 1 | class as u32)
    }

    /// `number` indexes [`Function::registers`](crate::Function::registers). To make a fresh one, use
    /// [`Function::new_register`](crate::Function::new_register).
    pub const fn new_virtual(class: Class, number: usize) -> Self {
        Self(Self::PHYSICAL_COUNT + ((number as u32) << 1 | class as u32))
    }

    /// The bank that it is in, or will be allocated from.
    pub const fn class(self) -> Class {
        if self.0 & 1 == 0 { Class::Int } else { Class::Float }
    }

    /// If not, it is one of the machine's.
    pub const fn is_virtual(self) -> bool {
        self.0 >= Self::PHYSICAL_COUNT
    }

    /// The number that it was made with.
    pub const fn number(self) -> usize {
        (if self.is_virtual() { self.0 - Self::PHYSICAL_COUNT } else { self.0 }) as usize >> 1
    }

    /// The address `offset` bytes past the one in this register.
    pub const fn at(self, offset: usize) -> Address {
        Address::new(self, offset as i32)
    }
}

/// A set of physical registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterSet(u64);

impl RegisterSet {
    /// No register of either class.
    pub const EMPTY: Self = Self(0);

    /// They must all be physical.
    pub const fn of(mut registers: &[Register]) -> Self {
        let mut bits = 0;
        while let [first, rest @ ..] = registers {
            bits |= 1 << first.0;
            registers = rest;
        }
        Self(bits)
    }

    /// False for every virtual register.
    pub const fn contains(self, register: Register) -> bool {
        !register.is_virtual() && self.0 >> register.0 & 1 != 0
    }

    /// By rising number, with the two classes mixed.
    pub fn iter(self) -> impl Iterator<Item = Register> {
        let nonzero = |bits: u64| Some(bits).filter(|&bits| bits != 0);
        std::iter::successors(nonzero(self.0), move |bits| nonzero(bits & (bits - 1)))
            .map(|bits| Register(bits.trailing_zeros()))
    }

    /// Those of one class, by rising number.
    pub fn of_class(self, class: Class) -> impl Iterator<Item = Register> {
        self.iter().filter(move |register| register.class() == class)
    }
}

impl FromIterator<Register> for RegisterSet {
    fn from_iter<I: IntoIterator<Item = Register>>(registers: I) -> Self {
        registers.into_iter().fold(Self::EMPTY, |set, register| set | Self::of(&[register]))
    }
}

impl BitOr for RegisterSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Sub for RegisterSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// Memory with a word for each register that any machine has. Only the saved ones mean anything.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct SavedRegisters(pub [u64; Register::PHYSICAL_COUNT as usize]);

impl SavedRegisters {
    /// Where a physical register's word lies.
    pub const fn offset(register: Register) -> usize {
        register.0 as usize * WORD
    }

    /// The bits that a physical register held.
    pub const fn get(&self, register: Register) -> u64 {
        self.0[register.0 as usize]
    }
}
