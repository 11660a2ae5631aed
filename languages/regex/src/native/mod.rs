//! Hot patterns as machine code.
//!
//! A program becomes one standalone MIR function for each width of input, which any backend can compile. The
//! function calls nothing. When it needs Rust, to poll, to grow its stack or to compare a back reference, it saves
//! its state and returns, and the next call goes on from there. [`memory`] lays that state out, [`writer`] has the
//! shape of the function, and [`run`] calls it.

mod choices;
mod memory;
mod outlook;
mod repeats;
mod run;
mod sets;
mod shorthand;
mod steps;
mod writer;

use std::any::Any;
use std::cell::{Cell, OnceCell};

use patas_mir::Module;

pub(crate) use self::memory::FIRST_REGISTER;
pub(crate) use self::run::Compiled;
use crate::Regex;
use crate::program::{Inst, Width};

/// A program with more instructions than this, counting each register that it saves, is always interpreted.
const LARGEST: usize = 4000;
/// How much work the interpreter does in the time that a compile takes: for any program, and for each instruction.
const COMPILE_COST: (usize, usize) = (20_000, 3000);

/// What a backend has made of a module.
pub struct MachineCode {
    /// The address of the C function.
    pub entry: usize,
    /// Its size.
    pub bytes: usize,
    /// What keeps it executable.
    pub memory: Box<dyn Any>,
}

/// How a pattern runs on input of one width.
#[derive(Default)]
pub(crate) struct Progress {
    /// What the interpreter has done.
    work: Cell<usize>,
    /// `None` if there was a try, and it failed.
    code: OnceCell<Option<Box<Compiled>>>,
}

impl Progress {
    #[inline]
    pub fn add_work(&self, work: usize) {
        self.work.update(|so_far| so_far.saturating_add(work));
    }

    #[inline]
    pub fn code(&self) -> Option<&Compiled> {
        self.code.get()?.as_deref()
    }
}

impl Regex {
    /// Whether there has been no call of [`compile`](Self::compile) for this width.
    #[inline]
    pub fn may_compile(&self, width: Width) -> bool {
        self.progress(width).code.get().is_none()
    }

    /// Whether it [may compile](Self::may_compile), and interpreting has cost as much as that would.
    #[inline]
    pub fn is_hot(&self, width: Width) -> bool {
        self.may_compile(width)
            && self.progress(width).work.get() > COMPILE_COST.0 + COMPILE_COST.1 * self.code.len()
    }

    /// Whether searches of this width run machine code.
    pub fn is_compiled(&self, width: Width) -> bool {
        self.progress(width).code().is_some()
    }

    /// Has searches of this width run what `generate` makes of the pattern's MIR. Only the first call counts. If that
    /// gives no code, or the pattern is too large, they stay interpreted.
    ///
    /// # Safety
    /// The code must do on this machine what the module says.
    pub unsafe fn compile(&self, width: Width, generate: impl FnOnce(&Module) -> Option<MachineCode>) {
        self.progress(width).code.get_or_init(|| {
            let size = |inst: &Inst| match *inst {
                Inst::Save(groups) | Inst::Forget(groups) => groups.registers().len(),
                _ => 1,
            };
            if self.code.values().map(size).sum::<usize>() > LARGEST {
                return None;
            }
            let (module, companions) = writer::write(self, width);
            Some(Box::new(Compiled::new(generate(&module)?, companions)))
        });
    }

    #[inline]
    pub(crate) fn progress(&self, width: Width) -> &Progress {
        &self.progress[width as usize]
    }
}
