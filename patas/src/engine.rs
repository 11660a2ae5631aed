//! A runtime that is ready to run programs.

use std::io::Write;
use std::sync::Arc;

use patas_vm::{Event, Interrupter, Language, Location, Report, Source, Standing, Thrown, Value, Vm, Work};

use crate::Builder;

/// One runtime with one language and one set of globals. It stays on the thread that made it.
///
/// [`Builder::build`] makes one. An error in a program comes back as a [`Report`], and the engine can go on.
///
/// ```
/// use patas::{Builder, CapturedOutput, Source};
///
/// let mut engine = Builder::standard().build(&patas::js::JavaScript)?;
/// let output = CapturedOutput::default();
/// engine.set_output(output.clone());
/// let report = engine.run(Source::new("a.js", "var x = 6; throw new RangeError('too far');")).unwrap_err();
/// assert_eq!(report.message, "RangeError: too far");
/// engine.run(Source::new("b.js", "print(x * 7);"))?;
/// assert_eq!(output.take(), "42\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Engine {
    pub(crate) vm: Box<Vm>,
    pub(crate) builder: Builder,
}

/// Where one function has got to.
#[derive(Clone, Debug)]
pub struct FunctionSummary {
    /// Its name, and its place in its source.
    pub location: Location,
    /// The best tier that has code for it.
    pub tier: &'static str,
    /// How many calls and loop iterations it has run unoptimised.
    pub ticks: u64,
}

impl Engine {
    /// Runs a program. Later ones see its globals.
    pub fn run(&mut self, source: Arc<Source>) -> Result<(), Report> {
        let result = execute(&mut self.vm, source);
        self.conclude(result).map(drop)
    }

    /// Runs a program, and gives its result as a person would like to read it.
    pub fn evaluate(&mut self, source: Arc<Source>) -> Result<String, Report> {
        let vm = &mut *self.vm;
        let result = execute(vm, source).and_then(|result| vm.language().display(vm, result));
        self.conclude(result)
    }

    /// What stops this engine's programs, from any thread or after a time. A program cannot catch that: its run
    /// ends with a [`Report`], and the engine can go on.
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// use patas::{Builder, Source};
    ///
    /// let mut engine = Builder::standard().build(&patas::js::JavaScript)?;
    /// let timer = engine.interrupter().after(Duration::from_millis(20))?;
    /// let report = engine.run(Source::new("spin.js", "for (;;) try { for (;;); } catch {}")).unwrap_err();
    /// assert!(report.message.starts_with("timed out"));
    /// drop(timer);
    /// assert_eq!(engine.evaluate(Source::new("sum.js", "1 + 2"))?, "3");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn interrupter(&self) -> Interrupter {
        self.vm.interrupter()
    }

    /// Sends what programs print to `output`, instead of to standard output.
    pub fn set_output(&mut self, output: impl Write + 'static) {
        self.vm.output = Box::new(output);
    }

    /// Sends every event from now on to `listener`.
    ///
    /// ```
    /// use patas::{Builder, Event, Options, Source};
    ///
    /// // Otherwise the program might end before the helper thread has compiled it.
    /// let options = Options { main_thread: true, ..Options::default() };
    /// let mut engine = Builder::standard().options(options).build(&patas::js::JavaScript)?;
    /// let (sender, tiers) = std::sync::mpsc::channel();
    /// engine.listen(move |event| {
    ///     if let Event::Compiled { tier, .. } = event {
    ///         _ = sender.send(*tier);
    ///     }
    /// });
    /// engine.run(Source::new("loop.js", "for (var i = 0; i < 100000; i++);"))?;
    /// assert_eq!(tiers.try_iter().take(2).collect::<Vec<_>>(), ["baseline", "warp"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn listen(&mut self, listener: impl FnMut(&Event) + 'static) {
        self.vm.listen(Box::new(listener));
    }

    /// The runtime itself, for tools that need more than the methods here.
    ///
    /// # Safety
    /// Its values are plain pointers into the heap. The caller must follow the rules of [`crate::heap`] for
    /// them, and must not use one after the engine is dropped.
    pub unsafe fn vm(&mut self) -> &mut Vm {
        &mut self.vm
    }

    /// Lets `action` use the runtime, and reports what it throws as [`run`](Self::run) does.
    ///
    /// # Safety
    /// As for [`vm`](Self::vm).
    pub unsafe fn enter<T>(
        &mut self,
        action: impl FnOnce(&mut Vm) -> patas_vm::Result<T>,
    ) -> Result<T, Report> {
        let result = action(&mut self.vm);
        self.conclude(result)
    }

    /// The one that it was built with.
    pub fn language(&self) -> &'static dyn Language {
        self.vm.language()
    }

    /// The functions that have run and have not been collected, in the order of their sources.
    pub fn functions(&mut self) -> Vec<FunctionSummary> {
        let mut summaries = Vec::new();
        for function in self.vm.guest_functions() {
            let Some(body) = function.body() else { continue };
            // A function's count is brought up to date only when its budget ends.
            self.vm.expire_budget(function);
            let Standing { best_tier, ticks } = body.standing();
            summaries.push(FunctionSummary {
                location: function.location(),
                tier: self.vm.tier(best_tier).name(),
                ticks,
            });
        }
        summaries
    }

    /// An interrupt outranks any outcome. A program goes on past a fault in the engine, but under `verify` it has
    /// not succeeded.
    fn conclude<T>(&mut self, result: patas_vm::Result<T>) -> Result<T, Report> {
        let stack = if result.is_err() { self.vm.thrown_at() } else { Vec::new() };
        let result = result.map_err(|Thrown| self.take_report());
        let fault = self.vm.take_fault().filter(|_| self.vm.options.verify);
        match (self.vm.take_interrupt(), fault) {
            (Some(cause), _) => Err(Report { message: cause.to_string(), stack, ..Report::default() }),
            (_, Some(fault)) => {
                Err(Report { message: format!("verification failed: {fault}"), ..Report::default() })
            }
            _ => result,
        }
    }

    /// Catches the pending exception.
    pub(crate) fn take_report(&mut self) -> Report {
        let exception = self.vm.take_exception();
        self.vm.language().report(&mut self.vm, exception)
    }
}

fn execute(vm: &mut Vm, source: Arc<Source>) -> patas_vm::Result<Value> {
    let program = vm.working(Work::COMPILING, |vm| vm.language().load(vm, source))?;
    let padding = vm.conventions.padding;
    let result = vm.call(program, padding, padding, &[])?;
    vm.language().run_jobs(vm)?;
    Ok(result)
}
