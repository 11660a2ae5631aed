//! Runs a piece of LIR, and compares every register and every word of memory with what it should hold.
//!
//! The first steps are whole C functions, which need very little of a backend. All later ones are called from a
//! *harness*, which loads every allocatable register from the data beforehand and stores it afterwards.

use std::fmt::Write;
use std::rc::Rc;

use patas_backend::{Assembler, Assembly, Backend, Conventions};
use patas_layout::{Address, WORD};
use patas_lir::Width::I32;
use patas_lir::{Emit, Inst, Label, Register};
use rand::SeedableRng;
use rand::rngs::SmallRng;

use super::state::{CASE, Leeway, MEMORY, REGISTERS, State, TAKEN, word_of};
use crate::Checked;
use crate::code::{abridged, as_c_function, assemble};
use crate::driver::{Batch, Case, Driver, Observed, changes};

pub(crate) struct Rig<'a> {
    backend: &'a dyn Backend,
    pub batch: Batch<'a>,
    pub(super) blank: Rc<State<'a>>,
    pub(super) random: SmallRng,
    harness: Option<Address>,
}

enum Subject {
    Titled(String),
    Insts(Vec<Inst>),
}

pub(super) struct Piece {
    subject: Subject,
    assembly: Assembly,
    address: Address,
}

/// How a call must end.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Returns,
    /// With this in the low 32 bits of its result.
    Gives(u32),
    Crashes,
}

impl<'a> Rig<'a> {
    pub fn new(backend: &'a dyn Backend, driver: &'a Driver) -> Self {
        let blank = Rc::new(State::new(backend.conventions(), driver.data));
        Self { backend, batch: Batch::new(driver), blank, random: SmallRng::seed_from_u64(0), harness: None }
    }

    pub fn conventions(&self) -> &'a Conventions {
        self.backend.conventions()
    }

    pub(super) fn state(&self) -> State<'a> {
        (*self.blank).clone()
    }

    fn install(
        &mut self,
        subject: Subject,
        assembled: Result<Assembly, String>,
    ) -> Result<Rc<Piece>, String> {
        let assembly = assembled.map_err(|error| format!("{error}\nin {}", subject.text(self.backend)))?;
        let address = self.batch.install(&assembly.bytes);
        Ok(Rc::new(Piece { subject, assembly, address }))
    }

    pub(super) fn code(
        &mut self,
        title: &str,
        write: impl FnOnce(&mut Assembler),
    ) -> Result<Rc<Piece>, String> {
        self.install(Subject::Titled(title.to_owned()), assemble(self.backend, write))
    }

    /// Code with no frame that runs `insts`, notes which label they went to, and returns.
    pub(super) fn straight_line(&mut self, mut insts: Vec<Inst>) -> Result<Rc<Piece>, String> {
        let mut label_count = 0;
        insts
            .iter_mut()
            .for_each(|inst| inst.labels(|label| label_count = label_count.max(label.as_u32() + 1)));
        let assembled = assemble(self.backend, |asm| {
            asm.set_has_frame(false);
            let labels: Vec<Label> = (0..label_count).map(|_| asm.new_label()).collect();
            insts.iter().for_each(|inst| asm.emit(inst.clone()));
            asm.ret();
            for label in labels {
                asm.bind(label);
                asm.store(I32, asm.context(TAKEN * WORD), label.as_u32() + 1);
                asm.ret();
            }
        });
        self.install(Subject::Insts(insts), assembled)
    }

    /// Adds a case that calls the piece as a C function on the data.
    pub(super) fn expect_of_function(&mut self, piece: &Rc<Piece>, before: &State, after: State, end: End) {
        self.add(piece.address, piece, before, after, end);
    }

    /// Adds a case that calls the piece from the harness.
    pub(super) fn expect(&mut self, piece: &Rc<Piece>, mut before: State, mut after: State) -> Checked {
        let harness = match self.harness {
            Some(harness) => harness,
            None => self.code("the harness", write_harness)?.address,
        };
        self.harness = Some(harness);
        (before.words[CASE], after.words[CASE]) = (piece.address, piece.address);
        self.add(harness, piece, &before, after, End::Returns);
        Ok(())
    }

    /// Adds a case in which the harness calls code that does nothing.
    pub(super) fn check_harness(&mut self) -> Checked {
        let mut state = self.state();
        state.words[CASE] = self.code("a return", |asm| asm.ret())?.address;
        let harness = self.code("the harness, which loads and stores every register", write_harness)?;
        self.expect_of_function(&harness, &state, state.clone(), End::Returns);
        Ok(())
    }

    /// Adds a case for a [straight line](Self::straight_line), unless its meaning is undefined on this state.
    pub(super) fn check(&mut self, piece: &Rc<Piece>, before: State) -> Checked {
        let Subject::Insts(insts) = &piece.subject else { unreachable!("only instructions have a model") };
        let mut after = before.clone();
        after.run(insts).map_or(Ok(()), |()| self.expect(piece, before, after))
    }

    fn add(&mut self, entry: Address, piece: &Rc<Piece>, before: &State, after: State, end: End) {
        let case = Run {
            backend: self.backend,
            piece: piece.clone(),
            blank: self.blank.clone(),
            inputs: changes(&self.blank.words, &before.words),
            outputs: changes(&before.words, &after.words),
            leeway: after.leeway,
            may_give_up: after.may_give_up,
            end,
        };
        self.batch.call(entry, &before.words, case);
    }
}

