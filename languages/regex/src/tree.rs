//! From oxc's syntax tree to nodes: the flags are applied and the groups numbered.

use std::cmp::Reverse;

use oxc_allocator::Allocator;
use oxc_regular_expression::ast::{
    BoundaryAssertionKind, Disjunction, IgnoreGroup, LookAroundAssertionKind, Modifier, Pattern, Term,
};
use oxc_regular_expression::{LiteralParser, Options};

use crate::case::Case;
use crate::class::{self, Class, Classes};
use crate::node::Node;
use crate::program::{Assertion, Direction, Group, GroupRange, Quantifier, Step};
use crate::set::{self, CharSet};
use crate::text::Groups;
use crate::{Flags, PatternError, utf16};

pub(crate) fn parse<'a>(
    allocator: &'a Allocator,
    text: &'a str,
    flags: Flags,
) -> Result<Pattern<'a>, PatternError> {
    LiteralParser::new(allocator, text, Some(&flags.to_string()), Options::default()).parse().map_err(
        |error| {
            PatternError::Syntax(error.message.trim_start_matches("Invalid regular expression: ").to_owned())
        },
    )
}

pub(crate) fn read(pattern: &Pattern, all_groups: &Groups, flags: Flags) -> Result<Node, PatternError> {
    Reader { flags, all_groups, groups: 1, classes: Classes::default() }.disjunction(&pattern.body)
}

struct Reader<'a> {
    /// As the enclosing modifiers leave them.
    flags: Flags,
    all_groups: &'a Groups,
    /// How many have been opened, counting the whole match.
    groups: u32,
    classes: Classes,
}

impl Reader<'_> {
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
            Term::Character(character) => self.character(character.value),
            Term::CharacterClass(class) => {
                let class = self.classes.bracketed(class, self.flags)?;
                self.class(class)
            }
            Term::UnicodePropertyEscape(escape) => {
                let class = self.classes.property(escape, self.flags)?;
                self.class(class)
            }
            Term::CharacterClassEscape(escape) => self.set(class::escaped(escape.kind, self.case())),
            Term::Dot(_) => {
                let excluded = if self.flags.contains(Flags::DOT_ALL) { &[] } else { set::LINE_TERMINATORS };
                self.set(CharSet::of(excluded).complement())
            }
            Term::BoundaryAssertion(boundary) => Node::Assert(self.assertion(boundary.kind)),
            Term::LookAroundAssertion(look) => {
                let (direction, negated) = match look.kind {
                    LookAroundAssertionKind::Lookahead => (Direction::Forward, false),
                    LookAroundAssertionKind::NegativeLookahead => (Direction::Forward, true),
                    LookAroundAssertionKind::Lookbehind => (Direction::Backward, false),
                    LookAroundAssertionKind::NegativeLookbehind => (Direction::Backward, true),
                };
                let first_group = Group(self.groups);
                let body = Box::new(self.disjunction(&look.body)?);
                Node::Look { body, direction, negated, groups: GroupRange(first_group, Group(self.groups)) }
            }
            Term::Quantifier(repeat) => {
                let first_group = Group(self.groups);
                let body = Box::new(self.term(&repeat.body)?);
                // No input is as long as `u32::MAX`, so that count stands for any greater one.
                let count = |count: u64| u32::try_from(count).unwrap_or(u32::MAX);
                let (min, max) = (count(repeat.min), repeat.max.map_or(u32::MAX, count));
                let quantifier = Quantifier { min, max, greedy: repeat.greedy };
                Node::Repeat { body, quantifier, groups: GroupRange(first_group, Group(self.groups)) }
            }
            Term::CapturingGroup(capture) => {
                let group = Group(self.groups);
                self.groups += 1;
                Node::Capture { body: Box::new(self.disjunction(&capture.body)?), group }
            }
            Term::IgnoreGroup(group) => self.modified(group)?,
            Term::IndexedReference(reference) => Node::BackReference(Group(reference.index), self.case()),
            // At most one of the groups is set, and a reference to any other matches at once.
            Term::NamedReference(reference) => {
                let groups =
                    self.all_groups.names.get(reference.name.as_str()).map_or(&[][..], Vec::as_slice);
                self.classes.spend(groups.len())?;
                Node::Sequence(
                    groups.iter().map(|&group| Node::BackReference(Group(group), self.case())).collect(),
                )
            }
        })
    }

    fn assertion(&self, kind: BoundaryAssertionKind) -> Assertion {
        match (kind, self.flags.contains(Flags::MULTILINE)) {
            (BoundaryAssertionKind::Start, false) => Assertion::InputStart,
            (BoundaryAssertionKind::Start, true) => Assertion::LineStart,
            (BoundaryAssertionKind::End, false) => Assertion::InputEnd,
            (BoundaryAssertionKind::End, true) => Assertion::LineEnd,
            (BoundaryAssertionKind::Boundary, _) => Assertion::WordBoundary(self.case()),
            (BoundaryAssertionKind::NegativeBoundary, _) => Assertion::NoWordBoundary(self.case()),
        }
    }

    fn modified(&mut self, group: &IgnoreGroup) -> Result<Node, PatternError> {
        let outer = self.flags;
        if let Some(modifiers) = &group.modifiers {
            let meanings = [
                (Modifier::I, Flags::IGNORE_CASE),
                (Modifier::M, Flags::MULTILINE),
                (Modifier::S, Flags::DOT_ALL),
            ];
            for (modifier, flag) in meanings {
                let is_on = outer.contains(flag) || modifiers.enabling.contains(modifier);
                self.flags.set(flag, is_on && !modifiers.disabling.contains(modifier));
            }
        }
        let body = self.disjunction(&group.body);
        self.flags = outer;
        body
    }

    /// The longest string is tried first, and the empty one last.
    fn class(&self, Class { characters, mut strings }: Class) -> Node {
        let empty = strings.remove(&[][..]).then(|| Node::Sequence(Vec::new()));
        let mut strings = Vec::from_iter(strings);
        strings.sort_by_key(|string| Reverse(string.len()));
        let spelled =
            |string: Vec<u32>| Node::Sequence(string.into_iter().map(|it| self.character(it)).collect());
        // In a choice of their own, one test of the first unit skips them all.
        let strings = (!strings.is_empty())
            .then(|| unless_single(strings.into_iter().map(spelled).collect(), Node::Choice));
        unless_single(strings.into_iter().chain([self.set(characters)]).chain(empty).collect(), Node::Choice)
    }

    fn character(&self, character: u32) -> Node {
        self.set(self.case().closure(CharSet::single(character)))
    }

    /// Only a set that could match a surrogate, or a pair of them, has to decode its input.
    fn set(&self, set: CharSet) -> Node {
        let decodes = self.flags.reads_code_points()
            && (set.overlaps(utf16::SURROGATES) || set.overlaps(utf16::ASTRAL));
        Node::Set(set, if decodes { Step::Point } else { Step::Unit })
    }

    fn case(&self) -> Case {
        Case::of(self.flags)
    }
}

fn unless_single(nodes: Vec<Node>, combine: fn(Vec<Node>) -> Node) -> Node {
    <[Node; 1]>::try_from(nodes).map_or_else(combine, |[single]| single)
}
