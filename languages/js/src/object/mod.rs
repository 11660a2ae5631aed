//! Objects as the standard has them: the internal methods, and the operations that are built on those.
//!
//! A key is a [`Key`](patas_vm::Key), and an array index is always [`Key::index`](patas_vm::Key::index), which
//! names an element. Most properties are exactly what the runtime stores. The few that are not are listed in
//! [`Exotic`], and only the methods about *own* properties know of them.
//!
//! Stubs read and write dense elements without a look at the object's shape. So an object whose elements
//! are in any way special, because it is not extensible, is a String object or aliases its arguments,
//! keeps them sparse.

pub(crate) mod arguments;
pub mod array;
pub(crate) mod cached;
mod create;
mod exotic;
mod inherited;
pub(crate) mod instances;
pub(crate) mod keys;
pub(crate) mod lazy;
mod own;
mod property;

pub(crate) use create::eager_function_shape;
pub use create::{create, new, root_shape, wrap_string};
pub(crate) use exotic::{Exotic, is_ordinary};
pub(crate) use inherited::no_properties;
pub use inherited::{
    get, get_of_value, get_prototype_of, get_with_receiver, has_property, inherits_from,
    prototype_of_primitive, set, set_of_value, set_prototype_of, set_with_receiver,
};
pub use own::{
    create_data_property, define, define_or_throw, define_own_property, delete, delete_or_throw,
    get_own_property, is_extensible, own_property_keys, prevent_extensions,
};
pub use property::{Accessor, Descriptor, OwnProperty, Refusal, Verdict, attribute};
