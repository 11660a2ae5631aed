//! JavaScript's declarations to the framework.

use std::sync::Arc;

use patas_bytecode::{Bytecode, Names, SiteKind};
use patas_js_compiler::immediates::TRUTHINESS;
use patas_js_compiler::{JsNames, Site};
use patas_layout::Immediate;
use patas_vm::{
    Arguments, Conventions, Fault, Function, Integers, Language, Realm, Report, Result, Shape,
    SiteDefinition, Source, Value, Vm,
};

use crate::value::{UNDEFINED, describe};
use crate::{builtins, convert, error, eval, function, globals, jobs, module, naming, sites};

const MODULE_EXTENSION: &str = "mjs";

/// What to build an engine with. It runs `.js` files as scripts that share one global object, and `.mjs` files as
/// [modules](crate::module).
#[derive(Clone, Copy, Debug)]
pub struct JavaScript;

impl Language for JavaScript {
    fn name(&self) -> &'static str {
        "JavaScript"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["js", MODULE_EXTENSION]
    }

    fn conventions(&self) -> Conventions {
        Conventions { padding: UNDEFINED, truthiness: TRUTHINESS, integers: Integers::FormOfDouble }
    }

    fn site_definition(&self, kind: SiteKind) -> SiteDefinition {
        sites::definition(Site::from_kind(kind))
    }

    fn initialise(&self, vm: &mut Vm, realm: Realm) -> Result<()> {
        globals::initialise(vm, realm)
    }

    fn load(&self, vm: &mut Vm, source: Arc<Source>) -> Result<Value> {
        let is_module =
            source.name.rsplit_once('.').is_some_and(|(_, end)| end.eq_ignore_ascii_case(MODULE_EXTENSION));
        if is_module { module::load(vm, source) } else { eval::load_script(vm, source) }
    }

    fn compile(&self, vm: &mut Vm, function: Function) -> Result<Bytecode> {
        eval::compile(vm, function)
    }

    fn run_jobs(&self, vm: &mut Vm) -> Result<()> {
        jobs::run_jobs(vm)
    }

    fn abandon_jobs(&self, vm: &mut Vm) {
        jobs::abandon_jobs(vm);
        crate::module::abandon_unfinished(vm);
    }

    fn immediate_name(&self, which: Immediate) -> &'static str {
        JsNames.immediate(which)
    }

    fn closure_shape(&self, vm: &mut Vm, function: Function) -> Shape {
        match function::flags(function) {
            flags if flags.is_coroutine() => {
                builtins::coroutine::Kind::of(flags).function_prototype.shape(vm)
            }
            _ => globals(vm).shapes.function,
        }
    }

    fn call_other(&self, vm: &mut Vm, arguments: Arguments) -> Result<Value> {
        let culprit = eval::callee_text(vm).unwrap_or_else(|| describe(arguments.callee()));
        Err(function::in_realm_of_caller(vm, |vm| function::not_a(vm, "function", &culprit)))
    }

    fn exception_for(&self, vm: &mut Vm, fault: Fault) -> Value {
        error::range_error(vm, fault);
        vm.take_exception()
    }

    fn report(&self, vm: &mut Vm, exception: Value) -> Report {
        error::report(vm, exception)
    }

    fn display(&self, vm: &mut Vm, value: Value) -> Result<String> {
        convert::to_text(vm, value)
    }

    fn name_of_shape(&self, vm: &Vm, shape: Shape) -> String {
        naming::name_of_shape(vm, shape)
    }

    fn name_of_cell(&self, vm: &Vm, cell: patas_heap::Cell) -> Option<String> {
        naming::name_of_cell(vm, cell)
    }

    fn captured_names(&self, function: Function) -> Vec<Vec<String>> {
        naming::captured_names(function)
    }
}
