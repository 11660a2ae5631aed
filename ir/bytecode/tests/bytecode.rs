//! The builder, liveness, the verifier and the printer, on small functions built by hand.

use patas_bytecode::Instruction::{self, *};
use patas_bytecode::{
    Arithmetic as Op, Builder, Bytecode, Comparison, Constant, Liveness, Names, Operand, Pc, Position,
    Register, RegisterSet, SiteDeclaration, SiteId, SiteKind, TooLarge,
};
use patas_layout::{Immediate, Value};

const PARAMETER: Register = Register::parameter(0);

struct Plain;

impl Names for Plain {
    fn site(&self, _: SiteKind) -> &str {
        "slow"
    }

    fn immediate(&self, _: Immediate) -> &str {
        "nil"
    }
}

fn pc(index: u32) -> Pc {
    Pc::from_u32(index)
}

fn builder() -> Builder {
    Builder::new(1, false).unwrap()
}

fn int(builder: &mut Builder, value: i32) -> Operand {
    builder.constant_operand(Constant::Scalar(Value::int32(value))).unwrap()
}

fn site(builder: &mut Builder) -> SiteId {
    builder.site(SiteDeclaration { kind: SiteKind(0), key: None, data: 0 })
}

fn indices(set: RegisterSet) -> Vec<usize> {
    set.iter().map(Register::index).collect()
}

/// `r4 = 0; while r4 < r3 { r4 += 1 }; return r4`
fn counting_loop() -> Bytecode {
    let mut b = builder();
    let (counter, header, exit) = (b.new_register().unwrap(), b.new_label(), b.new_label());
    let (zero, one, less, add) = (int(&mut b, 0), int(&mut b, 1), site(&mut b), site(&mut b));
    let (left, right) = (counter.into(), PARAMETER.into());
    b.emit(Move { dst: counter, src: zero });
    b.bind(header);
    b.emit(LoopHeader {});
    b.emit(JumpIfCompare {
        op: Comparison::Less,
        when: false,
        left,
        right,
        site: less,
        target: exit.target(),
    });
    b.emit(Arithmetic { op: Op::Add, dst: counter, left, right: one, site: add });
    b.emit(Jump { target: header.target() });
    b.bind(exit);
    b.emit(Return { value: left });
    b.finish()
}

/// `try { r4 = site(); return r4 } catch r5 { return r4 }`, where nothing sets r4 first.
fn guarded_site() -> (Builder, [Register; 2]) {
    let mut b = builder();
    let (result, exception, handler) = (b.new_register().unwrap(), b.new_register().unwrap(), b.new_label());
    let site = site(&mut b);
    b.set_position(Position(7));
    let start = b.emit(Site0 { dst: result, site });
    b.cover_from(start, handler);
    b.set_position(Position(9));
    b.emit(Return { value: result.into() });
    b.bind(handler);
    b.emit(Catch { dst: exception });
    b.emit(Return { value: result.into() });
    (b, [result, exception])
}

/// What the verifier says of the counting loop with one instruction replaced.
fn problem_with(index: u32, instruction: Instruction) -> String {
    let mut code = counting_loop();
    code.instructions[pc(index)] = instruction;
    code.verify().unwrap_err().problem
}

#[test]
fn a_loop_verifies_and_prints() {
    let code = counting_loop();
    assert_eq!(code.verify(), Ok(()));
    assert_eq!(code.loops(), [pc(1)..pc(5); 1]);
    let expected = "function count: 1 parameter, 5 registers
    @0  r4 = Move 0
    @1  LoopHeader
    @2  JumpIfCompare.Less.Not r4, r3, <slow>, @5
    @3  r4 = Add r4, 1, <slow>
    @4  Jump @1
    @5  Return r4
";
    assert_eq!(code.print("count", &Plain), expected);
}

