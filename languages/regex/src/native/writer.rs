//! The shape of a pattern's function: how it starts, backtracks, loops and pauses.
//!
//! ```text
//! entry ─▶ dispatch ─▶ attempt ─▶ @0 ─▶ @1 ─▶ … ─▶ found
//!           ▲  ▲ └───────── other cases ───▲  │
//!           │  └─────────── loop back ────────┤
//!           └────────────── backtrack ────────┘
//! ```
//!
//! Backtracking enters a pattern's loops in the middle, and MIR must be reducible. So those loops go round through the
//! dispatch too, which is also the one place that has to check the fuel. Only scans have loops of their own.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};
use patas_mir::{
    Block, Builder, Condition, Constant, Convention, Edge, Graph, Module, Node, Scalar, Terminator, Type,
};

use super::memory::{self, Case, Slot};
use super::outlook::{self, Outlook};
use super::run::Companions;
use super::sets::Tables;
use super::shorthand::edge;
use crate::Regex;
use crate::program::{Group, GroupRange, Inst, Label, Width};
use crate::search::{UNSET, WORK_BETWEEN_POLLS};

/// The variables that are not in memory.
#[derive(Clone, Copy)]
pub struct State {
    pub position: Node,
    pub top: Node,
    pub fuel: Node,
    /// Whether no path to here has pushed anything or come through another case. Then to fail is to end the attempt.
    pub is_direct: bool,
}

pub struct Writer<'a> {
    pub regex: &'a Regex,
    pub width: Width,
    pub mir: Builder<'a>,
    pub state: State,
    pub outlooks: SecondaryMap<Label, Outlook>,
    pub tables: Tables,
    pub length: Node,
    pub input: Node,
    pub memory: Node,
    /// The owner that raw loads ask for. Nothing can collect while this code runs.
    pub no_cell: Node,
    /// Each takes a case, a position, a top and fuel.
    dispatch: Block,
    pause: Block,
    /// The last block of the dispatch.
    dispatch_end: Block,
    /// It takes a top and fuel.
    backtrack: Block,
    /// It takes fuel.
    give_up: Block,
    /// As the dispatch leaves it.
    resumed: State,
    cases: PrimaryMap<Case, Edge>,
    /// Each takes a state.
    labels: SecondaryMap<Label, PackedOption<Block>>,
    indirect: EntitySet<Label>,
    /// The instructions that a branch names, and those of them that a later one names.
    pub targets: EntitySet<Label>,
    heads: EntitySet<Label>,
    loops: SecondaryMap<Label, Option<Case>>,
    reserve: usize,
}

/// A function of the input's address, its length and the [memory](memory).
pub fn write(regex: &Regex, width: Width) -> (Module, Companions) {
    let mut graph = Graph::new(Convention::Standalone, None);
    let mut writer = Writer::new(regex, width, Builder::new(&mut graph, Graph::ENTRY));
    writer.enter();
    writer.attempt();
    let mut label = Label::new(0);
    while regex.code.is_valid(label) {
        writer.arrive_at(label);
        label = writer.instruction(label);
    }
    writer.finish();
    let Writer { mut tables, reserve, .. } = writer;
    let externals = std::mem::take(&mut tables.externals);
    (Module { externals, ..Module::new(graph) }, Companions { tables, reserve })
}

impl<'a> Writer<'a> {
    fn new(regex: &'a Regex, width: Width, mut mir: Builder<'a>) -> Self {
        let [input, length, memory] = [Type::Pointer, Type::Int32, Type::Pointer].map(|ty| mir.parameter(ty));
        let [dispatch, pause, backtrack, give_up] = [(); 4].map(|()| mir.graph.new_block());
        mir.graph.blocks[pause].cold = true;
        let (mut targets, mut heads) = (EntitySet::new(), EntitySet::new());
        for (label, inst) in regex.code.iter() {
            targets.extend(inst.target());
            heads.extend(inst.target().filter(|target| target.index() <= label.index()));
        }
        let state = State { position: length, top: length, fuel: length, is_direct: false };
        Self {
            regex,
            width,
            no_cell: mir.constant(Constant::Null),
            mir,
            state,
            outlooks: outlook::find(regex, width),
            tables: Tables::default(),
            length,
            input,
            memory,
            dispatch,
            dispatch_end: dispatch,
            pause,
            backtrack,
            give_up,
            resumed: state,
            cases: PrimaryMap::new(),
            labels: SecondaryMap::new(),
            indirect: EntitySet::new(),
            targets,
            heads,
            loops: SecondaryMap::new(),
            reserve: 0,
        }
    }

