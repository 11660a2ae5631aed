//! What the host adds to the standard's globals: output, and the hooks that tests use.

use patas_heap::CollectionKind;
use patas_vm::{Arguments, Closure, ElementsForm, Function, Object, Result, Source, Str, TierId, Value, Vm};

use crate::error::{self, ErrorKind};
use crate::function::{self, NativeFunction};
use crate::object::{self, attribute};
use crate::value::{UNDEFINED, describe};
use crate::{convert, eval, globals};

pub(crate) fn install(vm: &mut Vm) -> Result<()> {
    let global = globals(vm).object;
    NativeFunction::new("print", 1, print).install(vm, global)?;
    let console = namespace(vm, "console")?;
    NativeFunction::new("log", 0, print).install(vm, console)?;
    if vm.options.test_hooks {
        install_test_hooks(vm, global)?;
    }
    Ok(())
}

fn namespace(vm: &mut Vm, name: &str) -> Result<Object> {
    let (key, namespace) = (vm.key(name), object::new(vm));
    object::define(vm, globals(vm).object, key, attribute::NON_ENUMERABLE, namespace.into())?;
    Ok(namespace)
}

fn print(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (mut line, room) = (String::new(), vm.heap.scratch());
    for (index, argument) in arguments.iter().enumerate() {
        line.extend((index > 0).then_some(' '));
        line += &convert::to_text(vm, argument)?;
        room.grow_to(line.len());
    }
    let written = vm.write_output(&(line + "\n"));
    written.map_err(|why| error::throw(vm, ErrorKind::Error, format_args!("cannot write output: {why}")))?;
    Ok(UNDEFINED)
}

fn install_test_hooks(vm: &mut Vm, global: Object) -> Result<()> {
    const GC: NativeFunction = NativeFunction::new("gc", 0, |vm, _| collect(vm, CollectionKind::Major));
    for hook in [
        GC,
        NativeFunction::new("minorGc", 0, |vm, _| collect(vm, CollectionKind::Minor)),
        NativeFunction::new("tierOf", 1, tier_of),
        NativeFunction::new("limitTier", 2, limit_tier),
        NativeFunction::new("currentTier", 0, current_tier),
        NativeFunction::new("shapeOf", 1, shape_of),
        NativeFunction::new("elementsKindOf", 1, elements_kind_of),
    ] {
        hook.install(vm, global)?;
    }
    let harness = namespace(vm, "$262")?;
    for hook in [
        GC,
        NativeFunction::new("evalScript", 1, eval_script),
        NativeFunction::new("createRealm", 0, create_realm),
    ] {
        hook.install(vm, harness)?;
    }
    crate::builtins::binary::hooks::install(vm, harness)?;
    let key = vm.key("global");
    object::define(vm, harness, key, attribute::NON_ENUMERABLE, global.into())
}

fn text(vm: &mut Vm, text: &str) -> Result<Value> {
    Str::from_text(vm, text).map(Value::from)
}

fn collect(vm: &mut Vm, kind: CollectionKind) -> Result<Value> {
    vm.collect(kind);
    Ok(UNDEFINED)
}

fn eval_script(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let source = convert::to_text(vm, arguments.get(0))?;
    eval::run_script(vm, Source::new("<evalScript>", source))
}

fn create_realm(vm: &mut Vm, _: Arguments) -> Result<Value> {
    let key = vm.key("$262");
    let realm = vm.new_realm(vm.realm().compartment)?;
    vm.in_realm(realm, |vm| object::get(vm, globals(vm).object, key))
}

fn function_of(vm: &mut Vm, value: Value) -> Result<Function> {
    let function = Closure::from_value(value).map(Closure::function);
    function.ok_or_else(|| function::not_a(vm, "function", &describe(value)))
}

fn tier_of(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let function = function_of(vm, arguments.get(0))?;
    let name = vm.tier(function.body().map_or(TierId::INTERPRETER, |body| body.standing().best_tier)).name();
    text(vm, name)
}

fn limit_tier(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let function = function_of(vm, arguments.get(0))?;
    let name = convert::to_text(vm, arguments.get(1))?;
    let tier = vm
        .tier_named(&name)
        .ok_or_else(|| error::range_error(vm, format_args!("there is no tier {name:?}")))?;
    vm.limit_tier(function, tier)?;
    Ok(UNDEFINED)
}

fn current_tier(vm: &mut Vm, _: Arguments) -> Result<Value> {
    let name = vm.innermost_frame().map(|frame| vm.tier(frame.tier).name());
    name.map_or(Ok(UNDEFINED), |name| text(vm, name))
}

/// A number that two live objects share exactly if they share a shape.
fn shape_of(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    Ok(Value::number(convert::to_object(vm, arguments.get(0))?.shape().short_name().0.into()))
}

fn elements_kind_of(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let form = convert::to_object(vm, arguments.get(0))?.elements().form();
    let content = match form - ElementsForm::HOLEY {
        ElementsForm::INT32 => "int32",
        ElementsForm::DOUBLE => "double",
        ElementsForm::TAGGED => "tagged",
        _ => return text(vm, "sparse"),
    };
    let holes = if form.contains(ElementsForm::HOLEY) { "holey" } else { "packed" };
    text(vm, &format!("{holes} {content}"))
}
