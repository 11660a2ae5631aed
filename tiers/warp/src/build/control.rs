//! Control flow: the walk over the bytecode, merges and loops.
//!
//! Jumps go forward, except to a loop header, so all ways into an instruction are known by the time the
//! walk gets there. A merge gets a parameter for each live register whose node differs among them. A loop
//! header gets one for each live register that the loop assigns.

use cranelift_entity::EntityRef;
use patas_bytecode::{Operand, Pc, Register, RegisterSet, TableId};
use patas_layout::Kinds;
use patas_mir::{Block, Edge, Node, Op, Terminator, Type};
use rustc_hash::FxHashMap;

use super::{Built, FunctionBuilder, Left};

/// An unfinished block that is waiting to go to some instruction, with the registers that are live there.
pub(super) struct Arrival {
    block: Block,
    values: Vec<Node>,
}

pub(super) struct OpenLoop {
    header: Block,
    carried: Vec<Register>,
}

/// The ends of several paths through one instruction, each with its result.
#[derive(Default)]
pub(super) struct Join(Vec<(Block, Node)>);

impl FunctionBuilder<'_> {
    /// Builds all that can be reached from `start`.
    ///
    /// If `start` is inside other loops, jumping back to their headers would give each a second way in. So
    /// the walk first finishes the current iteration of the innermost, and then starts over at that loop's
    /// header to build it whole; and so on outward.
    pub(super) fn walk_from(&mut self, start: Pc) {
        self.arrive_at(start);
        let enclosing = self.loops.iter().filter(|extent| extent.start < start && start < extent.end);
        let mut from = start;
        for extent in enclosing.rev().cloned().collect::<Vec<_>>() {
            self.walk(from, extent.end);
            from = extent.start;
        }
        self.walk(from, self.code.instructions.next_key());
    }

    fn walk(&mut self, from: Pc, to: Pc) {
        self.open_loops.clear();
        let mut is_open = false;
        for pc in (from.index()..to.index()).map(Pc::new) {
            self.move_to(pc);
            if self.arrivals.contains_key(&pc) {
                if is_open {
                    self.arrive_at(pc);
                }
                self.merge();
                is_open = true;
            }
            is_open = is_open && self.instruction().is_ok();
        }
        debug_assert!(!is_open, "a loop and a function both end with a jump");
    }

    /// Leaves the current block unfinished until the walk gets to `target`.
    fn arrive_at(&mut self, target: Pc) {
        let values =
            self.liveness.before(self.code, target).iter().map(|register| self.held_in(register)).collect();
        self.arrivals.entry(target).or_default().push(Arrival { block: self.mir.block, values });
    }

    // ANCHOR: merge
    fn merge(&mut self) {
        let arrivals = self.arrivals.remove(&self.pc).expect("something has arrived");
        let first = &arrivals[0];
        self.mir.block = if arrivals.len() == 1 { first.block } else { self.mir.graph.new_block() };
        let mut differing = Vec::new();
        for (index, register) in self.liveness.before(self.code, self.pc).iter().enumerate() {
            let agree = arrivals.iter().all(|arrival| arrival.values[index] == first.values[index]);
            differing.extend((!agree).then_some(index));
            self.registers[register.index()] =
                Some(if agree { first.values[index] } else { self.parameter() });
        }
        if arrivals.len() > 1 {
            let edges = arrivals
                .iter()
                .map(|it| (it.block, differing.iter().map(|&index| it.values[index]).collect()));
            self.jump_here(edges);
        }
    }
    // ANCHOR_END: merge

    /// Ends each of these blocks with a jump to the current one, which is cold if they all are.
    pub(super) fn jump_here(&mut self, edges: impl IntoIterator<Item = (Block, Vec<Node>)>) {
        let (target, blocks) = (self.mir.block, &mut self.mir.graph.blocks);
        blocks[target].cold = true;
        for (from, arguments) in edges {
            blocks[from].terminator = Terminator::Jump(Edge { target, arguments });
            blocks[target].cold &= blocks[from].cold;
        }
    }

    fn parameter(&mut self) -> Node {
        let parameter = self.mir.parameter(Type::Boxed);
        self.mir.graph.nodes[parameter].distrusted = self.is_distrusted();
        parameter
    }

    pub(super) fn loop_header(&mut self) -> Built<()> {
        let extent = &self.loops[self.loops.partition_point(|extent| extent.start < self.pc)];
        let mut assigned = RegisterSet::new(self.code);
        let instructions =
            &self.code.instructions.as_values_slice()[extent.start.index()..extent.end.index()];
        instructions.iter().filter_map(|instruction| instruction.dst()).for_each(|dst| assigned.insert(dst));
        let live = self.liveness.before(self.code, self.pc);
        let carried: Vec<_> = live.iter().filter(|&register| assigned.contains(register)).collect();

        self.emit(Op::Checkpoint, &[]);
        let header = self.mir.graph.new_block();
        let open = OpenLoop { header, carried };
        self.jump_to_header(&open);
        self.mir.block = header;
        open.carried.iter().for_each(|register| self.registers[register.index()] = Some(self.parameter()));
        self.open_loops.insert(self.pc, open);
        self.move_to(self.pc);
        self.emit(Op::GuardInterrupt, &[]);
        self.count_iteration();
        Ok(())
    }

    fn jump_to_header(&mut self, open: &OpenLoop) {
        let arguments: Vec<_> = open.carried.iter().map(|&register| self.held_in(register)).collect();
        self.mir.jump(open.header, &arguments);
    }

    pub(super) fn jump(&mut self, target: Pc) -> Built<()> {
        match self.open_loops.remove(&target) {
            Some(open) => {
                self.jump_to_header(&open);
                self.open_loops.insert(target, open);
            }
            None => self.arrive_at(target),
        }
        Err(Left)
    }

    /// Ends the block with a branch. The blocks for true and for false are as cold as this one.
    pub(super) fn branch(&mut self, condition: Node) -> [Block; 2] {
        let cold = self.mir.graph.blocks[self.mir.block].cold;
        let blocks = self.mir.branch(condition);
        blocks.iter().for_each(|&block| self.mir.graph.blocks[block].cold = cold);
        blocks
    }

    pub(super) fn jump_if(&mut self, condition: Node, when: bool, target: Pc) -> Built<()> {
        // The instruction that follows goes first, so that blocks come out in the order of the source.
        let skips = if when { self.emit(Op::Not, &[condition]) } else { condition };
        let [next, taken] = self.branch(skips);
        self.mir.block = taken;
        self.arrive_at(target);
        self.mir.block = next;
        Ok(())
    }

    pub(super) fn switch(&mut self, value: Operand, table: TableId) -> Built<()> {
        let is_int32 = self.has_kind(value, Kinds::INT32);
        let [dispatch, other] = self.branch(is_int32);
        self.mir.block = other;
        self.mark_cold(other);
        self.arrive_at(self.pc.next());

        let mut blocks: FxHashMap<Pc, Block> = FxHashMap::default();
        let targets = self.code.tables[table].iter().copied().chain([self.pc.next()]);
        let edges = targets.map(|target| {
            Edge::from(*blocks.entry(target).or_insert_with(|| {
                self.mir.block = self.mir.graph.new_block();
                self.arrive_at(target);
                self.mir.block
            }))
        });
        let edges = edges.collect();
        self.mir.block = dispatch;
        let value = self.read(value);
        let case = self.emit(Op::Assume(Type::Int32), &[value]);
        self.mir.terminate(Terminator::Switch(case, edges));
        Err(Left)
    }

    /// Adds the current block to `join`, if control got to its end.
    pub(super) fn add_to(&mut self, join: &mut Join, result: Built) {
        join.0.extend(result.ok().map(|result| (self.mir.block, result)));
    }

    /// Goes on where the paths of `join` meet, and gives their result. All results must have one type.
    pub(super) fn join(&mut self, join: Join) -> Built {
        let &(block, result) = join.0.first().ok_or(Left)?;
        if join.0.len() == 1 {
            self.mir.block = block;
            return Ok(result);
        }
        self.mir.block = self.mir.graph.new_block();
        self.jump_here(join.0.into_iter().map(|(block, result)| (block, vec![result])));
        Ok(self.mir.parameter(self.mir.graph.ty(result)))
    }
}
