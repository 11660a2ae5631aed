//! What the names in a text stand for.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

use crate::text::Parsed;
use crate::text::tokens::Token;
use crate::{Constant, External, ExternalId, Field, FunctionId, FunctionInfo, Helper, Type, fields, made_up};

/// The names of one sort of thing.
pub(crate) struct Scope<'a, T> {
    what: &'static str,
    pub(super) defined: FxHashMap<&'a str, T>,
}

impl<'a, T: Copy> Scope<'a, T> {
    pub fn new(what: &'static str) -> Self {
        Self { what, defined: FxHashMap::default() }
    }

    pub fn define(&mut self, name: Token<'a>, thing: T) -> Parsed {
        match self.defined.insert(name.text, thing) {
            Some(_) => Err(name.mistake(format_args!("there is already a {} called {name}", self.what))),
            None => Ok(()),
        }
    }

    pub fn find(&self, name: &str) -> Option<T> {
        self.defined.get(name).copied()
    }

    pub fn get(&self, name: Token<'_>) -> Parsed<T> {
        self.find(name.text).ok_or_else(|| name.unknown(self.what, self.defined.keys()))
    }
}

/// What all the graphs of a module share.
pub(crate) struct Tables<'a> {
    pub fields: Scope<'a, &'static Field>,
    pub helpers: Scope<'a, &'static Helper>,
    pub(super) function_ids: Scope<'a, FunctionId>,
    pub(super) functions: PrimaryMap<FunctionId, FunctionInfo>,
    pub(super) externals: PrimaryMap<ExternalId, External>,
    external_ids: FxHashMap<&'a str, ExternalId>,
    /// The type that each external was first used as.
    external_types: SecondaryMap<ExternalId, Option<Type>>,
}

impl<'a> Tables<'a> {
    pub fn new() -> Self {
        let mut fields = Scope::new("field");
        fields.defined.extend(fields::BUILT_IN.iter().map(|&field| (field.name, field)));
        Self {
            fields,
            helpers: Scope::new("helper"),
            function_ids: Scope::new("function"),
            functions: PrimaryMap::new(),
            externals: PrimaryMap::new(),
            external_ids: FxHashMap::default(),
            external_types: SecondaryMap::new(),
        }
    }

    /// A function that is declared, or that has a name like those that the printer gives. Any other name is
    /// more likely a slip than a wish for a function with no body.
    pub fn function(&mut self, name: Token<'a>) -> Parsed<FunctionId> {
        if is_numbered(name.text, "fn") {
            Ok(self.declare_function(name.text))
        } else {
            self.function_ids.get(name)
        }
    }

    pub(super) fn declare_function(&mut self, name: &'a str) -> FunctionId {
        self.function_ids.find(name).unwrap_or_else(|| {
            let cell = self.new_external();
            let id = self.functions.push(FunctionInfo {
                name: if is_numbered(name, "fn") { "" } else { name }.into(),
                cell,
                parameter_count: 0,
                reads_actual_arguments: false,
                body: None,
                source: None,
            });
            self.function_ids.defined.insert(name, id);
            id
        })
    }

    fn new_external(&mut self) -> ExternalId {
        let bits = made_up::external_bits(self.externals.next_key(), Type::Cell);
        self.externals.push(External { bits, label: String::new() })
    }

    /// An external needs no declaration. One that is not just numbered is labelled with its name.
    pub(super) fn external(&mut self, name: Token<'a>) -> Parsed<ExternalId> {
        let label = name.text.strip_prefix('#').ok_or_else(|| name.instead_of("an external such as `#0`"))?;
        Ok(self.external_ids.get(label).copied().unwrap_or_else(|| {
            let id = self.new_external();
            if !is_numbered(label, "") {
                self.externals[id].label = label.to_owned();
            }
            self.external_ids.insert(label, id);
            id
        }))
    }

    /// With no type `wanted`, an external has the one that it had before, and at first is an object.
    pub fn external_constant(&mut self, name: Token<'a>, wanted: Option<Type>) -> Parsed<Constant> {
        let id = self.external(name)?;
        let ty = wanted.or(self.external_types[id]).unwrap_or(Type::Object);
        if !ty.is_cell() && !matches!(ty, Type::Shape | Type::Pointer) {
            return Err(name.mistake(format_args!("{name} is an address, so its type cannot be {ty}")));
        }
        let first = *self.external_types[id].get_or_insert(ty);
        if (first == Type::Shape) != (ty == Type::Shape) {
            return Err(name.mistake(format_args!("{name} has type {ty} here, but {first} before")));
        }
        self.externals[id].bits = made_up::external_bits(id, ty);
        Ok(Constant::External(ty, id))
    }
}

/// Whether `name` is `prefix` and then digits.
pub(super) fn is_numbered(name: &str, prefix: &str) -> bool {
    name.strip_prefix(prefix)
        .is_some_and(|rest| !rest.is_empty() && rest.bytes().all(|it| it.is_ascii_digit()))
}
