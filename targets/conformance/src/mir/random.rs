//! Seeded programs with branches, loops, calls and exits, and more live values than there are registers.

use patas_layout::cell::{BarrierFlags, CellKind};
use patas_layout::{Kinds, Truthiness, Value};
use patas_mir::Type::{Bool, Boxed, Cell, Float64, Int32};
use patas_mir::{Barrier, Checks, Condition, IntOp, Module, Node, Op, Reason, Terminator, Type, fields};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use super::program::{Program, edge};
use super::rig::{Ending, Rig};
use super::world;
use crate::Checked;
use crate::edges::{CONDITIONS, DOUBLES, FLOAT_OPS, FLOAT_UNARIES, INT_OPS, INTS};

const SEEDS: u64 = 300;
const ENTRIES: i32 = 8;
const TYPES: [Type; 4] = [Int32, Float64, Bool, Boxed];

struct Generator {
    program: Program,
    random: SmallRng,
    /// The values that dominate the current place.
    live: Vec<Node>,
    array: Node,
}

impl Generator {
    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.random).unwrap()
    }

    fn pick(&mut self, ty: Type) -> Node {
        let fitting: Vec<_> =
            self.live.iter().copied().filter(|&node| self.program.module.graph.ty(node) == ty).collect();
        match (ty, self.random.random_range(0..8)) {
            (Boxed, 0..4) => {
                let node = self.one_of(&self.live.clone());
                self.program.boxed(node)
            }
            (_, 1..4) if !fitting.is_empty() => fitting[fitting.len() - 1],
            (_, 1..) if !fitting.is_empty() => self.one_of(&fitting),
            _ => {
                let bits = match ty {
                    Float64 => self.one_of(&DOUBLES).to_bits(),
                    Bool => self.random.random_range(0..2),
                    _ => (self.one_of(&INTS) as u32).into(),
                };
                self.program.constant(ty, bits)
            }
        }
    }

    fn pick_all(&mut self, types: &[Type]) -> Vec<Node> {
        types.iter().map(|&ty| self.pick(ty)).collect()
    }

    fn apply(&mut self, op: Op, types: &[Type]) -> Node {
        let operands = self.pick_all(types);
        let count = self.random.random_range(0..20);
        self.program.captured = self
            .live
            .choose_multiple(&mut self.random, count)
            .chain(&operands[..count % 2])
            .copied()
            .collect();
        self.program.emit(op, &operands)
    }

    /// The sign of a NaN that arithmetic gives is not defined.
    fn without_nan(&mut self, double: Node) -> Node {
        let (is_number, other) =
            (self.program.emit(Op::CompareFloat(Condition::Equal), &[double; 2]), self.pick(Float64));
        self.program.emit(Op::Select, &[is_number, double, other])
    }

    fn index(&mut self) -> Node {
        let operands = [self.pick(Int32), self.program.int(ENTRIES - 1)];
        self.program.emit(Op::Int(IntOp::And, Checks::empty()), &operands)
    }

    fn step(&mut self) {
        let (ty, int_op) = (self.one_of(&TYPES), self.one_of(&INT_OPS));
        let kinds = Kinds::from_bits_truncate(self.random.random());
        let result = match self.random.random_range(0..64) {
            0..16 => self.apply(Op::Int(int_op, Checks::empty()), &[Int32; 2]),
            16..18 => self.apply(Op::Int(int_op, int_op.all_checks()), &[Int32; 2]),
            18..21 => {
                let op = self.one_of(&[IntOp::Add, IntOp::Sub]);
                self.apply(Op::Int(op, Checks::OVERFLOW), &[Int32; 2])
            }
            21..28 => {
                let (binary, unary) = (self.one_of(&FLOAT_OPS), self.one_of(&FLOAT_UNARIES));
                let op = self.one_of(&[Op::Float(binary), Op::Float(binary), Op::FloatUnary(unary)]);
                let double = self.apply(op, &vec![Float64; op.signature().operands.len()]);
                self.without_nan(double)
            }
            28..31 => self.apply(Op::Int32ToFloat, &[Int32]),
            31..33 => self.apply(Op::TruncateToInt32, &[Float64]),
            33..37 => {
                let condition = self.one_of(&CONDITIONS);
                self.apply(Op::CompareInt(condition), &[Int32; 2])
            }
            37..39 => {
                let condition = self.one_of(&CONDITIONS[..6]);
                self.apply(Op::CompareFloat(condition), &[Float64; 2])
            }
            61 => self.apply(Op::Same, &[Boxed; 2]),
            39 => {
                let operands =
                    [self.apply(Op::Int(IntOp::And, Checks::empty()), &[Int32; 2]), self.program.int(0)];
                let condition = self.one_of(&CONDITIONS[..2]);
                self.program.emit(Op::CompareInt(condition), &operands)
            }
            40 => self.apply(Op::HasKind(kinds), &[Boxed]),
            41 => {
                let rules = Truthiness {
                    false_immediates: kinds & Kinds::IMMEDIATES,
                    zero_and_nan_are_false: true,
                    empty_string_is_false: true,
                };
                self.apply(Op::Truthy(rules), &[Boxed])
            }
            42 => self.apply(Op::Not, &[Bool]),
            43..46 => self.apply(Op::Select, &[Bool, ty, ty]),
            46..52 => {
                let (field, index) = (self.one_of(&[fields::ELEMENT, fields::INT32_ELEMENT]), self.index());
                self.program.emit(Op::LoadAt(field), &[self.array, index])
            }
            52..55 => {
                let operands = [self.array, self.index(), self.pick(Boxed)];
                self.program.emit(Op::StoreAt(fields::ELEMENT, Barrier::Needed), &operands);
                return;
            }
            55 => {
                // Stored, since an unused cell need not be made at all.
                let cell = self.apply(Op::Allocate(CellKind::ENVIRONMENT, Cell), &[Int32, Boxed, ty, ty]);
                let operands = [self.array, self.index(), self.program.boxed(cell)];
                self.program.emit(Op::StoreAt(fields::ELEMENT, Barrier::Needed), &operands);
                cell
            }
            56..58 => {
                let helper = self.one_of(&[&world::BLEND, &world::IS_ODD, &world::MIX, &world::MIX_OR_THROW]);
                self.apply(Op::CallHelper(helper), helper.parameters)
            }
            58..60 => self.apply(Op::GuardKinds(kinds | Kinds::NUMBER | Kinds::BOOL), &[Boxed]),
            60 => {
                let ty = self.one_of(&[Int32, Float64, Float64]);
                self.apply(Op::Unbox(ty), &[Boxed])
            }
            _ => {
                let boxed = self.apply(Op::CallHelper(&world::MIX), &[Boxed; 2]);
                self.live.push(boxed);
                self.program.emit(Op::Unbox(Int32), &[boxed])
            }
        };
        self.live.push(result);
    }

    fn sequence(&mut self, depth: u32) {
        for _ in 0..self.random.random_range(0..16 >> depth) {
            match self.random.random_range(0..12) {
                0 if depth < 3 => self.choice(depth + 1),
                1 if depth < 3 => self.repetition(depth + 1),
                _ => self.step(),
            }
        }
    }

    fn some_types(&mut self) -> Vec<Type> {
        (0..self.random.random_range(0..8)).map(|_| self.one_of(&TYPES)).collect()
    }

    fn choice(&mut self, depth: u32) {
        let (types, arm_count) = (self.some_types(), self.one_of(&[2, 2, 2, 6]));
        let ((join, joined), start, outer) =
            (self.program.new_block(&types), self.program.block, self.live.len());
        let selector = if arm_count == 2 { self.pick(Bool) } else { self.index() };
        let mut edges = vec![edge(join, &self.pick_all(&types))];
        for _ in 1..arm_count {
            self.program.block = self.program.new_block(&[]).0;
            self.program.module.graph.blocks[self.program.block].cold = self.random.random_ratio(1, 4);
            edges.insert(self.random.random_range(0..2), self.program.block.into());
            self.sequence(depth);
            if self.random.random_ratio(1, 16) {
                self.apply_bail();
            } else {
                let arguments = self.pick_all(&types);
                self.program.builder().jump(join, &arguments);
            }
            self.live.truncate(outer);
        }
        self.program.module.graph.blocks[start].terminator = match <[_; 2]>::try_from(edges) {
            Ok(pair) => Terminator::Branch(selector, pair),
            Err(edges) => Terminator::Switch(selector, edges),
        };
        self.program.block = join;
        self.live.extend(joined);
    }

    fn apply_bail(&mut self) {
        self.program.captured = self.live.clone();
        self.program.emit(Op::Bail(Reason::Unreached), &[]);
    }

    /// Three iterations, with the test at the top, in the middle or at the bottom.
    fn repetition(&mut self, depth: u32) {
        let types = self.some_types();
        let (header, carried) = self.program.new_block(&[&[Int32], &types[..]].concat());
        let initial = [vec![self.program.int(0)], self.pick_all(&types)].concat();
        self.program.builder().jump(header, &initial);
        self.program.block = header;
        self.live.extend(&carried);
        self.sequence(depth);

        let [one, limit] = [1, 3].map(|int| self.program.int(int));
        let goes_on = self.program.emit(Op::CompareInt(Condition::Less), &[carried[0], limit]);
        let ([body, after], outer) = (self.program.builder().branch(goes_on), self.live.len());
        self.program.block = body;
        self.sequence(depth);
        self.program.captured = self.live.clone();
        let next = [
            vec![self.program.emit(Op::Int(IntOp::Add, Checks::OVERFLOW), &[carried[0], one])],
            self.pick_all(&types),
        ]
        .concat();
        self.program.builder().jump(header, &next);
        self.live.truncate(outer);
        self.program.block = after;
    }
}

