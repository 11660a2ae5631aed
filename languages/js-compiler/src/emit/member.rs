//! The members that only classes and methods have: `this.#name` and `super.name`.
//!
//! A private field is a property whose key no program can see. Private methods and accessors are variables of their
//! class, and the objects that have them share one such property, the *brand*.

use oxc_ast::ast::{MemberExpression, PrivateInExpression};
use oxc_span::GetSpan;
use patas_bytecode::Operand;
use patas_layout::Kinds;

use super::place::{Place, member_offset};
use super::{Destination, Emitter};
use crate::scope::{self, BindingKind};
use crate::{Misuse, Site};

impl<'a> Emitter<'a> {
    fn kind_of_private(&self, name: &str) -> BindingKind {
        self.scopes.binding(self.hidden_variable(name)).kind
    }

    /// Reads a variable of the class that declares the private member `name`.
    fn read_beside(&mut self, name: &str, other: &str) -> Operand {
        let variable = self.scopes.variable(self.hidden_variable(name).scope, other);
        self.read(variable.expect("the class declares both"), Destination::Anywhere)
    }

    /// The key that an object has if it has the private member `name`.
    fn private_key(&mut self, name: &str) -> Operand {
        match self.kind_of_private(name) {
            BindingKind::PrivateMethod { is_static } | BindingKind::PrivateAccessor { is_static } => {
                self.read_beside(name, scope::brand_name(is_static))
            }
            _ => self.read_hidden(name),
        }
    }

    fn require_half(&mut self, function: Operand, name: &str, otherwise: Misuse) {
        let is_there = self.code.label();
        self.code.jump_if_kind(function, Kinds::OBJECT, is_there);
        self.code.perform(Site::ThrowMisuse.named(name).with_data(otherwise as u32), &[function]);
        self.code.bind(is_there);
    }

    pub(super) fn load_private(
        &mut self,
        base: Operand,
        name: &str,
        offset: u32,
        destination: Destination,
    ) -> Operand {
        let (dst, mark) = (self.register_for(destination), self.code.mark());
        self.at(offset);
        let (kind, key) = (self.kind_of_private(name), self.private_key(name));
        if kind == BindingKind::PrivateField {
            self.code.site(dst, Site::GetPrivate.named(name), &[base, key]);
        } else {
            self.code.perform(Site::GetPrivate.named(name), &[base, key]);
            let function = self.read_hidden(name);
            if let BindingKind::PrivateAccessor { .. } = kind {
                self.require_half(function, name, Misuse::NoGetter);
                self.code.call(dst, function, base, self.undefined(), &[]);
            } else {
                self.code.copy(dst, function);
            }
        }
        self.code.release(mark);
        dst.into()
    }

    pub(super) fn store_private(&mut self, base: Operand, name: &str, offset: u32, value: Operand) {
        let mark = self.code.mark();
        self.at(offset);
        let (kind, key) = (self.kind_of_private(name), self.private_key(name));
        if kind == BindingKind::PrivateField {
            self.code.perform(Site::SetPrivate.named(name), &[base, key, value]);
        } else {
            self.code.perform(Site::GetPrivate.named(name), &[base, key]);
            let setter = match kind {
                BindingKind::PrivateAccessor { .. } => self.read_beside(name, &scope::setter_name(name)),
                _ => self.undefined(),
            };
            self.require_half(setter, name, Misuse::NoSetter);
            let dst = self.code.scratch();
            self.code.call(dst, setter, base, self.undefined(), &[value]);
        }
        self.code.release(mark);
    }

    pub(super) fn has_private(
        &mut self,
        test: &'a PrivateInExpression<'a>,
        destination: Destination,
    ) -> Operand {
        let (mark, name) = (self.code.mark(), scope::private_name(&test.left.name));
        let inputs = [self.operand(&test.right), self.private_key(&name)];
        let dst = self.result_register(mark, destination);
        self.at(test.span.start);
        self.code.site(dst, Site::HasPrivate.named(&name), &inputs)
    }

    pub(super) fn super_place(&mut self, member: &'a MemberExpression<'a>, end: u32) -> Place<'a> {
        let this = self.this(member.span().start, Destination::Anywhere);
        let key = match member {
            MemberExpression::ComputedMemberExpression(member) => self.operand_until(&member.expression, end),
            _ => self.code.text(member.static_property_name().expect("`super` has no private members")),
        };
        let (dst, object) = (self.code.temporary(), self.read_hidden(self.scopes.home_name(self.scope())));
        Place::Super {
            home: self.code.site(dst, Site::GetPrototype, &[object]),
            key,
            this,
            offset: member_offset(member),
        }
    }
}
