//! What a language's compiler writes its bytecode with: a [`Builder`] made convenient. It drops code that
//! cannot be reached, and reports a broken limit once at the end, so that no step of a compiler can fail.

use cranelift_entity::{EntityRef, EntitySet};
use patas_layout::{Kinds, Value};

use crate::suspend::Suspensions;
use crate::{
    Arithmetic, Builder, Bytecode, ChildId, Comparison, Constant, Declaration, Instruction, Label, Operand,
    Pc, Position, Register, SAVED_FRAME, SiteDeclaration, SiteId, SiteKind, TooLarge,
};

/// A site with its key and data. A bare kind converts to one that has neither.
#[derive(Clone, Copy)]
pub struct SiteUse<'k> {
    kind: SiteKind,
    key: Option<Key<'k>>,
    data: u32,
}

#[derive(Clone, Copy)]
enum Key<'k> {
    Name(&'k str),
    Text(&'k [u16]),
}

impl<K: Into<SiteKind>> From<K> for SiteUse<'_> {
    fn from(kind: K) -> Self {
        Self { kind: kind.into(), key: None, data: 0 }
    }
}

impl<'k> SiteUse<'k> {
    /// A site whose key is `name`, which becomes an interned string.
    pub fn named(kind: impl Into<SiteKind>, name: &'k str) -> Self {
        Self { key: Some(Key::Name(name)), ..kind.into().into() }
    }

    /// A site whose key need not be valid Unicode.
    pub fn with_text(kind: impl Into<SiteKind>, text: &'k [u16]) -> Self {
        Self { key: Some(Key::Text(text)), ..kind.into().into() }
    }

    /// Sets what the site's generic function will see as [`SiteDeclaration::data`].
    pub fn with_data(self, data: u32) -> Self {
        Self { data, ..self }
    }
}

/// How many registers were in use at some point.
#[derive(Clone, Copy)]
pub struct Mark(usize);

/// Writes one function. Registers are handed out like a stack: see [`mark`](Self::mark).
///
/// It drops code that cannot be reached, and reports a broken limit only in [`finish`](Self::finish), so no
/// step of a compiler can fail.
///
/// ```
/// use patas_bytecode::{Assembler, Instruction, Register};
/// use patas_layout::Value;
///
/// // function (x) { if (x) return x; return 7; }
/// let mut code = Assembler::new(1, false, Value::FALSE)?;
/// let (x, otherwise) = (Register::parameter(0).into(), code.label());
/// code.jump_if(false, x, otherwise);
/// code.emit(Instruction::Return { value: x });
/// code.jump(otherwise); // Never reached, and so dropped.
/// code.bind(otherwise);
/// let seven = code.scalar(Value::int32(7));
/// code.emit(Instruction::Return { value: seven });
///
/// let bytecode = code.finish(&[])?;
/// assert_eq!(bytecode.verify(), Ok(()));
/// assert_eq!(bytecode.instructions.len(), 3);
/// # Ok::<(), patas_bytecode::TooLarge>(())
/// ```
pub struct Assembler {
    builder: Builder,
    padding: Operand,
    is_reachable: bool,
    targeted: EntitySet<Label>,
    broken: Option<TooLarge>,
    suspensions: Option<Suspensions>,
}

impl Assembler {
    /// `padding` is the language's value for what is left out.
    pub fn new(parameter_count: u16, collects_arguments: bool, padding: Value) -> Result<Self, TooLarge> {
        let mut builder = Builder::new(parameter_count, collects_arguments)?;
        let padding = builder.constant_operand(Constant::Scalar(padding))?;
        Ok(Self {
            builder,
            padding,
            is_reachable: true,
            targeted: EntitySet::new(),
            broken: None,
            suspensions: None,
        })
    }

    /// Ends the function. Those of `variables` that may be read before they are written start as the padding.
    pub fn finish(self, variables: &[Register]) -> Result<Bytecode, TooLarge> {
        self.broken.map_or(Ok(()), Err)?;
        let emitted = self.builder.pc().index();
        let code = self.builder.finish_with_default(variables, self.padding);
        let Some(Suspensions { opened_at, places }) = self.suspensions.filter(|it| !it.places.is_empty())
        else {
            return Ok(code);
        };
        // The first values of the variables have gone in front.
        let shift = |pc: Pc| Pc::new(pc.index() + code.instructions.len() - emitted);
        Suspensions { opened_at: shift(opened_at), places: places.into_iter().map(shift).collect() }
            .expand(&code, self.padding)
    }