#[test]
fn sites_print_their_key_and_data() {
    let mut b = builder();
    let key = Some(b.constant(Constant::String("name".encode_utf16().collect())));
    let site = b.site(SiteDeclaration { kind: SiteKind(0), key, data: 2 });
    let a = b.constant_operand(Constant::Scalar(Value::immediate(Immediate::new(1)))).unwrap();
    b.emit(Site1 { dst: PARAMETER, a, site });
    assert_eq!(b.finish().print_instruction(pc(0), &Plain), r#"    @0  r3 = Site1 nil, <slow "name" #2>"#);
}

#[test]
fn equal_constants_are_shared_and_far_ones_are_loaded() {
    let mut b = builder();
    assert_eq!(int(&mut b, 0), int(&mut b, 0));
    let limit = Register::LIMIT as i32;
    assert!((0..limit).all(|value| int(&mut b, value).is_constant()));
    let value = int(&mut b, limit);
    b.emit(Return { value });
    let code = b.finish();
    assert!(matches!(code.instructions[pc(0)], LoadConstant { dst, .. } if value == dst.into()));
    assert_eq!(code.verify(), Ok(()));
}

#[test]
fn registers_are_a_stack_with_a_limit() {
    let mut b = builder();
    let (before, first) = (b.registers_in_use(), b.new_register());
    b.release_to(before);
    assert_eq!(b.new_register(), first);
    assert_eq!(std::iter::repeat_with(|| b.new_register()).find_map(Result::err), Some(TooLarge::Registers));
    assert_eq!(b.finish().register_count, Register::LIMIT);
}

#[test]
fn only_variables_that_may_be_read_first_get_the_default() {
    let (mut b, variables) = guarded_site();
    let default = int(&mut b, 0);
    let code = b.finish_with_default(&variables, default);
    assert_eq!(code.verify(), Ok(()));
    assert_eq!(code.instructions[pc(0)], Move { dst: variables[0], src: default });
    assert_eq!([0, 1, 2].map(|index| code.handler_at(pc(index))), [None, Some(pc(3)), None]);
    assert_eq!(code.positions.values().map(|position| position.0).collect::<Vec<_>>(), [7, 7, 9, 9, 9]);
}

#[test]
fn liveness_follows_the_jump_back() {
    let code = counting_loop();
    let liveness = Liveness::new(&code);
    assert_eq!(indices(liveness.before(&code, pc(0))), [0, 3]);
    assert_eq!(indices(liveness.before(&code, pc(4))), [0, 3, 4]);
    assert_eq!(indices(liveness.across(&code, pc(3))), [0, 3]);
    assert_eq!(indices(liveness.before(&code, pc(5))), [0, 4]);
}

#[test]
fn a_handler_keeps_the_old_value_of_a_destination_alive() {
    let code = guarded_site().0.finish();
    assert_eq!(indices(Liveness::new(&code).across(&code, pc(0))), [0, 4]);
    assert_eq!(code.verify().unwrap_err().problem, "r4 may be read before it is written");
}

#[test]
fn the_verifier_refuses_bad_parts() {
    let src = PARAMETER.into();
    assert_eq!(problem_with(0, Move { dst: Register::CALLEE, src }), "Move cannot have Write(r0)");
    assert_eq!(
        problem_with(5, Return { value: Register::new(5).unwrap().into() }),
        "Return cannot have Read(r5)"
    );
    assert_eq!(
        problem_with(3, Site0 { dst: PARAMETER, site: SiteId::from_u32(0) }),
        "Site0 cannot have Site(site0)"
    );
}

#[test]
fn the_verifier_refuses_bad_control_flow() {
    let value = PARAMETER.into();
    assert_eq!(problem_with(5, LoopHeader {}), "the code runs off its end");
    assert_eq!(problem_with(0, Jump { target: pc(3) }), "@3 is in the middle of a loop");
    assert_eq!(problem_with(0, Jump { target: pc(9) }), "control cannot pass to @9");
    assert_eq!(problem_with(3, Catch { dst: PARAMETER }), "control cannot pass to @3");
    for backward in [Jump { target: pc(2) }, JumpIf { when: true, value, target: pc(1) }] {
        assert_eq!(problem_with(4, backward), "only a Jump to a LoopHeader may go backward");
    }
}
