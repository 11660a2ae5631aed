//! From a MIR module to machine code, and the tables that say what the code is doing at each return address.

use cranelift_entity::{PrimaryMap, entity_impl};
use patas_layout::Address;
use patas_layout::frame::SlotSet;
use patas_lir::{Function, Guard, Location, SavedRegisters, Type, Width};
use patas_mir::{Exit, Graph, Helper, Module, Origin, Reason, Recipe};

use crate::allocate::allocate;
use crate::emit::emit;
use crate::lower::lower;
use crate::split::split;
use crate::{Allocator, Backend, Conventions, Error, Ion};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Runs the LIR verifier and the allocator's checker.
    pub verify: bool,
    /// Fills in [`Compiled::listings`].
    pub listings: bool,
    /// What `ActualArguments` calls. It takes nothing, reads the frame at the top of the register stack,
    /// and gives a `Cell`.
    pub collect_arguments: Option<&'static Helper>,
}

#[derive(Clone, Debug, Default)]
pub struct Listings {
    pub lir: String,
    pub allocated: String,
    pub assembly: String,
}

/// A call that can reach Rust or guest code.
#[derive(Clone, Copy, Debug)]
pub struct CallRecord {
    pub return_offset: u32,
    pub origin: Origin,
    /// The spill slots that the collector may wipe during the call.
    pub idle_slots: SlotSet,
    /// The exit that it takes if it throws. Its values are all constants or in the frame.
    pub exit: Option<ExitId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ExitId(u32);
entity_impl!(ExitId, "exit");

/// A call to `Routine::Bailout`, or in standalone code a return without a result.
#[derive(Clone, Debug)]
pub struct ExitRecord {
    pub return_offset: u32,
    pub exit: Exit,
    pub origin: Origin,
    pub reason: Reason,
    /// One for each of the node's `Graph::exit_inputs`. The type is that of what is stored there, which may
    /// be an unboxed form of the value.
    pub values: Box<[(Location, Type)]>,
    /// Whether the target has 32 bits. Then each boxed value that is not a constant is followed by its high half.
    pub is_split: bool,
    /// Without one, `values` are the resume values themselves.
    pub recipe: Option<Box<Recipe>>,
}

impl ExitRecord {
    /// The record of a guard whose values have their final places. Its return offset is still to be set.
    pub fn new(graph: &Graph, conventions: &Conventions, guard: Guard, origin: Origin) -> Self {
        let exit = guard.exit.expect("only a stub's guards have no exit");
        let recipe = Recipe::of(graph, exit.resume).map(Box::new);
        Self {
            return_offset: 0,
            exit,
            origin,
            reason: guard.reason,
            values: guard.values.into(),
            is_split: conventions.splits_words(),
            recipe,
        }
    }

    /// The bits of each value, with their type.
    ///
    /// # Safety
    /// `frame_pointer` must be that of a frame which has taken this exit and is still on the stack.
    pub unsafe fn read_inputs(&self, registers: &SavedRegisters, frame_pointer: Address) -> Vec<(u64, Type)> {
        let read = |location| match location {
            Location::Register(register) => registers.get(register),
            // SAFETY: the slot is a word of the frame.
            Location::Slot(offset) => unsafe {
                *(frame_pointer.wrapping_add_signed(offset.into()) as *const u64)
            },
            Location::Constant(bits) => bits,
        };
        let read_half = |location| u64::from(read(location) as u32);
        let (mut values, mut inputs) = (self.values.iter().copied(), Vec::with_capacity(self.values.len()));
        while let Some((location, ty)) = values.next() {
            let bits = match Width::from(ty) {
                Width::I32 => read_half(location),
                Width::Pointer if self.is_split => read_half(location),
                Width::I64 if self.is_split && !matches!(location, Location::Constant(_)) => {
                    let (high, _) = values.next().expect("the high half follows");
                    read_half(high) << u32::BITS | read_half(location)
                }
                _ => read(location),
            };
            inputs.push((bits, ty));
        }
        inputs
    }
}

/// Position-independent code. Offsets count from its first byte.
#[derive(Clone, Debug, Default)]
pub struct Compiled {
    pub bytes: Vec<u8>,
    /// The entry for the graph's convention.
    pub entry: u32,
    pub register_entry: Option<u32>,
    /// In ascending order of return offset, as are the exits.
    pub calls: Vec<CallRecord>,
    pub exits: PrimaryMap<ExitId, ExitRecord>,
    pub listings: Option<Listings>,
}

impl Compiled {
    pub fn call_at(&self, return_offset: u32) -> Option<&CallRecord> {
        self.calls
            .binary_search_by_key(&return_offset, |call| call.return_offset)
            .ok()
            .map(|index| &self.calls[index])
    }

    pub fn exit_at(&self, return_offset: u32) -> Option<&ExitRecord> {
        self.exits
            .binary_search_values_by_key(&return_offset, |exit| exit.return_offset)
            .ok()
            .map(|id| &self.exits[id])
    }
}

/// Compiles a module whose graph would pass its verifier, and has no hints left. It reads nothing else, so any
/// thread can do it.
pub fn compile(module: &Module, backend: &dyn Backend, options: Options) -> Result<Compiled, Error> {
    Compilation::lower(module, backend, options)?.allocate(&Ion)?.emit()
}

/// The steps of [`compile`], for a caller that runs passes over the LIR, chooses the allocator or keeps time.
pub struct Compilation<'a> {
    pub lir: Function,
    module: &'a Module,
    backend: &'a dyn Backend,
    options: Options,
}

/// A [`Compilation`] on physical registers.
pub struct Allocated<'a> {
    compilation: Compilation<'a>,
    listing_before: Option<String>,
}

impl<'a> Compilation<'a> {
    pub fn lower(module: &'a Module, backend: &'a dyn Backend, options: Options) -> Result<Self, Error> {
        let lir = lower(module, backend, &options)?;
        if options.verify {
            lir.verify()?;
        }
        Ok(Self { lir, module, backend, options })
    }

    /// For a 32-bit target, it first splits each 64-bit register in two.
    pub fn allocate(mut self, allocator: &dyn Allocator) -> Result<Allocated<'a>, Error> {
        if self.backend.conventions().splits_words() {
            split(&mut self.lir, self.backend.conventions());
            if self.options.verify {
                self.lir.verify()?;
            }
        }
        let listing_before = self.listing();
        allocate(&mut self.lir, self.backend, allocator, self.options.verify)?;
        Ok(Allocated { compilation: self, listing_before })
    }

    fn listing(&self) -> Option<String> {
        self.options.listings.then(|| self.lir.text(&|register| self.backend.register_name(register)))
    }
}

impl Allocated<'_> {
    pub fn emit(self) -> Result<Compiled, Error> {
        let both = self.listing_before.zip(self.compilation.listing());
        let Compilation { lir, module, backend, options } = self.compilation;
        let (compiled, assembly) = emit(lir, module, backend, options.listings)?;
        let listings =
            both.zip(assembly).map(|((lir, allocated), assembly)| Listings { lir, allocated, assembly });
        Ok(Compiled { listings, ..compiled })
    }
}
