//! JavaScript modules, as files.

use crate::support::{Folder, assert_contains};

fn module(content: &str) -> Folder {
    Folder::new().file("main.mjs", content)
}

#[test]
fn imports_are_live_and_a_module_runs_once_however_it_is_reached() {
    let folder = module(
        "import { count, bump } from './lib/counter.js'; import * as all from './lib/../lib/all.js';\n\
         bump(); console.log(count, all, globalThis.count, this, eval('count'));",
    )
    .file("lib/counter.js", "print('counter'); export let count = 0; export function bump() { count++ }")
    .file("lib/all.js", "export * from './counter.js'; export default 'x'");
    let namespace = "[Module: null prototype] { bump: [Function: bump], count: 1, default: 'x' }";
    let output = folder.patas("run main.mjs").result();
    let words = Vec::from_iter(output.split_whitespace()).join(" ");
    assert_eq!(words, format!("counter 1 {namespace} undefined undefined 1"));
}

#[test]
fn the_module_option_runs_any_file_as_a_module_after_the_scripts() {
    let folder =
        Folder::new().file("a.js", "var x = 1").file("b.txt", "var x = 2; export {}; print(x, globalThis.x)");
    assert_eq!(folder.patas("run --module b.txt a.js").result(), "2 1\n");
    assert_eq!(folder.patas("run --module b.txt").result(), "2 undefined\n");
}

#[test]
fn a_cycle_sees_functions_at_once_and_other_variables_once_they_are_initialised() {
    let folder = module(
        "import './b.mjs'; export function early() { return 1 } export let late = 2; print('main')",
    )
    .file(
        "b.mjs",
        "import { early, late } from './main.mjs'; print(early()); try { late } catch (e) { print(e.name) }",
    );
    assert_eq!(folder.patas("run main.mjs").result(), "1\nReferenceError\nmain\n");
}

#[test]
fn top_level_await_holds_back_importers_and_later_files_but_not_siblings() {
    let folder = module("import './slow.mjs'; import './quick.mjs'; print('main')")
        .file("slow.mjs", "await new Promise(done => setTimeout(done, 1)); print('slow')")
        .file("quick.mjs", "print('quick')")
        .file("last.js", "print('last')");
    assert_eq!(folder.patas("run main.mjs last.js").result(), "quick\nslow\nmain\nlast\n");
}

#[test]
fn a_module_that_fails_after_a_wait_or_never_ends_fails_the_run() {
    let error =
        module("await 0; throw new RangeError('late')").patas("run main.mjs --allow-unhandled-rejections");
    assert!(error.stderr_at(1).starts_with("RangeError: late\n"));
    assert_contains(
        &module("await new Promise(() => {})").patas("run main.mjs").stderr_at(1),
        "main.mjs never ends",
    );
}

#[test]
fn a_dynamic_import_is_relative_to_the_file_that_has_it() {
    let folder = Folder::new()
        .file(
            "a b/main.js",
            "(0, eval)('import(`./data.json`, { with: { type: `json` } })').then(it => print(it.default.a))",
        )
        .file("a b/data.json", "\u{feff}{ \"a\": [1, 2] }\r\n")
        .file(
            "a b/meta.mjs",
            "print(import.meta.url.endsWith('/a%20b/meta.mjs'), read(import.meta.dirname + '/data.json')[0])",
        );
    let outcome = crate::support::Outcome::of(folder.command("run").args(["a b/main.js", "a b/meta.mjs"]));
    assert_eq!(outcome.result(), "1,2\ntrue {\n");
}

#[test]
fn an_import_that_cannot_be_met_says_why_and_nothing_runs() {
    for (import, why) in [
        ("import './none.mjs'", "none.mjs: No such file"),
        ("import 'lodash'", "cannot import \"lodash\": only files"),
        ("import { b } from './a.mjs'", "a.mjs does not export \"b\""),
        ("import { a } from './both.mjs'", "more than one \"a\""),
        ("import './latin.mjs'", "\"./latin.mjs\": the bytes at line 1, column 2 are not UTF-8"),
        ("import './bad.json'", "needs `with { type: \"json\" }`"),
        ("import './bad.json' with { type: 'json' }", "bad.json: "),
        ("import './a.mjs' with { type: 'css' }", "no module type \"css\""),
        ("import './a.mjs' with { kind: 'json' }", "no import attribute \"kind\""),
    ] {
        let folder = module(&format!("import './a.mjs';\n{import}"))
            .file("a.mjs", "print('ran'); export let a")
            .file("other.mjs", "export let a")
            .file("both.mjs", "export * from './a.mjs'; export * from './other.mjs'")
            .file("latin.mjs", b"'\xe9'")
            .file("bad.json", "{");
        assert_contains(&folder.patas("run main.mjs").stderr_at(1), why);
    }
}

#[test]
fn a_long_chain_of_imports_does_not_overflow_the_stack() {
    const LENGTH: usize = 10_000;
    let mut folder = module("import { end } from './0.mjs'; print(end)");
    for link in 0..LENGTH {
        let what = if link % 2 == 0 { "*" } else { "{ end }" };
        folder = folder.file(&format!("{link}.mjs"), format!("export {what} from './{}.mjs'", link + 1));
    }
    let folder = folder.file(&format!("{LENGTH}.mjs"), "export const end = await 'end'");
    assert_eq!(folder.patas("run main.mjs").result(), "end\n");
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn compiled_code_follows_an_export_that_changes() {
    let folder = module(
        "import { step, change } from './lib.mjs'; import * as lib from './lib.mjs';\n\
         function sum(x) { return step(x) + lib.step(x) }\n\
         function main() { for (let i = 0; i < 100; i++) sum(i); print(tierOf(sum), sum(1)); change(); print(sum(1)) }\n\
         limitTier(main, 'interpreter'); main();\n\
         for (let i = 0; i < 30; i++) try { step = null; print('assigned') } catch {}",
    )
    .file("lib.mjs", "export let step = x => x + 1; export function change() { step = x => -x }");
    for options in ["", "--gc-stress"] {
        let output = folder.patas(&format!("run main.mjs --test-hooks --eager --verify {options}")).result();
        assert_eq!(output, "warp 4\n-2\n");
    }
}
