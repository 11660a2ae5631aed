//! Stubs that start, resume and end coroutines. With them `next` is a known call, which Warp can inline.

use patas_bytecode::RESUME_POINT;
use patas_cache::{Local, Writer};
use patas_js_compiler::coroutine::{CLOSURE, OWNER, SENT, SIGNAL, Signal};
use patas_layout::Kinds;
use patas_mir::{Constant, Op, Reason, Type, fields};
use patas_vm::{Arguments, Closure, Draft, Object, Shape, Site, Value, Vm, WriteHeap};

use super::calls::WithPrototype;
use super::scalar;
use crate::builtins::coroutine::{Frame, Kind};
use crate::builtins::promise;
use crate::value::UNDEFINED;
use crate::{class, function};

fn load(w: &mut Writer, frame: Local, variable: u16) -> Local {
    let index = w.constant(Constant::Int32(variable.into()));
    w.load_at(fields::CAPTURED, frame, index)
}

fn store(w: &mut Writer, frame: Local, variable: u16, value: Local) {
    let index = w.constant(Constant::Int32(variable.into()));
    w.store_at(fields::CAPTURED, frame, index, value);
}

/// `(callee, frame)`: makes the frame's owner, with `first` in its first slot.
fn open(vm: &Vm, shape: Shape, first: impl FnOnce(&mut Writer) -> Local) -> Draft {
    Draft::write(2, |w| {
        let (frame, first) = (w.unbox(Type::Cell, w.input(1)), first(w));
        let owner = w.new_object(vm, shape, None, &[first]);
        let owner = w.boxed(owner);
        store(w, frame, CLOSURE, w.input(0));
        store(w, frame, OWNER, owner);
        owner
    })
}

pub(super) fn new_generator(vm: &mut Vm, site: &Site, callee: Value) -> Option<Draft> {
    let closure = Closure::from_value(callee).filter(|_| !site.is_megamorphic())?;
    let maker = WithPrototype::of(vm, closure)?;
    let default = Kind::of(function::flags(closure.function())).generator_prototype();
    let shape = default.shape_for(vm, callee).map_err(|_| vm.take_exception()).ok()?;
    let draft = open(vm, shape, |w| w.input(1));
    maker.guard::<2>(vm, 0, draft)
}

pub(super) fn start_async(vm: &mut Vm) -> Draft {
    let shape = promise::PROTOTYPE.shape(vm);
    open(vm, shape, |w| scalar(w, promise::FIRST_STATUS))
}

pub(super) fn end_generator() -> Draft {
    Draft::write(1, |w| {
        let frame = w.unbox(Type::Cell, w.input(0));
        let owner = load(w, frame, OWNER);
        let (generator, undefined) = (w.unbox(Type::Object, owner), scalar(w, UNDEFINED));
        w.store_reserved(generator, Frame::SLOT, undefined);
        undefined
    })
}

/// The intrinsic of a generator's `next`, for the suspended calls of one closure.
pub(crate) fn next(_: &mut Vm, arguments: Arguments) -> Option<Draft> {
    let example = Object::from_value(arguments.receiver()).filter(|it| it.class() == class::GENERATOR)?;
    let closure = Frame::of(example).filter(|_| arguments.len() <= 1)?.closure();
    Some(Draft::write(1 + arguments.len(), |w| {
        let generator = w.guard_shape(w.input(0), example.shape());
        let boxed = w.load_reserved(generator, Frame::SLOT);
        let frame = w.unbox(Type::Cell, boxed);
        let (point, actual, expected) =
            (load(w, frame, RESUME_POINT), load(w, frame, CLOSURE), w.value(closure));
        w.emit(Op::GuardKinds(Kinds::INT32), &[point]);
        w.emit(Op::GuardSame(Reason::Callee), &[actual, expected]);
        let (undefined, signal) = (scalar(w, UNDEFINED), scalar(w, Signal::Next.value()));
        store(w, frame, SENT, if arguments.is_empty() { undefined } else { w.input(1) });
        store(w, frame, SIGNAL, signal);
        w.emit(Op::Call, &[expected, undefined, boxed])
    }))
}
