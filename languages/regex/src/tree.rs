//! What a pattern means: oxc's syntax tree with the flags applied and the groups numbered.

use std::ops::Range;

use oxc_allocator::Allocator;
use oxc_regular_expression::ast::{
    BoundaryAssertionKind, Character, CharacterClass, CharacterClassContents, CharacterClassEscapeKind,
    Disjunction, LookAroundAssertionKind, Term,
};
use oxc_regular_expression::{LiteralParser, Options};

use crate::program::{Assertion, Direction, Group, Quantifier};
use crate::set::{self, UnitSet};
use crate::{Flags, PatternError, case};

pub(crate) enum Node {
    /// One code unit out of a set.
    Set(UnitSet),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    /// Each round forgets what the `groups` inside captured in the last.
    Repeat {
        body: Box<Node>,
        quantifier: Quantifier,
        groups: Range<Group>,
    },
    Capture {
        body: Box<Node>,
        group: Group,
    },
    Look {
        body: Box<Node>,
        direction: Direction,
        negated: bool,
    },
    Assert(Assertion),
    BackReference(Group),
}

impl Node {
    pub fn may_be_empty(&self) -> bool {
        match self {
            Node::Set(_) => false,
            Node::Sequence(nodes) => nodes.iter().all(Node::may_be_empty),
            Node::Choice(nodes) => nodes.iter().any(Node::may_be_empty),
            Node::Repeat { body, quantifier, .. } => quantifier.min == 0 || body.may_be_empty(),
            Node::Capture { body, .. } => body.may_be_empty(),
            Node::Look { .. } | Node::Assert(_) | Node::BackReference(_) => true,
        }
    }

    /// Whether a match can begin only at the start of the input.
    pub fn is_anchored(&self) -> bool {
        match self {
            Node::Sequence(nodes) => nodes.first().is_some_and(Node::is_anchored),
            Node::Choice(nodes) => nodes.iter().all(Node::is_anchored),
            Node::Capture { body, .. } => body.is_anchored(),
            _ => matches!(self, Node::Assert(Assertion::InputStart)),
        }
    }

    /// A set that holds the first unit of every forward match, unless a match may have none.
    pub fn first_units(&self) -> Option<UnitSet> {
        let mut ranges = Vec::new();
        let may_be_empty = self.collect_first_units(&mut ranges);
        (!may_be_empty).then(|| ranges.into_iter().collect())
    }

    /// Returns whether the first unit may also come from whatever follows this node.
    fn collect_first_units(&self, ranges: &mut Vec<set::Range>) -> bool {
        match self {
            Node::Set(set) => {
                ranges.extend(set.ranges());
                false
            }
            Node::Sequence(nodes) => nodes.iter().all(|node| node.collect_first_units(ranges)),
            Node::Choice(nodes) => nodes.iter().filter(|node| node.collect_first_units(ranges)).count() > 0,
            Node::Repeat { body, quantifier, .. } => body.collect_first_units(ranges) || quantifier.min == 0,
            Node::Capture { body, .. } => body.collect_first_units(ranges),
            Node::Look { .. } | Node::Assert(_) => true,
            Node::BackReference(_) => {
                ranges.push(0..=u16::MAX);
                true
            }
        }
    }
}

/// Returns the pattern's tree and its number of groups, counting the whole match as one.
pub(crate) fn parse(text: &str, flags: Flags) -> Result<(Node, u32), PatternError> {
    let allocator = Allocator::default();
    let syntax = LiteralParser::new(&allocator, text, None, Options::default()).parse().map_err(|error| {
        PatternError::Syntax(error.message.trim_start_matches("Invalid regular expression: ").to_owned())
    })?;
    let mut reader = Reader { flags, groups: 1 };
    let tree = reader.disjunction(&syntax.body)?;
    Ok((tree, reader.groups))
}

struct Reader {
    flags: Flags,
    groups: u32,
}

impl Reader {
    fn disjunction(&mut self, disjunction: &Disjunction) -> Result<Node, PatternError> {
        let mut choices = Vec::new();
        for alternative in &disjunction.body {
            let terms = alternative.body.iter().map(|term| self.term(term)).collect::<Result<_, _>>()?;
            choices.push(unless_single(terms, Node::Sequence));
        }
        Ok(unless_single(choices, Node::Choice))
    }

