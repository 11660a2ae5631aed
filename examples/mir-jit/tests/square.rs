//! The smallest function, from a builder to a call.

use patas::mir::{IntOp, Module, Reason, Type};
use patas::standalone::{Error, MirJit};

#[test]
fn a_square_is_exact_or_an_error() -> Result<(), Error> {
    let module = Module::standalone("square", [Type::Int32], |mir, [x]| mir.strict(IntOp::Mul, x, x));
    let square = MirJit::standard()?.compile::<fn(i32) -> i32>(module)?;
    assert_eq!(square.call(12), Ok(144));
    assert_eq!(square.call(1 << 16).unwrap_err().reason, Reason::Overflow);
    Ok(())
}
