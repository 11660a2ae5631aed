//! Tests for passes: snapshots of what they do, and checks that it is right.
//!
//! | To | Call |
//! |---|---|
//! | Snapshot MIR text after some passes | [`assert_mir_snapshot!`] |
//! | Snapshot guest source at any stage | [`assert_source_snapshot!`] |
//! | Run a folder in which each file is a test | [`cases!`] |
//! | Check passes on MIR text, with generated inputs | [`check_mir`] |
//! | Check passes on generated programs | [`check_programs`] |
//!
//! ```
//! let mir = "function twice(x: int32) {
//!     product = int<mul, overflow|negative_zero> x, 1   exit(x)
//!     result = box<int32> product
//!     return result
//! }";
//! assert!(!patas_testing::optimise("fold", mir)?.contains("int<mul"));
//! assert!(patas_testing::check_mir("fold", mir)?.returns > 0);
//! # Ok::<(), patas_testing::Error>(())
//! ```
//!
//! The kit turns on none of the `patas` crate's languages or targets. It has those that your crate has.

mod case;
mod cells;
mod check;
mod describe;
mod error;
mod model;
mod numbers;
mod passes;
mod programs;
mod snapshot;

pub use case::{Cases, run_case};
pub use check::{Checker, Coverage, check_mir, check_programs};
pub use error::{Difference, Error, Mismatch};
pub use passes::Passes;
pub use snapshot::{dump, optimise};
pub use {insta, patas};

/// Runs [`Passes`] on MIR text, [checks](check_mir) them, and compares the listing and the remarks with a
/// snapshot. That is kept in `snapshots/` beside the test, or inline after an `@`.
///
/// The passes may be names, as here, or a pass of your own.
///
/// ```
/// let mir = "function same(x) {
///     unused = box<int32> 7
///     return x
/// }";
/// patas_testing::assert_mir_snapshot!("dce", mir, @r#"
/// function fn0 "same" {
/// block0(v0: object, v1: boxed, v2: boxed, v3: boxed):
///     return v3
/// }
/// "#);
/// ```
#[macro_export]
macro_rules! assert_mir_snapshot {
    ($passes:expr, $mir:expr $(, @$inline:literal)? $(,)?) => {
        $crate::assert_text!($crate::optimise($passes, $mir) $(, @$inline)?)
    };
}

/// Runs guest source, and compares one [stage](dump) of compiling a function with a snapshot.
///
/// ```no_run
/// let source = "function area(w, h) { return w * h; } area(2, 3);";
/// patas_testing::assert_source_snapshot!(patas::Builder::standard(), "area.js", source, "area", "mir:gvn");
/// ```
#[macro_export]
macro_rules! assert_source_snapshot {
    ($passes:expr, $file:expr, $text:expr, $function:expr, $stage:expr $(, @$inline:literal)? $(,)?) => {
        $crate::assert_text!(
            $crate::dump($passes, $crate::patas::Source::new($file, $text), $function, $stage) $(, @$inline)?
        )
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! assert_text {
    ($result:expr $(, @$inline:literal)?) => {{
        let text = $result.unwrap_or_else(|error| panic!("{error}"));
        $crate::insta::with_settings!({ omit_expression => true }, {
            $crate::insta::assert_snapshot!(text $(, @$inline)?);
        });
    }};
}

/// The [`Cases`] in a folder of the calling crate, with a function that makes the [`Builder`](patas::Builder)
/// whose passes and languages they use.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     patas_testing::cases!("tests/cases", patas::Builder::standard).run()
/// }
/// ```
#[macro_export]
macro_rules! cases {
    ($folder:expr, $make_builder:expr $(,)?) => {
        $crate::Cases::new(
            ::std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join($folder),
            $make_builder,
            |name, text| $crate::insta::assert_snapshot!(name, text),
        )
    };
}
