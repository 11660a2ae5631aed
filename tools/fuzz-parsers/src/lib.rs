//! What must hold of any text that is given to a parser of ours. `cargo xtask fuzz-parsers` has libFuzzer look for
//! text of which it does not.

use std::cell::RefCell;

use patas::mir::Module;
use patas::{Builder, Engine, Source};

/// MIR text is refused, or else gives a module whose own text reads back as the same. Says whether it was accepted.
pub fn check_mir(text: &str) -> bool {
    let Ok(module) = Module::parse(text) else { return false };
    let printed = module.to_string();
    let again =
        Module::parse(&printed).unwrap_or_else(|error| panic!("{error}, in the printed text:\n{printed}"));
    assert_eq!(printed, again.to_string());
    true
}

/// Lox source is refused with a message, or else gives bytecode that verifies. Says whether it was accepted.
pub fn check_lox(text: &str) -> bool {
    thread_local!(static ENGINE: RefCell<Engine> = {
        let mut builder = Builder::standard();
        builder.options.verify = true;
        RefCell::new(builder.build(&patas::lox::Lox).expect("there is room for one engine"))
    });
    let load = |vm: &mut patas::vm::Vm| {
        vm.collect_if_due();
        vm.language().load(vm, Source::new("fuzzed.lox", text)).map(drop)
    };
    // SAFETY: the one value is dropped at once.
    let outcome = ENGINE.with_borrow_mut(|engine| unsafe { engine.enter(load) });
    outcome.inspect_err(|report| assert!(report.customary.is_some(), "{report}")).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_text_is_accepted_and_no_part_of_it_does_harm() {
        let mir =
            "function f(x: int32) {\n y = int<add, overflow> x, 1 exit(x)\n z = box<int32> y\n return z\n}";
        let lox = "class A < B { m(x) { return super.m(\"é\") or -x.y; } }";
        for (check, text) in [(check_mir as fn(&str) -> bool, mir), (check_lox, lox)] {
            assert!(check(text));
            assert!(text.char_indices().skip(1).all(|(end, _)| !check(&text[..end])));
        }
    }
}
