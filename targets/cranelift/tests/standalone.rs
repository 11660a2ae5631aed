//! Standalone code, called as C calls it.

#![cfg(target_arch = "x86_64")]

use patas_backend::{CodeGenerator, CodeMemory, Ion, Job, Options};
use patas_cranelift::Cranelift;
use patas_layout::Value;
use patas_mir::{IntOp, Module, Type};
use patas_x64::X64;

#[test]
fn parameters_past_the_registers_come_from_the_stack() {
    let module = Module::standalone("decimal", [Type::Int32; 8], |mir, digits| {
        let (zero, ten) = (mir.int32(0), mir.int32(10));
        digits.into_iter().fold(zero, |number, digit| {
            let shifted = mir.strict(IntOp::Mul, number, ten);
            mir.strict(IntOp::Add, shifted, digit)
        })
    });
    let options = Options { verify: true, ..Options::default() };
    let job = Job { module: &module, backend: &X64::host().unwrap(), allocator: &Ion, options };
    let compiled = Cranelift::default().generate(job, &mut ()).unwrap();

    let code = CodeMemory::new(CodeMemory::DEFAULT_CAPACITY).unwrap().install(&compiled.bytes).unwrap();
    type Decimal = extern "C" fn(i32, i32, i32, i32, i32, i32, i32, i32) -> Value;
    // SAFETY: it is a C function of the module's parameters, and `code` outlives the call.
    let decimal: Decimal = unsafe { std::mem::transmute(code.address(compiled.entry)) };
    assert_eq!(decimal(1, 2, 3, 4, 5, 6, 7, 8), Value::int32(12_345_678));
}
