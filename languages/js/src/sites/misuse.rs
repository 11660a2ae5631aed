//! The messages for the errors that bytecode finds by itself.

use patas_js_compiler::Misuse;
use patas_vm::{Closure, Inputs, Result, Site, Value, Vm};

use super::key;
use crate::error::{reference_error, type_error};
use crate::iterator;
use crate::value::describe;

pub(super) fn throw(vm: &mut Vm, site: &Site, [culprit, ..]: Inputs) -> Result<Value> {
    Err(match Misuse::from_repr(site.data).expect("the compiler passes a misuse") {
        Misuse::ClassCall => {
            let name = Closure::from_value(culprit)
                .map(|it| it.function().declaration.name.clone())
                .filter(|it| !it.is_empty());
            type_error(vm, format_args!("{} must be called with new", name.as_deref().unwrap_or("a class")))
        }
        Misuse::SecondSuperCall => reference_error(vm, "super() may be called only once"),
        Misuse::DerivedResult => type_error(
            vm,
            format_args!(
                "a derived class's constructor must return an object or undefined, not {}",
                describe(culprit)
            ),
        ),
        Misuse::DeleteSuper => reference_error(vm, "cannot delete a property of super"),
        Misuse::NoGetter => type_error(vm, format_args!("cannot read {}: it has no getter", key(site))),
        Misuse::NoSetter => type_error(vm, format_args!("cannot set {}: it has no setter", key(site))),
        Misuse::NotDestructurable => type_error(vm, format_args!("cannot destructure {}", describe(culprit))),
        Misuse::NotIterable => iterator::not_iterable(vm, culprit),
        Misuse::IteratorProtocol => iterator::broken_protocol(vm, culprit),
        Misuse::NoThrowMethod => type_error(vm, "the iterator of yield* has no throw method"),
    })
}
