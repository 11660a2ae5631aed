//! Engines and graphs for the tests.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::{Result, anyhow, bail, ensure};
use exercises::given::toy::{NIL, Toy};
use patas::bytecode::{Assembler, Declaration, Position};
use patas::mir::{Cfg, Graph, Loops, Module, Node};
use patas::vm::{Root, Thrown, Vm};
use patas::{Builder, Engine, Event, Options, Pass, Pipeline, Source, Value, passes};

pub const TIERS: [&str; 3] = ["interpreter", "baseline", "warp"];

/// It compiles on the main thread, so that every run is the same.
pub fn javascript() -> Result<Engine> {
    let builder = Builder::standard().options(Options { main_thread: true, ..Options::default() });
    Ok(builder.build(builder.language_for("js")?)?)
}

pub fn evaluate(engine: &mut Engine, file: &str, text: &str) -> Result<String> {
    engine.evaluate(Source::new(file, text)).map_err(|report| anyhow!("running {file}: {}", report.message))
}

/// The engine's events from now on.
pub fn record(engine: &mut Engine) -> Rc<RefCell<Vec<Event>>> {
    let events = Rc::new(RefCell::new(Vec::new()));
    let sink = events.clone();
    engine.listen(move |event| sink.borrow_mut().push(event.clone()));
    events
}

pub fn is_bailout(event: &Event) -> bool {
    matches!(event, Event::Bailout { .. })
}

pub fn vm_of(engine: &mut Engine) -> &mut Vm {
    // SAFETY: the tests root each value that they keep outside a local, and use none after its engine.
    unsafe { engine.vm() }
}

/// Catches the exception, if there is one.
pub fn caught<T>(vm: &mut Vm, result: Result<T, Thrown>) -> Result<T> {
    result.map_err(|Thrown| {
        let exception = vm.take_exception();
        anyhow!(vm.language().report(vm, exception).message)
    })
}

/// One function of the toy language, in an engine whose best tier is `tier`.
pub struct ToyFunction {
    closure: Root,
    pub engine: Engine,
    pub listing: String,
    tier: &'static str,
}

impl ToyFunction {
    pub fn new(
        toy: &'static Toy,
        tier: &'static str,
        parameters: u16,
        write: fn(&mut Assembler),
    ) -> Result<Self> {
        let mut asm = Assembler::new(parameters, false, NIL)?;
        write(&mut asm);
        let bytecode = asm.finish(&[])?;
        let listing = bytecode.print("function", toy as &dyn patas::Language);
        bytecode.verify().map_err(|error| anyhow!("the bytecode does not verify: {error}\n\n{listing}"))?;

        let builder = Builder::standard().options(Options { eager: true, ..Options::default() });
        let mut engine = builder.only_tiers(&["interpreter", tier])?.build(toy)?;
        let vm = vm_of(&mut engine);
        let declaration = Declaration::new("function", Position(0)..Position(0), parameters, 0);
        let closure = vm.load_bytecode(Source::new("toy", ""), vec![bytecode], declaration);
        Ok(Self { closure: Root::new(&vm.heap, closure), engine, listing, tier })
    }

    pub fn call(&mut self, arguments: &[Value]) -> Result<Value> {
        let vm = vm_of(&mut self.engine);
        let result = vm.call(self.closure.get(), NIL, NIL, arguments);
        caught(vm, result)
    }

    /// Proves that calls now run in the tier. Given no numbers, its code either bails out or reaches a site
    /// that names it.
    pub fn expect_its_tier(&mut self) -> Result<()> {
        let (tier, events) = (self.tier, record(&mut self.engine));
        let Err(error) = self.call(&[Value::TRUE; 2]) else { bail!("{tier} took `true` for a number") };
        let ran = error.to_string().ends_with(tier) || events.borrow().iter().any(is_bailout);
        ensure!(ran, "the function should be running in {tier} by now, but is not\n\n{}", self.listing);
        Ok(())
    }
}

/// The reachable nodes, each with the number of loops around it.
pub fn nodes_with_depth(graph: &Graph) -> Vec<(Node, usize)> {
    let cfg = Cfg::new(graph);
    let loops = Loops::new(&cfg);
    let of_block = |&block| {
        let depth = loops.around(block).count();
        graph.blocks[block].nodes.iter().map(move |&node| (node, depth))
    };
    cfg.order().iter().flat_map(of_block).collect()
}

/// MIR text after one pass, which has been checked against the reference evaluator.
pub fn checked_run(pass: &(impl Pass + Clone + 'static), mir: &str) -> Result<Module> {
    patas_testing::check_mir(pass.clone(), mir)?;
    let mut module = Module::parse(mir)?;
    Pipeline::new().then(pass.clone()).run(&mut module, passes::Options::default())?;
    Ok(module)
}
