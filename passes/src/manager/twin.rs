//! What [`verify_text`](super::Options::verify_text) checks: that text holds all that a pass reads.

use super::{Ir, catch_panic};

/// The IR as its own text reads.
pub(super) struct Twin<I> {
    text: String,
    ir: I,
}

impl<I: Ir> Twin<I> {
    /// Fails unless the text reads back unchanged. Gives nothing for an IR that has no parser.
    pub fn of(text: String) -> Result<Option<Self>, String> {
        let Some(ir) = I::read(&text).transpose()? else { return Ok(None) };
        same_text("it reads back as", &text, &ir.show())?;
        Ok(Some(Self { text, ir }))
    }

    /// Requires that `pass` makes of this what it made of the original, and gives the twin of that `result`.
    pub fn follow(self, pass: impl FnOnce(&mut I), result: &I) -> Result<Option<Self>, String> {
        let (mut ir, text) = (self.ir.clone(), result.show());
        catch_panic(|| pass(&mut ir))?;
        same_text("from text, the pass gives", &text, &ir.show())?;
        if text == self.text { Ok(Some(self)) } else { Self::of(text) }
    }
}

/// Tells of the first line that differs, and gives all that was expected.
fn same_text(what: &str, expected: &str, found: &str) -> Result<(), String> {
    if expected == found {
        return Ok(());
    }
    let same = expected.lines().zip(found.lines()).take_while(|(left, right)| left == right).count();
    let [old, new] = [expected, found].map(|text| text.lines().nth(same).unwrap_or_default());
    Err(format!("{what} another line {}\n-{old}\n+{new}\n\nThe module was:\n\n{expected}", same + 1))
}
