/// One row of a table of instructions, as `patas list` shows it. Bytecode, MIR and LIR each have such a table.
#[derive(Clone, Copy, Debug)]
pub struct Synopsis {
    /// The instruction's name in a dump.
    pub name: &'static str,
    /// Its operands and result, as its row declares them.
    pub form: &'static str,
    /// Its documentation, in Markdown.
    pub meaning: &'static str,
}
