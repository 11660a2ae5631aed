//! All that a run takes from outside: arguments, the contents of cells, and the results of calls.
//!
//! Each is drawn when a run first needs it, so that the checks that lie ahead can steer the draw. It is then
//! kept, and all other runs on these inputs get the same.

use std::fmt;
use std::hash::BuildHasher;

use patas::layout::cell::{CellKind, ElementsForm};
use patas::layout::{Address, Kinds, Value};
use patas::mir::{Constant, ExternalId, Heap, KindTest, Storage, Type};
use rand::rngs::SmallRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::wishes::{Site, Wish, Wishes};
use crate::describe::{self, FIRST_EXTERNAL, FIRST_GIVEN};
use crate::numbers::{EDGE_DOUBLES, EDGE_INTS};

/// A shape that no module names.
const STRANGE_SHAPE: u64 = 9999;

/// A field of a cell that the run did not allocate. Each abstract heap has bytes of its own, so no input can
/// make two fields overlap that MIR says are apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub cell: Address,
    pub offset: usize,
    pub heap: Heap,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Source {
    Argument(usize),
    /// What is there at the start, or what the call with this number left there.
    Field(Place, Option<usize>),
    CallResult(usize),
    /// What a helper with no effects says when it is asked this.
    Answer(String),
}

/// What sort of thing is to be drawn.
#[derive(Clone, Copy)]
pub enum Sort {
    Value(Type),
    Stored(Storage),
    /// For the guard that wants this one.
    Shape(u64),
    /// For this test, on a cell of this type.
    CellKind(KindTest, Type),
}

/// One input that a node needs.
pub struct Request<'a> {
    pub source: Source,
    pub sort: Sort,
    pub site: Site,
    pub wishes: &'a Wishes,
    pub name: &'a dyn Fn() -> String,
}

/// Which draws are what the checks want. It varies with the seed, so that some runs get to the end, and each
/// guard on the way has a run that fails it.
#[derive(Clone, Copy)]
enum Mood {
    Obedient,
    /// All but the one that comes after this many.
    DefiesAfter(u64),
    Capricious,
}

#[derive(Clone)]
pub struct Inputs {
    seed: u64,
    rng: SmallRng,
    mood: Mood,
    /// How often a number is an extreme one.
    wildness: f64,
    drawn: FxHashMap<Source, u64>,
    story: Vec<String>,
    cells: Vec<Type>,
}

/// The evaluator's form of an external. A shape's is its number.
pub fn external(ty: Type, id: ExternalId) -> u64 {
    u64::from(id.as_u32()) + if ty == Type::Shape { 0 } else { FIRST_EXTERNAL }
}

fn bits_of(constant: Constant) -> u64 {
    match constant {
        Constant::External(ty, id) => external(ty, id),
        _ => constant.bits().expect("only an external has no bits"),
    }
}

impl Inputs {
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            rng: SmallRng::seed_from_u64(seed),
            mood: match seed % 4 {
                0 => Mood::Obedient,
                1 => Mood::DefiesAfter(seed / 4 % 5),
                2 => Mood::DefiesAfter(seed / 4 % 50),
                _ => Mood::Capricious,
            },
            wildness: [0.0, 0.3, 0.9][seed as usize % 3],
            drawn: FxHashMap::default(),
            story: Vec::new(),
            cells: Vec::new(),
        }
    }

    pub fn get(&mut self, request: Request) -> u64 {
        if let Some(&bits) = self.drawn.get(&request.source) {
            return bits;
        }
        let Request { source, sort, site, wishes, name } = request;
        let bits = Draw { inputs: self, wishes, wish: wishes.of(site) }.draw(sort);
        self.story.push(format!("  {} = {}", name(), show(sort, bits)));
        self.drawn.insert(source, bits);
        bits
    }

    /// Whether the call with this number, which may write this place, does.
    pub fn is_changed_by(&self, call: usize, place: Place) -> bool {
        let hash = FxBuildHasher.hash_one((self.seed, call as u64, place.cell, place.offset as u64));
        SmallRng::seed_from_u64(hash).random()
    }
}

impl fmt::Display for Inputs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.story.join("\n"))
    }
}

fn show(sort: Sort, bits: u64) -> String {
    match sort {
        Sort::Shape(_) | Sort::Value(Type::Shape) => format!("#{bits}"),
        Sort::CellKind(..) => format!("{bits:#04x}"),
        Sort::Stored(Storage::BoxedInt32) => describe::word(bits),
        Sort::Stored(storage) => show(Sort::Value(storage.ty()), bits),
        Sort::Value(ty) => describe::word(ty.box_bits(bits).bits()),
    }
}

struct Draw<'a> {
    inputs: &'a mut Inputs,
    wishes: &'a Wishes,
    wish: Wish,
}

