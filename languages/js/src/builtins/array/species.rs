//! Which constructor makes the result of a method.

use std::cell::OnceCell;

use patas_vm::{Object, Result, Value, Vm, Watchpoint, generators};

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

fn is_original(vm: &Vm, constructor: Value) -> bool {
    globals(vm).builtins.array.species.0.get().is_none_or(Watchpoint::is_valid)
        && CONSTRUCTOR.is(vm, constructor)
}

/// Whether an array's species is `Array`, and it takes no guest code to find that out.
pub fn is_plainly_array(vm: &mut Vm, array: Object) -> Result<bool> {
    Ok(object::peek(vm, array, globals(vm).names.constructor)?.is_some_and(|it| is_original(vm, it)))
}

/// What keeps that so for arrays of this one's shape, if it is.
pub fn watch_plainly_array(vm: &mut Vm, array: Object) -> Option<Vec<Watchpoint>> {
    CONSTRUCTOR.complete(vm).map_err(|_| vm.take_exception()).ok()?;
    let key = Some(globals(vm).names.constructor).filter(|&key| array.lookup(key).is_none())?;
    let mut lookup = generators::inherited(vm, array, key, object::is_ordinary(vm, key))?;
    lookup.constant(vm).filter(|&it| is_original(vm, it))?;
    Some(lookup.watchpoints.into_iter().chain(globals(vm).builtins.array.species.0.get().cloned()).collect())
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
        let constructor = object::get(vm, original, globals(vm).names.constructor)?;
        if is_original(vm, constructor) { Ok(Self::Array) } else { Self::ask(vm, constructor) }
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
