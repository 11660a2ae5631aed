//! The heap that the toy interpreter shares with the evaluator, and the world outside the program.

use std::fmt;

use patas::layout::cell::{self, CellKind, ElementsForm};
use patas::layout::{Address, Tag, Value, WORD};
use patas::mir::eval::{self, Machine, Stop};
use patas::mir::{Barrier, Exits, ExternalId, Graph, Node, Op, Reason};
use rand::Rng;
use rand::rngs::SmallRng;

use super::expressions;
use super::program::{External, NIL, PARAMETERS, Program};
use crate::cells::{self, Cells, FIRST_ALLOCATED};
use crate::describe::Describer;

const CAPACITY: usize = 6;
const FUEL: usize = 500;

#[derive(Clone)]
pub struct World<'a> {
    pub program: &'a Program,
    /// The callee, the receiver, the extra value and the arguments of the first function, all boxed.
    pub arguments: Vec<Value>,
    /// How many more instructions the interpreter may run.
    pub fuel: usize,
    pub exits_passed: usize,
    /// The one of those exits that is taken by force.
    pub forced: Option<usize>,
    cells: Cells,
    describer: Describer,
    log: Vec<String>,
    escapes: i32,
}

impl External {
    pub fn id(self) -> ExternalId {
        ExternalId::from_u32(self as u32)
    }

    pub fn address(self) -> Address {
        FIRST_ALLOCATED + self as Address
    }

    pub fn object(self) -> Value {
        Value::tagged(Tag::Object, self.address())
    }
}

impl<'a> World<'a> {
    pub fn new(program: &'a Program, rng: &mut SmallRng) -> Self {
        let wildness = rng.random_range(0.0..0.3);
        // With the other object as the receiver, both object registers start out the same.
        let receiver = if rng.random() { External::GlobalObject } else { External::OtherObject };
        let mut arguments = vec![External::GlobalClosure.object(), receiver.object(), NIL];
        arguments.extend((0..PARAMETERS).map(|_| expressions::value(rng, wildness)));
        let mut world = Self {
            program,
            arguments,
            fuel: FUEL,
            exits_passed: 0,
            forced: None,
            cells: Cells::default(),
            describer: Describer::new(program.integers),
            log: Vec::new(),
            escapes: 0,
        };
        world.make_globals(rng, wildness);
        world.describer.met = (FIRST_ALLOCATED..=External::GlobalClosure.address()).collect();
        world
    }

    fn make_globals(&mut self, rng: &mut SmallRng, wildness: f64) {
        self.cells.allocate(ElementsForm::INT32.kind(), 0, &[0]);
        for link in [External::OtherObject, External::GlobalObject] {
            self.new_object(
                expressions::shape(rng),
                [(); 2].map(|()| expressions::value(rng, wildness)),
                link.object(),
            );
        }
        self.new_array(ElementsForm::TAGGED, &[(); CAPACITY].map(|()| expressions::value(rng, wildness)));
        self.set_tag(
            External::GlobalElements.address(),
            rng.random_range(0..=4 * CAPACITY).min(CAPACITY) as u32,
        );
        // It is its own parent, so that no depth is too great.
        let environment = External::GlobalEnvironment.address();
        self.new_environment(environment, [(); 2].map(|()| expressions::value(rng, wildness)));
        self.new_closure(environment);
    }

    pub fn entry_parameters(&self) -> Vec<u64> {
        let boxed = self.arguments[1..].iter().map(|value| value.bits());
        [External::GlobalClosure.address()].into_iter().chain(boxed).collect()
    }

    pub fn new_object(&mut self, shape: External, [first, second]: [Value; 2], link: Value) -> Value {
        let words = [0, External::NoElements.address(), first.bits(), second.bits(), link.bits()];
        Value::tagged(Tag::Object, self.cells.allocate(CellKind::OBJECT, shape as u32, &words))
    }

    pub fn new_array(&mut self, form: ElementsForm, values: &[Value]) -> Value {
        let words: Vec<_> =
            [values.len() as u64].into_iter().chain(values.iter().map(|it| it.bits())).collect();
        let elements = self.cells.allocate(form.kind(), values.len() as u32, &words);
        Value::tagged(
            Tag::Object,
            self.cells.allocate(CellKind::OBJECT, External::ArrayShape as u32, &[0, elements]),
        )
    }

    pub fn new_environment(&mut self, parent: Address, [first, second]: [Value; 2]) -> Value {
        let words = [parent, first.bits(), second.bits()];
        Value::tagged(Tag::Cell, self.cells.allocate(CellKind::ENVIRONMENT, 2, &words))
    }

    pub fn new_closure(&mut self, environment: Address) -> Value {
        // A call names its function itself, so any cell will do for the closure's.
        let words = [0, External::NoElements.address(), External::NoElements.address(), environment];
        Value::tagged(
            Tag::Object,
            self.cells.allocate(CellKind::CLOSURE, External::ClosureShape as u32, &words),
        )
    }

