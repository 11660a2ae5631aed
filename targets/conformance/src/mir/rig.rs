//! Compiles modules, and has their code do in the driver what the evaluator does in a [`World`].

use std::rc::Rc;

use patas_backend::{Compiled, Conventions, ExitRecord, Options, compile};
use patas_layout::cell::MAX_INLINE_WORDS;
use patas_layout::context::{Context, Routine};
use patas_layout::{Address, Value, WORD};
use patas_lir::{Location, SavedRegisters};
use patas_mir::eval::{self, Outcome};
use patas_mir::{Convention, Module, Reason, Type};
use strum::VariantArray;

use super::routines::{door, write_door, write_entry, write_routine};
use super::world::{self, CALL, CARDS, World};
use crate::code::{abridged, assemble};
use crate::driver::{Batch, CFunction, Case, DATA_WORDS, Driver, Observed, changes};
use crate::edges::RUBBISH;
use crate::kit::catch_panic;
use crate::{Checked, Kit};

const OPTIONS: Options =
    Options { verify: true, profiled: false, listings: false, collect_arguments: Some(&world::COLLECT) };

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Returned(Value),
    Exited(Reason, Vec<Value>),
}

pub(crate) struct Loaded {
    pub module: Rc<Module>,
    pub compiled: Compiled,
    pub start: Address,
}

impl Loaded {
    pub fn entry(&self) -> Address {
        self.start + u64::from(self.compiled.entry)
    }

    fn offset_of(&self, address: Address) -> Option<u32> {
        let offset = address.checked_sub(self.start)?;
        (offset < self.compiled.bytes.len() as u64).then_some(offset as u32)
    }
}

pub(crate) struct Rig<'a> {
    kit: &'a Kit,
    pub batch: Batch<'a>,
    pub world: World,
    entry: Address,
    loaded: Option<Rc<Loaded>>,
    /// Whether NaNs that differ in sign count as equal, as the result of arithmetic on two of them may.
    pub any_nan_will_do: bool,
}

impl<'a> Rig<'a> {
    pub fn new(kit: &'a Kit, driver: &'a Driver) -> Result<Self, String> {
        let (backend, mut batch, mut world) = (&*kit.backend, Batch::new(driver), World::new(driver.data));
        for &function in CFunction::VARIANTS {
            batch.install_at(door(function), &assemble(backend, |asm| write_door(asm, function))?.bytes);
        }
        for routine in Routine::ALL {
            let code = assemble(backend, |asm| write_routine(asm, routine))?;
            *world.context(routine.offset()) = batch.install(&code.bytes);
        }
        let entry = batch.install(&assemble(backend, write_entry)?.bytes);
        Ok(Self { kit, batch, world, entry, loaded: None, any_nan_will_do: false })
    }

    pub fn conventions(&self) -> &'a Conventions {
        self.kit.backend.conventions()
    }

    /// Compiles the module, which becomes the one that is run.
    pub fn load(&mut self, module: Module) -> Result<Rc<Loaded>, String> {
        module.graph.verify().unwrap_or_else(|error| panic!("{error}\n{module}"));
        let compiled = generate(self.kit, &module, OPTIONS)
            .map_err(|error| format!("{error}\n{}", abridged(&module.to_string())))?;
        let start = self.batch.install(&compiled.bytes);
        let loaded = Rc::new(Loaded { module: Rc::new(module), compiled, start });
        (self.world.module, self.loaded) = (Some(loaded.module.clone()), Some(loaded.clone()));
        Ok(loaded)
    }

    fn loaded(&self) -> Rc<Loaded> {
        self.loaded.clone().expect("a module is loaded")
    }

    /// What the evaluator makes of the loaded module, and the world that it leaves.
    pub fn evaluate(&self, parameters: &[u64]) -> (Ending, World) {
        let mut world = self.world.clone();
        let ending = match eval::run(&self.loaded().module.graph, parameters, &mut world, 100_000) {
            Outcome::Returned(value) => Ending::Returned(value),
            Outcome::Exited { reason, frames } => Ending::Exited(
                reason,
                frames.iter().flat_map(|frame| &frame.registers).map(|&(_, value)| value).collect(),
            ),
            Outcome::Stuck => panic!("the evaluator is stuck"),
        };
        (ending, world)
    }

    /// Adds a case that calls the loaded code with these words in the stub registers.
    pub fn expect(&mut self, stub_registers: [u64; 4], inputs: &[Value], ending: Ending, after: World) {
        let (loaded, watched) = (self.loaded(), DATA_WORDS.min(after.words_in_use() + MAX_INLINE_WORDS));
        let changes = changes(&self.world.words[CARDS..watched], &after.words[CARDS..watched]);
        self.world.words[CALL] = loaded.entry();
        self.world.words[CALL + 1..][..stub_registers.len()].copy_from_slice(&stub_registers);
        let (kit, inputs, any_nan_will_do) = (self.kit, inputs.to_vec(), self.any_nan_will_do);
        let case = Run { kit, loaded, inputs, ending, changes, any_nan_will_do };
        self.batch.call(self.entry, &self.world.words[..watched], case);
    }

    /// Adds a case that runs the loaded module on a frame of these values, and gives how it must end.
    pub fn check(&mut self, frame: &[Value]) -> Ending {
        let (module, bits) = (&self.loaded().module, Vec::from_iter(frame.iter().map(|value| value.bits())));
        let parameters = match &module.graph.convention {
            Convention::Replacement(registers) => {
                registers.iter().map(|register| bits[register.index()]).collect()
            }
            _ => world::parameters(module, bits[0] & Value::PAYLOAD_MASK, &bits[1..]),
        };
        self.world.write_frame(&bits);
        let (ending, after) = self.evaluate(&parameters);
        self.expect([RUBBISH; 4], frame, ending.clone(), after);
        ending
    }

    /// [`check`](Self::check), for a function that ignores its callee, receiver and extra value.
    pub fn check_arguments(&mut self, arguments: &[Value]) -> Ending {
        self.check(&[&[Type::Object.box_bits(0x1230), Value::int32(-7), Value::HOLE], arguments].concat())
    }
}

