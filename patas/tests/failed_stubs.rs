//! A stub that gets no machine code costs only time, and is reported.

use std::cell::RefCell;
use std::rc::Rc;

use patas::baseline::Baseline;
use patas::cache::Program;
use patas::interpreter::Interpreter;
use patas::jit::Jit;
use patas::js::JavaScript;
use patas::layout::Address;
use patas::vm::{Bridge, Parts, Routines, Vm};
use patas::{Builder, Language, Options, Source, Triple, Value};

struct WithoutStubs(Rc<Jit>);

impl Bridge for WithoutStubs {
    fn routines(&self) -> Routines {
        self.0.routines()
    }

    fn compile_stub(&self, _: &Program, _: &'static str, _: patas::vm::Needs) -> Result<Address, String> {
        Err("no room".to_owned())
    }
}

#[test]
fn compiled_code_goes_on_without_it() {
    let builder = Builder::standard();
    let jit = Jit::new(builder.backend_for(&Triple::host()).unwrap()).unwrap();
    let mut vm = Vm::new(Parts {
        language: &JavaScript,
        tiers: vec![Rc::new(Interpreter), Rc::new(Baseline::new(jit.clone(), Default::default()))],
        policy: builder.policy,
        bridge: Some(Rc::new(WithoutStubs(jit))),
        options: Options { eager: true, ..Options::default() },
    })
    .unwrap();
    let trace = Rc::new(RefCell::new(String::new()));
    let sink = trace.clone();
    vm.listen(Box::new(move |event| *sink.borrow_mut() += &format!("{event}\n")));

    let text =
        "function x(o) { return o.x; } var sum = 0; for (var i = 0; i < 99; i++) sum += x({ x: 2 }); sum";
    let program = JavaScript.load(&mut vm, Source::new("test.js", text)).unwrap();
    let padding = vm.conventions.padding;
    assert_eq!(vm.call(program, padding, padding, &[]).unwrap(), Value::int32(198));
    let trace = trace.borrow();
    assert!(trace.contains("baseline compiled x") && trace.contains("gave up on a stub: no room"), "{trace}");
}
