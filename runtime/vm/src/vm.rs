//! One runtime: a heap, a language, its tiers, and the tables that go with them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::io::{self, Write};
use std::rc::Rc;
use std::time::Duration;

use patas_heap::{Fixed, Heap, HeapOptions, ReserveError};
use patas_layout::context::Context;
use patas_layout::{Address, Value, frame};

use crate::events::Listener;
use crate::exception::Exception;
use crate::interrupt::Interrupts;
use crate::object::Objects;
use crate::observer::Observers;
use crate::site::Programs;
use crate::stack::{Detour, RegisterStack};
use crate::string::Strings;
use crate::tier::Tiers;
use crate::watchpoint::Watchpoints;
use crate::{
    Activation, Bridge, Code, CodeId, Compartment, Conventions, Dependent, Environment, Language, Policy,
    Realm, RealmData, Resumption, Routines, Str, Thresholds, Tier, Work,
};

/// Says that an exception is pending. The exception itself waits in the [`Vm`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Thrown;

/// The outcome of whatever may throw. After an `Err`, pass it on or call [`Vm::take_exception`].
pub type Result<T, E = Thrown> = std::result::Result<T, E>;

/// A limit that the runtime has reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// One cell would be too large, or would take the heap past its limit.
    OutOfMemory,
    /// More than this many bytes are alive. It comes as an [interrupt](Vm::interrupt), as do the next two.
    HeapFull(usize),
    /// The program has run for this long, which a [`Timer`](crate::Timer) said was enough.
    TimedOut(Duration),
    /// The host has [asked](crate::Interrupter::interrupt) the program to stop.
    Interrupted,
    /// A string would pass [`Str::MAX_LENGTH`].
    StringTooLong,
    /// The native stack or the register stack is full.
    StackOverflow,
    /// A call would pass [`frame::MAX_ARGUMENTS`].
    TooManyArguments,
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutOfMemory => f.write_str("out of memory"),
            Self::HeapFull(limit) => {
                write!(
                    f,
                    "out of memory: the heap is past its limit of {} MiB",
                    *limit as f64 / f64::from(1 << 20)
                )
            }
            Self::TimedOut(limit) => write!(f, "timed out: the program has run for its limit of {limit:?}"),
            Self::Interrupted => f.write_str("the program was interrupted"),
            Self::StringTooLong => write!(f, "a string may be at most {} code units long", Str::MAX_LENGTH),
            Self::StackOverflow => f.write_str("too much recursion"),
            Self::TooManyArguments => write!(f, "a call may have at most {} arguments", frame::MAX_ARGUMENTS),
        }
    }
}

/// How a runtime behaves, apart from its language and tiers. The default is for ordinary use.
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
    /// Without this, a language cannot start threads that have runtimes of their own.
    pub new_runtime: Option<NewRuntime>,
    /// The limit on memory, and the collector's own checks.
    pub heap: HeapOptions,
    /// How much feedback is kept, and how far it is trusted.
    pub thresholds: Thresholds,
}

