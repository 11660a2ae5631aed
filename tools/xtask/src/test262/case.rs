//! What one test asks for in its front matter, and whether a run gave that.

use std::fmt::{self, Display};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Output;

use anyhow::{Context, Result, bail};
use yaml_rust2::{Yaml, YamlLoader};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    Sloppy,
    Strict,
    Module,
    /// The module after an import that cannot be met, so that only its parsing can give a `SyntaxError`.
    Unlinkable,
}

impl Variant {
    /// The line that goes before the test's text, if any does.
    pub fn prologue(self) -> Option<&'static str> {
        match self {
            Self::Sloppy | Self::Module => None,
            Self::Strict => Some("\"use strict\";"),
            Self::Unlinkable => Some("import \"./no such file\";"),
        }
    }

    pub fn is_module(self) -> bool {
        matches!(self, Self::Module | Self::Unlinkable)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Parse,
    Resolution,
    Runtime,
}

#[derive(Debug)]
pub struct Case {
    /// The runs that must all pass. A test for an agent that cannot block has none.
    pub variants: &'static [Variant],
    /// The files of the suite's `harness` folder that run first, in order.
    pub harness: Vec<String>,
    is_async: bool,
    /// When it must throw, and the name of the error's constructor.
    negative: Option<(Phase, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    Skipped,
    Failed(String),
    Crashed(String),
    Hung,
}

impl Case {
    pub fn of(text: &str) -> Result<Self> {
        let front = text.split_once("/*---").and_then(|(_, rest)| rest.split_once("---*/"));
        let matter = YamlLoader::load_from_str(front.map_or("", |(matter, _)| matter))?;
        let matter = matter.first().unwrap_or(&Yaml::Null);
        let list = |key: &str| matter[key].as_vec().into_iter().flatten().filter_map(Yaml::as_str);
        let has = |wanted: &str| list("flags").any(|flag| flag == wanted);

        let negative = negative(&matter["negative"])?;
        let variants: &[_] = match () {
            () if has("CanBlockIsFalse") => &[],
            () if has("module") && negative.is_some() => &[Variant::Module, Variant::Unlinkable],
            () if has("module") => &[Variant::Module],
            () if has("raw") || has("noStrict") => &[Variant::Sloppy],
            () if has("onlyStrict") => &[Variant::Strict],
            () => &[Variant::Sloppy, Variant::Strict],
        };
        let usual = ["assert.js", "sta.js"].into_iter().chain(has("async").then_some("doneprintHandle.js"));
        let harness = usual.chain(list("includes")).filter(|_| !has("raw")).map(str::to_owned).collect();
        Ok(Self { variants, harness, is_async: has("async"), negative })
    }

    /// Judges a run of `patas` whose last file was `file`.
    pub fn judge(&self, variant: Variant, file: &Path, ran: &Output) -> Outcome {
        let [output, errors] = [&ran.stdout, &ran.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        let error = errors.lines().next().unwrap_or_default();
        match (ran.status.code(), &self.negative) {
            (None, _) if ran.status.signal() == Some(libc::SIGALRM) => Outcome::Hung,
            // A panic has a status of its own.
            (None | Some(3..), _) => {
                let last_words: Vec<_> = errors.trim().lines().take(2).collect();
                Outcome::Crashed(format!("{}: {}", ran.status, last_words.join(" ")))
            }
            (Some(0), Some((_, name))) => Outcome::Failed(format!("it threw no {name}")),
            (Some(0), None) if self.is_async => judge_async(&output),
            (Some(0), None) => Outcome::Passed,
            (Some(1), Some((phase, name))) if variant == Variant::Unlinkable || is_named(error, name) => {
                // Only an error in a file's own text is shown with an arrow to that file.
                let is_in_text = errors.contains(&format!("--> {}:", file.display()));
                let is_in_phase = match (variant, phase) {
                    (Variant::Unlinkable, _) => is_named(error, "SyntaxError") == (*phase == Phase::Parse),
                    (_, Phase::Parse) => is_in_text,
                    // Such a test throws something else if it is evaluated.
                    (_, Phase::Resolution) => true,
                    (_, Phase::Runtime) => !is_in_text,
                };
                if is_in_phase {
                    Outcome::Passed
                } else {
                    Outcome::Failed(format!("not in the phase {phase:?}: {error}"))
                }
            }
            (_, Some((_, name))) => Outcome::Failed(format!("not a {name}: {error}")),
            (_, None) => Outcome::Failed(error.to_owned()),
        }
    }
}

fn negative(entry: &Yaml) -> Result<Option<(Phase, String)>> {
    let phase = match entry["phase"].as_str() {
        _ if entry.is_badvalue() => return Ok(None),
        Some("parse") => Phase::Parse,
        Some("resolution") => Phase::Resolution,
        Some("runtime") => Phase::Runtime,
        _ => bail!("the phase of `negative` is not parse, resolution or runtime"),
    };
    Ok(Some((phase, entry["type"].as_str().context("`negative` has no type")?.to_owned())))
}

fn is_named(error: &str, name: &str) -> bool {
    error.trim_start_matches("uncaught exception: ").split([':', ' ']).next() == Some(name)
}

fn judge_async(output: &str) -> Outcome {
    match output.lines().find(|line| line.starts_with("Test262:AsyncTestFailure:")) {
        Some(failure) => Outcome::Failed(failure.to_owned()),
        None if output.lines().any(|line| line == "Test262:AsyncTestComplete") => Outcome::Passed,
        None => Outcome::Failed("it ended without calling $DONE".to_owned()),
    }
}

impl Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Passed => f.write_str("it passed"),
            Self::Skipped => f.write_str("it was skipped"),
            Self::Failed(why) | Self::Crashed(why) => f.write_str(why),
            Self::Hung => f.write_str("it was stopped at the time limit"),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::process::ExitStatus;

