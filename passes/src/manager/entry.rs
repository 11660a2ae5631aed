//! A pass of either level as a pipeline holds it: shared between copies until one of them changes a setting.

use std::sync::Arc;

use dyn_clone::{DynClone, arc_make_mut};
use patas_lir::Function;
use patas_mir::Module;
use patas_settings::Setting;

use super::{Ir, Level, Order, Pass};

pub trait Stored<I>: Pass<I> + DynClone {}

impl<I, P: Pass<I> + Clone> Stored<I> for P {}

#[derive(Clone)]
pub enum Erased {
    Mir(Arc<dyn Stored<Module>>),
    Lir(Arc<dyn Stored<Function>>),
}

/// A pass with what it says of itself.
#[derive(Clone)]
pub struct Entry {
    /// From [`Pass::name`].
    pub name: &'static str,
    /// From [`Pass::description`].
    pub description: &'static str,
    /// From [`Pass::is_required`], or else inherited from a required pass that it replaced.
    pub is_required: bool,
    /// From [`Pass::order`].
    pub order: &'static [Order],
    pub(super) pass: Erased,
}

impl Entry {
    pub(super) fn new<I: Ir>(pass: impl Pass<I> + Clone + 'static) -> Self {
        Self {
            name: pass.name(),
            description: pass.description(),
            is_required: pass.is_required(),
            order: pass.order(),
            pass: I::erase(Arc::new(pass)),
        }
    }

    /// Which IR the pass works on.
    pub fn level(&self) -> Level {
        match self.pass {
            Erased::Mir(_) => Level::Mir,
            Erased::Lir(_) => Level::Lir,
        }
    }

    pub(super) fn settings(&mut self) -> Vec<Setting<'_>> {
        match &mut self.pass {
            Erased::Mir(pass) => arc_make_mut(pass).settings(),
            Erased::Lir(pass) => arc_make_mut(pass).settings(),
        }
    }
}
