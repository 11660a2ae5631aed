//! Functions that can be suspended and resumed, as generators and coroutines are.
//!
//! No tier knows of them. A suspension is a return that first copies the live registers to an environment, the
//! *saved frame*, and a resumption is a call that has that environment as its extra value:
//!
//! ```text
//!         JumpIfKind extra, !cell → start           a first call
//!         point = frame[0]; frame[0] = hole
//!         Switch point → one case for each suspension
//! case:   restore what the loop needs; Jump loop
//! start:  …
//! loop:   LoopHeader
//!         if point is a number: Switch point → restore the rest; point = hole; Jump next
//!         …
//!         frame[…] = each live register; frame[0] = its number; Return
//! next:   …
//! ```
//!
//! A loop has no way in but its header, so a resumption dispatches again at the header of each loop around its
//! suspension. Loops that never suspend pay nothing.

use std::ops::Range;

use cranelift_entity::EntityRef;
use patas_layout::{Kinds, Value};

use crate::{
    Builder, Bytecode, Constant, Instruction, Label, Liveness, Operand, Pc, Register, RegisterSet, TooLarge,
};

/// The register that holds the saved frame, from [`Assembler::open_saved_frame`](crate::Assembler) on.
pub const SAVED_FRAME: Register = Register::EXTRA;

/// The variable of a saved frame that holds the number of the suspension to go on from, counted from 0. It holds
/// the hole while the function runs, and once it has ended.
pub const RESUME_POINT: u16 = 0;

/// Where a function suspends.
pub(crate) struct Suspensions {
    /// The `NewEnvironment` that makes the saved frame, with room for only what the language reserves.
    pub opened_at: Pc,
    /// In order. Each is a `Move` of the value to return.
    pub places: Vec<Pc>,
}

struct Rewriter<'c> {
    old: &'c Bytecode,
    new: Builder,
    liveness: Liveness,
    places: &'c [Pc],
    /// For each suspension, the registers that it saves.
    saved: Vec<Vec<Register>>,
    /// For each suspension, the loops around it, from the outermost.
    loops: Vec<Vec<Range<Pc>>>,
    reserved: u16,
    point: Register,
    padding: Operand,
}

/// The registers that a resumption does not bring by itself.
fn to_save(live: &RegisterSet) -> Vec<Register> {
    live.iter().filter(|register| ![Register::CALLEE, SAVED_FRAME].contains(register)).collect()
}

/// For each of `places`, the loops around it.
fn loops_around(code: &Bytecode, places: &[Pc]) -> Vec<Vec<Range<Pc>>> {
    let (mut loops, mut open) = (code.loops().into_iter().peekable(), Vec::new());
    let around = |place: &Pc| {
        open.extend(std::iter::from_fn(|| loops.next_if(|extent| extent.start < *place)));
        open.retain(|extent| extent.contains(place));
        open.clone()
    };
    places.iter().map(around).collect()
}

impl Suspensions {
    /// Makes `code` save and restore its registers at each place.
    pub fn expand(&self, code: &Bytecode, padding: Operand) -> Result<Bytecode, TooLarge> {
        let Instruction::NewEnvironment { size: reserved, .. } = code.instructions[self.opened_at] else {
            unreachable!("the saved frame is made here")
        };
        let liveness = Liveness::new(code);
        let saved: Vec<_> = self.places.iter().map(|&place| to_save(&liveness.across(code, place))).collect();
        let size = usize::from(reserved) + saved.iter().map(Vec::len).max().unwrap_or(0);
        let size = u16::try_from(size).map_err(|_| TooLarge::Registers)?;
        let mut new = Builder::rewriting(code);
        let (point, loops, places) =
            (new.new_register()?, loops_around(code, &self.places), &self.places[..]);
        let mut rewriter =
            Rewriter { old: code, new, liveness, places, saved, loops, reserved, point, padding };

        rewriter.entry()?;
        for (pc, &instruction) in &code.instructions {
            rewriter.new.bind(Label::of(pc));
            rewriter.new.set_position(code.positions[pc]);
            match (instruction, self.places.binary_search(&pc)) {
                (Instruction::Move { src, .. }, Ok(number)) => rewriter.suspend(number, src)?,
                (Instruction::NewEnvironment { dst, parent, fill, .. }, _) if pc == self.opened_at => {
                    rewriter.new.emit(Instruction::NewEnvironment { dst, parent, fill, size });
                }
                (Instruction::LoopHeader {}, _) => rewriter.loop_header(pc)?,
                _ => _ = rewriter.new.emit(instruction),
            }
        }
        Ok(rewriter.new.finish_rewriting(code))
    }
}

