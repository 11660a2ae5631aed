//! Exits that name new cells. Each gets resume points of its own, which capture the cells as they are just then.
//!
//! That goes for the callers' frames too: an inlined call may have changed a cell that its caller holds.

use std::rc::Rc;

use patas_mir::{Exit, Node, Op, ResumeId, ResumePoint};
use rustc_hash::FxHashMap;

use super::cells::CellId;
use super::walk::{Path, Walk};

/// The descriptions for one exit.
type Described = FxHashMap<CellId, Node>;

/// A resume point's copy, and the nodes that stand in it and in its parents for the cells that they name.
#[derive(Clone)]
pub(super) struct PointCopy {
    id: ResumeId,
    captured: Vec<Node>,
    /// If it was made as a whole exit, how often the path's cells had changed by then.
    changes: Option<usize>,
}

impl Walk<'_> {
    pub(super) fn describe_exit(&mut self, path: &mut Path, node: Node) {
        let Some(exit) = self.graph.nodes[node].exit.filter(|_| !path.cells.is_empty()) else { return };
        let resume = match path.resume_points.get(&exit.resume) {
            Some(copy) if copy.changes == Some(path.cells.changes()) => copy.id,
            _ => self.describe_frames(path, exit.resume),
        };
        self.graph.nodes[node].exit = Some(Exit { resume, ..exit });
    }

    fn describe_frames(&mut self, path: &mut Path, innermost: ResumeId) -> ResumeId {
        let roots = self.cells_named_by(innermost);
        if roots.is_empty() {
            return innermost;
        }
        let mut described = Described::default();
        for cell in self.virtual_within_limit(path, &roots) {
            described.insert(cell, self.describe(path, cell, &described));
        }
        // A bailout does its own boxing.
        let node_for = |cell: &CellId| path.cells.address(*cell).unwrap_or_else(|| described[cell]);

        // Outer frames that name no cell, or only cells that are as they were, need no new copy.
        let (mut stale, mut parent) = (Vec::new(), Some(innermost));
        while let Some(old) = parent {
            let captured: Vec<_> = self.named_by[&old].iter().map(node_for).collect();
            let copy = path.resume_points.get(&old).filter(|copy| copy.captured == captured);
            if captured.is_empty() || copy.is_some() {
                parent = Some(copy.map_or(old, |copy| copy.id));
                break;
            }
            stale.push((old, captured));
            parent = self.graph.resume_points[old].parent;
        }
        for (old, captured) in stale.into_iter().rev() {
            // Its other values are brought up to date when the walk is over.
            let mut point = ResumePoint { parent, ..self.graph.resume_points[old].clone() };
            for (_, value) in &mut point.values {
                *value = self.value(*value).cell().as_ref().map_or(*value, node_for);
            }
            let id = self.graph.resume_points.push(point);
            let changes = (old == innermost).then(|| path.cells.changes());
            path.resume_points.insert(old, PointCopy { id, captured, changes });
            parent = Some(id);
        }
        parent.expect("an exit has a resume point")
    }

    /// The cells that a resume point and its parents name. Many exits share each, so the answers are kept.
    fn cells_named_by(&mut self, innermost: ResumeId) -> Rc<[CellId]> {
        let chain = std::iter::successors(Some(innermost), |&id| self.graph.resume_points[id].parent);
        let unknown: Vec<_> = chain.take_while(|id| !self.named_by.contains_key(id)).collect();
        for id in unknown.into_iter().rev() {
            let point = &self.graph.resume_points[id];
            let outer = point.parent.iter().flat_map(|parent| self.named_by[parent].iter().copied());
            let own = point.values.iter().filter_map(|&(_, value)| self.value(value).cell());
            let cells = own.chain(outer).collect();
            self.named_by.insert(id, cells);
        }
        self.named_by[&innermost].clone()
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
}
