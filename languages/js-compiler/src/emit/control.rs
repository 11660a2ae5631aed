//! Leaving a statement early: `break`, `continue`, `return`, and the `try` that they may pass through.
//!
//! A `finally` block is emitted once. Each way into it first sets a token that says how to go on:
//!
//! ```text
//!           token = 1; Jump finally       a break, or a return with its value put aside
//!           token = -1; Jump finally      the end of the try block
//! handler:  value = Catch; token = 0
//! finally:  …
//!           Switch token: rethrow, break  -1 falls through
//! ```

use oxc_ast::ast::{Expression, LabelIdentifier, LabeledStatement, TryStatement};
use oxc_span::GetSpan;
use patas_bytecode::{Instruction, Label, Operand, Register};
use patas_layout::Value;

use super::Emitter;

/// A statement that the walk is in, and that an early exit may end at or pass through.
pub enum Control<'a> {
    Labeled { name: &'a str, exit: Label },
    Loop { exit: Label, next: Label },
    Switch { exit: Label },
    Finally(Finally),
}

pub struct Finally {
    entry: Label,
    token: Register,
    /// What is being returned or thrown.
    value: Register,
    /// What to do after the block, for each token.
    exits: Vec<Exit>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    /// To a label of the control at this index.
    Jump(usize, Label),
    Return,
    Rethrow,
}

impl<'a> Emitter<'a> {
    pub(super) fn labeled_statement(&mut self, statement: &'a LabeledStatement<'a>) {
        let exit = self.code.label();
        self.controls.push(Control::Labeled { name: statement.label.name.as_str(), exit });
        self.statement(&statement.body);
        self.controls.pop();
        self.code.bind(exit);
    }

    pub(super) fn break_statement(&mut self, label: Option<&LabelIdentifier>) {
        let exit =
            self.controls.iter().enumerate().rev().find_map(|(index, control)| match (control, label) {
                (&Control::Labeled { name, exit }, Some(label)) if label.name == name => {
                    Some(Exit::Jump(index, exit))
                }
                (&Control::Loop { exit, .. } | &Control::Switch { exit }, None) => {
                    Some(Exit::Jump(index, exit))
                }
                _ => None,
            });
        self.leave(exit.expect("the parser checks that a break has a target"), self.undefined());
    }

    pub(super) fn continue_statement(&mut self, label: Option<&LabelIdentifier>) {
        let is_label = |control: &Control| matches!((control, label), (Control::Labeled { name, .. }, Some(label)) if label.name == *name);
        let labeled = self.controls.iter().rposition(is_label);
        let mut loops =
            self.controls.iter().enumerate().skip(labeled.unwrap_or(0)).filter_map(|(index, control)| {
                match *control {
                    Control::Loop { next, .. } => Some(Exit::Jump(index, next)),
                    _ => None,
                }
            });
        let exit = if labeled.is_some() { loops.next() } else { loops.next_back() };
        self.leave(exit.expect("the parser checks that a continue has a loop"), self.undefined());
    }

    pub(super) fn return_value(&mut self, value: Option<&'a Expression<'a>>) {
        let operand = value.map_or(self.undefined(), |value| self.operand(value));
        if let Some(value) = value {
            self.at(value.span().start);
        }
        self.leave(Exit::Return, operand);
    }

    /// Takes `exit`, or goes to the first `finally` block on the way there.
    fn leave(&mut self, exit: Exit, value: Operand) {
        let outermost = match exit {
            Exit::Jump(index, _) => index,
            Exit::Return => 0,
            Exit::Rethrow => return self.code.emit(Instruction::Throw { value }),
        };
        let finally = self.controls[outermost..].iter_mut().rev().find_map(|control| match control {
            Control::Finally(finally) => Some(finally),
            _ => None,
        });
        match (finally, exit) {
            (Some(finally), _) => {
                let index = finally.exits.iter().position(|&known| known == exit).unwrap_or_else(|| {
                    finally.exits.push(exit);
                    finally.exits.len() - 1
                });
                if exit == Exit::Return {
                    self.code.copy(finally.value, value);
                }
                let (token, entry) = (finally.token, finally.entry);
                self.set_token(token, index as i32);
                self.code.jump(entry);
            }
            (None, Exit::Jump(_, label)) => self.code.jump(label),
            (None, _) => self.code.emit(Instruction::Return { value }),
        }
    }

    fn set_token(&mut self, token: Register, index: i32) {
        let index = self.code.scalar(Value::int32(index));
        self.code.copy(token, index);
    }

    pub(super) fn try_statement(&mut self, statement: &'a TryStatement<'a>) {
        let Some(finalizer) = &statement.finalizer else { return self.try_catch(statement) };
        let (entry, token, value) = (self.code.label(), self.code.temporary(), self.code.temporary());
        self.code.copy(value, self.undefined());
        let start = self.code.pc();
        self.controls.push(Control::Finally(Finally { entry, token, value, exits: vec![Exit::Rethrow] }));
        self.try_catch(statement);
        let Some(Control::Finally(finally)) = self.controls.pop() else { unreachable!("controls nest") };
        self.at(finalizer.span.start);
        self.set_token(token, -1);
        self.code.catch_since(start, entry, value);
        self.set_token(token, 0);
        self.code.bind(entry);

        // The block's own value counts only if it leaves early.
        let saved = self.completion.map(|completion| (completion, self.code.temporary()));
        saved.inspect(|&(completion, saved)| self.code.copy(saved, completion.into()));
        self.reset_completion();
        self.block(finalizer);
        saved.inspect(|&(completion, saved)| self.code.copy(completion, saved.into()));

        let labels: Vec<_> = finally.exits.iter().map(|_| self.code.label()).collect();
        let done = self.code.label();
        self.at(finalizer.span.end - 1);
        self.code.switch(token.into(), &labels);
        self.code.jump(done);
        for (label, exit) in labels.into_iter().zip(finally.exits) {
            self.code.bind(label);
            self.leave(exit, value.into());
        }
        self.code.bind(done);
    }

    fn try_catch(&mut self, statement: &'a TryStatement<'a>) {
        let start = self.code.pc();
        self.block(&statement.block);
        let Some(clause) = &statement.handler else { return };
        let (exception, done) = (self.code.temporary(), self.code.label());
        self.at(clause.span.start);
        self.code.catch_since(start, done, exception);
        self.reset_completion();
        self.in_scope_at(clause.span.start, |this| {
            if let Some(name) =
                clause.param.as_ref().and_then(|parameter| parameter.pattern.get_binding_identifier())
            {
                this.initialize(&name.name, |_, _| exception.into());
            }
            this.block(&clause.body);
        });
        self.code.bind(done);
    }
}
