//! What a pass may do without being called wrong, and how much the checks see.

use patas::Pipeline;
use patas::mir::Module;
use patas::passes::{Context, Pass};
use patas_testing::{Error, check_mir};

/// Puts this text in the place of any module.
#[derive(Clone)]
struct Become(&'static str);

impl Pass for Become {
    fn name(&self) -> &'static str {
        "become"
    }

    fn description(&self) -> &'static str {
        "Replaces the module"
    }

    fn run(&self, module: &mut Module, _: &mut Context) {
        *module = Module::parse(self.0).unwrap();
    }
}

#[test]
fn an_exit_may_rebuild_cells_that_were_never_made() -> Result<(), Error> {
    let made = "function f(x) {
        outer = allocate<environment, cell> 1, null, x
        inner = allocate<environment, cell> 1, outer, x
        checked = guard_kinds<int32> x exit(inner, outer)
        return checked
    }";
    let described = "function f(x) {
        outer_identity = virtual<environment, cell>
        inner_identity = virtual<environment, cell>
        outer = describe outer_identity, 1, null, x
        inner = describe inner_identity, 1, outer, x
        checked = guard_kinds<int32> x exit(inner, outer)
        return checked
    }";
    assert!(check_mir(Become(described), made)?.exits > 100);
    Ok(())
}

#[test]
fn a_check_may_be_added_only_with_a_state_that_the_original_has() {
    let original = "function f(object: object, x) {
        checkpoint exit at @1(r3=x)
        store_at<inline_slot> object, 0, x
        return x
    }";
    let before_the_store = "function f(object: object, x) {
        checked = guard_kinds<int32> x exit<hoisting> at @1(r3=x)
        store_at<inline_slot> object, 0, x
        return x
    }";
    let after_the_store = "function f(object: object, x) {
        store_at<inline_slot> object, 0, x
        checked = guard_kinds<int32> x exit<hoisting> at @1(r3=x)
        return x
    }";
    assert!(check_mir(Become(before_the_store), original).unwrap().exits > 0);
    assert!(matches!(check_mir(Become(after_the_store), original), Err(Error::Mismatch(_))));
}

#[test]
fn many_inputs_pass_a_long_line_of_guards_and_some_fail() -> Result<(), Error> {
    let mir = "function f(x, target: object) {
        known = guard_same<callee> target, #target
        object = unbox<object> x
        holder = guard_shape object, #holder
        field = load_at<inline_slot> holder, 1
        inner = unbox<object> field
        array = guard_shape inner, #array
        elements = load<elements> array
        tagged = guard_cell_kind<tagged_elements> elements
        length = load<length> tagged
        index = guard_bounds 0, length
        element = load_at<element> tagged, index
        environment = unbox<cell> element
        parent = load<parent> environment
        captured = load_at<captured> parent, 0
        text = guard_kinds<string> captured
        return text
    }";
    let coverage = check_mir(Pipeline::new(), mir)?;
    assert!((50..190).contains(&coverage.returns), "{coverage:?}");
    Ok(())
}

#[test]
fn a_graph_that_never_ends_is_not_called_checked() {
    let error = check_mir("dce", "function f() {\n jump head\nhead:\n jump head\n}").unwrap_err();
    assert!(matches!(error, Error::NothingChecked(_)), "{error}");
}
