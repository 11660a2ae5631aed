//! How large each whole number could get if no check stopped it.

use cranelift_entity::SecondaryMap;
use patas_mir::{Cfg, Constant, FloatOp, Graph, IntOp, Node, Op, Storage, Type};

const INT32: u32 = 31;
const UINT32: u32 = 32;

/// For each node, an `n` such that its value is a whole number of magnitude at most 2ⁿ, and exact as a double.
pub(super) struct Widths(SecondaryMap<Node, Option<u32>>);

impl Widths {
    pub fn new(graph: &Graph, cfg: &Cfg) -> Self {
        let mut this = Self(SecondaryMap::new());
        for &node in cfg.order().iter().flat_map(|&block| &graph.blocks[block].nodes) {
            this.0[node] = this.measure(graph, node).filter(|&width| width <= f64::MANTISSA_DIGITS);
        }
        this
    }

    pub fn is_exact(&self, node: Node) -> bool {
        self.0[node].is_some()
    }

    fn measure(&self, graph: &Graph, node: Node) -> Option<u32> {
        let operands = graph.operands(node);
        // An int32 that could not be exact keeps its check, and so is an int32.
        let width = |index: usize| {
            self.0[operands[index]].or((graph.ty(operands[index]) == Type::Int32).then_some(INT32))
        };
        let constant = || graph.int32_constant(operands[1]);
        let of = |value: i32| u64::from(value.unsigned_abs()).next_power_of_two().ilog2();
        Some(match graph.op(node) {
            Op::Const(Constant::Int32(value)) => of(value),
            Op::Const(Constant::Float64(bits)) => whole_width(f64::from_bits(bits))?,
            Op::Int32ToFloat => width(0)?.min(INT32),
            Op::Uint32ToFloat => UINT32,
            Op::Int(IntOp::Add | IntOp::Sub, _) | Op::Float(FloatOp::Add | FloatOp::Sub) => {
                width(0)?.max(width(1)?) + 1
            }
            Op::Int(IntOp::Mul, _) | Op::Float(FloatOp::Mul) => width(0)? + width(1)?,
            Op::Int(IntOp::And, _) => constant().filter(|&mask| mask >= 0).map_or(INT32, of),
            Op::Int(IntOp::ShiftRight, _) => INT32 - constant().map_or(0, |count| count as u32 % 32),
            Op::Int(IntOp::ShiftRightUnsigned, _) => UINT32 - constant().map_or(0, |count| count as u32 % 32),
            Op::Load(field) | Op::LoadAt(field) if matches!(field.storage, Storage::U8 | Storage::U16) => {
                u8::BITS * field.storage.size() as u32
            }
            Op::LoadRaw(scalar) if scalar.range().is_some() => u8::BITS * scalar.size() as u32,
            _ => (graph.nodes[node].ty == Some(Type::Int32)).then_some(INT32)?,
        })
    }
}

/// A whole constant need not be an int32, and the constants of hash functions seldom are.
fn whole_width(value: f64) -> Option<u32> {
    let magnitude = (value.abs() as u64).checked_next_power_of_two()?;
    (value.fract() == 0.0).then(|| magnitude.ilog2())
}
