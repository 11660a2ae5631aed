//! Analyses that are kept from pass to pass.
//!
//! A pass that had to declare what it preserves could be wrong about it. So each result is kept with an exact
//! [`Outline`] of the part of the graph that it came from, and is handed out only while the graph still has
//! that outline.

use std::any::{Any, TypeId};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use patas_mir::{Cfg, Graph, Loops};
use rustc_hash::FxHashMap;

/// Facts about a graph that are worth keeping.
///
/// ```
/// use patas_mir::{Graph, Loops, Module, Type};
/// use patas_passes::{Analyses, Analysis, Depends};
///
/// struct LoopCount(usize);
///
/// impl Analysis for LoopCount {
///     const DEPENDS_ON: Depends = Depends::OnEdges;
///
///     fn compute(graph: &Graph, analyses: &mut Analyses) -> Self {
///         Self(analyses.get::<Loops>(graph).all.len())
///     }
/// }
///
/// let module = Module::standalone("spin", [Type::Bool], |mir, [again]| {
///     mir.while_loop([], |_, []| again, |_, []| []);
///     again
/// });
/// assert_eq!(Analyses::default().get::<LoopCount>(&module.graph).0, 1);
/// ```
pub trait Analysis: Any {
    /// The default is the safe answer.
    const DEPENDS_ON: Depends = Depends::OnEverything;

    /// Called when no kept result fits the graph. It may ask `analyses` for others, but not for itself.
    fn compute(graph: &Graph, analyses: &mut Analyses) -> Self;
}

/// Which edits make an [`Analysis`] stale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depends {
    /// Only on which blocks there are, and where their edges lead.
    OnEdges,
    /// On all that is in the blocks.
    OnEverything,
}

impl Analysis for Cfg {
    const DEPENDS_ON: Depends = Depends::OnEdges;

    fn compute(graph: &Graph, _: &mut Analyses) -> Self {
        Self::new(graph)
    }
}

impl Analysis for Loops {
    const DEPENDS_ON: Depends = Depends::OnEdges;

    fn compute(graph: &Graph, analyses: &mut Analyses) -> Self {
        Self::new(&analyses.get(graph))
    }
}

/// The latest result of each [`Analysis`]. A pass reaches it through
/// [`Context::analysis`](super::Context::analysis).
#[derive(Default)]
pub struct Analyses(FxHashMap<TypeId, (Outline, Rc<dyn Any>)>);

impl Analyses {
    /// The analysis of the graph as it is now.
    pub fn get<A: Analysis>(&mut self, graph: &Graph) -> Rc<A> {
        let (id, outline) = (TypeId::of::<A>(), Outline::of(graph, A::DEPENDS_ON));
        if self.0.get(&id).is_none_or(|(known, _)| *known != outline) {
            let fresh = Rc::new(A::compute(graph, self));
            self.0.insert(id, (outline, fresh));
        }
        self.0[&id].1.clone().downcast().expect("each analysis is kept under its own type")
    }
}

/// All the bytes that hashing part of a graph would take in. Unlike their hash, they cannot be equal by chance.
#[derive(Default, PartialEq, Eq)]
pub struct Outline(Vec<u8>);

impl Hasher for Outline {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("an outline is compared whole")
    }
}

impl Outline {
    pub(super) fn of(graph: &Graph, depends: Depends) -> Self {
        let mut outline = Self(Vec::with_capacity(graph.blocks.len() * 8));
        for block in graph.blocks.values() {
            let edges = block.terminator.edges();
            (edges.len() as u32).hash(&mut outline);
            edges.iter().for_each(|edge| edge.target.hash(&mut outline));
            if depends == Depends::OnEverything {
                block.hash(&mut outline);
                block
                    .parameters
                    .iter()
                    .chain(&block.nodes)
                    .for_each(|&node| graph.nodes[node].hash(&mut outline));
            }
        }
        if depends == Depends::OnEverything {
            graph.resume_points.values().for_each(|point| point.hash(&mut outline));
            graph.frames.values().for_each(|frame| frame.hash(&mut outline));
        }
        outline
    }
}
