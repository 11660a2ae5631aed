//! All that the framework knows of a language. Tiers see only these declarations, which is why one
//! optimiser serves every language.

use std::sync::Arc;

use patas_bytecode::{Bytecode, Names, SiteKind};
use patas_heap::Cell;
use patas_layout::{Immediate, Integers, Truthiness, Value};

use crate::{
    Arguments, Class, Fault, Function, Realm, Report, Result, Shape, ShapeSpec, SiteDefinition, Source, Str,
    Vm, describe_value,
};

/// The choices that a language makes about values.
#[derive(Clone, Copy, Debug)]
pub struct Conventions {
    /// What stands in for an argument that the caller left out.
    pub padding: Value,
    /// Which values a conditional jump takes for false.
    pub truthiness: Truthiness,
    /// Whether an int32 is only a form of double, or a type of its own.
    pub integers: Integers,
}

/// All that the framework knows of a language: how its source becomes bytecode, and what its sites do.
///
/// Only the first five methods have no default. The defaults suit a language that compiles a whole program at
/// once, and whose errors are those of [`Vm::error`]. The book's guide "Bringing a language" builds a real one;
/// the programs of this one are a single number.
///
/// ```
/// use std::sync::Arc;
///
/// use patas_bytecode::{Builder, Constant, Declaration, Instruction, Position};
/// use patas_layout::{Kinds, Truthiness};
/// use patas_vm::{Conventions, Integers, Language, Result, SiteDefinition, SiteKind, Source, Value, Vm};
///
/// struct Numeral;
///
/// impl Language for Numeral {
///     fn name(&self) -> &'static str {
///         "Numeral"
///     }
///
///     fn extensions(&self) -> &'static [&'static str] {
///         &["num"]
///     }
///
///     fn conventions(&self) -> Conventions {
///         let truthiness = Truthiness {
///             false_immediates: Kinds::empty(),
///             zero_and_nan_are_false: true,
///             empty_string_is_false: false,
///         };
///         Conventions { padding: Value::int32(0), truthiness, integers: Integers::FormOfDouble }
///     }
///
///     fn site_definition(&self, _: SiteKind) -> SiteDefinition {
///         unreachable!("its bytecode has no sites")
///     }
///
///     fn load(&self, vm: &mut Vm, source: Arc<Source>) -> Result<Value> {
///         let number = source.text.parse().map_err(|why| vm.source_error(why, &source, 0..0))?;
///         let mut code = Builder::new(0, false).unwrap();
///         let value = code.constant_operand(Constant::Scalar(Value::number(number))).unwrap();
///         code.emit(Instruction::Return { value });
///         let main = Declaration::new("main", Position(0)..Position(0), 0, 0);
///         Ok(vm.load_bytecode(source, vec![code.finish()], main))
///     }
///
///     fn display(&self, _: &mut Vm, value: Value) -> Result<String> {
///         Ok(value.as_number().unwrap().to_string())
///     }
/// }
///
/// let mut engine = patas::Builder::standard().build(&Numeral)?;
/// assert_eq!(engine.evaluate(Source::new("main.num", "1e3"))?, "1000");
/// assert!(engine.run(Source::new("main.num", "ten")).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[allow(unused_variables)]
pub trait Language {
    /// What messages call it, such as `JavaScript`.
    fn name(&self) -> &'static str;

    /// The file extensions of its programs, without the dot.
    fn extensions(&self) -> &'static [&'static str];

    /// It is asked once, when a runtime is made.
    fn conventions(&self) -> Conventions;

    /// [`sites!`](crate::sites) writes this from a table.
    fn site_definition(&self, kind: SiteKind) -> SiteDefinition;

    /// Checks a program, and gives a closure that runs it in the current realm when called with no arguments.
    fn load(&self, vm: &mut Vm, source: Arc<Source>) -> Result<Value>;

    /// Makes a function's bytecode, at its first call. The default takes it from [`Vm::load_bytecode`].
    fn compile(&self, vm: &mut Vm, function: Function) -> Result<Bytecode> {
        Ok(function
            .loaded_bytecode()
            .expect("a language that keeps records of its own compiles them")
            .clone())
    }

    /// Fills a new realm, which is the current one, with the language's globals.
    fn initialise(&self, vm: &mut Vm, realm: Realm) -> Result<()> {
        Ok(())
    }

    /// Runs what a program has left to be done once it has ended, such as the reactions to promises.
    fn run_jobs(&self, vm: &mut Vm) -> Result<()> {
        Ok(())
    }

    /// Drops that work instead, because the program has been interrupted.
    fn abandon_jobs(&self, vm: &mut Vm) {}

    /// What listings call one of its immediates.
    fn immediate_name(&self, which: Immediate) -> &'static str {
        ["hole", "imm1", "imm2", "imm3", "imm4", "imm5", "imm6", "imm7"][usize::from(which.index())]
    }

    /// The shape that a function's closures start with. It is asked once. The default is not extensible.
    fn closure_shape(&self, vm: &mut Vm, function: Function) -> Shape {
        Shape::root(vm, ShapeSpec { extensible: false, ..ShapeSpec::new(Class::default(), Value::HOLE, 0) })
    }

    /// Calls something that is not a closure, which is usually an error.
    fn call_other(&self, vm: &mut Vm, arguments: Arguments) -> Result<Value> {
        let callee = self.display(vm, arguments.callee())?;
        Err(vm.error(format_args!("cannot call {callee}")))
    }

    /// The exception to throw when the runtime itself fails. It must not call guest code.
    fn exception_for(&self, vm: &mut Vm, fault: Fault) -> Value {
        vm.error(fault);
        vm.take_exception()
    }

    /// Describes an exception that nothing caught.
    fn report(&self, vm: &mut Vm, exception: Value) -> Report {
        Report::of(vm, exception)
    }

    /// A value as a person would like to read it.
    fn display(&self, vm: &mut Vm, value: Value) -> Result<String> {
        Ok(match (Str::from_value(value), value.as_immediate()) {
            (Some(string), _) => string.to_string(),
            (_, Some(which)) => self.immediate_name(which).to_owned(),
            _ => describe_value(value),
        })
    }

    /// What profilers call the objects of a shape, such as the name of their class.
    fn name_of_shape(&self, vm: &Vm, shape: Shape) -> String {
        "Object".to_owned()
    }

    /// What profilers call a cell of the language's own. It may be a key.
    fn name_of_cell(&self, vm: &Vm, cell: Cell) -> Option<String> {
        None
    }

    /// For heap snapshots, the names of the variables in the environment that closures of `function` capture, then
    /// of those in its parent, and so on. Those that it leaves out go by number.
    fn captured_names(&self, function: Function) -> Vec<Vec<String>> {
        Vec::new()
    }
}

impl Names for dyn Language + '_ {
    fn site(&self, kind: SiteKind) -> &str {
        self.site_definition(kind).name
    }

    fn immediate(&self, which: Immediate) -> &str {
        self.immediate_name(which)
    }
}