    /// A word of a cell. Only wrongly optimised code can lead to one that is not there.
    pub fn word(&mut self, cell: u64, offset: usize) -> Option<&mut u64> {
        self.cells.words_mut(cells::address_in(cell))?.get_mut(offset / WORD)
    }

    pub fn header(&self, cell: u64) -> Option<(CellKind, u32)> {
        self.cells.words(cells::address_in(cell)).map(|words| (cells::kind_of(words), words[0] as u32))
    }

    pub fn set_tag(&mut self, cell: u64, tag: u32) -> Option<()> {
        self.cells.write(cells::address_in(cell), cell::TAG_OFFSET, 4, tag.into())
    }

    /// Notes all that the outside can now see. It then changes something in each object and environment among
    /// that, shortens the global array, and now and then reshapes the global object.
    pub fn escape(&mut self, value: Value) {
        self.report("escape", value);
        self.escapes += 1;
        for &address in &self.describer.met {
            let Some(words) = self.cells.words_mut(address) else { continue };
            let offset = match cells::kind_of(words) {
                CellKind::OBJECT => cell::object::INLINE_OFFSET,
                CellKind::ENVIRONMENT => cell::environment::VALUES_OFFSET,
                _ => continue,
            };
            if let Some(word) = words.get_mut(offset / WORD) {
                *word = Value::int32(self.escapes).bits();
            }
        }
        self.set_tag(External::GlobalElements.address(), CAPACITY as u32 - self.escapes as u32 % 3);
        if self.escapes % 4 == 0 {
            let shape = if self.escapes % 8 == 0 { External::Straight } else { External::Crossed };
            self.set_tag(External::GlobalObject.address(), shape as u32);
        }
    }

    /// All that the program has shown, up to its `result`.
    pub fn finish(&mut self, result: Value) -> String {
        self.report("return", result);
        self.log.join("\n") + "\n"
    }

    fn report(&mut self, event: &str, value: Value) {
        self.log.push(format!("{event} {}", self.describer.word(value.bits())));
        self.log.extend(self.describer.contents(&self.cells));
    }

    fn pass_exit(&mut self) -> eval::Result<()> {
        self.exits_passed += 1;
        if self.forced == Some(self.exits_passed - 1) { Err(Stop::Exit(Reason::Interrupt)) } else { Ok(()) }
    }
}

impl fmt::Display for World<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut describer = self.describer.clone();
        writeln!(f, "  the parameters are {}", describer.list(&self.entry_parameters()))?;
        f.write_str(&describer.contents(&self.cells).join("\n"))
    }
}

impl Machine for World<'_> {
    fn step(&mut self, graph: &Graph, node: Node, operands: &[u64]) -> eval::Result<u64> {
        let op = graph.op(node);
        if matches!(op.effects().exits, Exits::ToCheck | Exits::ToConvert) {
            self.pass_exit()?;
        }
        if matches!(op, Op::LoadAt(_) | Op::StoreAt(..)) && (operands[1] as i32) < 0 {
            return Err(Stop::Unsupported);
        }
        let result = eval::evaluate(op, operands, self)?;
        // An escape has no result to hand over, so it can exit afterwards as if its code had been invalidated.
        if op == Op::Call {
            self.pass_exit()?;
        }
        Ok(result)
    }

    fn external(&mut self, id: ExternalId) -> eval::Result<u64> {
        let is_shape = id >= External::Straight.id();
        Ok(u64::from(id.as_u32()) + if is_shape { 0 } else { FIRST_ALLOCATED })
    }

    fn read(&mut self, cell: Address, offset: usize, size: usize) -> eval::Result<u64> {
        self.cells.read(cell, offset, size).ok_or(Stop::Unsupported)
    }

    fn write(
        &mut self,
        cell: Address,
        offset: usize,
        size: usize,
        bits: u64,
        _: Barrier,
    ) -> eval::Result<()> {
        self.cells.write(cell, offset, size, bits).ok_or(Stop::Unsupported)
    }

    fn allocate(&mut self, kind: CellKind, tag: u32, words: &[u64]) -> eval::Result<Address> {
        Ok(self.cells.allocate(kind, tag, words))
    }

    fn call(&mut self, op: Op, operands: &[u64]) -> eval::Result<u64> {
        let mut values: Vec<_> = operands.iter().map(|&bits| Value::from_bits(bits)).collect();
        match op {
            Op::Call => self.escape(values[3]),
            Op::CallKnown(function, _) => {
                values[0] = Value::tagged(Tag::Object, operands[0]);
                let result = World::call(self, function.as_u32() as usize, &values);
                return result.map(Value::bits).ok_or(Stop::Unsupported);
            }
            _ => {}
        }
        Ok(NIL.bits())
    }
}
