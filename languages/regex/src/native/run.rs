//! Calls a pattern's machine code, and does what it pauses for.

use std::ops::ControlFlow;

use cranelift_entity::EntityRef;
use patas_layout::Value;

use super::MachineCode;
use super::memory::{self, Case, FIRST_REGISTER, Slot};
use super::sets::Tables;
use crate::program::{Inst, Label};
use crate::search::WORK_BETWEEN_POLLS;
use crate::subject::Subject;
use crate::{Captures, Stop, Unit};

/// What an idle matcher keeps of the memory.
const RETAINED_WORDS: usize = 1 << 14;

/// What the code relies on besides its arguments.
pub struct Companions {
    pub tables: Tables,
    /// The most words that it pushes between two checks of the stack.
    pub reserve: usize,
}

pub struct Compiled {
    code: MachineCode,
    companions: Companions,
}

impl Compiled {
    /// Positions, and sums of two, must fit an int32.
    pub const LONGEST_INPUT: usize = (1 << 30) - 1;

    /// `code` must be that of the module which came with `companions`.
    pub(super) fn new(code: MachineCode, companions: Companions) -> Self {
        Self { code, companions }
    }

    pub fn bytes(&self) -> usize {
        self.code.bytes + self.companions.tables.bytes()
    }

    /// This must be the code of the subject's pattern and width. `start` is at most the length.
    #[inline]
    pub fn first_match<U: Unit>(
        &self,
        subject: Subject<U>,
        start: usize,
        (memory, most_bytes): (&mut Vec<u32>, usize),
        poll: &mut dyn FnMut() -> ControlFlow<()>,
    ) -> Result<bool, Stop> {
        let Subject { regex, input } = subject;
        let (bottom, reserve) = (memory::bottom(regex), self.companions.reserve);
        if memory.len() < bottom + reserve {
            memory.resize(bottom + reserve, 0);
        }
        memory[Slot::Case as usize] = Case::START.as_u32();
        memory[Slot::Position as usize] = start as u32;
        let outcome = loop {
            memory[Slot::Limit as usize] = (memory.len() - reserve) as u32;
            // SAFETY: by the promise of `Regex::compile`, the code is what `writer` made for this pattern and width.
            // That reads the input only within its length, and the memory has its reserve above the top.
            let status = unsafe {
                let code: extern "C" fn(*const U, usize, *mut u32) -> Value =
                    std::mem::transmute(self.code.entry);
                code(input.as_ptr(), input.len(), memory.as_mut_ptr())
            };
            match status.as_int32().expect("it has no exits") {
                memory::FOUND => break Ok(true),
                memory::NOT_FOUND => break Ok(false),
                memory::PAUSED if let Err(stop) = self.attend(subject, memory, most_bytes, poll) => {
                    break Err(stop);
                }
                memory::PAUSED => {}
                label => compare(subject, Label::new(label as usize), memory),
            }
        };
        if memory.len() > RETAINED_WORDS.max(bottom + reserve) {
            memory.truncate(RETAINED_WORDS.max(bottom + reserve));
            memory.shrink_to_fit();
        }
        outcome
    }

    #[cold]
    fn attend<U: Unit>(
        &self,
        subject: Subject<U>,
        memory: &mut Vec<u32>,
        most_bytes: usize,
        poll: &mut dyn FnMut() -> ControlFlow<()>,
    ) -> Result<(), Stop> {
        if poll().is_break() {
            return Err(Stop::Interrupted);
        }
        memory[Slot::Fuel as usize] = WORK_BETWEEN_POLLS as u32;
        let needed = memory[Slot::Top as usize] as usize + self.companions.reserve;
        if needed > memory.len() {
            let most = (most_bytes / size_of::<u32>()).min(Self::LONGEST_INPUT);
            if needed > most {
                return Err(Stop::BacktrackLimit);
            }
            memory.resize((2 * needed).min(most), 0);
        }
        if memory[Slot::Case as usize] == Case::ATTEMPT.as_u32() {
            let position = &mut memory[Slot::Position as usize];
            *position = subject.skip_to_prefix(*position as usize).unwrap_or(subject.input.len() + 1) as u32;
        }
        Ok(())
    }
}

#[inline(never)]
fn compare<U: Unit>(subject: Subject<U>, label: Label, memory: &mut [u32]) {
    let Inst::BackReference(group, direction, case) = subject.regex.code[label] else {
        unreachable!("only back references ask for help")
    };
    let captured = Captures(&memory[FIRST_REGISTER..]).group(group.0 as usize).unwrap_or_default();
    let fuel = &mut memory[Slot::Fuel as usize];
    *fuel = (*fuel as i32).saturating_sub(captured.len() as i32) as u32;
    match subject.repeats(captured, direction, case, memory[Slot::Position as usize] as usize) {
        Some(after) => memory[Slot::Position as usize] = after as u32,
        None => memory[Slot::Case as usize] = Case::BACKTRACK.as_u32(),
    }
}
