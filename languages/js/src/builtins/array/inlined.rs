//! The sites with which bytecode does the work of `map` and its kin by itself, and their stubs.

use patas_heap::Cell;
use patas_js_compiler::Walk as Method;
use patas_layout::cell::{CellKind, ElementsForm};
use patas_mir::{Effects, KindTest, Op, Type, fields};
use patas_vm::generators::{self, guard_handled};
use patas_vm::{Closure, Draft, Elements, Inputs, Object, Result, Shape, Site, Value, Vm, WriteHeap, helper};

use super::iterate::{self, Walk};
use super::{ArrayLike, species};
use crate::builtins::support::count;
use crate::library::{Builtin, builtin};
use crate::{class, globals};

pub static EVERY: Builtin = Builtin::function(builtin("every", 1, Walk::every));
pub static FILTER: Builtin = Builtin::function(builtin("filter", 1, iterate::filter));
pub static FIND: Builtin = Builtin::function(builtin("find", 1, Walk::find_first));
pub static FIND_INDEX: Builtin = Builtin::function(builtin("findIndex", 1, Walk::find_index));
pub static FOR_EACH: Builtin = Builtin::function(builtin("forEach", 1, Walk::for_each));
pub static MAP: Builtin = Builtin::function(builtin("map", 1, iterate::map));
pub static REDUCE: Builtin = Builtin::function(builtin("reduce", 1, Walk::reduce));
pub static SOME: Builtin = Builtin::function(builtin("some", 1, Walk::some));

/// The built-in whose work a site's loop does.
pub fn original(site: &Site) -> &'static Builtin {
    match Method::from_data(site.data) {
        Method::Every => &EVERY,
        Method::Filter => &FILTER,
        Method::Find => &FIND,
        Method::FindIndex => &FIND_INDEX,
        Method::ForEach => &FOR_EACH,
        Method::Map => &MAP,
        Method::Reduce => &REDUCE,
        Method::Some => &SOME,
    }
}

fn makes_array(site: &Site) -> bool {
    matches!(Method::from_data(site.data), Method::Map | Method::Filter)
}

/// The receiver, if it is a dense array and the callback is a closure.
fn walkable([array, callback, _]: Inputs) -> Option<Object> {
    Closure::from_value(callback)?;
    Object::from_value(array).filter(|it| it.class() == class::ARRAY && !it.elements().is_sparse())
}

pub fn start(vm: &mut Vm, site: &Site, inputs: Inputs) -> Result<Value> {
    let Some(array) = walkable(inputs) else { return Ok(Value::HOLE) };
    let is_plain = !makes_array(site) || species::is_plainly_array(vm, array)?;
    Ok(if is_plain { count(array.elements().len()) } else { Value::HOLE })
}

pub fn start_stub(vm: &mut Vm, site: &Site, inputs: Inputs) -> Option<Draft> {
    let array = walkable(inputs)?;
    let watchpoints = if makes_array(site) { species::watch_plainly_array(vm, array)? } else { Vec::new() };
    let draft = Draft::write(2, |w| {
        let (array, callback) = (w.guard_shape(w.input(0), array.shape()), w.unbox(Type::Object, w.input(1)));
        w.emit(Op::GuardCellKind(KindTest::exactly(CellKind::CLOSURE)), &[callback]);
        let elements = w.guard_elements(array, KindTest::form_without(ElementsForm::SPARSE));
        w.load(fields::ELEMENTS_LENGTH, elements)
    });
    Some(draft.watching(watchpoints))
}

pub fn present_element(vm: &mut Vm, _: &Site, [array, index, _]: Inputs) -> Result<Value> {
    let array = ArrayLike::of_elements(Object::from_value(array).expect("only an array is walked"));
    Ok(array.find(vm, index.as_number().expect("the index is a number") as u64)?.unwrap_or(Value::HOLE))
}

pub fn present_element_stub(vm: &mut Vm, site: &Site, inputs: Inputs) -> Option<Draft> {
    generators::get_index(vm, site, inputs)
        .or_else(|| crate::stubs::elements::missing(vm, inputs, Value::HOLE))
}

helper! {
    /// The hole if there is no memory, which leaves the throwing to the generic function.
    static WITH_ROOM: Effects::ALLOCATES => fn array_with_room(vm, shape: Cell, room: u32) -> Value {
        let shape = Shape::from_cell(shape).expect("the stub passes a shape");
        with_room(vm, shape, room).map_err(|_| vm.take_exception()).unwrap_or(Value::HOLE)
    }
}

fn with_room(vm: &mut Vm, shape: Shape, room: u32) -> Result<Value> {
    let elements = Elements::with_capacity(vm, ElementsForm::INT32, room)?;
    Ok(Object::with_elements(vm, shape, elements).into())
}

pub fn new_with_room(vm: &mut Vm, _: &Site, [room, ..]: Inputs) -> Result<Value> {
    with_room(vm, globals(vm).shapes.array, room.as_number().expect("the room is a number") as u32)
}

pub fn new_with_room_stub(vm: &mut Vm, room: Value) -> Draft {
    let shape = globals(vm).shapes.array;
    Draft::write(1, |w| {
        let operands = [w.data(Type::Cell, shape.cell().address()), w.guard_index(w.input(0), room)];
        let array = w.call_helper(&WITH_ROOM, &operands);
        let array = guard_handled(w, array);
        w.guard_shape(array, shape)
    })
}
