//! Loops. Each has its test at the top and one jump back at the bottom, to which `continue` goes forward, so
//! loops nest as the bytecode requires whatever leaves them.

use oxc_ast::ast::{
    DoWhileStatement, ForInStatement, ForOfStatement, ForStatement, ForStatementInit, ForStatementLeft,
    Statement, WhileStatement,
};
use patas_bytecode::{Label, Operand};
use patas_layout::Kinds;

use super::control::Control;
use super::destructure::Binds;
use super::{Destination, Emitter};
use crate::pattern::Pattern;
use crate::{Site, Timing, syntax};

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
        self.controls.push(Control::Breakable { exit: this_loop.exit });
        self.continuable(body);
        self.controls.pop();
    }

    fn continuable(&mut self, body: &'a Statement<'a>) {
        let next = self.code.label();
        self.controls.push(Control::Continuable { next });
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
        let disposal = match &statement.init {
            Some(ForStatementInit::VariableDeclaration(declaration)) => syntax::disposal(declaration),
            _ => None,
        };
        let whole_loop = |this: &mut Self| {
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
        };
        self.in_scope_at(offset, |this| this.disposing(disposal, whole_loop));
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
            this.assign_to_loop(&statement.left, key);
            this.loop_body(this_loop, &statement.body);
        });
        self.close_loop(this_loop);
    }

    pub(super) fn for_of_statement(&mut self, statement: &'a ForOfStatement<'a>) {
        let (offset, subject) = (statement.span.start, self.code.temporary());
        self.in_scope_at(offset, |this| this.expression_into(&statement.right, subject));
        self.at(offset);
        let iteration = self.open_iterator(subject.into(), Timing::async_if(statement.r#await));
        let (Loop { header, exit, .. }, value) = (self.open_loop(offset), subject);
        self.step_iterator(iteration, Some(value), exit);

        let declaration = match &statement.left {
            ForStatementLeft::VariableDeclaration(declaration) => Some(&**declaration),
            _ => None,
        };
        let one_turn = |this: &mut Self| {
            declaration.inspect(|declaration| this.add_resource(declaration, value.into()));
            this.assign_to_loop(&statement.left, value.into());
            this.continuable(&statement.body);
        };
        let start = self.code.pc();
        self.controls.push(Control::Breakable { exit });
        let finally = self.intercepting(false, |this| {
            this.in_scope_at(offset, |this| this.disposing(declaration.and_then(syntax::disposal), one_turn));
        });
        self.at(offset);
        self.clean_up_exits(finally, start, header, |this, has_thrown| {
            this.close_iterator(iteration, has_thrown)
        });
        self.controls.pop();
        self.code.bind(exit);
    }

    fn assign_to_loop(&mut self, left: &'a ForStatementLeft<'a>, value: Operand) {
        let binds = match left {
            ForStatementLeft::VariableDeclaration(declaration) => Binds::of(declaration),
            _ => Binds::Assignment,
        };
        self.destructure(&Pattern::of_loop(left), binds, value);
    }
}
