//! Exits that name new cells. Each gets resume points of its own, which capture the cells as they are just then.
//!
//! That goes for the callers' frames too: an inlined call may have changed a cell that its caller holds.

use patas_mir::{Node, Op, ResumeId, ResumePoint};
use rustc_hash::FxHashMap;

use super::cells::{CellId, Value};
use super::walk::{Path, Walk};

/// The descriptions for one exit.
type Described = FxHashMap<CellId, Node>;

impl Walk<'_> {
    pub(super) fn describe_exit(&mut self, path: &mut Path, node: Node) {
        let Some(mut exit) = self.graph.nodes[node].exit.filter(|_| !path.cells.is_empty()) else { return };
        let roots: Vec<_> =
            self.graph.resume_values(node).filter_map(|value| self.value(value).cell()).collect();
        if roots.is_empty() {
            return;
        }
        let mut described = Described::default();
        for cell in self.virtual_within_limit(path, &roots) {
            described.insert(cell, self.describe(path, cell, &described));
        }
        let chain = std::iter::successors(Some(exit.resume), |&id| self.graph.resume_points[id].parent);
        let mut parent = None;
        for old in chain.collect::<Vec<_>>().into_iter().rev() {
            exit.resume = self.resume_point(path, old, parent, &described);
            parent = Some(exit.resume);
        }
        self.graph.nodes[node].exit = Some(exit);
    }

    fn describe(&mut self, path: &mut Path, cell: CellId, described: &Described) -> Node {
        let mut operands = vec![self.identity(cell)];
        for word in path.cells.words(cell).to_vec() {
            operands.push(match path.cells.as_virtual(word.value) {
                Some(held) => {
                    // In a ring, the held cell's description is still to come.
                    let content =
                        described.get(&held.cell).copied().unwrap_or_else(|| self.identity(held.cell));
                    if held.boxed { self.boxed(path, cell, content) } else { content }
                }
                None => self.plain(path, word.value),
            });
        }
        if let Some(&last) =
            path.descriptions.get(&cell).filter(|&&last| self.graph.operands(last) == operands)
        {
            return last;
        }
        let description = self.emit(path, cell, Op::Describe, &operands);
        path.descriptions.insert(cell, description);
        description
    }

    fn identity(&mut self, cell: CellId) -> Node {
        let origin = self.origin_of(cell);
        let new = || self.graph.new_node(Op::Virtual(cell.kind, cell.ty), &[], origin, None);
        *self.identities.entry(cell).or_insert_with(new)
    }

    /// `old` with its cells as they now are. Its other values are brought up to date when the walk is over.
    fn resume_point(
        &mut self,
        path: &mut Path,
        old: ResumeId,
        parent: Option<ResumeId>,
        described: &Described,
    ) -> ResumeId {
        let mut point = ResumePoint { parent, ..self.graph.resume_points[old].clone() };
        for (_, value) in &mut point.values {
            if let Value::Cell(reference) = self.value(*value) {
                // A bailout does its own boxing.
                *value = path.cells.address(reference.cell).unwrap_or_else(|| described[&reference.cell]);
            }
        }
        let last = path.resume_points.entry(old).or_insert(old);
        if self.graph.resume_points[*last] != point {
            *last = self.graph.resume_points.push(point);
        }
        *last
    }
}
