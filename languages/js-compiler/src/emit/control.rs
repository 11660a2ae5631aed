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
//!
//! Closing an iterator is much the same, but for an exception it has code of its own.

use oxc_ast::ast::{Expression, LabelIdentifier, LabeledStatement, TryStatement};
use oxc_span::GetSpan;
use patas_bytecode::{Instruction, Label, Operand, Pc, Register};
use patas_layout::Value;

use super::Emitter;
use super::destructure::Binds;
use crate::FunctionFlags;
use crate::pattern::Pattern;

/// A statement that the walk is in, and that an early exit may end at or pass through.
pub enum Control<'a> {
    Labeled {
        name: &'a str,
        exit: Label,
    },
    /// A loop or a `switch`, as `break` sees it.
    Breakable {
        exit: Label,
    },
    /// A loop, as `continue` sees it. What must be done on leaving the loop lies between the two.
    Continuable {
        next: Label,
    },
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
                (&Control::Breakable { exit }, None) => Some(Exit::Jump(index, exit)),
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
                    Control::Continuable { next } => Some(Exit::Jump(index, next)),
                    _ => None,
                }
            });
        let exit = if labeled.is_some() { loops.next() } else { loops.next_back() };
        self.leave(exit.expect("the parser checks that a continue has a loop"), self.undefined());
    }

    pub(super) fn return_value(&mut self, value: Option<&'a Expression<'a>>) {
        let Some(value) = value else { return self.return_operand(self.undefined()) };
        let mut operand = self.operand(value);
        self.at(value.span().start);
        if self.is(FunctionFlags::ASYNC | FunctionFlags::GENERATOR) {
            let awaited = self.code.temporary();
            self.await_into(awaited, operand);
            operand = awaited.into();
        }
        self.return_operand(operand);
    }

    pub(super) fn return_operand(&mut self, value: Operand) {
        self.leave(Exit::Return, value);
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
                self.code.copy(finally.value, value);
                let (token, entry) = (finally.token, finally.entry);
                self.set_token(token, index as i32);
                self.code.jump(entry);
            }
            (None, Exit::Jump(_, label)) => self.code.jump(label),
            (None, _) => match self.epilogue {
                Some((epilogue, result)) => {
                    self.code.copy(result, value);
                    self.code.jump(epilogue);
                }
                None => self.code.emit(Instruction::Return { value }),
            },
        }
    }

    fn set_token(&mut self, token: Register, index: i32) {
        self.set_scalar(token, Value::int32(index));
    }

    /// Emits `body`, whose early exits all go to the entry of the result.
    pub(super) fn intercepting(&mut self, can_rethrow: bool, body: impl FnOnce(&mut Self)) -> Finally {
        let (entry, token, value) = (self.code.label(), self.code.temporary(), self.code.temporary());
        let exits = Vec::from_iter(can_rethrow.then_some(Exit::Rethrow));
        self.controls.push(Control::Finally(Finally { entry, token, value, exits }));
        let mark = self.code.mark();
        body(self);
        self.code.release(mark);
        let Some(Control::Finally(finally)) = self.controls.pop() else { unreachable!("controls nest") };
        finally
    }

    /// Goes on with the exit that the token names, or else to `otherwise`.
    fn take_exit(&mut self, finally: Finally, otherwise: Option<Label>) {
        let labels: Vec<_> = finally.exits.iter().map(|_| self.code.label()).collect();
        if otherwise.is_some() || labels.len() > 1 {
            self.code.switch(finally.token.into(), &labels);
        }
        otherwise.inspect(|&label| self.code.jump(label));
        for (label, exit) in labels.into_iter().zip(finally.exits) {
            self.code.bind(label);
            self.leave(exit, finally.value.into());
        }
    }

    /// Emits `body`, and then `block` however that has ended. `on_exception` comes in between if it has thrown.
    pub(super) fn with_finally(
        &mut self,
        body: impl FnOnce(&mut Self),
        on_exception: impl FnOnce(&mut Self, Operand),
        block: impl FnOnce(&mut Self),
    ) {
        let start = self.code.pc();
        let finally @ Finally { entry, token, value, .. } = self.intercepting(true, body);
        self.code.copy(value, self.undefined());
        self.set_token(token, -1);
        self.code.catch_since(start, entry, value);
        on_exception(self, value.into());
        self.set_token(token, 0);
        self.code.bind(entry);
        block(self);
        let done = self.code.label();
        self.take_exit(finally, Some(done));
        self.code.bind(done);
    }

    /// Emits `body`, and then `cleanup`, which is told whether that has thrown.
    pub(super) fn with_cleanup(&mut self, body: impl FnOnce(&mut Self), cleanup: impl Fn(&mut Self, bool)) {
        let (start, ended) = (self.code.pc(), self.code.label());
        let finally = self.intercepting(false, body);
        self.clean_up_exits(finally, start, ended, &cleanup);
        self.code.bind(ended);
        cleanup(self, false);
    }

    /// Ends the code since `start` with a jump to `next`, and emits `cleanup` for each other way out of it.
    pub(super) fn clean_up_exits(
        &mut self,
        finally: Finally,
        start: Pc,
        next: Label,
        cleanup: impl Fn(&mut Self, bool),
    ) {
        self.code.catch_since(start, next, finally.value);
        cleanup(self, true);
        self.code.emit(Instruction::Throw { value: finally.value.into() });
        if !finally.exits.is_empty() {
            self.code.bind(finally.entry);
            cleanup(self, false);
            self.take_exit(finally, None);
        }
    }

    pub(super) fn try_statement(&mut self, statement: &'a TryStatement<'a>) {
        let Some(finalizer) = &statement.finalizer else { return self.try_catch(statement) };
        let body = |this: &mut Self| {
            this.try_catch(statement);
            this.at(finalizer.span.start);
        };
        self.with_finally(
            body,
            |_, _| {},
            |this| {
                // The block's own value counts only if it leaves early.
                let saved = this.completion.map(|completion| (completion, this.code.temporary()));
                saved.inspect(|&(completion, saved)| this.code.copy(saved, completion.into()));
                this.reset_completion();
                this.block(finalizer);
                saved.inspect(|&(completion, saved)| this.code.copy(completion, saved.into()));
                this.at(finalizer.span.end - 1);
            },
        );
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
            if let Some(parameter) = &clause.param {
                this.destructure(
                    &Pattern::of_binding(&parameter.pattern),
                    Binds::Initialization,
                    exception.into(),
                );
            }
            this.block(&clause.body);
        });
        self.code.bind(done);
    }
}
