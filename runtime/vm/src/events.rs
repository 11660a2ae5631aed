//! One typed stream of all that the runtime and its tiers decide. It costs one test when nobody listens.

use std::fmt;
use std::time::Duration;

use patas_heap::{Collection, CollectionKind};
use patas_mir::Cause;

use crate::{CodeId, ElementsForm, Location, Needs, SiteState, Vm, describe_form};

/// Something that the runtime or a tier has decided, for [`Vm::listen`]. It prints as a line of a trace.
///
/// A function's own location is where its source starts.
#[derive(Clone, Debug)]
pub enum Event {
    /// Code was installed. With a `loop_header`, it replaces running frames there.
    Compiled {
        /// The outermost one, if others were inlined.
        function: Location,
        /// The [name](crate::Tier::name) of the tier that made the code.
        tier: &'static str,
        /// `None` if calls can enter the code.
        loop_header: Option<Location>,
        /// What the compile took, as the tier reports it.
        time: Duration,
        /// The size of the machine code.
        bytes: usize,
    },
    /// The function stays in the tier below.
    CompileFailed {
        /// The one that was to be compiled.
        function: Location,
        /// The tier that will not be asked again.
        tier: &'static str,
        /// In plain words.
        why: String,
    },
    /// Stubs of one program have no machine code, so compiled code takes the generic path in their place.
    StubFailed {
        /// The error that the [`Bridge`](crate::Bridge) gave.
        why: String,
    },
    /// A language has had MIR of its own [compiled](Vm::compile_standalone).
    Standalone {
        /// What the code is for.
        name: String,
        /// The size of the code, or why there is none.
        bytes: Result<usize, String>,
        /// By the wall clock.
        time: Duration,
    },
    /// One stage of an optimising compile has run: a pass, say, or register allocation.
    Stage {
        /// The one that is being compiled.
        function: Location,
        /// The name of the pass or step.
        name: &'static str,
        /// For an optional pass, how many such runs there have been, this one included.
        number: Option<usize>,
        /// What this stage alone took.
        time: Duration,
    },
    /// A part of the engine, such as a pass, has a bug. The first line sums it up.
    Fault(String),
    /// A pass explains a decision.
    Remark {
        /// The name that the pipeline knows it by.
        pass: &'static str,
        /// The source that the decision is about.
        at: Location,
        /// Such as "not inlined: too large".
        text: String,
    },
    /// Optimised code for `function` handed back to the interpreter. `at` may be in a function inlined there.
    Bailout {
        /// The one that the code was compiled for.
        function: Location,
        /// Where the interpreter goes on.
        at: Location,
        /// Which check failed, and who put it there.
        cause: Cause,
        /// The code that was left.
        code: CodeId,
    },
    /// Code met something that its tier does not handle, and left the rest of the call to the interpreter.
    HandedBack {
        /// The tier that made the code.
        tier: &'static str,
        /// The first instruction that the interpreter runs.
        at: Location,
    },
    /// Code will not be entered again.
    Discarded {
        /// The one that the code was compiled for.
        function: Location,
        /// The tier that made the code.
        tier: &'static str,
        /// The guess that failed, or the fact that changed.
        why: String,
        /// `None` if it was never installed.
        code: Option<CodeId>,
    },
    /// A site gained or lost stubs.
    Site {
        /// The source of its instruction.
        at: Location,
        /// As [`Vm::site_name`] gives it.
        site: String,
        /// After the change.
        state: SiteState,
        /// The fact that changed, if a watchpoint took a stub away.
        why: Option<String>,
    },
    /// A site has had to give up on a stub for each case.
    TooManyCases {
        /// The source of its instruction.
        at: Location,
        /// As [`Vm::site_name`] gives it.
        site: String,
        /// The shapes that its stubs checked for, and that of the one that was too many.
        shapes: Vec<String>,
    },
    /// Elements that were in use have had to take a wider form.
    Widened {
        /// The innermost guest call.
        at: Location,
        /// What they could hold.
        from: ElementsForm,
        /// What they can hold now.
        to: ElementsForm,
    },
    /// A minor or a major collection has ended.
    Collected(Collection),
}