fn generate(seed: u64, array: u64) -> Module {
    let (mut program, parameters) = Program::function(6 + seed as usize % 4);
    let unbox = |(&parameter, ty)| program.emit(Op::Unbox(ty), &[parameter]);
    let live =
        [parameters.iter().zip([Int32, Int32, Int32, Float64]).map(unbox).collect(), parameters].concat();
    let array = program.constant(Cell, array);
    let mut generator = Generator { program, random: SmallRng::seed_from_u64(seed), live, array };
    (0..1 + seed % 5).for_each(|_| generator.sequence(0));

    let Generator { mut program, live, mut random, .. } = generator;
    let kept = live.into_iter().filter(|_| random.random_ratio(1 + seed as u32 % 3, 3)).take(100);
    let operands: Vec<_> = [program.int(0); 2].into_iter().chain(kept).collect();
    let result = program.emit(Op::Allocate(CellKind::ENVIRONMENT, Cell), &operands);
    program.finish(result)
}

pub(crate) fn random_programs(rig: &mut Rig) -> Checked {
    let values = rig.world.values();
    let array = rig.world.cell(CellKind::FIRST_ELEMENTS, 0, &[Value::int32(5).bits(); 1 + ENTRIES as usize]);
    rig.world.set_flags(array, BarrierFlags::all());
    let (mut returns, mut exits) = (0, 0);
    for seed in 0..SEEDS {
        rig.load(generate(seed, array))?;
        let random = &mut SmallRng::seed_from_u64(seed);
        for _ in 0..8 {
            let mut arguments: Vec<_> = INTS.choose_multiple(random, 4).copied().map(Value::int32).collect();
            arguments.extend(values.choose_multiple(random, seed as usize % 7));
            match rig.check_arguments(&arguments) {
                Ending::Returned(_) => returns += 1,
                Ending::Exited(..) => exits += 1,
            }
        }
    }
    assert!(returns > SEEDS && exits > SEEDS, "{returns} returns and {exits} exits");
    Ok(())
}
