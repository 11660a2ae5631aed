//! The code buffer, on a toy machine whose branches and loads reach almost nothing.
//!
//! A random program is assembled, and its bytes are then run beside the program itself.

use std::sync::LazyLock;

use patas_backend::{
    Assembler, Assembly, Backend, CConventions, CodeBuffer, Conventions, Displacement, Encoding, Error, Mark,
    Refusal, Triple,
};
use patas_lir::Width::{F64, I32, I64};
use patas_lir::{Class, Emit, Inst, Label, Operand, Register, RegisterSet, Test};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

const NOTHING: u8 = 1;
const CALL: u8 = 2;
const STOP: u8 = 3;
const LOAD: u8 = 4;
const JUMP: u8 = 5;
const BRANCH: u8 = 6;
/// Steps over the next instruction unless a branch would be taken.
const SKIP: u8 = 7;

/// An instruction is an opcode and a 24-bit distance. Of two, it is the last that goes somewhere.
const fn reaching(bytes: i64) -> Displacement {
    Displacement {
        reach: -bytes..=bytes,
        patch: |encoding, distance| {
            let last = encoding.len() - 4;
            encoding[last + 1..].copy_from_slice(&(distance - last as i64).to_le_bytes()[..3]);
        },
    }
}

static SHORT_BRANCH: Displacement = reaching(32);
static LONG_JUMP: Displacement = reaching(1 << 20);
static SHORT_LOAD: Displacement = reaching(CodeBuffer::MIN_LITERAL_REACH as i64);
static LONG_LOAD: Displacement = reaching(1500);

const R0: Register = Register::physical(Class::Int, 0);

struct Toy(Triple, Conventions);

static TOY: LazyLock<Toy> = LazyLock::new(|| {
    let none = RegisterSet::EMPTY;
    let c =
        CConventions { arguments: &[], float_arguments: &[], result: R0, float_result: R0, preserved: none };
    let conventions = Conventions {
        pointer_bytes: 8,
        loop_alignment: 32,
        stack_pointer: R0,
        frame_pointer: R0,
        context: R0,
        scratch: none,
        routine: R0,
        allocatable: none,
        pairs: &[],
        result: R0,
        stub_link: R0,
        stub_inputs: [R0; 3],
        arguments: &[],
        c,
    };
    Toy(Triple::unknown(), conventions)
});

impl Backend for Toy {
    fn name(&self) -> &'static str {
        "toy"
    }

    fn triple(&self) -> &Triple {
        &self.0
    }

    fn conventions(&self) -> &Conventions {
        &self.1
    }

    fn register_name(&self, _: Register) -> String {
        "r0".to_owned()
    }

    fn emit(&self, inst: &Inst, code: &mut CodeBuffer) -> Result<(), Refusal> {
        let one = |opcode: u8, displacement| Encoding::words(&[opcode.into()], displacement);
        match *inst {
            Inst::Move { width, from: Operand::Immediate(bits), .. } => {
                code.literal(bits as u64, one(LOAD, if width == F64 { &SHORT_LOAD } else { &LONG_LOAD }));
            }
            Inst::Branch { target, .. } => {
                let far = Encoding::words(&[SKIP.into(), JUMP.into()], &LONG_JUMP);
                code.refer(target, far, Some(one(BRANCH, &SHORT_BRANCH)));
            }
            Inst::Jump { target } => code.refer(target, one(JUMP, &LONG_JUMP), None),
            Inst::Call { .. } => code.put_word(CALL.into()),
            Inst::Increment { address } => (0..address.offset).for_each(|_| code.put_word(NOTHING.into())),
            Inst::Return {} => code.put_word(STOP.into()),
            _ => return Err(Refusal::Instruction),
        }
        Ok(())
    }

    fn pad(&self, gap: &mut [u8]) {
        gap.fill(NOTHING);
    }
}

#[derive(Clone, Copy)]
enum Step {
    Load {
        bits: u64,
        is_short: bool,
    },
    Branch(usize),
    Jump(usize),
    Call,
    Work {
        words: usize,
    },
    Align,
    /// Goes out of line for the next step, or comes back in for it.
    Leave,
    Rejoin,
}

#[derive(Debug, PartialEq)]
enum Event {
    Loaded(u64),
    Called { step: u32 },
}

fn random_program(random: &mut SmallRng) -> Vec<Step> {
    let (length, mut depth) = (random.random_range(1..1500usize), 0);
    // Each program has a mix of its own, so that some are all loads and some have no jumps.
    let weights = [(); 8].map(|()| [0, 1, 5, 40][random.random_range(0..4)]);
    let kinds: Vec<usize> = (0..8).flat_map(|kind| vec![kind; weights[kind]]).chain([0]).collect();
    let (constants, span) = (1u64 << random.random_range(1..12), 1usize << random.random_range(1..11));
    let step = |index: usize| {
        let target = (index + random.random_range(0..2 * span)).saturating_sub(span / 2).min(length);
        match kinds[random.random_range(0..kinds.len())] {
            0 => Step::Load { bits: !random.random_range(0..constants), is_short: random.random_ratio(1, 8) },
            1 => Step::Branch(target),
            2 => Step::Jump(target),
            3 => Step::Work { words: random.random_range(1..=CodeBuffer::MAX_INSTRUCTION_BYTES / 4) },
            4 => Step::Align,
            5 if depth < 3 => {
                depth += 1;
                Step::Leave
            }
            6 if depth > 0 => {
                depth -= 1;
                Step::Rejoin
            }
            _ => Step::Call,
        }
    };
    (0..length).map(step).collect()
}