/// Receives every event.
pub type Listener = Box<dyn FnMut(&Event)>;

impl Vm {
    /// Adds a listener for the rest of the runtime's life. Listeners are called in the order of their adding.
    pub fn listen(&mut self, listener: Listener) {
        self.listeners.push(listener.into());
    }

    /// Whether it is worth gathering what only events need, such as timings.
    #[inline]
    pub fn has_listeners(&self) -> bool {
        !self.listeners.is_empty() | self.needs().contains(Needs::EVENTS)
    }

    /// Tells of a bug in a part of the engine that the program can do without. Like a panic's message, it goes to
    /// standard error whether or not anybody listens.
    pub fn report_fault(&mut self, text: String) {
        eprintln!("fault: {text}");
        self.first_fault.get_or_insert_with(|| text.lines().next().unwrap_or_default().to_owned());
        self.emit(|_| Event::Fault(text));
    }

    /// The first line of the first fault since this was last asked.
    pub fn take_fault(&mut self) -> Option<String> {
        self.first_fault.take()
    }

    /// Makes and sends an event, if anybody listens.
    #[inline]
    pub fn emit(&self, event: impl FnOnce(&Self) -> Event) {
        if self.has_listeners() {
            self.send(&event(self));
        }
    }

    fn send(&self, event: &Event) {
        self.listeners.iter().for_each(|listener| listener.borrow_mut()(event));
        self.observers.all.iter().for_each(|observer| observer.event(self, event));
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compiled { function, tier, loop_header, time, bytes } => {
                write!(f, "{tier} compiled {function}")?;
                if let Some(header) = loop_header {
                    write!(f, " from its loop at line {}", header.source.line_of(header.position))?;
                }
                write!(f, ": {bytes} bytes in {time:.2?}")
            }
            Self::CompileFailed { function, tier, why } => write!(f, "{tier} gave up on {function}: {why}"),
            Self::Standalone { name, bytes: Ok(bytes), time } => {
                write!(f, "compiled {name}: {bytes} bytes in {time:.2?}")
            }
            Self::Standalone { name, bytes: Err(why), .. } => write!(f, "gave up on {name}: {why}"),
            Self::StubFailed { why } => write!(f, "gave up on a stub: {why}"),
            Self::Stage { function, name, number: None, time } => {
                write!(f, "{name} on {function}: {time:.2?}")
            }
            Self::Stage { function, name, number: Some(number), time } => {
                write!(f, "pass run {number}, {name} on {function}: {time:.2?}")
            }
            Self::Fault(text) => f.write_str(text),
            Self::Remark { pass, at, text } => write!(f, "{pass} at {at}: {text}"),
            Self::Bailout { function, at, cause, .. } if function.function == at.function => {
                write!(f, "bailout in {at}: {cause}")
            }
            Self::Bailout { function, at, cause, .. } => {
                write!(f, "bailout in {at}, inlined in {function}: {cause}")
            }
            Self::HandedBack { tier, at } => write!(f, "{tier} handed back to the interpreter in {at}"),
            Self::Discarded { function, tier, why, .. } => {
                write!(f, "discarded {tier} code of {function}: {why}")
            }
            Self::Site { at, site, state, why: None } => write!(f, "{site} in {at} is now {state}"),
            Self::Site { at, site, state, why: Some(why) } => {
                write!(f, "{site} in {at} is now {state}: {why}")
            }
            Self::TooManyCases { at, site, shapes } => {
                write!(f, "{site} in {at} has too many cases: {}", shapes.join(", "))
            }
            Self::Widened { at, from, to } => {
                write!(f, "elements in {at} went from {} to {}", describe_form(*from), describe_form(*to))
            }
            Self::Collected(collection) => write!(
                f,
                "{} collection: {} KB to {} KB, {} KB promoted, {} pinned, in {:.2?}",
                if collection.kind == CollectionKind::Minor { "minor" } else { "major" },
                collection.bytes_before / 1024,
                collection.bytes_after / 1024,
                collection.bytes_promoted / 1024,
                collection.pinned,
                collection.pause,
            ),
        }
    }
}
