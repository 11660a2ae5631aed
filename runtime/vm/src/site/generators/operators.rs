//! Stubs for equality and for strings. Those that read characters take only flat strings, since flattening a
//! rope can fail.

use patas_cache::{Local, Writer};
use patas_layout::{Kinds, Value};
use patas_mir::{Condition, Constant, Effects, KindTest, Op, Reason, Type, fields};

use crate::string::layout::{INTERNED, ROPE};
use crate::{Draft, Flat, Inputs, Site, Str, Vm, WriteStrings};

/// The values that are equal only to their own bits.
const UNIQUE: Kinds = Kinds::OBJECT.union(Kinds::BOOL).union(Kinds::IMMEDIATES);

const IS_FLAT: KindTest = KindTest { mask: ROPE, expected: 0 };
const IS_ROPE: KindTest = KindTest { mask: ROPE, expected: ROPE };
const IS_INTERNED: KindTest = KindTest { mask: INTERNED, expected: INTERNED };

crate::helper! {
    static STRINGS_EQUAL: Effects::PURE => fn strings_equal(vm, left: Str, right: Str) -> bool {
        left.equals_if_flat(vm, right).expect("the stub has checked that both are flat")
    }

    /// Negative, zero or positive.
    static STRINGS_ORDER: Effects::PURE => fn strings_order(vm, left: Str, right: Str) -> i32 {
        flat(left).units(vm).cmp(&flat(right).units(vm)) as i32
    }
}

#[inline]
fn flat(string: Str) -> Flat {
    string.as_flat().expect("the stub has checked that the string is flat")
}

fn guard_string(w: &mut Writer, input: usize, test: KindTest) -> Local {
    let string = w.unbox(Type::String, w.input(input));
    w.emit(Op::GuardCellKind(test), &[string])
}

/// `(left, right)`: [`Str::concat`].
pub fn concatenate(_: &mut Vm, _: &Site, [left, right, _]: Inputs) -> Option<Draft> {
    (left.is_string() && right.is_string()).then(|| {
        Draft::write(2, |w| {
            let strings = [0, 1].map(|input| w.unbox(Type::String, w.input(input)));
            w.concatenate(strings)
        })
    })
}

/// `(left, right)`, which are not both numbers: [`Str::equals`] for two strings, and else whether they are the same.
pub fn equal(_: &mut Vm, _: &Site, inputs @ [left, right, _]: Inputs) -> Option<Draft> {
    // The right operand is more often a constant, whose check then costs nothing.
    if let Some(input) = [left, right].iter().rposition(|&operand| UNIQUE.admits(operand)) {
        return Some(Draft::write(2, |w| {
            w.emit(Op::GuardKinds(UNIQUE), &[w.input(input)]);
            w.emit(Op::Same, &[w.input(0), w.input(1)])
        }));
    }
    let kinds = [left, right].map(|value| if value.is_number() { Kinds::NUMBER } else { value.kind() });
    if kinds[0] == kinds[1] {
        return compare_strings(Condition::Equal, inputs);
    }
    Some(Draft::write(2, |w| {
        for (input, kinds) in kinds.into_iter().enumerate() {
            w.emit(Op::GuardKinds(kinds), &[w.input(input)]);
        }
        w.constant(Constant::Boxed(Value::FALSE))
    }))
}

/// `(left, right)`: compares two strings by their code units.
pub fn compare_strings(condition: Condition, [left, right, _]: Inputs) -> Option<Draft> {
    let (left, right) = (Str::from_value(left)?, Str::from_value(right)?);
    let is_equality = condition == Condition::Equal;
    if let Some(rope) = [left, right].iter().position(|string| string.as_flat().is_none()) {
        // Otherwise the generic function flattens it, and the next comparison finds it flat.
        return (is_equality && left.len() != right.len()).then(|| unequal_rope(rope));
    }
    Some(Draft::write(2, |w| {
        if is_equality && left.is_interned() && right.is_interned() {
            let strings = [guard_string(w, 0, IS_INTERNED), guard_string(w, 1, IS_INTERNED)];
            return w.emit(Op::Same, &strings);
        }
        if left.len() == 1 && right.len() == 1 {
            let units = [only_unit(w, 0, left), only_unit(w, 1, right)];
            return w.emit(Op::CompareInt(condition), &units);
        }
        let strings = [guard_string(w, 0, IS_FLAT), guard_string(w, 1, IS_FLAT)];
        if is_equality {
            return w.call_helper(&STRINGS_EQUAL, &strings);
        }
        let (order, zero) = (w.call_helper(&STRINGS_ORDER, &strings), w.constant(Constant::Int32(0)));
        w.emit(Op::CompareInt(condition), &[order, zero])
    }))
}

/// Tells a rope from a string of another length, without flattening it.
fn unequal_rope(rope: usize) -> Draft {
    Draft::write(2, |w| {
        let strings = [guard_string(w, rope, IS_ROPE), w.unbox(Type::String, w.input(1 - rope))];
        let lengths = strings.map(|string| w.load(fields::STRING_LENGTH, string));
        let is_as_long = w.emit(Op::CompareInt(Condition::Equal), &lengths);
        let differs = w.emit(Op::Not, &[is_as_long]);
        w.emit(Op::Guard(Reason::Bounds), &[strings[0], differs]);
        w.constant(Constant::Boxed(Value::FALSE))
    })
}

/// Checks that an input is a string of one unit, and gives that.
fn only_unit(w: &mut Writer, input: usize, example: Str) -> Local {
    let string = w.unbox(Type::String, w.input(input));
    let length = w.load(fields::STRING_LENGTH, string);
    let [zero, one] = [0, 1].map(|int| w.constant(Constant::Int32(int)));
    let is_single = w.emit(Op::CompareInt(Condition::Equal), &[length, one]);
    let string = w.emit(Op::Guard(Reason::Bounds), &[string, is_single]);
    w.load_unit(string, zero, example)
}
