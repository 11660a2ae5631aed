//! The ready generators that Lox does not use, and the check of stubs under `verify`. Both are tried on dialects of
//! Lox, in which some sites are defined otherwise.

mod support;

use std::sync::Arc;

use patas::lox::Lox;
use patas::mir::Type;
use patas::vm::{
    Conventions, Draft, Generator, Inputs, Object, Result, Site, SiteDefinition, SiteKind, Slot, Source,
    Value, Vm, WriteHeap, generators,
};
use patas::{Builder, Event, Language};
use support::{Run, TIERS, eager, up_to};

/// Lox, with each of its sites passed through a function.
struct Dialect(fn(SiteDefinition) -> SiteDefinition);

impl Language for Dialect {
    fn name(&self) -> &'static str {
        "a dialect"
    }

    fn extensions(&self) -> &'static [&'static str] {
        Lox.extensions()
    }

    fn conventions(&self) -> Conventions {
        Lox.conventions()
    }

    fn site_definition(&self, kind: SiteKind) -> SiteDefinition {
        self.0(Lox.site_definition(kind))
    }

    fn load(&self, vm: &mut Vm, source: Arc<Source>) -> Result<Value> {
        Lox.load(vm, source)
    }
}

fn with_stubs(site: SiteDefinition, name: &str, generator: Generator) -> SiteDefinition {
    if site.name == name { site.stubs(generator) } else { site }
}

fn faults(run: &Run) -> Vec<&str> {
    run.events
        .iter()
        .filter_map(|event| if let Event::Fault(text) = event { Some(&**text) } else { None })
        .collect()
}

/// Reads the example's slot, and forgets to check the shape.
static UNGUARDED: Dialect = Dialect(|site| with_stubs(site, "GetProperty", unguarded));

fn unguarded(_: &mut Vm, site: &Site, [object, ..]: Inputs) -> Option<Draft> {
    let slot = Object::from_value(object)?.lookup(site.name())?.slot;
    Some(Draft::write(1, |w| {
        let object = w.unbox(Type::Object, w.input(0));
        w.load_slot(object, slot)
    }))
}

const TWO_SHAPES: &str = "class A { init() { this.x = 1; this.y = 2; } }
class B { init() { this.y = 3; this.x = 4; } }
fun get(o) { return o.x; }
for (var i = 0; i < 100; i = i + 1) get(A());
print get(B());";

#[test]
fn a_missing_guard_is_reported_in_either_lower_tier_and_does_no_harm() {
    for tier in &TIERS[..2] {
        assert_eq!(Run::in_language(&up_to(tier), &UNGUARDED, TWO_SHAPES).output, "3\n");

        let run = Run::in_language(&eager(up_to(tier)), &UNGUARDED, TWO_SHAPES);
        assert_eq!(run.output, "4\n");
        assert_eq!(run.compiled_by("baseline") > 0, *tier == "baseline");
        let expected =
            "a stub of the site `GetProperty x` at get (test.lox:3:23) disagrees with its generic function
inputs: object of shape {y, x}
the stub gives: 3
the generic function gives: 4
stub: 100 hits, 0 watchpoints
  data 0: 0
  c1 = unbox<object> c0
  c2 = stub_data<int32, 0>
  c3 = load_at<inline_slot> c1, c2
  return c3";
        assert_eq!(faults(&run), [expected]);
        assert!(run.report.unwrap().message.starts_with("verification failed: a stub of the site"));
    }
}

#[test]
fn a_site_that_is_not_deterministic_is_not_checked() {
    static EXCUSED: Dialect = Dialect(|site| UNGUARDED.0(site).nondeterministic());
    let run = Run::in_language(&eager(up_to("baseline")), &EXCUSED, TWO_SHAPES);
    assert_eq!((&*run.output, run.report), ("3\n", None));
}

/// The one fault of a program whose site runs only once.
fn fault_of(dialect: &'static Dialect, program: &str, output: &str) -> String {
    let run = Run::in_language(&eager(Builder::standard()), dialect, program);
    assert_eq!(run.output, output);
    let [fault] = faults(&run)[..] else { panic!("{:?}", faults(&run)) };
    fault.to_owned()
}

#[test]
fn a_store_to_the_wrong_slot_is_reported_and_never_happens() {
    static FIRST_SLOT: Dialect = Dialect(|site| {
        with_stubs(site, "SetField", |_, site, [object, ..]| {
            let object = Object::from_value(object)?;
            object.lookup(site.name()).map(|_| Draft::store_slot(object.shape(), Slot::Inline(0)))
        })
    });
    let program = "class A {} var a = A(); a.x = 1; a.y = 2; a.y = 7; print a.x; print a.y;";
    let fault = fault_of(&FIRST_SLOT, program, "1\n7\n");
    assert!(
        fault.contains("the stub writes 7 at byte 24 of a cell, and the generic function does not"),
        "{fault}"
    );
}

#[test]
fn a_new_string_is_compared_by_its_content() {
    static BACKWARD: Dialect = Dialect(|site| {
        with_stubs(site, "Add", |vm, site, inputs| {
            Some(generators::concatenate(vm, site, inputs)?.after(2, |w| [w.input(1), w.input(0)]))
        })
    });
    let fault = fault_of(&BACKWARD, r#"print "a" + "a"; print "a" + "b";"#, "aa\nab\n");
    assert!(fault.contains("the stub gives: \"ba\"\nthe generic function gives: \"ab\""), "{fault}");
}

#[test]
fn a_stub_that_hides_an_error_is_reported() {
    static LENIENT: Dialect =
        Dialect(|site| with_stubs(site, "GetGlobal", |_, _, _| Some(Draft::constant(0, Value::TRUE))));
    let fault = fault_of(&LENIENT, "print missing;", "");
    assert!(
        fault.contains("inputs: none\nthe stub gives: true\nthe generic function gives: an exception"),
        "{fault}"
    );
}

#[test]
fn a_site_calls_the_methods_of_few_classes_inline_and_of_many_through_the_cache() {
    /// Here `object.name = value` calls `object.name(value)`.
    static SETTERS: Dialect = Dialect(|site| match site.name {
        "SetField" => SiteDefinition::new(site.name, call)
            .stubs(|vm, site, inputs| generators::call_method(vm, site, inputs, ONE_ARGUMENT)),
        _ => site,
    });
    const ONE_ARGUMENT: Value = Value::int32(1);
    fn call(vm: &mut Vm, site: &Site, [object, value, _]: Inputs) -> Result<Value> {
        let method = Object::from_value(object).unwrap().member(vm, site.name()).unwrap();
        vm.call(method, object, ONE_ARGUMENT, &[value])
    }
    let program = "fun few(o, x) { return o.scale = x; }
        fun many(o, x) { return o.scale = x; }
        class Double { scale(x) { return 2 * x; } }
        var total = 0;
        for (var i = 0; i < 30; i = i + 1) {
          class Fresh { scale(x) { return i * x; } }
          total = total + few(Double(), i) + many(Fresh(), 100);
        }
        print total;";
    for tier in TIERS {
        assert_eq!(Run::in_language(&eager(up_to(tier)), &SETTERS, program).output, "44370\n");
    }
    let mut run = Run::in_language(&eager(Builder::standard()), &SETTERS, program);
    let is_inlined = |event: &Event| matches!(event, Event::Remark { text, .. } if text.starts_with("Double.scale inlined"));
    assert!(run.events.iter().any(is_inlined));
    let cache = run.dump("many", "cache");
    assert!(cache.contains("megamorphic") && cache.contains("call_helper<member_or_hole>"), "{cache}");
}
