//! What a generator gives back, and ready-made stubs for the cases that every language has.
//!
//! Each ready-made stub names its [`Pattern`], so the interpreter can run it with one check instead of
//! evaluating its ops.

mod elements;
mod strings;

use patas_cache::{Local, Program, StubData, Writer};
use patas_layout::cell::{CellKind, ElementsForm, object};
use patas_layout::{Value, WORD};
use patas_mir::{Condition, Constant, Effects, Field, Heap, KindTest, Op, Reason, Type, fields};

pub use strings::WriteStrings;

use crate::{Environment, Function, Object, Shape, Slot, Vm, Watchpoint};

/// A stub that is not attached yet. Keep it in a local variable, where the collector sees its data.
///
/// A site's [`Generator`](crate::Generator) gives one. This one serves every object that has the shape of the
/// object at hand, and leaves any other case to the generic function:
///
/// ```
/// use patas_vm::{Draft, Inputs, Object, Result, Site, Value, Vm};
///
/// fn get(vm: &mut Vm, site: &Site, [object, ..]: Inputs) -> Result<Value> {
///     let value = Object::from_value(object).and_then(|object| object.field(vm, site.name()));
///     value.ok_or_else(|| vm.error("no such field"))
/// }
///
/// fn get_stub(_: &mut Vm, site: &Site, [object, ..]: Inputs) -> Option<Draft> {
///     let object = Object::from_value(object)?;
///     Some(Draft::load_slot(object.shape(), object.lookup(site.name())?.slot))
/// }
///
/// patas_vm::sites! {
///     enum Sites {
///         Get: get, stubs(get_stub);
///     }
/// }
/// assert!(Sites::definition(Sites::Get.into()).generator.is_some());
/// ```
pub struct Draft {
    pub(crate) program: Program,
    pub(crate) data: StubData,
    pub(crate) pattern: Pattern,
    pub(crate) watchpoints: Vec<Watchpoint>,
    pub(crate) is_catch_all: bool,
}

/// Which ready-made stub this is, so that an interpreter can run it without evaluating its ops. The comment
/// on each gives the stub's inputs, and then its data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// Any inputs; the result.
    Constant,
    /// Object; shape, result.
    ConstantForShape,
    /// Object; shape, index.
    LoadInline,
    /// As `LoadInline`, with an index into the slots cell.
    LoadOutline,
    /// Object, value; shape, index.
    StoreInline,
    /// As `StoreInline`, with an index into the slots cell.
    StoreOutline,
    /// Object, value; old shape, index, new shape.
    AddInline,
    /// No inputs; holder, index.
    LoadHeld,
    /// Value; holder, index.
    StoreHeld,
    /// Object, index; nothing. It handles every form that this one can be widened from.
    LoadElement(ElementsForm),
    /// Object, index, value; nothing. It handles this form, holey or not.
    StoreElement(ElementsForm),
    /// Object; shape.
    Length,
    /// Under `verify`: no tier runs it, and [`Vm::miss`] checks it against the generic function.
    Checked,
    /// Any other program: [`Vm::evaluate_stub`] runs it.
    Other,
}

impl Pattern {
    /// Whether a stub with this pattern makes an older one needless.
    pub(super) fn replaces(self, older: Self) -> bool {
        matches!((self, older), (Self::LoadElement(_), Self::LoadElement(_)))
    }

    /// The forms that an element pattern accepts.
    #[inline]
    pub fn form_test(self) -> Option<KindTest> {
        const CONTENT: ElementsForm = ElementsForm::HOLEY.complement();
        let exactly = |mask: ElementsForm, form: ElementsForm| KindTest {
            mask: mask.bits(),
            expected: (form & mask).bits(),
        };
        let holes = |form: ElementsForm| !form & ElementsForm::HOLEY;
        match self {
            Self::LoadElement(form) if form.contains(ElementsForm::TAGGED) => {
                Some(KindTest::form_without(ElementsForm::SPARSE | holes(form)))
            }
            Self::LoadElement(form) => Some(exactly(CONTENT | holes(form), form)),
            Self::StoreElement(form) => Some(exactly(CONTENT, form)),
            _ => None,
        }
    }
}

