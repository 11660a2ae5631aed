//! Where variables live: the registers and environments of the open scopes.
//!
//! Each environment stays in a register of its own, so leaving a scope, even by an exception, takes no code.

use patas_bytecode::{Instruction, Mark, Operand, Register, TooLarge};

use super::{Destination, Emitter};
use crate::ScopeId;
use crate::scope::{Binding, BindingKind, Variable};

pub struct OpenScope {
    id: ScopeId,
    environment: Option<Register>,
    /// For each binding, its register if it is not captured.
    registers: Vec<Option<Register>>,
    mark: Mark,
}

enum Storage {
    Register(Register),
    Captured { environment: Operand, depth: u16, index: u16 },
}

impl Emitter<'_> {
    pub(super) fn scope(&self) -> ScopeId {
        self.open_scopes.last().expect("the function's own scope is open").id
    }

    /// The innermost environment.
    pub(super) fn environment(&self) -> Operand {
        self.environment_of(&self.open_scopes)
    }

    /// The environment of the function's own scope.
    pub(super) fn function_environment(&self) -> Operand {
        self.environment_of(&self.open_scopes[..1])
    }

    fn environment_of(&self, scopes: &[OpenScope]) -> Operand {
        let innermost = scopes.iter().rev().find_map(|scope| scope.environment).or(self.outer_environment);
        innermost.expect("analysis saw that the function uses its environment").into()
    }

    /// The register in which a variable's first value arrives, if the call brings it.
    pub(super) fn incoming_register(&self, binding: &Binding) -> Option<Register> {
        match binding.kind {
            BindingKind::Parameter(index) => Some(Register::parameter(index)),
            BindingKind::BoundParameter(index) if !binding.starts_as_hole => index.map(Register::parameter),
            // A coroutine keeps its saved frame there.
            BindingKind::NewTarget if !self.record.flags.is_coroutine() => Some(Register::EXTRA),
            BindingKind::OwnName => Some(Register::CALLEE),
            BindingKind::This => Some(Register::RECEIVER),
            BindingKind::Arguments => Some(self.arguments_register()),
            _ => None,
        }
    }

    /// Emits `body` in the scope of the statement or clause that starts at `offset`, if that has one.
    pub(super) fn in_scope_at(&mut self, offset: u32, body: impl FnOnce(&mut Self)) {
        let Some(&id) = self.analysis.scope_at.get(&self.position(offset)) else { return body(self) };
        self.open_scope(id);
        body(self);
        let scope = self.open_scopes.pop().expect("the scope was opened");
        scope.registers.iter().flatten().for_each(|register| _ = self.variables.remove(register));
        self.code.release(scope.mark);
    }

    pub(super) fn open_scope(&mut self, id: ScopeId) {
        let scope = &self.scopes[id];
        let mark = self.code.mark();
        let environment = (scope.environment_size > 0).then(|| self.code.temporary());
        let mut registers = Vec::with_capacity(scope.bindings.len());
        for binding in scope.bindings.values() {
            let register = binding
                .slot
                .is_none()
                .then(|| self.incoming_register(binding).unwrap_or_else(|| self.code.temporary()));
            self.variables.extend(register.map(|register| (register, binding)));
            registers.push(register);
        }
        if let Some(dst) = environment {
            let (parent, fill) = (self.environment(), self.undefined());
            self.code.emit(Instruction::NewEnvironment { dst, parent, fill, size: scope.environment_size });
        }
        self.open_scopes.push(OpenScope { id, environment, registers, mark });
        for (index, _) in scope.bindings.values().enumerate().filter(|(_, binding)| binding.starts_as_hole) {
            let hole = self.hole();
            self.write(Variable { scope: id, index }, hole);
        }
    }

    /// Replaces the environment of the scope at `offset` with a copy, so that closures keep the old values.
    pub(super) fn renew_environment_at(&mut self, offset: u32) {
        let (scope, outer) = self.open_scopes.split_last().expect("the function's own scope is open");
        let is_own = self.analysis.scope_at.get(&self.position(offset)) == Some(&scope.id);
        let Some(old) = scope.environment.filter(|_| is_own) else { return };
        let (parent, size) = (self.environment_of(outer), self.scopes[scope.id].environment_size);
        let mark = self.code.mark();
        let (new, value) = (self.code.temporary(), self.code.temporary());
        self.code.emit(Instruction::NewEnvironment { dst: new, parent, fill: self.undefined(), size });
        for index in 0..size {
            self.code.emit(Instruction::LoadCaptured {
                dst: value,
                environment: old.into(),
                depth: 0,
                index,
            });
            self.code.emit(Instruction::StoreCaptured {
                environment: new.into(),
                depth: 0,
                index,
                value: value.into(),
            });
        }
        self.code.copy(old, new.into());
        self.code.release(mark);
    }

    fn find_open(&self, id: ScopeId) -> Option<&OpenScope> {
        let index = self.open_scopes.binary_search_by_key(&id, |scope| scope.id).ok()?;
        Some(&self.open_scopes[index])
    }

    /// The register of a variable that is not captured.
    pub(super) fn register_of(&self, variable: Variable) -> Option<Register> {
        self.find_open(variable.scope)?.registers[variable.index]
    }

    fn storage(&mut self, variable: Variable) -> Storage {
        let Some(index) = self.scopes.binding(variable).slot else {
            return Storage::Register(
                self.register_of(variable).expect("other functions' variables are captured"),
            );
        };
        if let Some(environment) = self.find_open(variable.scope).and_then(|scope| scope.environment) {
            return Storage::Captured { environment: environment.into(), depth: 0, index };
        }
        let between =
            self.scopes.chain(self.record.scope).skip(1).take_while(|&(id, _)| id != variable.scope);
        let depth = between.filter(|(_, scope)| scope.environment_size > 0).count();
        let depth = self.code.or_note(u16::try_from(depth).or(Err(TooLarge::EnvironmentDepth)), 0);
        Storage::Captured { environment: self.environment_of(&[]), depth, index }
    }

    /// Reads a variable, with no checks.
    pub(super) fn read(&mut self, variable: Variable, destination: Destination) -> Operand {
        match self.storage(variable) {
            Storage::Register(register) => register.into(),
            Storage::Captured { environment, depth, index } => {
                let dst = self.register_for(destination);
                self.code.emit(Instruction::LoadCaptured { dst, environment, depth, index });
                dst.into()
            }
        }
    }

    /// Writes a variable, with no checks.
    pub(super) fn write(&mut self, variable: Variable, value: Operand) {
        match self.storage(variable) {
            Storage::Register(register) => self.code.copy(register, value),
            Storage::Captured { environment, depth, index } => {
                self.code.emit(Instruction::StoreCaptured { environment, depth, index, value });
            }
        }
    }

    /// Where to compute a value that will be written to `variable`.
    pub(super) fn destination_of(&self, variable: Variable) -> Destination {
        self.register_of(variable).map_or(Destination::Anywhere, Destination::Prefer)
    }
}
