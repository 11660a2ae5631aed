//! Making environments, closures and elements, and reaching captured variables.
//!
//! Small cells are bumped out of the nursery inline. Their operands are read only after that, since the
//! slow path of an allocation may collect.

use patas_bytecode::{ChildId, Operand, Register, SiteId};
use patas_jit::address_of_fn;
use patas_layout::cell::{self, CellKind, ElementsForm, closure, elements, environment, object};
use patas_layout::{Integers, Kinds, WORD};
use patas_lir::Width::{I32, I64, Pointer};
use patas_lir::{self as lir, Address, Emit, Type};
use smallvec::SmallVec;

use crate::compiler::Compiler;
use crate::helpers;
use crate::operands::Input;

/// Past this many values, the stores take more room than a call saves time.
const MAX_INLINE_VALUES: usize = 16;

impl Compiler<'_> {
    pub fn load_environment(&mut self, dst: Register) {
        let result = self.registers.accumulator;
        self.asm.payload(Type::Object, result, self.input(Register::CALLEE.into()).place);
        self.asm.mov(Pointer, result, result.at(closure::ENVIRONMENT_OFFSET));
        self.finish_cell(dst, Type::Cell, result);
    }

    pub fn load_captured(&mut self, dst: Register, environment: Operand, depth: u16, index: u16) {
        let variable = self.captured(environment, depth, index);
        self.asm.mov(I64, self.registers.accumulator, variable);
        self.finish(dst, Kinds::ANY);
    }

    pub fn store_captured(&mut self, environment: Operand, depth: u16, index: u16, value: Operand) {
        let (variable, input) = (self.captured(environment, depth, index), self.input(value));
        let value = self.in_register(I64, input.place, self.registers.temporaries[1]);
        self.asm.store(I64, variable, value);
        if input.kinds.intersects(Kinds::HEAP) {
            // Nothing here says how large the environment is, so it may have cards.
            self.asm.write_barrier(variable.base, Some(value.into()), Some(variable));
        }
    }

    /// Finds a variable through the first temporary.
    fn captured(&mut self, environment: Operand, depth: u16, index: u16) -> Address {
        let cell = self.registers.temporaries[0];
        self.asm.payload(Type::Cell, cell, self.input(environment).place);
        (0..depth).for_each(|_| self.asm.mov(Pointer, cell, cell.at(environment::PARENT_OFFSET)));
        cell.at(environment::VALUES_OFFSET + usize::from(index) * WORD)
    }

    pub fn new_environment(&mut self, dst: Register, parent: Operand, fill: Operand, size: u16) {
        let (parent, fill, count) = (self.input(parent), self.input(fill), usize::from(size));
        if count > MAX_INLINE_VALUES {
            self.call_helper(
                address_of_fn!(helpers::new_environment),
                &[(I64, parent.home), (I64, fill.home), (I32, count.into())],
            );
            self.check_status();
            return self.finish(dst, Kinds::CELL);
        }
        let cell =
            self.allocate(CellKind::ENVIRONMENT, size.into(), environment::VALUES_OFFSET / WORD + count);
        self.store_environment(cell.at(environment::PARENT_OFFSET), parent);
        let values = std::iter::repeat_n(fill, count);
        self.store_all(cell.at(environment::VALUES_OFFSET), values, self.registers.temporaries[1]);
        self.finish_cell(dst, Type::Cell, cell);
    }

    pub fn new_closure(&mut self, dst: Register, environment: Operand, child: ChildId) {
        let environment = self.input(environment);
        let made_before = self.body.children[child].get().and_then(|it| Some((it, it.closure_shape()?)));
        let Some((function, shape)) = made_before else {
            let arguments =
                [(Pointer, self.own_code().into()), (I32, child.as_u32().into()), (I64, environment.home)];
            self.call_helper(address_of_fn!(helpers::new_closure), &arguments);
            return self.finish(dst, Kinds::OBJECT);
        };
        let shape = self.asm.symbol(shape.short_name().0.into(), Type::Shape, "closure shape");
        let empty = self.address(self.vm.empty_elements().cell().address(), "no elements");
        let function =
            self.address(function.address(), format_args!("code of {}", function.declaration.label));
        let cell = self.allocate(CellKind::CLOSURE, shape as u32, closure::WORDS);
        self.asm.store(I64, cell.at(object::SLOTS_OFFSET), 0);
        self.asm.store(I64, cell.at(object::ELEMENTS_OFFSET), empty);
        self.asm.store(I64, cell.at(closure::FUNCTION_OFFSET), function);
        self.store_environment(cell.at(closure::ENVIRONMENT_OFFSET), environment);
        self.finish_cell(dst, Type::Object, cell);
    }

    /// Operands like those that the site has recorded need no new marks, and have a known form.
    pub fn new_elements(&mut self, dst: Register, operands: &[Operand], site: SiteId) {
        if operands.is_empty() {
            return self.copy(dst, self.constant(self.vm.empty_elements().value()));
        }
        let (site, count) = (&self.body.sites[site], operands.len());
        let call_helper = |this: &mut Self| {
            this.call_helper(
                address_of_fn!(helpers::new_elements),
                &[(Pointer, this.address(site.address(), "site").into())],
            );
            this.check_status();
        };
        let seen = site.results.get() - Kinds::HOLE;
        let Some(form) =
            usual_form(self.vm.conventions.integers, seen).filter(|_| count <= MAX_INLINE_VALUES)
        else {
            call_helper(self);
            return self.finish(dst, Kinds::CELL);
        };

        let inputs: SmallVec<[Input; MAX_INLINE_VALUES]> =
            operands.iter().map(|&it| self.input(it)).collect();
        let unusual = self.asm.new_label();
        inputs.iter().for_each(|input| self.asm.branch(!input.has_kind(seen), unusual));
        let integers = self.vm.conventions.integers;
        let has_narrower_form = |&kind: &Kinds| integers.form_for(kind) != ElementsForm::TAGGED;
        let narrower: Kinds = [Kinds::INT32, Kinds::DOUBLE].into_iter().filter(has_narrower_form).collect();
        if form == ElementsForm::TAGGED && seen.intersects(narrower) {
            let needs_tags = self.asm.new_label();
            inputs.iter().for_each(|input| self.asm.branch(!input.has_kind(narrower), needs_tags));
            self.asm.jump(unusual);
            self.asm.bind(needs_tags);
        }
        let cell = self.allocate(form.kind(), count as u32, elements::VALUES_OFFSET / WORD + count);
        self.asm.store(I64, cell.at(elements::CAPACITY_OFFSET), count);
        self.store_all(cell.at(elements::VALUES_OFFSET), inputs.into_iter(), self.registers.temporaries[1]);
        self.asm.box_value(Type::Cell, self.registers.accumulator, cell);
        let done = self.asm.here();
        self.out_of_line(unusual, |this| {
            call_helper(this);
            this.asm.jump(done);
        });
        self.finish(dst, Kinds::CELL);
    }

    /// A young cell in the first temporary, with only its header written.
    fn allocate(&mut self, kind: CellKind, tag: u32, words: usize) -> lir::Register {
        let cell = self.registers.temporaries[0];
        self.asm.allocate((words * WORD) as u32, cell);
        self.asm.store(I64, cell.at(0), cell::header(tag, kind, words as u16));
        cell
    }

    fn store_environment(&mut self, field: Address, environment: Input) {
        let pointer = self.registers.temporaries[1];
        self.asm.payload(Type::Cell, pointer, environment.place);
        // A pointer field is a whole word on every target, and boxing a raw pointer widens it.
        self.asm.box_value(Type::Pointer, pointer, pointer);
        self.asm.store(I64, field, pointer);
    }

    fn finish_cell(&mut self, dst: Register, ty: Type, cell: lir::Register) {
        self.asm.box_value(ty, self.registers.accumulator, cell);
        self.finish(dst, ty.kinds());
    }
}

/// The form of a list with these kinds in it, if its values can be stored just as they are.
fn usual_form(integers: Integers, kinds: Kinds) -> Option<ElementsForm> {
    let form = integers.form_for(kinds);
    let converts = form == ElementsForm::DOUBLE && kinds.contains(Kinds::INT32);
    (!kinds.is_empty() && !converts).then_some(form)
}
