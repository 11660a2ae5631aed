//! Places: the names and members that can be read, assigned, called or deleted. Evaluating a place does all
//! that comes before the access, so that `a[i()] += 1` can read and write it without running `i` twice.

use oxc_ast::ast::{Expression, MemberExpression, PropertyKey, SimpleAssignmentTarget};
use oxc_span::GetSpan;
use patas_bytecode::{Operand, Register};
use patas_layout::{Kinds, Value};

use super::variable::Name;
use super::{Destination, Emitter};
use crate::{Misuse, Site, scope, syntax};

pub enum Place<'a> {
    Name(Name<'a>),
    Property { base: Operand, name: &'a str, offset: u32 },
    Element { base: Operand, key: Operand, offset: u32 },
    Private { base: Operand, name: String, offset: u32 },
    Super { home: Operand, key: Operand, this: Operand, offset: u32 },
}

impl Place<'_> {
    /// The receiver for a call of this place.
    pub fn receiver(&self) -> Operand {
        match *self {
            Self::Name(ref name) => name.receiver,
            Self::Property { base, .. } | Self::Element { base, .. } | Self::Private { base, .. } => base,
            Self::Super { this, .. } => this,
        }
    }
}

/// Where an access to a member is said to be.
pub fn member_offset(member: &MemberExpression) -> u32 {
    match member {
        MemberExpression::StaticMemberExpression(member) => member.property.span.start,
        MemberExpression::PrivateFieldExpression(member) => member.field.span.start,
        _ => member.object().span().end,
    }
}

/// Whether an expression is sure not to give an object.
fn is_primitive(expression: &Expression) -> bool {
    use Expression as E;
    matches!(
        expression.without_parentheses(),
        E::NumericLiteral(_)
            | E::StringLiteral(_)
            | E::BinaryExpression(_)
            | E::UnaryExpression(_)
            | E::UpdateExpression(_)
    )
}

