//! Checks what the tiers take on trust:
//!
//! - every register, constant and table that an instruction names exists;
//! - no two instructions share a site or a call's feedback, and the callee register is never written;
//! - the code does not run off its end;
//! - only `Jump` goes backward, only to a loop header, and loops nest and are entered only at their headers;
//! - handlers start with `Catch`, which is reached in no other way;
//! - no register is read before it is written.

use std::ops::Range;

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use patas_layout::frame;

use crate::instruction::Part;
use crate::{Bytecode, CallId, Instruction, Liveness, Operand, Pc, Register, SiteId};

/// The first fault that [`Bytecode::verify`] found.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("bad bytecode at {pc}: {problem}")]
pub struct VerifyError {
    /// The instruction at fault, or the end of the code if it runs off that.
    pub pc: Pc,
    /// What is wrong there, in words.
    pub problem: String,
}

fn require(holds: bool, pc: Pc, problem: impl FnOnce() -> String) -> Result<(), VerifyError> {
    if holds { Ok(()) } else { Err(VerifyError { pc, problem: problem() }) }
}

impl Bytecode {
    /// Checks that the tiers can run this code.
    pub fn verify(&self) -> Result<(), VerifyError> {
        let end = self.instructions.next_key();
        let stops = self.instructions.values().next_back().is_some_and(|last| !last.falls_through());
        require(stops, end, || "the code runs off its end".into())?;
        self.verify_parts()?;
        self.verify_control_flow()?;
        let entry = Pc::new(0);
        let unset =
            Liveness::new(self).before(self, entry).iter().find(|r| r.index() >= self.entry_register_count());
        unset.map_or(Ok(()), |register| {
            require(false, entry, || format!("{register} may be read before it is written"))
        })
    }

    fn verify_parts(&self) -> Result<(), VerifyError> {
        let (mut sites, mut calls) = (EntitySet::<SiteId>::new(), EntitySet::<CallId>::new());
        let exists = |operand: &Operand| {
            operand.index() < if operand.is_constant() { self.constants.len() } else { self.register_count }
        };
        for (pc, instruction) in &self.instructions {
            let (mut bad, mut list) = (None, 0);
            instruction.for_each_part(|part| {
                let valid = match part {
                    Part::Write(register) => register != Register::CALLEE && exists(&register.into()),
                    Part::Read(operand) => exists(&operand),
                    Part::List(start) => {
                        list = start.index();
                        true
                    }
                    Part::Count(count) => {
                        let count = usize::from(count);
                        let fits = match instruction {
                            Instruction::Call { .. } => count >= frame::FIRST_ARGUMENT,
                            _ => count <= Instruction::MAX_NEW_ELEMENTS,
                        };
                        fits && self.lists.get(list..list + count).is_some_and(|list| list.iter().all(exists))
                    }
                    Part::Table(table) => self.tables.is_valid(table),
                    Part::Constant(constant) => self.constants.is_valid(constant),
                    Part::Site(site) => self.sites.is_valid(site) && sites.insert(site),
                    Part::Call(call) => call.index() < self.call_count && calls.insert(call),
                    Part::Child(child) => self.children.is_valid(child),
                    _ => true,
                };
                bad = bad.or((!valid).then_some(part));
            });
            bad.map_or(Ok(()), |part| {
                require(false, pc, || format!("{} cannot have {part:?}", instruction.name()))
            })?;
        }
        Ok(())
    }

    fn verify_control_flow(&self) -> Result<(), VerifyError> {
        let enclosing = self.enclosing_loops()?;
        let stays_outside_loops =
            |from: Pc, to: Pc| enclosing[to].as_ref().is_none_or(|extent| extent.contains(&from));
        let is_catch = |pc: Pc| matches!(self.instructions.get(pc), Some(Instruction::Catch { .. }));
        require(!is_catch(Pc::new(0)), Pc::new(0), || "the function starts with Catch".into())?;
        for (pc, instruction) in &self.instructions {
            let mut targets = Vec::from_iter(instruction.falls_through().then(|| pc.next()));
            self.for_each_target(pc, |target| targets.push(target));
            for target in targets {
                let there = self.instructions.get(target);
                let closes_loop = matches!(
                    (instruction, there),
                    (Instruction::Jump { .. }, Some(Instruction::LoopHeader {}))
                );
                require(there.is_some() && !is_catch(target), pc, || {
                    format!("control cannot pass to {target}")
                })?;
                require(target > pc || closes_loop, pc, || {
                    "only a Jump to a LoopHeader may go backward".into()
                })?;
                require(stays_outside_loops(pc, target), pc, || {
                    format!("{target} is in the middle of a loop")
                })?;
            }
        }
        self.handlers.iter().try_for_each(|handler| {
            let valid = is_catch(handler.target)
                && handler.covers.end <= handler.target
                && stays_outside_loops(handler.covers.start, handler.target);
            require(valid, handler.target, || {
                "a handler must be a Catch after the code that it covers".into()
            })
        })
    }

    /// The innermost loop around each instruction. A header counts as outside its own loop.
    fn enclosing_loops(&self) -> Result<SecondaryMap<Pc, Option<Range<Pc>>>, VerifyError> {
        let mut enclosing: SecondaryMap<Pc, Option<Range<Pc>>> = SecondaryMap::new();
        for extent in self.loops() {
            let nests = enclosing[extent.start].as_ref().is_none_or(|outer| extent.end <= outer.end);
            require(nests, extent.start, || "this loop ends after the one around it".into())?;
            for index in extent.start.next().index()..extent.end.index() {
                enclosing[Pc::new(index)] = Some(extent.clone());
            }
        }
        Ok(enclosing)
    }
}
