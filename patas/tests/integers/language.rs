//! The language itself: its sites, and a compiler from its statements to bytecode.

use std::cell::RefCell;
use std::sync::Arc;

use patas::bytecode::{
    Arithmetic, Assembler, Bytecode, Comparison, Declaration, Instruction, Operand, Position, Register,
};
use patas::cache::{Local, Writer};
use patas::layout::{Integers, Kinds, Truthiness};
use patas::mir::{Checks, FloatOp, Op, Type};
use patas::vm::{
    Class, Conventions, Draft, Elements, Inputs, Object, Result, Shape, ShapeSpec, Site, SiteDefinition,
    SiteKind, SiteUse, Vm, WriteHeap, generators,
};
use patas::{Language, Source, Value};

use crate::model;
use crate::program::{ARRAY_LENGTH, Expression, OPERATIONS, OVERFLOWS, Overflow, Statement, VARIABLES};

const ZERO: Value = Value::int32(0);

thread_local!(pub static SHOWN: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

pub struct Numeric;

impl Language for Numeric {
    fn name(&self) -> &'static str {
        "numeric"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &[]
    }

    fn conventions(&self) -> Conventions {
        let truthiness = Truthiness {
            false_immediates: Kinds::empty(),
            zero_and_nan_are_false: false,
            empty_string_is_false: false,
        };
        Conventions { padding: ZERO, truthiness, integers: Integers::OwnType }
    }

    fn site_definition(&self, kind: SiteKind) -> SiteDefinition {
        Sites::definition(kind)
    }

    fn load(&self, vm: &mut Vm, _: Arc<Source>) -> Result<Value> {
        Err(vm.error("its programs have no text"))
    }
}

patas::vm::sites! {
    enum Sites {
        LeftOver: left_over, stubs(left_over_stub);
        InStub: in_stub, stubs(strict_stub);
        Never: |_, site, inputs| panic!("{inputs:?} came to the site at {}", site.pc);
        Array: |vm, _, [elements, ..]| {
            let shape = array_shape(vm);
            Ok(Object::with_elements(vm, shape, Elements::from_value(elements).unwrap()).into())
        }, stubs(array_stub);
        Get: |_, _, [array, index, _]| Ok(elements(array).get(index.as_int32().unwrap() as u32).unwrap()),
            stubs(generators::get_index);
        Set: |vm, _, [array, index, value]| {
            elements(array).set(vm, index.as_int32().unwrap() as u32, value);
            Ok(value)
        }, stubs(generators::set_index);
        Show: |_, _, [value, ..]| {
            SHOWN.with_borrow_mut(|shown| shown.push(format!("{value:?}")));
            Ok(value)
        };
    }
}

fn operation_site(kind: Sites, op: Arithmetic, overflow: Overflow) -> SiteUse<'static> {
    SiteUse::from(kind).with_data(u32::from_le_bytes([op as u8, overflow as u8, 0, 0]))
}

fn operation_of(site: &Site) -> (Arithmetic, Overflow) {
    let [op, overflow, ..] = site.data.to_le_bytes().map(usize::from);
    (OPERATIONS[op], OVERFLOWS[overflow])
}

fn left_over(vm: &mut Vm, site: &Site, [left, right, _]: Inputs) -> Result<Value> {
    let (op, overflow) = operation_of(site);
    assert_eq!(
        model::instruction(op, left, right),
        None,
        "{op:?} of {left:?} and {right:?} came to the site"
    );
    model::site(op, overflow, left, right).ok_or_else(|| vm.throw(left))
}

fn left_over_stub(_: &mut Vm, site: &Site, _: Inputs) -> Option<Draft> {
    let (op, overflow) = operation_of(site);
    let float_op = [FloatOp::Add, FloatOp::Sub, FloatOp::Mul, FloatOp::Div].get(op as usize);
    match overflow {
        Overflow::Wraps if !op.is_bitwise() => {
            Some(on_integers(|w, ints| w.emit(Op::Int(op.into(), Checks::empty()), &ints)))
        }
        Overflow::GivesFloat => float_op.map(|&op| {
            on_integers(|w, ints| {
                let floats = ints.map(|int| w.emit(Op::Int32ToFloat, &[int]));
                w.emit(Op::Float(op), &floats)
            })
        }),
        _ => None,
    }
}

fn in_stub(_: &mut Vm, site: &Site, [left, right, _]: Inputs) -> Result<Value> {
    let (op, overflow) = operation_of(site);
    Ok(model::arithmetic(op, overflow, left, right).unwrap())
}

fn strict_stub(_: &mut Vm, site: &Site, [left, ..]: Inputs) -> Option<Draft> {
    match operation_of(site).0 {
        Arithmetic::Add if left.is_double() => Some(Draft::write(2, |w| {
            let floats = [w.unbox_double(w.input(0)), w.unbox(Type::Float64, w.input(1))];
            w.emit(Op::Float(FloatOp::Add), &floats)
        })),
        op => Some(on_integers(|w, ints| w.emit(Op::StrictInt(op.into()), &ints))),
    }
}

fn on_integers(write: impl FnOnce(&mut Writer, [Local; 2]) -> Local) -> Draft {
    Draft::write(2, |w| {
        let ints = [0, 1].map(|index| w.unbox(Type::Int32, w.input(index)));
        write(w, ints)
    })
}

fn array_shape(vm: &mut Vm) -> Shape {
    Shape::root(vm, ShapeSpec::new(Class::default(), Value::HOLE, 0))
}

