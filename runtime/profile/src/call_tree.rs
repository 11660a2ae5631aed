//! Stacks as Chrome's formats have them: a tree with one node for each chain of functions.

use std::sync::Arc;

use cranelift_entity::EntityRef;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Serialize;
use serde_json::value::RawValue;

use crate::{CallId, ProfiledFunction, ProfiledFunctionId, Stacks};

/// The DevTools protocol's `Runtime.CallFrame`. Lines and columns count from zero.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CallFrame<'a> {
    function_name: &'a str,
    script_id: String,
    url: &'a str,
    line_number: isize,
    column_number: isize,
}

impl<'a> CallFrame<'a> {
    fn nowhere(function_name: &'a str) -> Self {
        Self { function_name, script_id: "0".to_owned(), url: "", line_number: -1, column_number: -1 }
    }

    fn to_json(&self) -> Box<RawValue> {
        serde_json::value::to_raw_value(self).expect("it has only strings and numbers")
    }

    /// `scripts` numbers the sources, by address.
    fn of(function: &'a ProfiledFunction, scripts: &mut IndexSet<usize, FxBuildHasher>) -> Self {
        let Some(source) = &function.source else { return Self::nowhere(&function.name) };
        let (line, column) = source.line_and_column(function.extent.start);
        let script = scripts.insert_full(Arc::as_ptr(source).addr()).0;
        Self {
            function_name: &function.name,
            script_id: (script + 1).to_string(),
            url: &source.name,
            line_number: line as isize - 1,
            column_number: column as isize - 1,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Label {
    Function(ProfiledFunctionId),
    /// Such as `(garbage collector)`.
    Special(&'static str),
}

/// An index into a [`CallTree`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NodeId(pub usize);

impl Serialize for NodeId {
    /// Ids count from one.
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.0 + 1).serialize(serializer)
    }
}

#[derive(Default)]
pub struct CallTree {
    /// Each with its parent. The root is its own.
    nodes: IndexSet<(NodeId, Label), FxBuildHasher>,
    by_call: Vec<NodeId>,
    /// Each is repeated in many nodes, so it is turned into text once.
    frames: FxHashMap<Label, Box<RawValue>>,
}

impl CallTree {
    pub const ROOT: NodeId = NodeId(0);

    pub fn new(stacks: &Stacks) -> Self {
        let (mut tree, mut scripts) = (Self::default(), IndexSet::default());
        tree.special_child(Self::ROOT, "(root)");
        for (_, call) in stacks.calls() {
            let frame = || CallFrame::of(&stacks[call.function], &mut scripts);
            let node = tree.child(tree.node_of(call.caller), Label::Function(call.function), frame);
            tree.by_call.push(node);
        }
        tree
    }

    fn child<'a>(&mut self, parent: NodeId, label: Label, frame: impl FnOnce() -> CallFrame<'a>) -> NodeId {
        self.frames.entry(label).or_insert_with(|| frame().to_json());
        NodeId(self.nodes.insert_full((parent, label)).0)
    }

    pub fn node_of(&self, stack: Option<CallId>) -> NodeId {
        stack.map_or(Self::ROOT, |call| self.by_call[call.index()])
    }

    pub fn special_child(&mut self, parent: NodeId, name: &'static str) -> NodeId {
        self.child(parent, Label::Special(name), || CallFrame::nowhere(name))
    }

    /// By node.
    pub fn children(&self) -> Vec<Vec<NodeId>> {
        let mut children = vec![Vec::new(); self.nodes.len()];
        for (index, (parent, _)) in self.nodes.iter().enumerate().skip(1) {
            children[parent.0].push(NodeId(index));
        }
        children
    }

    pub fn call_frame(&self, node: NodeId) -> &RawValue {
        &self.frames[&self.nodes[node.0].1]
    }
}
