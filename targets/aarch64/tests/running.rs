//! What can be seen only from a process on the machine itself.

#![cfg(target_arch = "aarch64")]

use patas_aarch64::Aarch64;
use patas_backend::{Assembler, Code, CodeMemory, Triple};
use patas_lir::{Emit, Width};

fn install_returning(memory: &CodeMemory, value: u32) -> Code {
    let backend = Aarch64::new(Triple::host()).unwrap();
    let mut asm = Assembler::new(&backend);
    asm.mov(Width::I32, asm.conventions().c.result, value);
    asm.ret();
    memory.install(&asm.finish().unwrap().bytes).unwrap()
}

fn call(code: &Code) -> u32 {
    let pointer = std::ptr::with_exposed_provenance::<()>(code.address(0) as usize);
    // SAFETY: the code is alive, and is a C function of this signature.
    unsafe { std::mem::transmute::<*const (), extern "C" fn() -> u32>(pointer)() }
}

#[test]
fn reused_room_runs_its_new_code_while_another_thread_runs_its_neighbour() {
    let memory = CodeMemory::new(4 * CodeMemory::ALIGNMENT).unwrap();
    let neighbour = install_returning(&memory, u32::MAX);
    std::thread::scope(|scope| {
        let reusing = scope.spawn(|| {
            (0..1000).for_each(|value| assert_eq!(call(&install_returning(&memory, value)), value));
        });
        while !reusing.is_finished() {
            assert_eq!(call(&neighbour), u32::MAX);
        }
    });
}
