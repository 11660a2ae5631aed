//! `Cfg` and `Loops` against their definitions, on every reducible graph that a seeded search turns up.

use std::collections::HashSet;

use patas_mir::{Block, Builder, Cfg, Convention, Edge, Graph, Loops, Terminator, Type};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

fn block(index: usize) -> Block {
    Block::from_u32(index as u32)
}

/// A graph in which each block goes to the blocks listed for it.
fn graph(successors: &[Vec<usize>]) -> Graph {
    let mut graph = Graph::new(Convention::Stub, None);
    let index = Builder::new(&mut graph, Graph::ENTRY).parameter(Type::Int32);
    (1..successors.len()).for_each(|_| _ = graph.new_block());
    for (data, targets) in
        graph.blocks.values_mut().zip(successors).filter(|(_, targets)| !targets.is_empty())
    {
        data.terminator =
            Terminator::Switch(index, targets.iter().map(|&to| Edge::from(block(to))).collect());
    }
    graph
}

fn reducible_graphs() -> Vec<Graph> {
    const BLOCKS: usize = 9;
    let rng = &mut SmallRng::seed_from_u64(0);
    let mut successors = |from: usize| -> Vec<_> {
        (0..rng.random_range(1..4)).map(|_| rng.random_range(1..BLOCKS.min(from + 3))).collect()
    };
    let graphs = (0..2000).map(|_| graph(&(0..BLOCKS).map(&mut successors).collect::<Vec<_>>()));
    let graphs: Vec<_> = graphs.filter(|graph| graph.verify().is_ok()).collect();
    assert!(graphs.len() > 500);
    graphs
}

/// The blocks that can be reached from `start` without entering `avoided`.
fn reachable(graph: &Graph, start: Block, avoided: Option<Block>) -> HashSet<Block> {
    let (mut seen, mut pending) = (HashSet::new(), vec![start]);
    while let Some(next) = pending.pop() {
        if Some(next) != avoided && seen.insert(next) {
            pending.extend(graph.blocks[next].terminator.edges().iter().map(|edge| edge.target));
        }
    }
    seen
}

#[test]
fn a_dominator_is_a_block_that_cannot_be_avoided() {
    for graph in reducible_graphs() {
        let cfg = Cfg::new(&graph);
        assert_eq!(
            cfg.order().iter().copied().collect::<HashSet<_>>(),
            reachable(&graph, Graph::ENTRY, None)
        );
        for &dominator in cfg.order() {
            let without = reachable(&graph, Graph::ENTRY, Some(dominator));
            for other in graph.blocks.keys() {
                assert_eq!(
                    cfg.dominates(dominator, other),
                    cfg.is_reachable(other) && !without.contains(&other)
                );
            }
        }
    }
}

#[test]
fn a_loop_is_what_reaches_a_back_edge_without_passing_the_header() {
    for graph in reducible_graphs() {
        let cfg = Cfg::new(&graph);
        let loops = Loops::new(&cfg);
        let order = loops.contiguous_order(&cfg);
        assert_eq!(order.len(), cfg.order().len());
        for &header in cfg.order() {
            let latches: HashSet<_> = cfg
                .predecessors(header)
                .iter()
                .copied()
                .filter(|&from| cfg.dominates(header, from))
                .collect();
            let found = loops.all.values().find(|it| it.header == header);
            assert_eq!(found.is_some(), !latches.is_empty());
            let Some(found) = found else { continue };
            let belongs =
                |&it: &Block| it == header || !reachable(&graph, it, Some(header)).is_disjoint(&latches);
            assert_eq!(found.blocks, cfg.order().iter().copied().filter(belongs).collect::<Vec<_>>());
            let start = order.iter().position(|&it| it == header).unwrap();
            assert!(order[start..][..found.blocks.len()].iter().all(belongs));
        }
    }
}

#[test]
fn inner_loops_come_first_and_only_a_single_way_in_is_a_preheader() {
    let cfg = Cfg::new(&graph(&[vec![1], vec![2, 2], vec![2, 3], vec![1, 4], vec![]]));
    let loops = Loops::new(&cfg);
    let [inner, outer] = loops.all.keys().collect::<Vec<_>>()[..] else { panic!("there are two loops") };
    assert_eq!(loops.around(block(2)).collect::<Vec<_>>(), [inner, outer]);
    assert_eq!((loops.preheader(&cfg, inner), loops.preheader(&cfg, outer)), (None, Some(Graph::ENTRY)));
}
