//! Stubs for global variables, lexical or not, and for those of modules. Watchpoints stand in for every check, so a
//! variable that has been assigned once is a constant, and any other is one slot.

use patas_js_compiler::Site as Js;
use patas_mir::Reason;
use patas_vm::generators::{Found, give_up_constant};
use patas_vm::{Draft, Key, Object, Site, Value, Vm, WatchedLookup, WriteHeap};

use super::get::{call_accessor, is_accessor, place_of};
use super::guard_same;
use super::set::is_writable;
use crate::sites::variables::Declared;
use crate::{globals, object, sites};

/// `None` for a lexical variable that is still uninitialised, which it cannot become again.
fn find(vm: &mut Vm, site: &Site) -> Option<WatchedLookup> {
    let globals = globals(vm);
    // A module gains no variables, so there is no need to watch one that lacks the name.
    let (scope, name) = Declared::in_module(site)
        .map_or((globals.lexicals, sites::key(site)), |it| (it.holder, it.property.key));
    let is_ordinary = object::is_ordinary(vm, name);
    let lexical = scope.watch_lookup(vm, name, is_ordinary)?;
    if let Some((holder, variable)) = lexical.found {
        return (holder.get(variable.slot) != Value::HOLE).then_some(lexical);
    }
    let mut lookup = globals.object.watch_lookup(vm, name, is_ordinary)?;
    lookup.watchpoints.extend(lexical.watchpoints);
    Some(lookup)
}

pub(super) fn get(vm: &mut Vm, site: &Site) -> Option<Draft> {
    let lookup = find(vm, site)?;
    if lookup.found.is_none() && sites::kind(site) != Js::GetGlobalForTypeOf {
        return None;
    }
    let found = Found::watched(vm, lookup);
    let place = place_of(&found);
    let draft = if is_accessor(place) {
        Draft::write(0, |w| {
            let global = w.object(globals(vm).object);
            call_accessor(w, place, global, None)
        })
    } else {
        place.draft_without_receiver()?
    };
    Some(draft.watching(found.watchpoints))
}

/// `(namespace)`: a module's export, read through its namespace object.
pub(super) fn export(vm: &mut Vm, namespace: Object, key: Key) -> Option<Draft> {
    let (holder, variable) = object::namespace::known_binding(namespace, key)?.place();
    if holder.get(variable.slot) == Value::HOLE {
        return None;
    }
    let lookup = holder.watch_lookup(vm, variable.key, |_| true)?;
    let found = Found::watched(vm, lookup);
    let draft = Draft::write(1, |w| {
        let namespace = guard_same(w, 0, namespace.into(), Reason::Identity);
        place_of(&found).load(w, namespace)
    });
    Some(draft.watching(found.watchpoints))
}

pub(super) fn set(vm: &mut Vm, site: &Site) -> Option<Draft> {
    let (globals, lookup) = (globals(vm), find(vm, site)?);
    let (holder, property) = lookup.found.filter(|&(_, property)| is_writable(property))?;
    let is_own = holder == globals.object || holder == globals.lexicals;
    if !Declared::in_module(site).map_or(is_own, |variable| !variable.is_import) {
        return None;
    }
    give_up_constant(vm, site, holder, property.key)?;
    Some(Draft::store_held(holder, property.slot).watching(lookup.watchpoints))
}
