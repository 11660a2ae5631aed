//! Rules as data, and the macro that writes them. A rule is made by the Rust compiler, so nothing is parsed
//! or built while a program runs.

use std::fmt;

use patas_mir::{Constant, Type};
use smallvec::SmallVec;

use super::Operator;

/// Makes an array of [`Rule`](crate::egg::Rule)s. Each reads
/// `name(declarations): left => right if condition;`, where declarations and condition are optional.
///
/// ```
/// let [rule] = patas_passes::rules! {
///     low_bits(a: i64): (Ushr (Shl x a) a) => (And x {u32::MAX >> (a & 31)}) if a != 0;
/// };
/// assert_eq!(rule.check(), Ok(()));
/// ```
///
/// | Term | Stands for |
/// |---|---|
/// | `(Add x y)` | An [`Operator`](crate::egg::Operator). If it commutes, it matches either way round. |
/// | `x` | Any value, the same wherever the name appears |
/// | `a`, declared `i64` | Any int32 constant. Rust sees it widened, so that sums and products fit. |
/// | `c`, declared `f64` | Any double constant |
/// | `x`, declared [`Ready`](crate::egg::Ready) | Any value. Rust sees how late in a turn of the loop it is known. |
/// | `7`, `0.5`, `true`, `{-1}`, `{32 - a}` | The constant that Rust computes. An integer is cut to 32 bits. |
///
/// The condition is Rust too, and is asked before any constant is computed.
#[macro_export]
macro_rules! rules {
    (@term $declared:tt ($operator:ident $($operand:tt)*)) => {
        $crate::egg::Term::Apply(
            $crate::egg::Operator::$operator,
            &[$($crate::rules!(@term $declared $operand)),*],
        )
    };
    (@term $declared:tt $constant:literal) => {
        $crate::rules!(@term $declared {$constant})
    };
    (@term $declared:tt $name:ident) => {
        $crate::egg::Term::Name(stringify!($name))
    };
    (@term $declared:tt {$number:expr}) => {
        $crate::egg::Term::Computed($crate::rules!(@code $declared $crate::egg::Number::constant($number)))
    };
    (@code [$($name:ident: $type:ty),*] $code:expr) => {
        |_bindings: &$crate::egg::Bindings| {
            $(
                #[allow(unused_variables)]
                let $name = _bindings.get::<$type>(stringify!($name));
            )*
            $code
        }
    };
    (@condition $declared:tt) => { |_| true };
    (@condition $declared:tt $condition:expr) => { $crate::rules!(@code $declared $condition) };
    ($($name:ident $(($($declared:ident: $type:ty),*))?: $left:tt => $right:tt $(if $condition:expr)?;)*) => {
        [$(const {
            $crate::egg::Rule {
                name: stringify!($name),
                text: stringify!($left => $right $(if $condition)?),
                declared: &[$($((stringify!($declared), <$type as $crate::egg::View>::CONSTANT)),*)?],
                left: $crate::rules!(@term [$($($declared: $type),*)?] $left),
                right: $crate::rules!(@term [$($($declared: $type),*)?] $right),
                condition: $crate::rules!(@condition [$($($declared: $type),*)?] $($condition)?),
            }
        }),*]
    };
}

/// An equality between two terms, as [`rules!`](crate::rules) writes it.
#[derive(Clone, Copy)]
pub struct Rule {
    /// What remarks and errors call it.
    pub name: &'static str,
    /// The rule as it was written.
    pub text: &'static str,
    /// The names that its Rust code can read, each with a type if it must be a constant.
    #[doc(hidden)]
    pub declared: &'static [(Name, Option<Type>)],
    #[doc(hidden)]
    pub left: Term,
    #[doc(hidden)]
    pub right: Term,
    #[doc(hidden)]
    pub condition: fn(&Bindings) -> bool,
}

impl Rule {
    /// The operator at the top of its left side.
    pub(super) fn operator(&self) -> Option<Operator> {
        if let Term::Apply(operator, _) = self.left { Some(operator) } else { None }
    }

    /// The type of constant that the name must be bound to, if any.
    pub(super) fn constant_type(&self, name: Name) -> Option<Type> {
        self.declared.iter().find(|(declared, _)| *declared == name)?.1
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.text)
    }
}

/// A variable of a rule, as it was written.
pub type Name = &'static str;

/// The Rust code for a constant in a rule.
#[doc(hidden)]
pub type Compute = fn(&Bindings) -> Constant;

/// One side of a rule, or a part of one.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Term {
    Name(Name),
    Computed(Compute),
    Apply(Operator, &'static [Term]),
}

/// How late in a turn of its loop a value is known. Constants and invariants are earliest, and what hangs on
/// the previous turn's results is latest. It is an estimate: it may steer a rule, but never justify one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Ready(pub(super) u32);

impl Ready {
    /// Whether the value is the same on every turn.
    pub fn is_invariant(self) -> bool {
        self == Self::INVARIANT
    }
}

/// What is known of a value.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facts {
    pub(super) constant: Option<Constant>,
    pub(super) ready: Ready,
}

impl Facts {
    pub(super) fn of(constant: Constant) -> Self {
        Self { constant: Some(constant), ready: Ready::INVARIANT }
    }
}

/// The values that a rule's names have matched.
#[doc(hidden)]
#[derive(Clone, Default)]
pub struct Bindings(pub(super) SmallVec<[(Name, Facts); 4]>);

impl Bindings {
    /// # Panics
    /// If the name is not bound to such a thing, which [`Rule::check`] rules out.
    pub fn get<T: View>(&self, name: Name) -> T {
        self.facts(name).and_then(T::of).expect("a name is bound as it was declared")
    }

    pub(super) fn facts(&self, name: Name) -> Option<Facts> {
        self.0.iter().find(|(bound, _)| *bound == name).map(|&(_, facts)| facts)
    }
}

/// A type that a rule can declare a name with.
#[doc(hidden)]
pub trait View: Sized {
    /// The type of constant that such a name matches. With none, it matches any value.
    const CONSTANT: Option<Type>;

    fn of(facts: Facts) -> Option<Self>;
}

impl View for i64 {
    const CONSTANT: Option<Type> = Some(Type::Int32);

    fn of(facts: Facts) -> Option<Self> {
        if let Constant::Int32(int) = facts.constant? { Some(int.into()) } else { None }
    }
}

impl View for f64 {
    const CONSTANT: Option<Type> = Some(Type::Float64);

    fn of(facts: Facts) -> Option<Self> {
        if let Constant::Float64(bits) = facts.constant? { Some(f64::from_bits(bits)) } else { None }
    }
}

impl View for Ready {
    const CONSTANT: Option<Type> = None;

    fn of(facts: Facts) -> Option<Self> {
        Some(facts.ready)
    }
}

/// What a rule can compute a constant as.
#[doc(hidden)]
pub trait Number {
    fn constant(self) -> Constant;
}

macro_rules! numbers {
    ($($type:ty),* => |$this:ident| $constant:expr) => {$(
        impl Number for $type {
            fn constant(self) -> Constant {
                let $this = self;
                $constant
            }
        }
    )*};
}

numbers!(i64, u32 => |int| Constant::Int32(int as i32));
numbers!(i32 => |int| Constant::Int32(int));
numbers!(f64 => |double| Constant::float64(double));
numbers!(bool => |truth| Constant::Bool(truth));
