//! The table of ops. Each row reads `Name(payload) "text" [operands] -> result, effects;`.
//! An operand or a result is one name, or else `{expression => "how its synopsis puts it"}`.
//!
//! Inline-cache stubs are straight lines of these same ops.

use patas_layout::cell::CellKind;
use patas_layout::{Kinds, Synopsis, Truthiness};

use crate::Gives::{Checked, Nothing};
use crate::Takes::{AnyCell, Anything};
use crate::Type::{Bool, Boxed, Cell, Float64, Int32, Object, Pointer, Shape};
use crate::text::{Names, Parsed, Payload, Reader};
use crate::{
    Barrier, Checks, Condition, Constant, Effects, Exits, Field, FloatOp, FloatUnary, Frequency, FunctionId,
    Gives, Heap, Helper, IntOp, KindTest, Reason, Scalar, Signature, Takes, Type,
};

/// An operand or a result of a row, for Rust.
macro_rules! meant {
    ({$value:expr => $words:literal}) => {
        $value
    };
    ($name:ident) => {
        $name
    };
}

/// An operand or a result of a row, for a reader. Types are spelt as in MIR text.
#[rustfmt::skip]
macro_rules! shown {
    ({$value:expr => $words:literal}) => { $words };
    (Bool) => { "bool" };
    (Boxed) => { "boxed" };
    (Cell) => { "cell" };
    (Float64) => { "float64" };
    (Int32) => { "int32" };
    (Object) => { "object" };
    (Pointer) => { "pointer" };
    (Shape) => { "shape" };
    (AnyCell) => { "any cell" };
    (Anything) => { "any" };
    (Checked) => { "its first operand" };
    (Nothing) => { "nothing" };
    (ty) => { "ty" };
}

macro_rules! ops {
    ($(
        $(#[doc = $doc:literal])+
        $name:ident $(($($field:ident: $type:ty),*))? $text:literal
            [$($first:tt $(, $operand:tt)* $(; $rest:tt)?)?] $(+ $listed:tt)? -> $gives:tt, $effects:expr;
    )*) => {
        /// What a node does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $($(#[doc = $doc])+ $name $(($($type),*))?,)*
        }

        // Each row names its whole payload, and each column uses only some of it.
        #[allow(unused_variables)]
        impl Op {
            /// Every op, in the order of the table.
            pub const SYNOPSES: &[Synopsis] = &[$(Synopsis {
                name: $text,
                form: concat!(
                    $("<", stringify!($($field),*), "> ",)?
                    "(",
                    $(shown!($first), $(", ", shown!($operand),)* $(", ", shown!($rest), "...",)?)?
                    $(shown!($listed),)?
                    ") -> ", shown!($gives),
                ),
                meaning: concat!($($doc),+),
            }),*];

            /// Its name in MIR text.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$name $(($($field),*))? => $text,)*
                }
            }

            /// The operands that it takes.
            pub fn signature(self) -> Signature {
                match self {
                    $(Self::$name $(($($field),*))? => Signature {
                        operands: std::iter::empty()
                            $(.chain([Takes::from(meant!($first)) $(, Takes::from(meant!($operand)))*]))?
                            $(.chain(meant!($listed).iter().copied().map(Takes::from)))?
                            .collect(),
                        rest: None $($(.or(Some(Takes::from(meant!($rest)))))?)?,
                    },)*
                }
            }

            /// The type of its result, or how that follows from its operands.
            #[inline]
            pub fn gives(self) -> Gives {
                match self {
                    $(Self::$name $(($($field),*))? => Gives::from(meant!($gives)),)*
                }
            }

            /// The effects on any operands. [`Graph::effects`](crate::Graph::effects) may know better.
            #[inline]
            pub fn effects(self) -> Effects {
                match self {
                    $(Self::$name $(($($field),*))? => $effects,)*
                }
            }

            pub(crate) fn payload_texts(self, names: &mut Names) -> Vec<String> {
                match self {
                    $(Self::$name $(($($field),*))? => vec![$($($field.text(names)),*)?],)*
                }
            }

            /// Each op's name in text, and what reads its payload.
            pub(crate) const READERS: &[(&str, fn(&mut Reader) -> Parsed<Self>)] = &[
                $(($text, |reader| Ok(Self::$name $(($(reader.payload::<$type>(stringify!($field))?),*))?)),)*
            ];
        }
    };
}

