//! The bytecode builder, made convenient for JavaScript. It drops code that cannot be reached, and reports a
//! broken limit once at the end, so that no step of the walk can fail.

use cranelift_entity::EntitySet;
use patas_bytecode::{
    Builder, Bytecode, ChildId, Constant, Declaration, Instruction, Label, Operand, Pc, Position, Register,
    SiteDeclaration, SiteId, TooLarge,
};
use patas_layout::{Kinds, Value};

use crate::{Mode, Site, immediates};

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Limit {
    #[error(transparent)]
    Bytecode(#[from] TooLarge),
    #[error("a variable may be at most {} environments away", u16::MAX)]
    EnvironmentDepth,
}

/// A site with its key and data.
#[derive(Clone, Copy)]
pub struct SiteUse<'k> {
    site: Site,
    key: Option<Key<'k>>,
    data: u32,
}

#[derive(Clone, Copy)]
enum Key<'k> {
    Name(&'k str),
    Text(&'k [u16]),
}

impl From<Site> for SiteUse<'_> {
    fn from(site: Site) -> Self {
        Self { site, key: None, data: 0 }
    }
}

impl Site {
    pub(super) fn named(self, name: &str) -> SiteUse<'_> {
        SiteUse { key: Some(Key::Name(name)), ..self.into() }
    }

    pub(super) fn with_text(self, text: &[u16]) -> SiteUse<'_> {
        SiteUse { key: Some(Key::Text(text)), ..self.into() }
    }

    pub(super) fn with_data(self, data: u32) -> SiteUse<'static> {
        SiteUse::from(self).with_data(data)
    }

    pub(super) fn in_mode(self, mode: Mode) -> SiteUse<'static> {
        self.with_data(mode.data())
    }
}

impl SiteUse<'_> {
    pub fn with_data(self, data: u32) -> Self {
        Self { data, ..self }
    }

    pub fn in_mode(self, mode: Mode) -> Self {
        self.with_data(mode.data())
    }
}

/// How many registers were in use at some point.
#[derive(Clone, Copy)]
pub struct Mark(usize);

pub struct Assembler {
    builder: Builder,
    undefined: Operand,
    is_reachable: bool,
    targeted: EntitySet<Label>,
    broken: Option<Limit>,
}

impl Assembler {
    pub fn new(parameter_count: u16, collects_arguments: bool) -> Result<Self, Limit> {
        let mut builder = Builder::new(parameter_count, collects_arguments)?;
        let undefined =
            builder.constant_operand(Constant::Scalar(Value::immediate(immediates::UNDEFINED)))?;
        Ok(Self { builder, undefined, is_reachable: true, targeted: EntitySet::new(), broken: None })
    }

    /// Ends the function. Those of `vars` that may be read before they are written start as undefined.
    pub fn finish(self, vars: &[Register]) -> Result<Bytecode, Limit> {
        self.broken.map_or_else(|| Ok(self.builder.finish_with_default(vars, self.undefined)), Err)
    }

    /// Notes a broken limit, and goes on with a stand-in.
    pub fn or_note<T>(&mut self, result: Result<T, impl Into<Limit>>, stand_in: T) -> T {
        result.unwrap_or_else(|limit| {
            self.broken.get_or_insert(limit.into());
            stand_in
        })
    }

    pub fn set_position(&mut self, position: Position) {
        self.builder.set_position(position);
    }

    pub fn emit(&mut self, instruction: Instruction) {
        if self.is_reachable {
            self.builder.emit(instruction);
            self.is_reachable = instruction.falls_through();
        }
    }

    pub fn copy(&mut self, dst: Register, src: Operand) {
        if src != dst.into() {
            self.emit(Instruction::Move { dst, src });
        }
    }

    pub fn mark(&self) -> Mark {
        Mark(self.builder.registers_in_use())
    }

    /// Frees the registers taken since `mark`.
    pub fn release(&mut self, mark: Mark) {
        self.builder.release_to(mark.0);
    }

    pub fn temporary(&mut self) -> Register {
        let register = self.builder.new_register();
        self.or_note(register, Register::EXTRA)
    }

    /// The register that [`temporary`](Self::temporary) will give after a release to `mark`.
    pub fn first_after(&self, mark: Mark) -> Register {
        Register::new(mark.0).unwrap_or(Register::EXTRA)
    }

    /// A register for a value that the next instruction, at the latest, is done with.
    pub fn scratch(&mut self) -> Register {
        let mark = self.mark();
        let register = self.temporary();
        self.release(mark);
        register
    }

    pub fn undefined(&self) -> Operand {
        self.undefined
    }

    pub fn scalar(&mut self, value: Value) -> Operand {
        self.constant(Constant::Scalar(value))
    }

    pub fn string(&mut self, units: Box<[u16]>) -> Operand {
        self.constant(Constant::String(units))
    }

