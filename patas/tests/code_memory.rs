//! Code that takes the place of other code must be what runs, on any thread and under an emulator too.

use std::collections::HashSet;

use patas::backend::{Assembler, Code, CodeMemory};
use patas::lir::{Emit, Width};
use patas::{Builder, Triple};

fn returning(number: i32, memory: &CodeMemory) -> Code {
    let backend = Builder::standard().backend_for(&Triple::host()).unwrap();
    let mut asm = Assembler::new(&*backend);
    asm.mov(Width::I32, asm.conventions().c.result, number);
    asm.ret();
    let mut bytes = asm.finish().unwrap().bytes;
    bytes.resize(4096, 0);
    memory.install_for_all_threads(&bytes).unwrap()
}

fn call(code: &Code) -> i32 {
    // SAFETY: the code is alive, and is a C function that returns an int.
    unsafe { std::mem::transmute::<usize, extern "C" fn() -> i32>(code.address(0) as usize)() }
}

#[test]
fn reused_room_runs_its_new_code() {
    let (memory, mut places) = (CodeMemory::new(4 * 4096).unwrap(), HashSet::new());
    for number in 0..40 {
        let code = returning(number, &memory);
        assert_eq!(call(&code), number);
        assert_eq!(std::thread::scope(|scope| scope.spawn(|| call(&code)).join().unwrap()), number);
        places.insert(code.address(0));
    }
    assert!(places.len() <= 4);
}