impl Draw<'_> {
    fn chance(&mut self, probability: f64) -> bool {
        self.inputs.rng.random_bool(probability)
    }

    fn obeys(&mut self) -> bool {
        match self.inputs.mood {
            Mood::Obedient => true,
            Mood::DefiesAfter(count) => {
                self.inputs.mood = count.checked_sub(1).map_or(Mood::Obedient, Mood::DefiesAfter);
                count > 0
            }
            Mood::Capricious => self.chance(0.75),
        }
    }

    fn is_wild(&mut self) -> bool {
        self.chance(self.inputs.wildness)
    }

    fn pick<T: Copy>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        choices.into_iter().collect::<Vec<_>>().choose(&mut self.inputs.rng).copied()
    }

    fn constant(&mut self, ty: Type) -> Option<u64> {
        let wishes = self.wishes;
        self.pick(wishes.constants.iter().filter(|it| it.ty() == ty).map(|&it| bits_of(it)))
    }

    fn draw(&mut self, sort: Sort) -> u64 {
        match sort {
            Sort::Value(ty) => self.value(ty),
            Sort::Stored(Storage::U8) => self.value(Type::Int32) & 0xFF,
            Sort::Stored(Storage::U16) => self.value(Type::Int32) & 0xFFFF,
            Sort::Stored(Storage::Count) => u64::from(self.int().unsigned_abs().min(i32::MAX as u32)),
            Sort::Stored(Storage::BoxedInt32) => Value::int32(self.int()).bits(),
            Sort::Stored(storage) => self.value(storage.ty()),
            Sort::Shape(wanted) if self.obeys() => wanted,
            Sort::Shape(wanted) => {
                self.constant(Type::Shape).filter(|&it| it != wanted).unwrap_or(STRANGE_SHAPE)
            }
            Sort::CellKind(test, ty) => self.cell_kind(test, ty).0.into(),
        }
    }

    fn value(&mut self, ty: Type) -> u64 {
        let can_be = |it: &Constant| it.ty() == ty || (ty == Type::Boxed && !it.ty().kinds().is_empty());
        let identities: Vec<_> = self.wish.identities.iter().copied().filter(can_be).collect();
        if let Some(constant) = self.pick(identities).filter(|_| self.obeys() && self.chance(0.8)) {
            let bits = bits_of(constant);
            return if ty == Type::Boxed { constant.ty().box_bits(bits).bits() } else { bits };
        }
        match ty {
            Type::Boxed => self.boxed().bits(),
            Type::Int32 => u64::from(self.int() as u32),
            Type::Float64 => self.double().to_bits(),
            Type::Bool => self.chance(0.5).into(),
            Type::Shape => self.constant(ty).filter(|_| self.chance(0.7)).unwrap_or(STRANGE_SHAPE),
            Type::Object | Type::String | Type::Cell | Type::Pointer => self.cell(ty),
        }
    }

    /// Small, so that loops end and indexes fit; or an edge; or next to one of the module's own constants.
    fn int(&mut self) -> i32 {
        if !self.is_wild() {
            return self.inputs.rng.random_range(-1..6);
        }
        match self.constant(Type::Int32).filter(|_| self.chance(0.2)) {
            Some(bits) => (bits as i32).wrapping_add(self.inputs.rng.random_range(-1..=1)),
            None if self.chance(0.15) => self.inputs.rng.random(),
            None if self.chance(0.15) => 0,
            None => self.pick(EDGE_INTS).unwrap_or_default(),
        }
    }

    fn double(&mut self) -> f64 {
        if self.is_wild() {
            self.pick(EDGE_DOUBLES).unwrap_or_default()
        } else if self.chance(0.5) {
            self.inputs.rng.random_range(-10.0..10.0)
        } else {
            self.int().into()
        }
    }

    fn boxed(&mut self) -> Value {
        let wanted = self.wanted_kinds();
        let kinds = if wanted == Kinds::ANY || self.obeys() { wanted } else { wanted.complement() };
        let mut types =
            [Type::Int32, Type::Float64, Type::Bool, Type::Object, Type::String, Type::Cell].to_vec();
        types.retain(|ty| kinds.intersects(ty.kinds()));
        let immediate = self.pick(kinds.immediates()).filter(|_| types.is_empty() || self.chance(0.2));
        if let Some(immediate) = immediate {
            return Value::immediate(immediate);
        }
        let ty = self.pick(types).unwrap_or(Type::Int32);
        ty.box_bits(self.value(ty))
    }

    /// Kinds that pass one of the tests ahead, and as many of the others as they can.
    fn wanted_kinds(&mut self) -> Kinds {
        let mut tests = self.wish.kinds.clone();
        if tests.is_empty() && self.chance(0.7) {
            tests.clone_from(&self.wishes.general.kinds);
        }
        tests.shuffle(&mut self.inputs.rng);
        tests
            .into_iter()
            .fold(Kinds::ANY, |kinds, test| if kinds.intersects(test) { kinds & test } else { kinds })
    }

    /// A new cell, or now and then one that the run can reach in another way.
    fn cell(&mut self, ty: Type) -> Address {
        let given = (FIRST_GIVEN..).zip(&self.inputs.cells).filter(|&(_, &it)| it == ty);
        let mut known: Vec<_> = given.map(|(address, _)| address).collect();
        known.extend(self.constant(ty).filter(|&address| address != 0));
        self.pick(known).filter(|_| self.chance(0.3)).unwrap_or_else(|| {
            self.inputs.cells.push(ty);
            FIRST_GIVEN + self.inputs.cells.len() as Address - 1
        })
    }

    fn cell_kind(&mut self, test: KindTest, ty: Type) -> CellKind {
        let mut kinds = match ty {
            Type::Object => vec![CellKind::OBJECT, CellKind::CLOSURE],
            Type::String => (0..16).map(|form| CellKind(CellKind::FIRST_STRING.0 | form)).collect(),
            _ => (0..16).map(|form| ElementsForm::from_bits_retain(form).kind()).collect(),
        };
        kinds.extend((test.mask == u8::MAX).then_some(CellKind(test.expected)));
        // The first test draws the kind for all that follow.
        let mut others = self.wishes.cell_kinds.clone();
        others.retain(|&other| other != test);
        others.shuffle(&mut self.inputs.rng);
        let outcomes: Vec<_> = [test].into_iter().chain(others).map(|test| (test, self.obeys())).collect();
        for (test, passes) in outcomes {
            if kinds.iter().any(|&kind| test.accepts(kind) == passes) {
                kinds.retain(|&kind| test.accepts(kind) == passes);
            }
        }
        self.pick(kinds).unwrap_or(CellKind::OBJECT)
    }
}