fn write_harness(asm: &mut Assembler) {
    as_c_function(asm, |asm| {
        let (registers, area) = (asm.conventions().allocatable, asm.context(REGISTERS * WORD));
        asm.restore_registers(registers, area);
        asm.call(asm.context(CASE * WORD));
        asm.save_registers(registers, area);
    });
}

impl Subject {
    fn text(&self, backend: &dyn Backend) -> String {
        match self {
            Self::Titled(title) => title.clone(),
            Self::Insts(insts) => {
                let lines = insts.iter().map(|inst| inst.text(&|register| backend.register_name(register)));
                abridged(&lines.collect::<Vec<_>>().join("\n   "))
            }
        }
    }
}

struct Run<'a> {
    backend: &'a dyn Backend,
    piece: Rc<Piece>,
    blank: Rc<State<'a>>,
    /// How the state before differs from the blank one.
    inputs: Vec<(usize, u64)>,
    /// How the state after must differ from that.
    outputs: Vec<(usize, u64)>,
    leeway: Vec<(usize, Leeway)>,
    may_give_up: Option<Register>,
    end: End,
}

impl Run<'_> {
    fn with(&self, changes: &[(usize, u64)]) -> Vec<u64> {
        let mut words = self.blank.words.clone();
        self.inputs.iter().chain(changes).for_each(|&(index, word)| words[index] = word);
        words
    }

    fn register_at(&self, index: usize) -> Option<Register> {
        self.backend.conventions().allocatable.iter().find(|&register| word_of(register) == index)
    }

    fn name(&self, index: usize) -> String {
        match self.register_at(index) {
            Some(register) => self.backend.register_name(register),
            None if index == TAKEN => "the way on".to_owned(),
            None => format!("the word at {:#x}", self.blank.address_of_word(index)),
        }
    }

    fn value(&self, index: usize, word: u64) -> String {
        match self.register_at(index).map(|register| self.blank.conventions.full_width(register.class())) {
            Some(patas_lir::Width::F64) => format!("{:?} ({word:#x})", f64::from_bits(word)),
            Some(width) => format!("{:#x}", word & self.blank.mask(width)),
            None if index != TAKEN => format!("{word:#x}"),
            None if word == 0 => "the next instruction".to_owned(),
            None => format!("L{}", word - 1),
        }
    }
}

impl Case for Run<'_> {
    fn judge(&self, observed: &Observed) -> Checked {
        if let End::Gives(result) = self.end
            && observed.result as u32 != result
        {
            return Err(format!("the result should be {result:#x}, and is {:#x}", observed.result as u32));
        }
        if observed.changes == self.outputs && self.leeway.is_empty() {
            return Ok(());
        }
        let (before, expected, actual) =
            (self.with(&[]), self.with(&self.outputs), self.with(&observed.changes));
        let gave_up = self.may_give_up.filter(|_| actual[TAKEN] != 0);
        let mut problems = Vec::new();
        let touched = observed.changes.iter().chain(&self.outputs).map(|&(index, _)| index);
        let mut suspects: Vec<_> = touched.chain(self.leeway.iter().map(|&(index, _)| index)).collect();
        suspects.sort_unstable();
        suspects.dedup();
        for index in suspects {
            let (name, value) = (|| self.name(index), |words: &[u64]| self.value(index, words[index]));
            match self.leeway.iter().find(|&&(own, _)| own == index) {
                _ if gave_up.is_some_and(|result| [TAKEN, word_of(result)].contains(&index)) => {}
                Some((_, leeway)) if leeway.allows(actual[index], &actual) => {}
                Some(&(_, Leeway::SameAs(other))) => {
                    problems.push(format!("{} should equal {}", name(), self.name(other)));
                }
                None if actual[index] == expected[index] => {}
                None if expected[index] == before[index] && index != TAKEN => {
                    problems.push(format!(
                        "{} should stay {}, and is {}",
                        name(),
                        value(&before),
                        value(&actual)
                    ));
                }
                _ => problems.push(format!(
                    "{} should be {}, and is {}",
                    name(),
                    value(&expected),
                    value(&actual)
                )),
            }
        }
        if problems.is_empty() { Ok(()) } else { Err(problems.join("\n")) }
    }

    fn describe(&self) -> String {
        let mut text = format!("in {}\n", self.piece.subject.text(self.backend));
        for &(index, word) in self.inputs.iter().filter(|&&(index, _)| index >= MEMORY) {
            _ = writeln!(text, "with {} = {}", self.name(index), self.value(index, word));
        }
        text + &abridged(&self.piece.assembly.listing(self.backend))
    }

    fn should_crash(&self) -> bool {
        self.end == End::Crashes
    }
}
