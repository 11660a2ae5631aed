//! Iterator helpers. The standard describes each as a generator. Here each is a record, and a function that steps it.

use patas_vm::{Arguments, Elements, Environment, Object, Result, Value, Vm};

use super::{close_all, combine, transform, zip};
use crate::builtins::support::{count, this_object};
use crate::error::type_error;
use crate::iterator::{Iter, next_result};
use crate::library::{Builtin, builtin, link};
use crate::value::UNDEFINED;
use crate::{class, function};

static PROTOTYPE: Builtin = Builtin::object(&[link("next", &NEXT), builtin("return", 0, stop)])
    .inheriting(Some(&super::PROTOTYPE))
    .for_instances(class::ITERATOR_HELPER)
    .tagged("Iterator Helper");

pub static NEXT: Builtin = Builtin::function(builtin("next", 0, |vm, arguments| {
    let object = this_object(vm, arguments, class::ITERATOR_HELPER)?;
    step(vm, object).map(|value| next_result(vm, value))
}));

/// The internal slot for the record.
const RECORD: u8 = 0;

/// Gives the next value, or `None` at the end. It is not called again after that, or after it has thrown.
type Step = fn(&mut Vm, Helper) -> Result<Option<Value>>;

macro_rules! kinds {
    ($($kind:ident => $step:path,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(super) enum Kind { $($kind,)* }

        const STEPS: &[Step] = &[$($step),*];
    };
}

kinds! {
    Chunks => transform::next_chunk,
    Concat => combine::next_concatenated,
    Drop => transform::next_undropped,
    Filter => transform::next_kept,
    FlatMap => combine::next_flattened,
    Map => transform::next_mapped,
    Take => transform::next_taken,
    Windows => transform::next_window,
    Zip => zip::next_zipped,
}

/// The variables of the record. Those that a kind has no use for stay undefined.
#[derive(Clone, Copy)]
pub(super) enum Field {
    Status,
    Kind,
    /// The iterator that a method was called on.
    Source,
    SourceNext,
    /// The one that is being flattened.
    Inner,
    InnerNext,
    /// How many values have been taken from the source.
    Counter,
    /// A callback, a limit or a size.
    Argument,
    Mode,
    /// The values of a window, or the iterables or the iterators to combine.
    List,
    Padding,
}

#[derive(Clone, Copy)]
enum Status {
    Unstarted,
    Suspended,
    Running,
    Done,
}

#[derive(Clone, Copy)]
pub(super) struct Helper(Environment);

impl Helper {
    /// A new iterator with these fields.
    pub fn create(vm: &mut Vm, kind: Kind, source: Option<Iter>, fields: &[(Field, Value)]) -> Result<Value> {
        let helper = Self(Environment::new(vm, None, Field::Padding as u32 + 1, UNDEFINED)?);
        helper.set_status(vm, Status::Unstarted);
        helper.set(vm, Field::Kind, Value::int32(kind as i32));
        helper.set(vm, Field::Counter, Value::int32(0));
        if let Some(source) = source {
            helper.set(vm, Field::Source, source.object.into());
            helper.set(vm, Field::SourceNext, source.next);
        }
        fields.iter().for_each(|&(field, value)| helper.set(vm, field, value));
        let object = PROTOTYPE.create(vm);
        object.set_reserved(vm, RECORD, helper.0.value());
        Ok(object.into())
    }

    /// The record of an iterator that may be resumed.
    fn of(vm: &mut Vm, object: Object) -> Result<Self> {
        let helper = Self(Environment::from_value(object.reserved(RECORD)).expect("a helper has its record"));
        if helper.is(Status::Running) {
            Err(type_error(vm, "the iterator is already running"))
        } else {
            Ok(helper)
        }
    }

    pub fn get(self, field: Field) -> Value {
        self.0.get(field as u32)
    }

    pub fn set(self, vm: &Vm, field: Field, value: Value) {
        self.0.set(vm, field as u32, value);
    }

    pub fn number(self, field: Field) -> f64 {
        self.get(field).as_number().expect("the field is a number")
    }

    pub fn list(self, field: Field) -> Elements {
        Elements::from_value(self.get(field)).expect("the field is a list")
    }

    fn is(self, status: Status) -> bool {
        self.get(Field::Status) == Value::int32(status as i32)
    }

    fn set_status(self, vm: &Vm, status: Status) {
        self.set(vm, Field::Status, Value::int32(status as i32));
    }

    pub fn source(self) -> Iter {
        let object = Object::from_value(self.get(Field::Source)).expect("this kind has a source");
        Iter { object, next: self.get(Field::SourceNext) }
    }

    /// Gives the counter, and then adds one to it.
    pub fn advance(self, vm: &Vm) -> u64 {
        let counter = self.number(Field::Counter) as u64;
        self.set(vm, Field::Counter, count(counter + 1));
        counter
    }

    /// What the callback makes of a value of the source, which is closed if it throws.
    pub fn call_back(self, vm: &mut Vm, value: Value) -> Result<Value> {
        let outcome =
            function::call(vm, self.get(Field::Argument), UNDEFINED, &[value, count(self.advance(vm))]);
        self.source().close_if_thrown(vm, outcome)
    }

    fn close(self, vm: &mut Vm) -> Result<()> {
        if self.get(Field::Kind) == Value::int32(Kind::Zip as i32) {
            return zip::close_open(vm, self.list(Field::List), Ok(()));
        }
        let open =
            [Field::Source, Field::Inner].into_iter().filter_map(|it| Object::from_value(self.get(it)));
        close_all(vm, open, Ok(()))
    }

    /// Ends it, and lets go of all that it holds.
    fn finish(self, vm: &Vm) {
        (0..self.0.size()).for_each(|variable| self.0.set(vm, variable, UNDEFINED));
        self.set_status(vm, Status::Done);
    }
}

/// `next`, without the result object.
pub fn step(vm: &mut Vm, object: Object) -> Result<Option<Value>> {
    vm.check_stack()?;
    let helper = Helper::of(vm, object)?;
    if helper.is(Status::Done) {
        return Ok(None);
    }
    helper.set_status(vm, Status::Running);
    let outcome = STEPS[helper.number(Field::Kind) as usize](vm, helper);
    match outcome {
        Ok(Some(_)) => helper.set_status(vm, Status::Suspended),
        _ => helper.finish(vm),
    }
    outcome
}

fn stop(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let helper = this_object(vm, arguments, class::ITERATOR_HELPER).and_then(|it| Helper::of(vm, it))?;
    if !helper.is(Status::Done) {
        // A generator that has not started does not run in order to end.
        helper.set_status(vm, if helper.is(Status::Unstarted) { Status::Done } else { Status::Running });
        let outcome = helper.close(vm);
        helper.finish(vm);
        outcome?;
    }
    Ok(next_result(vm, None))
}
