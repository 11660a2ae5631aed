//! From a MIR module to machine code, and the tables that say what the code is doing at each return address.

use std::ops::Range;

use cranelift_entity::{PrimaryMap, entity_impl};
use patas_layout::Address;
use patas_layout::frame::SlotSet;
use patas_lir::{Function, Guard, Instruction, Location, MadeFor, SavedRegisters, Type, Width};
use patas_mir::{Exit, Graph, Helper, Module, Origin, Reason, Recipe};

use crate::allocate::allocate;
use crate::emit::emit;
use crate::lower::lower;
use crate::split::split;
use crate::{Allocator, Backend, Conventions, Error, Ion};

/// What one compile does besides making code. The default is nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Runs the LIR verifier and the allocator's checker.
    pub verify: bool,
    /// Fills in [`Compiled::listings`].
    pub listings: bool,
    /// Fills in [`Compiled::spans`], gives every function a frame, and notes its calls in `Context::leaf_call`.
    pub profiled: bool,
    /// What `ActualArguments` calls. It takes nothing, reads the frame at the top of the register stack,
    /// and gives a `Cell`.
    pub collect_arguments: Option<&'static Helper>,
}

/// A function as text, at three stages. Another [generator](crate::CodeGenerator) shows its own IR instead.
#[derive(Clone, Debug, Default)]
pub struct Listings {
    /// As the register allocator gets it.
    pub lir: String,
    /// As the allocator leaves it.
    pub allocated: String,
    /// See [`Assembly::listing`](crate::Assembly::listing).
    pub assembly: String,
    /// For each line of [`lir`](Self::lir), if the generator can tell.
    pub lir_provenance: Vec<Option<Provenance>>,
    /// For each line of [`allocated`](Self::allocated), likewise.
    pub allocated_provenance: Vec<Option<Provenance>>,
}

/// Where some LIR or machine code came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Provenance {
    /// The bytecode instruction.
    pub origin: Origin,
    /// The part of the optimised graph.
    pub made_for: MadeFor,
}

impl From<&Instruction> for Provenance {
    fn from(instruction: &Instruction) -> Self {
        Self { origin: instruction.origin, made_for: instruction.made_for }
    }
}

/// A call that can reach Rust or guest code.
#[derive(Clone, Copy, Debug)]
pub struct CallRecord {
    /// Of the instruction after the call.
    pub return_offset: u32,
    /// The source position and inlined frame, for stack traces.
    pub origin: Origin,
    /// The spill slots that the collector may wipe during the call.
    pub idle_slots: SlotSet,
    /// The exit that it takes if it throws. Its values are all constants or in the frame.
    pub exit: Option<ExitId>,
}

/// An index into [`Compiled::exits`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ExitId(u32);
entity_impl!(ExitId, "exit");

/// A call to `Routine::Bailout`, or in standalone code a return without a result.
#[derive(Clone, Debug)]
pub struct ExitRecord {
    /// Of the instruction after that call, by which a bailout finds this record.
    pub return_offset: u32,
    /// Where the interpreter resumes, and who speculated.
    pub exit: Exit,
    /// That of the node which exits.
    pub origin: Origin,
    /// What the failed check was for.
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
    /// Instructions and constants, for [`CodeMemory::install`](crate::CodeMemory::install).
    pub bytes: Vec<u8>,
    /// The entry for the graph's convention.
    pub entry: u32,
    /// The entry that takes arguments in registers, if the function [has one](Conventions::has_register_entry).
    pub register_entry: Option<u32>,
    /// In ascending order of return offset, as are the exits.
    pub calls: Vec<CallRecord>,
    /// What each guard leaves behind when it fails.
    pub exits: PrimaryMap<ExitId, ExitRecord>,
    /// If [`Options::profiled`] asks, what the instructions from each offset up to the next are for.
    pub spans: Vec<(u32, Provenance)>,
    /// If that asks, [what is not instructions](crate::Assembly::data).
    pub data: Vec<Range<u32>>,
    /// Only if [`Options::listings`] asks for them.
    pub listings: Option<Listings>,
}

impl Compiled {
    /// The call that returns to exactly this offset.
    pub fn call_at(&self, return_offset: u32) -> Option<&CallRecord> {
        self.calls
            .binary_search_by_key(&return_offset, |call| call.return_offset)
            .ok()
            .map(|index| &self.calls[index])
    }

    /// The exit whose call returns to exactly this offset.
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
    /// On virtual registers. Passes may change it before it is [allocated](Self::allocate).
    pub lir: Function,
    module: &'a Module,
    backend: &'a dyn Backend,
    options: Options,
}

/// A [`Compilation`] on physical registers.
pub struct Allocated<'a> {
    compilation: Compilation<'a>,
    listing_before: Option<(String, Vec<Option<Provenance>>)>,
}

impl<'a> Compilation<'a> {
    /// Selects LIR instructions for a module that [`compile`] would take.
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

    fn listing(&self) -> Option<(String, Vec<Option<Provenance>>)> {
        let lines = self.options.listings.then(|| self.lir.lines(&|it| self.backend.register_name(it)))?;
        Some(lines.into_iter().map(|(line, shown)| (line + "\n", shown.map(Provenance::from))).collect())
    }
}

impl Allocated<'_> {
    /// Lays out the blocks, and has the backend encode them.
    pub fn emit(self) -> Result<Compiled, Error> {
        let both = self.listing_before.zip(self.compilation.listing());
        let Compilation { lir, module, backend, options } = self.compilation;
        let (compiled, assembly) = emit(lir, module, backend, options)?;
        let listings = both.zip(assembly).map(
            |(((lir, lir_provenance), (allocated, allocated_provenance)), assembly)| Listings {
                lir,
                allocated,
                assembly,
                lir_provenance,
                allocated_provenance,
            },
        );
        Ok(Compiled { listings, ..compiled })
    }
}