impl Rewriter<'_> {
    fn scalar(&mut self, value: Value) -> Result<Operand, TooLarge> {
        self.new.release_to(self.point.index() + 1);
        self.new.constant_operand(Constant::Scalar(value))
    }

    fn set_point(&mut self, value: Value) -> Result<(), TooLarge> {
        let src = self.scalar(value)?;
        self.new.emit(Instruction::Move { dst: self.point, src });
        Ok(())
    }

    fn load(&mut self, dst: Register, index: u16) {
        self.new.emit(Instruction::LoadCaptured { dst, environment: SAVED_FRAME.into(), depth: 0, index });
    }

    fn store(&mut self, index: u16, value: Operand) {
        self.new.emit(Instruction::StoreCaptured { environment: SAVED_FRAME.into(), depth: 0, index, value });
    }

    fn jump_unless(&mut self, register: Register, kinds: Kinds, label: Label) {
        self.new.emit(Instruction::JumpIfKind {
            value: register.into(),
            kinds: !kinds,
            target: label.target(),
        });
    }

    fn entry(&mut self) -> Result<(), TooLarge> {
        let start = self.new.new_label();
        self.new.set_position(self.old.positions[Pc::new(0)]);
        self.jump_unless(SAVED_FRAME, Kinds::CELL, start);
        self.load(self.point, RESUME_POINT);
        let running = self.scalar(Value::HOLE)?;
        self.store(RESUME_POINT, running);
        self.dispatch(0..self.places.len(), 0, &[])?;
        self.new.bind(start);
        self.set_point(Value::HOLE)
    }

    fn suspend(&mut self, number: usize, value: Operand) -> Result<(), TooLarge> {
        for (register, index) in self.saved[number].clone().into_iter().zip(self.reserved..) {
            self.store(index, register.into());
        }
        let number = self.scalar(Value::int32(number as i32))?;
        self.store(RESUME_POINT, number);
        self.new.emit(Instruction::Return { value });
        Ok(())
    }

    /// The numbers of the suspensions in a loop.
    fn within(&self, extent: &Range<Pc>) -> Range<usize> {
        let first_from = |pc: Pc| self.places.partition_point(|&place| place < pc);
        first_from(extent.start)..first_from(extent.end)
    }

    fn loop_header(&mut self, header: Pc) -> Result<(), TooLarge> {
        self.new.emit(Instruction::LoopHeader {});
        let around_next = self.loops.get(self.places.partition_point(|&place| place < header));
        let mut around_next = around_next.into_iter().flatten().enumerate();
        let Some((depth, extent)) = around_next.find(|(_, extent)| extent.start == header) else {
            return Ok(());
        };
        let (numbers, live) = (self.within(extent), to_save(&self.liveness.before(self.old, header)));
        self.jump_unless(self.point, Kinds::INT32, Label::of(header.next()));
        self.dispatch(numbers, depth + 1, &live)
    }

    /// Sends each of these suspensions, which the point counts from 0, one loop further in than `depth`, or else
    /// to its own place. The registers in `restored` have their values already.
    fn dispatch(
        &mut self,
        numbers: Range<usize>,
        depth: usize,
        restored: &[Register],
    ) -> Result<(), TooLarge> {
        let cases: Vec<_> = numbers.clone().map(|_| self.new.new_label()).collect();
        if cases.len() > 1 {
            let table = self.new.table(&cases);
            self.new.emit(Instruction::Switch { value: self.point.into(), table });
        }
        for (number, case) in numbers.zip(cases) {
            self.new.bind(case);
            let (target, point) = match self.loops[number].get(depth) {
                Some(inner) => (inner.start, Value::int32((number - self.within(inner).start) as i32)),
                None => (self.places[number].next(), Value::HOLE),
            };
            for dst in to_save(&self.liveness.before(self.old, target)) {
                match self.saved[number].binary_search(&dst) {
                    _ if restored.binary_search(&dst).is_ok() => {}
                    Ok(index) => self.load(dst, self.reserved + index as u16),
                    // Only the other ways through the header read it.
                    Err(_) => _ = self.new.emit(Instruction::Move { dst, src: self.padding }),
                }
            }
            self.set_point(point)?;
            self.new.emit(Instruction::Jump { target: Label::of(target).target() });
        }
        Ok(())
    }
}