    /// Writes the entry, and the dispatch but for its switch.
    fn enter(&mut self) {
        let [case, position] = [Slot::Case, Slot::Position].map(|slot| self.load_slot(slot));
        let resume = self.aside(|this| {
            let [top, fuel] = [Slot::Top, Slot::Fuel].map(|slot| this.load_slot(slot));
            this.mir.jump(this.dispatch, &[case, position, top, fuel]);
        });
        let is_start = self.compare_with(case, Condition::Equal, Case::START.as_u32() as i32);
        self.leave_unless(is_start, &resume);
        let bottom = memory::bottom(self.regex);
        let first =
            [UNSET as usize, Case::NEXT_ATTEMPT.index(), Case::ATTEMPT.index(), bottom, WORK_BETWEEN_POLLS];
        let [unset, next_attempt, attempt, top, fuel] = first.map(|word| self.mir.int32(word as i32));
        // The others are written before anything can read them.
        let mut groups =
            GroupRange(Group(1), Group(self.regex.groups() as u32)).registers().collect::<Vec<_>>();
        groups.retain(|&it| {
            !self.regex.code.values().any(|inst| matches!(*inst, Inst::MarkForGood(own) if own == it))
        });
        groups.into_iter().for_each(|register| self.store(memory::index_of(register), unset));
        self.store(bottom - 1, next_attempt);
        self.mir.jump(self.dispatch, &[attempt, position, top, fuel]);

        let saved = self.start(self.pause);
        self.return_with(memory::PAUSED, saved);

        let [case, position, top, fuel] = self.start(self.dispatch);
        let fuel = self.add(fuel, -1);
        let is_empty = self.compare_with(fuel, Condition::Less, 0);
        self.leave_if(is_empty, &edge(self.pause, [case, position, top, fuel]));
        self.mir.terminate(Terminator::Switch(case, Vec::new()));
        (self.dispatch_end, self.resumed) = (self.mir.block, State { position, top, fuel, is_direct: false });
    }

    /// Writes the first three cases, and goes on where an attempt has a position that is worth trying.
    fn attempt(&mut self) {
        let (scan, not_found) = (self.mir.graph.new_block(), self.mir.graph.new_block());
        let State { position, top, fuel, .. } = self.resumed;
        let [next_attempt, backtrack] = [self.mir.graph.new_block(), self.backtrack];
        for case in [edge(scan, [position, fuel]), next_attempt.into(), edge(backtrack, [top, fuel])] {
            self.cases.push(case);
        }
        let bottom = memory::bottom(self.regex) as i32;
        let try_next = |this: &mut Self, fuel, may_pause: bool| {
            if this.regex.has_one_attempt() {
                return this.mir.jump(not_found, &[]);
            }
            let tried = this.load_slot(Slot::Tried);
            let position = this.add(tried, 1);
            if may_pause {
                let [case, top] = [Case::ATTEMPT.index() as i32, bottom].map(|it| this.mir.int32(it));
                let is_empty = this.compare_with(fuel, Condition::Less, 0);
                this.leave_if(is_empty, &edge(this.pause, [case, position, top, fuel]));
            }
            this.mir.jump(scan, &[position, fuel]);
        };
        self.mir.block = next_attempt;
        try_next(self, fuel, false);
        let [fuel] = self.start(self.give_up);
        let fuel = self.add(fuel, -1);
        try_next(self, fuel, true);

        self.mir.block = not_found;
        self.return_status(memory::NOT_FOUND);

        let [position, fuel] = self.start(scan);
        self.state = State { position, top: self.mir.int32(bottom), fuel, is_direct: true };
        if !self.regex.has_one_attempt() {
            let outlook = self.outlooks[Label::new(0)];
            let is_inside = self.mir.compare(
                position,
                if outlook.end { Condition::LessOrEqual } else { Condition::Less },
                self.length,
            );
            self.leave_unless(is_inside, &not_found.into());
            let skip = self.aside(|this| {
                let next = this.add(position, 1);
                this.mir.jump(scan, &[next, fuel]);
            });
            if outlook.end {
                self.require_outlook(outlook, &skip);
            } else {
                self.require_unit(position, &outlook.units(), &skip);
            }
            if self.meets_pairs() {
                let is_whole = self.mir.graph.new_block();
                self.require_split_pair(position, &is_whole.into());
                self.go(&skip);
                self.mir.block = is_whole;
            }
            self.store_slot(Slot::Tried, position);
        }
        self.store(memory::index_of(Group::WHOLE_MATCH.start()), position);
    }

