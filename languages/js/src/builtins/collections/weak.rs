//! `WeakRef`, and what it shares with all else that holds values weakly.

use std::cell;

use patas_heap::{Cell, EPHEMERON_WORDS, Layout, Trace, Tracer};
use patas_layout::cell::CellKind;
use patas_layout::{Tag, WORD};
use patas_vm::{Arguments, Result, Table, TableForm, Value, Vm};

use super::collection::insert;
use super::finalization;
use super::key::Hashed;
use crate::agent;
use crate::builtins::support::{require_new, this_object};
use crate::class::WEAK_REF;
use crate::error::type_error;
use crate::library::{Builtin, builtin};
use crate::symbol::Symbol;
use crate::value::{UNDEFINED, describe};

pub static CONSTRUCTOR: Builtin =
    Builtin::constructor(builtin("WeakRef", 1, construct), Some(&PROTOTYPE), &[]);
static PROTOTYPE: Builtin =
    Builtin::prototype(WEAK_REF, &CONSTRUCTOR, &[builtin("deref", 0, deref)]).tagged("WeakRef");

const TARGET: u8 = 0;

/// What the whole agent keeps for weak references.
pub struct State {
    /// A cell of one ephemeron, whose value is unused.
    holder_kind: CellKind,
    /// The targets that the running job has seen, and that must outlive it.
    kept: cell::Cell<Option<Table>>,
    /// Every `FinalizationRegistry`, held weakly.
    registries: cell::Cell<Option<Table>>,
    /// How many major collections there had been when the registries were last looked through.
    collections_seen: cell::Cell<u64>,
}

impl State {
    pub fn new(vm: &mut Vm) -> Self {
        Self {
            holder_kind: vm.heap.declare_kind(Layout::LEAF.ephemerons_from(WORD)),
            kept: None.into(),
            registries: None.into(),
            collections_seen: 0.into(),
        }
    }
}

impl Trace for State {
    fn trace(&self, tracer: &mut Tracer) {
        self.kept.trace(tracer);
        self.registries.trace(tracer);
    }
}

/// Adds `value` to one of the state's tables, which is made if need be.
fn note(vm: &mut Vm, place: &cell::Cell<Option<Table>>, form: TableForm, value: Value) -> Result<()> {
    let (key, table) = (Hashed::new(vm, value)?, place.get().unwrap_or_else(|| Table::new(vm, form)));
    place.set(Some(insert(vm, table, key, UNDEFINED)?));
    vm.heap.write_barrier(agent(vm).cell());
    Ok(())
}

/// AddToKeptObjects.
fn keep_during_job(vm: &mut Vm, target: Value) -> Result<()> {
    note(vm, &agent(vm).weak.kept, TableForm::Keys, target)
}

pub fn note_registry(vm: &mut Vm, registry: Value) -> Result<()> {
    note(vm, &agent(vm).weak.registries, TableForm::WeakPairs, registry)
}

/// ClearKeptObjects, and then a job for each registered target that has died.
///
/// Looking through the registries takes time in proportion to them, so it is done only after a major collection,
/// which did too.
#[inline]
pub fn between_jobs(vm: &mut Vm) {
    let (state, collections) = (&agent(vm).weak, vm.heap.major_collections());
    state.kept.set(None);
    if state.collections_seen.replace(collections) != collections
        && let Some(registries) = state.registries.get()
    {
        registries.entries().for_each(|entry| finalization::enqueue_cleanups(vm, registries.key_of(entry)));
    }
}

/// Throws unless CanBeHeldWeakly.
#[inline]
pub fn require_holdable(vm: &mut Vm, value: Value) -> Result<Value> {
    if value.is_object() || Symbol::from_value(value).is_some_and(|symbol| !symbol.is_registered()) {
        return Ok(value);
    }
    let rule = "only an object or an unregistered symbol can";
    Err(type_error(vm, format_args!("{} cannot be held weakly: {rule}", describe(value))))
}

/// A boxed cell that refers to `target` without keeping it alive.
pub fn hold(vm: &mut Vm, target: Value) -> Result<Value> {
    let holder = vm.allocate(agent(vm).weak.holder_kind, 1, 1 + EPHEMERON_WORDS)?;
    holder.init_value(WORD, target);
    Ok(holder.to_value(Tag::Cell))
}

/// What [`hold`] was given, unless it has died. `None` too if `holder` is undefined.
pub fn target_of(holder: Value) -> Option<Value> {
    Some(Cell::from_value(holder)?.value(WORD)).filter(|&target| target != Value::HOLE)
}

fn construct(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let new_target = require_new(vm, arguments)?;
    let target = require_holdable(vm, arguments.get(0))?;
    let reference = PROTOTYPE.create_for(vm, new_target)?;
    keep_during_job(vm, target)?;
    let holder = hold(vm, target)?;
    reference.set_reserved(vm, TARGET, holder);
    Ok(reference.into())
}

fn deref(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let target = target_of(this_object(vm, arguments, WEAK_REF)?.reserved(TARGET));
    target.map_or(Ok(UNDEFINED), |target| keep_during_job(vm, target).map(|()| target))
}