fn array_stub(vm: &mut Vm, _: &Site, _: Inputs) -> Option<Draft> {
    let shape = array_shape(vm);
    Some(Draft::write(1, |w| {
        let elements = w.unbox(Type::Cell, w.input(0));
        w.new_object(vm, shape, Some(elements), &[])
    }))
}

fn elements(array: Value) -> Elements {
    Object::from_value(array).unwrap().elements()
}

/// A closure that takes the program's two arguments.
pub fn load(vm: &mut Vm, body: &[Statement]) -> Value {
    let mut functions = Vec::new();
    let main = Compiler::function("main", &mut functions, |this| {
        let zero = this.asm.scalar(ZERO);
        this.variables[2..].iter().for_each(|&variable| this.asm.copy(variable, zero));
        this.new_array([zero; _]);
        this.block(body);
        zero
    });
    vm.load_bytecode(Source::new("generated", ""), functions, main)
}

struct Compiler<'f> {
    asm: Assembler,
    variables: [Register; VARIABLES],
    array: Register,
    functions: &'f mut Vec<Bytecode>,
}

impl Compiler<'_> {
    fn function(
        name: &str,
        functions: &mut Vec<Bytecode>,
        write: impl FnOnce(&mut Compiler) -> Operand,
    ) -> Declaration {
        let mut asm = Assembler::new(2, false, ZERO).unwrap();
        let variables =
            std::array::from_fn(
                |index| if index < 2 { Register::parameter(index as u16) } else { asm.temporary() },
            );
        let mut this = Compiler { array: asm.temporary(), asm, variables, functions };
        let value = write(&mut this);
        this.asm.emit(Instruction::Return { value });
        this.functions.push(this.asm.finish(&[]).unwrap());
        Declaration::new(name, Position(0)..Position(0), 2, functions.len() - 1)
    }

    fn block(&mut self, body: &[Statement]) {
        for statement in body {
            let mark = self.asm.mark();
            self.statement(statement);
            self.asm.release(mark);
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Assign(variable, value) => {
                let value = self.value(value);
                self.asm.copy(self.variables[*variable], value);
            }
            Statement::Store(index, value) => {
                let inputs = [self.array.into(), self.integer(*index as i32), self.value(value)];
                self.asm.perform(Sites::Set, &inputs);
            }
            Statement::NewArray(values) => {
                let values = self.values(values);
                self.new_array(values);
            }
            Statement::Show(value) => {
                let value = self.value(value);
                self.asm.perform(Sites::Show, &[value]);
            }
            Statement::If(comparison, operands, [then, otherwise]) => {
                let (operands, skip, done) = (self.values(operands), self.asm.label(), self.asm.label());
                self.asm.jump_if_compare(false, *comparison, Sites::Never, operands, skip);
                self.block(then);
                self.asm.jump(done);
                self.asm.bind(skip);
                self.block(otherwise);
                self.asm.bind(done);
            }
            Statement::Repeat(variable, limit, body) => self.repeat(self.variables[*variable], *limit, body),
        }
    }

    fn repeat(&mut self, variable: Register, limit: i32, body: &[Statement]) {
        let (counter, [zero, one, limit]) = (self.asm.temporary(), [0, 1, limit].map(|it| self.integer(it)));
        self.asm.copy(counter, zero);
        let (header, done) = (self.asm.start_loop(), self.asm.label());
        self.asm.jump_if_compare(false, Comparison::Less, Sites::Never, [counter.into(), limit], done);
        self.asm.copy(variable, counter.into());
        self.block(body);
        self.asm.arithmetic(counter, Arithmetic::Add, Sites::Never, [counter.into(), one]);
        self.asm.jump(header);
        self.asm.bind(done);
    }

    fn new_array(&mut self, values: [Operand; ARRAY_LENGTH]) {
        self.asm.new_elements(self.array, Sites::Never, &values);
        self.asm.site(self.array, Sites::Array, &[self.array.into()]);
    }

    fn integer(&mut self, value: i32) -> Operand {
        self.asm.scalar(Value::int32(value))
    }

    fn values<const N: usize>(&mut self, expressions: &[Expression; N]) -> [Operand; N] {
        expressions.each_ref().map(|expression| self.value(expression))
    }

    fn value(&mut self, expression: &Expression) -> Operand {
        let dst = self.asm.temporary();
        match expression {
            Expression::Constant(value) => self.asm.scalar(*value),
            Expression::Variable(variable) => self.variables[*variable].into(),
            Expression::Element(index) => {
                let inputs = [self.array.into(), self.integer(*index as i32)];
                self.asm.site(dst, Sites::Get, &inputs)
            }
            Expression::Arithmetic(op, overflow, operands) => {
                let operands = self.values(operands);
                self.asm.arithmetic(dst, *op, operation_site(Sites::LeftOver, *op, *overflow), operands)
            }
            Expression::InStub(op, operands) => {
                let operands = self.values(operands);
                self.asm.site(dst, operation_site(Sites::InStub, *op, Overflow::GivesFloat), &operands)
            }
            Expression::Call(result, arguments) => {
                let callee = Compiler::function("callee", self.functions, |callee| callee.value(result));
                let (child, arguments, padding) =
                    (self.asm.child(callee), self.values(arguments), self.asm.padding());
                self.asm.emit(Instruction::LoadEnvironment { dst });
                self.asm.emit(Instruction::NewClosure { dst, environment: dst.into(), child });
                self.asm.call(dst, dst.into(), padding, padding, &arguments);
                dst.into()
            }
        }
    }
}
