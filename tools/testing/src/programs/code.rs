//! Turns the toy language's expressions into MIR as naively as Warp's builder does: every value boxed, and
//! every check in place.

use patas::layout::Kinds;
use patas::layout::cell::{CellKind, ElementsForm};
use patas::mir::{
    Barrier, Builder, Checks, Constant, Field, FloatOp, IntOp, KindTest, Node, Op, Type, fields,
};

use super::program::{
    ARRAY, Arithmetic, ENVIRONMENT, Expression, External, LINK_SLOT, OBJECTS, Place, TRUTHINESS, slot,
};

pub struct Code<'a> {
    pub builder: Builder<'a>,
    /// What each register holds at this point.
    pub registers: Vec<Node>,
}

/// An entry of an array in a cell.
struct Entry {
    field: &'static Field,
    cell: Node,
    index: Node,
}

impl Code<'_> {
    fn emit(&mut self, op: Op, operands: &[Node]) -> Node {
        self.builder.emit(op, operands)
    }

    pub fn external(&mut self, ty: Type, external: External) -> Node {
        self.builder.constant(Constant::External(ty, external.id()))
    }

    pub fn register(&mut self, ty: Type, register: usize) -> Node {
        self.emit(Op::Unbox(ty), &[self.registers[register]])
    }

    fn unboxed(&mut self, ty: Type, expression: &Expression) -> Node {
        let value = self.value(expression);
        self.emit(Op::Unbox(ty), &[value])
    }

    pub fn test(&mut self, expression: &Expression) -> Node {
        let value = self.value(expression);
        self.emit(Op::Truthy(TRUTHINESS), &[value])
    }

    pub fn value(&mut self, expression: &Expression) -> Node {
        let value = match expression {
            Expression::Constant(value) => self.builder.value(*value),
            Expression::Register(index) => self.registers[*index],
            Expression::Binary(op, how, operands) => self.binary(*op, *how, operands),
            Expression::Unary(op, operand) => {
                let operand = self.unboxed(Type::Float64, operand);
                self.emit(Op::FloatUnary(*op), &[operand])
            }
            Expression::Compare(condition, ty, operands) => {
                let operands = operands.each_ref().map(|it| self.unboxed(*ty, it));
                let op = if *ty == Type::Int32 { Op::CompareInt } else { Op::CompareFloat };
                self.emit(op(*condition), &operands)
            }
            Expression::HasKind(kinds, value) => self.applied(Op::HasKind(*kinds), value),
            Expression::Observed(kinds, value) => self.applied(Op::Observed(*kinds), value),
            Expression::Choose(parts) => {
                let condition = self.test(&parts[0]);
                self.choose(condition, |code, holds| code.value(&parts[if holds { 1 } else { 2 }]))
            }
            Expression::Read(place) => self.at(place, |code, Entry { field, cell, index }| {
                let value = code.emit(Op::LoadAt(field), &[cell, index]);
                let may_be_hole = field == fields::ELEMENT;
                if may_be_hole {
                    code.emit(Op::GuardKinds(Kinds::HOLE.complement()), &[value])
                } else {
                    value
                }
            }),
            Expression::SameObjects => self.builder.emit(Op::Same, &self.registers[OBJECTS]),
            Expression::Length => self.elements(KindTest::form_without(ElementsForm::SPARSE)).1,
            Expression::Parent => self.environment(1),
            Expression::NewObject { shape, fields, link } => {
                let [first, second] = fields.each_ref().map(|it| self.value(it));
                self.new_object(CellKind::OBJECT, *shape, None, &[first, second, self.registers[*link]])
            }
            Expression::NewArray(form, values) => self.new_array(*form, values),
            Expression::NewEnvironment(values) => {
                let [first, second] = values.each_ref().map(|it| self.value(it));
                let words = [self.builder.int32(2), self.environment(0), first, second];
                self.emit(Op::Allocate(CellKind::ENVIRONMENT, Type::Cell), &words)
            }
            Expression::NewClosure => {
                let words = [self.external(Type::Cell, External::NoElements), self.environment(0)];
                self.new_object(CellKind::CLOSURE, External::ClosureShape, None, &words)
            }
        };
        self.builder.boxed(value)
    }

    pub fn write(&mut self, place: &Place, value: &Expression) {
        let boxed = self.value(value);
        self.at(place, |code, Entry { field, cell, index }| {
            let ty = field.storage.ty();
            let value = if ty == Type::Boxed { boxed } else { code.emit(Op::Unbox(ty), &[boxed]) };
            code.emit(Op::StoreAt(field, Barrier::Needed), &[cell, index, value]);
            boxed
        });
    }

    fn applied(&mut self, op: Op, operand: &Expression) -> Node {
        let operand = self.value(operand);
        self.emit(op, &[operand])
    }

    /// Branches, and joins the values that the two arms give.
    fn choose(&mut self, condition: Node, mut arm: impl FnMut(&mut Self, bool) -> Node) -> Node {
        let (arms, join) = (self.builder.branch(condition), self.builder.graph.new_block());
        for (block, holds) in arms.into_iter().zip([true, false]) {
            self.builder.block = block;
            let result = arm(self, holds);
            self.builder.jump(join, &[result]);
        }
        self.builder.block = join;
        self.builder.parameter(Type::Boxed)
    }

    /// Checks the way to a place, and has `access` read or write it.
    fn at(&mut self, place: &Place, access: impl Fn(&mut Self, Entry) -> Node) -> Node {
        let access_at = |code: &mut Self, field, cell, index| {
            let index = code.builder.int32(index);
            access(code, Entry { field, cell, index })
        };
        match *place {
            Place::Field { object, field, shape: Some(shape) } => {
                let object = self.register(Type::Object, object);
                let object = self.guard_shape(object, shape);
                access_at(self, fields::INLINE_SLOT, object, slot(shape, field))
            }
            Place::Field { object, field, shape: None } => {
                let object = self.register(Type::Object, object);
                let shapes = [
                    self.emit(Op::Load(fields::SHAPE), &[object]),
                    self.external(Type::Shape, External::Straight),
                ];
                let is_straight = self.emit(Op::Same, &shapes);
                self.choose(is_straight, |code, holds| {
                    let shape = if holds { External::Straight } else { External::Crossed };
                    let object = code.emit(Op::Assume(Type::Object), &[object]);
                    let object = if holds { object } else { code.guard_shape(object, shape) };
                    access_at(code, fields::INLINE_SLOT, object, slot(shape, field))
                })
            }
            Place::Link { object } => {
                let object = self.register(Type::Object, object);
                access_at(self, fields::INLINE_SLOT, object, LINK_SLOT)
            }
            Place::Element(form, ref index) => {
                let index = self.unboxed(Type::Int32, index);
                let (cell, length) = self.elements(KindTest::exactly(form.kind()));
                let index = self.emit(Op::GuardBounds, &[index, length]);
                let field = if form == ElementsForm::INT32 { fields::INT32_ELEMENT } else { fields::ELEMENT };
                access(self, Entry { field, cell, index })
            }
            Place::Captured { depth, index } => {
                let environment = self.environment(depth);
                access_at(self, fields::CAPTURED, environment, index)
            }
        }
    }

    fn guard_shape(&mut self, object: Node, shape: External) -> Node {
        let shape = self.external(Type::Shape, shape);
        self.emit(Op::GuardShape, &[object, shape])
    }

    fn environment(&mut self, depth: usize) -> Node {
        let innermost = self.register(Type::Cell, ENVIRONMENT);
        (0..depth).fold(innermost, |inner, _| self.emit(Op::Load(fields::PARENT), &[inner]))
    }

    /// The array's elements, and their length.
    fn elements(&mut self, test: KindTest) -> (Node, Node) {
        let array = self.register(Type::Object, ARRAY);
        let array = self.guard_shape(array, External::ArrayShape);
        let elements = self.emit(Op::Load(fields::ELEMENTS), &[array]);
        let elements = self.emit(Op::GuardCellKind(test), &[elements]);
        (elements, self.emit(Op::Load(fields::ELEMENTS_LENGTH), &[elements]))
    }

    fn new_object(
        &mut self,
        kind: CellKind,
        shape: External,
        elements: Option<Node>,
        inline: &[Node],
    ) -> Node {
        let elements = elements.unwrap_or_else(|| self.external(Type::Cell, External::NoElements));
        let start = [self.external(Type::Shape, shape), self.builder.constant(Constant::Null), elements];
        self.emit(Op::Allocate(kind, Type::Object), &[&start, inline].concat())
    }

    fn new_array(&mut self, form: ElementsForm, values: &[Expression]) -> Node {
        let mut words = vec![self.builder.int32(values.len() as i32); 2];
        for value in values {
            let value = if form == ElementsForm::INT32 {
                self.unboxed(Type::Int32, value)
            } else {
                self.value(value)
            };
            words.push(self.builder.boxed(value));
        }
        let elements = self.emit(Op::Allocate(form.kind(), Type::Cell), &words);
        self.new_object(CellKind::OBJECT, External::ArrayShape, Some(elements), &[])
    }

    fn binary(&mut self, op: IntOp, how: Arithmetic, operands: &[Expression; 2]) -> Node {
        let ty = if how == Arithmetic::Doubles { Type::Float64 } else { Type::Int32 };
        let operands = operands.each_ref().map(|it| self.unboxed(ty, it));
        let op = match (how, op) {
            (Arithmetic::Speculated, _) => Op::Int(op, op.all_checks()),
            (Arithmetic::Wrapping, _) => Op::Int(op, Checks::empty()),
            (Arithmetic::Strict, _) => Op::StrictInt(op),
            (Arithmetic::Doubles, IntOp::Add) => Op::Float(FloatOp::Add),
            (Arithmetic::Doubles, IntOp::Sub) => Op::Float(FloatOp::Sub),
            (Arithmetic::Doubles, IntOp::Mul) => Op::Float(FloatOp::Mul),
            (Arithmetic::Doubles, IntOp::Div) => Op::Float(FloatOp::Div),
            (Arithmetic::Doubles, _) => {
                let ints = operands.map(|it| self.emit(Op::TruncateToInt32, &[it]));
                let result = self.emit(Op::Int(op, Checks::empty()), &ints);
                let is_unsigned = op == IntOp::ShiftRightUnsigned;
                return if is_unsigned { self.emit(Op::Uint32ToFloat, &[result]) } else { result };
            }
        };
        self.emit(op, &operands)
    }
}
