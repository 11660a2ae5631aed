//! Backends with one fault each: the kit must pass every earlier step, and then name the right one.

#![cfg(target_arch = "x86_64")]

use std::time::Duration;

use patas_backend::{Backend, CodeBuffer, Conventions, Disassembled, Refusal, Triple, compile};
use patas_conformance::{Failure, Kit, Machine, Part, Step};
use patas_lir::Width::{I8, I16, I32, I64, Pointer};
use patas_lir::{Class, Condition, FloatUnary, Inst, IntOp, Location, Operand, Predicate, Register};
use patas_x64::X64;

/// Gives what to emit instead of an instruction, if not the instruction itself.
type Fault = fn(&Inst, &mut CodeBuffer) -> Option<Vec<Inst>>;

struct Broken(X64, Fault);

impl Backend for Broken {
    fn name(&self) -> &'static str {
        "broken"
    }

    fn triple(&self) -> &Triple {
        self.0.triple()
    }

    fn conventions(&self) -> &Conventions {
        self.0.conventions()
    }

    fn register_name(&self, register: Register) -> String {
        self.0.register_name(register)
    }

    fn emit(&self, inst: &Inst, code: &mut CodeBuffer) -> Result<(), Refusal> {
        let insts = self.1(inst, code).unwrap_or_else(|| vec![inst.clone()]);
        insts.iter().try_for_each(|inst| self.0.emit(inst, code))
    }

    fn pad(&self, gap: &mut [u8]) {
        self.0.pad(gap);
    }

    fn disassemble(&self, code: &[u8]) -> Option<Vec<Disassembled>> {
        self.0.disassemble(code)
    }
}

const RCX: Register = Register::physical(Class::Int, 1);
const RBX: Register = Register::physical(Class::Int, 3);
const R13: Register = Register::physical(Class::Int, 13);

fn kit(fault: Fault) -> Kit {
    let machine = Machine { patience: Duration::from_millis(300), ..Machine::for_triple(&Triple::host()) };
    Kit::new(Broken(X64::host().unwrap(), fault)).machine(machine)
}

#[track_caller]
fn assert_fails(outcome: Result<(), Failure>, wanted: Step, phrases: &[&str]) {
    let Err(Failure::Step { step, report }) = outcome else { panic!("no step failed: {outcome:?}") };
    assert_eq!(step, wanted, "{report}");
    phrases.iter().for_each(|phrase| assert!(report.contains(phrase), "no `{phrase}` in\n{report}"));
}

#[track_caller]
fn assert_named(wanted: Step, phrases: &[&str], fault: Fault) {
    assert_fails(kit(fault).run(Part::Lir), wanted, phrases);
}

#[test]
fn a_backend_that_can_only_return_a_constant_gets_that_far() {
    assert_named(Step::Memory, &["cannot emit `"], |inst, _| match inst {
        Inst::Move { from: Operand::Immediate(_), .. } | Inst::Return {} => None,
        // The backend underneath refuses this one.
        _ => Some(vec![Inst::CallSite {}]),
    });
}

#[test]
fn a_wrong_constant() {
    assert_named(Step::Constant, &["should be 0x12345678, and is 0x5678", "mov eax, 0x5678"], |inst, _| {
        match *inst {
            Inst::Move { width, to, from: Operand::Immediate(bits) } => {
                Some(vec![Inst::Move { width, to, from: Operand::Immediate(bits & 0xFFFF) }])
            }
            _ => None,
        }
    });
}

#[test]
fn a_crash() {
    assert_named(Step::Frames, &["crashed with SIGSEGV", "push rbp"], |inst, _| {
        matches!(inst, Inst::LeaveFrame {}).then(Vec::new)
    });
}

#[test]
fn a_hang() {
    assert_named(Step::Calls, &["it hung", "a jump to a label"], |inst, code| {
        matches!(inst, Inst::Jump { .. }).then(|| {
            let target = code.new_label();
            code.bind(target);
            vec![Inst::Jump { target }]
        })
    });
}

#[test]
fn a_panic() {
    assert_named(Step::Calls, &["panicked: no encoding", "a jump through a register"], |inst, _| {
        matches!(inst, Inst::JumpTo { .. }).then(|| panic!("no encoding"))
    });
}

#[test]
fn a_misaligned_stack() {
    assert_named(Step::CCalls, &["must align the stack"], |inst, _| match *inst {
        Inst::EnterFrame { bytes: 24 } => {
            let to = X64::host().unwrap().conventions().stack_pointer;
            Some(vec![
                Inst::EnterFrame { bytes: 0 },
                Inst::AddressOf { to, address: patas_lir::Address::new(to, -24) },
            ])
        }
        _ => None,
    });
}

#[test]
fn a_trap_that_does_nothing() {
    assert_named(Step::Trap, &["should have stopped"], |inst, _| {
        matches!(inst, Inst::Trap {}).then(Vec::new)
    });
}