    pub fn name(&mut self, name: &str) -> Operand {
        self.string(name.encode_utf16().collect())
    }

    fn constant(&mut self, constant: Constant) -> Operand {
        let operand =
            if self.is_reachable { self.builder.constant_operand(constant) } else { Ok(self.undefined) };
        self.or_note(operand, self.undefined)
    }

    pub fn child(&mut self, declaration: Declaration) -> ChildId {
        self.builder.child(declaration)
    }

    pub fn declare_site<'k>(&mut self, site: impl Into<SiteUse<'k>>) -> SiteId {
        let SiteUse { site, key, data } = site.into();
        let key = key.map(|key| {
            self.builder.constant(Constant::String(match key {
                Key::Name(name) => name.encode_utf16().collect(),
                Key::Text(text) => text.into(),
            }))
        });
        self.builder.site(SiteDeclaration { kind: site.kind(), key, data })
    }

    /// Runs a site, and gives `dst`.
    pub fn site<'k>(&mut self, dst: Register, site: impl Into<SiteUse<'k>>, inputs: &[Operand]) -> Operand {
        let site = self.declare_site(site);
        self.emit(match *inputs {
            [] => Instruction::Site0 { dst, site },
            [a] => Instruction::Site1 { dst, a, site },
            [a, b] => Instruction::Site2 { dst, a, b, site },
            [a, b, c] => Instruction::Site3 { dst, a, b, c, site },
            _ => unreachable!("a site has at most three inputs"),
        });
        dst.into()
    }

    /// Runs a site for its effect.
    pub fn perform<'k>(&mut self, site: impl Into<SiteUse<'k>>, inputs: &[Operand]) {
        let dst = self.scratch();
        self.site(dst, site, inputs);
    }

    pub fn call(
        &mut self,
        dst: Register,
        callee: Operand,
        receiver: Operand,
        extra: Operand,
        arguments: &[Operand],
    ) {
        let list = self.builder.list(&[&[callee, receiver, extra], arguments].concat());
        let (operands, count) = self.or_note(list, Default::default());
        let call = self.builder.new_call();
        self.emit(Instruction::Call { dst, operands, count, call });
    }

    pub fn call_spread(&mut self, dst: Register, callee: Operand, receiver: Operand, arguments: Operand) {
        let call = self.builder.new_call();
        self.emit(Instruction::CallSpread { dst, callee, receiver, extra: self.undefined, arguments, call });
    }

    pub fn new_elements(&mut self, dst: Register, elements: &[Operand]) {
        let list = self.builder.list(elements);
        let (operands, count) = self.or_note(list, Default::default());
        let site = self.declare_site(Site::ArrayElements);
        self.emit(Instruction::NewElements { dst, operands, count, site });
    }

    pub fn label(&mut self) -> Label {
        self.builder.new_label()
    }

    pub fn bind(&mut self, label: Label) {
        self.builder.bind(label);
        self.is_reachable |= self.targeted.contains(label);
    }

    /// What to write in a jump to `label` that is emitted next.
    pub fn target(&mut self, label: Label) -> Pc {
        if self.is_reachable {
            self.targeted.insert(label);
        }
        label.target()
    }

    pub fn jump(&mut self, label: Label) {
        let target = self.target(label);
        self.emit(Instruction::Jump { target });
    }

    pub fn jump_if(&mut self, when: bool, value: Operand, label: Label) {
        let target = self.target(label);
        self.emit(Instruction::JumpIf { when, value, target });
    }

    pub fn jump_if_kind(&mut self, value: Operand, kinds: Kinds, label: Label) {
        let target = self.target(label);
        self.emit(Instruction::JumpIfKind { value, kinds, target });
    }

    /// Jumps if a site gives `when`.
    pub fn jump_if_site<'k>(
        &mut self,
        when: bool,
        site: impl Into<SiteUse<'k>>,
        input: Operand,
        label: Label,
    ) {
        let dst = self.scratch();
        let answer = self.site(dst, site, &[input]);
        self.jump_if(when, answer, label);
    }

    pub fn switch(&mut self, value: Operand, labels: &[Label]) {
        if self.is_reachable {
            labels.iter().for_each(|&label| _ = self.target(label));
            let table = self.builder.table(labels);
            self.emit(Instruction::Switch { value, table });
        }
    }

    /// Where the next instruction will go.
    pub fn pc(&self) -> Pc {
        self.builder.pc()
    }

    /// Starts the handler for the code since `start`, which jumps to `done` if it does not throw.
    pub fn catch_since(&mut self, start: Pc, done: Label, dst: Register) {
        let is_empty = start == self.pc();
        self.jump(done);
        if !is_empty {
            let handler = self.label();
            self.builder.cover_from(start, handler);
            self.builder.bind(handler);
            self.is_reachable = true;
            self.emit(Instruction::Catch { dst });
        }
    }
}
