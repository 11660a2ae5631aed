//! Calls from Rust into standalone code.

use patas_layout::Value;
use patas_mir::Type;

use self::sealed::Crosses;
use super::{Exited, Function};

mod sealed {
    use super::{Type, Value};

    /// How a type goes into and out of machine code.
    pub trait Crosses: Copy {
        const TYPE: Type;
        /// What machine code takes.
        type Raw;
        fn into_raw(self) -> Self::Raw;
        fn boxed(self) -> Value;
        fn unboxed(value: Value) -> Option<Self>;
    }

    pub trait Sealed {}
}

/// `i32`, `f64` or `bool`.
pub trait Scalar: Crosses + 'static {}

/// A function pointer type of up to six [`Scalar`]s that gives one, such as `fn(f64, i32) -> bool`.
pub trait Signature: sealed::Sealed {
    /// The MIR types that the graph's entry must take.
    const PARAMETERS: &[Type];
    /// The MIR type that it must return.
    const RESULT: Type;
}

macro_rules! scalars {
    ($($type:ty: $ty:ident as $raw:ty = $into_raw:expr, $boxed:path, $unboxed:path;)*) => {$(
        impl Scalar for $type {}

        impl Crosses for $type {
            const TYPE: Type = Type::$ty;
            type Raw = $raw;

            #[inline]
            fn into_raw(self) -> $raw {
                $into_raw(self)
            }

            #[inline]
            fn boxed(self) -> Value {
                $boxed(self)
            }

            #[inline]
            fn unboxed(value: Value) -> Option<Self> {
                $unboxed(value)
            }
        }
    )*};
}

scalars! {
    i32: Int32 as usize = |int| int as u32 as usize, Value::int32, Value::as_int32;
    bool: Bool as usize = usize::from, Value::bool, Value::as_bool;
    f64: Float64 as f64 = canonical, Value::any_double, Value::as_double;
}

/// Some NaNs would read as other values once they are boxed.
#[inline]
fn canonical(double: f64) -> f64 {
    if double.is_nan() {
        std::hint::cold_path();
        return f64::from_bits(Value::NAN.bits());
    }
    double
}

/// Invokes a macro for each list of parameters.
macro_rules! for_each_arity {
    ($each:ident) => {
        $each!();
        $each!(a: A);
        $each!(a: A, b: B);
        $each!(a: A, b: B, c: C);
        $each!(a: A, b: B, c: C, d: D);
        $each!(a: A, b: B, c: C, d: D, e: E);
        $each!(a: A, b: B, c: C, d: D, e: E, f: F);
    };
}
pub(super) use for_each_arity;

macro_rules! signature {
    ($($name:ident: $type:ident),*) => {
        impl<$($type: Scalar,)* R: Scalar> sealed::Sealed for fn($($type),*) -> R {}

        impl<$($type: Scalar,)* R: Scalar> Signature for fn($($type),*) -> R {
            const PARAMETERS: &[Type] = &[$($type::TYPE),*];
            const RESULT: Type = R::TYPE;
        }

        impl<$($type: Scalar,)* R: Scalar> Function<fn($($type),*) -> R> {
            /// Runs the code. It fails if a guard or a checked op does.
            #[inline]
            pub fn call(&self, $($name: $type),*) -> Result<R, Exited> {
                let entry = std::ptr::with_exposed_provenance::<()>(self.entry);
                // SAFETY: the code lives as long as `self`. It is a C function of these parameters, since it was
                // compiled from a standalone graph that was checked against them.
                let code: extern "C" fn($($type::Raw),*) -> Value = unsafe { std::mem::transmute(entry) };
                let status = code($($name.into_raw()),*);
                R::unboxed(status).ok_or_else(|| self.exited(status))
            }
        }
    };
}

for_each_arity!(signature);
