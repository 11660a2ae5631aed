//! The errors that bytecode finds by itself, and has [`Site::ThrowMisuse`](crate::Site::ThrowMisuse) throw.

/// What a program has done wrong. Each gives a TypeError unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(u32)]
pub enum Misuse {
    /// The culprit, a class, was called without `new`.
    ClassCall,
    /// A ReferenceError: `super()` has returned for a second time.
    SecondSuperCall,
    /// The constructor of a derived class returned the culprit, which is neither an object nor undefined.
    DerivedResult,
    /// A ReferenceError: `delete super.name`.
    DeleteSuper,
    /// The private accessor `key` was read, and has no getter.
    NoGetter,
    /// The private method or accessor `key` was assigned to, and has no setter.
    NoSetter,
    /// The culprit is undefined or null, and was given to an object pattern.
    NotDestructurable,
    /// The culprit has no `Symbol.iterator` method.
    NotIterable,
    /// The culprit should be an iterator or an iterator's result, and is not an object.
    IteratorProtocol,
    /// `yield*` was to throw into an iterator that has no `throw` method.
    NoThrowMethod,
}
