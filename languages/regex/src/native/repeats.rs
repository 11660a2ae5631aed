//! Runs of one set, such as `\d+` and `.*?`. A run stops only where what follows it has a chance, and leaves one
//! entry on the stack for all its other lengths, or none if no other could do.

use cranelift_entity::EntityRef;
use patas_mir::{Condition, Edge, IntOp, Node};

use super::memory::Slot;
use super::outlook::Outlook;
use super::shorthand::edge;
use super::writer::{State, Writer};
use crate::program::{Direction, Inst, Label, Quantifier, Step, Width};
use crate::set::CharSet;

/// A run that needs at most this many characters has no loop for them.
const MOST_UNROLLED: u32 = 4;

type Character<'a> = (&'a CharSet, Step);

impl Writer<'_> {
    pub fn run(&mut self, label: Label, character: Character, count: Quantifier) {
        if count.min <= MOST_UNROLLED {
            (0..count.min).for_each(|_| self.consume(character, Direction::Forward, &self.failure()));
        } else {
            let left = self.scan(character, Some(count.min)).expect("it is bounded");
            let is_short = self.compare_with(left, Condition::NotEqual, 0);
            self.leave_if(is_short, &self.failure());
        }
        if count.min == count.max {
            return;
        }
        let (extra, follower) =
            ((count.max != u32::MAX).then(|| count.max - count.min), self.outlooks[label.next()]);
        let shortest = self.state.position;
        let is_ambiguous = follower.overlaps(Outlook::of(character.0, self.width));
        if is_ambiguous && !count.greedy {
            return self.lengthen(character, extra, follower);
        }
        self.scan(character, extra);
        if extra.is_none() && self.leads_the_pattern(label) {
            self.store_slot(Slot::Tried, self.state.position);
        }
        if is_ambiguous {
            self.shorten(character.1, shortest, follower);
        }
    }

    /// Then an attempt that starts inside the run can end the run only where this attempt does. So if this one fails,
    /// the next starts after it, and `\w+@` takes linear time.
    fn leads_the_pattern(&self, run: Label) -> bool {
        self.regex.code.values().take(run.index()).all(|inst| matches!(inst, Inst::MarkForGood(_)))
            && !self.regex.has_back_references()
            && !(0..=run.index()).any(|index| self.targets.contains(Label::new(index)))
    }

    /// Consumes all that it can, up to `most`. Gives how many more that would have allowed.
    fn scan(&mut self, character: Character, most: Option<u32>) -> Option<Node> {
        let (start, head, stopped) =
            (self.state.position, self.mir.graph.new_block(), self.mir.graph.new_block());
        let most = most.map(|most| self.mir.int32(most as i32));
        self.go(&edge(head, [start].into_iter().chain(most)));
        let [position] = self.start(head);
        let left = most.map(|_| self.start::<1>(head)[0]);
        self.state.position = position;
        let fewer = self.take(character, left, &stopped.into());
        self.go(&edge(head, [self.state.position].into_iter().chain(fewer)));

        self.mir.block = stopped;
        let length = self.mir.wrapping(IntOp::Sub, position, start);
        (self.state.position, self.state.fuel) =
            (position, self.mir.wrapping(IntOp::Sub, self.state.fuel, length));
        left
    }

    /// Consumes one character, unless none is `left`. Gives how many are left then.
    fn take(&mut self, character: Character, left: Option<Node>, miss: &Edge) -> Option<Node> {
        if let Some(left) = left {
            let is_spent = self.compare_with(left, Condition::Equal, 0);
            self.leave_if(is_spent, miss);
        }
        self.consume(character, Direction::Forward, miss);
        left.map(|left| self.add(left, -1))
    }

    fn shorten(&mut self, step: Step, shortest: Node, follower: Outlook) {
        self.try_each_end(Some(shortest), follower, |this, shortest| {
            let shortest = shortest.expect("it was given");
            let is_shortest = this.mir.compare(this.state.position, Condition::LessOrEqual, shortest);
            this.leave_if(is_shortest, &this.failure());
            this.state.position = this.add(this.state.position, -1);
            if step == Step::Point && this.width == Width::Utf16 {
                let whole = this.mir.graph.new_block();
                this.require_split_pair(this.state.position, &edge(whole, [this.state.position]));
                let lead = this.add(this.state.position, -1);
                this.mir.jump(whole, &[lead]);
                [this.state.position] = this.start(whole);
            }
            Some(shortest)
        });
    }

    fn lengthen(&mut self, character: Character, extra: Option<u32>, follower: Outlook) {
        let left = extra.map(|extra| self.mir.int32(extra as i32));
        self.try_each_end(left, follower, |this, left| {
            this.state.fuel = this.add(this.state.fuel, -1);
            this.take(character, left, &this.failure())
        });
    }

    /// Goes on at the first end that suits the follower, and leaves the others as a choice. `advance` moves to the next
    /// end or fails, and gives the next value of the variable that it keeps, if it keeps one.
    fn try_each_end(
        &mut self,
        kept: Option<Node>,
        follower: Outlook,
        advance: impl Fn(&mut Self, Option<Node>) -> Option<Node>,
    ) {
        let head = self.mir.graph.new_block();
        let enter = |this: &mut Self, kept: Option<Node>| {
            let State { position, top, fuel, .. } = this.state;
            this.go(&edge(head, [position, top, fuel].into_iter().chain(kept)));
        };
        let retry = self.case(|this| {
            let kept = kept.map(|_| this.pop());
            let kept = advance(this, kept);
            enter(this, kept);
        });
        enter(self, kept);

        let [position, top, fuel] = self.start(head);
        let kept = kept.map(|_| self.start::<1>(head)[0]);
        self.state = State { position, top, fuel, is_direct: false };
        let unsuited = self.aside(|this| {
            let kept = advance(this, kept);
            enter(this, kept);
        });
        self.require_outlook(follower, &unsuited);
        self.push(&kept.into_iter().chain([position]).collect::<Vec<_>>(), retry);
    }
}
