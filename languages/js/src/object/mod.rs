//! Objects as the standard has them: the internal methods, and the operations that are built on those.
//!
//! A key is a [`Key`](patas_vm::Key), and an array index is always [`Key::index`](patas_vm::Key::index), which
//! names an element. Most properties are exactly what the runtime stores. The few that are not are
//! *exotic*, as an array's `length` is, and only the methods about *own* properties know of them.
//!
//! Stubs read and write dense elements without a look at the object's shape. So an object whose elements
//! are in any way special, because it is not extensible, is a String object or aliases its arguments,
//! keeps them sparse.
//!
//! ```
//! use patas::{Builder, Source, Value};
//! use patas_js::{JavaScript, eval, function, object, value::UNDEFINED};
//!
//! let mut engine = Builder::standard().build(&JavaScript)?;
//! // SAFETY: values are held only in local variables, and none outlives the engine.
//! let vm = unsafe { engine.vm() };
//!
//! let (point, x) = (object::new(vm), vm.key("x"));
//! object::set(vm, point, x, Value::int32(20)).unwrap();
//! let step = eval::run_script(vm, Source::new("step.js", "point => point.x++")).unwrap();
//! function::call(vm, step, UNDEFINED, &[point.into()]).unwrap();
//! assert_eq!(object::get(vm, point, x).unwrap().as_number(), Some(21.0));
//! # Ok::<(), patas::Error>(())
//! ```

pub(crate) mod arguments;
pub mod array;
pub(crate) mod cached;
mod create;
mod exotic;
mod inherited;
pub(crate) mod instances;
pub(crate) mod keys;
pub(crate) mod lazy;
pub(crate) mod namespace;
pub(crate) mod overrides;
mod own;
mod property;
pub(crate) mod proxy;
mod typed;

pub(crate) use create::{bound_function_shape, wrap_string};
pub use create::{create, new, root_shape};
pub(crate) use exotic::{Exotic, is_ordinary};
pub use inherited::{
    get, get_of_value, get_prototype_of, get_with_receiver, has_property, inherits_from, peek, set,
    set_of_value, set_prototype_of, set_with_receiver,
};
pub(crate) use inherited::{
    nearest_property, no_properties, ordinary_set_prototype_of, plainly_inherits_from,
    prototype_of_primitive, set_on_receiver,
};
pub use own::{
    copy_data_properties, create_data_property, define, define_or_throw, define_own_property, delete,
    delete_or_throw, get_own_property, is_extensible, own_property_keys, prevent_extensions,
};
pub(crate) use own::{for_each_enumerable, is_record, ordinary_keys, ordinary_prevent_extensions};
pub use property::{Accessor, Descriptor, OwnProperty, Refusal, Verdict, attribute};
pub use proxy::proxied_by;
