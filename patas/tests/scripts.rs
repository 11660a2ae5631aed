//! Runs every script under `tests/js` and `tests/lox` in every tier setting, and compares what it prints with its
//! `.out` file.
//!
//! A script may also state bailouts and remarks that must happen under `eager`, each on a line of its own:
//!
//! ```text
//! // bails: REASON [by SPECULATOR] in FUNCTION [inlined in FUNCTION]
//! // remarks: PASS: PART OF THE TEXT
//! ```

mod support;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use patas::mir::{Reason, Speculator};
use patas::{Builder, Event};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use support::{Run, compiles, eager, failing_guards, stressed, up_to, with_quick};

fn scripts() -> Vec<PathBuf> {
    let entries = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let folders = ["js", "lox"].into_iter().flat_map(|language| entries(&tests.join(language)));
    let mut scripts: Vec<_> = folders.flat_map(|folder| entries(&folder)).collect();
    scripts.retain(|path| path.extension().is_some_and(|extension| extension != "out"));
    scripts.sort();
    assert!(!scripts.is_empty());
    scripts
}

fn run_unchecked(builder: &Builder, path: &Path) -> Run {
    let language = builder.language_for(path.extension().unwrap().to_str().unwrap()).unwrap();
    Run::in_language(builder, language, &fs::read_to_string(path).unwrap())
}

/// Runs a script, and checks its output.
fn run(builder: &Builder, path: &Path) -> Run {
    // Shown only on failure, and then it names the script that crashed.
    eprintln!("running {}", path.display());
    let run = run_unchecked(builder, path);
    assert_eq!(run.report, None, "in {}", path.display());
    let failed_stub = run
        .events
        .iter()
        .find(|event| matches!(event, Event::StubFailed { .. } | Event::Standalone { bytes: Err(_), .. }));
    assert!(failed_stub.is_none(), "{failed_stub:?} in {}", path.display());
    let expected = fs::read_to_string(path.with_extension("out")).unwrap();
    for (line, (printed, expected)) in (1..).zip(run.output.lines().zip(expected.lines())) {
        assert_eq!(printed, expected, "at line {line} of what {} prints", path.display());
    }
    assert_eq!(run.output.lines().count(), expected.lines().count(), "in {}", path.display());
    run
}

/// Only the events are kept, since a 32-bit host has address space for few engines.
fn run_all(builder: &Builder) -> Vec<(PathBuf, Vec<Event>)> {
    scripts().into_iter().map(|path| (path.clone(), run(builder, &path).events)).collect()
}

fn assert_each_reached(tier: &str, runs: &[(PathBuf, Vec<Event>)]) {
    for (path, events) in runs {
        assert!(compiles(events, tier) > 0, "{tier} compiled nothing in {}", path.display());
    }
}

#[test]
fn by_default() {
    run_all(&Builder::standard());
}

#[test]
fn in_the_interpreter_alone() {
    let runs = run_all(&up_to("interpreter"));
    assert!(runs.iter().all(|(_, events)| compiles(events, "baseline") == 0));
}

#[test]
fn up_to_baseline() {
    run_all(&up_to("baseline"));
}

#[test]
fn in_baseline_at_once() {
    assert_each_reached("baseline", &run_all(&eager(up_to("baseline"))));
}

/// Under `verify`, baseline code hands most stubs to their checker, and so does not run their machine code.
#[test]
fn in_baseline_at_once_with_unchecked_stubs() {
    let mut builder = up_to("baseline");
    builder.options.eager = true;
    assert_each_reached("baseline", &run_all(&builder));
}

#[test]
fn up_to_quick() {
    run_all(&with_quick("quick"));
}

#[test]
fn in_quick_at_once_and_verified() {
    assert_each_reached("quick", &run_all(&eager(with_quick("quick"))));
}

