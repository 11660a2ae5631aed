//! The reviver of `JSON.parse`, which is shown the text of each primitive that is still as it was parsed.

use std::ops::Range;

use patas_vm::{Attributes, Key, Object, Result, RootedVec, Scratch, Str, Value, Vm};
use rustc_hash::FxHashMap;

use crate::compare::same_value;
use crate::convert::{index_to_key, key_to_string};
use crate::function::call;
use crate::object::keys::{self, Reach};
use crate::object::{self, Descriptor, array};
use crate::value::UNDEFINED;

/// The number of a value, in the order of the text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node(usize);

/// The JSON Parse Records of one text.
pub struct Sources {
    values: RootedVec,
    spans: Vec<Range<u32>>,
    /// Of two members with one key, the later.
    members: FxHashMap<(Option<Node>, Key), Node>,
    /// Keeps those keys alive, whatever the reviver deletes.
    keys: RootedVec<Key>,
    /// The values that the parser is in, outermost first.
    open: Vec<Node>,
    room: Scratch,
}

impl Sources {
    pub fn new(vm: &Vm) -> Self {
        let (values, keys) = (RootedVec::new(&vm.heap), RootedVec::new(&vm.heap));
        Self {
            values,
            spans: Vec::new(),
            members: FxHashMap::default(),
            keys,
            open: Vec::new(),
            room: vm.heap.scratch(),
        }
    }

    /// The key that stands for the value of the whole text, which has no parent.
    pub fn whole() -> Key {
        Key::index(0)
    }

    pub fn begin(&mut self, vm: &mut Vm, key: Key, position: usize) -> Result<()> {
        const NODE_BYTES: usize = size_of::<(Range<u32>, (Option<Node>, Key, Node))>();
        self.room.grow_to(self.spans.len() * NODE_BYTES);
        vm.check_interrupt()?;
        let node = Node(self.spans.len());
        self.members.insert((self.open.last().copied(), key), node);
        self.open.push(node);
        self.keys.push(key);
        self.values.push(UNDEFINED);
        self.spans.push(position as u32..position as u32);
        Ok(())
    }

    pub fn end(&mut self, value: Value, position: usize) {
        let Node(node) = self.open.pop().expect("the value has begun");
        self.values.set(node, value);
        self.spans[node].end = position as u32;
    }
}

pub fn revive(vm: &mut Vm, function: Value, text: Str, sources: &Sources, value: Value) -> Result<Value> {
    let (root, key) = (object::new(vm), vm.key(""));
    object::create_data_property(vm, root, key, value)?;
    let reviver = Reviver { function, text, sources, source_key: vm.key("source") };
    reviver.visit(vm, root, key, sources.members.get(&(None, Sources::whole())).copied())
}

struct Reviver<'a> {
    function: Value,
    text: Str,
    sources: &'a Sources,
    source_key: Key,
}

impl Reviver<'_> {
    /// InternalizeJSONProperty.
    fn visit(&self, vm: &mut Vm, holder: Object, key: Key, node: Option<Node>) -> Result<Value> {
        vm.check_stack()?;
        let (value, context) = (object::get(vm, holder, key)?, object::new(vm));
        let node = match node {
            Some(Node(it)) if same_value(vm, self.sources.values.get(it), value)? => node,
            _ => None,
        };
        if let Some(parent) = Object::from_value(value) {
            self.visit_members(vm, parent, node)?;
        } else if let Some(Node(node)) = node {
            let source = self.text.substring(vm, self.sources.spans[node].clone())?;
            object::define(vm, context, self.source_key, Attributes::PLAIN, source.into())?;
        }
        let name = key_to_string(vm, key)?;
        call(vm, self.function, holder.into(), &[name.into(), value, context.into()])
    }

    fn visit_members(&self, vm: &mut Vm, parent: Object, node: Option<Node>) -> Result<()> {
        let visit = |vm: &mut Vm, key| {
            let member = node.and_then(|_| self.sources.members.get(&(node, key)).copied());
            // A member that refuses the change stays as it is.
            match self.visit(vm, parent, key, member)? {
                UNDEFINED => object::delete(vm, parent, key),
                new => object::define_own_property(vm, parent, key, Descriptor::data(new, Attributes::PLAIN)),
            }
            .map(drop)
        };
        if array::is_array(vm, parent.into())? {
            (0..array::length_of(vm, parent)?)
                .try_for_each(|index| index_to_key(vm, index).and_then(|key| visit(vm, key)))
        } else {
            keys::enumerable(vm, parent, Reach::Own)?.iter().try_for_each(|key| visit(vm, key))
        }
    }
}
