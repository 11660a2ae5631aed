//! Calls. A callee that feedback has narrowed down is checked and then called directly, which also offers it
//! to the inliner.

use patas_bytecode::CallId;
use patas_jit::feedback::{Callee, Target};
use patas_layout::cell::CellKind;
use patas_layout::{Value, frame};
use patas_mir::{Constant, Effects, Frequency, KindTest, Node, Op, Reason, Type, fields};
use patas_vm::{Elements, Result};

use super::control::Join;
use super::{Built, FunctionBuilder};

patas_vm::helper! {
    static CALL_SPREAD: Effects::ANYTHING =>
        fn call_spread(vm, callee: Value, receiver: Value, extra: Value, arguments: Elements) -> Result<Value> {
            vm.call_spread(callee, receiver, extra, arguments)
        }
}

impl FunctionBuilder<'_> {
    pub(super) fn call(&mut self, call: CallId) -> Built {
        let (profile, mut operands) = (&self.profile.calls[call], self.operands());
        let callee = operands[frame::CALLEE];
        match profile.target {
            Target::Unreached => self.unreached().map(|()| self.emit(Op::Call, &operands)),
            Target::Many => self.call_one_of(&operands),
            Target::Closure(known) => {
                self.guard_closure(callee, known);
                let inputs = [&[operands[frame::RECEIVER]], &operands[frame::FIRST_ARGUMENT..]].concat();
                // A first failure only makes the intrinsic write more stubs.
                let needs_general = self.wrong_guesses() > 1;
                self.stubs(&profile.intrinsics, &inputs, needs_general, |this| {
                    this.call_closure(known, &operands[1..])
                })
            }
            Target::Function(function, frequency) => {
                let object = self.unbox(Type::Object, callee);
                let closure = self.emit(Op::GuardCellKind(KindTest::exactly(CellKind::CLOSURE)), &[object]);
                let actual = self.emit(Op::Load(fields::CLOSURE_FUNCTION), &[closure]);
                let expected =
                    self.mir.constant(Constant::External(Type::Cell, self.feedback.functions[function].cell));
                let is_expected = self.emit(Op::Same, &[actual, expected]);
                operands[frame::CALLEE] = self.emit(Op::Guard(Reason::Callee), &[closure, is_expected]);
                Ok(self.emit(Op::CallKnown(function, frequency), &operands))
            }
        }
    }

    pub(super) fn call_spread(&mut self, call: CallId) -> Built {
        let (mut operands, mut function) = (self.operands(), None);
        match self.profile.calls[call].target {
            Target::Unreached => self.unreached()?,
            Target::Closure(known) => {
                function = Some((known.function, known.frequency));
                operands[frame::CALLEE] = self.guard_closure(operands[frame::CALLEE], known);
            }
            Target::Function(..) | Target::Many => {}
        }
        operands[frame::FIRST_ARGUMENT] = self.unbox(Type::Cell, operands[frame::FIRST_ARGUMENT]);
        Ok(self.emit(Op::CallSpread(&CALL_SPREAD, function), &operands))
    }

    /// Gives the closure as a boxed constant.
    fn guard_closure(&mut self, callee: Node, known: Callee) -> Node {
        let expected = self.constant(Constant::External(Type::Object, known.closure));
        self.emit(Op::GuardSame(Reason::Callee), &[callee, expected]);
        expected
    }

    /// `operands` are the receiver, the extra value and the arguments.
    pub(super) fn call_closure(&mut self, callee: Callee, operands: &[Node]) -> Node {
        let closure = self.mir.constant(Constant::External(Type::Object, callee.closure));
        self.emit(Op::CallKnown(callee.function, callee.frequency), &[&[closure], operands].concat())
    }

    /// A call has no list of its many targets, but the site that found the callee may: a method's stubs each
    /// give one closure.
    fn call_one_of(&mut self, operands: &[Node]) -> Built {
        let callee = operands[frame::CALLEE];
        let mut targets: Vec<Callee> = Vec::new();
        for &found in self.known_closures.get(&self.mir.graph.unchecked(callee)).into_iter().flatten() {
            match targets.iter_mut().find(|target| target.closure == found.closure) {
                Some(target) => {
                    target.frequency = Frequency(target.frequency.0.saturating_add(found.frequency.0))
                }
                None => targets.push(found),
            }
        }
        targets.sort_by_key(|target| std::cmp::Reverse(target.frequency));
        let most = self.feedback.guesses.max_targets;
        let is_complete = (1..=most).contains(&targets.len()) && self.wrong_guesses() == 0;
        targets.truncate(most);

        let mut join = Join::default();
        let last = targets.pop_if(|_| is_complete);
        for target in targets {
            let expected = self.constant(Constant::External(Type::Object, target.closure));
            let is_expected = self.emit(Op::Same, &[callee, expected]);
            let [matched, next] = self.branch(is_expected);
            self.mir.block = matched;
            let result = self.call_closure(target, &operands[1..]);
            self.add_to(&mut join, Ok(result));
            self.mir.block = next;
        }
        let result = match last {
            Some(target) => {
                self.guard_closure(callee, target);
                self.call_closure(target, &operands[1..])
            }
            None => self.emit(Op::Call, operands),
        };
        self.add_to(&mut join, Ok(result));
        self.join(join)
    }
}
