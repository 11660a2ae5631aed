//! Which register does what.

use patas_layout::function::MAX_SITE_INPUTS;
use patas_layout::{WORD, frame};
use patas_lir::{Address, Class, Register, RegisterSet, Width};
use smallvec::SmallVec;

/// The target's C ABI, for functions of integers, pointers and doubles.
#[derive(Clone, Debug)]
pub struct CConventions {
    /// For integers and pointers, in order.
    pub arguments: &'static [Register],
    /// For doubles, in order. Doubles never go on the stack.
    pub float_arguments: &'static [Register],
    /// For an integer or a pointer.
    pub result: Register,
    /// For a double.
    pub float_result: Register,
    /// What a C function keeps, the frame and stack pointers aside. It includes the context.
    pub preserved: RegisterSet,
}

/// Where a C function takes one argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CPlace {
    /// For an `I64` on a 32-bit target, the low register of a pair.
    Register(Register),
    /// This many bytes above the caller's stack pointer.
    Stack(usize),
}

/// Where the arguments of one C call go, from [`Conventions::c_arguments`].
#[derive(Clone, Debug)]
pub struct CArguments {
    /// One for each argument, in order.
    pub places: SmallVec<[CPlace; 8]>,
    /// How much those on the stack take, before the stack is aligned.
    pub stack_bytes: usize,
}

/// Which register does what, in all the code of one backend. Every tier reads this, so none names a register.
#[derive(Clone, Debug)]
pub struct Conventions {
    /// What [`Width::Pointer`] stands for.
    pub pointer_bytes: usize,
    /// A power of two up to [`CodeMemory::ALIGNMENT`](crate::CodeMemory::ALIGNMENT).
    pub loop_alignment: u32,
    /// The stack grows down from it.
    pub stack_pointer: Register,
    /// In a standard frame it points at the caller's frame pointer, which has the return address above it.
    pub frame_pointer: Register,
    /// Always holds the address of the [`Context`](patas_layout::context::Context).
    pub context: Register,
    /// At least one of each class. Any instruction may overwrite them, except that frames can be entered
    /// and left, registers loaded and stored, and calls made, while the routine register holds something.
    pub scratch: RegisterSet,
    /// The scratch register in which routines take their argument.
    pub routine: Register,
    /// All registers but those above. No guest call keeps any of them.
    pub allocatable: RegisterSet,
    /// On a 32-bit target, the registers that hold an `I64` together, the low half first. The low one stands for
    /// both. The result, the stub inputs, the boxed `arguments` and C's 64-bit arguments are all such.
    pub pairs: &'static [[Register; 2]],
    /// Where guest calls and stubs leave their boxed result.
    pub result: Register,
    /// Where a stub takes the address of its link, through which it finds its data and the next stub.
    pub stub_link: Register,
    /// Where a stub takes its site's boxed inputs.
    pub stub_inputs: [Register; MAX_SITE_INPUTS],
    /// For a register entry: the callee's raw address, and then the boxed receiver, extra value and
    /// parameters.
    pub arguments: &'static [Register],
    /// For calls to and from Rust.
    pub c: CConventions,
}

impl Conventions {
    /// Whether an `I64` takes two registers.
    #[inline]
    pub fn splits_words(&self) -> bool {
        self.pointer_bytes < WORD
    }

    /// The other register of the pair that `low` stands for.
    pub fn high_half(&self, low: Register) -> Option<Register> {
        self.pairs.iter().find(|pair| pair[0] == low).map(|pair| pair[1])
    }

    /// The registers that a boxed value in `register` takes.
    pub fn holding_word(&self, register: Register) -> RegisterSet {
        [register].into_iter().chain(self.high_half(register)).collect()
    }

    /// Where C takes arguments of these widths, unless there are more doubles than registers for them.
    ///
    /// A pair may skip a register, which then stays unused. What does not fit goes on the stack, in a slot at
    /// least as large as a pointer, and aligned to its size.
    pub fn c_arguments(&self, widths: impl IntoIterator<Item = Width>) -> Option<CArguments> {
        let (mut ints, mut floats) =
            (self.c.arguments.iter().copied(), self.c.float_arguments.iter().copied());
        let mut arguments = CArguments { places: SmallVec::new(), stack_bytes: 0 };
        for width in widths {
            let register = match width {
                Width::F64 => Some(floats.next()?),
                Width::I64 if self.splits_words() => {
                    let low = ints.find(|&register| self.high_half(register).is_some());
                    ints.next().and(low)
                }
                _ => ints.next(),
            };
            arguments.places.push(register.map(CPlace::Register).unwrap_or_else(|| {
                let size = if width == Width::I64 { WORD } else { self.pointer_bytes };
                let offset = arguments.stack_bytes.next_multiple_of(size);
                arguments.stack_bytes = offset + size;
                CPlace::Stack(offset)
            }));
        }
        Some(arguments)
    }

    /// As [`c_arguments`](Self::c_arguments), for those that follow the context.
    pub fn helper_arguments(&self, widths: impl IntoIterator<Item = Width>) -> Option<CArguments> {
        let mut arguments = self.c_arguments([Width::Pointer].into_iter().chain(widths))?;
        arguments.places.remove(0);
        Some(arguments)
    }

    /// Where the stack pointer was before the call that made the current standard frame.
    pub(crate) fn callers_stack(&self) -> Address {
        self.return_address().plus(self.pointer_bytes)
    }

    /// Whether a function has a register entry.
    pub fn has_register_entry(&self, parameter_count: u16, reads_actual_arguments: bool) -> bool {
        !reads_actual_arguments
            && frame::FIRST_ARGUMENT + usize::from(parameter_count) <= self.arguments.len()
    }

    /// The link's register, and then those of the inputs.
    pub fn stub_registers(&self) -> [Register; 1 + MAX_SITE_INPUTS] {
        std::array::from_fn(|index| if index == 0 { self.stub_link } else { self.stub_inputs[index - 1] })
    }

    /// Where the current standard frame holds its return address.
    pub fn return_address(&self) -> Address {
        self.frame_pointer.at(self.pointer_bytes)
    }

    /// The width that holds all of a register.
    pub fn full_width(&self, class: Class) -> Width {
        match class {
            Class::Int => Width::Pointer,
            Class::Float => Width::F64,
        }
    }
}
