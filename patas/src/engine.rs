//! A runtime that is ready to run programs.

use std::io::Write;
use std::sync::Arc;

use patas_vm::{Event, Function, FunctionData, Report, Source, Thrown, Value, Vm};

use crate::Builder;

/// One runtime with one language and one set of globals. It stays on the thread that made it.
pub struct Engine {
    pub(crate) vm: Box<Vm>,
    pub(crate) builder: Builder,
}

impl Engine {
    /// Runs a program. Later ones see its globals.
    pub fn run(&mut self, source: Arc<Source>) -> Result<(), Report> {
        execute(&mut self.vm, source).map(drop).map_err(|Thrown| self.take_report())
    }

    /// Runs a program, and gives its result as a person would like to read it.
    pub fn evaluate(&mut self, source: Arc<Source>) -> Result<String, Report> {
        let vm = &mut *self.vm;
        execute(vm, source)
            .and_then(|result| vm.language().display(vm, result))
            .map_err(|Thrown| self.take_report())
    }

    /// Sends what programs print to `output`, instead of to standard output.
    pub fn set_output(&mut self, output: impl Write + 'static) {
        self.vm.output = Box::new(output);
    }

    /// Sends every event from now on to `listener`.
    pub fn listen(&mut self, listener: impl FnMut(&Event) + 'static) {
        self.vm.listen(Box::new(listener));
    }

    /// The runtime itself, for tools and plug-ins. Its values follow the collector's rules: see [`crate::heap`].
    pub fn vm(&mut self) -> &mut Vm {
        &mut self.vm
    }

    /// The guest functions that have not been collected, in the order of their sources. The list is good
    /// until the next collection.
    pub fn functions(&self) -> Vec<Function> {
        let guests =
            self.vm.heap.fixed_cells::<FunctionData>().filter(|function| function.script().is_some());
        let mut functions: Vec<_> = guests.collect();
        functions.sort_by_cached_key(|function| {
            (function.location().source.name.clone(), function.location().position)
        });
        functions
    }

    /// Catches the pending exception.
    pub(crate) fn take_report(&mut self) -> Report {
        let exception = self.vm.take_exception();
        self.vm.language().report(&mut self.vm, exception)
    }
}

fn execute(vm: &mut Vm, source: Arc<Source>) -> patas_vm::Result<Value> {
    let (program, padding) = (vm.language().load(vm, source)?, vm.conventions.padding);
    vm.call(program, padding, padding, &[])
}
