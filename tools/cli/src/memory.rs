//! Functions about memory, for any language that keeps its globals in the runtime.

use patas::profile::{MemoryUsage, save_heap_snapshot};
use patas::vm::{Arguments, Result, Str, Value, Vm};

pub fn define_functions(vm: &mut Vm) -> Result<()> {
    vm.define_native("heapUsed", 0, |vm, _| measure(vm, |usage| usage.heap_used))?;
    vm.define_native("externalMemory", 0, |vm, _| measure(vm, |usage| usage.external))?;
    vm.define_native("residentMemory", 0, |vm, _| measure(vm, |usage| usage.resident))?;
    vm.define_native("writeHeapSnapshot", 1, write_snapshot)
}

fn measure(vm: &mut Vm, part: fn(MemoryUsage) -> usize) -> Result<Value> {
    let usage = MemoryUsage::of(vm).map_err(|why| vm.error(format_args!("cannot measure memory: {why}")))?;
    Ok(Value::double(part(usage) as f64))
}

fn write_snapshot(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let path = Str::from_value(arguments.get(0))
        .ok_or_else(|| vm.error("writeHeapSnapshot needs the path of a file"))?;
    let path = path.to_text(vm)?;
    save_heap_snapshot(vm, path.as_ref()).map(|()| vm.conventions.padding).map_err(|why| vm.error(why))
}