    fn finish(&mut self) {
        let [top, fuel] = self.start(self.backtrack);
        self.state.top = top;
        let [case, value] = [(); 2].map(|()| self.pop());
        self.mir.jump(self.dispatch, &[case, value, self.state.top, fuel]);
        if let Terminator::Switch(_, edges) = &mut self.mir.graph.blocks[self.dispatch_end].terminator {
            edges.extend(self.cases.values().cloned());
        }
    }

    /// Where to go if the match cannot go on from here.
    pub fn failure(&self) -> Edge {
        let State { top, fuel, is_direct, .. } = self.state;
        if is_direct { edge(self.give_up, [fuel]) } else { edge(self.backtrack, [top, fuel]) }
    }

    /// The way to a later instruction, with the current state.
    pub fn edge_to(&mut self, label: Label) -> Edge {
        let State { position, top, fuel, is_direct } = self.state;
        if !is_direct {
            self.indirect.insert(label);
        }
        let block = self.labels[label].expand().unwrap_or_else(|| self.mir.graph.new_block());
        self.labels[label] = block.into();
        edge(block, [position, top, fuel])
    }

    fn arrive_at(&mut self, label: Label) {
        if self.heads.contains(label) {
            self.loops[label] = Some(self.case_at(label));
        }
        if self.labels[label].is_some() {
            let way = self.edge_to(label);
            self.mir.terminate(Terminator::Jump(way.clone()));
            let [position, top, fuel] = self.start(way.target);
            self.state = State { position, top, fuel, is_direct: !self.indirect.contains(label) };
        }
    }

    /// Goes back to an earlier instruction.
    pub fn loop_back(&mut self, head: Label) {
        let case = self.loops[head].expect("it was known for the head of a loop");
        let State { position, top, fuel, .. } = self.state;
        let state = [self.mir.int32(case.index() as i32), position, top, fuel];
        let limit = self.load_slot(Slot::Limit);
        let is_full = self.mir.compare(top, Condition::Greater, limit);
        self.leave_if(is_full, &edge(self.pause, state));
        self.go(&edge(self.dispatch, state));
    }

    /// A case whose code `write` fills and ends. The value of its entry is in the position.
    pub fn case(&mut self, write: impl FnOnce(&mut Self)) -> Case {
        let way = self.aside(|this| {
            this.state = this.resumed;
            write(this);
        });
        self.cases.push(way)
    }

    /// A case that goes on at a later instruction.
    pub fn case_at(&mut self, label: Label) -> Case {
        let state = std::mem::replace(&mut self.state, self.resumed);
        let way = self.edge_to(label);
        self.state = state;
        self.cases.push(way)
    }

    /// Has the caller compare the back reference at `label`.
    pub fn ask_caller(&mut self, label: Label) {
        let case = self.case_at(label.next());
        let State { position, top, fuel, .. } = self.state;
        let state = [self.mir.int32(case.index() as i32), position, top, fuel];
        self.return_with(label.index() as i32, state);
    }

    fn return_with(&mut self, status: i32, state: [Node; 4]) {
        SAVED.into_iter().zip(state).for_each(|(slot, value)| self.store_slot(slot, value));
        self.return_status(status);
    }

    /// What is written next is never reached.
    pub fn return_status(&mut self, status: i32) {
        let status = self.mir.int32(status);
        self.mir.ret(status);
        self.mir.block = self.mir.graph.new_block();
    }

    /// Leaves an entry for `case`, which gets the last value as its position and must pop the others.
    pub fn push(&mut self, values: &[Node], case: Case) {
        let case = self.mir.int32(case.index() as i32);
        for &value in values.iter().chain([&case]) {
            self.store_at(self.state.top, value);
            self.state.top = self.add(self.state.top, 1);
            self.reserve += 1;
        }
        self.state.is_direct = false;
    }

    pub fn pop(&mut self) -> Node {
        self.state.top = self.add(self.state.top, -1);
        self.read(Scalar::I32, self.memory, self.state.top)
    }
}

const SAVED: [Slot; 4] = [Slot::Case, Slot::Position, Slot::Top, Slot::Fuel];
