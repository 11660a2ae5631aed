//! A pattern's meaning, and what can be known about its matches in advance.

use crate::case::Case;
use crate::program::{Assertion, Direction, Group, GroupRange, Quantifier, Step};
use crate::set::{self, CharSet};
use crate::utf16;

pub(crate) enum Node {
    /// One character out of a set.
    Set(CharSet, Step),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    /// Each round forgets what the `groups` inside captured in the last.
    Repeat {
        body: Box<Node>,
        quantifier: Quantifier,
        groups: GroupRange,
    },
    Capture {
        body: Box<Node>,
        group: Group,
    },
    Look {
        body: Box<Node>,
        direction: Direction,
        negated: bool,
        groups: GroupRange,
    },
    Assert(Assertion),
    BackReference(Group, Case),
}

impl Node {
    pub fn may_be_empty(&self) -> bool {
        match self {
            Node::Set(..) => false,
            Node::Sequence(nodes) => nodes.iter().all(Node::may_be_empty),
            Node::Choice(nodes) => nodes.iter().any(Node::may_be_empty),
            Node::Repeat { body, quantifier, .. } => quantifier.min == 0 || body.may_be_empty(),
            Node::Capture { body, .. } => body.may_be_empty(),
            Node::Look { .. } | Node::Assert(_) | Node::BackReference(..) => true,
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
    pub fn first_units(&self) -> Option<CharSet> {
        let mut ranges = Vec::new();
        let may_be_empty = self.collect_first_units(&mut ranges);
        (!may_be_empty).then(|| ranges.into_iter().collect())
    }

    /// Returns whether the first unit may also come from whatever follows this node.
    fn collect_first_units(&self, ranges: &mut Vec<set::Range>) -> bool {
        match self {
            Node::Set(set, step) => {
                ranges.extend(set.ranges());
                ranges.extend((*step == Step::Point).then_some(utf16::LEADS));
                false
            }
            Node::Sequence(nodes) => nodes.iter().all(|node| node.collect_first_units(ranges)),
            Node::Choice(nodes) => nodes.iter().filter(|node| node.collect_first_units(ranges)).count() > 0,
            Node::Repeat { body, quantifier, .. } => body.collect_first_units(ranges) || quantifier.min == 0,
            Node::Capture { body, .. } => body.collect_first_units(ranges),
            Node::Look { .. } | Node::Assert(_) => true,
            Node::BackReference(..) => {
                ranges.push(set::ALL);
                true
            }
        }
    }
}