    use super::*;

    fn case(matter: &str) -> Case {
        Case::of(&format!("// A comment.\n/*---\ninfo: |\n  flags: [raw]\n{matter}\n---*/\ncode;")).unwrap()
    }

    fn judge(matter: &str, status: i32, output: &str, errors: &str) -> Outcome {
        judge_as(Variant::Sloppy, matter, status, output, errors)
    }

    /// `status` is as `wait` gives it: a signal, or 256 times an exit code.
    fn judge_as(variant: Variant, matter: &str, status: i32, output: &str, errors: &str) -> Outcome {
        let ran =
            Output { status: ExitStatus::from_raw(status), stdout: output.into(), stderr: errors.into() };
        case(matter).judge(variant, Path::new("test.js"), &ran)
    }

    #[test]
    fn flags_choose_the_variants_and_the_harness() {
        use Variant::{Module, Sloppy, Strict};
        let variants = |flags| case(&format!("flags: [{flags}]")).variants;
        let all = ["", "onlyStrict", "noStrict", "raw", "raw, module", "CanBlockIsFalse"].map(variants);
        assert_eq!(all, [&[Sloppy, Strict][..], &[Strict], &[Sloppy], &[Sloppy], &[Module], &[]]);
        assert_eq!(
            case("flags:\r  - async\rincludes: [b.js, a.js]").harness,
            ["assert.js", "sta.js", "doneprintHandle.js", "b.js", "a.js"]
        );
        assert!(case("flags: [raw]").harness.is_empty());
    }

    #[test]
    fn a_negative_test_needs_its_type_and_its_phase() {
        let (early, late) = ("SyntaxError: no\n --> test.js:1:1", "SyntaxError: no\n    at test.js:1:1");
        let passes = |phase, status, errors| {
            let matter = format!("negative:\n  phase: {phase}\n  type: SyntaxError");
            judge(&matter, status, "", errors) == Outcome::Passed
        };
        assert!(passes("parse", 256, early) && passes("runtime", 256, late));
        assert!(!passes("parse", 256, late) && !passes("runtime", 256, early));
        assert!(!passes("runtime", 256, "Error: not a SyntaxError") && !passes("runtime", 0, ""));
    }

    #[test]
    fn a_second_run_tells_parsing_a_module_from_resolving_it() {
        let passes = |phase, errors| {
            let matter = format!("flags: [module]\nnegative:\n  phase: {phase}\n  type: SyntaxError");
            judge_as(case(&matter).variants[1], &matter, 256, "", errors) == Outcome::Passed
        };
        let (unparsed, unloaded) = ("SyntaxError: no", "TypeError: there is no such file");
        assert!(passes("parse", unparsed) && passes("resolution", unloaded));
        assert!(!passes("parse", unloaded) && !passes("resolution", unparsed));
    }

    #[test]
    fn an_async_test_must_say_that_it_is_complete_and_nothing_else() {
        let passes = |status, output| judge("flags: [async]", status, output, "") == Outcome::Passed;
        assert!(passes(0, "Test262:AsyncTestComplete\n"));
        assert!(!passes(0, "") && !passes(256, "Test262:AsyncTestComplete\n"));
        assert!(!passes(0, "Test262:AsyncTestComplete\nTest262:AsyncTestFailure:Error\n"));
    }

    #[test]
    fn crashes_and_hangs_are_not_failures() {
        assert_eq!(judge("", libc::SIGALRM, "", ""), Outcome::Hung);
        assert!(matches!(judge("", libc::SIGSEGV, "", ""), Outcome::Crashed(_)));
        assert!(matches!(judge("", 101 << 8, "", "panicked"), Outcome::Crashed(_)));
        assert_eq!(judge("", 256, "", "Error: no\n    at"), Outcome::Failed("Error: no".to_owned()));
    }
}
