//! Runs a program.
//!
//! One stack holds both the choices not yet tried and the old contents of the registers written since, so
//! popping to a choice also restores the registers. When an attempt fails the stack is empty and the
//! registers are as at first, which makes an attempt at the next position free to start.

use std::ops::{ControlFlow, Range};

use cranelift_entity::EntityRef;

use crate::program::{Assertion, Direction, Group, Inst, Label, Quantifier, Register, SetId};
use crate::{Flags, Regex, Stop, case, set};

/// The most memory that a search uses to remember its choices.
pub const MAX_BACKTRACK_BYTES: usize = 256 << 20;

/// What an idle matcher keeps of that memory, in entries.
const RETAINED_ENTRIES: usize = 4096;

/// How many choices are made, or units scanned, between two polls.
const WORK_BETWEEN_POLLS: usize = 1 << 14;

const UNSET: u32 = u32::MAX;

/// The working memory of searches. Keep one and use it for every pattern.
#[derive(Default)]
pub struct Matcher {
    registers: Vec<u32>,
    stack: Vec<Entry>,
}

/// Where a match and its groups lie in the input.
#[derive(Clone, Copy, Debug)]
pub struct Captures<'a>(&'a [u32]);

impl<'a> Captures<'a> {
    /// The whole match.
    pub fn range(self) -> Range<usize> {
        self.0[0] as usize..self.0[1] as usize
    }

    /// What a group captured, if it took part. Group 0 is the whole match.
    pub fn group(self, group: usize) -> Option<Range<usize>> {
        let (start, end) = (self.0[2 * group], self.0[2 * group + 1]);
        (start != UNSET && end != UNSET).then_some(start as usize..end as usize)
    }

    /// Each [`group`](Self::group) in turn, from the whole match on.
    pub fn groups(self) -> impl ExactSizeIterator<Item = Option<Range<usize>>> + 'a {
        (0..self.0.len() / 2).map(move |group| self.group(group))
    }
}

#[derive(Clone, Copy)]
enum Entry {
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
    /// A lazy run that ended at `position` may still grow up to `longest`.
    Lengthen {
        run: Label,
        position: u32,
        longest: u32,
    },
}

impl Matcher {
    /// Finds the first match at or after `start` in Latin-1 (`u8`) or UTF-16 (`u16`) input, which must be
    /// shorter than `u32::MAX` units. A long search calls `poll` often, and stops if that says so.
    pub fn find<Unit: Copy + Into<u16>>(
        &mut self,
        regex: &Regex,
        input: &[Unit],
        start: usize,
        poll: &mut dyn FnMut() -> ControlFlow<()>,
    ) -> Result<Option<Captures<'_>>, Stop> {
        assert!(input.len() < UNSET as usize, "positions must fit in a register");
        self.registers.clear();
        self.registers.resize(regex.registers, UNSET);
        let (registers, stack) = (&mut self.registers[..], &mut self.stack);
        let found =
            Search { regex, input, registers, stack, poll, fuel: WORK_BETWEEN_POLLS }.first_match(start);
        self.stack.clear();
        self.stack.shrink_to(RETAINED_ENTRIES);
        Ok(found?.then(|| Captures(&self.registers[..2 * regex.groups()])))
    }
}

struct Search<'a, Unit> {
    regex: &'a Regex,
    input: &'a [Unit],
    registers: &'a mut [u32],
    stack: &'a mut Vec<Entry>,
    poll: &'a mut dyn FnMut() -> ControlFlow<()>,
    fuel: usize,
}

