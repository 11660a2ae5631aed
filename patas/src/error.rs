//! What can go wrong outside a running program.

use patas_vm::StartError;

/// Why an engine cannot be put together, or cannot show a function. A program's own errors are
/// [`Report`](crate::Report)s.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A name picks out nothing.
    #[error("there is no {what} `{name}`; the known ones are: {}", known.join(", "))]
    Unknown {
        /// The kind of thing that was sought, such as "tier".
        what: &'static str,
        /// As it was given.
        name: String,
        /// The names that would have done.
        known: Vec<String>,
    },
    /// The function cannot be taken to the stage that was asked for.
    #[error("cannot dump {function}: {why}")]
    Dump {
        /// As a person would name it.
        function: String,
        /// What stopped it.
        why: String,
    },
    /// A pass is unknown, or the order breaks a rule of one.
    #[error(transparent)]
    Pipeline(#[from] patas_passes::PipelineError),
    /// A setting is unknown, or cannot have that value.
    #[error(transparent)]
    Setting(#[from] patas_settings::Error),
    /// A target refused the triple, or code could not be made or mapped.
    #[error(transparent)]
    Backend(#[from] patas_backend::Error),
    /// The runtime could not be made from these parts.
    #[error(transparent)]
    Start(#[from] StartError),
}

impl Error {
    /// `name` is not among `known`, which may have repeats.
    pub fn unknown(
        what: &'static str,
        name: impl ToString,
        known: impl IntoIterator<Item = impl ToString>,
    ) -> Self {
        let mut seen = std::collections::HashSet::new();
        let known =
            known.into_iter().map(|name| name.to_string()).filter(|name| seen.insert(name.clone())).collect();
        Self::Unknown { what, name: name.to_string(), known }
    }
}
