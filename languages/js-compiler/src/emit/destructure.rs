//! Takes a value apart by a [`Pattern`].

use oxc_ast::ast::VariableDeclaration;
use patas_bytecode::{Operand, Register};
use patas_layout::{Kinds, Value};

use super::Emitter;
use super::iterate::Iteration;
use super::place::Place;
use crate::pattern::{Element, Form, Key, Pattern};
use crate::{Misuse, Site, Timing, immediates, syntax};

/// What a pattern does with its names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binds {
    Assignment,
    /// It gives variables of the current scope their first values.
    Initialization,
}

impl Binds {
    pub fn of(declaration: &VariableDeclaration) -> Self {
        if declaration.kind.is_var() { Self::Assignment } else { Self::Initialization }
    }
}

impl<'a> Emitter<'a> {
    /// Gives `source` to a pattern. The pattern must not assign to the register that holds it.
    pub(super) fn destructure(&mut self, pattern: &Pattern<'a, 'a>, binds: Binds, source: Operand) {
        let mark = self.code.mark();
        let place = self.place_of(pattern, binds, pattern.span.end);
        self.give(pattern, place, binds, source);
        self.code.release(mark);
    }

    /// What is assigned to is evaluated before the value is fetched. It must outlast the code up to `end`.
    fn place_of(&mut self, pattern: &Pattern<'a, 'a>, binds: Binds, end: u32) -> Option<Place<'a>> {
        match pattern.form {
            Form::Name(name) if binds == Binds::Assignment => {
                Some(Place::Name(self.name(name, pattern.span.start)))
            }
            Form::Member(member) => Some(self.member_place(member, end)),
            _ => None,
        }
    }

    fn give(&mut self, pattern: &Pattern<'a, 'a>, place: Option<Place<'a>>, binds: Binds, value: Operand) {
        self.at(pattern.span.start);
        match (place, &pattern.form) {
            (Some(place), _) => self.store(&place, value),
            (_, Form::Name(name)) => self.initialize(name, |_, _| value),
            (_, Form::Array { elements, rest }) => {
                self.array_pattern(elements, rest.as_deref(), binds, value)
            }
            (_, Form::Object { properties, rest }) => {
                self.object_pattern(properties, rest.as_deref(), binds, value)
            }
            (None, Form::Member(_)) => unreachable!("a member is a place"),
        }
    }

    /// Gives one part of a pattern the value that `fetch` puts in a register.
    fn part(&mut self, element: &Element<'a, 'a>, binds: Binds, fetch: impl FnOnce(&mut Self, Register)) {
        let mark = self.code.mark();
        let (place, value) = (self.place_of(&element.target, binds, element.span.end), self.code.temporary());
        self.at(element.span.start);
        fetch(self, value);
        self.apply_default(element, value);
        self.give(&element.target, place, binds, value.into());
        self.code.release(mark);
    }

    fn rest_part(&mut self, rest: &Pattern<'a, 'a>, binds: Binds, fetch: impl FnOnce(&mut Self, Register)) {
        let (place, value) = (self.place_of(rest, binds, rest.span.end), self.code.temporary());
        self.at(rest.span.start);
        fetch(self, value);
        self.give(rest, place, binds, value.into());
    }

    pub(super) fn apply_default(&mut self, element: &Element<'a, 'a>, value: Register) {
        let Some(default) = element.default else { return };
        let is_given = self.code.label();
        self.code.jump_if_kind(value.into(), !Kinds::immediate(immediates::UNDEFINED), is_given);
        self.expression_into(default, value);
        self.code.bind(is_given);
    }

    fn object_pattern(
        &mut self,
        properties: &[(Key<'a, 'a>, Element<'a, 'a>)],
        rest: Option<&Pattern<'a, 'a>>,
        binds: Binds,
        source: Operand,
    ) {
        self.require(source, !immediates::NULLISH, Misuse::NotDestructurable);
        let taken = rest.map(|_| {
            let keys = self.code.temporary();
            self.new_array(keys, &[])
        });
        for (key, element) in properties {
            let mark = self.code.mark();
            let name = match *key {
                Key::Shorthand(name) => Some(name),
                Key::Written(key) => syntax::property_name(key),
            };
            let computed = match *key {
                Key::Written(key) if name.is_none() => Some(self.computed_key(source, key, element.span.end)),
                _ => None,
            };
            if let Some(taken) = taken {
                let key = computed.unwrap_or_else(|| self.code.text(name.unwrap_or_default()));
                self.code.perform(Site::AppendElement, &[taken, key]);
            }
            self.part(element, binds, |this, dst| match computed {
                Some(key) => _ = this.code.site(dst, Site::GetElement, &[source, key]),
                None => _ = this.code.site(dst, Site::GetProperty.named(name.unwrap_or_default()), &[source]),
            });
            self.code.release(mark);
        }
        if let Some((rest, taken)) = rest.zip(taken) {
            self.rest_part(rest, binds, |this, dst| {
                this.code.site(dst, Site::NewObject, &[]);
                this.code.perform(Site::CopyProperties, &[dst.into(), source, taken]);
            });
        }
    }

    fn array_pattern(
        &mut self,
        elements: &[Option<Element<'a, 'a>>],
        rest: Option<&Pattern<'a, 'a>>,
        binds: Binds,
        source: Operand,
    ) {
        let iteration = self.open_iterator(source, Timing::Sync);
        // An iterator that has ended or thrown is not closed.
        let is_done = self.code.temporary();
        self.set_scalar(is_done, Value::FALSE);
        let take_all = |this: &mut Self| {
            for element in elements {
                match element {
                    Some(element) => {
                        this.part(element, binds, |this, dst| this.take_next(iteration, is_done, Some(dst)))
                    }
                    None => this.take_next(iteration, is_done, None),
                }
            }
            if let Some(rest) = rest {
                this.rest_part(rest, binds, |this, dst| this.take_rest(iteration, is_done, dst));
            }
        };
        self.with_cleanup(take_all, |this, has_thrown| {
            let closed = this.code.label();
            this.code.jump_if(true, is_done.into(), closed);
            this.close_iterator(iteration, has_thrown);
            this.code.bind(closed);
        });
    }

    /// Puts the next value in `dst`, or undefined if there is none.
    fn take_next(&mut self, iteration: Iteration, is_done: Register, dst: Option<Register>) {
        let ended = self.code.label();
        dst.inspect(|&dst| self.code.copy(dst, self.undefined()));
        self.code.jump_if(true, is_done.into(), ended);
        self.set_scalar(is_done, Value::TRUE);
        self.step_iterator(iteration, dst, ended);
        self.set_scalar(is_done, Value::FALSE);
        self.code.bind(ended);
    }

    fn take_rest(&mut self, iteration: Iteration, is_done: Register, array: Register) {
        let (ended, value) = (self.code.label(), self.code.temporary());
        self.new_array(array, &[]);
        self.code.jump_if(true, is_done.into(), ended);
        self.set_scalar(is_done, Value::TRUE);
        let header = self.code.start_loop();
        self.step_iterator(iteration, Some(value), ended);
        self.code.perform(Site::AppendElement, &[array.into(), value.into()]);
        self.code.jump(header);
        self.code.bind(ended);
    }
}
