//! Ties imports to the variables that they stand for.
//!
//! Either all the new modules of a graph are linked or none is. So, unlike the standard's algorithm, this need not
//! know where the cycles are.

use patas_js_compiler::interface::{Export, Import};
use patas_vm::{Result, Vm};
use rustc_hash::FxHashSet;

use super::exports::{Resolution, resolve};
use super::load::{self, load_dependencies};
use super::record::{Binding, Module};
use crate::error::ErrorKind;

/// Loads and links `root` and all that it depends on.
pub(super) fn link(vm: &mut Vm, root: Module) -> Result<()> {
    let modules = load_graph(vm, root)?;
    modules.iter().try_for_each(|&module| bind_imports(vm, module))?;
    modules.iter().for_each(|module| module.progress.mark_linked());
    Ok(())
}

/// The modules that are still to be linked. Dependencies come first, so that a chain of re-exports is walked once.
fn load_graph(vm: &mut Vm, root: Module) -> Result<Vec<Module>> {
    let (mut order, mut seen, mut path) = (Vec::new(), FxHashSet::default(), Vec::new());
    let mut next = Some(root);
    loop {
        if let Some(module) = next.filter(|&module| !module.progress.is_linked() && seen.insert(module)) {
            load_dependencies(vm, module)?;
            path.push((module, 0));
        }
        let Some((module, visited)) = path.last_mut() else { return Ok(order) };
        next = module.dependencies().get(*visited).copied();
        *visited += 1;
        if next.is_none() {
            order.extend(path.pop().map(|(module, _)| module));
        }
    }
}

fn bind_imports(vm: &mut Vm, module: Module) -> Result<()> {
    let Some(interface) = module.interface() else { return Ok(()) };
    for (local, import) in &interface.imports {
        let (binding, local) = (binding_for(vm, module, import)?, vm.key(local));
        module.imports.borrow_mut().insert(local, binding);
        vm.heap.write_barrier(module.cell());
    }
    for (_, export) in &interface.exports {
        if let Export::Indirect(import) = export {
            binding_for(vm, module, import)?;
        }
    }
    Ok(())
}

fn binding_for(vm: &mut Vm, importer: Module, import: &Import) -> Result<Binding> {
    let exporter = importer.dependency(import.request);
    let Some(name) = &import.name else { return Ok(Binding::namespace_of(vm, exporter)) };
    let message = match resolve(vm, exporter, name) {
        Resolution::Found(binding) => return Ok(binding),
        Resolution::Missing => format!("{} does not export {name:?}", exporter.source.name),
        Resolution::Ambiguous => {
            format!("{} gets more than one {name:?} through `export *`", exporter.source.name)
        }
    };
    Err(load::throw(vm, ErrorKind::Syntax, &message, &Some((importer, import.span.clone()))))
}
