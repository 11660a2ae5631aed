//! What a guest function gains at its first call.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use cranelift_entity::{BoxedSlice, PrimaryMap, SecondaryMap};
use patas_bytecode::{Bytecode, CallId, ChildId, Constant, ConstantId, Liveness, Pc, SiteId};
use patas_heap::{RootedVec, Survivors, Trace, Tracer};
use patas_layout::{KindsSeen, Value, frame};
use patas_mir::Cause;
use rustc_hash::FxHashMap;

use crate::tier::Progress;
use crate::{CallSite, Function, Key, Result, Site, Units, Vm};

/// A function's bytecode, with all that has been learned by running it. Its tables never move, so compiled
/// code holds their addresses.
pub struct Body {
    /// It never changes, so other threads may read it.
    pub bytecode: Arc<Bytecode>,
    /// The bytecode's constants as values. Strings are interned, and so never move.
    pub constants: BoxedSlice<ConstantId, Value>,
    /// The inline cache of each site that the bytecode declares.
    pub sites: BoxedSlice<SiteId, Site>,
    /// The feedback of each call instruction.
    pub calls: BoxedSlice<CallId, CallSite>,
    /// Each is made when the first closure of it is.
    pub children: BoxedSlice<ChildId, OnceCell<Function>>,
    /// The kinds that the registers have had on entry, by register, up to the last parameter.
    pub parameters: Box<[KindsSeen]>,
    /// Whether compiled code may be running its sites, so that their stubs need machine code.
    pub(crate) is_linked: Cell<bool>,
    /// Worked out if a major collection finds the function in the interpreter.
    pub(crate) liveness: OnceCell<Liveness>,
    /// Worked out at the first exception that meets a function with many handlers.
    handlers: OnceCell<SecondaryMap<Pc, Option<Pc>>>,
    pub(crate) progress: RefCell<Progress>,
    failures: RefCell<FxHashMap<Pc, Vec<Cause>>>,
}

impl Body {
    pub(super) fn new(vm: &mut Vm, function: Function, bytecode: Bytecode) -> Result<Box<Self>> {
        let constants = RootedVec::new(&vm.heap);
        for constant in bytecode.constants.values() {
            constants.push(match constant {
                Constant::Scalar(value) => *value,
                Constant::String(units) => Key::from_units(vm, Units::Utf16(units))?.into(),
            });
        }
        Ok(Self::with_constants(vm, function, Arc::new(bytecode), constants.iter().collect()))
    }

    pub(super) fn with_constants(
        vm: &Vm,
        function: Function,
        bytecode: Arc<Bytecode>,
        constants: PrimaryMap<ConstantId, Value>,
    ) -> Box<Self> {
        let mut places = vec![Pc::default(); bytecode.sites.len()];
        for (pc, instruction) in &bytecode.instructions {
            instruction.site().into_iter().for_each(|site| places[site.as_u32() as usize] = pc);
        }
        let sites = bytecode.sites.iter().zip(places).map(|((id, declaration), pc)| {
            let key = declaration.key.map_or(Value::HOLE, |key| constants[key]);
            Site::new(function, &bytecode, id, pc, key)
        });
        let sites = sites.collect::<PrimaryMap<_, _>>().into_boxed_slice();
        sites.values().for_each(|site| site.close_ring(vm));

        let parameter_count = frame::FIRST_ARGUMENT + usize::from(bytecode.parameter_count);
        Box::new(Self {
            sites,
            calls: defaults(bytecode.call_count),
            children: defaults(bytecode.children.len()),
            parameters: (0..parameter_count).map(|_| KindsSeen::default()).collect(),
            constants: constants.into_boxed_slice(),
            bytecode,
            is_linked: Cell::new(false),
            liveness: OnceCell::new(),
            handlers: OnceCell::new(),
            progress: RefCell::default(),
            failures: RefCell::default(),
        })
    }

    /// As [`Bytecode::handler_at`], in a time that does not grow with the function.
    pub fn handler_at(&self, pc: Pc) -> Option<Pc> {
        const FEW: usize = 16;
        if self.bytecode.handlers.len() <= FEW {
            return self.bytecode.handler_at(pc);
        }
        self.handlers.get_or_init(|| self.bytecode.handler_table())[pc]
    }

    /// Remembers that a check made for the instruction at `pc` failed, so that it need not fail for ever.
    pub fn record_failure(&self, pc: Pc, cause: Cause) {
        self.failures.borrow_mut().entry(pc).or_default().push(cause);
    }

    /// Every failure so far, by instruction and in order.
    pub fn failures(&self) -> FxHashMap<Pc, Vec<Cause>> {
        self.failures.borrow().clone()
    }
}

fn defaults<K: cranelift_entity::EntityRef, V: Default>(count: usize) -> BoxedSlice<K, V> {
    (0..count).map(|_| V::default()).collect::<PrimaryMap<_, _>>().into_boxed_slice()
}

impl Trace for Body {
    fn trace(&self, tracer: &mut Tracer) {
        self.constants.values().for_each(|&constant| tracer.label("constant").visit_pinned(constant));
        self.sites.values().for_each(|site| site.trace(tracer.label("stub")));
        self.calls.values().for_each(|call| call.trace(tracer.label("callee")));
        self.children.values().for_each(|child| child.trace(tracer.label("child")));
        self.progress.borrow().trace(tracer.label("code"));
    }

    fn sweep_weak(&self, survivors: &Survivors) {
        self.calls.values().for_each(|call| call.sweep_weak(survivors));
        if survivors.is_major() {
            self.sites.values().for_each(|site| site.sweep_weak(survivors));
        }
    }

    fn external_bytes(&self) -> usize {
        size_of::<Self>()
            + self.bytecode.rough_bytes()
            + self.sites.len() * size_of::<Site>()
            + self.calls.len() * size_of::<CallSite>()
    }
}
