//! Programs that are compiled whole before they run, which spares a language records of its own.

use std::sync::Arc;

use patas_bytecode::{Bytecode, Declaration};
use patas_layout::Value;

use crate::{Closure, FunctionData, Script, Source, Vm};

impl Vm {
    /// A closure of the function `main`. The record of each [`Declaration`] is an index into `functions`.
    pub fn load_bytecode(
        &mut self,
        source: Arc<Source>,
        functions: Vec<Bytecode>,
        main: Declaration,
    ) -> Value {
        let records_bytes = functions.iter().map(Bytecode::rough_bytes).sum();
        let script = Script { source, records: Box::new(functions), records_bytes };
        let function = self.new_function(script, main);
        Closure::new(self, function, self.root_environment()).into()
    }
}

impl FunctionData {
    pub(crate) fn loaded_bytecode(&self) -> Option<&Bytecode> {
        let functions: &Vec<Bytecode> = self.script()?.records.downcast_ref()?;
        functions.get(self.declaration.record.as_u32() as usize)
    }
}
