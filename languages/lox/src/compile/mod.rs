//! From the tree to bytecode, for the whole program before any of it runs.
//!
//! All that Lox can call is a closure, so every call is one `Call` instruction whose feedback lets Warp inline
//! it. For that, a method is compiled once for each [`Entrance`]: the same body, with another way to find `this`.
//!
//! A call passes its count of arguments as the extra value, and the callee checks it. Once the call is inlined,
//! that compares two constants.

mod expressions;
mod statements;
mod variables;

use cranelift_entity::PrimaryMap;
use patas_bytecode::{
    Assembler, Bytecode, Comparison, Declaration, Instruction, Operand, Register, TooLarge,
};
use patas_layout::Value;

use crate::NIL;
use crate::runtime::Sites;
use crate::runtime::entrance::{self, Entrance};
use crate::syntax::tree::{Function, FunctionId, FunctionKind, Program};
use crate::syntax::{self, Mistake};
use variables::Storage;

/// Gives the bytecode of every function, by record, and the script's declaration.
pub fn compile(program: &Program) -> Result<(Vec<Bytecode>, Declaration), Vec<Mistake>> {
    // A class with no initializer borrows that of this one, which gets the first records.
    let mut records = Vec::new();
    compile_into(&mut records, &syntax::parse("class Default { init() {} }")?)?;
    let script = compile_into(&mut records, program)?;
    Ok((records, script))
}

fn compile_into(records: &mut Vec<Bytecode>, program: &Program) -> Result<Declaration, Vec<Mistake>> {
    let mut declarations = PrimaryMap::new();
    for function in program.functions.values() {
        let (source, parameter_count) = (function.source.clone(), function.parameters.len() as u16);
        let declaration = Declaration::new(function.name, source, parameter_count, records.len());
        let entrances: &[_] = match function.kind {
            FunctionKind::Script | FunctionKind::Function => &[Entrance::Direct],
            FunctionKind::Method => &[Entrance::Direct, Entrance::Bound],
            FunctionKind::Initializer => &[Entrance::Direct, Entrance::Bound, Entrance::Constructor],
        };
        for &entrance in entrances {
            let bytecode = Compiler::compile(program, &declarations, function, entrance);
            records.push(bytecode.map_err(|limit| vec![too_large(function, limit)])?);
        }
        declarations.push(Declaration { label: function.label.as_str().into(), ..declaration });
    }
    Ok(declarations.values().next_back().expect("the script is a function").clone())
}

fn too_large(function: &Function, limit: TooLarge) -> Mistake {
    let start = function.source.start.0 as usize;
    Mistake { span: start..start, message: format!("Error at '{}': Too large: {limit}.", function.name) }
}

/// Compiles one entrance of one function.
struct Compiler<'p> {
    program: &'p Program<'p>,
    /// Those of the functions within this one are all here.
    declarations: &'p PrimaryMap<FunctionId, Declaration>,
    function: &'p Function<'p>,
    code: Assembler,
    storage: Storage,
}

impl<'p> Compiler<'p> {
    // ANCHOR: function
    fn compile(
        program: &'p Program,
        declarations: &'p PrimaryMap<FunctionId, Declaration>,
        function: &'p Function,
        entrance: Entrance,
    ) -> Result<Bytecode, TooLarge> {
        let arity = function.parameters.len() as u16;
        let mut code = Assembler::new(arity, false, NIL)?;
        code.set_position(function.source.start);

        let (given, wrong_arity) = (Operand::from(Register::EXTRA), code.label());
        if function.kind != FunctionKind::Script {
            let expected = code.scalar(Value::int32(arity.into()));
            code.jump_if_compare(false, Comparison::Equal, Sites::Equal, [given, expected], wrong_arity);
        }
        let storage = Storage::new(enter(&mut code, function, entrance));
        let mut this = Self { program, declarations, function, code, storage };
        this.open_function_scope();
        function.body.iter().for_each(|&statement| this.statement(statement));
        this.return_nothing();

        this.code.set_position(function.source.start);
        this.code.bind(wrong_arity);
        this.code.perform(Sites::WrongArity, &[given]);
        this.code.emit(Instruction::Return { value: this.code.padding() });
        this.code.finish(&[])
    }
    // ANCHOR_END: function
}

// ANCHOR: enter
/// Puts `this` in the receiver's register, and gives the environment that the function was declared in.
fn enter(code: &mut Assembler, function: &Function, entrance: Entrance) -> Operand {
    let dst = code.temporary();
    let environment = dst.into();
    if function.needs_environment || entrance == Entrance::Bound {
        code.emit(Instruction::LoadEnvironment { dst });
    }
    let unwrap = |dst, index| Instruction::LoadCaptured { dst, environment, depth: 0, index };
    match entrance {
        Entrance::Direct => return environment,
        Entrance::Bound => code.emit(unwrap(Register::RECEIVER, entrance::PAYLOAD)),
        Entrance::Constructor => {
            _ = code.site(Register::RECEIVER, Sites::NewInstance, &[Register::CALLEE.into()])
        }
    }
    if function.needs_environment {
        code.emit(unwrap(dst, entrance::ENVIRONMENT));
    }
    environment
}
// ANCHOR_END: enter
