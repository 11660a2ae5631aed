//! What a 32-bit backend is given, seen through one that takes every instruction and only notes it.

use std::sync::Mutex;

use patas_backend::{
    Assembler, Backend, CConventions, CPlace, CodeBuffer, Compiled, Conventions, Options, Refusal, Triple,
    compile,
};
use patas_layout::Value;
use patas_lir::Width::{F64, I32, I64, Pointer};
use patas_lir::{Class, Emit, Inst, Location, Register, RegisterSet, SavedRegisters, Type, Width};
use patas_mir::Module;

const fn r(number: u8) -> Register {
    Register::physical(Class::Int, number)
}

const fn d(number: u8) -> Register {
    Register::physical(Class::Float, number)
}

static CONVENTIONS: Conventions = Conventions {
    pointer_bytes: 4,
    loop_alignment: 4,
    stack_pointer: r(13),
    frame_pointer: r(11),
    context: r(10),
    scratch: RegisterSet::of(&[r(9), r(12), d(2)]),
    routine: r(12),
    allocatable: RegisterSet::of(&[r(0), r(1), r(2), r(3), r(4), r(5), r(6), r(7), r(8), d(0), d(1)]),
    pairs: &[[r(0), r(1)], [r(2), r(3)], [r(4), r(5)], [r(6), r(7)]],
    result: r(0),
    stub_link: r(8),
    stub_inputs: [r(2), r(4), r(6)],
    arguments: &[r(8), r(0), r(2), r(4), r(6)],
    c: CConventions {
        arguments: &[r(0), r(1), r(2), r(3)],
        float_arguments: &[d(0), d(1)],
        result: r(0),
        float_result: d(0),
        preserved: RegisterSet::of(&[r(4), r(5), r(6), r(7), r(8), r(9), r(10)]),
    },
};

struct Noting {
    triple: Triple,
    given: Mutex<Vec<String>>,
}

impl Noting {
    fn new() -> Self {
        Self { triple: Triple::unknown(), given: Mutex::default() }
    }
}

impl Backend for Noting {
    fn name(&self) -> &'static str {
        "noting"
    }

    fn triple(&self) -> &Triple {
        &self.triple
    }

    fn conventions(&self) -> &Conventions {
        &CONVENTIONS
    }

    fn register_name(&self, register: Register) -> String {
        format!("{}{}", if register.class() == Class::Int { 'r' } else { 'f' }, register.number())
    }

    fn emit(&self, inst: &Inst, code: &mut CodeBuffer) -> Result<(), Refusal> {
        use Inst::*;
        if matches!(inst, Receive {} | Box { .. } | Unbox { .. } | Payload { .. } | CallRoutine { .. }) {
            return Err(Refusal::Instruction);
        }
        self.given.lock().unwrap().push(inst.text(&|register| self.register_name(register)));
        code.put(&[0; 4]);
        Ok(())
    }

    fn pad(&self, _: &mut [u8]) {}
}

fn assembled(write: impl FnOnce(&mut Assembler)) -> Vec<String> {
    let backend = Noting::new();
    let mut asm = Assembler::new(&backend);
    write(&mut asm);
    asm.finish().unwrap();
    backend.given.into_inner().unwrap()
}

/// The code and its LIR before allocation.
fn compiled(text: &str) -> (Compiled, String) {
    let (module, backend): (Module, _) = (text.parse().unwrap(), Noting::new());
    let code =
        compile(&module, &backend, Options { verify: true, listings: true, ..Options::default() }).unwrap();
    let given = backend.given.into_inner().unwrap().join("\n");
    assert!(!given.contains("i64") && !given.contains("<high>("), "{given}");
    let lir = code.listings.clone().unwrap().lir;
    (code, lir)
}

#[test]
fn c_takes_words_in_even_pairs_and_then_on_the_stack() {
    use CPlace::{Register as In, Stack};
    let cases: [(&[Width], &[CPlace], usize); 4] = [
        (&[Pointer, I64], &[In(r(0)), In(r(2))], 0),
        (&[I64, F64, I32, I32, I32], &[In(r(0)), In(d(0)), In(r(2)), In(r(3)), Stack(0)], 4),
        // A skipped register is never filled later.
        (&[Pointer, I64, I32, I64], &[In(r(0)), In(r(2)), Stack(0), Stack(8)], 16),
        (&[I32, I32, I32, I64, I32], &[In(r(0)), In(r(1)), In(r(2)), Stack(0), Stack(8)], 12),
    ];
    for (widths, places, stack_bytes) in cases {
        let found = CONVENTIONS.c_arguments(widths.iter().copied()).unwrap();
        assert_eq!((&found.places[..], found.stack_bytes), (places, stack_bytes), "{widths:?}");
    }
    assert!(CONVENTIONS.c_arguments([F64; 3]).is_none());
}

#[test]
fn a_load_overwrites_its_address_last() {
    let load = |address: patas_lir::Address| assembled(|asm| asm.mov(I64, r(2), address));
    assert_eq!(load(r(3).at(8)), ["r2 = mov<i32> [r3 + 8]", "r3 = mov<i32> [r3 + 12]"]);
    assert_eq!(load(r(2).at(8)), ["r3 = mov<i32> [r2 + 12]", "r2 = mov<i32> [r2 + 8]"]);
    assert_eq!(
        load(r(2).at(0).indexed(r(3), 8)),
        ["r12 = mov<i32> [r2 + r3*8]", "r3 = mov<i32> [r2 + r3*8 + 4]", "r2 = mov<i32> r12"]
    );
}

#[test]
fn boxing_in_place_writes_only_the_tag() {
    assert_eq!(
        assembled(|asm| asm.box_value(Type::Object, r(0), r(0))),
        ["r1 = mov<i32> 0xffffffffffff0000"]
    );
}

#[test]
fn a_payload_takes_no_instruction_and_an_unused_half_does_not_arrive() {
    let (_, lir) = compiled(
        "function f(x) {
            n = assume<int32> x
            sum = int<add> n, 1
            result = box<int32> sum
            return result
        }",
    );
    let lines: Vec<_> = lir.lines().map(str::trim).collect();
    let wanted = [
        "L0:",
        "receive receives(v0 in r4)",
        "v1 = int<add, i32> v0, 1",
        "v2 = mov<i32> 0xfffffffffff90000",
        "ret passes(v1 in r0, v2 in r1)",
    ];
    assert_eq!(lines, wanted);
}

#[test]
fn an_exit_finds_both_halves() {
    let (code, _) = compiled(
        "function f(x, y) {
            n = unbox<int32> x        exit(r3=x, r4=y)
            return receiver
        }",
    );
    let exit = code.exits.values().next().unwrap();
    let values = [Value::double(-0.1), Value::TRUE];
    let halves = values.into_iter().flat_map(|value| [value.bits() as u32, (value.bits() >> 32) as u32]);
    // Saving a register leaves the rest of its word as it was.
    let mut registers = SavedRegisters([u64::MAX; _]);
    for (&(location, _), half) in exit.values.iter().zip(halves) {
        let Location::Register(register) = location else { panic!("{location:?} is not a register") };
        registers.0[SavedRegisters::offset(register) / size_of::<u64>()] = u64::MAX << 32 | u64::from(half);
    }
    // SAFETY: nothing is in the frame.
    let found = unsafe { exit.read_inputs(&registers, 0) };
    assert_eq!(found, values.map(|value| (value.bits(), Type::Boxed)));
}
