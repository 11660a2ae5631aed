//! An embedder gives JavaScript a function that is written in Rust.

use patas::js::function::NativeFunction;
use patas::js::{JavaScript, convert, globals};
use patas::{Builder, Source, Value};

#[test]
fn a_script_calls_rust() {
    let twice = NativeFunction::new("twice", 1, |vm, arguments| {
        Ok(Value::number(2.0 * convert::to_number(vm, arguments.get(0))?))
    });

    let mut engine = Builder::standard().build(&JavaScript).unwrap();
    // SAFETY: values are held only in local variables, and none is used after the engine is dropped.
    let vm = unsafe { engine.vm() };
    let global = globals(vm).object;
    assert!(twice.install(vm, global).is_ok());

    assert_eq!(engine.evaluate(Source::new("main.js", "twice('21')")).unwrap(), "42");
}
