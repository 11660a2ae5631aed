//! `import()` and `import.meta`.

use patas_vm::{Inputs, Object, Result, Site, Str, Thrown, Value, Vm};

use super::evaluate::{Waiter, evaluate, tell};
use super::link::link;
use super::load;
use super::record::{Module, of_function};
use crate::builtins::support::given;
use crate::error::{ErrorKind, type_error};
use crate::object::keys::{self, Reach};
use crate::promise;
use crate::value::{NULL, UNDEFINED, describe, describe_key};
use crate::{convert, eval, jobs, object};

pub(crate) fn import(vm: &mut Vm, site: &Site, [specifier, options, _]: Inputs) -> Result<Value> {
    let import = promise::new(vm);
    match load_requested(vm, site, specifier, options) {
        // The module must not run inside the code that asks for it, which may be one of its own dependencies.
        Ok(module) => jobs::enqueue(vm, link_and_evaluate, [import.into(), module.value(), UNDEFINED]),
        Err(Thrown) => {
            let error = vm.take_exception();
            promise::reject(vm, import, error);
        }
    }
    Ok(import.into())
}

fn load_requested(vm: &mut Vm, site: &Site, specifier: Value, options: Value) -> Result<Module> {
    let specifier = convert::to_text(vm, specifier)?;
    let attributes = attributes_in(vm, options)?;
    let format = load::format_of(vm, &attributes, ErrorKind::Type, &None)?;
    let referrer = eval::context(site.function).expect("only guest code imports").referrer;
    load::imported(vm, &specifier, &referrer, format, &None)
}

fn attributes_in(vm: &mut Vm, options: Value) -> Result<Vec<(Box<str>, Box<str>)>> {
    let Some(options) = optional_object(vm, options, "options")? else { return Ok(Vec::new()) };
    let key = vm.key("with");
    let with = object::get(vm, options, key)?;
    let Some(with) = optional_object(vm, with, "attributes")? else { return Ok(Vec::new()) };
    let mut attributes = Vec::new();
    for key in keys::enumerable(vm, with, Reach::Own)?.iter() {
        let Some(value) = Str::from_value(object::get(vm, with, key)?) else {
            return Err(type_error(
                vm,
                format_args!("the import attribute {} is not a string", describe_key(key)),
            ));
        };
        attributes.push((convert::key_to_string(vm, key)?.to_text(vm)?.into(), value.to_text(vm)?.into()));
    }
    Ok(attributes)
}

fn optional_object(vm: &mut Vm, value: Value, what: &str) -> Result<Option<Object>> {
    let refuse =
        || type_error(vm, format_args!("the {what} of an import must be an object, not {}", describe(value)));
    given(value).map(|value| Object::from_value(value).ok_or_else(refuse)).transpose()
}

fn link_and_evaluate(vm: &mut Vm, [import, module, _]: [Value; 3]) -> Result<()> {
    let import = Object::from_value(import).expect("the job holds a promise");
    let module = Module::from_value(module).expect("the job holds a module");
    let waiter = Waiter::Import(import, module);
    if link(vm, module).and_then(|()| evaluate(vm, module, waiter)).is_err() {
        let error = vm.take_exception();
        tell(vm, waiter, Some(error));
    }
    Ok(())
}

pub(crate) fn import_meta(vm: &mut Vm, site: &Site, _: Inputs) -> Result<Value> {
    let module = of_function(site.function).expect("only a module has `import.meta`");
    if let Some(meta) = module.meta.get() {
        return Ok(meta.into());
    }
    let meta = object::create(vm, NULL);
    for (name, text) in super::loader(vm).into_iter().flat_map(|loader| loader.meta(&module.source.name)) {
        let (key, text) = (vm.key(name), Str::from_text(vm, &text)?);
        object::create_data_property(vm, meta, key, text.into())?;
    }
    module.meta.set(Some(meta));
    vm.heap.write_barrier(module.cell());
    Ok(meta.into())
}
