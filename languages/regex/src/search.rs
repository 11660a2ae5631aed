//! Runs a program.
//!
//! One stack holds both the choices not yet tried and the old contents of the registers written since, so
//! popping to a choice also restores the registers. When an attempt fails the stack is empty and the
//! registers that the next will read are as at first, which makes an attempt at the next position free to start.

use std::ops::ControlFlow;

use cranelift_entity::EntityRef;

use crate::case::Case;
use crate::program::{Assertion, Direction, Group, Inst, Label, Quantifier, Register, SetId};
use crate::subject::Subject;
use crate::{Captures, Regex, Stop, Unit, set, utf16};

/// How many choices are made, or units scanned, between two polls.
pub(crate) const WORK_BETWEEN_POLLS: usize = 1 << 14;

pub(crate) const UNSET: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(crate) enum Entry {
    Restore {
        register: Register,
        old: u32,
    },
    Resume {
        label: Label,
        position: u32,
    },
    /// A greedy run may still end anywhere from `position` down to `shortest`.
    Shorten {
        run: Label,
        position: u32,
        shortest: u32,
    },
    /// The same for a run of code points, which never ends inside a pair.
    ShortenPoints {
        run: Label,
        position: u32,
        shortest: u32,
    },
    /// A lazy run that ended at `position` may still grow by `left` characters.
    Lengthen {
        run: Label,
        position: u32,
        left: u32,
    },
}

pub(crate) struct Search<'a, U> {
    pub regex: &'a Regex,
    pub input: &'a [U],
    pub registers: &'a mut [u32],
    pub stack: &'a mut Vec<Entry>,
    pub most_entries: usize,
    pub poll: &'a mut dyn FnMut() -> ControlFlow<()>,
    pub fuel: usize,
}

