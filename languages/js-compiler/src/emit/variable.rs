//! Reading and assigning a name: scope objects first, then the variable with its checks, or else the global.

use patas_bytecode::{Operand, Position, Register};
use patas_layout::{Kinds, Value};

use super::{Destination, Emitter};
use crate::scope::{BindingKind, Resolution, ScopeKind, THIS, Variable};
use crate::{Site, immediates};

/// A name that has been looked up.
pub struct Name<'a> {
    text: &'a str,
    position: Position,
    resolution: Resolution,
    /// If there were scope objects to search, the one that has the name, or undefined.
    holder: Option<Register>,
    /// The receiver for a call of this name: the holder if it is the object of a `with`.
    pub receiver: Operand,
}

impl<'a> Emitter<'a> {
    pub(super) fn resolve(&self, name: &str, offset: u32) -> Resolution {
        self.scopes.resolve(self.scope(), name, self.position(offset))
    }

    /// Looks up a name. Only a search of scope objects takes any code.
    pub(super) fn name(&mut self, text: &'a str, offset: u32) -> Name<'a> {
        let (resolution, undefined) = (self.resolve(text, offset), self.undefined());
        let mut name =
            Name { text, position: self.position(offset), resolution, holder: None, receiver: undefined };
        if name.resolution.objects.is_empty() {
            return name;
        }
        self.code.set_position(name.position);
        let (holder, receiver, found) = (self.code.temporary(), self.code.temporary(), self.code.label());
        for &variable in &name.resolution.objects {
            let object = self.read(variable, Destination::Prefer(holder));
            let is_with = self.scopes[variable.scope].kind == ScopeKind::With;
            self.code.copy(holder, object);
            self.code.copy(receiver, if is_with { object } else { undefined });
            self.code.jump_if_site(true, Site::HasBinding.named(text), object, found);
        }
        self.code.copy(holder, undefined);
        self.code.copy(receiver, undefined);
        self.code.bind(found);
        (name.holder, name.receiver) = (Some(holder), receiver.into());
        name
    }

    /// The value of `undefined`, `NaN` or `Infinity`, which no program can change, unless it is shadowed.
    pub(super) fn global_constant(&self, name: &str, offset: u32) -> Option<Value> {
        let value = match name {
            "undefined" => Value::immediate(immediates::UNDEFINED),
            "NaN" => Value::NAN,
            "Infinity" => Value::double(f64::INFINITY),
            _ => return None,
        };
        let resolution = self.resolve(name, offset);
        let is_hidden =
            self.scopes.outermost(self.scope()).kind == ScopeKind::Module { hides_constants: true };
        (resolution.objects.is_empty() && resolution.variable.is_none() && !is_hidden).then_some(value)
    }

    /// Emits `on_holder` for when a scope object has the name, and `otherwise` for when none does.
    fn either(
        &mut self,
        holder: Register,
        on_holder: impl FnOnce(&mut Self, Operand),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let (absent, done) = (self.code.label(), self.code.label());
        self.code.jump_if_kind(holder.into(), !Kinds::OBJECT, absent);
        on_holder(self, holder.into());
        self.code.jump(done);
        self.code.bind(absent);
        otherwise(self);
        self.code.bind(done);
    }

    /// Reads a name. `global` is the site to use if it is a global.
    pub(super) fn load_name(&mut self, name: &Name, global: Site, destination: Destination) -> Operand {
        self.code.set_position(name.position);
        let Some(holder) = name.holder else { return self.load_declared(name, global, destination) };
        let dst = self.register_for(destination);
        self.either(
            holder,
            |this, holder| {
                _ = this.code.site(
                    dst,
                    Site::GetBinding.named(name.text).with_data(this.mode().data()),
                    &[holder],
                )
            },
            |this| {
                let value = this.load_declared(name, global, Destination::Prefer(dst));
                this.code.copy(dst, value);
            },
        );
        dst.into()
    }

    fn load_declared(&mut self, name: &Name, global: Site, destination: Destination) -> Operand {
        match name.resolution.variable {
            Some(variable) if name.resolution.may_be_uninitialized => self.read_initialized(name, variable),
            Some(variable) => self.read(variable, destination),
            None => {
                let dst = self.register_for(destination);
                self.code.site(dst, global.named(name.text), &[])
            }
        }
    }

    fn read_initialized(&mut self, name: &Name, variable: Variable) -> Operand {
        let (value, initialized) = (self.read(variable, Destination::Anywhere), self.code.label());
        self.code.jump_if_kind(value, !Kinds::HOLE, initialized);
        self.code.perform(Site::ThrowUninitialized.named(name.text), &[]);
        self.code.bind(initialized);
        value
    }

    /// Where to compute a value for `name`: in its own register, if storing to it is no more than a move.
    pub(super) fn destination_of_name(&self, name: &Name) -> Destination {
        let is_plain = |&variable: &Variable| {
            let is_constant =
                matches!(self.scopes.binding(variable).kind, BindingKind::Const | BindingKind::OwnName);
            !is_constant && name.holder.is_none() && !name.resolution.may_be_uninitialized
        };
        name.resolution
            .variable
            .filter(is_plain)
            .map_or(Destination::Anywhere, |variable| self.destination_of(variable))
    }

    pub(super) fn store_name(&mut self, name: &Name, value: Operand) {
        self.code.set_position(name.position);
        let Some(holder) = name.holder else { return self.store_declared(name, value) };
        self.either(
            holder,
            |this, holder| {
                this.code.perform(
                    Site::SetBinding.named(name.text).with_data(this.mode().data()),
                    &[holder, value],
                )
            },
            |this| this.store_declared(name, value),
        );
    }

    fn store_declared(&mut self, name: &Name, value: Operand) {
        let Some(variable) = name.resolution.variable else {
            return self
                .code
                .perform(Site::SetGlobal.named(name.text).with_data(self.mode().data()), &[value]);
        };
        if name.resolution.may_be_uninitialized {
            self.read_initialized(name, variable);
        }
        match self.scopes.binding(variable).kind {
            BindingKind::OwnName if !self.mode().is_strict() => {}
            BindingKind::OwnName | BindingKind::Const => {
                self.code.perform(Site::ThrowConstAssignment.named(name.text), &[])
            }
            _ => self.write(variable, value),
        }
    }

    pub(super) fn delete_name(&mut self, name: &Name, dst: Register) {
        self.code.set_position(name.position);
        let delete_declared = |this: &mut Self| match name.resolution.variable {
            Some(_) => {
                let refused = this.code.scalar(Value::FALSE);
                this.code.copy(dst, refused);
            }
            None => _ = this.code.site(dst, Site::DeleteGlobal.named(name.text), &[]),
        };
        let Some(holder) = name.holder else { return delete_declared(self) };
        let delete_property = |this: &mut Self, holder| {
            let key = this.code.text(name.text);
            this.code.site(dst, Site::Delete, &[holder, key]);
        };
        self.either(holder, delete_property, delete_declared);
    }

    pub(super) fn this(&mut self, offset: u32, destination: Destination) -> Operand {
        self.at(offset);
        self.this_at(self.position(offset), destination)
    }

    pub(super) fn this_at(&mut self, position: Position, destination: Destination) -> Operand {
        let resolution = self.scopes.resolve(self.scope(), THIS, position);
        if resolution.variable.is_none() && self.scopes.outermost(self.scope()).kind != ScopeKind::Global {
            return self.undefined();
        }
        let name = Name { text: THIS, position, resolution, holder: None, receiver: self.undefined() };
        match name.resolution.variable {
            Some(_) => self.load_declared(&name, Site::GetGlobal, destination),
            None => {
                let dst = self.register_for(destination);
                self.code.site(dst, Site::GlobalThis, &[])
            }
        }
    }

    /// A variable that no program can name, and that analysis has made sure of.
    pub(super) fn hidden_variable(&self, name: &str) -> Variable {
        self.scopes.resolve(self.scope(), name, Position(0)).variable.expect("analysis has declared it")
    }

    pub(super) fn read_hidden(&mut self, name: &str) -> Operand {
        self.read(self.hidden_variable(name), Destination::Anywhere)
    }
}
