//! Copies inline-cache stubs into the graph.
//!
//! One stub is copied as it is, and its guards become bailouts. Of several, each guard becomes a branch to
//! the next stub, as it is in the cache itself. After the last comes a bailout if the stubs have always
//! been enough, and otherwise the general case in a cold block.

use patas_bytecode::SiteId;
use patas_jit::feedback::StubProfile;
use patas_mir::{Block, Condition, Constant, Edge, Exits, Node, Op, Reason, Terminator, Type, fields};

use super::control::Join;
use super::{Built, FunctionBuilder};

impl FunctionBuilder<'_> {
    /// Gives the boxed result.
    pub(super) fn site(&mut self, site: SiteId, inputs: &[Node]) -> Built {
        let profile = &self.profile.sites[site];
        if !profile.is_reached {
            self.unreached()?;
        }
        let general = |this: &mut Self| {
            let link = this.mir.constant(Constant::External(Type::Pointer, profile.site));
            this.emit(Op::CallSite, &[&[link], inputs].concat())
        };
        let needs_general =
            profile.has_unhandled || self.wrong_guesses() >= self.feedback.guesses.site_failures;
        let result = self.stubs(&profile.stubs, inputs, needs_general, general)?;
        let gives_closure = |stub: &&StubProfile| stub.program.steps.iter().all(|step| step.op != Op::Call);
        let closures: Vec<_> =
            profile.stubs.iter().filter(gives_closure).filter_map(|stub| stub.closure).collect();
        if !closures.is_empty() {
            self.known_closures.insert(result, closures);
        }
        Ok(result)
    }

    pub(super) fn stubs(
        &mut self,
        stubs: &[StubProfile],
        inputs: &[Node],
        needs_general: bool,
        general: impl FnOnce(&mut Self) -> Node,
    ) -> Built {
        // Arithmetic that fails can only bail out, so once it has, the general case takes over from it.
        let has_overflowed = self
            .failures()
            .any(|it| matches!(it.reason, Reason::Overflow | Reason::NegativeZero | Reason::Inexact));
        let converts = |stub: &StubProfile| {
            stub.program.steps.iter().any(|step| step.op.effects().exits == Exits::ToConvert)
        };
        let usable: Vec<_> = stubs.iter().filter(|stub| !(has_overflowed && converts(stub))).collect();
        let Some(most_used) = usable.first() else { return Ok(general(self)) };
        let needs_general = needs_general || usable.len() < stubs.len();

        let shared = if needs_general { Vec::new() } else { self.unbox_shared_inputs(&usable, inputs) };
        let mut join = Join::default();
        for (index, stub) in usable.iter().enumerate() {
            if most_used.hits.checked_div(self.feedback.guesses.cold_ratio).is_some_and(|few| stub.hits < few)
            {
                self.mark_cold(self.mir.block);
            }
            let next = (needs_general || index + 1 < usable.len()).then(|| self.mir.graph.new_block());
            let result = self.copy_stub(stub, inputs, &shared, next);
            self.add_to(&mut join, Ok(result));
            self.mir.block = next.unwrap_or(self.mir.block);
        }
        if needs_general {
            self.mark_cold(self.mir.block);
            let result = general(self);
            self.add_to(&mut join, Ok(result));
        }
        self.join(join)
    }

    /// Makes the checks of inputs that every stub makes, once and for all.
    fn unbox_shared_inputs(&mut self, stubs: &[&StubProfile], inputs: &[Node]) -> Vec<(Op, Node, Node)> {
        let is_shared = |step: &&patas_cache::Step| {
            let unboxes_input = matches!(step.op, Op::Unbox(_)) && step.operands[0].index() < inputs.len();
            unboxes_input && stubs.len() > 1 && stubs.iter().all(|stub| stub.program.steps.contains(step))
        };
        let shared = stubs[0]
            .program
            .steps
            .iter()
            .filter(is_shared)
            .map(|step| (step.op, inputs[step.operands[0].index()]));
        shared.map(|(op, input)| (op, input, self.emit(op, &[input]))).collect()
    }

    // ANCHOR: copy_stub
    /// With a `next` block, a guard that fails goes there. Without one, it bails out.
    fn copy_stub(
        &mut self,
        stub: &StubProfile,
        inputs: &[Node],
        shared: &[(Op, Node, Node)],
        next: Option<Block>,
    ) -> Node {
        let mut locals = inputs.to_vec();
        for step in &stub.program.steps {
            let mut operands: Vec<_> = step.operands.iter().map(|local| locals[local.index()]).collect();
            let done = shared.iter().find(|&&(op, input, _)| op == step.op && operands == [input]);
            locals.push(match (step.op, done, next) {
                (_, Some(&(_, _, unboxed)), _) => unboxed,
                (Op::StubData(ty, index), ..) => {
                    let constant = stub.data[usize::from(index)].expect("all of a stub's data is copied");
                    if ty == Type::Boxed { self.constant(constant) } else { self.mir.constant(constant) }
                }
                (Op::Call, ..) if let Some(callee) = stub.closure => {
                    operands.remove(0);
                    self.call_closure(callee, &operands)
                }
                (Op::StrictInt(op), _, Some(next)) => {
                    self.strict_int_or(next, op, [operands[0], operands[1]])
                }
                (op, _, Some(next)) if let Some(passes) = self.guard_as_test(op, &operands) => {
                    self.continue_if(passes, next);
                    let ty = if let Op::Unbox(ty) = op { ty } else { self.mir.graph.ty(operands[0]) };
                    self.emit(Op::Assume(ty), &operands[..1])
                }
                (op, ..) => self.emit(op, &operands),
            });
        }
        locals[stub.program.result.index()]
    }
    // ANCHOR_END: copy_stub

    /// Whether a guard would pass, as a `Bool`.
    fn guard_as_test(&mut self, guard: Op, operands: &[Node]) -> Option<Node> {
        Some(match guard {
            Op::Unbox(ty) => self.emit(Op::HasKind(ty.unboxes_from()), operands),
            Op::GuardKinds(kinds) => self.emit(Op::HasKind(kinds), operands),
            Op::GuardCellKind(test) => self.emit(Op::HasCellKind(test), operands),
            Op::GuardSame(_) => self.emit(Op::Same, operands),
            Op::GuardBounds => self.emit(Op::CompareInt(Condition::Below), operands),
            Op::Guard(_) => operands[1],
            Op::GuardShape => {
                let shape = self.emit(Op::Load(fields::SHAPE), &operands[..1]);
                self.emit(Op::Same, &[shape, operands[1]])
            }
            _ => return None,
        })
    }

    /// Goes on in a new block if `condition` holds, and to `otherwise` if not.
    pub(super) fn continue_if(&mut self, condition: Node, otherwise: Block) {
        let (from, then) = (self.mir.block, self.mir.graph.new_block());
        self.mir.terminate(Terminator::Branch(condition, [then, otherwise].map(Edge::from)));
        let blocks = &mut self.mir.graph.blocks;
        (blocks[then].cold, blocks[otherwise].cold) = (blocks[from].cold, blocks[from].cold);
        self.mir.block = then;
    }
}
