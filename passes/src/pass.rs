//! What a pass is, and what it is given besides the module.

use std::fmt;

use patas_mir::{Module, Origin};

use crate::Options;

/// One transformation of MIR. It takes a module that verifies and must leave one that does. Its fields are
/// its settings; it keeps nothing between runs, so compiles on several threads can share it.
pub trait Pass: Send + Sync {
    /// The short name that it goes by, such as `gvn`.
    fn name(&self) -> &'static str;

    /// One line on what it does.
    fn description(&self) -> &'static str;

    fn run(&self, module: &mut Module, context: &mut Context);
}

/// A decision that a pass explains, such as why a call was not inlined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub pass: &'static str,
    /// The instruction that it is about, in a frame of the module's graph.
    pub origin: Origin,
    pub text: String,
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.pass, self.text)
    }
}

/// Where one run of one pass explains itself. Explaining costs nothing unless somebody asked for it.
pub struct Context {
    pass: &'static str,
    options: Options,
    pub(crate) remarks: Vec<Remark>,
}

impl Context {
    pub(crate) fn new(pass: &'static str, options: Options) -> Self {
        Self { pass, options, remarks: Vec::new() }
    }

    /// Whether the pass should write what it finds out into the graph's `notes`.
    pub fn wants_notes(&self) -> bool {
        self.options.notes
    }

    /// Pass `format_args!` as `text`, and it is formatted only if remarks are wanted.
    pub fn remark(&mut self, origin: Origin, text: impl fmt::Display) {
        if self.options.remarks {
            self.remarks.push(Remark { pass: self.pass, origin, text: text.to_string() });
        }
    }
}
