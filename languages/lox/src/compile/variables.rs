//! Where variables live. A local is a register unless a closure captures it. A scope with captured locals gets an
//! environment for them each time that it is entered, so closures made in a loop's body do not share that body's
//! variables. Globals are the runtime's, and each use of one is a site.

use patas_bytecode::{Instruction, Operand, Register, TooLarge};
use rustc_hash::FxHashMap;

use super::Compiler;
use crate::runtime::Sites;
use crate::syntax::tree::{LocalId, ScopeId, Variable};

pub struct Storage {
    registers: FxHashMap<LocalId, Register>,
    /// The environments of this function's own scopes.
    environments: FxHashMap<ScopeId, Operand>,
    /// The environment that the function was declared in.
    outer: Operand,
    /// The one that a closure made here would capture.
    pub innermost: Operand,
}

impl Storage {
    pub fn new(outer: Operand) -> Self {
        Self { registers: FxHashMap::default(), environments: FxHashMap::default(), outer, innermost: outer }
    }
}

enum Home {
    Register(Register),
    Captured { environment: Operand, depth: u16, index: u16 },
}

impl Compiler<'_> {
    /// `this` and the parameters stay where they arrive, unless they are captured.
    pub(super) fn open_function_scope(&mut self) {
        let this = self.function.this.map(|this| (this, Register::RECEIVER));
        let parameters = self.function.parameters.iter().copied().zip((0..).map(Register::parameter));
        let arrivals: Vec<_> = this.into_iter().chain(parameters).collect();
        self.storage.registers.extend(arrivals.iter().copied());
        self.open_scope(self.function.scope);
        arrivals.into_iter().for_each(|(local, register)| self.store(local, register.into()));
    }

    pub(super) fn in_scope(&mut self, scope: ScopeId, compile: impl FnOnce(&mut Self)) {
        let (mark, outside) = (self.code.mark(), self.storage.innermost);
        self.open_scope(scope);
        compile(self);
        self.storage.innermost = outside;
        self.code.release(mark);
    }

    fn open_scope(&mut self, id: ScopeId) {
        let scope = &self.program.scopes[id];
        for &local in
            scope.locals.iter().filter(|&&local| self.program.locals[local].captured_index.is_none())
        {
            self.storage.registers.entry(local).or_insert_with(|| self.code.temporary());
        }
        if scope.captured_count > 0 {
            let size =
                self.code.or_note(scope.captured_count.try_into().or(Err(TooLarge::EnvironmentSize)), 0);
            let (dst, parent, fill) = (self.code.temporary(), self.storage.innermost, self.code.padding());
            self.code.emit(Instruction::NewEnvironment { dst, parent, fill, size });
            self.storage.innermost = dst.into();
            self.storage.environments.insert(id, dst.into());
        }
    }

    fn home(&self, id: LocalId) -> Home {
        let (local, scopes) = (&self.program.locals[id], &self.program.scopes);
        // Each count fits: `open_scope` has checked the size, and the parser the nesting.
        let Some(index) = local.captured_index.map(|index| index as u16) else {
            return Home::Register(self.storage.registers[&id]);
        };
        if let Some(&environment) = self.storage.environments.get(&local.scope) {
            return Home::Captured { environment, depth: 0, index };
        }
        let around = std::iter::successors(scopes[self.function.scope].parent, |&scope| scopes[scope].parent);
        let between = around.take_while(|&scope| scope != local.scope);
        let depth = between.filter(|&scope| scopes[scope].captured_count > 0).count() as u16;
        Home::Captured { environment: self.storage.outer, depth, index }
    }

    /// The variable's own register, if it has one.
    pub(super) fn register_of(&self, variable: Variable) -> Option<Register> {
        let Variable::Local(local) = variable else { return None };
        let Home::Register(register) = self.home(local) else { return None };
        Some(register)
    }

    pub(super) fn load(&mut self, variable: Variable, hint: Option<Register>) -> Operand {
        match variable {
            Variable::Global(name) => {
                let dst = self.destination(hint);
                self.code.site(dst, Sites::GetGlobal.named(name), &[])
            }
            Variable::Local(local) => match self.home(local) {
                Home::Register(register) => register.into(),
                Home::Captured { environment, depth, index } => {
                    let dst = self.destination(hint);
                    self.code.emit(Instruction::LoadCaptured { dst, environment, depth, index });
                    dst.into()
                }
            },
        }
    }

    pub(super) fn store(&mut self, local: LocalId, value: Operand) {
        match self.home(local) {
            Home::Register(register) => self.code.copy(register, value),
            Home::Captured { environment, depth, index } => {
                self.code.emit(Instruction::StoreCaptured { environment, depth, index, value })
            }
        }
    }
}
