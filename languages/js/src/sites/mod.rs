//! What each of the compiler's [sites](Js) does, for any inputs. This is all that a program needs in order to
//! run in every tier; [`stubs`](crate::stubs) only makes it fast.

pub(crate) mod calls;
pub(crate) mod classes;
mod coroutines;
mod disposal;
pub(crate) mod enumerate;
pub(crate) mod iteration;
pub(crate) mod literals;
mod misuse;
pub(crate) mod operators;
pub(crate) mod properties;
pub(crate) mod variables;

use patas_js_compiler::{Mode, Site as Js};
use patas_vm::{Generic, Key, Site, SiteDefinition, Value};

use crate::builtins::array::inlined;
use crate::{convert, function, globals, value};

pub(crate) fn kind(site: &Site) -> Js {
    Js::from_kind(site.kind)
}

pub(crate) fn key(site: &Site) -> Key {
    site.name()
}

pub(crate) fn mode(site: &Site) -> Mode {
    Mode::from_data(site.data)
}

pub(crate) fn definition(site: Js) -> SiteDefinition {
    let definition = SiteDefinition::new(site.name(), generic(site)).stubs(crate::stubs::generate);
    // Its stub gives one cell for good, where the generic function makes an equal one each time.
    if site == Js::BigInt { definition.nondeterministic() } else { definition }
}