impl<U: Unit> Search<'_, U> {
    pub fn first_match(&mut self, mut start: usize) -> Result<bool, Stop> {
        let (one_attempt, reads_points) =
            (self.regex.has_one_attempt(), self.regex.flags.reads_code_points());
        while start <= self.input.len() {
            if !one_attempt && let Some(first_units) = &self.regex.first_units {
                let skipped =
                    self.input[start..].iter().position(|&unit| first_units.contains(unit.into().into()));
                self.spend(skipped.unwrap_or(self.input.len() - start))?;
                let Some(skipped) = skipped else { break };
                start += skipped;
            }
            if !(reads_points && utf16::splits_pair(self.input, start))
                && let Some(end) = self.attempt(start)?
            {
                self.registers[Group::WHOLE_MATCH.start().index()] = start as u32;
                self.registers[Group::WHOLE_MATCH.end().index()] = end as u32;
                return Ok(true);
            }
            if one_attempt {
                break;
            }
            self.spend(self.regex.code.len())?;
            start += 1;
        }
        Ok(false)
    }

    /// The end of a match that begins at `position`.
    fn attempt(&mut self, mut position: usize) -> Result<Option<usize>, Stop> {
        let mut next = Label::new(0);
        loop {
            let label = next;
            next = label.next();
            // Each instruction gives the position after it, or fails.
            let outcome = match self.regex.code[label] {
                Inst::Unit(unit) => (self.unit(position) == Some(unit)).then_some(position + 1),
                Inst::Set(set) => self.is_in(set, position).then_some(position + 1),
                Inst::SetBehind(set) => position.checked_sub(1).filter(|&before| self.is_in(set, before)),
                Inst::Run(set, quantifier) => self.run(label, set, quantifier, position)?,
                Inst::Point(set, direction) => self.point(set, direction, position),
                Inst::PointRun(set, quantifier) => self.point_run(label, set, quantifier, position)?,
                Inst::BackReference(group, direction, case) => {
                    self.back_reference(group, direction, case, position)?
                }
                Inst::Assert(assertion) => self.holds(assertion, position).then_some(position),
                Inst::Jump(target) => {
                    next = target;
                    continue;
                }
                Inst::Fork { other, needs } => {
                    if needs.is_none_or(|set| self.is_in(set, position)) {
                        self.leave_choice(other, position)?;
                    } else {
                        next = other;
                    }
                    continue;
                }
                Inst::JumpFirst(target) => {
                    self.leave_choice(std::mem::replace(&mut next, target), position)?;
                    continue;
                }
                Inst::Mark(register) => {
                    self.write(register, position as u32)?;
                    continue;
                }
                Inst::MarkForGood(register) => {
                    self.registers[register.index()] = position as u32;
                    continue;
                }
                Inst::Save(groups) => {
                    for register in groups.registers() {
                        self.push(Entry::Restore { register, old: self.read(register) })?;
                    }
                    continue;
                }
                Inst::Forget(groups) => {
                    groups.registers().try_for_each(|register| self.write(register, UNSET))?;
                    continue;
                }
                Inst::ResetCount(count) => {
                    self.write(count, 0)?;
                    continue;
                }
                Inst::Round { count, quantifier, exit } => {
                    match self.read(count) {
                        count if count < quantifier.min => {}
                        count if count == quantifier.max => next = exit,
                        _ if quantifier.greedy => self.leave_choice(exit, position)?,
                        _ => self.leave_choice(std::mem::replace(&mut next, exit), position)?,
                    }
                    continue;
                }
                Inst::EndRound { count, start, min } => {
                    let rounds = self.read(count);
                    self.write(count, rounds + 1)?;
                    let was_empty = start.is_some_and(|start| self.read(start) as usize == position);
                    (rounds < min || !was_empty).then_some(position)
                }
                // Nothing backtracks into a finished lookaround, so these two need no restoring.
                Inst::BeginLook { position: saved, depth } => {
                    self.registers[saved.index()] = position as u32;
                    self.registers[depth.index()] = self.stack.len() as u32;
                    continue;
                }
                Inst::AcceptLook { position: saved, depth } => {
                    self.stack.truncate(self.read(depth) as usize);
                    Some(self.read(saved) as usize)
                }
                Inst::RejectLook { depth } => {
                    self.stack.truncate(self.read(depth) as usize);
                    None
                }
                Inst::Match => return Ok(Some(position)),
            };
            match outcome {
                Some(after) => position = after,
                None => match self.backtrack()? {
                    Some(choice) => (next, position) = choice,
                    None => return Ok(None),
                },
            }
        }
    }

    /// Takes the latest choice that is still open.
    #[inline]
    fn backtrack(&mut self) -> Result<Option<(Label, usize)>, Stop> {
        while let Some(entry) = self.stack.pop() {
            match entry {
                Entry::Restore { register, old } => self.registers[register.index()] = old,
                Entry::Resume { label, position } => return Ok(Some((label, position as usize))),
                Entry::Shorten { run, position, shortest } => {
                    if position > shortest {
                        self.push(Entry::Shorten { run, position: position - 1, shortest })?;
                    }
                    return Ok(Some((run.next(), position as usize)));
                }
                Entry::ShortenPoints { run, position, shortest } => {
                    let position = utf16::start_of_point(self.input, position as usize) as u32;
                    if position > shortest {
                        self.push(Entry::ShortenPoints { run, position: position - 1, shortest })?;
                    }
                    return Ok(Some((run.next(), position as usize)));
                }
                Entry::Lengthen { left: 0, .. } => {}
                Entry::Lengthen { run, position, left } => {
                    let position = position as usize;
                    let longer = match self.regex.code[run] {
                        Inst::Run(set, _) => self.is_in(set, position).then_some(position + 1),
                        Inst::PointRun(set, _) => self.point(set, Direction::Forward, position),
                        _ => unreachable!("left by a run"),
                    };
                    if let Some(longer) = longer {
                        self.push(Entry::Lengthen { run, position: longer as u32, left: left - 1 })?;
                        return Ok(Some((run.next(), longer)));
                    }
                }
            }
        }
        Ok(None)
    }

    #[inline]
    fn run(
        &mut self,
        run: Label,
        set: SetId,
        count: Quantifier,
        start: usize,
    ) -> Result<Option<usize>, Stop> {
        let set = &self.regex.sets[set];
        let wanted = if count.greedy { count.max } else { count.min };
        let units = self.input[start..].iter().take(wanted as usize);
        let length = units.take_while(|&&unit| set.contains(unit.into().into())).count();
        self.spend(length)?;
        if length < count.min as usize {
            return Ok(None);
        }
        let (start, end) = (start as u32, (start + length) as u32);
        if !count.greedy {
            self.push(Entry::Lengthen { run, position: end, left: count.max - count.min })?;
        } else if end > start + count.min {
            self.push(Entry::Shorten { run, position: end - 1, shortest: start + count.min })?;
        }
        Ok(Some(end as usize))
    }

    fn point(&self, set: SetId, direction: Direction, position: usize) -> Option<usize> {
        let (point, next) = match direction {
            Direction::Forward => utf16::point_after(self.input, position)?,
            Direction::Backward => utf16::point_before(self.input, position)?,
        };
        self.regex.sets[set].contains(point).then_some(next)
    }

    fn point_run(
        &mut self,
        run: Label,
        set: SetId,
        count: Quantifier,
        start: usize,
    ) -> Result<Option<usize>, Stop> {
        let wanted = if count.greedy { count.max } else { count.min };
        let (mut length, mut shortest, mut end) = (0, start, start);
        while length < wanted
            && let Some(next) = self.point(set, Direction::Forward, end)
        {
            (length, end) = (length + 1, next);
            if length <= count.min {
                shortest = end;
            }
        }
        self.spend(end - start)?;
        if length < count.min {
            return Ok(None);
        }
        if !count.greedy {
            self.push(Entry::Lengthen { run, position: end as u32, left: count.max - count.min })?;
        } else if end > shortest {
            self.push(Entry::ShortenPoints { run, position: end as u32 - 1, shortest: shortest as u32 })?;
        }
        Ok(Some(end))
    }

    fn back_reference(
        &mut self,
        group: Group,
        direction: Direction,
        case: Case,
        at: usize,
    ) -> Result<Option<usize>, Stop> {
        let captured = Captures(self.registers).group(group.0 as usize).unwrap_or_default();
        self.spend(captured.len())?;
        Ok(Subject { regex: self.regex, input: self.input }.repeats(captured, direction, case, at))
    }

    fn holds(&self, assertion: Assertion, position: usize) -> bool {
        let before = position.checked_sub(1).and_then(|before| self.unit(before));
        let after = self.unit(position);
        let is_word = |unit: Option<u16>, case: Case| {
            unit.is_some_and(|unit| set::contains(case.word_units(), unit.into()))
        };
        match assertion {
            Assertion::InputStart => before.is_none(),
            Assertion::InputEnd => after.is_none(),
            Assertion::LineStart => before.is_none_or(set::is_line_terminator),
            Assertion::LineEnd => after.is_none_or(set::is_line_terminator),
            Assertion::WordBoundary(case) => is_word(before, case) != is_word(after, case),
            Assertion::NoWordBoundary(case) => is_word(before, case) == is_word(after, case),
        }
    }

    fn unit(&self, position: usize) -> Option<u16> {
        self.input.get(position).map(|&unit| unit.into())
    }

    fn is_in(&self, set: SetId, position: usize) -> bool {
        self.unit(position).is_some_and(|unit| self.regex.sets[set].contains(unit.into()))
    }

    fn read(&self, register: Register) -> u32 {
        self.registers[register.index()]
    }

    #[inline]
    fn write(&mut self, register: Register, value: u32) -> Result<(), Stop> {
        let old = std::mem::replace(&mut self.registers[register.index()], value);
        if old == value { Ok(()) } else { self.push(Entry::Restore { register, old }) }
    }

    #[inline]
    fn leave_choice(&mut self, label: Label, position: usize) -> Result<(), Stop> {
        self.push(Entry::Resume { label, position: position as u32 })
    }

    /// Every loop and every retry comes through here, so this is also where the search polls.
    #[inline]
    fn push(&mut self, entry: Entry) -> Result<(), Stop> {
        if self.stack.len() == self.most_entries {
            return Err(Stop::BacktrackLimit);
        }
        self.stack.push(entry);
        self.spend(1)
    }

    #[inline]
    fn spend(&mut self, work: usize) -> Result<(), Stop> {
        self.regex.progress(U::WIDTH).add_work(work);
        self.fuel = match self.fuel.checked_sub(work) {
            Some(left) => left,
            None if (self.poll)().is_continue() => WORK_BETWEEN_POLLS,
            None => return Err(Stop::Interrupted),
        };
        Ok(())
    }
}
