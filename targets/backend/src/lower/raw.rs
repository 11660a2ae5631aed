//! Loads and stores outside the heap.

use patas_layout::Value;
use patas_lir::Width::{F64, I8, I16, I32};
use patas_lir::{Address, Condition, Conversion, Emit, IntOp, Test, Width};
use patas_mir::{Node, Scalar};

use super::Lowering;

fn width_of(scalar: Scalar) -> Width {
    match scalar {
        Scalar::I8 | Scalar::U8 => I8,
        Scalar::I16 | Scalar::U16 => I16,
        Scalar::I32 | Scalar::F32 => I32,
        Scalar::F64 => F64,
    }
}

impl Lowering<'_> {
    pub(super) fn load_raw(&mut self, node: Node, scalar: Scalar) {
        let (place, to, width) = (self.raw_place(node, scalar), self.result(node), width_of(scalar));
        match scalar {
            Scalar::U8 | Scalar::U16 | Scalar::I32 => self.mov(width, to, place),
            Scalar::I8 | Scalar::I16 => {
                let (bits, spare) = (self.temporary(I32), u32::BITS - u8::BITS * scalar.size() as u32);
                self.mov(width, bits, place);
                let raised = self.compute(IntOp::ShiftLeft, I32, bits, spare);
                self.int(IntOp::ShiftRight, I32, to, raised, spare);
            }
            Scalar::F32 | Scalar::F64 => {
                let mut float = self.copy(width, place);
                if scalar == Scalar::F32 {
                    let single = std::mem::replace(&mut float, self.temporary(F64));
                    self.convert(Conversion::SingleToFloat, float, single);
                }
                let nan = self.copy(F64, Value::NAN.bits());
                self.select(F64, to, Test::compare(F64, float, Condition::Equal, float), float, nan);
            }
        }
        self.keep_owner(node);
    }

    pub(super) fn store_raw(&mut self, node: Node, scalar: Scalar) {
        let stored = self.graph.operands(node)[3];
        let value = match scalar {
            Scalar::F32 => {
                let (float, single) = (self.register(stored), self.temporary(I32));
                self.convert(Conversion::FloatToSingle, single, float);
                single.into()
            }
            Scalar::F64 => self.register(stored).into(),
            _ => self.value(stored),
        };
        let place = self.raw_place(node, scalar);
        self.store(width_of(scalar), place, value);
        self.keep_owner(node);
    }

    fn raw_place(&mut self, node: Node, scalar: Scalar) -> Address {
        let operands = self.graph.operands(node);
        self.entry_place(operands[1], 0, operands[2], scalar.size())
    }

    /// The address may have been loaded long before, and means nothing to the collector.
    fn keep_owner(&mut self, node: Node) {
        let owner = self.graph.operands(node)[0];
        if self.constant(owner).is_none() {
            let owner = self.register(owner);
            self.keep(owner);
        }
    }
}