    /// Makes the environment in which this call will be [suspended](Self::suspend), and leaves it in
    /// [`SAVED_FRAME`], which nothing may write afterwards. Its first `reserved` variables start as the hole, and all
    /// of those but [`RESUME_POINT`](crate::RESUME_POINT) are the language's own.
    pub fn open_saved_frame(&mut self, reserved: u16) {
        let (dst, fill) = (SAVED_FRAME, self.scalar(Value::HOLE));
        self.emit(Instruction::LoadEnvironment { dst });
        self.suspensions = Some(Suspensions { opened_at: self.pc(), places: Vec::new() });
        self.emit(Instruction::NewEnvironment { dst, parent: dst.into(), fill, size: reserved.max(1) });
    }

    /// Returns `value`. A later call of the same closure goes on from here, with every register as it was, if its
    /// extra value is the saved frame. No other call may have a cell of that kind as its extra value.
    ///
    /// # Panics
    /// Unless [`open_saved_frame`](Self::open_saved_frame) came first.
    pub fn suspend(&mut self, value: Operand) {
        let (place, dst) = (self.pc(), self.scratch());
        let suspensions = self.suspensions.as_mut().expect("the saved frame has been opened");
        suspensions.places.extend(self.is_reachable.then_some(place));
        self.emit(Instruction::Move { dst, src: value });
    }

    /// Notes a broken limit, and goes on with a stand-in.
    pub fn or_note<T>(&mut self, result: Result<T, TooLarge>, stand_in: T) -> T {
        result.unwrap_or_else(|limit| {
            self.broken.get_or_insert(limit);
            stand_in
        })
    }

    /// Gives this source position to the instructions that follow.
    pub fn set_position(&mut self, position: Position) {
        self.builder.set_position(position);
    }

    /// Appends an instruction, unless it cannot be reached. A jump's target comes from
    /// [`target`](Self::target).
    pub fn emit(&mut self, instruction: Instruction) {
        if self.is_reachable {
            self.builder.emit(instruction);
            self.is_reachable = instruction.falls_through();
        }
    }

    /// Emits a `Move`, unless `src` is `dst`.
    pub fn copy(&mut self, dst: Register, src: Operand) {
        if src != dst.into() {
            self.emit(Instruction::Move { dst, src });
        }
    }

    /// Remembers which registers are taken, for [`release`](Self::release).
    pub fn mark(&self) -> Mark {
        Mark(self.builder.registers_in_use())
    }

    /// Frees the registers taken since `mark`.
    pub fn release(&mut self, mark: Mark) {
        self.builder.release_to(mark.0);
    }

    /// Whether `operand` is a register that was taken before `mark`.
    pub fn is_older(&self, operand: Operand, mark: Mark) -> bool {
        operand.as_register().is_some_and(|register| register.index() < mark.0)
    }

    /// Takes a register until the next [`release`](Self::release) to an earlier mark.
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

    /// The constant that [`new`](Self::new) was given.
    pub fn padding(&self) -> Operand {
        self.padding
    }

    /// A constant number, boolean or immediate. Past [`Register::LIMIT`] constants, this takes a temporary.
    pub fn scalar(&mut self, value: Value) -> Operand {
        self.constant(Constant::Scalar(value))
    }

    /// A constant string of UTF-16 units, which need not be valid Unicode.
    pub fn string(&mut self, units: Box<[u16]>) -> Operand {
        self.constant(Constant::String(units))
    }

    /// As [`string`](Self::string), from Rust's text.
    pub fn text(&mut self, text: &str) -> Operand {
        self.string(text.encode_utf16().collect())
    }

    fn constant(&mut self, constant: Constant) -> Operand {
        let operand =
            if self.is_reachable { self.builder.constant_operand(constant) } else { Ok(self.padding) };
        self.or_note(operand, self.padding)
    }

