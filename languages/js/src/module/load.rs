//! From a request to a module.

use std::ops::Range;
use std::sync::Arc;

use patas_bytecode::Position;
use patas_js_compiler::Unit;
use patas_vm::{Object, Result, Source, Str, Thrown, Vm};

use super::record::{self, Module};
use crate::error::{self, ErrorKind};
use crate::value::UNDEFINED;
use crate::{builtins, convert, eval, function, globals, object};

/// What a module's text is, as the `type` attribute of an import says.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Format {
    JavaScript,
    Json,
}

/// The text of a module that an error is to point at.
pub(super) type Blame = Option<(Module, Range<Position>)>;

pub(super) fn throw(vm: &mut Vm, kind: ErrorKind, message: &str, blame: &Blame) -> Thrown {
    let excerpt = blame
        .as_ref()
        .map(|(module, span)| (module.source.clone(), span.start.0 as usize..span.end.0 as usize));
    error::throw_at(vm, kind, message, excerpt)
}

/// An attribute that means nothing here is an error of the kind `unknown`.
pub(super) fn format_of(
    vm: &mut Vm,
    attributes: &[(Box<str>, Box<str>)],
    unknown: ErrorKind,
    blame: &Blame,
) -> Result<Format> {
    if let Some((key, _)) = attributes.iter().find(|(key, _)| &**key != "type") {
        return Err(throw(
            vm,
            unknown,
            &format!("there is no import attribute {key:?}, only \"type\""),
            blame,
        ));
    }
    match attributes.first().map(|(_, value)| &**value) {
        None => Ok(Format::JavaScript),
        Some("json") => Ok(Format::Json),
        Some(other) => Err(throw(
            vm,
            ErrorKind::Type,
            &format!("there is no module type {other:?}, only \"json\""),
            blame,
        )),
    }
}

/// HostLoadImportedModule. A failure is not remembered.
pub(super) fn imported(
    vm: &mut Vm,
    specifier: &str,
    referrer: &str,
    format: Format,
    blame: &Blame,
) -> Result<Module> {
    let refuse = |vm: &mut Vm, why: &str| {
        throw(vm, ErrorKind::Type, &format!("cannot import {specifier:?}: {why}"), blame)
    };
    let loader = super::loader(vm).ok_or_else(|| refuse(vm, "this engine has no module loader"))?;
    let name = loader.resolve(specifier, referrer).map_err(|why| refuse(vm, &why))?;
    if format == Format::JavaScript && name.ends_with(".json") {
        return Err(refuse(vm, "JSON needs `with { type: \"json\" }`"));
    }
    let key = (name, format);
    if let Some(&module) = globals(vm).modules.by_name.borrow().get(&key) {
        return Ok(module);
    }
    let text = loader.read(&key.0).map_err(|why| refuse(vm, &why))?;
    parse(vm, Source::new(&*key.0, text), key)
}

/// A source that the host runs. It takes the place of any module that has its name but another text.
pub(super) fn given_by_host(vm: &mut Vm, source: Arc<Source>) -> Result<Module> {
    let name =
        super::loader(vm).map_or_else(|| source.name.to_string(), |loader| loader.identify(&source.name));
    let key = (name, Format::JavaScript);
    let known = globals(vm).modules.by_name.borrow().get(&key).copied();
    known.filter(|module| module.source.text == source.text).map_or_else(|| parse(vm, source, key), Ok)
}

/// Loads the modules that `module` itself asks for.
pub(super) fn load_dependencies(vm: &mut Vm, module: Module) -> Result<()> {
    if module.requested.get().is_none() {
        let requests = module.interface().into_iter().flat_map(|interface| interface.requests.values());
        let requested = requests.map(|request| {
            let blame = Some((module, request.span.clone()));
            let format = format_of(vm, &request.attributes, ErrorKind::Syntax, &blame)?;
            imported(vm, &request.specifier, &module.source.name, format, &blame)
        });
        _ = module.requested.set(requested.collect::<Result<_>>()?);
    }
    Ok(())
}

fn parse(vm: &mut Vm, source: Arc<Source>, key: (String, Format)) -> Result<Module> {
    let module = match key.1 {
        Format::JavaScript => {
            let unit =
                Unit::module(source.text.clone()).map_err(|error| eval::refuse(vm, &error, Some(&source)))?;
            record::with_code(vm, source, unit)?
        }
        Format::Json => {
            let (parse, text) = (builtins::json::PARSE.get(vm), Str::from_text(vm, &source.text)?);
            match function::call(vm, parse.into(), UNDEFINED, &[text.into()]) {
                Ok(value) => record::with_value(vm, source, value)?,
                Err(Thrown) => return rethrow_naming(vm, &source),
            }
        }
    };
    globals(vm).modules.by_name.borrow_mut().insert(key, module);
    Ok(module)
}

/// `JSON.parse` knows nothing of files, so this puts the name in front of its message.
fn rethrow_naming(vm: &mut Vm, source: &Source) -> Result<Module> {
    let (exception, key) = (vm.take_exception(), globals(vm).names.message);
    if let Some(error) = Object::from_value(exception) {
        let message = object::get(vm, error, key)?;
        let message = format!("{}: {}", source.name, convert::to_string(vm, message)?);
        let message = Str::from_text(vm, &message)?;
        object::set(vm, error, key, message.into())?;
    }
    Err(vm.throw(exception))
}
