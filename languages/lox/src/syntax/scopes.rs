//! Decides which variable each name means, and which locals closures capture. `this` and `super` are locals
//! like any other, with names that no program can declare.

use super::parser::Parser;
use super::scanner::Token;
use super::tree::{FunctionKind, Local, LocalId, Scope, ScopeId, Variable};

/// One meaning of a name.
#[derive(Clone, Copy)]
pub struct Binding {
    local: LocalId,
    /// How many functions are open around it.
    function_depth: usize,
}

pub struct OpenScope<'s> {
    id: ScopeId,
    names: Vec<&'s str>,
}

pub struct OpenFunction {
    pub kind: FunctionKind,
    pub needs_environment: bool,
}

impl<'s> Parser<'s> {
    pub fn in_scope<T>(&mut self, parse: impl FnOnce(&mut Self, ScopeId) -> T) -> T {
        let parent = self.open_scopes.last().map(|open| open.id);
        let id = self.program.scopes.push(Scope { parent, locals: Vec::new(), captured_count: 0 });
        self.open_scopes.push(OpenScope { id, names: Vec::new() });
        let parsed = parse(self, id);
        for name in self.open_scopes.pop().expect("it was pushed above").names {
            self.bindings.entry(name).or_default().pop();
        }
        parsed
    }

    /// Declares a variable, which is a global in the script's own scope.
    pub fn declare(&mut self, name: Token<'s>) -> Variable<'s> {
        if self.open_scopes.len() == 1 {
            Variable::Global(name.text)
        } else {
            Variable::Local(self.declare_local(name))
        }
    }

    pub fn declare_local(&mut self, name: Token<'s>) -> LocalId {
        let shadowed = self.binding(name.text).map(|binding| self.program.locals[binding.local].scope);
        if shadowed == self.open_scopes.last().map(|open| open.id) {
            self.complain(name, "Already a variable with this name in this scope.");
        }
        self.bind(name.text)
    }

    /// Makes `name` mean a new local until the innermost scope ends.
    pub fn bind(&mut self, name: &'s str) -> LocalId {
        let open = self.open_scopes.last_mut().expect("the script has a scope");
        let local = self.program.locals.push(Local { scope: open.id, captured_index: None });
        self.program.scopes[open.id].locals.push(local);
        open.names.push(name);
        self.bindings
            .entry(name)
            .or_default()
            .push(Binding { local, function_depth: self.open_functions.len() });
        local
    }

    /// The local that `name` means here. If it is another function's, this captures it.
    pub fn resolve(&mut self, name: &str) -> Option<LocalId> {
        let binding = self.binding(name)?;
        if binding.function_depth < self.open_functions.len() {
            self.current_function().needs_environment = true;
            let local = &mut self.program.locals[binding.local];
            if local.captured_index.is_none() {
                let count = &mut self.program.scopes[local.scope].captured_count;
                local.captured_index = Some(*count);
                *count += 1;
            }
        }
        Some(binding.local)
    }

    pub fn current_function(&mut self) -> &mut OpenFunction {
        self.open_functions.last_mut().expect("the script is a function")
    }

    fn binding(&self, name: &str) -> Option<Binding> {
        self.bindings.get(name)?.last().copied()
    }
}
