//! Tests of whether a character is in a set, each in the cheapest form that its set allows.

use cranelift_entity::PrimaryMap;
use patas_mir::{Condition, Constant, Edge, External, ExternalId, IntOp, Node, Op, Scalar, Type};

use super::outlook::Outlook;
use super::shorthand::edge;
use super::writer::Writer;
use crate::program::{Direction, Step, Width};
use crate::set::{CharSet, Range};
use crate::utf16;

const LATIN1: Range = 0..=0xff;
const WIDE: Range = 0x100..=0xffff;
/// With more ranges than this, a table is quicker than comparing with each.
const MOST_COMPARED: usize = 2;

/// The arrays that the code has the addresses of.
#[derive(Default)]
pub struct Tables {
    pub externals: PrimaryMap<ExternalId, External>,
    /// One flag for each Latin-1 unit.
    flags: Vec<(Vec<u8>, ExternalId)>,
    /// The characters at which membership changes, in order.
    bounds: Vec<(Vec<u32>, ExternalId)>,
}

impl Tables {
    pub fn bytes(&self) -> usize {
        self.flags.len() * LATIN1.count() + self.bounds.iter().map(|it| size_of_val(&it.0[..])).sum::<usize>()
    }
}

fn intern<T: PartialEq>(
    tables: &mut Vec<(Vec<T>, ExternalId)>,
    externals: &mut PrimaryMap<ExternalId, External>,
    table: Vec<T>,
) -> Constant {
    let known = tables.iter().find(|(other, _)| *other == table).map(|it| it.1);
    let id = known.unwrap_or_else(|| {
        let id = externals
            .push(External { bits: table.as_ptr().expose_provenance() as u64, label: String::new() });
        tables.push_mut((table, id)).1
    });
    Constant::External(Type::Pointer, id)
}

