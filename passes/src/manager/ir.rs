//! What the manager needs to know of the two kinds of IR that passes work on.

use std::sync::Arc;

use patas_lir::Function;
use patas_mir::Module;

use super::Depends;
use super::cache::Outline;
use super::entry::{Erased, Stored};

/// Lowering stands between the two, so all passes over MIR run before any over LIR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// A [`Module`], before lowering.
    Mir,
    /// A [`Function`], between lowering and register allocation.
    Lir,
}

/// A MIR [`Module`] or a LIR [`Function`].
pub trait Ir: Managed {}

impl<T: Managed> Ir for T {}

/// Nothing outside the manager can name this, so it is no part of the public interface.
pub trait Managed: Clone + 'static {
    /// Equal before and after a pass that changed nothing.
    type State: PartialEq;

    fn state(&self) -> Self::State;

    /// Verifies what a pass may change, or with `whole`, all that it may read.
    fn check(&self, whole: bool) -> Result<(), String>;

    fn show(&self) -> String;

    /// Nothing, if its text is only for people.
    fn read(_text: &str) -> Option<Result<Self, String>> {
        None
    }

    fn erase(pass: Arc<dyn Stored<Self>>) -> Erased;

    fn recover(pass: &Erased) -> Option<&dyn Stored<Self>>;
}

impl Managed for Module {
    type State = Outline;

    fn state(&self) -> Outline {
        Outline::of(&self.graph, Depends::OnEverything)
    }

    fn check(&self, whole: bool) -> Result<(), String> {
        let bodies = self.functions.values().filter(|_| whole).filter_map(|function| function.body.as_ref());
        bodies
            .chain([&self.graph])
            .try_for_each(|graph| graph.verify().map_err(|error| self.explain(graph, &error)))
    }

    fn show(&self) -> String {
        self.to_string()
    }

    fn read(text: &str) -> Option<Result<Self, String>> {
        Some(Self::parse(text).map_err(|error| error.to_string()))
    }

    fn erase(pass: Arc<dyn Stored<Self>>) -> Erased {
        Erased::Mir(pass)
    }

    fn recover(pass: &Erased) -> Option<&dyn Stored<Self>> {
        if let Erased::Mir(pass) = pass { Some(&**pass) } else { None }
    }
}

impl Managed for Function {
    type State = String;

    fn state(&self) -> String {
        self.show()
    }

    fn check(&self, _: bool) -> Result<(), String> {
        self.verify().map_err(|error| error.to_string())
    }

    fn show(&self) -> String {
        self.text(&|register| format!("r{}", register.number()))
    }

    fn erase(pass: Arc<dyn Stored<Self>>) -> Erased {
        Erased::Lir(pass)
    }

    fn recover(pass: &Erased) -> Option<&dyn Stored<Self>> {
        if let Erased::Lir(pass) = pass { Some(&**pass) } else { None }
    }
}
