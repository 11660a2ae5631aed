//! Which variable an exported name stands for.

use std::cell::RefCell;
use std::collections::hash_map::Entry;

use patas_heap::{Trace, Tracer};
use patas_js_compiler::interface::{Export, ModuleInterface};
use patas_vm::{Key, Result, RootedVec, Str, Vm};
use rustc_hash::{FxHashMap, FxHashSet};

use super::record::{Binding, DEFAULT, Module, Record};
use crate::convert::string_to_key;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Resolution {
    Missing,
    Found(Binding),
    Ambiguous,
}

impl Resolution {
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Missing, only) | (only, Self::Missing) => only,
            _ if self == other => self,
            _ => Self::Ambiguous,
        }
    }
}

/// The names that a module's own text exports.
pub(super) struct Exports {
    /// The place of each in its interface.
    places: FxHashMap<Box<str>, usize>,
    /// What it has been asked for, whether or not its text has the name.
    resolved: RefCell<FxHashMap<Box<str>, Resolution>>,
}

impl Exports {
    pub fn new(interface: Option<&ModuleInterface>) -> Self {
        let names = interface.into_iter().flat_map(|it| &it.exports).map(|(name, _)| name.clone());
        Self { places: names.zip(0..).collect(), resolved: RefCell::default() }
    }

    pub fn of_value() -> Self {
        Self { places: [(DEFAULT.into(), 0)].into_iter().collect(), resolved: RefCell::default() }
    }
}

fn star_exports(module: &Record) -> impl Iterator<Item = Module> {
    module.interface().into_iter().flat_map(|it| &it.star_exports).map(|&request| module.dependency(request))
}

/// ResolveExport: what all the variables that the name leads to amount to.
pub(super) fn resolve(vm: &mut Vm, exporter: Module, exported: &str) -> Resolution {
    let (mut found, mut seen) = (Resolution::Missing, FxHashSet::default());
    let mut pending = vec![(exporter, Box::<str>::from(exported))];
    while let Some((module, name)) = pending.pop() {
        if let Some(&known) = module.exports.resolved.borrow().get(&name) {
            found = found.and(known);
            continue;
        }
        if !seen.insert((module, name.clone())) {
            continue;
        }
        let Some(&place) = module.exports.places.get(&name) else {
            if &*name != DEFAULT {
                pending.extend(star_exports(&module).map(|other| (other, name.clone())));
            }
            continue;
        };
        let binding = match module.interface().map(|interface| &interface.exports[place].1) {
            None => Binding::new(vm, module, DEFAULT),
            Some(Export::Local(local)) => Binding::new(vm, module, local),
            Some(Export::Indirect(import)) => match (module.dependency(import.request), &import.name) {
                (other, None) => Binding::namespace_of(vm, other),
                (other, Some(name)) => {
                    pending.push((other, name.clone()));
                    continue;
                }
            },
        };
        found = found.and(Resolution::Found(binding));
    }
    exporter.exports.resolved.borrow_mut().insert(exported.into(), found);
    found
}

/// The properties of a namespace object.
pub(crate) struct NamespaceExports {
    /// In the order of their code units.
    pub keys: Vec<Key>,
    pub bindings: FxHashMap<Key, Binding>,
}

impl Trace for NamespaceExports {
    fn trace(&self, tracer: &mut Tracer) {
        self.keys.iter().for_each(|&key| tracer.visit_pinned(key));
    }
}

/// Shows `read` the properties of a linked module's namespace. They are worked out at the first look.
pub(crate) fn namespace_exports<T>(
    vm: &mut Vm,
    module: Module,
    read: impl FnOnce(&NamespaceExports) -> T,
) -> Result<T> {
    if let Some(exports) = &*module.namespace_exports.borrow() {
        return Ok(read(exports));
    }
    let (keys, mut bindings) = (RootedVec::new(&vm.heap), FxHashMap::default());
    for (name, exporter) in exported_names(module) {
        if let Resolution::Found(binding) = resolve(vm, exporter, &name) {
            let name = Str::from_text(vm, &name)?;
            let key = string_to_key(vm, name)?;
            keys.push(key);
            bindings.insert(key, binding);
        }
    }
    let exports = NamespaceExports { keys: keys.iter().collect(), bindings };
    let result = read(&exports);
    module.namespace_exports.replace(Some(exports));
    vm.heap.write_barrier(module.cell());
    Ok(result)
}

/// GetExportedNames, sorted. With each comes the module to resolve it from: if only one has the name, there is no need
/// to search the others again.
fn exported_names(root: Module) -> Vec<(Box<str>, Module)> {
    let (mut names, mut seen, mut pending) = (FxHashMap::default(), FxHashSet::from_iter([root]), vec![root]);
    while let Some(module) = pending.pop() {
        for name in module.exports.places.keys().filter(|&name| module == root || &**name != DEFAULT) {
            match names.entry(name.clone()) {
                Entry::Vacant(entry) => _ = entry.insert(module),
                Entry::Occupied(mut entry) => _ = entry.insert(root),
            }
        }
        pending.extend(star_exports(&module).filter(|&other| seen.insert(other)));
    }
    let mut names = Vec::from_iter(names);
    names.sort_unstable_by(|(left, _), (right, _)| left.encode_utf16().cmp(right.encode_utf16()));
    names
}
