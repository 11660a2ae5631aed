//! From source text to closures: scripts, `eval` and the `Function` constructor.

use std::sync::Arc;

use patas_bytecode::Bytecode;
use patas_js_compiler::{self as compiler, FunctionFlags, ScopeId, Unit};
use patas_vm::{Closure, Environment, Function, Result, Script, Source, Str, Thrown, Units, Value, Vm};

use crate::error::{self, ErrorKind};
use crate::module::ModuleId;
use crate::value::UNDEFINED;
use crate::{function, globals};

/// What messages call code that a program made.
const EVAL_NAME: &str = "<eval>";

/// What code has from the script or module that it is in, or that made it with `eval`.
#[derive(Clone)]
pub(crate) struct Context {
    /// The name of the source that its `import()` is relative to.
    pub referrer: Arc<str>,
    /// The module whose variables it sees.
    pub module: Option<ModuleId>,
}

/// What every [`Script`] of this language holds.
struct Records {
    unit: Unit,
    context: Context,
}

/// A closure that runs a script in the current realm.
pub fn load_script(vm: &mut Vm, source: Arc<Source>) -> Result<Value> {
    let unit = Unit::script(source.text.clone()).map_err(|error| refuse(vm, &error, Some(&source)))?;
    let context = Context { referrer: source.name.clone(), module: None };
    let function = top_level_function(vm, source, unit, context);
    Ok(Closure::new(vm, function, vm.root_environment()).into())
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
    let closure = load_global(vm, unit)?;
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
    let closure = load_global(vm, unit)?;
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
    load_dynamic(vm, unit, records(script).context.clone(), environment)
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

fn records(script: &Script) -> &Records {
    script.records.downcast_ref().expect("a script of this language holds its records")
}

pub(crate) fn unit(script: &Script) -> &Unit {
    &records(script).unit
}

/// `None` for a native function.
pub(crate) fn context(function: Function) -> Option<Context> {
    Some(records(function.script()?).context.clone())
}

fn code_units(vm: &mut Vm, string: Str) -> Result<Vec<u16>> {
    // Roughly what compiling takes. Most nodes of the tree come with a punctuator.
    const BYTES_PER_UNIT: u64 = 8;
    const BYTES_PER_PUNCTUATOR: u64 = 64;
    let is_punctuator = |&unit: &u16| u8::try_from(unit).is_ok_and(|byte| byte.is_ascii_punctuation());
    let punctuators = string.units(vm)?.iter().filter(is_punctuator).count() as u64;
    vm.require_room(u64::from(string.len()) * BYTES_PER_UNIT + punctuators * BYTES_PER_PUNCTUATOR)?;
    Ok(string.units(vm)?.iter().collect())
}

/// Code that the running code has made, and that sees only the global scope.
fn load_global(vm: &mut Vm, unit: Result<Unit, compiler::Error>) -> Result<Value> {
    let maker = vm.innermost_frame().and_then(|frame| context(frame.function));
    let referrer = maker.map_or_else(|| EVAL_NAME.into(), |maker| maker.referrer);
    load_dynamic(vm, unit, Context { referrer, module: None }, vm.root_environment())
}

fn load_dynamic(
    vm: &mut Vm,
    unit: Result<Unit, compiler::Error>,
    context: Context,
    environment: Environment,
) -> Result<Value> {
    let unit = unit.map_err(|error| refuse(vm, &error, None))?;
    let function = top_level_function(vm, Source::new(EVAL_NAME, unit.source().clone()), unit, context);
    Ok(Closure::new(vm, function, environment).into())
}

pub(crate) fn top_level_function(vm: &mut Vm, source: Arc<Source>, unit: Unit, context: Context) -> Function {
    let declaration = unit.top_level();
    let script = Script { source, records_bytes: unit.bytes(), records: Box::new(Records { unit, context }) };
    let function = vm.new_function(script, declaration);
    vm.collect_if_due();
    function
}

pub(crate) fn refuse(vm: &mut Vm, error: &compiler::Error, source: Option<&Arc<Source>>) -> Thrown {
    let kind = if error.kind == compiler::ErrorKind::Limit { ErrorKind::Range } else { ErrorKind::Syntax };
    let span = error.span.start.0 as usize..error.span.end.0 as usize;
    error::throw_at(vm, kind, &error.message, source.map(|source| (source.clone(), span)))
}
