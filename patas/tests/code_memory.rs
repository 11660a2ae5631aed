//! Code that takes the place of other code must be what runs, on any thread and under an emulator too.

use patas::backend::{Assembler, Code, CodeMemory};
use patas::lir::{Emit, Width};
use patas::{Builder, Triple};

fn returning(number: i32, memory: &CodeMemory) -> Code {
    let backend = Builder::standard().backend_for(&Triple::host()).unwrap();
    let mut asm = Assembler::new(&*backend);
    asm.mov(Width::I32, asm.conventions().c.result, number);
    asm.ret();
    memory.install_for_all_threads(&asm.finish().unwrap().bytes).unwrap()
}

fn call(code: &Code) -> i32 {
    // SAFETY: the code is alive, and is a C function that returns an int.
    unsafe { std::mem::transmute::<usize, extern "C" fn() -> i32>(code.address(0) as usize)() }
}

#[test]
fn reused_room_runs_its_new_code_while_another_thread_runs_its_neighbour() {
    let memory = CodeMemory::new(4 * CodeMemory::ALIGNMENT).unwrap();
    let neighbour = returning(-1, &memory);
    std::thread::scope(|scope| {
        let reusing = scope.spawn(|| {
            (0..300).for_each(|number| assert_eq!(call(&returning(number, &memory)), number));
            assert_eq!(call(&neighbour), -1);
        });
        while !reusing.is_finished() {
            assert_eq!(call(&neighbour), -1);
        }
    });
}
