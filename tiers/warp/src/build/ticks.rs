//! Counting calls and loop iterations, for code that has a better tier above it.
//!
//! A call finishes in the code that it began in, unless it is in a loop for which better code is ready. Then it
//! bails out at the loop's header, where the interpreter enters that code.

use cranelift_entity::EntityRef;
use patas_bytecode::Pc;
use patas_heap::Cell;
use patas_mir::{
    Barrier, Checks, Condition, Constant, Effects, Field, Heap, IntOp, Node, Op, Reason, Storage, Type,
};
use patas_vm::{Function, FunctionData, TierId};

use super::FunctionBuilder;

const BUDGET: &Field = &counter("budget", FunctionData::BUDGET_OFFSET);
const OPTIMISED_ENTRIES: &Field = &counter("optimised_entries", FunctionData::OPTIMISED_ENTRIES_OFFSET);

const fn counter(name: &'static str, offset: usize) -> Field {
    Field { name, offset, storage: Storage::Count, heap: Heap::COUNTERS }
}

const CLIMBS: Effects = Effects::ALLOCATES.writing(Heap::COUNTERS).pin();

patas_vm::helper! {
    static CLIMB: CLIMBS => fn climb(vm, function: Cell) -> () {
        vm.climb(as_function(function), None);
    }

    /// Whether code of `tier` is still the best for this loop.
    static CLIMB_IN_LOOP: CLIMBS => fn climb_in_loop(vm, function: Cell, header: u32, tier: u32) -> bool {
        let best = vm.climb(as_function(function), Some(Pc::new(header as usize)));
        best <= TierId::from_u32(tier)
    }
}

fn as_function(cell: Cell) -> Function {
    Function::downcast(cell).expect("the builder passes the cell of the compiled function")
}

impl FunctionBuilder<'_> {
    pub(super) fn count_entry(&mut self) {
        if self.counting_tier.is_some() {
            let function = self.own_cell();
            self.add_to_counter(function, OPTIMISED_ENTRIES, 1);
            self.tick(function, |this| _ = this.emit(Op::CallHelper(&CLIMB), &[function]));
        }
    }

    pub(super) fn count_iteration(&mut self) {
        let Some(tier) = self.counting_tier else { return };
        let function = self.own_cell();
        self.tick(function, |this| {
            let [header, tier] = [this.pc.index(), tier.index()].map(|it| this.mir.int32(it as i32));
            let is_best = this.emit(Op::CallHelper(&CLIMB_IN_LOOP), &[function, header, tier]);
            this.emit(Op::Guard(Reason::Outgrown), &[is_best, is_best]);
        });
    }

    /// Takes one from the budget, and does `spent` in a cold block if there was none.
    fn tick(&mut self, function: Node, spent: impl FnOnce(&mut Self)) {
        let (left, zero) = (self.add_to_counter(function, BUDGET, -1), self.mir.int32(0));
        let is_spent = self.emit(Op::CompareInt(Condition::Less), &[left, zero]);
        let [cold, usual] = self.branch(is_spent);
        self.mir.block = cold;
        self.mark_cold(cold);
        spent(self);
        self.mir.block = self.mir.graph.new_block();
        self.jump_here([(usual, Vec::new()), (cold, Vec::new())]);
    }

    fn add_to_counter(&mut self, function: Node, counter: &'static Field, step: i32) -> Node {
        let (before, step) = (self.emit(Op::Load(counter), &[function]), self.mir.int32(step));
        let after = self.emit(Op::Int(IntOp::Add, Checks::empty()), &[before, step]);
        self.emit(Op::Store(counter, Barrier::Omitted), &[function, after]);
        after
    }

    fn own_cell(&mut self) -> Node {
        self.mir.constant(Constant::External(Type::Cell, self.feedback.functions[self.function].cell))
    }
}