const PURE: Effects = Effects::PURE;
const PINNED: Effects = Effects::PURE.pin();
const GUARD: Effects = Effects::GUARD;
const CONVERTS: Effects = Effects::PURE.exiting(Exits::ToConvert);
const ANYTHING: Effects = Effects::ANYTHING;

ops! {
    /// A parameter of a block. It is in the block's parameters, and not among its nodes.
    Parameter(ty: Type) "parameter" [] -> ty, PINNED;
    /// Gives a constant.
    Const(constant: Constant) "const" [] -> {constant.ty() => "the constant's type"}, PURE;
    /// Only in a stub: a word of its data. Warp turns it into a constant.
    StubData(ty: Type, index: u8) "stub_data" [] -> ty, PURE;
    /// Only first in the entry block: a new tagged elements cell with the call's actual arguments.
    /// Nothing ever modifies that cell.
    ActualArguments "actual_arguments" [] -> Cell, Effects::ALLOCATES.pin();

    /// Makes a value of the language from an unboxed one.
    Box(ty: Type) "box" [ty] -> Boxed, PURE;
    /// Exits unless the value is one that `ty` [unboxes from](Type::unboxes_from). To take only a double, and
    /// not an int32 too, put a `GuardKinds` in front; the two cost one test.
    Unbox(ty: Type) "unbox" [Boxed] -> ty, GUARD;
    /// Gives its operand as `ty`, unboxing it if need be, where a branch has made a guard needless. Being
    /// pinned, it keeps whatever relied on the guard below that branch.
    Assume(ty: Type) "assume" [Anything] -> ty, PINNED;
    /// Gives its operand, which so far has always had these kinds. It checks nothing, but carries a resume
    /// point so that representation selection can turn it into an `Unbox`.
    Observed(kinds: Kinds) "observed" [Boxed] -> Checked, CONVERTS.pin();
    /// Converts exactly.
    Int32ToFloat "int32_to_float" [Int32] -> Float64, PURE;
    /// Reads the 32 bits as unsigned.
    Uint32ToFloat "uint32_to_float" [Int32] -> Float64, PURE;
    /// Exits unless the double is a whole number that fits; and, if asked, for negative zero.
    FloatToInt32(checks: Checks) "float_to_int32" [Float64] -> Int32, CONVERTS;
    /// Rounds toward zero and reduces modulo 2³².
    TruncateToInt32 "truncate_to_int32" [Float64] -> Int32, PURE;

    /// With checks, it stands for the same operation on doubles, so uses that cannot tell do without them.
    Int(op: IntOp, checks: Checks) "int" [Int32, Int32] -> Int32, if checks.is_empty() { PURE } else { CONVERTS };
    /// An `Int` that exits on overflow or a zero divisor, where the program would notice. So it is a guard:
    /// whatever its uses, only a proof that it cannot fail removes the checks.
    StrictInt(op: IntOp) "strict_int" [Int32, Int32] -> Int32, GUARD;
    /// Uses the low five bits of the count, as shifts do.
    RotateLeft "rotate_left" [Int32, Int32] -> Int32, PURE;
    /// Arithmetic on doubles, as IEEE 754 has it.
    Float(op: FloatOp) "float" [Float64, Float64] -> Float64, PURE;
    /// An operation on one double.
    FloatUnary(op: FloatUnary) "float_unary" [Float64] -> Float64, PURE;

    /// Compares two int32s.
    CompareInt(condition: Condition) "compare_int" [Int32, Int32] -> Bool, PURE;
    /// Compares two doubles.
    CompareFloat(condition: Condition) "compare_float" [Float64, Float64] -> Bool, PURE;
    /// Whether two values, which are not `Float64`s, have the same bits.
    Same "same" [Anything, {Takes::Like(0) => "the same type"}] -> Bool, PURE;
    /// Whether the value has one of these kinds.
    HasKind(kinds: Kinds) "has_kind" [Boxed] -> Bool, PURE;
    /// Whether the cell's kind passes the test.
    HasCellKind(test: KindTest) "has_cell_kind" [AnyCell] -> Bool, PURE.reading(Heap::CELL_KIND);
    /// Whether the value counts as true, by the language's rules.
    Truthy(rules: Truthiness) "truthy" [Boxed] -> Bool, PURE;
    /// Negates.
    Not "not" [Bool] -> Bool, PURE;
    /// Gives the second operand if the first is true, and the third if not.
    Select "select" [Bool, Anything, {Takes::Like(1) => "the same type"}] -> {Gives::Like(1) => "that type"}, PURE;

    /// Exits unless the value has one of these kinds.
    GuardKinds(kinds: Kinds) "guard_kinds" [Boxed] -> Checked, GUARD;
    /// Exits unless the object has this shape.
    GuardShape "guard_shape" [Object, Shape] -> Checked, GUARD.reading(Heap::SHAPE);
    /// Exits unless the cell's kind passes the test.
    GuardCellKind(test: KindTest) "guard_cell_kind" [AnyCell] -> Checked, GUARD.reading(Heap::CELL_KIND);
    /// Exits unless the operands are the `Same`.
    GuardSame(reason: Reason) "guard_same" [Anything, {Takes::Like(0) => "the same type"}] -> Checked, GUARD;
    /// Exits unless the index is at least zero and less than the length, which is never negative.
    GuardBounds "guard_bounds" [Int32, Int32] -> Checked, GUARD;
    /// Gives its first operand, and exits unless the second is true.
    Guard(reason: Reason) "guard" [Anything, Bool] -> Checked, GUARD;
    /// At a function's entry: exits if the native stack is nearly full or an interrupt is pending.
    GuardStack "guard_stack" [] -> Nothing, GUARD.pin();
    /// In each loop: exits if an interrupt is pending.
    GuardInterrupt "guard_interrupt" [] -> Nothing, GUARD.pin();
    /// Always exits. It is last in a block that ends in `Unreachable`.
    Bail(reason: Reason) "bail" [] -> Nothing, GUARD.pin();
    /// Does nothing. It is last in each loop's preheader, where it offers a resume point to guards that
    /// are moved or put there. The pass `strip` drops it.
    Checkpoint "checkpoint" [] -> Nothing, CONVERTS.pin();

    /// Reads a field of a cell.
    Load(field: &'static Field) "load" [AnyCell] -> {field.storage.ty() => "the field's type"}, PURE.reading(field.heap);
    /// Writes a field of a cell, and tells the collector if `barrier` asks for that.
    Store(field: &'static Field, barrier: Barrier) "store" [AnyCell, {field.storage.ty() => "the field's type"}] -> Nothing, PURE.writing(field.heap);
    /// Reads an entry of an array. The index is in bounds, and so not negative.
    LoadAt(field: &'static Field) "load_at" [AnyCell, Int32] -> {field.storage.ty() => "the field's type"}, PURE.reading(field.heap);
    /// Writes an entry of an array, whose index is in bounds.
    StoreAt(field: &'static Field, barrier: Barrier) "store_at" [AnyCell, Int32, {field.storage.ty() => "the field's type"}] -> Nothing, PURE.writing(field.heap);
    /// Reads an entry of an array outside the heap, given the cell that keeps the array alive, its aligned address,
    /// and an index that is in bounds. Any NaN becomes the canonical one.
    LoadRaw(scalar: Scalar) "load_raw" [AnyCell, Pointer, Int32] -> {scalar.ty() => "the scalar's type"}, PURE.reading(Heap::RAW);
    /// Writes an entry of such an array. An integer loses the bits that do not fit.
    StoreRaw(scalar: Scalar) "store_raw" [AnyCell, Pointer, Int32, {scalar.ty() => "the scalar's type"}] -> Nothing, PURE.writing(Heap::RAW);
    /// Makes a young cell with one word for each operand. The first, a `Shape` or an `Int32`, is the tag
    /// of its header. The others are boxed values, doubles, addresses or counts.
    Allocate(kind: CellKind, ty: Type) "allocate" [Anything, Anything; Anything] -> ty, Effects::ALLOCATES;
    /// Collects now if need be, so that the allocations that follow, up to this many words, need not. The
    /// [room](crate::collection::Room) lasts until the next exit, possible collection or end of the block.
    Reserve(words: u8) "reserve" [] -> Nothing, Effects::ALLOCATES.writing(Heap::ALLOCATOR).pin();
    /// The identity of a cell that is made only if an exit needs it. See [`Recipe`](crate::Recipe).
    Virtual(kind: CellKind, ty: Type) "virtual" [] -> ty, PINNED;
    /// A `Virtual`, and then its words as `Allocate` takes them. Exits capture this in place of the cell.
    Describe "describe" [AnyCell, Anything, Anything; Anything] -> {Gives::Like(0) => "the cell's type"}, PINNED;

    /// Calls any value with a receiver, an extra value and arguments.
    Call "call" [Boxed, Boxed, Boxed; Boxed] -> Boxed, ANYTHING;
    /// Calls a closure that is known to be of this function.
    CallKnown(function: FunctionId, frequency: Frequency) "call_known" [Object, Boxed, Boxed; Boxed] -> Boxed, ANYTHING;
    /// Calls any value with the contents of an elements cell as the arguments, by way of a helper that
    /// takes these same operands. With a `known` function, the callee is a boxed closure of that.
    CallSpread(helper: &'static Helper, known: Option<(FunctionId, Frequency)>) "call_spread" [Boxed, Boxed, Boxed, Cell] -> Boxed, ANYTHING;
    /// Runs the chain of stubs of the site whose link is the first operand.
    CallSite "call_site" [Pointer; Boxed] -> Boxed, ANYTHING;
    /// Calls a Rust function.
    CallHelper(helper: &'static Helper) "call_helper" [] + {helper.parameters => "the helper's parameters"}
        -> {helper.result.map_or(Nothing, Gives::from) => "the helper's result"}, helper.effects;
}

impl Op {
    /// Whether a node with this op needs a resume point.
    pub fn can_exit(self) -> bool {
        self.effects().exits != Exits::Never
    }

    /// Why this op exits, for the ops that have only one reason.
    pub fn reason(self) -> Option<Reason> {
        Some(match self {
            Self::GuardKinds(kinds) if kinds == Kinds::HOLE.complement() => Reason::Hole,
            Self::Unbox(_) | Self::GuardKinds(_) => Reason::Kind,
            Self::GuardShape => Reason::Shape,
            Self::GuardCellKind(_) => Reason::CellKind,
            Self::GuardBounds => Reason::Bounds,
            Self::GuardSame(reason) | Self::Guard(reason) | Self::Bail(reason) => reason,
            Self::GuardStack | Self::GuardInterrupt => Reason::Interrupt,
            _ if self.effects().exits == Exits::Afterwards => Reason::Thrown,
            _ => return None,
        })
    }
}

impl std::fmt::Display for Op {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&Names::unchanged().op(*self))
    }
}

#[cfg(test)]
mod tests {
    use super::Op;

    #[test]
    fn synopses_are_in_words() {
        let form = |name| Op::SYNOPSES.iter().find(|row| row.name == name).map(|row| row.form);
        assert_eq!(form("call_site"), Some("(pointer, boxed...) -> boxed"));
        assert_eq!(form("load"), Some("<field> (any cell) -> the field's type"));
        assert_eq!(form("call_helper"), Some("<helper> (the helper's parameters) -> the helper's result"));
    }
}
