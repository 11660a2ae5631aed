//! Rust code that holds guest values while the collector may run.

use std::collections::HashMap;

use patas::Value;
use patas::vm::{Result, Root, RootedVec, Vm};

/// Makes a value for a number. It allocates, and so may collect.
type Make<'a> = &'a dyn Fn(&mut Vm, u32) -> Result<Value>;

/// The values for the numbers below `count`. The caller roots them before it collects.
pub fn tabulate(vm: &mut Vm, count: u32, make: Make) -> Result<Vec<Value>> {
    let values = RootedVec::new(&vm.heap);
    for number in 0..count {
        values.push(make(vm, number)?);
    }
    Ok(values.iter().collect())
}

/// As `make`, but it makes the value for each number only once.
pub fn memoise(make: Make) -> impl FnMut(&mut Vm, u32) -> Result<Value> {
    let mut known: HashMap<u32, Root> = HashMap::new();
    move |vm, number| {
        if let Some(root) = known.get(&number) {
            return Ok(root.get());
        }
        let value = make(vm, number)?;
        known.insert(number, Root::new(&vm.heap, value));
        Ok(value)
    }
}
