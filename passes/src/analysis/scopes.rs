//! Walking the dominator tree with a table of what is known so far.
//!
//! What a block finds out holds in all the blocks that it dominates. So a pass visits blocks in
//! [`dominator_preorder`](super::dominator_preorder), and keeps its facts in a [`Scoped`] table, which
//! forgets them on the way back up.

use std::hash::Hash;

use patas_mir::{Block, Cfg, Graph, Node, Terminator};
use rustc_hash::FxHashMap;

/// A condition and its value, if the only way into `block` is one side of a branch on it.
pub fn condition_on_entry(graph: &Graph, cfg: &Cfg, block: Block) -> Option<(Node, bool)> {
    let &[from] = cfg.predecessors(block) else { return None };
    let Terminator::Branch(condition, [if_true, _]) = &graph.blocks[from].terminator else { return None };
    Some((*condition, if_true.target == block))
}

struct Entry<K, V> {
    key: K,
    value: V,
    /// The index of the entry that this one hides.
    older: Option<usize>,
}

/// A table whose entries last while the walk is below the block that made them.
///
/// ```
/// use patas_passes::analysis::Scoped;
///
/// let mut known = Scoped::default();
/// known.enter(0);
/// known.insert("x", 1);
/// known.enter(1); // A block that the entry dominates.
/// known.insert("x", 2);
/// assert_eq!(known.get(&"x"), Some(&2));
/// known.enter(1); // Its sibling.
/// assert_eq!(known.get(&"x"), Some(&1));
/// ```
pub struct Scoped<K, V> {
    newest: FxHashMap<K, usize>,
    entries: Vec<Entry<K, V>>,
    /// How many entries there were when each open block was entered.
    scopes: Vec<usize>,
}

impl<K, V> Default for Scoped<K, V> {
    fn default() -> Self {
        Self { newest: FxHashMap::default(), entries: Vec::new(), scopes: Vec::new() }
    }
}

impl<K: Clone + Eq + Hash, V> Scoped<K, V> {
    /// Starts a block at this depth, and forgets what blocks that do not dominate it knew.
    pub fn enter(&mut self, depth: usize) {
        let kept = self.scopes.get(depth).copied().unwrap_or(self.entries.len());
        for entry in self.entries.drain(kept..).rev() {
            match entry.older {
                Some(older) => self.newest.insert(entry.key, older),
                None => self.newest.remove(&entry.key),
            };
        }
        self.scopes.truncate(depth);
        self.scopes.push(kept);
    }

    /// Hides any older value of the key, until the walk is no longer below the current block.
    pub fn insert(&mut self, key: K, value: V) {
        let older = self.newest.insert(key.clone(), self.entries.len());
        self.entries.push(Entry { key, value, older });
    }

    /// The newest value that is still in scope.
    pub fn get(&self, key: &K) -> Option<&V> {
        self.all(key).next()
    }

    /// Every value of the key, newest first.
    pub fn all<'a>(&'a self, key: &K) -> impl Iterator<Item = &'a V> + use<'a, K, V> {
        std::iter::successors(self.newest.get(key).copied(), |&index| self.entries[index].older)
            .map(|index| &self.entries[index].value)
    }
}
