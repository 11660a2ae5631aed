//! `FinalizationRegistry`.
//!
//! A registry has a table of its registrations, and a weak one from each token to a table of those that have it. So
//! registering, unregistering and cleaning up each take constant time for a registration.

use patas_vm::{Arguments, Environment, Object, Result, Table, TableForm, Value, Vm, hash_bits};

use super::collection::insert;
use super::key::Hashed;
use super::weak::{self, require_holdable};
use crate::builtins::support::{count, given, require_new, this_object};
use crate::class::FINALIZATION_REGISTRY;
use crate::error::type_error;
use crate::function::{self, require_callable};
use crate::jobs;
use crate::library::{Builtin, builtin};
use crate::value::UNDEFINED;

pub static CONSTRUCTOR: Builtin =
    Builtin::constructor(builtin("FinalizationRegistry", 1, construct), Some(&PROTOTYPE), &[]);
static PROTOTYPE: Builtin = Builtin::prototype(
    FINALIZATION_REGISTRY,
    &CONSTRUCTOR,
    &[builtin("register", 2, register), builtin("unregister", 1, unregister)],
)
.tagged("FinalizationRegistry");

#[derive(Clone, Copy)]
struct Registry(Object);

/// Its reserved slots.
const CALLBACK: u8 = 0;
const REGISTRATIONS: u8 = 1;
const TOKENS: u8 = 2;
/// How many registrations it has had, from which each gets its hash.
const COUNT: u8 = 3;

/// The variables of a registration, which is an environment. The target and the token are [held](weak::hold).
const TARGET: u32 = 0;
const TOKEN: u32 = 1;
const HELD_VALUE: u32 = 2;

fn as_table(value: Value) -> Table {
    Table::from_value(value).expect("a registry has tables")
}

fn variable(registration: Value, index: u32) -> Value {
    Environment::from_value(registration).expect("a registration is an environment").get(index)
}

/// `table` without `registration`. `None` if that is not there.
fn without(vm: &mut Vm, table: Table, registration: Hashed) -> Result<Option<Table>> {
    table
        .find(registration.value, registration.hash, |_| false)
        .map(|entry| table.remove(vm, entry))
        .transpose()
}

impl Registry {
    fn of(registry: Value) -> Self {
        Self(Object::from_value(registry).expect("a registry is an object"))
    }

    fn table(self, slot: u8) -> Table {
        as_table(self.0.reserved(slot))
    }

    /// The registrations that have this token, if any do.
    fn group(self, vm: &Vm, token: Hashed) -> Option<Table> {
        let tokens = self.table(TOKENS);
        token.find(vm, tokens).map(|entry| as_table(tokens.value_of(entry)))
    }

    fn set_group(self, vm: &mut Vm, token: Hashed, group: Option<Table>) -> Result<()> {
        let tokens = self.table(TOKENS);
        let tokens = match group.filter(|group| !group.is_empty()) {
            Some(group) => insert(vm, tokens, token, group.into())?,
            None => token.find(vm, tokens).map_or(Ok(tokens), |entry| tokens.remove(vm, entry))?,
        };
        self.0.set_reserved(vm, TOKENS, tokens.into());
        Ok(())
    }

    /// Says whether the registration was there.
    fn forget(self, vm: &mut Vm, registration: Hashed) -> Result<bool> {
        let rest = without(vm, self.table(REGISTRATIONS), registration)?;
        Ok(rest.inspect(|&rest| self.0.set_reserved(vm, REGISTRATIONS, rest.into())).is_some())
    }
}

fn construct(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let new_target = require_new(vm, arguments)?;
    let callback = require_callable(vm, arguments.get(0))?;
    let registry = PROTOTYPE.create_for(vm, new_target)?;
    registry.set_reserved(vm, CALLBACK, callback);
    registry.set_reserved(vm, COUNT, Value::int32(0));
    for (slot, form) in [(REGISTRATIONS, TableForm::Keys), (TOKENS, TableForm::WeakPairs)] {
        let table = Table::new(vm, form);
        registry.set_reserved(vm, slot, table.into());
    }
    weak::note_registry(vm, registry.into())?;
    Ok(registry.into())
}

fn register(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let registry = Registry(this_object(vm, arguments, FINALIZATION_REGISTRY)?);
    let (target, held_value) = (require_holdable(vm, arguments.get(0))?, arguments.get(1));
    if target == held_value {
        return Err(type_error(vm, "the held value must not be the target, which it would keep alive"));
    }
    let token = given(arguments.get(2)).map(|token| require_holdable(vm, token)).transpose()?;

    let registration = Environment::new(vm, None, HELD_VALUE + 1, UNDEFINED)?;
    for (index, weakly_held) in [(TARGET, Some(target)), (TOKEN, token)] {
        let holder = weakly_held.map_or(Ok(UNDEFINED), |value| weak::hold(vm, value))?;
        registration.set(vm, index, holder);
    }
    registration.set(vm, HELD_VALUE, held_value);
    let number = registry.0.reserved(COUNT).as_number().expect("the count is a number") as u64;
    registry.0.set_reserved(vm, COUNT, count(number + 1));
    let add = |vm: &mut Vm, table: Table| table.append(vm, registration.into(), hash_bits(number), UNDEFINED);

    let all = add(vm, registry.table(REGISTRATIONS))?;
    registry.0.set_reserved(vm, REGISTRATIONS, all.into());
    if let Some(token) = token {
        let token = Hashed::new(vm, token)?;
        let group = registry.group(vm, token).unwrap_or_else(|| Table::new(vm, TableForm::Keys));
        let group = add(vm, group)?;
        registry.set_group(vm, token, Some(group))?;
    }
    Ok(UNDEFINED)
}

fn unregister(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let registry = Registry(this_object(vm, arguments, FINALIZATION_REGISTRY)?);
    let token = require_holdable(vm, arguments.get(0))?;
    let token = Hashed::new(vm, token)?;
    let Some(group) = registry.group(vm, token) else { return Ok(Value::FALSE) };
    for entry in group.entries() {
        registry.forget(vm, Hashed::at(group, entry))?;
    }
    registry.set_group(vm, token, None)?;
    Ok(Value::TRUE)
}

/// Adds a job for each registration whose target has died.
pub fn enqueue_cleanups(vm: &Vm, registry: Value) {
    let table = Registry::of(registry).table(REGISTRATIONS);
    for Hashed { value, hash } in table.entries().map(|entry| Hashed::at(table, entry)) {
        if weak::target_of(variable(value, TARGET)).is_none() {
            jobs::enqueue(vm, clean_up, [registry, value, Value::int32(hash as i32)]);
        }
    }
}

/// Does nothing if the registration has been cancelled or cleaned up meanwhile.
fn clean_up(vm: &mut Vm, [registry, value, hash]: [Value; 3]) -> Result<()> {
    let registry = Registry::of(registry);
    let registration = Hashed { value, hash: hash.as_int32().expect("the job has a hash") as u32 };
    if !registry.forget(vm, registration)? {
        return Ok(());
    }
    if let Some(token) = weak::target_of(variable(value, TOKEN)) {
        let token = Hashed::new(vm, token)?;
        let group = registry.group(vm, token).map_or(Ok(None), |group| without(vm, group, registration))?;
        registry.set_group(vm, token, group)?;
    }
    function::call(vm, registry.0.reserved(CALLBACK), UNDEFINED, &[variable(value, HELD_VALUE)]).map(drop)
}
