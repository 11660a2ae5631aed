//! What can go wrong outside a running program.

use patas_vm::StartError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no {what} `{name}`; the known ones are: {}", known.join(", "))]
    Unknown { what: &'static str, name: String, known: Vec<String> },
    #[error("cannot dump {function}: {why}")]
    Dump { function: String, why: String },
    #[error(transparent)]
    Pipeline(#[from] patas_passes::PipelineError),
    #[error(transparent)]
    Setting(#[from] patas_settings::Error),
    #[error(transparent)]
    Backend(#[from] patas_backend::Error),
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
