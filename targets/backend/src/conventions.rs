//! Which register does what.

use patas_layout::frame;
use patas_layout::function::MAX_SITE_INPUTS;
use patas_lir::{Address, Class, Register, RegisterSet, Width};

/// The target's C ABI, for functions whose arguments all fit in registers.
#[derive(Clone, Debug)]
pub struct CConventions {
    pub arguments: &'static [Register],
    pub float_arguments: &'static [Register],
    pub result: Register,
    pub float_result: Register,
    /// What a C function keeps, the frame and stack pointers aside. It includes the context.
    pub preserved: RegisterSet,
}

impl CConventions {
    /// The register for each argument, unless there are too many.
    pub fn assign(&self, widths: impl IntoIterator<Item = Width>) -> Option<Vec<Register>> {
        let (mut ints, mut floats) = (self.arguments.iter(), self.float_arguments.iter());
        let next = |width: Width| match width.class() {
            Class::Int => ints.next().copied(),
            Class::Float => floats.next().copied(),
        };
        widths.into_iter().map(next).collect()
    }
}

#[derive(Clone, Debug)]
pub struct Conventions {
    /// What [`Width::Pointer`] stands for.
    pub pointer_bytes: usize,
    /// A power of two up to [`CodeMemory::ALIGNMENT`](crate::CodeMemory::ALIGNMENT).
    pub loop_alignment: u32,
    pub stack_pointer: Register,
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
    /// Where guest calls and stubs leave their boxed result.
    pub result: Register,
    pub stub_link: Register,
    pub stub_inputs: [Register; MAX_SITE_INPUTS],
    /// For a register entry: the callee's raw address, and then the boxed receiver, extra value and
    /// parameters.
    pub arguments: &'static [Register],
    pub c: CConventions,
}

impl Conventions {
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
