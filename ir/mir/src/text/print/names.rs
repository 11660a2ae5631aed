//! Names for what a module's graphs share, handed out in order of appearance. What never gets a name is not
//! printed.

use std::hash::Hash;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use crate::text::intern::{FieldKey, HelperKey};
use crate::text::tokens::is_word_letter;
use crate::{ExternalId, Field, FunctionId, Helper, Op, fields};

pub(super) type Numbering<Id> = IndexSet<Id, FxBuildHasher>;
type Declared<Key, T> = IndexMap<Key, (String, &'static T), FxBuildHasher>;

#[derive(Default)]
pub(crate) struct Names {
    keeps_ids: bool,
    pub(super) functions: Numbering<FunctionId>,
    /// The functions that are called, whose bodies a pass may want.
    pub(super) callees: Numbering<FunctionId>,
    pub(super) externals: Numbering<ExternalId>,
    pub(super) fields: Declared<FieldKey, Field>,
    pub(super) helpers: Declared<HelperKey, Helper>,
    field_names: Numbering<String>,
    helper_names: Numbering<String>,
}

impl Names {
    /// For an op on its own, which names things by their ids.
    pub fn unchanged() -> Self {
        Self { keeps_ids: true, ..Self::default() }
    }

    pub fn op(&mut self, op: Op) -> String {
        let mut texts = op.payload_texts(self);
        while texts.pop_if(|text| text.is_empty()).is_some() {}
        if texts.is_empty() {
            return op.name().to_owned();
        }
        texts.iter_mut().filter(|text| text.is_empty()).for_each(|text| text.push('_'));
        format!("{}<{}>", op.name(), texts.join(", "))
    }

    pub fn function(&mut self, id: FunctionId) -> String {
        if self.keeps_ids { id.to_string() } else { format!("fn{}", self.functions.insert_full(id).0) }
    }

    pub fn callee(&mut self, id: FunctionId) -> String {
        self.callees.insert(id);
        self.function(id)
    }

    pub fn external(&mut self, id: ExternalId) -> String {
        if self.keeps_ids { id.to_string() } else { format!("#{}", self.externals.insert_full(id).0) }
    }

    pub fn field(&mut self, field: &'static Field) -> String {
        let built_in = |name: &str| fields::BUILT_IN.iter().find(|known| known.name == name);
        if built_in(field.name) == Some(&field) {
            return field.name.to_owned();
        }
        let key = (field.name.to_owned(), field.offset, field.storage, field.heap);
        declare((&mut self.fields, &mut self.field_names), key, field, field.name, |name| {
            built_in(name).is_some()
        })
    }

    pub fn helper(&mut self, helper: &'static Helper) -> String {
        declare((&mut self.helpers, &mut self.helper_names), helper.key(), helper, helper.name, |_| false)
    }
}

/// Gives `thing` its own name if that is one word and is free, and otherwise something close.
fn declare<Key: Eq + Hash, T>(
    (declared, taken): (&mut Declared<Key, T>, &mut Numbering<String>),
    key: Key,
    thing: &'static T,
    name: &str,
    is_reserved: impl Fn(&str) -> bool,
) -> String {
    let choose = || {
        let word = name.replace(|letter| !is_word_letter(letter), "_");
        let mut names =
            std::iter::once(word.clone()).chain((2u32..).map(|number| format!("{word}.{number}")));
        let is_free =
            |name: &String| !matches!(&**name, "" | "_") && !is_reserved(name) && taken.insert(name.clone());
        (names.find(is_free).expect("some number is free"), thing)
    };
    declared.entry(key).or_insert_with(choose).0.clone()
}