fn assemble(program: &[Step]) -> Result<Assembly, Error> {
    let mut asm = Assembler::new(&*TOY);
    let labels: Vec<Label> = (0..=program.len()).map(|_| asm.new_label()).collect();
    for (index, &step) in program.iter().enumerate() {
        asm.bind(labels[index]);
        asm.set_mark(Some(Mark(index as u32)));
        match step {
            Step::Load { bits, is_short } => asm.mov(if is_short { F64 } else { I64 }, R0, bits),
            Step::Branch(target) => asm.branch(Test::equal(I32, R0, 0), labels[target]),
            Step::Jump(target) => asm.jump(labels[target]),
            Step::Call => asm.call(R0),
            Step::Work { words } => asm.increment(R0.at(words)),
            Step::Align => asm.align_loop(),
            Step::Leave => {
                let aside = asm.new_label();
                asm.jump(labels[index + 1]);
                asm.begin_out_of_line(aside);
            }
            Step::Rejoin => {
                asm.jump(labels[index + 1]);
                asm.end_out_of_line();
            }
        }
    }
    asm.bind(labels[program.len()]);
    asm.ret();
    asm.finish()
}

/// What the program does in a bounded run, and which way its branches go.
fn run_program(program: &[Step], random: &mut SmallRng) -> (Vec<Event>, Vec<bool>) {
    let (mut events, mut choices, mut next) = (Vec::new(), Vec::new(), 0);
    for _ in 0..3000 {
        let Some(&step) = program.get(next) else { break };
        next += 1;
        match step {
            Step::Load { bits, .. } => events.push(Event::Loaded(bits)),
            Step::Call => events.push(Event::Called { step: next as u32 - 1 }),
            Step::Jump(target) => next = target,
            Step::Branch(target) => {
                let taken = random.random_ratio(1, 4);
                choices.push(taken);
                next = if taken { target } else { next };
            }
            _ => {}
        }
    }
    (events, choices)
}

fn run_bytes(assembly: &Assembly, choices: Vec<bool>, event_count: usize) -> Vec<Event> {
    let (mut events, mut choices, mut next) = (Vec::new(), choices.into_iter(), 0usize);
    while events.len() < event_count {
        let word = i32::from_le_bytes(assembly.bytes[next..][..4].try_into().unwrap());
        let target = next.wrapping_add_signed((word >> 8) as isize);
        next += 4;
        match word as u8 {
            NOTHING => {}
            STOP => break,
            JUMP => next = target,
            BRANCH => next = if choices.next().unwrap() { target } else { next },
            SKIP => next += if choices.next().unwrap() { 0 } else { 4 },
            LOAD => {
                assert_eq!(target % 8, 0);
                events.push(Event::Loaded(u64::from_le_bytes(
                    assembly.bytes[target..][..8].try_into().unwrap(),
                )));
            }
            CALL => {
                let call = assembly.calls.binary_search_by_key(&(next as u32), |call| call.0).unwrap();
                events.push(Event::Called { step: assembly.calls[call].1.0 });
            }
            other => panic!("ran into data: {other:#x} before {next:#x}"),
        }
    }
    events
}

#[test]
fn random_layouts_do_what_their_programs_say() {
    for seed in 0..300 {
        let random = &mut SmallRng::seed_from_u64(seed);
        let program = random_program(random);
        let assembly = assemble(&program).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let (expected, choices) = run_program(&program, random);
        assert_eq!(run_bytes(&assembly, choices, expected.len()), expected, "seed {seed}");
    }
}

const PI: Step = Step::Load { bits: std::f64::consts::PI.to_bits(), is_short: true };

fn count(program: &[Step], opcode: u8) -> usize {
    assemble(program).unwrap().bytes.chunks(4).filter(|word| word[0] == opcode).count()
}

#[test]
fn short_code_has_one_pool_with_each_constant_once() {
    let program = [PI, PI, Step::Leave, PI, Step::Rejoin];
    assert_eq!(assemble(&program).unwrap().bytes.len(), 6 * 4 + 8);
}

#[test]
fn an_island_takes_a_jump_only_if_none_comes_in_time() {
    let work = [Step::Work { words: 8 }; 5];
    assert_eq!(count(&[&[PI][..], &work, &[Step::Call], &work].concat(), JUMP), 1);
    assert_eq!(count(&[&[PI][..], &work[1..], &[Step::Call, Step::Jump(7)], &work].concat(), JUMP), 1);
}

#[test]
fn a_branch_is_short_just_when_it_reaches() {
    for words in 1..16 {
        let program = [Step::Branch(2), Step::Work { words }];
        assert_eq!(count(&program, BRANCH), usize::from(4 + words * 4 <= 32), "{words}");
    }
}

#[test]
fn a_jump_past_its_longest_form_is_an_error() {
    let work = vec![Step::Work { words: 32 }; 9000];
    let program = [&[Step::Jump(work.len())][..], &work].concat();
    assert!(matches!(assemble(&program), Err(Error::OutOfReach(_))));
}
