//! From source text to closures: scripts, `eval` and the `Function` constructor.

use std::sync::Arc;

use patas_bytecode::Bytecode;
use patas_js_compiler::{self as compiler, FunctionFlags, ScopeId, Unit};
use patas_vm::{Closure, Environment, Function, Result, Script, Source, Str, Thrown, Units, Value, Vm};

use crate::error::{self, ErrorKind};
use crate::value::UNDEFINED;
use crate::{function, globals};

/// What messages call code that a program made.
const EVAL_NAME: &str = "<eval>";

/// A closure that runs a script in the current realm.
pub fn load_script(vm: &mut Vm, source: Arc<Source>) -> Result<Value> {
    let unit = Unit::script(source.text.clone()).map_err(|error| refuse(vm, &error, Some(&source)))?;
    Ok(top_level(vm, source, unit, vm.root_environment()))
}

/// Runs a script in the current realm, and gives its completion value.
pub fn run_script(vm: &mut Vm, source: Arc<Source>) -> Result<Value> {
    let closure = load_script(vm, source)?;
    function::call(vm, closure, globals(vm).object.into(), &[])
}

/// The global `eval`.
pub(crate) fn indirect_eval(vm: &mut Vm, source: Value) -> Result<Value> {
    let Some(source) = Str::from_value(source) else { return Ok(source) };
    let unit = Unit::indirect_eval(&code_units(vm, source)?);
    let closure = load_dynamic(vm, unit, vm.root_environment())?;
    function::call(vm, closure, UNDEFINED, &[])
}

/// CreateDynamicFunction. The parameters have been joined with commas.
pub(crate) fn dynamic_function(
    vm: &mut Vm,
    kind: FunctionFlags,
    parameters: Str,
    body: Str,
) -> Result<Value> {
    let unit = Unit::dynamic_function(kind, &code_units(vm, parameters)?, &code_units(vm, body)?);
    let closure = load_dynamic(vm, unit, vm.root_environment())?;
    function::call(vm, closure, UNDEFINED, &[])
}

/// A closure that runs an `eval` which `caller` makes directly.
pub(crate) fn load_direct_eval(
    vm: &mut Vm,
    caller: Function,
    scope: ScopeId,
    source: Str,
    environment: Environment,
) -> Result<Value> {
    let script = caller.script().expect("only guest code calls eval directly");
    let unit = unit(script).direct_eval(scope, &code_units(vm, source)?);
    load_dynamic(vm, unit, environment)
}

/// The text of a guest function, as the program gave it.
pub(crate) fn source_text(vm: &mut Vm, function: Function) -> Result<Option<Str>> {
    let text = function.script().map(|script| unit(script).text(function.declaration.source.clone()));
    text.map(|text| Str::from_units(vm, Units::Utf16(&text))).transpose()
}

/// The `length` property of a function.
pub(crate) fn length(function: Function) -> u16 {
    let declaration = &function.declaration;
    function.script().map_or(declaration.parameter_count, |script| unit(script).length(declaration.record))
}

/// The text of the callee of the call that guest code is making.
pub(crate) fn callee_text(vm: &Vm) -> Option<String> {
    let frame = vm.innermost_frame()?;
    let text = unit(frame.function.script()?).callee_text(frame.function.declaration.record, frame.position);
    text.map(str::to_owned)
}

pub(crate) fn compile(vm: &mut Vm, function: Function) -> Result<Bytecode> {
    let script = function.script().expect("only guest functions are compiled");
    unit(script)
        .compile(function.declaration.record)
        .map_err(|error| refuse(vm, &error, Some(&script.source)))
}

fn unit(script: &Script) -> &Unit {
    script.records.downcast_ref().expect("a script of this language holds a unit")
}

fn code_units(vm: &mut Vm, string: Str) -> Result<Vec<u16>> {
    Ok(string.units(vm)?.iter().collect())
}

fn load_dynamic(vm: &mut Vm, unit: Result<Unit, compiler::Error>, environment: Environment) -> Result<Value> {
    let unit = unit.map_err(|error| refuse(vm, &error, None))?;
    Ok(top_level(vm, Source::new(EVAL_NAME, unit.source().clone()), unit, environment))
}

fn top_level(vm: &mut Vm, source: Arc<Source>, unit: Unit, environment: Environment) -> Value {
    let declaration = unit.top_level();
    let script = Script { source, records_bytes: unit.bytes(), records: Box::new(unit) };
    let function = vm.new_function(script, declaration);
    vm.collect_if_due();
    Closure::new(vm, function, environment).into()
}

fn refuse(vm: &mut Vm, error: &compiler::Error, source: Option<&Arc<Source>>) -> Thrown {
    let kind = if error.kind == compiler::ErrorKind::Limit { ErrorKind::Range } else { ErrorKind::Syntax };
    let span = error.span.start.0 as usize..error.span.end.0 as usize;
    error::throw_at(vm, kind, &error.message, source.map(|source| (source.clone(), span)))
}
