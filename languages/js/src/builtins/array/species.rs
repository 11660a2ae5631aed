//! Which constructor makes the result of a method.

use std::cell::OnceCell;

use patas_vm::{Object, Result, Value, Vm, Watchpoint};

use super::{ArrayLike, CONSTRUCTOR, with_length};
use crate::builtins::support::count;
use crate::function::{self, as_constructor, require_constructor};
use crate::globals;
use crate::object::{self, array};
use crate::symbol::WellKnown;
use crate::value::{UNDEFINED, is_nullish};

/// Holds while `Array[Symbol.species]` is the getter that it began as. Empty until `Array` has its members.
#[derive(Default)]
pub struct Original(OnceCell<Watchpoint>);

pub fn watch(vm: &mut Vm, constructor: Object) -> Result<()> {
    let watchpoint = constructor.watch_value(vm, WellKnown::Species.key(vm));
    globals(vm).builtins.array.species.0.get_or_init(|| watchpoint.expect("the getter has just been made"));
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Species {
    Array,
    Other(Object),
}

impl Species {
    /// The first half of ArraySpeciesCreate.
    #[inline]
    pub fn of(vm: &mut Vm, original: Object) -> Result<Self> {
        if !array::is_array(vm, original.into())? {
            return Ok(Self::Array);
        }
        let globals = globals(vm);
        let constructor = object::get(vm, original, globals.names.constructor)?;
        let is_original = globals.builtins.array.species.0.get().is_none_or(Watchpoint::is_valid);
        if is_original && CONSTRUCTOR.is(vm, constructor) {
            Ok(Self::Array)
        } else {
            Self::ask(vm, constructor)
        }
    }

    fn ask(vm: &mut Vm, constructor: Value) -> Result<Self> {
        let species = match Object::from_value(constructor) {
            None if constructor == UNDEFINED => return Ok(Self::Array),
            None => constructor,
            Some(it) if !CONSTRUCTOR.is(vm, it) && CONSTRUCTOR.is_in_some_realm(vm, it) => {
                return Ok(Self::Array);
            }
            Some(it) => match object::get(vm, it, WellKnown::Species.key(vm))? {
                species if is_nullish(species) => return Ok(Self::Array),
                species => species,
            },
        };
        require_constructor(vm, species)?;
        Ok(Self::of_receiver(vm, species))
    }

    /// For the functions of `Array`, which use their receiver if it is a constructor.
    pub fn of_receiver(vm: &Vm, receiver: Value) -> Self {
        let other = as_constructor(receiver).filter(|_| !CONSTRUCTOR.is(vm, receiver));
        other.map_or(Self::Array, |it| Self::Other(it.object()))
    }

    /// The rest of ArraySpeciesCreate. With no length, the constructor gets no argument.
    pub fn create(self, vm: &mut Vm, length: impl Into<Option<u64>>) -> Result<ArrayLike> {
        let argument = length.into();
        let length = argument.unwrap_or(0);
        let object = match self {
            Self::Array => {
                let length = array::to_array_length(vm, count(length))?;
                with_length(vm, globals(vm).shapes.array, length)?
            }
            Self::Other(it) => function::construct(vm, it.into(), argument.map(count), it)?,
        };
        Ok(ArrayLike { object, length })
    }
}