/// The steps of stubs that know the object model.
pub trait WriteHeap {
    /// A shape as a word of the stub's data.
    fn shape(&mut self, shape: Shape) -> Local;
    /// An unboxed object as a word of the stub's data, which keeps it alive.
    fn object(&mut self, object: Object) -> Local;
    /// Unboxes an object and checks its shape.
    fn guard_shape(&mut self, value: Local, shape: Shape) -> Local;
    /// Reads the boxed value in a slot of an unboxed object. A guard or a watchpoint must prove the slot.
    fn load_slot(&mut self, object: Local, slot: Slot) -> Local;
    /// Writes a boxed value to such a slot. It fires no watchpoint.
    fn store_slot(&mut self, object: Local, slot: Slot, value: Local);
    /// Reads one of the class's internal values. Its index is in the code, and so takes no word of data.
    fn load_reserved(&mut self, object: Local, index: u8) -> Local;
    /// Writes one, likewise.
    fn store_reserved(&mut self, object: Local, index: u8, value: Local);
    /// An object's elements, checked to have a form that passes `test`.
    fn guard_elements(&mut self, object: Local, test: KindTest) -> Local;
    /// Unboxes an index that is an int32 or, if `example` is a double, any whole number.
    fn guard_index(&mut self, value: Local, example: Value) -> Local;
    /// Checks that an index is at least `length`.
    fn guard_past_end(&mut self, index: Local, length: Local);
    /// Unboxes a value as elements of `form` need it, and gives it with the field to store it in.
    fn guard_element_value(&mut self, value: Local, form: ElementsForm) -> (&'static Field, Local);
    /// Adds `value` at the end of `elements`, which have this form. It fails if they are full.
    fn append(&mut self, elements: Local, form: ElementsForm, value: Local) -> Local;
    /// Stores at an index that keeps the object's dense elements dense, growing and widening them as needed.
    fn store_dense(&mut self, object: Local, index: Local, value: Local);
    /// Stores the first element of an object that is no prototype and has never had any. `value` must be like `example`.
    fn store_first(&mut self, vm: &Vm, object: Local, value: Local, example: Value);
    /// Makes an object. Inline slots past `values` hold the hole.
    fn new_object(&mut self, vm: &Vm, shape: Shape, elements: Option<Local>, values: &[Local]) -> Local;
    /// Makes an environment inside `parent`, with these boxed variables.
    fn new_environment(&mut self, parent: Environment, variables: &[Local]) -> Local;
    /// Makes a closure of `function`.
    fn new_closure(&mut self, vm: &mut Vm, function: Function, environment: Local) -> Local;
}

fn element_field(form: ElementsForm) -> &'static Field {
    match form - ElementsForm::HOLEY {
        ElementsForm::INT32 => fields::INT32_ELEMENT,
        ElementsForm::DOUBLE => fields::DOUBLE_ELEMENT,
        _ => fields::ELEMENT,
    }
}

fn slot_place(writer: &mut Writer, object: Local, slot: Slot) -> (&'static Field, Local, Local) {
    match slot {
        Slot::Inline(index) => (fields::INLINE_SLOT, object, writer.index(index)),
        Slot::Outline(index) => {
            (fields::OUTLINE_SLOT, writer.load(fields::SLOTS, object), writer.index(index))
        }
    }
}

crate::helper! {
    static GROW_SLOTS: Effects::ALLOCATES.writing(Heap::SLOTS) => fn grow_slots(vm, object: Object, index: u32) -> () {
        object.reserve_slot(vm, Slot::Outline(index)).expect("the slots of a shared shape fit in a small cell");
    }
}

/// Makes sure that an object has `slot`, which is the next of its shared shape.
fn make_room(w: &mut Writer, object: Local, slot: Slot) {
    match slot {
        Slot::Outline(0) => {
            let capacity = Object::outline_capacity_for(1);
            let mut words = vec![w.constant(Constant::Int32(capacity as i32))];
            words.resize(1 + capacity as usize, w.constant(Constant::Boxed(Value::HOLE)));
            let slots = w.emit(Op::Allocate(CellKind::SLOTS, Type::Cell), &words);
            w.store(fields::SLOTS, object, slots);
        }
        Slot::Outline(index) if index == Object::outline_capacity_for(index) => {
            let index = w.index(index);
            w.call_helper(&GROW_SLOTS, &[object, index]);
        }
        _ => {}
    }
}

impl WriteHeap for Writer {
    fn shape(&mut self, shape: Shape) -> Local {
        self.data(Type::Shape, shape.cell().address())
    }

    fn object(&mut self, object: Object) -> Local {
        self.data(Type::Object, object.cell().address())
    }

    fn guard_shape(&mut self, value: Local, shape: Shape) -> Local {
        let (object, shape) = (self.unbox(Type::Object, value), self.shape(shape));
        self.emit(Op::GuardShape, &[object, shape])
    }

