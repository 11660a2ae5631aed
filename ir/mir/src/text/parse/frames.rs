//! Reads the parts of a graph that speak of the interpreter's frames: inlined calls, origins and exits.

use patas_bytecode::{Pc, Register};

use super::graph::GraphReader;
use crate::text::tokens::Token;
use crate::text::{Parsed, Payload};
use crate::{
    Convention, Exit, Exits, FunctionId, InlineFrame, InlineId, Op, Origin, Resume, ResumePoint, Speculator,
};

impl GraphReader<'_, '_> {
    pub(super) fn inlined_frame(&mut self) -> Parsed {
        let tokens = &mut self.reader.tokens;
        let (keyword, name) = (tokens.take(), tokens.take());
        self.own_function(keyword)?;
        self.reader.tokens.expect("=")?;
        let function = self.reader.tables.function(self.reader.tokens.word("a function")?)?;
        self.reader.tokens.expect("at")?;
        let caller = Some(self.origin()?);
        self.frames.define(name, self.graph.frames.push(InlineFrame { function, caller }))?;
        self.reader.tokens.end_line().map(drop)
    }

    fn own_function(&self, place: Token<'_>) -> Parsed<FunctionId> {
        self.graph.function().ok_or_else(|| place.mistake("a stub has no frames"))
    }

    fn origin(&mut self) -> Parsed<Origin> {
        let tokens = &mut self.reader.tokens;
        let frame =
            if tokens.at("@") { InlineId::OUTERMOST } else { self.frames.get(tokens.word("an origin")?)? };
        Ok(Origin { frame, pc: self.pc()?, ..Origin::default() })
    }

    /// An origin holds for all that follows, until the next.
    pub(super) fn update_origin(&mut self) -> Parsed {
        if self.at_pc() {
            self.origin = self.origin()?;
        }
        Ok(())
    }

    fn at_pc(&self) -> bool {
        self.reader.tokens.at("@") || self.reader.tokens.ahead(1).is("@")
    }

    fn pc(&mut self) -> Parsed<Pc> {
        self.reader.tokens.expect("@")?;
        // An id cannot have all its bits set.
        let index: i32 = self.reader.tokens.number("an instruction's index")?;
        Ok(Pc::from_u32(index as u32))
    }

    /// An op that can exit and does not say where to resumes at the start of its function, with no values.
    pub(super) fn exit(&mut self, op: Op) -> Parsed<Option<Exit>> {
        let keyword = self.reader.tokens.peek();
        let is_written = self.reader.tokens.eat("exit");
        if !is_written && (!op.can_exit() || self.graph.convention == Convention::Stub) {
            return Ok(None);
        }
        if !op.can_exit() {
            return Err(keyword.mistake(format_args!("`{op}` cannot exit")));
        }
        let mut by = Speculator::Feedback;
        if is_written && self.reader.tokens.eat("<") {
            by = Speculator::read(self.reader)?;
            self.reader.tokens.expect(">")?;
        }

        let function = self.own_function(keyword)?;
        let mode = if op.effects().exits == Exits::Afterwards { Resume::After } else { Resume::At };
        let default = ResumePoint { function, pc: Pc::default(), mode, values: Vec::new(), parent: None };
        let mut points = Vec::new();
        while is_written && !self.reader.tokens.at_end_of_line() {
            let mode = if points.is_empty() { mode } else { Resume::After };
            points.push(self.resume_point(ResumePoint { mode, ..default.clone() })?);
        }
        if points.is_empty() {
            points.push(default);
        }
        let resume = points.into_iter().rfold(None, |parent, point| {
            let entry = self.resume_ids.entry(ResumePoint { parent, ..point });
            Some(*entry.or_insert_with_key(|point| self.graph.resume_points.push(point.clone())))
        });
        Ok(resume.map(|resume| Exit { resume, by }))
    }

    /// Reads `at fn0@3(r0=a r1=b)`, of which all but the brackets may be left to `point`.
    fn resume_point(&mut self, mut point: ResumePoint) -> Parsed<ResumePoint> {
        if self.reader.tokens.eat("at") {
            point.mode = Resume::At;
        } else if self.reader.tokens.eat("after") {
            point.mode = Resume::After;
        }
        if self.at_pc() && self.reader.tokens.peek().is_word() {
            point.function = self.reader.tables.function(self.reader.tokens.take())?;
        }
        if self.reader.tokens.at("@") {
            point.pc = self.pc()?;
        }
        self.reader.tokens.expect("(")?;
        while !self.reader.tokens.eat(")") {
            let place = self.reader.tokens.peek();
            let register = if self.reader.tokens.ahead(1).is("=") {
                let register = self.reader.register()?;
                self.reader.tokens.take();
                register
            } else {
                let next = point.values.last().map_or(0, |(last, _)| last.index() + 1);
                Register::new(next).ok_or_else(|| place.mistake("there are no more registers"))?
            };
            point.values.push((register, self.operand(None)?));
            self.reader.tokens.eat(",");
        }
        Ok(point)
    }
}
