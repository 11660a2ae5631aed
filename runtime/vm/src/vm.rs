//! One runtime: a heap, a language, its tiers, and the tables that go with them.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::io::{self, Write};
use std::rc::Rc;

use patas_heap::{Fixed, Heap, HeapOptions, ReserveError};
use patas_layout::context::Context;
use patas_layout::{Address, Value, frame};

use crate::events::Listener;
use crate::exception::Exception;
use crate::object::Objects;
use crate::site::Programs;
use crate::stack::{Detour, RegisterStack};
use crate::string::Strings;
use crate::tier::Tiers;
use crate::watchpoint::Watchpoints;
use crate::{
    Activation, Bridge, Code, Compartment, Conventions, Dependent, Environment, Language, Policy, Realm,
    RealmData, Resumption, Routines, Str, Thresholds, Tier,
};

/// Says that an exception is pending. The exception itself waits in the [`Vm`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Thrown;

pub type Result<T, E = Thrown> = std::result::Result<T, E>;

/// A limit that the runtime has reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    OutOfMemory,
    StringTooLong,
    StackOverflow,
    TooManyArguments,
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutOfMemory => f.write_str("out of memory"),
            Self::StringTooLong => write!(f, "a string may be at most {} code units long", Str::MAX_LENGTH),
            Self::StackOverflow => f.write_str("too much recursion"),
            Self::TooManyArguments => write!(f, "a call may have at most {} arguments", frame::MAX_ARGUMENTS),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Tier up almost at once, and compile on the main thread.
    pub eager: bool,
    /// Compile on the main thread, so that a program makes the same code in every run.
    pub main_thread: bool,
    /// Where a language starts its random numbers. Without one, they differ in each run.
    pub seed: Option<u64>,
    /// Check every kind of IR whenever it is made or changed.
    pub verify: bool,
    /// Let the language show programs the runtime's insides, for tests.
    pub test_hooks: bool,
    pub heap: HeapOptions,
    pub thresholds: Thresholds,
}

/// All that a runtime is made from.
pub struct Parts {
    pub language: &'static dyn Language,
    /// Slowest first.
    pub tiers: Vec<Rc<dyn Tier>>,
    pub policy: Box<dyn Policy>,
    /// Needed by any tier that makes machine code.
    pub bridge: Option<Rc<dyn Bridge>>,
    pub options: Options,
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Heap(#[from] ReserveError),
    #[error("the first tier must be an interpreter, and no other may be")]
    Tiers,
    #[error("the language could not make its globals")]
    Globals,
}

/// Always boxed, because generated code holds its address.
#[repr(C)]
pub struct Vm {
    pub context: Context,
    pub heap: Heap,
    pub options: Options,
    pub conventions: Conventions,
    /// Where programs print. It starts as standard output.
    pub output: Box<dyn Write>,
    language: &'static dyn Language,
    pub(crate) realm: Realm,
    pub(crate) first_realm: Realm,
    pub(crate) exception: Exception,
    pub(crate) interrupt: Option<Fault>,
    pub(crate) root_environment: Option<Environment>,
    pub(crate) strings: Strings,
    pub(crate) objects: Objects,
    pub(crate) watchpoints: Watchpoints,
    pub(crate) programs: Programs,

    pub(crate) registers: RegisterStack,
    pub(crate) activation: *const Activation,
    /// Outermost first.
    pub(crate) detours: Vec<Detour>,
    pub(crate) detoured_status: Option<Value>,
    pub(crate) resumption: Option<Resumption>,

    pub(crate) tiers: Tiers,
    pub(crate) bridge: Option<Rc<dyn Bridge>>,
    pub(crate) routines: Routines,
    /// By start address. It keeps no code alive.
    pub(crate) code_map: BTreeMap<Address, Code>,
    pub(crate) listeners: Vec<Listener>,
    pub(crate) first_fault: Option<String>,
}

impl Vm {
    /// A runtime with one realm. It must be used on the thread that made it.
    pub fn new(parts: Parts) -> Result<Box<Self>, StartError> {
        let Parts { language, tiers, policy, bridge, options } = parts;
        let routines = bridge.as_ref().map(|bridge| bridge.routines()).unwrap_or_default();
        let mut context = Context { routines: routines.shared, ..Context::default() };
        let mut heap = Heap::new(options.heap, &mut context.allocator)?;
        let realm = heap.allocate_fixed(RealmData::new(Compartment::default()));
        let mut vm = Box::new(Self {
            tiers: Tiers::new(tiers, policy).ok_or(StartError::Tiers)?,
            strings: Strings::new(&mut heap),
            objects: Objects::new(&mut heap),
            registers: RegisterStack::new(&mut context),
            context,
            heap,
            options,
            conventions: language.conventions(),
            output: Box::new(io::stdout()),
            language,
            realm,
            first_realm: realm,
            exception: Exception::default(),
            interrupt: None,
            root_environment: None,
            watchpoints: Watchpoints::default(),
            programs: Programs::default(),
            activation: std::ptr::null(),
            detours: Vec::new(),
            detoured_status: None,
            resumption: None,
            bridge,
            routines,
            code_map: BTreeMap::new(),
            listeners: Vec::new(),
            first_fault: None,
        });
        vm.root_environment = Environment::new(&mut vm, None, 0, Value::HOLE).ok();
        language.initialise(&mut vm, realm).map_err(|Thrown| StartError::Globals)?;
        Ok(vm)
    }

    #[inline]
    pub fn language(&self) -> &'static dyn Language {
        self.language
    }

    /// An environment with no variables, for closures that capture nothing.
    #[inline]
    pub fn root_environment(&self) -> Environment {
        self.root_environment.expect("it is made with the runtime")
    }

    /// Prints for the program. That nobody is reading any more is not the program's fault, and so no error.
    pub fn write_output(&mut self, text: &str) -> io::Result<()> {
        let written = self.output.write_all(text.as_bytes());
        written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
    }

    /// Whether a value counts as true in this runtime's language.
    #[inline]
    pub fn is_truthy(&self, value: Value) -> bool {
        self.conventions.truthiness.holds(value, || Str::from_value(value).map_or(0, Str::len))
    }

    /// Retires a stub or compiled code whose watchpoint has fired. This runs in the middle of a change to
    /// an object, so it must neither collect nor run guest code.
    pub(crate) fn invalidate_dependent(&mut self, dependent: Dependent, why: &dyn Display) {
        if let Some(stub) = Fixed::downcast(dependent.cell()) {
            self.detach(stub, why);
        } else if let Some(code) = Fixed::downcast(dependent.cell()) {
            self.invalidate(code, why);
        }
    }
}
