//! The exercises' tests. `cargo test` runs them on the solutions. `cargo xtask exercise` runs one of them, with
//! `--start NAME` or `--solution NAME`, which prints only what is wrong.

mod assemble_loop;
mod build_mir;
mod fast_path;
mod find_escapes;
mod hoist;
mod honest_benchmark;
mod intervals;
mod linear_scan;
mod monomorphic;
mod nan_boxing;
mod new_stub;
mod peephole;
mod read_exit;
mod rooting;
mod support;
mod tier_timeline;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

type Test = (&'static str, fn() -> anyhow::Result<()>);

macro_rules! tests_of {
    ($side:ident, $allocator:literal) => {{
        use exercises::$side as it;
        let tests: [Test; _] = [
            ("tier-timeline", || tier_timeline::check(it::tier_timeline::watch)),
            ("nan-boxing", || nan_boxing::check(it::nan_boxing::pack, it::nan_boxing::unpack)),
            ("assemble-loop", || assemble_loop::check(it::assemble_loop::gcd)),
            ("new-stub", || new_stub::check(it::new_stub::width_stub)),
            ("fast-path", || fast_path::check(it::fast_path::multiply)),
            ("build-mir", || build_mir::check(it::build_mir::fibonacci)),
            ("peephole", || peephole::check(it::peephole::rule)),
            ("find-escapes", || find_escapes::check(it::find_escapes::escaping)),
            ("hoist", || hoist::check(it::hoist::run)),
            ("intervals", || intervals::check(it::intervals::range)),
            ("linear-scan", || linear_scan::check(it::linear_scan::scan, $allocator)),
            ("read-exit", || read_exit::check(it::read_exit::rebuild)),
            ("rooting", || {
                rooting::check(it::rooting::tabulate, |make| Box::new(it::rooting::memoise(make)))
            }),
            ("monomorphic", || monomorphic::check(it::MONOMORPHIC)),
            ("honest-benchmark", || honest_benchmark::check(it::HONEST_BENCHMARK)),
        ];
        tests
    }};
}

fn main() -> ExitCode {
    let solutions = tests_of!(solutions, "linear-scan-solution");
    match &std::env::args().collect::<Vec<_>>()[1..] {
        [side, name] if side == "--start" => run_one(&tests_of!(start, "linear-scan"), name),
        [side, name] if side == "--solution" => run_one(&solutions, name),
        _ => {
            let trial = |(name, test): Test| {
                Trial::test(name, move || test().map_err(|error| format!("{error:#}").into()))
            };
            libtest_mimic::run(&Arguments::from_args(), solutions.map(trial).into()).exit_code()
        }
    }
}

fn run_one(tests: &[Test], name: &str) -> ExitCode {
    let Some((_, test)) = tests.iter().find(|(own, _)| *own == name) else {
        eprintln!("there is no test `{name}`");
        return ExitCode::from(2);
    };
    test().map_or_else(
        |error| {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