#[test]
fn one_register_encoded_as_another() {
    assert_named(Step::Registers, &["rbx should stay", "the harness"], |inst, _| {
        let mut inst = inst.clone();
        inst.registers(|register| *register = if *register == R13 { RBX } else { *register });
        Some(vec![inst])
    });
}

#[test]
fn a_store_that_is_too_wide() {
    assert_named(Step::Moves, &["the word at", "in store"], |inst, _| match *inst {
        Inst::Store { width: I8, address, value } => Some(vec![Inst::Store { width: I16, address, value }]),
        _ => None,
    });
}

#[test]
fn a_refusal_of_an_operand_that_the_instruction_lacks() {
    assert_named(Step::Constant, &["goes on refusing `ret`"], |inst, _| {
        let too_wide = Inst::Store { width: I64, address: RCX.at(0), value: Operand::Immediate(1 << 40) };
        matches!(inst, Inst::Return {}).then(|| vec![too_wide])
    });
}

#[test]
fn a_result_that_overwrites_its_second_input() {
    assert_named(Step::Integers, &["should be", "rax = int<add, i32> rdx, rax", "with r"], |inst, _| {
        match *inst {
            Inst::Int { op, width, to, left, right: right @ Operand::Register(_) } => Some(vec![
                Inst::Move { width: I64, to, from: left.into() },
                Inst::Int { op, width, to, left: to, right },
            ]),
            _ => None,
        }
    });
}

#[test]
fn an_instruction_that_overwrites_a_bystander() {
    assert_named(Step::Integers, &["rcx should stay"], |inst, _| {
        let is_culprit = matches!(inst, Inst::Int { op: IntOp::Mul, width: I32, .. }) && !inst.mentions(RCX);
        is_culprit.then(|| vec![inst.clone(), Inst::Move { width: Pointer, to: RCX, from: 0.into() }])
    });
}

#[test]
fn an_offset_that_is_cut_short() {
    assert_named(Step::Addresses, &["= address_of"], |inst, _| match *inst {
        Inst::AddressOf { to, mut address } => {
            address.offset = (address.offset as i16).into();
            Some(vec![Inst::AddressOf { to, address }])
        }
        _ => None,
    });
}

#[test]
fn a_negation_that_forgets_nan() {
    assert_named(Step::Branches, &["the way on should be L0", "NaN"], |inst, _| match *inst {
        Inst::Branch { mut test, target }
            if test.negated && test.predicate == Predicate::Compare(Condition::Less) =>
        {
            (test.negated, test.predicate) = (false, Predicate::Compare(Condition::GreaterOrEqual));
            Some(vec![Inst::Branch { test, target }])
        }
        _ => None,
    });
}

#[test]
fn the_wrong_rounding() {
    let kit = kit(|inst, _| match *inst {
        Inst::FloatUnary { op: FloatUnary::Ceil, to, from } => {
            Some(vec![Inst::FloatUnary { op: FloatUnary::Floor, to, from }])
        }
        _ => None,
    });
    assert_fails(kit.run([Step::Overflow, Step::Doubles]), Step::Doubles, &["should be -0.0", "= -0.5"]);
}

#[test]
fn a_frame_size_that_is_cut_short() {
    let kit = kit(|inst, _| match *inst {
        Inst::EnterFrame { bytes } => {
            Some(vec![Inst::EnterFrame { bytes: if bytes > 4096 { bytes - 32 } else { bytes } }])
        }
        _ => None,
    });
    assert_fails(kit.run([Step::Frames, Step::LargeFrames]), Step::LargeFrames, &["4104 bytes"]);
}

#[test]
fn a_code_generator_whose_exits_name_the_wrong_places() {
    let kit = Kit::new(X64::host().unwrap()).code_generator(|module, options| {
        let mut compiled = compile(module, &X64::host()?, options)?;
        let values = compiled.exits.values_mut().flat_map(|exit| &mut exit.values);
        values.for_each(|(location, _)| *location = Location::Slot(-1 << 20));
        Ok(compiled)
    });
    assert_fails(kit.run([Step::MirCalls]), Step::MirCalls, &["expected Exited(Thrown"]);
}

#[test]
fn an_engine_that_compiles_nothing_or_fails() {
    let run = |engine: &str| Kit::new(X64::host().unwrap()).engine([engine]).run(Part::Programs);
    assert_fails(run("true"), Step::Programs, &["arithmetic.lox", "no \"baseline compiled\""]);
    assert_fails(run("false"), Step::Programs, &["exit status: 1"]);
}

#[test]
fn a_missing_tool_is_not_the_backends_fault() {
    let host = Machine::for_triple(&Triple::host());
    let absent = vec!["no-such-program".to_owned()];
    for machine in [Machine { runner: absent.clone(), ..host.clone() }, Machine { compiler: absent, ..host }]
    {
        let failure = Kit::new(X64::host().unwrap()).machine(machine).run(Part::Lir).unwrap_err();
        assert!(matches!(&failure, Failure::Setup(why) if why.contains("`no-such-program`")), "{failure}");
    }
}