impl Writer<'_> {
    /// Moves over one character of the set.
    pub fn consume(&mut self, (set, step): (&CharSet, Step), direction: Direction, miss: &Edge) {
        let position = self.state.position;
        // From the position: the unit that is read first, and the way on.
        let (first, way) = if direction == Direction::Forward { (0, 1) } else { (-1, -1) };
        let at = self.add(position, first);
        self.require_inside(at, miss);
        if step == Step::Unit || self.width == Width::Latin1 {
            self.require_unit(at, set, miss);
            return self.state.position = self.add(position, way);
        }
        let (unit, done) = (self.unit(at), self.mir.graph.new_block());
        let single = self.aside(|this| {
            this.require_member(unit, set, 0..=0xffff, miss);
            let after = this.add(position, way);
            this.mir.jump(done, &[after]);
        });
        let half = if direction == Direction::Forward { utf16::LEADS } else { utf16::TRAILS };
        let is_half = self.is_within(unit, half);
        self.leave_unless(is_half, &single);
        let middle = self.add(position, way);
        self.require_split_pair(middle, &single);
        let [lead, trail] = [-1, 0].map(|offset| {
            let at = self.add(middle, offset);
            let unit = self.unit(at);
            self.with(unit, IntOp::And, 0x3ff)
        });
        let high = self.with(lead, IntOp::ShiftLeft, 10);
        let bits = self.mir.wrapping(IntOp::Or, high, trail);
        let point = self.add(bits, *utf16::ASTRAL.start() as i32);
        self.require_member(point, set, utf16::ASTRAL, miss);
        let after = self.add(middle, way);
        self.mir.jump(done, &[after]);
        [self.state.position] = self.start(done);
    }

    /// Whether a position inside a surrogate pair is possible, and forbidden.
    pub fn meets_pairs(&self) -> bool {
        self.width == Width::Utf16 && self.regex.flags.reads_code_points()
    }

    pub fn require_split_pair(&mut self, position: Node, miss: &Edge) {
        for (offset, range) in [(0, utf16::TRAILS), (-1, utf16::LEADS)] {
            let at = self.add(position, offset);
            self.require_inside(at, miss);
            let unit = self.unit(at);
            let is_half = self.is_within(unit, range);
            self.leave_unless(is_half, miss);
        }
    }

    pub fn require_outlook(&mut self, outlook: Outlook, miss: &Edge) {
        if outlook == Outlook::anything(self.width) {
            return;
        }
        let passed = Edge::from(self.mir.graph.new_block());
        self.require_inside(self.state.position, if outlook.end { &passed } else { miss });
        self.require_unit(self.state.position, &outlook.units(), miss);
        self.mir.jump(passed.target, &[]);
        self.mir.block = passed.target;
    }

    /// The position must be inside the input.
    pub fn require_unit(&mut self, position: Node, set: &CharSet, miss: &Edge) {
        let unit = self.unit(position);
        self.require_member(unit, set, if self.width == Width::Latin1 { LATIN1 } else { 0..=0xffff }, miss);
    }

    /// The character is known to lie in `span`.
    fn require_member(&mut self, character: Node, set: &CharSet, span: Range, miss: &Edge) {
        let within = |set: &CharSet| -> Vec<Range> {
            let clip = |range: Range| *range.start().max(span.start())..=*range.end().min(span.end());
            set.ranges().map(clip).filter(|range| !range.is_empty()).collect()
        };
        let (inside, outside) = (within(set), within(&set.complement()));
        let is_single = |range: &Range| range.start() == range.end();
        match &inside[..] {
            [] => self.go(miss),
            [range] if !outside.is_empty() => {
                let is_member = self.is_within(character, range.clone());
                self.leave_unless(is_member, miss);
            }
            // As a letter in both cases is.
            [low, high]
                if is_single(low) && is_single(high) && (low.start() ^ high.start()).is_power_of_two() =>
            {
                let raised = self.with(character, IntOp::Or, (low.start() ^ high.start()) as i32);
                let is_member = self.is_within(raised, high.clone());
                self.leave_unless(is_member, miss);
            }
            _ if outside.len() <= MOST_COMPARED => {
                for range in outside {
                    let is_outside = self.is_within(character, range);
                    self.leave_if(is_outside, miss);
                }
            }
            _ if span == LATIN1 => {
                let flags = LATIN1.map(|unit| set.contains(unit).into()).collect();
                let table =
                    self.mir.constant(intern(&mut self.tables.flags, &mut self.tables.externals, flags));
                let flag = self.read(Scalar::U8, table, character);
                let is_member = self.compare_with(flag, Condition::NotEqual, 0);
                self.leave_unless(is_member, miss);
            }
            _ if *span.start() == 0 => {
                let passed = self.mir.graph.new_block();
                let wide = self.aside(|this| {
                    this.require_member(character, set, WIDE, miss);
                    this.mir.jump(passed, &[]);
                });
                let is_latin1 = self.is_within(character, LATIN1);
                self.leave_unless(is_latin1, &wide);
                self.require_member(character, set, LATIN1, miss);
                self.mir.jump(passed, &[]);
                self.mir.block = passed;
            }
            _ => self.search(character, &inside, miss),
        }
    }

    /// Counts the bounds that are at most the character, by halves. The count is odd inside a range.
    fn search(&mut self, character: Node, ranges: &[Range], miss: &Edge) {
        let mut bounds: Vec<_> = ranges.iter().flat_map(|range| [*range.start(), range.end() + 1]).collect();
        let size = (bounds.len() + 1).next_power_of_two();
        bounds.resize(size - 1, i32::MAX as u32);
        let table = self.mir.constant(intern(&mut self.tables.bounds, &mut self.tables.externals, bounds));
        let (head, first) = (self.mir.graph.new_block(), [0, size as i32 / 2].map(|it| self.mir.int32(it)));
        self.mir.jump(head, &first);

        let [count, stride] = self.start(head);
        let further = self.mir.wrapping(IntOp::Add, count, stride);
        let last = self.add(further, -1);
        let bound = self.read(Scalar::I32, table, last);
        let is_passed = self.mir.compare(bound, Condition::LessOrEqual, character);
        let count = self.mir.emit(Op::Select, &[is_passed, further, count]);
        let stride = self.with(stride, IntOp::ShiftRight, 1);
        let goes_on = self.compare_with(stride, Condition::NotEqual, 0);
        self.leave_if(goes_on, &edge(head, [count, stride]));
        let parity = self.with(count, IntOp::And, 1);
        let is_member = self.compare_with(parity, Condition::NotEqual, 0);
        self.leave_unless(is_member, miss);
    }

    pub fn is_within(&mut self, character: Node, range: Range) -> Node {
        let (first, last) = (*range.start() as i32, *range.end() as i32);
        if first == last {
            return self.compare_with(character, Condition::Equal, first);
        }
        let offset = self.add(character, -first);
        self.compare_with(offset, Condition::Below, last - first + 1)
    }
}
