//! The cells that bytecode makes itself: elements, closures and environments.

use patas_bytecode::{ChildId, Operand, Register, SiteId};
use patas_layout::cell::{CellKind, ElementsForm, MAX_INLINE_WORDS, environment};
use patas_layout::{Kinds, Value, WORD};
use patas_mir::{Barrier, Constant, Effects, Node, Op, Type, fields};
use patas_vm::{Environment, Result};

use super::FunctionBuilder;

patas_vm::helper! {
    static NEW_ENVIRONMENT: Effects::ANYTHING =>
        fn new_environment(vm, parent: Environment, fill: Value, size: u32) -> Result<Value> {
            Environment::new(vm, Some(parent), size, fill).map(Value::from)
        }
}

impl FunctionBuilder<'_> {
    pub(super) fn new_elements(&mut self, site: SiteId) -> Node {
        let values = self.operands();
        if values.is_empty() {
            return self.empty_elements();
        }
        // Feedback cannot tell a hole from other immediates, but only a constant is ever one.
        let is_hole = |this: &Self, value: Node| this.mir.graph.kinds(value) == Kinds::HOLE;
        let holes = values.iter().any(|&value| is_hole(self, value));
        let (form, ty) = match self.feedback.conventions.integers.form_for(self.profile.sites[site].results) {
            _ if holes => (ElementsForm::TAGGED | ElementsForm::HOLEY, Type::Boxed),
            ElementsForm::INT32 => (ElementsForm::INT32, Type::Int32),
            ElementsForm::DOUBLE => (ElementsForm::DOUBLE, Type::Float64),
            _ => (ElementsForm::TAGGED, Type::Boxed),
        };
        let mut words = vec![self.mir.int32(values.len() as i32); 2];
        for value in values {
            let checked = if ty == Type::Boxed { value } else { self.unbox(ty, value) };
            words.push(self.mir.boxed(checked));
        }
        self.emit(Op::Allocate(form.kind(), Type::Cell), &words)
    }

    fn empty_elements(&mut self) -> Node {
        self.mir.constant(Constant::External(Type::Cell, self.feedback.empty_elements))
    }

    pub(super) fn new_closure(&mut self, environment: Operand, child: ChildId) -> Node {
        let child = self.profile.children[child];
        let words = [
            self.mir.constant(Constant::External(Type::Shape, child.shape)),
            self.mir.constant(Constant::Null),
            self.empty_elements(),
            self.mir.constant(Constant::External(Type::Cell, child.function)),
            self.environment(environment, 0),
        ];
        self.emit(Op::Allocate(CellKind::CLOSURE, Type::Object), &words)
    }

    pub(super) fn load_environment(&mut self) -> Node {
        let callee = self.read(Register::CALLEE.into());
        let closure = self.unbox(Type::Object, callee);
        self.emit(Op::Load(fields::CLOSURE_ENVIRONMENT), &[closure])
    }

    pub(super) fn new_environment(&mut self, parent: Operand, fill: Operand, size: u16) -> Node {
        let (parent, fill, count) =
            (self.environment(parent, 0), self.read(fill), self.mir.int32(size.into()));
        let length = environment::VALUES_OFFSET / WORD + usize::from(size);
        if length > MAX_INLINE_WORDS {
            return self.emit(Op::CallHelper(&NEW_ENVIRONMENT), &[parent, fill, count]);
        }
        let mut words = vec![count, parent];
        words.resize(length, fill);
        self.emit(Op::Allocate(CellKind::ENVIRONMENT, Type::Cell), &words)
    }

    pub(super) fn load_captured(&mut self, environment: Operand, depth: u16, index: u16) -> Node {
        let place = [self.environment(environment, depth), self.mir.int32(index.into())];
        self.emit(Op::LoadAt(fields::CAPTURED), &place)
    }

    pub(super) fn store_captured(&mut self, environment: Operand, depth: u16, index: u16, value: Operand) {
        let operands = [self.environment(environment, depth), self.mir.int32(index.into()), self.read(value)];
        self.emit(Op::StoreAt(fields::CAPTURED, Barrier::Needed), &operands);
    }

    fn environment(&mut self, environment: Operand, depth: u16) -> Node {
        let boxed = self.read(environment);
        let innermost = self.unbox(Type::Cell, boxed);
        (0..depth).fold(innermost, |inner, _| self.emit(Op::Load(fields::PARENT), &[inner]))
    }
}