/// Makes another runtime, on the thread that calls it, or says why it cannot.
pub type NewRuntime = fn(&'static dyn Language, Options) -> std::result::Result<Box<Vm>, String>;

/// All that a runtime is made from.
pub struct Parts {
    /// The one language that it runs.
    pub language: &'static dyn Language,
    /// Slowest first.
    pub tiers: Vec<Rc<dyn Tier>>,
    /// Decides when a function moves between those tiers.
    pub policy: Box<dyn Policy>,
    /// Needed by any tier that makes machine code.
    pub bridge: Option<Rc<dyn Bridge>>,
    /// They become [`Vm::options`].
    pub options: Options,
}

/// Why [`Vm::new`] failed.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// The system has too little address space to give.
    #[error(transparent)]
    Heap(#[from] ReserveError),
    /// [`Parts::tiers`] does not have exactly one interpreter, in first place.
    #[error("the first tier must be an interpreter, and no other may be")]
    Tiers,
    /// [`Language::initialise`] threw.
    #[error("the language could not make its globals")]
    Globals,
}

/// One runtime: a heap, a language and its tiers. It is always boxed, because generated code holds its address.
///
/// Native functions, sites and tiers are handed one. An embedder gets it from an engine:
///
/// ```
/// use patas_vm::{Source, Value};
///
/// let mut engine = patas::Builder::standard().build(&patas::lox::Lox)?;
/// engine.run(Source::new("main.lox", "fun half(x) { return x / 2; }"))?;
/// // SAFETY: values are held only in local variables, and none outlives the engine.
/// let vm = unsafe { engine.vm() };
///
/// let (name, nil) = (vm.key("half"), vm.conventions.padding);
/// let half = vm.global(name).unwrap();
/// // Lox checks arity by a call's extra value, which is the number of arguments.
/// let extra = Value::int32(1);
/// assert_eq!(vm.call(half, nil, extra, &[Value::int32(5)]), Ok(Value::double(2.5)));
///
/// // An error only says that an exception waits in the runtime.
/// assert!(vm.call(half, nil, extra, &[nil]).is_err());
/// let exception = vm.take_exception();
/// assert_eq!(vm.language().report(vm, exception).stack[0].name(), "half");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[repr(C)]
pub struct Vm {
    /// What generated code reads and writes. It is first, so the two have one address.
    pub context: Context,
    /// For rooting and barriers. To allocate, use the methods here, which collect when they must.
    pub heap: Heap,
    /// Those that it was made with.
    pub options: Options,
    /// A copy of the language's, which spares a dynamic call.
    pub conventions: Conventions,
    /// Where programs print. It starts as standard output.
    pub output: Box<dyn Write>,
    language: &'static dyn Language,
    pub(crate) realm: Realm,
    pub(crate) first_realm: Realm,
    pub(crate) exception: Exception,
    pub(crate) interrupts: Interrupts,
    pub(crate) root_environment: Option<Environment>,
    pub(crate) strings: Strings,
    pub(crate) objects: Objects,
    pub(crate) watchpoints: Watchpoints,
    pub(crate) programs: Programs,

    pub(crate) registers: RegisterStack,
    pub(crate) activation: *const Activation,
    pub(crate) work: Work,
    /// Outermost first.
    pub(crate) detours: Vec<Detour>,
    /// A sampler must not read them now.
    pub(crate) detours_are_changing: bool,
    pub(crate) detoured_status: Option<Value>,
    pub(crate) resumption: Option<Resumption>,

    pub(crate) tiers: Tiers,
    pub(crate) bridge: Option<Rc<dyn Bridge>>,
    pub(crate) routines: Routines,
    /// By start address. It keeps no code alive.
    pub(crate) code_map: BTreeMap<Address, Code>,
    pub(crate) last_code: CodeId,
    pub(crate) listeners: Vec<RefCell<Listener>>,
    pub(crate) observers: Observers,
    pub(crate) first_fault: Option<String>,
}

impl Vm {
    /// A runtime with one realm. It must be used on the thread that made it.
    pub fn new(parts: Parts) -> Result<Box<Self>, StartError> {
        let Parts { language, tiers, policy, bridge, options } = parts;
        let routines = bridge.as_ref().map(|bridge| bridge.routines()).unwrap_or_default();
        let mut context = Context { routines: routines.shared, ..Context::default() };
        let mut heap = Heap::new(options.heap, &mut context.allocator)?;
        crate::table::define_kinds(&mut heap);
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
            interrupts: Interrupts::default(),
            root_environment: None,
            watchpoints: Watchpoints::default(),
            programs: Programs::default(),
            activation: std::ptr::null(),
            work: Work::RUNNING,
            detours: Vec::new(),
            detours_are_changing: false,
            detoured_status: None,
            resumption: None,
            bridge,
            routines,
            code_map: BTreeMap::new(),
            last_code: CodeId::default(),
            listeners: Vec::new(),
            observers: Observers::default(),
            first_fault: None,
        });
        // SAFETY: both are in one box, which is freed only after its fields are dropped.
        unsafe { vm.interrupts.connect(&vm.context.stack_limit) };
        let (interrupter, limit) = (vm.interrupter(), vm.heap.limit());
        vm.heap.on_scratch_overflow(move || interrupter.raise(Fault::HeapFull(limit)));
        vm.root_environment = Environment::new(&mut vm, None, 0, Value::HOLE).ok();
        language.initialise(&mut vm, realm).map_err(|Thrown| StartError::Globals)?;
        Ok(vm)
    }

    /// It outlives the borrow, so its methods can be given this runtime.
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
