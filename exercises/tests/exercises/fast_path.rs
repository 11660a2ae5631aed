use std::fmt;

use anyhow::{Result, bail, ensure};
use exercises::given::Registers;
use patas::backend::{Assembler, CodeMemory};
use patas::layout::{Tag, WORD};
use patas::lir::Width::{I32, I64};
use patas::lir::{Emit, IntOp, Label};
use patas::mir::Op;
use patas::mir::eval::{NoMachine, evaluate};
use patas::{Builder, Triple, Value};

#[derive(PartialEq)]
enum Path {
    Fast(Value),
    Slow([Value; 2]),
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fast(product) => write!(f, "the fast path, giving {product:?}"),
            Self::Slow([left, right]) => write!(f, "the slow path, with the operands {left:?} and {right:?}"),
        }
    }
}

fn reference(left: Value, right: Value) -> Path {
    let multiply = Op::Int(IntOp::Mul, IntOp::Mul.all_checks());
    let product = left.as_int32().zip(right.as_int32()).and_then(|(left, right)| {
        evaluate(multiply, &[left, right].map(|int| (int as u32).into()), &mut NoMachine).ok()
    });
    product.map_or(Path::Slow([left, right]), |bits| Path::Fast(Value::int32(bits as i32)))
}

pub fn check(multiply: fn(&mut Assembler, Registers, Label)) -> Result<()> {
    let backend = Builder::standard().backend_for(&Triple::host())?;
    let c = &backend.conventions().c;
    let &[left, right, out, result, first, second, ..] = c.arguments else {
        bail!("this exercise needs a 64-bit machine");
    };
    let mut asm = Assembler::new(&*backend);
    let slow = asm.new_label();
    multiply(&mut asm, Registers { left, right, result, temporaries: [first, second] }, slow);
    asm.store(I64, out.at(0), result);
    asm.mov(I32, c.result, 1);
    asm.ret();
    asm.bind(slow);
    asm.store(I64, out.at(0), left);
    asm.store(I64, out.at(WORD), right);
    asm.mov(I32, c.result, 0);
    asm.ret();
    let code = CodeMemory::new(1 << 20)?.install(&asm.finish()?.bytes)?;
    // SAFETY: the code takes these arguments, keeps to registers that C lets it overwrite, and outlives its calls.
    let function: extern "C" fn(u64, u64, &mut [u64; 2]) -> bool =
        unsafe { std::mem::transmute(code.address(0) as usize) };

    let ints = [6, 7, -5, 1, 0, -1, 46_340, 46_341, 65_536, i32::MAX, i32::MIN].map(Value::int32);
    let others = [Value::double(2.0), Value::NAN, Value::TRUE, Value::HOLE, Value::tagged(Tag::Object, 16)];
    let values = [&ints[..], &others].concat();
    for &left in &values {
        for &right in &values {
            let mut out = [0; 2];
            let is_fast = function(left.bits(), right.bits(), &mut out);
            let out = out.map(Value::from_bits);
            let yours = if is_fast { Path::Fast(out[0]) } else { Path::Slow(out) };
            let expected = reference(left, right);
            ensure!(yours == expected, "{left:?} * {right:?}\nexpected {expected}\nyours    {yours}");
        }
    }
    Ok(())
}