#[test]
fn from_quick_to_warp_under_collector_stress() {
    let runs = run_all(&stressed(eager(with_quick("warp"))));
    assert_each_reached("quick", &runs);
    assert!(runs.iter().filter(|(_, events)| compiles(events, "warp") > 0).count() > runs.len() / 2);
}

#[test]
fn in_warp_at_once_and_verified() {
    assert_each_reached("warp", &run_all(&eager(Builder::standard())));
}

#[test]
fn in_warp_from_the_first_call() {
    assert_each_reached("warp", &run_all(&Builder::standard().warp_first().unwrap()));
}

#[test]
fn in_warp_without_any_pass() {
    assert_each_reached("warp", &run_all(&eager(Builder::standard().passes(patas::Pipeline::new()))));
}

#[test]
fn in_warp_with_the_quick_allocator() {
    assert_each_reached("warp", &run_all(&eager(Builder::standard().use_allocator("fastalloc").unwrap())));
}

#[test]
fn in_warp_with_guards_that_fail() {
    // A frame that bails out grows, which a script that fills the stack to its last word can tell.
    let mut scripts = scripts();
    scripts.retain(|path| !path.file_name().unwrap().to_string_lossy().starts_with("stack-full"));
    for every in [1, 5, 23] {
        let builder = eager(failing_guards(every));
        let runs: Vec<_> = scripts.iter().map(|path| run(&builder, path).events).collect();
        let is_forced =
            |event: &Event| matches!(event, Event::Bailout { cause, .. } if cause.reason == Reason::Forced);
        let forced = runs.iter().filter(|events| events.iter().any(is_forced)).count();
        assert!(forced > runs.len() / 2, "only {forced} scripts bailed out with one in {every}");
    }
}

#[test]
fn in_warp_with_ranges_checked() {
    let builder = Builder::standard().edit_passes(|passes| passes.replace("range", "checked-range")).unwrap();
    assert_each_reached("warp", &run_all(&eager(builder)));
}

/// Each script runs without `count` of the optional passes, one at a time, and in `count` random orders.
fn vary_the_passes(count: usize) {
    let standard = Builder::standard().passes;
    let optional: Vec<_> =
        standard.known().into_iter().filter(|pass| !pass.is_required && standard.runs(pass.name)).collect();
    for (number, path) in scripts().iter().enumerate() {
        for turn in number..number + count.min(optional.len()) {
            let without = standard.clone().without(optional[turn % optional.len()].name).unwrap();
            let mut random = SmallRng::seed_from_u64((number * 1000 + turn) as u64);
            let shuffled = standard.clone().shuffled(|count| random.random_range(0..count));
            for passes in [without, shuffled] {
                eprintln!("with the passes {passes}");
                assert!(run(&eager(Builder::standard().passes(passes)), path).compiled_by("warp") > 0);
            }
        }
    }
}

/// A release build on x86-64, which `cargo xtask full` runs, leaves out each pass for each script. Debug builds and
/// emulators are too slow for that, and take a fixed sample.
#[test]
fn in_warp_with_a_pass_left_out_and_in_random_orders() {
    vary_the_passes(if cfg!(all(target_arch = "x86_64", not(debug_assertions))) { usize::MAX } else { 1 });
}

#[test]
fn under_collector_stress() {
    let runs = run_all(&stressed(Builder::standard()));
    assert!(runs.iter().all(|(_, events)| events.iter().any(|event| matches!(event, Event::Collected(_)))));
}

#[test]
fn in_warp_under_collector_stress() {
    assert_each_reached("warp", &run_all(&stressed(eager(Builder::standard()))));
}

#[cfg(all(feature = "cranelift", target_arch = "x86_64"))]
mod with_cranelift {
    use super::support::stage_runs;
    use super::*;

    fn cranelift() -> Builder {
        Builder::standard().use_backend("cranelift").unwrap()
    }