impl<'a> Emitter<'a> {
    /// Evaluates a member whose base and key must outlast the code up to the offset `end`.
    pub(super) fn member_place(&mut self, member: &'a MemberExpression<'a>, end: u32) -> Place<'a> {
        if member.object().is_super() {
            return self.super_place(member, end);
        }
        let (base, offset) = (self.operand_until(member.object(), end), member_offset(member));
        if member.optional() {
            self.cut_chain_if_nullish(base);
        }
        match member {
            MemberExpression::StaticMemberExpression(member) => {
                Place::Property { base, name: member.property.name.as_str(), offset }
            }
            MemberExpression::ComputedMemberExpression(member) => {
                match syntax::plain_name(&member.expression) {
                    Some(name) => Place::Property { base, name, offset },
                    None => Place::Element { base, key: self.operand_until(&member.expression, end), offset },
                }
            }
            MemberExpression::PrivateFieldExpression(member) => {
                Place::Private { base, name: scope::private_name(&member.field.name), offset }
            }
        }
    }

    pub(super) fn target_place(&mut self, target: &'a SimpleAssignmentTarget<'a>, end: u32) -> Place<'a> {
        match target {
            SimpleAssignmentTarget::AssignmentTargetIdentifier(name) => {
                Place::Name(self.name(name.name.as_str(), name.span.start))
            }
            _ => self.member_place(target.to_member_expression(), end),
        }
    }

    /// Evaluates a place that will be both read and written.
    pub(super) fn updated_place(&mut self, target: &'a SimpleAssignmentTarget<'a>, end: u32) -> Place<'a> {
        match (self.target_place(target, end), target) {
            (
                Place::Element { base, key, offset },
                SimpleAssignmentTarget::ComputedMemberExpression(member),
            ) => Place::Element { base, key: self.primitive_key(base, key, &member.expression), offset },
            (
                Place::Super { home, key, this, offset },
                SimpleAssignmentTarget::ComputedMemberExpression(member),
            ) => Place::Super { home, key: self.primitive_key(home, key, &member.expression), this, offset },
            (place, _) => place,
        }
    }

    /// Converts `key`, the value of `expression`, if converting it later would run the program's code.
    pub(super) fn primitive_key(&mut self, base: Operand, key: Operand, expression: &Expression) -> Operand {
        if is_primitive(expression) {
            return key;
        }
        let dst = self.working_register(key.as_register().map_or(Destination::Anywhere, Destination::Prefer));
        let done = self.code.label();
        self.at(expression.span().start);
        self.code.copy(dst, key);
        self.code.jump_if_kind(dst.into(), !Kinds::OBJECT, done);
        self.code.site(dst, Site::ToPropertyKey, &[base, dst.into()]);
        self.code.bind(done);
        dst.into()
    }

    /// Evaluates the key of a literal, a class or a pattern, which must outlast the code up to the offset `end`.
    pub(super) fn computed_key(&mut self, base: Operand, key: &'a PropertyKey<'a>, end: u32) -> Operand {
        let value = self.operand_until(key.to_expression(), end);
        self.primitive_key(base, value, key.to_expression())
    }

    pub(super) fn load(&mut self, place: &Place, destination: Destination) -> Operand {
        let (site, inputs, offset) = match *place {
            Place::Name(ref name) => return self.load_name(name, Site::GetGlobal, destination),
            Place::Property { base, name, offset } => (Site::GetProperty.named(name), &[base][..], offset),
            Place::Element { base, key, offset } => (Site::GetElement.into(), &[base, key][..], offset),
            Place::Super { home, key, this, offset } => {
                (Site::GetSuper.into(), &[home, key, this][..], offset)
            }
            Place::Private { base, ref name, offset } => {
                return self.load_private(base, name, offset, destination);
            }
        };
        let dst = self.register_for(destination);
        self.at(offset);
        self.code.site(dst, site, inputs)
    }

    pub(super) fn store(&mut self, place: &Place, value: Operand) {
        let (site, inputs, offset) = match *place {
            Place::Name(ref name) => return self.store_name(name, value),
            Place::Property { base, name, offset } => {
                (Site::SetProperty.named(name), &[base, value][..], offset)
            }
            Place::Element { base, key, offset } => {
                (Site::SetElement.into(), &[base, key, value][..], offset)
            }
            Place::Super { home, key, this, offset } => {
                let list = self.code.scratch();
                self.code.new_elements(list, Site::ArrayElements, &[home, key, this]);
                (Site::SetSuper.into(), &[list.into(), value][..], offset)
            }
            Place::Private { base, ref name, offset } => {
                return self.store_private(base, name, offset, value);
            }
        };
        self.at(offset);
        self.code.perform(site.with_data(self.mode().data()), inputs);
    }

    /// Where to compute a value that will be stored in `place`.
    pub(super) fn destination_of_place(&self, place: &Place) -> Destination {
        match place {
            Place::Name(name) => self.destination_of_name(name),
            _ => Destination::Anywhere,
        }
    }

    pub(super) fn member(&mut self, member: &'a MemberExpression<'a>, destination: Destination) -> Operand {
        if syntax::inspected_arguments(member).is_some_and(|name| self.is_argument_list(name)) {
            return self.inspect_arguments(member, destination);
        }
        let mark = self.code.mark();
        let place = self.member_place(member, member.span().end);
        // It takes more registers than its base's, so that one must stay taken.
        if let Place::Private { .. } = place {
            let value = self.load(&place, destination);
            let dst = self.result_register(mark, destination);
            self.code.copy(dst, value);
            return dst.into();
        }
        self.code.release(mark);
        self.load(&place, destination)
    }

    pub(super) fn delete(&mut self, operand: &'a Expression<'a>, destination: Destination) -> Operand {
        let operand = operand.without_parentheses();
        let dst = self.register_for(destination);
        let mark = self.code.mark();
        match operand {
            Expression::Identifier(name) => {
                let name = self.name(name.name.as_str(), name.span.start);
                self.delete_name(&name, dst);
            }
            Expression::ChainExpression(chain)
                if let Some(member) = chain.expression.as_member_expression() =>
            {
                self.in_chain(&[dst], Value::TRUE, |this| this.delete_member(member, dst));
            }
            _ if let Some(member) = operand.as_member_expression() => self.delete_member(member, dst),
            _ => {
                self.discard(operand);
                return self.code.scalar(Value::TRUE);
            }
        }
        self.code.release(mark);
        dst.into()
    }

    fn delete_member(&mut self, member: &'a MemberExpression<'a>, dst: Register) {
        let (base, key) = match self.member_place(member, member.span().end) {
            Place::Property { base, name, .. } => (base, self.code.text(name)),
            Place::Element { base, key, .. } => (base, key),
            _ => {
                self.throw_misuse(Misuse::DeleteSuper, self.undefined());
                return self.set_scalar(dst, Value::FALSE);
            }
        };
        self.at(member_offset(member));
        self.code.site(dst, Site::Delete.with_data(self.mode().data()), &[base, key]);
    }
}
