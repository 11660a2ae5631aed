//! Object literals.

use oxc_ast::ast::{
    Expression, ObjectExpression, ObjectProperty, ObjectPropertyKind, PropertyKey, PropertyKind,
};
use patas_bytecode::Operand;

use super::{Destination, Emitter};
use crate::scope::HOME;
use crate::{Site, syntax};

/// How many properties a literal leaves room for if it spreads another object.
const SPREAD_ROOM: u32 = 3;

/// The site that takes an object, a key and a value or a function of this kind.
pub fn defining_site(kind: PropertyKind) -> Site {
    match kind {
        PropertyKind::Init => Site::DefineElement,
        PropertyKind::Get => Site::DefineGetter,
        PropertyKind::Set => Site::DefineSetter,
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn object(&mut self, object: &'a ObjectExpression<'a>, destination: Destination) -> Operand {
        let dst = if object.properties.is_empty() {
            self.register_for(destination)
        } else {
            self.working_register(destination)
        };
        self.at(object.span.start);
        let has_spread = object.properties.iter().any(ObjectPropertyKind::is_spread);
        let count = object.properties.len() as u32;
        let site = Site::NewObject.with_data(if has_spread { count + SPREAD_ROOM } else { count });
        let made = self.code.site(dst, site, &[]);
        let outer = self.scope();
        self.in_scope_at(object.span.start, |this| {
            if this.scope() != outer {
                this.share(HOME, made);
            }
            for property in &object.properties {
                let mark = this.code.mark();
                match property {
                    ObjectPropertyKind::ObjectProperty(property) => this.define_property(made, property),
                    ObjectPropertyKind::SpreadProperty(spread) => {
                        let source = this.operand(&spread.argument);
                        this.at(spread.span.start);
                        this.code.perform(Site::CopyProperties, &[made, source, this.undefined()]);
                    }
                }
                this.code.release(mark);
            }
        });
        made
    }

    /// A key as a primitive that outlasts the code up to `end`, and whether it took code to work out.
    pub(super) fn key_operand(
        &mut self,
        object: Operand,
        key: &'a PropertyKey<'a>,
        end: u32,
    ) -> (Operand, bool) {
        match syntax::property_name(key) {
            Some(name) => (self.code.text(name), false),
            None => (self.computed_key(object, key, end), true),
        }
    }

    /// Evaluates a property's value. A function or a class without a name takes it from a computed `key`.
    pub(super) fn value_named_by(&mut self, value: &'a Expression<'a>, key: Option<Operand>) -> Operand {
        match (key.filter(|_| value.is_anonymous_function_definition()), value.without_parentheses()) {
            (key, Expression::ClassExpression(class)) => self.class(class, key, Destination::Anywhere),
            (key, _) => {
                let operand = self.operand(value);
                key.inspect(|&key| self.code.perform(Site::SetFunctionName, &[operand, key]));
                operand
            }
        }
    }

    fn define_property(&mut self, object: Operand, property: &'a ObjectProperty<'a>) {
        if let (Some(name), PropertyKind::Init) = (syntax::property_name(&property.key), property.kind) {
            let value = self.operand(&property.value);
            let site = if syntax::sets_prototype(property) {
                Site::SetLiteralPrototype.into()
            } else {
                Site::DefineProperty.named(name)
            };
            self.at(property.span.start);
            return self.code.perform(site, &[object, value]);
        }
        let (key, is_computed) = self.key_operand(object, &property.key, property.span.end);
        let value = self.value_named_by(&property.value, is_computed.then_some(key));
        self.at(property.span.start);
        self.code.perform(defining_site(property.kind), &[object, key, value]);
    }
}