    /// All optimised code is Cranelift's, so each bailout shows that code running.
    fn assert_cranelift_ran(runs: &[(PathBuf, Vec<Event>)]) {
        for (path, events) in runs {
            let made_all = stage_runs(events, "cranelift") >= compiles(events, "warp")
                && stage_runs(events, "emit") == 0;
            assert!(made_all, "in {}", path.display());
        }
        let mut events = runs.iter().flat_map(|(_, events)| events);
        assert!(events.any(|event| matches!(event, Event::Bailout { .. })));
    }

    #[test]
    fn by_default() {
        let runs = run_all(&cranelift());
        assert!(runs.iter().all(|(_, events)| stage_runs(events, "emit") == 0));
        assert!(runs.iter().any(|(_, events)| stage_runs(events, "cranelift") > 0));
    }

    #[test]
    fn at_once_and_verified_it_takes_every_kind_of_exit() {
        let runs = run_all(&eager(cranelift()));
        assert_each_reached("warp", &runs);
        assert_cranelift_ran(&runs);
        let bailouts: Vec<_> =
            runs.iter().flat_map(|(_, events)| events).filter_map(describe_bailout).collect();
        for reason in natural_reasons() {
            assert!(bailouts.iter().any(|it| it.starts_with(&format!("{reason:?} "))), "none for {reason:?}");
        }
    }

    #[test]
    fn at_once_under_collector_stress() {
        let mut builder = stressed(cranelift());
        builder.options.eager = true;
        let runs = run_all(&builder);
        assert_each_reached("warp", &runs);
        assert_cranelift_ran(&runs);
    }
}

/// Those that the standard tiers have of their own accord.
fn natural_reasons() -> impl Iterator<Item = Reason> {
    Reason::ALL.into_iter().filter(|reason| !matches!(reason, Reason::Forced | Reason::Outgrown))
}

fn describe_bailout(event: &Event) -> Option<String> {
    let Event::Bailout { function, at, cause, .. } = event else { return None };
    let by = if cause.by == Speculator::Feedback { String::new() } else { format!(" by {:?}", cause.by) };
    let outer =
        if function.name() == at.name() { String::new() } else { format!(" inlined in {}", function.name()) };
    Some(format!("{:?}{by} in {}{outer}", cause.reason, at.name()))
}

#[test]
fn the_stated_bailouts_happen_and_cover_every_cause() {
    let (mut stated, mut missing) = (String::new(), Vec::new());
    for path in scripts() {
        let text = fs::read_to_string(&path).unwrap();
        let wanted: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("// bails: ")).collect();
        if wanted.is_empty() {
            continue;
        }
        let run = run_unchecked(&eager(Builder::standard()), &path);
        let seen: BTreeSet<_> = run.events.iter().filter_map(describe_bailout).collect();
        for bailout in wanted {
            stated += &format!("{bailout}\n");
            if !seen.contains(bailout) {
                missing.push(format!("{}: `{bailout}` is not among {seen:?}", path.display()));
            }
        }
    }
    assert!(missing.is_empty(), "{}", missing.join("\n"));
    for reason in natural_reasons() {
        assert!(
            stated.lines().any(|line| line.starts_with(&format!("{reason:?} "))),
            "no script bails for {reason:?}"
        );
    }
    assert!(stated.contains("by Hoisting") && stated.contains("by Unboxing"));
}

#[test]
fn the_stated_remarks_are_made() {
    for path in scripts() {
        let text = fs::read_to_string(&path).unwrap();
        let lines = text.lines().filter_map(|line| line.strip_prefix("// remarks: ")?.split_once(": "));
        let wanted: Vec<_> = lines.collect();
        if wanted.is_empty() {
            continue;
        }
        let run = run_unchecked(&eager(Builder::standard()), &path);
        for (name, part) in wanted {
            let is_it = |event: &Event| matches!(event, Event::Remark { pass, text, .. } if *pass == name && text.contains(part));
            assert!(run.events.iter().any(is_it), "{}: {name} never says `{part}`", path.display());
        }
    }
}
