use anyhow::{Result, ensure};
use exercises::given::toy::Toy;
use patas::vm::{self, HeapOptions, RootedVec, Str, Vm};
use patas::{Builder, Options, Value};

use crate::support::{caught, record, vm_of};

type Make<'a> = &'a dyn Fn(&mut Vm, u32) -> vm::Result<Value>;
type Tabulate = fn(&mut Vm, u32, Make) -> vm::Result<Vec<Value>>;
type Memoised<'a> = Box<dyn FnMut(&mut Vm, u32) -> vm::Result<Value> + 'a>;

const COUNT: u32 = 100;

pub fn check(tabulate: Tabulate, memoise: fn(Make) -> Memoised) -> Result<()> {
    let heap = HeapOptions { stress: true, ..HeapOptions::default() };
    let mut engine =
        Builder::standard().options(Options { heap, ..Options::default() }).build(&Toy::WITHOUT_STUBS)?;
    let events = record(&mut engine);
    let vm = vm_of(&mut engine);

    // The collector keeps this list up to date. So a stale pointer shows by its bits, and is never followed.
    let made = RootedVec::new(&vm.heap);
    let make = |vm: &mut Vm, number| {
        let value = Str::from_text(vm, &format!("number {number}"))?.into();
        made.push(value);
        Ok(value)
    };
    let compare = |function: &str, yours: &[Value]| {
        let expected = made.with(std::mem::take);
        let counts = [expected.len(), yours.len()];
        ensure!(
            counts == [COUNT as usize; 2],
            "`{function}` should make and give {COUNT} values, not {counts:?}"
        );
        let stale = expected.iter().zip(yours).filter(|(expected, yours)| expected != yours).count();
        ensure!(
            stale == 0,
            "`{function}` gave {COUNT} strings, and {stale} of them point to where the string was before a collection \
             moved it."
        );
        Ok(())
    };

    let table = tabulate(vm, COUNT, &make);
    compare("tabulate", &caught(vm, table)?)?;

    let mut memoised = memoise(&make);
    let mut ask_for_all = |vm: &mut Vm| {
        let values: vm::Result<Vec<_>> = (0..COUNT).map(|number| memoised(vm, number)).collect();
        caught(vm, values)
    };
    ask_for_all(vm)?;
    compare("memoise", &ask_for_all(vm)?)?;
    ensure!(
        events.borrow().iter().any(|event| matches!(event, patas::Event::Collected(_))),
        "nothing was collected"
    );
    Ok(())
}
