//! Properties as objects store them, descriptors as programs give them, and the rule that merges the two.

use patas_vm::{Attributes, Environment, Key, Result, Thrown, Value, Vm};

use crate::compare::same_value;
use crate::error::type_error;
use crate::value::{UNDEFINED, describe_key};

/// Each bit is a restriction, so [`Attributes::PLAIN`] is writable, enumerable and configurable.
pub mod attribute {
    use patas_vm::Attributes;

    /// Assignments are refused.
    pub const READ_ONLY: Attributes = Attributes(1 << 0);
    /// `for`-`in` and `Object.keys` pass over it, as they do the library's methods.
    pub const NON_ENUMERABLE: Attributes = Attributes(1 << 1);
    /// It cannot be deleted, and its attributes can change only by its becoming read-only.
    pub const NON_CONFIGURABLE: Attributes = Attributes(1 << 2);
    /// The value is an [`Accessor`](super::Accessor). Never set together with `READ_ONLY`.
    pub const ACCESSOR: Attributes = Attributes(1 << 3);
    /// All three restrictions, as the library's constants have.
    pub const FROZEN: Attributes = READ_ONLY.with(NON_ENUMERABLE).with(NON_CONFIGURABLE);
}

use attribute::{ACCESSOR, NON_CONFIGURABLE, NON_ENUMERABLE, READ_ONLY};

/// A getter and a setter, each a function or undefined. It never changes, so watching the property's
/// value watches both.
#[derive(Clone, Copy, Debug)]
pub struct Accessor(Environment);

impl Accessor {
    /// Their places among the variables of the cell, which is an environment.
    pub(crate) const GETTER: u32 = 0;
    pub(crate) const SETTER: u32 = 1;

    /// Allocates the pair, and so may collect. It does not check that they can be called.
    pub fn new(vm: &mut Vm, getter: Value, setter: Value) -> Result<Self> {
        let pair = Environment::new(vm, None, 2, getter)?;
        pair.set(vm, Self::SETTER, setter);
        Ok(Self(pair))
    }

    /// Undefined if reading gives undefined.
    pub fn getter(self) -> Value {
        self.0.get(Self::GETTER)
    }

    /// Undefined if assignments are refused.
    pub fn setter(self) -> Value {
        self.0.get(Self::SETTER)
    }

    /// What a property with [`attribute::ACCESSOR`] stores. A program must never see it.
    pub fn value(self) -> Value {
        self.0.value()
    }
}

/// A property as it is stored: a complete descriptor.
#[derive(Clone, Copy, Debug)]
pub struct OwnProperty {
    /// For an accessor, the boxed [`Accessor`]. [`read`](Self::read) gives what a program sees.
    pub value: Value,
    /// Any of the bits in [`attribute`].
    pub attributes: Attributes,
}

impl OwnProperty {
    /// `None` for a data property.
    #[inline]
    pub fn accessor(self) -> Option<Accessor> {
        let pair = self.attributes.intersects(ACCESSOR).then_some(self.value)?;
        Environment::from_value(pair).map(Accessor)
    }

    /// False for an accessor.
    #[inline]
    pub fn is_writable(self) -> bool {
        !self.attributes.intersects(READ_ONLY.with(ACCESSOR))
    }

    /// Whether `for`-`in` visits it.
    #[inline]
    pub fn is_enumerable(self) -> bool {
        !self.attributes.intersects(NON_ENUMERABLE)
    }

    /// Whether it may be deleted or redefined.
    #[inline]
    pub fn is_configurable(self) -> bool {
        !self.attributes.intersects(NON_CONFIGURABLE)
    }

    /// Its value, or what its getter gives for `receiver`.
    #[inline]
    pub fn read(self, vm: &mut Vm, receiver: Value) -> Result<Value> {
        match self.accessor().map(Accessor::getter) {
            None => Ok(self.value),
            Some(UNDEFINED) => Ok(UNDEFINED),
            Some(getter) => vm.call(getter, receiver, UNDEFINED, &[]),
        }
    }
}

/// A Property Descriptor. It may not have fields of both a data property and an accessor.
#[derive(Clone, Copy, Debug, Default)]
pub struct Descriptor {
    /// `[[Value]]`. Here and below, `None` keeps what a property has, and gives a new one undefined or false.
    pub value: Option<Value>,
    /// `[[Writable]]`.
    pub writable: Option<bool>,
    /// `[[Get]]`: a function or undefined.
    pub get: Option<Value>,
    /// `[[Set]]`: a function or undefined.
    pub set: Option<Value>,
    /// `[[Enumerable]]`.
    pub enumerable: Option<bool>,
    /// `[[Configurable]]`.
    pub configurable: Option<bool>,
}

impl From<OwnProperty> for Descriptor {
    fn from(property: OwnProperty) -> Self {
        let accessor = property.accessor();
        Self {
            value: accessor.is_none().then_some(property.value),
            writable: accessor.is_none().then_some(property.is_writable()),
            get: accessor.map(Accessor::getter),
            set: accessor.map(Accessor::setter),
            enumerable: Some(property.is_enumerable()),
            configurable: Some(property.is_configurable()),
        }
    }
}

