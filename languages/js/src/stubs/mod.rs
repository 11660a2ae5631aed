//! The stub generators: for the inputs that a site has just missed on, the quickest way to handle their like.
//!
//! Warp copies stubs into its graph, so these are also what optimised JavaScript is made of. A stub prefers a
//! watchpoint to a check, plain ops to a helper, and a helper with exact effects to one that may do anything.
//! A case with no stub is still right: the site's generic function has it.

mod calls;
mod classes;
pub(crate) mod coroutines;
pub(crate) mod elements;
pub(crate) mod enumerate;
mod get;
mod globals;
mod iteration;
mod literals;
mod numbers;
mod operators;
mod set;
mod spread;
mod strings;
pub(crate) mod typed;

use patas_cache::{Local, Writer};
use patas_js_compiler::{FunctionFlags, Site as Js};
use patas_layout::Kinds;
use patas_mir::{Constant, Op, Reason};
use patas_vm::generators::{self, guard_handled};
use patas_vm::{Draft, Inputs, Site, Value, Vm};

use crate::builtins::array::inlined;
use crate::symbol::{Symbol, WellKnown};
use crate::value::is_nullish;
use crate::{function, sites};

pub(crate) fn generate(vm: &mut Vm, site: &Site, inputs: Inputs) -> Option<Draft> {
    // Most of a script's top level runs once, and sets up what it would otherwise be watching.
    if site.misses() == 0 && function::flags(site.function).contains(FunctionFlags::TOP_LEVEL) {
        return None;
    }
    let [first, second, _] = inputs;
    match sites::kind(site) {
        Js::Add if first.is_string() || second.is_string() => strings::concatenate(first, second),
        Js::Add | Js::Subtract | Js::Multiply | Js::Divide => numbers::arithmetic(site, first, second),
        Js::Remainder | Js::BitAnd | Js::BitOr | Js::BitXor | Js::BitNot => {
            numbers::arithmetic(site, first, second)
        }
        Js::ShiftLeft | Js::ShiftRight | Js::ShiftRightUnsigned => numbers::arithmetic(site, first, second),
        Js::Negate | Js::ToNumber | Js::ToNumeric => numbers::arithmetic(site, first, second),
        Js::Increment | Js::Decrement => numbers::arithmetic(site, first, second),
        Js::Exponentiate => numbers::exponentiate(first, second),
        Js::StrictEqual => operators::same_symbol(second).or_else(|| generators::equal(vm, site, inputs)),
        Js::LooseEqual => operators::loose_equal(site, first, second),
        Js::Less | Js::LessOrEqual | Js::Greater | Js::GreaterOrEqual => {
            operators::compare(site, first, second)
        }
        Js::InstanceOf => operators::instance_of(vm, site, first, second),
        Js::TypeOf => (first.kind() != Kinds::CELL).then(|| operators::type_of(vm, first)),
        Js::TypeOfIsFunction | Js::TypeOfIsObject => Some(operators::type_test(site, first)),
        Js::ToString => strings::to_string(first),
        Js::ToObject => first.is_object().then(|| Draft::write(1, |w| guard_kinds(w, 0, Kinds::OBJECT))),

        Js::GetProperty => get::property(vm, site, first),
        Js::SetProperty => set::property(vm, site, first, second),
        Js::GetElement if second.is_string() => get::by_name(vm, site, first, second),
        Js::SetElement if second.is_string() => set::by_name(vm, site, first, second),
        Js::GetElement if Symbol::from_value(second).is_some() => get::by_name(vm, site, first, second),
        Js::SetElement if Symbol::from_value(second).is_some() => set::by_name(vm, site, first, second),
        Js::In if first.is_string() => get::has_name(vm, site, second, first),
        Js::GetElement => elements::get(vm, site, inputs),
        Js::SetElement => elements::set(vm, site, inputs),
        Js::In => elements::has(vm, second, first),
        Js::NewEnumerator => enumerate::new_enumerator(vm, site, first),
        Js::NextKey => enumerate::next_key(first),
        Js::GetGlobal | Js::GetGlobalForTypeOf => globals::get(vm, site),
        Js::SetGlobal => globals::set(vm, site),

        Js::NewObject => Some(literals::new_object(vm, site)),
        Js::DefineProperty => literals::define_property(vm, site, first),
        Js::NewArray => Some(literals::new_array(vm)),
        Js::AppendElement => spread::append_element(vm, first, second),
        Js::AppendSpread => spread::append_spread(vm, first, second),
        Js::CopyProperties => spread::copy_properties(vm, site, inputs),
        Js::NewRegExp => crate::builtins::regexp::literal_stub(vm, site.key, first),
        Js::ToList => Some(literals::to_list()),
        Js::BigInt => literals::bigint(vm, site),
        Js::KnownTemplate => sites::literals::known_template(vm, site).map(|it| Draft::constant(0, it)),

        Js::GetPrivate => classes::get_private(inputs),
        Js::SetPrivate => classes::set_private(inputs),
        Js::AddPrivate => classes::add_private(vm, inputs),
        Js::HasPrivate => classes::has_private(inputs),
        Js::GetPrototype => classes::get_prototype(first),
        Js::GetSuper => classes::get_super(vm, site, inputs),

        Js::IsPlainArray => iteration::is_plain_array(vm, site, first),
        Js::GetIteratorMethod if !is_nullish(first) => {
            get::by_shape(vm, site, first, WellKnown::Iterator.key(vm))
        }
        Js::CloseIterator => iteration::close(vm, second),
        Js::NewIteratorResult => Some(iteration::new_result(vm, site.data != 0)),

        Js::NewGenerator => coroutines::new_generator(vm, site, first),
        Js::EndGenerator => Some(coroutines::end_generator()),
        Js::StartAsync => Some(coroutines::start_async(vm)),

        Js::CreateThis => calls::create_this(vm, site, first),
        Js::CreateThisFor => calls::create_this_for(vm, site, first, second),
        Js::RestParameter => calls::rest_parameter(vm, site),
        Js::CoerceThis => calls::coerce_this(vm, first),
        Js::GlobalThis => Some(Draft::constant(0, crate::globals(vm).object.into())),
        Js::IsBuiltinCall | Js::IsBuiltinApply | Js::IsBuiltinEval => Some(calls::is_original(vm, site)),
        Js::IsBuiltinWalk => Some(calls::is_original(vm, site)),
        Js::StartWalk => inlined::start_stub(vm, site, inputs),
        Js::GetPresentElement => inlined::present_element_stub(vm, site, inputs),
        Js::NewArrayWithRoom => Some(inlined::new_with_room_stub(vm, first)),
        Js::NewArguments => calls::new_arguments(vm, site),
        Js::ArgumentCount => Some(calls::argument_count()),
        Js::GetArgument => calls::get_argument(vm, first, second),
        _ => None,
    }
}

fn guard_kinds(w: &mut Writer, input: usize, kinds: Kinds) -> Local {
    w.emit(Op::GuardKinds(kinds), &[w.input(input)])
}

/// Checks that an input is this very value.
fn guard_same(w: &mut Writer, input: usize, value: Value, reason: Reason) -> Local {
    let value = w.value(value);
    w.emit(Op::GuardSame(reason), &[w.input(input), value])
}

/// A value that is not a cell.
fn scalar(w: &mut Writer, value: Value) -> Local {
    w.constant(Constant::Boxed(value))
}

/// The kinds that have the same type as `value`.
fn type_kinds(value: Value) -> Kinds {
    if value.is_number() { Kinds::NUMBER } else { value.kind() }
}
