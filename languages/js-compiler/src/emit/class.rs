//! Classes: making one, giving an object its fields, and `super()`.

use oxc_ast::ast::{
    CallExpression, Class, ClassBody, ClassElement, MethodDefinition, MethodDefinitionKind,
    PropertyDefinition, PropertyKey, PropertyKind,
};
use patas_bytecode::{Operand, Register};
use patas_layout::Kinds;

use super::call::Actuals;
use super::{Destination, Emitter};
use crate::scope::{self, BindingKind, CLASS, FIELDS, HOME, NEW_TARGET, THIS};
use crate::{FunctionFlags, Misuse, Site, syntax};

fn private_name(key: &PropertyKey) -> Option<String> {
    key.private_name().map(|name| scope::private_name(&name))
}

impl<'a> Emitter<'a> {
    /// ClassDefinitionEvaluation. A class without a name of its own may take it from `key`.
    pub(super) fn class(
        &mut self,
        class: &'a Class<'a>,
        key: Option<Operand>,
        destination: Destination,
    ) -> Operand {
        let constructor = self.working_register(destination);
        self.in_scope_at(class.span.start, |this| {
            this.make_private_names();
            let parent = match class.heritage_expression() {
                Some(parent) => this.operand(parent),
                None => this.hole(),
            };
            let anchor = syntax::constructor_of(class).map_or(class.span.start, |it| it.params.span.start);
            this.closure(anchor, Destination::Prefer(constructor));
            key.inspect(|&key| this.code.perform(Site::SetFunctionName, &[constructor.into(), key]));
            let dst = this.code.temporary();
            let prototype = this.code.site(dst, Site::NewClass, &[constructor.into(), parent]);
            this.share(CLASS, constructor.into());
            this.share(HOME, prototype);
            for element in &class.body.body {
                let mark = this.code.mark();
                this.define_element(element, if element.r#static() { constructor.into() } else { prototype });
                this.code.release(mark);
            }
            if let Some(fields) = this.fields_function(&class.body, false) {
                this.share(FIELDS, fields);
            }
            class.id.iter().for_each(|id| this.initialize(&id.name, |_, _| constructor.into()));
            if let Some(statics) = this.fields_function(&class.body, true) {
                this.call_for_effect(statics, constructor.into());
            }
        });
        constructor.into()
    }

    /// Sets a hidden variable of the current scope, if some method needs it.
    pub(super) fn share(&mut self, name: &str, value: Operand) {
        let variable = self.scopes.variable(self.scope(), name);
        if let Some(variable) = variable.filter(|&it| self.scopes.binding(it).slot.is_some()) {
            self.write(variable, value);
        }
    }

    fn call_for_effect(&mut self, function: Operand, receiver: Operand) {
        let dst = self.code.scratch();
        self.code.call(dst, function, receiver, self.undefined(), &[]);
    }

    fn make_private_names(&mut self) {
        for (name, binding) in &self.scopes[self.scope()].bindings {
            if binding.kind == BindingKind::PrivateField
                || [true, false].map(scope::brand_name).contains(&&**name)
            {
                let dst = self.code.scratch();
                let key = self.code.site(dst, Site::NewPrivateName.named(name), &[]);
                self.share(name, key);
            }
        }
    }

    fn fields_function(&mut self, body: &ClassBody, is_static: bool) -> Option<Operand> {
        syntax::initialized_parts(body, is_static).next()?;
        Some(self.closure(syntax::fields_anchor(body, is_static), Destination::Anywhere))
    }

    fn define_element(&mut self, element: &'a ClassElement<'a>, home: Operand) {
        match element {
            ClassElement::MethodDefinition(method) => self.define_method(method, home),
            ClassElement::PropertyDefinition(field) if syntax::has_kept_key(field) => {
                let key = self.computed_key(home, &field.key, 0);
                self.share(&scope::key_name(self.position(field.span.start)), key);
            }
            _ => {}
        }
    }

    fn define_method(&mut self, method: &'a MethodDefinition<'a>, home: Operand) {
        let kind = match method.kind {
            MethodDefinitionKind::Constructor => return,
            MethodDefinitionKind::Method => PropertyKind::Init,
            MethodDefinitionKind::Get => PropertyKind::Get,
            MethodDefinitionKind::Set => PropertyKind::Set,
        };
        let closure = |this: &mut Self| this.closure(method.value.params.span.start, Destination::Anywhere);
        if let Some(name) = private_name(&method.key) {
            let function = closure(self);
            return self
                .share(&if kind == PropertyKind::Set { scope::setter_name(&name) } else { name }, function);
        }
        let (key, is_computed) = self.key_operand(home, &method.key, 0);
        let function = closure(self);
        if is_computed {
            self.code.perform(Site::SetFunctionName, &[function, key]);
        }
        self.code.perform(super::object::defining_site(kind).with_data(1), &[home, key, function]);
    }

    /// The code of the function that runs the class's fields, or its static parts, on `this`.
    pub(super) fn fields(&mut self, body: &'a ClassBody<'a>) {
        let is_static = self.is(FunctionFlags::STATIC);
        let (this, mut parts) = (Register::RECEIVER.into(), syntax::initialized_parts(body, is_static));
        if let Some(method) = parts.find(|part| syntax::is_private_method(part)) {
            let (name, brand) = (
                method.property_key().and_then(private_name),
                self.read_hidden(scope::brand_name(is_static)),
            );
            self.code
                .perform(Site::AddPrivate.named(&name.unwrap_or_default()), &[this, brand, self.undefined()]);
        }
        for part in syntax::initialized_parts(body, is_static) {
            let mark = self.code.mark();
            match part {
                ClassElement::PropertyDefinition(field) => self.define_field(field, this),
                ClassElement::StaticBlock(block) => {
                    let block = self.closure(block.span.start, Destination::Anywhere);
                    self.call_for_effect(block, this);
                }
                _ => {}
            }
            self.code.release(mark);
        }
    }

    fn define_field(&mut self, field: &'a PropertyDefinition<'a>, this: Operand) {
        let kept_key = syntax::has_kept_key(field)
            .then(|| self.read_hidden(&scope::key_name(self.position(field.span.start))));
        let value =
            field.value.as_ref().map_or(self.undefined(), |value| self.value_named_by(value, kept_key));
        self.at(field.span.start);
        match (kept_key, private_name(&field.key)) {
            (Some(key), _) => self.code.perform(Site::DefineElement, &[this, key, value]),
            (_, Some(name)) => {
                let key = self.read_hidden(&name);
                self.code.perform(Site::AddPrivate.named(&name), &[this, key, value]);
            }
            _ => {
                let name = syntax::property_name(&field.key).expect("any other key is kept");
                self.code.perform(Site::DefineProperty.named(name), &[this, value]);
            }
        }
    }

    /// InitializeInstanceElements.
    pub(super) fn initialize_instance(&mut self, instance: Operand) {
        let mark = self.code.mark();
        let fields = self.read_hidden(FIELDS);
        self.call_for_effect(fields, instance);
        self.code.release(mark);
    }

    pub(super) fn default_constructor(&mut self) {
        if self.is(FunctionFlags::DERIVED) {
            let (dst, list) = (self.code.temporary(), self.arguments_register().into());
            self.construct_parent(dst, |_| Actuals::List(list));
        }
        self.return_value(None);
    }

    pub(super) fn super_call(&mut self, call: &'a CallExpression<'a>, destination: Destination) -> Operand {
        let dst = self.working_register(destination);
        self.construct_parent(dst, |this| {
            let actuals = this.actuals(&call.arguments, call.span.end);
            this.at(call.span.start);
            actuals
        });
        dst.into()
    }

    /// Constructs the parent class, and makes the result `this`.
    fn construct_parent(&mut self, dst: Register, actuals: impl FnOnce(&mut Self) -> Actuals) {
        let mark = self.code.mark();
        let (parent, class) = (self.code.temporary(), self.read_hidden(CLASS));
        let parent = self.code.site(parent, Site::GetPrototype, &[class]);
        let (actuals, new_target) = (actuals(self), self.read_hidden(NEW_TARGET));
        self.construct_into(dst, Site::CreateThisFor, &[parent, new_target], &actuals);

        let (this, is_first) = (self.hidden_variable(THIS), self.code.label());
        let old = self.read(this, Destination::Anywhere);
        self.code.jump_if_kind(old, Kinds::HOLE, is_first);
        self.throw_misuse(Misuse::SecondSuperCall, self.undefined());
        self.code.bind(is_first);
        self.write(this, dst.into());
        if self.scopes.this_flags(self.scope()).is_some_and(|it| it.contains(FunctionFlags::HAS_FIELDS)) {
            self.initialize_instance(dst.into());
        }
        self.code.release(mark);
    }
}