    fn load_slot(&mut self, object: Local, slot: Slot) -> Local {
        let (field, cell, index) = slot_place(self, object, slot);
        self.load_at(field, cell, index)
    }

    fn store_slot(&mut self, object: Local, slot: Slot, value: Local) {
        let (field, cell, index) = slot_place(self, object, slot);
        self.store_at(field, cell, index, value);
    }

    fn load_reserved(&mut self, object: Local, index: u8) -> Local {
        let index = self.constant(Constant::Int32(index.into()));
        self.load_at(fields::INLINE_SLOT, object, index)
    }

    fn store_reserved(&mut self, object: Local, index: u8, value: Local) {
        let index = self.constant(Constant::Int32(index.into()));
        self.store_at(fields::INLINE_SLOT, object, index, value);
    }

    fn guard_elements(&mut self, object: Local, test: KindTest) -> Local {
        let elements = self.load(fields::ELEMENTS, object);
        self.emit(Op::GuardCellKind(test), &[elements])
    }

    fn guard_index(&mut self, value: Local, example: Value) -> Local {
        if example.is_int32() {
            return self.unbox(Type::Int32, value);
        }
        let number = self.unbox(Type::Float64, value);
        self.emit(Op::FloatToInt32(patas_mir::Checks::empty()), &[number])
    }

    fn guard_past_end(&mut self, index: Local, length: Local) {
        let holds = self.emit(Op::CompareInt(Condition::GreaterOrEqual), &[index, length]);
        self.emit(Op::Guard(Reason::Bounds), &[index, holds]);
    }

    fn guard_element_value(&mut self, value: Local, form: ElementsForm) -> (&'static Field, Local) {
        let field = element_field(form);
        (field, if field == fields::ELEMENT { value } else { self.unbox(field.storage.ty(), value) })
    }

    fn append(&mut self, elements: Local, form: ElementsForm, value: Local) -> Local {
        let (field, value) = self.guard_element_value(value, form);
        let length = self.load(fields::ELEMENTS_LENGTH, elements);
        let capacity = self.load(fields::ELEMENTS_CAPACITY, elements);
        let index = self.emit(Op::GuardBounds, &[length, capacity]);
        let new_length = self.plus(index, 1);
        self.store_at(field, elements, index, value);
        self.store(fields::ELEMENTS_LENGTH, elements, new_length);
        new_length
    }

    fn store_dense(&mut self, object: Local, index: Local, value: Local) {
        self.call_helper(&elements::STORE_DENSE, &[object, index, value]);
    }

    fn store_first(&mut self, vm: &Vm, object: Local, value: Local, example: Value) {
        elements::store_first(self, vm, object, value, example);
    }

    fn new_object(&mut self, vm: &Vm, shape: Shape, elements: Option<Local>, values: &[Local]) -> Local {
        let elements =
            elements.unwrap_or_else(|| self.data(Type::Cell, vm.empty_elements().cell().address()));
        let mut words = vec![self.shape(shape), self.constant(Constant::Null), elements];
        debug_assert_eq!(words.len(), object::INLINE_OFFSET / WORD);
        words.extend(values);
        words.resize(shape.object_words(), self.constant(Constant::Boxed(Value::HOLE)));
        self.emit(Op::Allocate(CellKind::OBJECT, Type::Object), &words)
    }

    fn new_environment(&mut self, parent: Environment, variables: &[Local]) -> Local {
        let size = self.constant(Constant::Int32(variables.len() as i32));
        let head = [size, self.data(Type::Cell, parent.cell().address())];
        self.emit(Op::Allocate(CellKind::ENVIRONMENT, Type::Cell), &[&head, variables].concat())
    }

    fn new_closure(&mut self, vm: &mut Vm, function: Function, environment: Local) -> Local {
        let words = [
            self.shape(vm.closure_shape(function)),
            self.constant(Constant::Null),
            self.data(Type::Cell, vm.empty_elements().cell().address()),
            self.data(Type::Cell, function.address()),
            environment,
        ];
        self.emit(Op::Allocate(CellKind::CLOSURE, Type::Object), &words)
    }
}

impl Draft {
    /// The stub that `writer` has written, giving `result`.
    pub fn new(writer: Writer, result: Local) -> Self {
        let (program, data) = writer.finish(result);
        Self { program, data, pattern: Pattern::Other, watchpoints: Vec::new(), is_catch_all: false }
    }

    /// Writes a stub with `inputs` inputs. `write` gives its result.
    pub fn write(inputs: usize, write: impl FnOnce(&mut Writer) -> Local) -> Self {
        let mut writer = Writer::new(inputs);
        let result = write(&mut writer);
        Self::new(writer, result)
    }

