//! What a test of the Lox suite expects, which it says in comments:
//!
//! ```text
//! // expect: A LINE OF OUTPUT
//! // expect runtime error: MESSAGE
//! // Error at 'x': MESSAGE            a compile error on this line
//! // [line 3] Error at 'x': MESSAGE   one on another
//! ```
//!
//! Where the book's two implementations recover differently from an error, the comment starts `[java line 3]` or
//! `[c line 3]`. Ours parses to a tree, so it answers to the first.

use anyhow::{Result, ensure};

const DOES_NOT_COMPILE: i32 = 65;
const FAILS_WHILE_RUNNING: i32 = 70;

#[derive(Default)]
pub struct Expected {
    output: String,
    compile_errors: Vec<String>,
    /// With its line.
    runtime_error: Option<(String, usize)>,
}

impl Expected {
    pub fn of(test: &str) -> Self {
        let mut expected = Self::default();
        for (number, line) in (1..).zip(test.lines()) {
            let after = |marker| line.split_once(marker).map(|(_, rest)| rest);
            if let Some(text) = after("// expect:") {
                expected.output += &format!("{}\n", text.strip_prefix(' ').unwrap_or(text));
            } else if let Some(message) = after("// expect runtime error: ") {
                expected.runtime_error = Some((message.to_owned(), number));
            } else if let Some(error) = after("// Error") {
                expected.compile_errors.push(format!("[line {number}] Error{error}"));
            } else if let Some(error) = after("// [line ").or(after("// [java line ")) {
                expected.compile_errors.push(format!("[line {error}"));
            }
        }
        expected
    }

    /// `status` is `None` for a run that a signal ended.
    pub fn check(&self, status: Option<i32>, output: &str, errors: &str) -> Result<()> {
        ensure!(output == self.output, "it printed {output:?}, not {:?}\n{errors}", self.output);
        let lines: Vec<_> = errors.lines().collect();
        let wanted_status = if let Some((message, line)) = &self.runtime_error {
            let innermost = format!("[line {line}]");
            let is_right = matches!(&lines[..], [first, stack @ ..]
                if first == message
                    && stack.first().is_some_and(|call| call.starts_with(&innermost))
                    && stack.iter().all(|call| call.starts_with("[line ")));
            ensure!(is_right, "its errors were {lines:?}, not {message:?} at {innermost}");
            FAILS_WHILE_RUNNING
        } else {
            ensure!(lines == self.compile_errors, "its errors were {lines:?}, not {:?}", self.compile_errors);
            if lines.is_empty() { 0 } else { DOES_NOT_COMPILE }
        };
        ensure!(status == Some(wanted_status), "its exit status was {status:?}, not {wanted_status}");
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn output_errors_and_status_must_all_be_exact() {
        let expected = Expected::of("print 1; // expect: 1\nnil(); // expect runtime error: No.");
        let passes = |status, output, errors| expected.check(status, output, errors).is_ok();
        assert!(passes(Some(70), "1\n", "No.\n[line 2] in script\n"));
        assert!(!passes(Some(1), "1\n", "No.\n[line 2] in script\n"));
        assert!(!passes(Some(70), "1\n\n", "No.\n[line 2] in script\n"));
        assert!(!passes(Some(70), "1\n", "No.\n[line 21] in script\n"));
        assert!(!passes(Some(70), "1\n", "No.\n"));
        assert!(!passes(Some(70), "1\n", "No.\n[line 2] in script\nand more\n"));
    }

    #[test]
    fn every_compile_error_must_come_and_no_other() {
        let expected = Expected::of("// [line 9] Error: A.\n// [c line 9] Error: C.\nx // Error at 'x': B.");
        let passes = |errors| expected.check(Some(65), "", errors).is_ok();
        assert!(passes("[line 9] Error: A.\n[line 3] Error at 'x': B.\n"));
        assert!(!passes("[line 9] Error: A.\n"));
        assert!(!passes("[line 9] Error: A.\n[line 9] Error: C.\n[line 3] Error at 'x': B.\n"));
        assert!(Expected::of("").check(None, "", "").is_err());
    }
}
