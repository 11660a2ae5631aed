//! Declares Rust functions that stubs and optimised code can call.

use patas_heap::Cell;
use patas_layout::Value;
pub use patas_layout::context::Context;
pub use patas_mir::{Helper, Type};

use crate::tier::entry::status;
use crate::{Elements, Environment, Key, Object, Result, Str, Vm};

/// Declares a [`Helper`] from a Rust function and its [`Effects`](patas_mir::Effects).
///
/// The effects are a promise. A helper that may collect must say that it allocates. One that may throw,
/// fire a watchpoint or call guest code must exit `Afterwards`, as `Effects::ANYTHING` does, and return
/// `Result<Value>`. No helper may rely on [`Vm::realm`], which compiled code does not keep up to date.
///
/// ```
/// use patas_mir::Effects;
///
/// patas_vm::helper! {
///     pub static SINE: Effects::PURE => fn sine(_vm, angle: f64) -> f64 {
///         angle.sin()
///     }
/// }
/// assert_eq!(SINE.name, "sine");
/// ```
#[macro_export]
macro_rules! helper {
    ($(
        $(#[$doc:meta])*
        $visibility:vis static $constant:ident: $effects:expr =>
            fn $name:ident($vm:ident $(, $parameter:ident: $type:ty)*) -> $result:ty $body:block
    )*) => {$(
        $(#[$doc])*
        $visibility static $constant: $crate::helper::Helper = {
            use $crate::helper::{Output, Parameter};

            #[inline(always)]
            fn body($vm: &mut $crate::Vm $(, $parameter: $type)*) -> $result $body

            unsafe extern "C" fn native(
                vm: &mut $crate::Vm $(, $parameter: <$type as Parameter>::Abi)*
            ) -> <$result as Output>::Abi {
                // SAFETY: verified MIR passes values of the declared types.
                Output::into_abi(body(vm $(, unsafe { Parameter::from_abi($parameter) })*))
            }

            unsafe fn call(context: *mut $crate::helper::Context, arguments: &[u64]) -> u64 {
                let &[$($parameter),*] = arguments else { panic!("a helper got the wrong number of arguments") };
                // SAFETY: a context is the start of a runtime, and the arguments have the declared types.
                Output::into_bits(unsafe { body(&mut *context.cast() $(, Parameter::from_bits($parameter))*) })
            }

            $crate::helper::Helper {
                name: stringify!($name),
                parameters: &[$(<$type as Parameter>::TYPE),*],
                result: <$result as Output>::TYPE,
                effects: $effects,
                address: || native as *const () as usize as u64,
                call,
            }
        };
    )*};
}

/// A Rust type that a helper can take.
pub trait Parameter: Sized {
    /// What MIR must pass.
    const TYPE: Type;
    /// The C type in which machine code passes it.
    type Abi;

    /// For a call from machine code.
    ///
    /// # Safety
    /// The argument must really be one of these.
    unsafe fn from_abi(abi: Self::Abi) -> Self;

    /// For a call from the evaluator, which holds every type in 64 bits.
    ///
    /// # Safety
    /// As for `from_abi`.
    unsafe fn from_bits(bits: u64) -> Self;
}

/// A Rust type that a helper can give.
pub trait Output {
    /// What the call yields in MIR, if anything.
    const TYPE: Option<Type>;
    /// The C type in which machine code gets it back.
    type Abi;

    /// For a call from machine code.
    fn into_abi(self) -> Self::Abi;
    /// For a call from the evaluator, which holds every type in 64 bits.
    fn into_bits(self) -> u64;
}

macro_rules! helper_types {
    ($($rust:ty: $mir:ident as $abi:ty, |$bits:ident| $from_bits:expr, |$this:ident| $into_bits:expr;)*) => {$(
        impl Parameter for $rust {
            const TYPE: Type = Type::$mir;
            type Abi = $abi;

            #[inline]
            unsafe fn from_abi(abi: $abi) -> Self {
                // SAFETY: the caller's promise.
                unsafe { <Self as Parameter>::from_bits(Bits::widen(abi)) }
            }

            #[inline]
            unsafe fn from_bits($bits: u64) -> Self {
                $from_bits
            }
        }

        impl Output for $rust {
            const TYPE: Option<Type> = Some(Type::$mir);
            type Abi = $abi;

            #[inline]
            fn into_abi(self) -> $abi {
                Bits::narrow(self.into_bits())
            }

            #[inline]
            fn into_bits(self) -> u64 {
                let $this = self;
                $into_bits
            }
        }
    )*};
}

helper_types! {
    Value: Boxed as u64, |bits| Value::from_bits(bits), |value| value.bits();
    Key: Boxed as u64, |bits| Key::from_value(Value::from_bits(bits)), |key| key.value().bits();
    i32: Int32 as u32, |bits| bits as i32, |int| u64::from(int as u32);
    u32: Int32 as u32, |bits| bits as u32, |int| u64::from(int);
    bool: Bool as bool, |bits| bits != 0, |bool| u64::from(bool);
    f64: Float64 as f64, |bits| f64::from_bits(bits), |double| double.to_bits();
    Cell: Cell as usize, |bits| cell_at(bits), |cell| cell.address();
    Object: Object as usize, |bits| Object::from_cell(cell_at(bits)), |object| object.cell().address();
    Str: String as usize, |bits| Str::from_cell(cell_at(bits)), |string| string.cell().address();
    Elements: Cell as usize, |bits| Elements::from_cell(cell_at(bits)), |elements| elements.cell().address();
    Environment: Cell as usize, |bits| Environment::from_cell(cell_at(bits)), |it| it.cell().address();
}

#[inline]
fn cell_at(bits: u64) -> Cell {
    // SAFETY: only `Parameter::from_bits` calls this, whose caller promises a cell.
    unsafe { Cell::from_address(bits) }
}

impl Output for () {
    const TYPE: Option<Type> = None;
    type Abi = ();

    fn into_abi(self) {}

    fn into_bits(self) -> u64 {
        0
    }
}

impl Output for Result<Value> {
    const TYPE: Option<Type> = Some(Type::Boxed);
    type Abi = u64;

    #[inline]
    fn into_abi(self) -> u64 {
        self.into_bits()
    }

    #[inline]
    fn into_bits(self) -> u64 {
        status(self).bits()
    }
}

/// Converts between a C type and the evaluator's 64 bits.
trait Bits {
    fn widen(self) -> u64;
    fn narrow(bits: u64) -> Self;
}

macro_rules! bits {
    ($($type:ty: $widen:expr, $narrow:expr;)*) => {$(
        impl Bits for $type {
            #[inline]
            fn widen(self) -> u64 {
                $widen(self)
            }

            #[inline]
            fn narrow(bits: u64) -> Self {
                $narrow(bits)
            }
        }
    )*};
}

bits! {
    u64: u64::from, u64::from;
    u32: u64::from, |bits| bits as u32;
    usize: |address| address as u64, |bits| bits as usize;
    bool: u64::from, |bits| bits != 0;
    f64: f64::to_bits, f64::from_bits;
}

impl Vm {
    /// Calls a helper as the evaluator would.
    ///
    /// # Safety
    /// The arguments must be of the helper's types.
    pub unsafe fn call_helper(&mut self, helper: &Helper, arguments: &[u64]) -> u64 {
        // SAFETY: the context is the runtime's first field, and the rest is the caller's promise.
        unsafe { (helper.call)(std::ptr::from_mut(self).cast(), arguments) }
    }
}
