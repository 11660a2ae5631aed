//! The nodes that need no address: they are answered from a virtual cell's words.

use patas_layout::WORD;
use patas_layout::cell::CellKind;
use patas_mir::{Condition, Constant, Field, Node, Op, Reason, Storage, Type};
use smallvec::SmallVec;

use super::cells::{CellId, Form, Reference, Value, Word};
use super::fates::{Fate, Need};
use super::walk::{Path, Walk};
use crate::analysis::whole_word;
use crate::edit;

pub(super) enum Answer {
    /// The node has nothing left to do.
    Done,
    Is(Value),
    Becomes(Op, SmallVec<[Node; 2]>),
}

impl Answer {
    fn bool(holds: bool) -> Self {
        Self::Becomes(Op::Const(Constant::Bool(holds)), SmallVec::new())
    }

    fn guard(guard: Op, passes: bool, value: Value) -> Self {
        let fails = || Op::Bail(guard.reason().expect("a guard has a reason"));
        if passes { Self::Is(value) } else { Self::Becomes(fails(), SmallVec::new()) }
    }
}

impl Walk<'_> {
    /// `None` if the node must run as it is, on cells that exist.
    pub(super) fn answer(&mut self, path: &mut Path, node: Node, operands: &[Value]) -> Option<Answer> {
        let op = self.graph.op(node);
        match op {
            Op::Allocate(kind, ty) => return self.hold_back(path, node, kind, ty, operands),
            // No other value can be a cell that has not escaped.
            Op::Same | Op::GuardSame(_) if operands.iter().any(|&it| path.cells.as_virtual(it).is_some()) => {
                let same = operands[0] == operands[1];
                return Some(if op == Op::Same {
                    Answer::bool(same)
                } else {
                    Answer::guard(op, same, operands[0])
                });
            }
            _ => {}
        }
        let (&value, cell) = (operands.first()?, path.cells.as_virtual(operands[0])?.cell);
        if self.pinned.contains(self.graph.operands(node)[0]) || matches!(op, Op::Assume(_)) {
            self.pinned.insert(node);
        }
        Some(match op {
            Op::Box(_) => Answer::Is(Value::Cell(Reference { cell, boxed: true })),
            Op::Observed(_) | Op::Assume(Type::Boxed) => Answer::Is(value),
            Op::Assume(ty) if ty == cell.ty => Answer::Is(Value::address_of(cell)),
            Op::Unbox(ty) => Answer::guard(op, ty == cell.ty, Value::address_of(cell)),

            Op::HasKind(kinds) => Answer::bool(kinds.contains(cell.ty.kinds())),
            Op::HasCellKind(test) => Answer::bool(test.accepts(cell.kind)),
            Op::Truthy(_) if cell.ty != Type::String => Answer::bool(true),

            Op::GuardKinds(kinds) => Answer::guard(op, kinds.contains(cell.ty.kinds()), value),
            Op::GuardCellKind(test) => Answer::guard(op, test.accepts(cell.kind), value),
            Op::GuardShape => {
                let shapes = [path.cells.words(cell)[0].value, operands[1]];
                let [Value::Plain(shape), Value::Plain(expected)] = shapes else { return None };
                match (self.known.bits(shape), self.known.bits(expected)) {
                    _ if self.graph.ty(shape) != Type::Shape => return None,
                    (Some(shape), Some(expected)) => Answer::guard(op, shape == expected, value),
                    _ => self.still_check(node, value, Op::GuardSame(Reason::Shape), [shape, expected]),
                }
            }
            Op::Guard(_) => {
                let Value::Plain(condition) = operands[1] else { return None };
                match self.known.bits(condition) {
                    Some(bits) => Answer::guard(op, bits != 0, value),
                    None => self.still_check(node, value, op, [condition; 2]),
                }
            }

            Op::Load(field) => self.load(path, node, cell, field, None)?,
            Op::LoadAt(field) => self.load(path, node, cell, field, Some(operands[1]))?,
            Op::Store(field, _) => self.store(path, node, cell, field, None, operands[1])?,
            Op::StoreAt(field, _) => self.store(path, node, cell, field, Some(operands[1]), operands[2])?,
            _ => return None,
        })
    }

    fn hold_back(
        &mut self,
        path: &mut Path,
        node: Node,
        kind: CellKind,
        ty: Type,
        words: &[Value],
    ) -> Option<Answer> {
        let need = match words {
            _ if words.len() > self.settings.max_cell_words => Some(Need::TooLarge),
            _ if words.iter().any(|&word| self.is_unknown_shape(word)) => Some(Need::UnknownShape),
            _ => None,
        };
        self.fates.record(path.source, node, need.map_or(Fate::HeldBack, Fate::Made));
        if need.is_some() {
            return None;
        }
        let cell = CellId { allocation: node, kind, ty };
        let words = words.iter().map(|&value| Word { value: self.as_word(path, cell, value), store: None });
        let form = Form::Virtual(words.collect());
        path.cells.set(cell, form);
        Some(Answer::Is(Value::address_of(cell)))
    }

    /// The code keeps a constant shape alive. The collector would not see any other's short name in a register.
    fn is_unknown_shape(&self, value: Value) -> bool {
        matches!(value, Value::Plain(node) if self.graph.ty(node) == Type::Shape && self.known.bits(node).is_none())
    }

    /// A double is its own box, and having one form for it lets words merge.
    fn as_word(&mut self, path: &mut Path, cell: CellId, value: Value) -> Value {
        match value {
            Value::Plain(node) if self.graph.ty(node) == Type::Float64 => {
                Value::Plain(self.boxed(path, cell, node))
            }
            _ => value,
        }
    }

    /// Turns a guard of the cell into `check`, which looks at plain values only.
    fn still_check(&mut self, guard: Node, cell: Value, check: Op, operands: [Node; 2]) -> Answer {
        self.bind(guard, cell);
        self.pinned.insert(guard);
        Answer::Becomes(check, operands.into())
    }

    /// The word that an access covers, if it is known and the access leaves none of its value out.
    fn word_index(&self, field: &Field, index: Option<Value>) -> Option<usize> {
        let index = match index {
            Some(Value::Plain(index)) => usize::try_from(self.known.bits(index)?).ok()?,
            _ => 0,
        };
        whole_word(field, index)
    }

    fn load(
        &mut self,
        path: &mut Path,
        load: Node,
        cell: CellId,
        field: &Field,
        index: Option<Value>,
    ) -> Option<Answer> {
        let value = match (self.word_index(field, index), index) {
            (Some(word), _) => path.cells.words(cell).get(word)?.value,
            (None, Some(Value::Plain(index))) => Value::Plain(self.choose(path, cell, field, index)?),
            _ => return None,
        };
        let wanted = field.storage.ty();
        if self.type_of(value) != word_type(field.storage) {
            return None;
        }
        if self.type_of(value) != wanted {
            let Value::Plain(boxed) = value else { return None };
            return Some(self.unboxed(boxed, wanted));
        }
        let must_stay =
            wanted.is_cell() && self.pinned.contains(load) && path.cells.as_virtual(value).is_none();
        let value = if must_stay { self.plain(path, value) } else { return Some(Answer::Is(value)) };
        Some(Answer::Becomes(Op::Assume(wanted), [value].into_iter().collect()))
    }

    /// A boxed value that is known to hold a `ty`.
    fn unboxed(&self, boxed: Node, ty: Type) -> Answer {
        match self.graph.op(boxed) {
            Op::Box(held) if held == ty => Answer::Is(Value::Plain(self.graph.operands(boxed)[0])),
            Op::Const(Constant::Boxed(value)) if let Some(constant) = edit::unboxed_constant(value, ty) => {
                Answer::Becomes(Op::Const(constant), SmallVec::new())
            }
            _ => Answer::Becomes(Op::Assume(ty), [boxed].into_iter().collect()),
        }
    }

    /// The entry of a short array of boxed values that an unknown index, which is in bounds, picks.
    fn choose(&mut self, path: &mut Path, cell: CellId, field: &Field, index: Node) -> Option<Node> {
        let words = path.cells.words(cell).get(self.word_index(field, None)?..)?;
        let entries: Vec<_> = words.iter().map(|word| word.value).collect();
        let can_choose =
            |&entry: &Value| self.type_of(entry) == Type::Boxed && path.cells.as_virtual(entry).is_none();
        if word_type(field.storage) != Type::Boxed
            || entries.len() > self.settings.max_choices
            || !entries.iter().all(can_choose)
        {
            return None;
        }
        let mut chosen = self.plain(path, *entries.first()?);
        for (position, &entry) in (0..).zip(&entries).skip(1) {
            let position = self.emit(path, cell, Op::Const(Constant::Int32(position)), &[]);
            let is_it = self.emit(path, cell, Op::CompareInt(Condition::Equal), &[index, position]);
            let entry = self.plain(path, entry);
            chosen = self.emit(path, cell, Op::Select, &[is_it, entry, chosen]);
        }
        Some(chosen)
    }

    fn store(
        &mut self,
        path: &mut Path,
        store: Node,
        cell: CellId,
        field: &Field,
        index: Option<Value>,
        value: Value,
    ) -> Option<Answer> {
        let word = self.word_index(field, index)?;
        let old = path.cells.words(cell).get(word)?.value;
        // A narrow store leaves the top of the word as it was.
        let replaces_all = field.storage.size() == WORD || self.type_of(old) == field.storage.ty();
        if !replaces_all || self.is_unknown_shape(value) {
            return None;
        }
        let value = match value {
            Value::Plain(number) if self.graph.ty(number) != word_type(field.storage) => {
                Value::Plain(self.boxed(path, cell, number))
            }
            _ => value,
        };
        path.cells.write(cell, word, Word { value, store: Some(store) });
        Some(Answer::Done)
    }
}

/// The type of the word that holds a field.
fn word_type(storage: Storage) -> Type {
    match storage {
        Storage::BoxedInt32 | Storage::Float64 => Type::Boxed,
        _ => storage.ty(),
    }
}
