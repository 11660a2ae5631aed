//! Loops. Each has its test at the top and one jump back at the bottom, to which `continue` goes forward, so
//! loops nest as the bytecode requires whatever leaves them.

use oxc_ast::ast::{
    DoWhileStatement, ForInStatement, ForStatement, ForStatementInit, ForStatementLeft, Statement,
    WhileStatement,
};
use oxc_span::GetSpan;
use patas_bytecode::{Label, Operand};
use patas_layout::Kinds;

use super::control::Control;
use super::{Destination, Emitter};
use crate::{Site, syntax};

#[derive(Clone, Copy)]
struct Loop {
    offset: u32,
    header: Label,
    exit: Label,
}

impl<'a> Emitter<'a> {
    fn open_loop(&mut self, offset: u32) -> Loop {
        self.at(offset);
        Loop { offset, header: self.code.start_loop(), exit: self.code.label() }
    }

    fn loop_body(&mut self, this_loop: Loop, body: &'a Statement<'a>) {
        let next = self.code.label();
        self.controls.push(Control::Loop { exit: this_loop.exit, next });
        self.statement(body);
        self.controls.pop();
        self.code.bind(next);
    }

    fn close_loop(&mut self, this_loop: Loop) {
        self.at(this_loop.offset);
        self.code.jump(this_loop.header);
        self.code.bind(this_loop.exit);
    }

    pub(super) fn while_statement(&mut self, statement: &'a WhileStatement<'a>) {
        let this_loop = self.open_loop(statement.span.start);
        self.branch(&statement.test, false, this_loop.exit);
        self.loop_body(this_loop, &statement.body);
        self.close_loop(this_loop);
    }

    pub(super) fn do_while_statement(&mut self, statement: &'a DoWhileStatement<'a>) {
        let this_loop = self.open_loop(statement.span.start);
        self.loop_body(this_loop, &statement.body);
        self.branch(&statement.test, false, this_loop.exit);
        self.close_loop(this_loop);
    }

    pub(super) fn for_statement(&mut self, statement: &'a ForStatement<'a>) {
        let offset = statement.span.start;
        self.in_scope_at(offset, |this| {
            match &statement.init {
                Some(ForStatementInit::VariableDeclaration(declaration)) => {
                    this.variable_declaration(declaration)
                }
                Some(init) => this.discard(init.to_expression()),
                None => {}
            }
            // Each iteration has variables of its own, which only a closure can tell.
            this.renew_environment_at(offset);
            let this_loop = this.open_loop(offset);
            if let Some(test) = &statement.test {
                this.branch(test, false, this_loop.exit);
            }
            this.loop_body(this_loop, &statement.body);
            this.renew_environment_at(offset);
            if let Some(update) = &statement.update {
                this.discard(update);
            }
            this.close_loop(this_loop);
        });
    }

    pub(super) fn for_in_statement(&mut self, statement: &'a ForInStatement<'a>) {
        let offset = statement.span.start;
        if let ForStatementLeft::VariableDeclaration(declaration) = &statement.left
            && declaration.kind.is_var()
        {
            self.variable_declaration(declaration);
        }
        let (enumerator, key) = (self.code.temporary(), self.code.temporary());
        // The subject sees the loop's variable, which has no value there.
        self.in_scope_at(offset, |this| {
            let subject = this.expression(&statement.right, Destination::Prefer(enumerator));
            this.at(offset);
            this.code.site(enumerator, Site::NewEnumerator, &[subject]);
        });
        let this_loop = self.open_loop(offset);
        let key = self.code.site(key, Site::NextKey, &[enumerator.into()]);
        self.code.jump_if_kind(key, Kinds::HOLE, this_loop.exit);
        self.in_scope_at(offset, |this| {
            this.assign_key(&statement.left, key);
            this.loop_body(this_loop, &statement.body);
        });
        self.close_loop(this_loop);
    }

    fn assign_key(&mut self, left: &'a ForStatementLeft<'a>, key: Operand) {
        let mark = self.code.mark();
        if let ForStatementLeft::VariableDeclaration(declaration) = left {
            let name = syntax::declared_variable(&declaration.declarations[0]);
            if declaration.kind.is_var() {
                let name = self.name(name.name.as_str(), name.span.start);
                self.store_name(&name, key);
            } else {
                self.initialize(&name.name, |_, _| key);
            }
        } else {
            let place = self.target_place(left.to_simple_assignment_target(), left.span().end);
            self.store(&place, key);
        }
        self.code.release(mark);
    }
}
