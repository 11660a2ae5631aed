//! Turns moves that happen all at once into moves that happen one by one.

use patas::backend::regalloc2::{Allocation, Edit, ProgPoint, RegClass};

use super::Layout;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Move {
    pub class: RegClass,
    pub from: Allocation,
    pub to: Allocation,
}

impl Layout<'_> {
    pub(super) fn in_sequence(&mut self, point: ProgPoint, moves: &[Move]) -> Vec<(ProgPoint, Edit)> {
        let mut pending: Vec<_> = moves.iter().copied().filter(|it| it.from != it.to).collect();
        let mut edits = Vec::new();
        while let Some(&first) = pending.first() {
            let ready = pending.iter().position(|it| pending.iter().all(|other| other.from != it.to));
            let Move { class, from, to } = ready.map_or(first, |index| pending.remove(index));
            let scratch =
                self.machine.scratch_by_class[class as usize].expect("each class has a scratch register");
            // If none is ready, only cycles are left. Setting one source aside opens its cycle.
            let to = if ready.is_some() { to } else { self.parking(scratch) };
            if ready.is_none() {
                pending[0].from = to;
            }
            let between = (from.is_stack() && to.is_stack()).then(|| Allocation::reg(scratch));
            let route: Vec<_> = [from].into_iter().chain(between).chain([to]).collect();
            edits.extend(route.windows(2).map(|hop| (point, Edit::Move { from: hop[0], to: hop[1] })));
        }
        edits
    }
}