    /// Adds a function for `NewClosure` to name.
    pub fn child(&mut self, declaration: Declaration) -> ChildId {
        self.builder.child(declaration)
    }

    /// Adds a site without running it, for one instruction that goes to [`emit`](Self::emit).
    pub fn declare_site<'k>(&mut self, site: impl Into<SiteUse<'k>>) -> SiteId {
        let SiteUse { kind, key, data } = site.into();
        let key = key.map(|key| {
            self.builder.constant(Constant::String(match key {
                Key::Name(name) => name.encode_utf16().collect(),
                Key::Text(text) => text.into(),
            }))
        });
        self.builder.site(SiteDeclaration { kind, key, data })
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

    /// Calls any value. Where there is no receiver or extra value, pass the [`padding`](Self::padding).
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

    /// Calls with the contents of an elements cell as the arguments.
    pub fn call_spread(
        &mut self,
        dst: Register,
        callee: Operand,
        receiver: Operand,
        extra: Operand,
        arguments: Operand,
    ) {
        let call = self.builder.new_call();
        self.emit(Instruction::CallSpread { dst, callee, receiver, extra, arguments, call });
    }

    /// `site` never runs. It records the kinds of the elements.
    pub fn new_elements(&mut self, dst: Register, site: impl Into<SiteKind>, elements: &[Operand]) {
        let list = self.builder.list(elements);
        let (operands, count) = self.or_note(list, Default::default());
        let site = self.declare_site(site.into());
        self.emit(Instruction::NewElements { dst, operands, count, site });
    }

    /// Applies `op` to two numbers, or else runs the site, and gives `dst`.
    pub fn arithmetic<'k>(
        &mut self,
        dst: Register,
        op: Arithmetic,
        site: impl Into<SiteUse<'k>>,
        [left, right]: [Operand; 2],
    ) -> Operand {
        let site = self.declare_site(site);
        self.emit(Instruction::Arithmetic { op, dst, left, right, site });
        dst.into()
    }

    /// Compares two numbers, or else runs the site, and gives `dst`.
    pub fn compare<'k>(
        &mut self,
        dst: Register,
        op: Comparison,
        site: impl Into<SiteUse<'k>>,
        [left, right]: [Operand; 2],
    ) -> Operand {
        let site = self.declare_site(site);
        self.emit(Instruction::Compare { op, dst, left, right, site });
        dst.into()
    }

    /// A place to jump to, which must be [bound](Self::bind) if anything does.
    pub fn label(&mut self) -> Label {
        self.builder.new_label()
    }

    /// Makes `label` stand for the next instruction, which can be reached if a jump to the label could.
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

    /// What follows is dropped, up to a label that something has jumped to.
    pub fn jump(&mut self, label: Label) {
        let target = self.target(label);
        self.emit(Instruction::Jump { target });
    }

    /// Jumps if the truthiness of `value` is `when`.
    pub fn jump_if(&mut self, when: bool, value: Operand, label: Label) {
        let target = self.target(label);
        self.emit(Instruction::JumpIf { when, value, target });
    }

    /// Jumps if `value` has one of the kinds.
    pub fn jump_if_kind(&mut self, value: Operand, kinds: Kinds, label: Label) {
        let target = self.target(label);
        self.emit(Instruction::JumpIfKind { value, kinds, target });
    }

    /// Jumps if the [`compare`](Self::compare) of the operands is `when`.
    pub fn jump_if_compare<'k>(
        &mut self,
        when: bool,
        op: Comparison,
        site: impl Into<SiteUse<'k>>,
        [left, right]: [Operand; 2],
        label: Label,
    ) {
        let (site, target) = (self.declare_site(site), self.target(label));
        self.emit(Instruction::JumpIfCompare { op, when, left, right, site, target });
    }

    /// Starts a loop, and gives the label that its end jumps back to.
    pub fn start_loop(&mut self) -> Label {
        let header = self.label();
        self.bind(header);
        self.emit(Instruction::LoopHeader {});
        header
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

    /// Jumps to the label that `value` indexes, and falls through if it is not an int32 in range.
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