    /// Makes the stub rely on more facts.
    pub fn watching(mut self, watchpoints: impl IntoIterator<Item = Watchpoint>) -> Self {
        self.watchpoints.extend(watchpoints);
        self
    }

    /// Puts more steps in front, in a stub with `inputs` inputs. `prefix` writes them, and gives the boxed
    /// values that stand for this stub's inputs.
    pub fn after<const N: usize>(
        self,
        inputs: usize,
        prefix: impl FnOnce(&mut Writer) -> [Local; N],
    ) -> Self {
        assert_eq!(N, self.program.inputs);
        let draft = Self::write(inputs, |w| {
            let mut locals = prefix(w).to_vec();
            for step in &self.program.steps {
                let operands: Vec<_> = step.operands.iter().map(|operand| locals[operand.index()]).collect();
                locals.push(match step.op {
                    Op::StubData(ty, index) => w.data(ty, self.data[usize::from(index)]),
                    op => w.emit(op, &operands),
                });
            }
            locals[self.program.result.index()]
        });
        Self { is_catch_all: self.is_catch_all, ..draft.watching(self.watchpoints) }
    }

    /// Says that it looks each case up. If a site that has several stubs comes to this, tools hear that it has
    /// [too many cases](crate::Event::TooManyCases).
    pub fn catching_all(self) -> Self {
        Self { is_catch_all: true, ..self }
    }

    fn with_pattern(self, pattern: Pattern) -> Self {
        Self { pattern, ..self }
    }

    fn by_slot(self, slot: Slot, inline: Pattern, outline: Pattern) -> Self {
        self.with_pattern(if matches!(slot, Slot::Inline(_)) { inline } else { outline })
    }

    /// Gives `value` whatever the inputs.
    pub fn constant(inputs: usize, value: Value) -> Self {
        Self::write(inputs, |w| w.value(value)).with_pattern(Pattern::Constant)
    }

    /// `(object)`: gives `value` if the object has this shape.
    pub fn constant_for_shape(shape: Shape, value: Value) -> Self {
        let draft = Self::write(1, |w| {
            w.guard_shape(w.input(0), shape);
            w.value(value)
        });
        draft.with_pattern(Pattern::ConstantForShape)
    }

    // ANCHOR: load_slot
    /// `(object)`: reads an own slot.
    pub fn load_slot(shape: Shape, slot: Slot) -> Self {
        let draft = Self::write(1, |w| {
            let object = w.guard_shape(w.input(0), shape);
            w.load_slot(object, slot)
        });
        draft.by_slot(slot, Pattern::LoadInline, Pattern::LoadOutline)
    }
    // ANCHOR_END: load_slot

    /// `(object, value)`: writes an own slot. If the object is watched, mark the property mutable first.
    pub fn store_slot(shape: Shape, slot: Slot) -> Self {
        let draft = Self::write(2, |w| {
            let object = w.guard_shape(w.input(0), shape);
            w.store_slot(object, slot, w.input(1));
            w.input(1)
        });
        draft.by_slot(slot, Pattern::StoreInline, Pattern::StoreOutline)
    }

    /// `(object, value)`: adds the property that turns `old` into `new`, which are shared shapes.
    pub fn add_slot(old: Shape, new: Shape) -> Option<Self> {
        let slot = new.last_added()?.slot;
        let draft = Self::write(2, |w| {
            let object = w.guard_shape(w.input(0), old);
            make_room(w, object, slot);
            w.store_slot(object, slot, w.input(1));
            let new = w.shape(new);
            w.store(fields::SHAPE, object, new);
            w.input(1)
        });
        Some(draft.by_slot(slot, Pattern::AddInline, Pattern::Other))
    }

    /// `()`: reads a slot of one watched object, such as a global variable.
    pub fn load_held(holder: Object, slot: Slot) -> Self {
        let draft = Self::write(0, |w| {
            let holder = w.object(holder);
            w.load_slot(holder, slot)
        });
        draft.by_slot(slot, Pattern::Other, Pattern::LoadHeld)
    }

    /// `(value)`: writes a slot of one watched object. Mark the property mutable first.
    pub fn store_held(holder: Object, slot: Slot) -> Self {
        let draft = Self::write(1, |w| {
            let holder = w.object(holder);
            w.store_slot(holder, slot, w.input(0));
            w.input(0)
        });
        draft.by_slot(slot, Pattern::Other, Pattern::StoreHeld)
    }
}