impl Descriptor {
    /// A complete descriptor of a data property.
    pub fn data(value: Value, attributes: Attributes) -> Self {
        OwnProperty { value, attributes }.into()
    }

    /// Whether it has `value` or `writable`.
    pub fn is_data(&self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }

    /// Whether it has `get` or `set`.
    pub fn is_accessor(&self) -> bool {
        self.get.is_some() || self.set.is_some()
    }

    /// IsCompatiblePropertyDescriptor, for a property that exists.
    pub(super) fn is_compatible_with(&self, vm: &mut Vm, current: OwnProperty) -> Result<bool> {
        if current.is_configurable() {
            return Ok(true);
        }
        if self.configurable == Some(true) || self.enumerable == Some(!current.is_enumerable()) {
            return Ok(false);
        }
        Ok(match current.accessor() {
            Some(accessor) => {
                !self.is_data()
                    && self.get.is_none_or(|getter| getter == accessor.getter())
                    && self.set.is_none_or(|setter| setter == accessor.setter())
            }
            None if self.is_accessor() => false,
            None if current.is_writable() => true,
            None => {
                self.writable != Some(true)
                    && same_value(vm, self.value.unwrap_or(current.value), current.value)?
            }
        })
    }

    /// The property that results. Absent fields come from `current`, or else have their defaults.
    pub(super) fn applied_to(&self, vm: &mut Vm, current: Option<OwnProperty>) -> Result<OwnProperty> {
        let old = current.map(Self::from).unwrap_or_default();
        let unless = |new: Option<bool>, old: Option<bool>, restriction| {
            if new.or(old) == Some(true) { Attributes::PLAIN } else { restriction }
        };
        let or_undefined = |new: Option<Value>, old| new.or(old).unwrap_or(UNDEFINED);
        let (value, attributes) = if self.is_accessor() || (old.is_accessor() && !self.is_data()) {
            let (getter, setter) = (or_undefined(self.get, old.get), or_undefined(self.set, old.set));
            (Accessor::new(vm, getter, setter)?.value(), ACCESSOR)
        } else {
            (or_undefined(self.value, old.value), unless(self.writable, old.writable, READ_ONLY))
        };
        let attributes = attributes
            .with(unless(self.enumerable, old.enumerable, NON_ENUMERABLE))
            .with(unless(self.configurable, old.configurable, NON_CONFIGURABLE));
        Ok(OwnProperty { value, attributes })
    }
}

/// Where the standard's internal methods give a boolean, ours say why not.
pub type Verdict = Result<(), Refusal>;

/// Why a property was not changed. Sloppy code ignores it, and strict code [throws](Self::throw).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The property, own or inherited, is not writable.
    ReadOnly,
    /// The property is an accessor that cannot be assigned to.
    NoSetter,
    /// The property cannot be deleted, or redefined in this way.
    NotConfigurable,
    /// The property would be new, and the object takes no more.
    NotExtensible,
    /// The index is past the end of an array whose length is read-only.
    PastFixedLength,
    /// The length of an array would cut off an element that is not configurable.
    FixedElement,
    /// The receiver is not an object.
    Primitive,
    /// The object is an `Object.prototype`, or another whose prototype stays as it is.
    FixedPrototype,
    /// The object would inherit from itself.
    Cycle,
    /// A proxy's handler has said no.
    Handler,
    /// A typed array has no such index, or cannot have such an element.
    TypedElement,
    /// A typed array's length may still change.
    VariableLength,
}

impl Refusal {
    /// Throws the TypeError that says why `verb` cannot be done to property `key`.
    #[cold]
    pub fn throw(self, vm: &mut Vm, verb: &str, key: Key) -> Thrown {
        self.throw_about(vm, format_args!("{verb} property {}", describe_key(key)))
    }

    /// Throws the TypeError that says why `action`, such as "change the prototype", cannot be done.
    #[cold]
    pub fn throw_about(self, vm: &mut Vm, action: impl std::fmt::Display) -> Thrown {
        let why = match self {
            Self::ReadOnly => "it is read-only",
            Self::NoSetter => "it has no setter",
            Self::NotConfigurable => "it is not configurable",
            Self::NotExtensible => "the object is not extensible",
            Self::PastFixedLength => "the array's length is read-only",
            Self::FixedElement => "an element past the new length cannot be deleted",
            Self::Primitive => "the receiver is not an object",
            Self::FixedPrototype => "that of this object is always null",
            Self::Cycle => "the object would inherit from itself",
            Self::Handler => "the proxy's handler refused",
            Self::TypedElement => "the typed array cannot have such an element",
            Self::VariableLength => "the typed array's length may change",
        };
        type_error(vm, format_args!("cannot {action}: {why}"))
    }
}
