//! Calls from standalone code into Rust.

use std::ops::Deref;

use patas_layout::Address;
use patas_layout::context::Context;
use patas_mir::{Effects, Heap, Helper};

use super::Signature;
use super::signature::{Scalar, for_each_arity};

/// A Rust function of [`Scalar`]s that standalone code may call. If it panics, the process aborts.
///
/// ```
/// # use patas::standalone::Import;
/// static SINE: Import = Import::pure("sine", f64::sin);
/// assert_eq!(SINE.parameters, [patas::mir::Type::Float64]);
/// ```
pub struct Import(Helper);

impl Import {
    /// A function whose result depends on its arguments alone, and that does nothing else. Passes may share
    /// its calls, drop them, and move them to where the program would not have made them.
    pub const fn pure<S: Signature, F: Importable<S>>(name: &'static str, function: F) -> Self {
        Self::with_effects(name, function, Effects::PURE)
    }

    /// A function that is called just when the graph says.
    pub const fn new<S: Signature, F: Importable<S>>(name: &'static str, function: F) -> Self {
        Self::with_effects(name, function, Effects::PURE.reading(Heap::ALL).writing(Heap::ALL).pin())
    }

    const fn with_effects<S: Signature, F: Importable<S>>(
        name: &'static str,
        _: F,
        effects: Effects,
    ) -> Self {
        const { assert!(size_of::<F>() == 0, "an import is a function, or a closure that captures nothing") };
        let (parameters, result) = (S::PARAMETERS, Some(S::RESULT));
        Self(Helper { name, parameters, result, effects, address: F::address, call: F::evaluate })
    }
}

impl Deref for Import {
    type Target = Helper;

    fn deref(&self) -> &Helper {
        &self.0
    }
}

/// A function, or a closure that captures nothing, with the signature `S`.
pub trait Importable<S>: sealed::Callable<S> {}

impl<S, F: sealed::Callable<S>> Importable<S> for F {}

mod sealed {
    use super::{Address, Context};

    pub trait Callable<S>: Copy + Sync + 'static {
        fn address() -> Address;

        /// # Safety
        /// There must have been a value of this type, which has no size.
        unsafe fn evaluate(_: *mut Context, arguments: &[u64]) -> u64;
    }
}

/// # Safety
/// There must have been a value of this type, which has no size.
unsafe fn copy_of<Function: Copy + Sync>() -> Function {
    // SAFETY: this is a copy of that value, and any thread may make one.
    unsafe { std::mem::zeroed() }
}

/// From the evaluator's form.
fn from_bits<T: Scalar>(bits: Option<&u64>) -> T {
    bits.and_then(|&bits| T::unboxed(T::TYPE.box_bits(bits))).expect("the arguments fit the signature")
}

macro_rules! importable {
    ($($name:ident: $type:ident),*) => {
        impl<Function, $($type: Scalar,)* R: Scalar> sealed::Callable<fn($($type),*) -> R> for Function
        where
            Function: Fn($($type),*) -> R + Copy + Sync + 'static,
        {
            fn address() -> Address {
                /// A helper is passed the context first, and there is none.
                unsafe extern "C" fn entry<Function, $($type: Scalar,)* R: Scalar>(_: usize, $($name: $type),*) -> R::Raw
                where
                    Function: Fn($($type),*) -> R + Copy + Sync,
                {
                    // SAFETY: code gets this address from an `Import`, which was made from such a value.
                    let function = unsafe { copy_of::<Function>() };
                    function($($name),*).into_raw()
                }
                patas_jit::address_of_fn!(entry::<Function, $($type,)* R>)
            }

            #[allow(unused, reason = "a function may have no parameters")]
            unsafe fn evaluate(_: *mut Context, arguments: &[u64]) -> u64 {
                // SAFETY: the caller's promise.
                let (function, mut arguments) = (unsafe { copy_of::<Function>() }, arguments.iter());
                let result = function($(from_bits::<$type>(arguments.next())),*);
                result.boxed().bits() ^ R::TYPE.box_bits(0).bits()
            }
        }
    };
}

for_each_arity!(importable);
