//! What is kept of each compile, so that the hottest can be shown in full once it is known which they are.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use patas::Location;
use patas::bytecode::{Bytecode, Position};
use patas::heap::Survivors;
use patas::jit::Pedigree;
use patas::mir::{self, InlineId};
use patas::vm::{Code, Function};
use rustc_hash::FxHashMap;

/// About how much memory the entries may take.
const BUDGET_BYTES: usize = if usize::BITS == 64 { 768 << 20 } else { 192 << 20 };

/// A function that code was made from.
pub struct Original {
    pub start: Location,
    pub end: Position,
    pub bytecode: Arc<Bytecode>,
}

#[derive(Default)]
pub struct Entry {
    pub stages: Vec<(&'static str, Duration)>,
    pub remarks: Vec<(&'static str, Location, String)>,
    pub bytes: Vec<u8>,
    /// Its functions may have died. `None` if the code was not installed by a `Jit`.
    pub pedigree: Option<Pedigree>,
    /// By frame.
    pub originals: Vec<(Rc<Original>, Option<mir::Origin>)>,
}

impl Entry {
    fn is_optimised(&self) -> bool {
        self.pedigree.as_ref().is_some_and(|pedigree| pedigree.input.is_some())
    }

    fn rough_bytes(&self) -> usize {
        const PER_NODE: usize = 160;
        const PER_ROW: usize = 40;
        let module = self.pedigree.as_ref().and_then(|pedigree| Some(&pedigree.input.as_ref()?.module));
        let graphs = module
            .into_iter()
            .flat_map(|it| it.functions.values().flat_map(|it| &it.body).chain([&it.graph]));
        let rows = self.stages.len()
            + 3 * self.remarks.len()
            + self.pedigree.as_ref().map_or(0, |it| it.spans.len());
        self.bytes.len() + rows * PER_ROW + graphs.map(|graph| graph.nodes.len() * PER_NODE).sum::<usize>()
    }
}

#[derive(Default)]
pub struct Archive {
    /// By the index of the compile.
    entries: FxHashMap<usize, Entry>,
    /// Those indices, oldest first, with optimised code apart. The other is let go first.
    ages: [VecDeque<usize>; 2],
    bytes: usize,
    /// It holds the functions weakly.
    alive: FxHashMap<Function, Rc<Original>>,
}

impl Archive {
    pub fn fill(&mut self, entry: &mut Entry, code: Code) {
        (entry.bytes, entry.pedigree) = (code.bytes(), Pedigree::take(code));
        let inlined = entry.pedigree.iter().flat_map(|pedigree| {
            let frames = pedigree.frames.iter().filter(|&(id, _)| id != InlineId::OUTERMOST);
            frames.map(|(_, frame)| (pedigree.functions[frame.function], frame.caller))
        });
        let frames = [(code.function, None)].into_iter().chain(inlined);
        entry.originals = frames.map(|(function, caller)| (self.original(function), caller)).collect();
    }

    fn original(&mut self, function: Function) -> Rc<Original> {
        let new = || {
            let bytecode = function.body().expect("it has been compiled").bytecode.clone();
            Rc::new(Original { start: function.location(), end: function.declaration.source.end, bytecode })
        };
        self.alive.entry(function).or_insert_with(new).clone()
    }

    pub fn keep(&mut self, index: usize, entry: Entry) {
        self.bytes += entry.rough_bytes();
        self.ages[usize::from(entry.is_optimised())].push_back(index);
        self.entries.insert(index, entry);
        while self.bytes > BUDGET_BYTES {
            let oldest =
                self.ages.iter_mut().find_map(VecDeque::pop_front).expect("some entry has the bytes");
            self.bytes -= self.entries.remove(&oldest).map_or(0, |entry| entry.rough_bytes());
        }
    }

    pub fn take(&mut self, index: usize) -> Option<Entry> {
        self.entries.remove(&index)
    }

    /// By the address of its original, each function that is still alive.
    pub fn living(&self) -> FxHashMap<*const Original, Function> {
        self.alive.iter().map(|(&function, original)| (Rc::as_ptr(original), function)).collect()
    }

    pub fn sweep_weak(&mut self, survivors: &Survivors) {
        if survivors.is_major() {
            self.alive.retain(|&function, _| survivors.is_live(function));
        }
    }
}