impl<Unit: Copy + Into<u16>> Search<'_, Unit> {
    fn first_match(&mut self, mut start: usize) -> Result<bool, Stop> {
        let one_attempt = self.regex.anchored || self.regex.flags.contains(Flags::STICKY);
        while start <= self.input.len() {
            if !one_attempt && let Some(first_units) = &self.regex.first_units {
                let skipped = self.input[start..].iter().position(|&unit| first_units.contains(unit.into()));
                let Some(skipped) = skipped else { break };
                start += skipped;
            }
            if let Some(end) = self.attempt(start)? {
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
                Inst::BackReference(group, direction) => self.back_reference(group, direction, position)?,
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
                Inst::Forget(first, end) => {
                    for register in first.start().index()..end.start().index() {
                        self.write(Register::new(register), UNSET)?;
                    }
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
                    let since = self.read(depth) as usize..;
                    self.stack
                        .extract_if(since, |entry| !matches!(entry, Entry::Restore { .. }))
                        .for_each(drop);
                    Some(self.read(saved) as usize)
                }
                Inst::RejectLook { depth } => {
                    for entry in self.stack.drain(self.read(depth) as usize..).rev() {
                        if let Entry::Restore { register, old } = entry {
                            self.registers[register.index()] = old;
                        }
                    }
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
                Entry::Lengthen { run, position, longest } => {
                    let Inst::Run(set, _) = self.regex.code[run] else { unreachable!("left by a run") };
                    if position < longest && self.is_in(set, position as usize) {
                        self.push(Entry::Lengthen { run, position: position + 1, longest })?;
                        return Ok(Some((run.next(), position as usize + 1)));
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
        let length = units.take_while(|&&unit| set.contains(unit.into())).count();
        self.spend(length)?;
        if length < count.min as usize {
            return Ok(None);
        }
        let (start, end) = (start as u32, (start + length) as u32);
        if !count.greedy {
            self.push(Entry::Lengthen { run, position: end, longest: start.saturating_add(count.max) })?;
        } else if end > start + count.min {
            self.push(Entry::Shorten { run, position: end - 1, shortest: start + count.min })?;
        }
        Ok(Some(end as usize))
    }

    fn back_reference(
        &mut self,
        group: Group,
        direction: Direction,
        at: usize,
    ) -> Result<Option<usize>, Stop> {
        let Some(captured) = Captures(self.registers).group(group.0 as usize) else { return Ok(Some(at)) };
        let captured = &self.input[captured];
        self.spend(captured.len())?;
        let (start, after) = match (direction, at.checked_sub(captured.len())) {
            (Direction::Forward, _) => (at, at + captured.len()),
            (Direction::Backward, Some(start)) => (start, start),
            (Direction::Backward, None) => return Ok(None),
        };
        let ignore_case = self.regex.flags.contains(Flags::IGNORE_CASE);
        let fold = |&unit: &Unit| if ignore_case { case::canonical(unit.into()) } else { unit.into() };
        let here = self.input[start..].iter().take(captured.len());
        Ok(here.map(fold).eq(captured.iter().map(fold)).then_some(after))
    }

    fn holds(&self, assertion: Assertion, position: usize) -> bool {
        let before = position.checked_sub(1).and_then(|before| self.unit(before));
        let after = self.unit(position);
        let is_word = |unit: Option<u16>| unit.is_some_and(|unit| set::contains(set::WORD, unit));
        match assertion {
            Assertion::InputStart => before.is_none(),
            Assertion::InputEnd => after.is_none(),
            Assertion::LineStart => before.is_none_or(set::is_line_terminator),
            Assertion::LineEnd => after.is_none_or(set::is_line_terminator),
            Assertion::WordBoundary => is_word(before) != is_word(after),
            Assertion::NoWordBoundary => is_word(before) == is_word(after),
        }
    }

    fn unit(&self, position: usize) -> Option<u16> {
        self.input.get(position).map(|&unit| unit.into())
    }

    fn is_in(&self, set: SetId, position: usize) -> bool {
        self.unit(position).is_some_and(|unit| self.regex.sets[set].contains(unit))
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
        if self.stack.len() == MAX_BACKTRACK_BYTES / size_of::<Entry>() {
            return Err(Stop::BacktrackLimit);
        }
        self.stack.push(entry);
        self.spend(1)
    }

    #[inline]
    fn spend(&mut self, work: usize) -> Result<(), Stop> {
        self.fuel = match self.fuel.checked_sub(work) {
            Some(left) => left,
            None if (self.poll)().is_continue() => WORK_BETWEEN_POLLS,
            None => return Err(Stop::Interrupted),
        };
        Ok(())
    }
}