fn generic(site: Js) -> Generic {
    match site {
        Js::Add => operators::add,
        Js::Subtract | Js::Multiply | Js::Divide | Js::Remainder => operators::arithmetic,
        Js::BitAnd | Js::BitOr | Js::BitXor => operators::arithmetic,
        Js::ShiftLeft | Js::ShiftRight | Js::ShiftRightUnsigned => operators::arithmetic,
        Js::Negate | Js::ToNumber | Js::ToNumeric | Js::Increment | Js::Decrement | Js::BitNot => {
            operators::unary
        }
        Js::LooseEqual => operators::loose_equal,
        Js::StrictEqual => operators::strict_equal,
        Js::Less | Js::LessOrEqual | Js::Greater | Js::GreaterOrEqual => operators::relation,
        Js::Exponentiate => operators::exponentiate,
        Js::InstanceOf => |vm, _, [value, class, _]| function::instance_of(vm, value, class).map(Value::bool),
        Js::In => properties::has,
        Js::TypeOf => |vm, _, [value, ..]| Ok(value::type_of(&globals(vm).names, value).into()),
        Js::TypeOfIsFunction => |_, _, [value, ..]| Ok(Value::bool(value::is_callable(value))),
        Js::TypeOfIsObject => operators::type_of_is_object,
        Js::BigInt => literals::bigint,
        Js::ToString => |vm, _, [value, ..]| convert::to_string(vm, value).map(Value::from),
        Js::ToObject => |vm, _, [value, ..]| convert::to_object(vm, value).map(Value::from),
        Js::ToPropertyKey => properties::to_property_key,

        Js::GetProperty => properties::get_property,
        Js::SetProperty => properties::set_property,
        Js::GetElement => properties::get_element,
        Js::SetElement => properties::set_element,
        Js::Delete => properties::delete,
        Js::GetPrototype => |_, _, [object, ..]| Ok(as_object(object).shape().prototype()),
        Js::GetSuper => classes::get_super,
        Js::SetSuper => classes::set_super,
        Js::NewEnumerator => enumerate::new_enumerator,
        Js::NextKey => enumerate::next_key,

        Js::NewPrivateName => |vm, site, _| Ok(crate::symbol::Symbol::private(vm, Some(key(site))).value()),
        Js::GetPrivate => classes::get_private,
        Js::SetPrivate => classes::set_private,
        Js::AddPrivate => classes::add_private,
        Js::HasPrivate => classes::has_private,

        Js::NewClass => classes::new_class,
        Js::CopyProperties => literals::copy_properties,
        Js::NewObject => literals::new_object,
        Js::DefineProperty => literals::define_property,
        Js::DefineElement => literals::define_element,
        Js::DefineGetter | Js::DefineSetter => literals::define_accessor,
        Js::SetLiteralPrototype => literals::set_prototype,
        Js::SetFunctionName => literals::set_function_name,
        Js::ArrayElements => |_, _, _| unreachable!("the site of `NewElements` never runs"),
        Js::NewArray => literals::new_array,
        Js::AppendElement => literals::append_element,
        Js::AppendSpread => iteration::append_spread,
        Js::ToList => |_, _, [array, ..]| Ok(as_object(array).elements().into()),
        Js::KnownTemplate => |vm, site, _| Ok(literals::known_template(vm, site).unwrap_or(Value::HOLE)),
        Js::NewTemplate => literals::new_template,
        Js::NewRegExp => literals::new_regexp,

        Js::CreateThis => calls::create_this,
        Js::CreateThisFor => calls::create_this_for,
        Js::CoerceThis => calls::coerce_this,
        Js::GlobalThis => |vm, _, _| Ok(globals(vm).object.into()),
        Js::IsBuiltinCall | Js::IsBuiltinApply | Js::IsBuiltinEval => calls::is_original,
        Js::IsBuiltinWalk => calls::is_original,
        Js::StartWalk => inlined::start,
        Js::GetPresentElement => inlined::present_element,
        Js::NewArrayWithRoom => inlined::new_with_room,
        Js::CompileEval => calls::compile_eval,
        Js::NewArguments => calls::new_arguments,
        Js::NewMappedArguments => calls::new_mapped_arguments,
        Js::ArgumentCount => |_, _, [list, ..]| Ok(Value::int32(as_list(list).len() as i32)),
        Js::GetArgument => calls::get_argument,
        Js::RestParameter => calls::rest_parameter,

        Js::IsPlainArray => {
            |vm, _, [value, ..]| Ok(Value::bool(crate::iterator::as_plain_array(vm, value)?.is_some()))
        }
        Js::GetIteratorMethod => iteration::get_iterator_method,
        Js::CloseIterator => iteration::close,
        Js::NewIteratorResult => {
            |vm, site, [value, ..]| Ok(crate::iterator::result(vm, value, site.data != 0).into())
        }

        Js::GetAsyncIterator => coroutines::get_async_iterator,
        Js::AsyncYield => coroutines::async_yield,
        Js::NewGenerator => coroutines::new_generator,
        Js::EndGenerator => coroutines::end_generator,
        Js::StartAsync => coroutines::start_async,
        Js::Await => coroutines::wait,
        Js::ResolveAsync => |vm, _, [frame, value, _]| coroutines::end_async(vm, frame, Ok(value)),
        Js::RejectAsync => |vm, _, [frame, exception, _]| coroutines::end_async(vm, frame, Err(exception)),

        Js::NewResources => disposal::new_resources,
        Js::AddResource => disposal::add,
        Js::NoteDisposalError => disposal::note,
        Js::Dispose => disposal::dispose,

        Js::ThrowMisuse => misuse::throw,

        Js::Import => crate::module::sites::import,
        Js::ImportMeta => crate::module::sites::import_meta,

        Js::ThrowUninitialized => |vm, site, _| Err(variables::uninitialized(vm, key(site))),
        Js::ThrowConstAssignment => |vm, site, _| Err(variables::constant(vm, key(site))),
        Js::GetGlobal | Js::GetGlobalForTypeOf => variables::get_global,
        Js::SetGlobal => variables::set_global,
        Js::DeleteGlobal => variables::delete_global,
        Js::CheckGlobalLexical => variables::check_lexical,
        Js::CheckGlobalVar => variables::check_var,
        Js::CheckGlobalFunction => variables::check_function,
        Js::DeclareGlobalLet | Js::DeclareGlobalConst => variables::declare_lexical,
        Js::InitializeGlobalLexical => variables::initialize_lexical,
        Js::DeclareGlobalVar => variables::declare_var,
        Js::DeclareGlobalFunction => variables::declare_function,
        Js::SetGlobalBlockFunction => variables::set_block_function,
        Js::NewVariables => |vm, _, _| Ok(crate::object::create(vm, value::NULL).into()),
        Js::DeclareVariable => variables::declare_variable,
        Js::HasBinding => variables::has_binding,
        Js::GetBinding => variables::get_binding,
        Js::SetBinding => variables::set_binding,
    }
}

pub(crate) use calls::original;

/// An input that the compiler promises to be an object.
fn as_object(input: Value) -> patas_vm::Object {
    patas_vm::Object::from_value(input).expect("the compiler passes an object here")
}

fn as_list(input: Value) -> patas_vm::Elements {
    patas_vm::Elements::from_value(input).expect("the compiler passes a list here")
}

fn as_string(input: Value) -> patas_vm::Str {
    patas_vm::Str::from_value(input).expect("the compiler passes a string here")
}
