//! `memoryUsage` and `writeHeapSnapshot`.

use patas_js::error::{self, ErrorKind};
use patas_js::object;
use patas_js::value::UNDEFINED;
use patas_profile::MemoryUsage;
use patas_vm::{Arguments, Result, Str, Value, Vm};

pub fn usage(vm: &mut Vm, _: Arguments) -> Result<Value> {
    let MemoryUsage { heap_used, external, resident } = MemoryUsage::of(vm)
        .map_err(|why| error::throw(vm, ErrorKind::Error, format_args!("cannot measure memory: {why}")))?;
    let usage = object::new(vm);
    for (name, bytes) in [("heapUsed", heap_used), ("external", external), ("resident", resident)] {
        let key = vm.key(name);
        object::create_data_property(vm, usage, key, Value::number(bytes as f64))?;
    }
    Ok(usage.into())
}

pub fn write_snapshot(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let Some(path) = Str::from_value(arguments.get(0)) else {
        return Err(error::throw(vm, ErrorKind::Type, "writeHeapSnapshot needs the path of a file"));
    };
    let path = path.to_text(vm)?;
    let saved = patas_profile::save_heap_snapshot(vm, path.as_ref());
    saved.map(|()| UNDEFINED).map_err(|why| error::throw(vm, ErrorKind::Error, why))
}