/// Stubs are the backend's own work, whatever compiles the functions.
fn generate(kit: &Kit, module: &Module, options: Options) -> Result<Compiled, String> {
    catch_panic(|| {
        let compiled = match &kit.code_generator {
            Some(generator) if module.graph.convention != Convention::Stub => generator(module, options),
            _ => compile(module, &*kit.backend, options),
        };
        compiled.map_err(|error| error.to_string())
    })
}

struct Run<'a> {
    kit: &'a Kit,
    loaded: Rc<Loaded>,
    inputs: Vec<Value>,
    ending: Ending,
    /// Counting from the cards.
    changes: Vec<(usize, u64)>,
    any_nan_will_do: bool,
}

impl Run<'_> {
    fn exit(&self, return_address: Address, stack: &[u64]) -> Result<Ending, String> {
        let exit = self.loaded.offset_of(return_address).and_then(|at| self.loaded.compiled.exit_at(at));
        let exit = exit.ok_or_else(|| format!("it left from {return_address:#x}, where there is no exit"))?;
        let saved = SavedRegisters(*stack.first_chunk().ok_or("the exit's frame pointer is wrong")?);
        // Room for any slot that a record could name, since a wrong one may lie outside the frame.
        let margin = vec![RUBBISH; exit_depth(exit) / WORD + 1];
        let copy = [&margin, stack, &margin].concat();
        let frame_pointer = copy[margin.len() + stack.len()..].as_ptr().expose_provenance() as Address;
        // SAFETY: the copy reaches past every slot of the record, on both sides of that frame pointer.
        let inputs = unsafe { exit.read_inputs(&saved, frame_pointer) };
        Ok(Ending::Exited(exit.reason, inputs.into_iter().map(|(bits, ty)| ty.box_bits(bits)).collect()))
    }

    fn judge_memory(&self, observed: &Observed) -> Checked {
        if observed.changes.iter().any(|&(index, _)| index == Context::TOP_OFFSET / WORD) {
            return Err("it moved the top of the register stack".into());
        }
        let in_heap = |&(index, word): &(usize, u64)| Some((index.checked_sub(CARDS)?, word));
        let actual: Vec<_> = observed.changes.iter().filter_map(in_heap).collect();
        if actual == self.changes {
            return Ok(());
        }
        let only_in = |these: &[(usize, u64)], those: &[(usize, u64)]| -> Vec<_> {
            these.iter().filter(|change| !those.contains(change)).copied().collect()
        };
        let (missing, stray) = (only_in(&self.changes, &actual), only_in(&actual, &self.changes));
        Err(format!("it should have written the heap's words {missing:#x?}, and wrote {stray:#x?}"))
    }
}

/// How many bytes from the frame pointer the record's furthest slot is.
fn exit_depth(exit: &ExitRecord) -> usize {
    let depth = |(location, _): &(Location, Type)| match location {
        Location::Slot(offset) => offset.unsigned_abs() as usize,
        _ => 0,
    };
    exit.values.iter().map(depth).max().unwrap_or(0)
}

impl Case for Run<'_> {
    fn judge(&self, observed: &Observed) -> Checked {
        let actual = match observed.exit {
            Some(return_address) => self.exit(return_address, &observed.stack)?,
            None => Ending::Returned(Value::from_bits(observed.result)),
        };
        let is_nan = |ending: &Ending| match ending {
            Ending::Returned(value) => value.as_double().is_some_and(f64::is_nan),
            Ending::Exited(..) => false,
        };
        if actual != self.ending && !(self.any_nan_will_do && is_nan(&actual) && is_nan(&self.ending)) {
            return Err(format!("expected {:?}\n but got {actual:?} ({:#x})", self.ending, observed.result));
        }
        for call in &observed.calls {
            let offsets = call.map(|address| self.loaded.offset_of(address));
            let is_recorded = offsets.iter().flatten().any(|&at| self.loaded.compiled.call_at(at).is_some());
            if let (Some(offset), false) = (offsets[0], is_recorded) {
                return Err(format!("the call that returns to {offset:#x} is not in the table of calls"));
            }
        }
        self.judge_memory(observed)
    }

    fn describe(&self) -> String {
        let listed = generate(self.kit, &self.loaded.module, Options { listings: true, ..OPTIONS });
        let listings = listed.ok().and_then(|compiled| compiled.listings).unwrap_or_default();
        let texts = [self.loaded.module.to_string(), listings.allocated, listings.assembly];
        format!("on {:?}\n{}", self.inputs, texts.map(|text| abridged(&text)).join("\n"))
    }
}