    fn term(&mut self, term: &Term) -> Result<Node, PatternError> {
        Ok(match term {
            Term::Character(character) => Node::Set(self.cased(UnitSet::of(&[span(character, character)]))),
            Term::CharacterClass(class) => Node::Set(self.class(class)),
            Term::CharacterClassEscape(escape) => Node::Set(escaped_class(escape.kind)),
            Term::Dot(_) => {
                let excluded = if self.flags.contains(Flags::DOT_ALL) { &[] } else { set::LINE_TERMINATORS };
                Node::Set(UnitSet::of(excluded).complement())
            }
            Term::BoundaryAssertion(boundary) => Node::Assert(self.assertion(boundary.kind)),
            Term::LookAroundAssertion(look) => {
                let (direction, negated) = match look.kind {
                    LookAroundAssertionKind::Lookahead => (Direction::Forward, false),
                    LookAroundAssertionKind::NegativeLookahead => (Direction::Forward, true),
                    LookAroundAssertionKind::Lookbehind => (Direction::Backward, false),
                    LookAroundAssertionKind::NegativeLookbehind => (Direction::Backward, true),
                };
                Node::Look { body: Box::new(self.disjunction(&look.body)?), direction, negated }
            }
            Term::Quantifier(repeat) => {
                let first_group = Group(self.groups);
                let body = Box::new(self.term(&repeat.body)?);
                // No input is as long as `u32::MAX`, so that count stands for any greater one.
                let count = |count: u64| u32::try_from(count).unwrap_or(u32::MAX);
                let (min, max) = (count(repeat.min), repeat.max.map_or(u32::MAX, count));
                let quantifier = Quantifier { min, max, greedy: repeat.greedy };
                Node::Repeat { body, quantifier, groups: first_group..Group(self.groups) }
            }
            Term::CapturingGroup(capture) if capture.name.is_none() => {
                let group = Group(self.groups);
                self.groups += 1;
                Node::Capture { body: Box::new(self.disjunction(&capture.body)?), group }
            }
            Term::IgnoreGroup(group) if group.modifiers.is_none() => self.disjunction(&group.body)?,
            Term::IndexedReference(reference) => Node::BackReference(Group(reference.index)),
            Term::CapturingGroup(_) | Term::NamedReference(_) => {
                return Err(PatternError::Unsupported("named groups"));
            }
            Term::IgnoreGroup(_) => return Err(PatternError::Unsupported("flag modifiers")),
            Term::UnicodePropertyEscape(_) => unreachable!("parsed only under the u and v flags"),
        })
    }

    fn assertion(&self, kind: BoundaryAssertionKind) -> Assertion {
        match (kind, self.flags.contains(Flags::MULTILINE)) {
            (BoundaryAssertionKind::Start, false) => Assertion::InputStart,
            (BoundaryAssertionKind::Start, true) => Assertion::LineStart,
            (BoundaryAssertionKind::End, false) => Assertion::InputEnd,
            (BoundaryAssertionKind::End, true) => Assertion::LineEnd,
            (BoundaryAssertionKind::Boundary, _) => Assertion::WordBoundary,
            (BoundaryAssertionKind::NegativeBoundary, _) => Assertion::NoWordBoundary,
        }
    }

    fn class(&self, class: &CharacterClass) -> UnitSet {
        // The escapes are closed over case already, so they are kept out of that work.
        let (mut listed, mut escaped) = (Vec::new(), Vec::new());
        for member in &class.body {
            match member {
                CharacterClassContents::Character(character) => listed.push(span(character, character)),
                CharacterClassContents::CharacterClassRange(range) => {
                    listed.push(span(&range.min, &range.max))
                }
                CharacterClassContents::CharacterClassEscape(escape) => {
                    escaped.extend(escaped_class(escape.kind).ranges());
                }
                _ => unreachable!("parsed only under the u and v flags"),
            }
        }
        let members: UnitSet = self.cased(UnitSet::of(&listed)).ranges().chain(escaped).collect();
        if class.negative { members.complement() } else { members }
    }

    fn cased(&self, set: UnitSet) -> UnitSet {
        if self.flags.contains(Flags::IGNORE_CASE) { case::closure(&set) } else { set }
    }
}

/// Without the `u` flag, a character is one code unit.
fn span(first: &Character, last: &Character) -> set::Range {
    first.value as u16..=last.value as u16
}

fn escaped_class(kind: CharacterClassEscapeKind) -> UnitSet {
    match kind {
        CharacterClassEscapeKind::D => UnitSet::of(set::DIGITS),
        CharacterClassEscapeKind::S => UnitSet::of(set::SPACES),
        CharacterClassEscapeKind::W => UnitSet::of(set::WORD),
        CharacterClassEscapeKind::NegativeD => UnitSet::of(set::DIGITS).complement(),
        CharacterClassEscapeKind::NegativeS => UnitSet::of(set::SPACES).complement(),
        CharacterClassEscapeKind::NegativeW => UnitSet::of(set::WORD).complement(),
    }
}

fn unless_single(nodes: Vec<Node>, combine: fn(Vec<Node>) -> Node) -> Node {
    <[Node; 1]>::try_from(nodes).map_or_else(combine, |[single]| single)
}
