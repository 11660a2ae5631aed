//! What each sort of cell is called, and what its references are.
//!
//! The edges are those that a programmer thinks of. A property leads straight from its object, though it may lie in
//! a cell of slots, and a value in a weak table is held by its key.

use patas_heap::{AddressMap, Cell, EPHEMERON_WORDS, Fixed, Via};
use patas_layout::cell::{CellKind, closure, elements, object};
use patas_layout::{Tag, Value, WORD};
use patas_vm::{
    Closure, CodeData, Elements, Environment, FunctionData, Key, Object, Shape, Str, Table, TableForm, Vm,
};

use super::graph::{EdgeType, Graph, NodeIndex, NodeType};

/// Of a string's text, in its name.
const MOST_CHARACTERS: usize = 200;

/// The cells that a major collection has just left.
pub struct Cells<'a> {
    vm: &'a Vm,
    all: Vec<Cell>,
    first: NodeIndex,
    nodes: AddressMap<Cell, NodeIndex>,
    /// The slots and elements of objects, which speak for them.
    owned: AddressMap<Cell, ()>,
    globals: Vec<(&'static str, Cell)>,
    /// By environment, an index into `names`.
    scopes: AddressMap<Cell, usize>,
    names: Vec<Vec<String>>,
    /// By key, the values of its ephemerons.
    dependents: AddressMap<Cell, Vec<Cell>>,
}

fn as_object(cell: Cell) -> Option<Object> {
    matches!(cell.kind(), CellKind::OBJECT | CellKind::CLOSURE)
        .then(|| Object::from_value(cell.to_value(Tag::Object)))?
}

fn as_string(cell: Cell) -> Option<Str> {
    patas_vm::string::layout::is_string_kind(cell.kind())
        .then(|| Str::from_value(cell.to_value(Tag::String)))?
}

/// The cell as a value of no special tag, which the runtime's own handles take.
fn plain(cell: Cell) -> Value {
    cell.to_value(Tag::Cell)
}

/// What profiles call all cells that are like this one.
pub fn sort_of(vm: &Vm, cell: Cell) -> String {
    match describe(vm, cell) {
        (NodeType::Closure, _) => "(closure)".to_owned(),
        (NodeType::String | NodeType::Rope, _) => "(string)".to_owned(),
        (_, name) => name,
    }
}

fn describe(vm: &Vm, cell: Cell) -> (NodeType, String) {
    let system = |ty, name: &str| (ty, format!("system / {name}"));
    if let Some(object) = as_object(cell) {
        return match Closure::from_value(object.into()) {
            Some(closure) => (NodeType::Closure, closure.function().declaration.label.to_string()),
            None => (NodeType::Object, vm.language().name_of_shape(vm, object.shape())),
        };
    }
    if let Some(string) = as_string(cell) {
        return match string.as_flat() {
            Some(_) => (NodeType::String, format!("{string:.MOST_CHARACTERS$}")),
            None => (NodeType::Rope, "(concatenated string)".to_owned()),
        };
    }
    if let Some(name) = vm.language().name_of_cell(vm, cell) {
        (NodeType::Native, name)
    } else if Environment::from_value(plain(cell)).is_some() {
        // DevTools knows environments by this name.
        system(NodeType::Object, "Context")
    } else if cell.kind() == CellKind::SLOTS {
        (NodeType::Array, "(object properties)".to_owned())
    } else if Elements::from_value(plain(cell)).is_some() {
        (NodeType::Array, "(object elements)".to_owned())
    } else if Table::from_value(plain(cell)).is_some() {
        (NodeType::Array, "(hash table)".to_owned())
    } else if Shape::from_cell(cell).is_some() {
        system(NodeType::Shape, "Shape")
    } else if let Some(function) = Fixed::<FunctionData>::downcast(cell) {
        (NodeType::Code, format!("(function {})", function.declaration.label))
    } else if let Some(code) = Fixed::<CodeData>::downcast(cell) {
        (
            NodeType::Code,
            format!("({} code for {})", vm.tier(code.tier).name(), code.function.declaration.label),
        )
    } else if let Some(payload) = cell.payload_summary() {
        system(NodeType::Native, payload.type_name.trim_start_matches("patas_"))
    } else if (CellKind::FIRST_STRING.0..CellKind::FIRST_TABLE.0).contains(&cell.kind().0) {
        (NodeType::Array, "(string buffer)".to_owned())
    } else {
        system(NodeType::Hidden, &format!("cell of kind {}", cell.kind().0))
    }
}

impl<'a> Cells<'a> {
    /// `first` is the node of the first cell.
    pub fn new(vm: &'a Vm, first: NodeIndex) -> Self {
        let all: Vec<_> = vm.heap.old_cells().collect();
        let nodes = all.iter().copied().zip((first.0..).map(NodeIndex)).collect();
        let (owned, globals, scopes, names, dependents) = Default::default();
        let mut this = Self { vm, all, first, nodes, owned, globals, scopes, names, dependents };
        let mut named = AddressMap::default();
        for index in 0..this.all.len() {
            this.survey(this.all[index], &mut named);
        }
        this
    }

    /// Learns what one cell says of others. `named` has the indices of the names for each function so far.
    fn survey(&mut self, cell: Cell, named: &mut AddressMap<Cell, std::ops::Range<usize>>) {
        if let Some(object) = as_object(cell) {
            let parts = [object::SLOTS_OFFSET, object::ELEMENTS_OFFSET].map(|offset| cell.pointer(offset));
            self.owned.extend(parts.into_iter().flatten().map(|part| (part, ())));
            let Some(closure) = Closure::from_value(object.into()) else { return };
            let levels = named.entry(closure.function().cell()).or_insert_with(|| {
                let start = self.names.len();
                self.names.extend(self.vm.language().captured_names(closure.function()));
                start..self.names.len()
            });
            let chain = std::iter::successors(Some(closure.environment()), |it| it.parent());
            self.scopes.extend(chain.map(Environment::cell).zip(levels.clone()));
        } else if cell.payload_summary().is_some() {
            self.vm.heap.for_each_reference(cell, |via, target| {
                if let Via::Global(label) = via {
                    self.globals.push((label, target));
                }
            });
        }
        for (key, value) in self.ephemerons(cell).collect::<Vec<_>>() {
            key.zip(value)
                .into_iter()
                .for_each(|(key, value)| self.dependents.entry(key).or_default().push(value));
        }
    }

    fn ephemerons(&self, cell: Cell) -> impl Iterator<Item = (Option<Cell>, Option<Cell>)> + use<> {
        let end = cell.words() * WORD - WORD;
        let offsets =
            (self.vm.heap.first_ephemeron(cell).unwrap_or(end)..end).step_by(EPHEMERON_WORDS * WORD);
        offsets.map(move |at| (Cell::from_value(cell.value(at)), Cell::from_value(cell.value(at + WORD))))
    }

    pub fn all(&self) -> &[Cell] {
        &self.all
    }

    /// The node after the last cell's.
    pub fn end(&self) -> NodeIndex {
        NodeIndex(self.first.0 + self.all.len() as u32)
    }

    pub fn node_of(&self, cell: Cell) -> NodeIndex {
        self.nodes[&cell]
    }

    fn node_of_value(&self, value: Value) -> Option<NodeIndex> {
        Cell::from_value(value).map(|cell| self.node_of(cell))
    }

    pub fn globals(&self) -> impl Iterator<Item = (&'static str, NodeIndex)> {
        self.globals.iter().map(|&(label, cell)| (label, self.node_of(cell)))
    }

    pub fn add_to(&self, graph: &mut Graph, ids: &[u32]) {
        // An object that holds variables goes by its label, since its class says nothing.
        let holds_variables =
            |cell| as_object(cell).is_some_and(|it| !it.is_closure() && it.shape().is_watched());
        let holders = self.globals.iter().filter(|&&(_, cell)| holds_variables(cell));
        let globals: AddressMap<_, _> = holders.map(|&(label, cell)| (cell, label)).collect();
        for (&cell, &id) in self.all.iter().zip(ids) {
            let (ty, name) = describe(self.vm, cell);
            let bytes = cell.words() * WORD + cell.payload_summary().map_or(0, |it| it.external_bytes);
            graph.add_node(ty, globals.get(&cell).unwrap_or(&&*name), id, bytes);
            if let Some(object) = as_object(cell) {
                self.add_members(graph, object);
            } else if let Some(environment) = Environment::from_value(plain(cell)) {
                self.add_variables(graph, environment);
            } else if !self.owned.contains_key(&cell) {
                self.add_references(graph, cell);
            }
            for &value in self.dependents.get(&cell).into_iter().flatten() {
                graph.add_edge(EdgeType::Internal, "value of this key in a weak table", self.node_of(value));
            }
        }
    }

    fn key_name(&self, key: Key) -> String {
        let own =
            Cell::from_value(key.value()).and_then(|cell| self.vm.language().name_of_cell(self.vm, cell));
        own.unwrap_or_else(|| format!("{key:.MOST_CHARACTERS$}"))
    }

    fn add_members(&self, graph: &mut Graph, object: Object) {
        let (cell, shape) = (object.cell(), object.shape());
        for property in shape.properties() {
            match (self.node_of_value(object.get(property.slot)), property.key.as_index()) {
                (Some(to), Some(index)) => graph.add_indexed_edge(EdgeType::Element, index, to),
                (Some(to), None) => graph.add_edge(EdgeType::Property, &self.key_name(property.key), to),
                (None, _) => {}
            }
        }
        for (index, value) in (0..).zip(object.elements().values(self.vm)) {
            self.node_of_value(value)
                .into_iter()
                .for_each(|to| graph.add_indexed_edge(EdgeType::Element, index, to));
        }
        for (index, value) in (0..shape.spec().reserved).map(|index| (index, object.reserved(index))) {
            let name =
                Table::from_value(value).map_or_else(|| format!("slot {index}"), |_| "table".to_owned());
            self.node_of_value(value)
                .into_iter()
                .for_each(|to| graph.add_edge(EdgeType::Internal, &name, to));
        }
        self.node_of_value(shape.prototype())
            .into_iter()
            .for_each(|to| graph.add_edge(EdgeType::Property, "__proto__", to));
        // These are V8's names.
        graph.add_edge(EdgeType::Internal, "map", self.node_of(shape.cell()));
        let parts = [("properties", object::SLOTS_OFFSET), ("elements", object::ELEMENTS_OFFSET)];
        let of_closure = [("shared", closure::FUNCTION_OFFSET), ("context", closure::ENVIRONMENT_OFFSET)];
        for (name, offset) in parts.into_iter().chain(of_closure.into_iter().filter(|_| object.is_closure()))
        {
            cell.pointer(offset)
                .into_iter()
                .for_each(|to| graph.add_edge(EdgeType::Internal, name, self.node_of(to)));
        }
    }

    fn add_variables(&self, graph: &mut Graph, environment: Environment) {
        let names = self.scopes.get(&environment.cell()).map_or(&[][..], |&index| &self.names[index]);
        for index in 0..environment.size() {
            let Some(to) = self.node_of_value(environment.get(index)) else { continue };
            match names.get(index as usize).filter(|name| !name.is_empty()) {
                Some(name) => graph.add_edge(EdgeType::Variable, name, to),
                None => graph.add_edge(EdgeType::Variable, &format!("variable {index}"), to),
            }
        }
        if let Some(parent) = environment.parent() {
            graph.add_edge(EdgeType::Internal, "previous", self.node_of(parent.cell()));
        }
    }

    fn add_references(&self, graph: &mut Graph, cell: Cell) {
        let (table, first_weak) = (Table::from_value(plain(cell)), self.vm.heap.first_ephemeron(cell));
        let table = table.filter(|table| table.form() != TableForm::WeakPairs);
        table.into_iter().for_each(|table| self.add_entries(graph, table));
        let (is_list, string) = (Elements::from_value(plain(cell)).is_some(), as_string(cell));
        self.vm.heap.for_each_reference(cell, |via, target| {
            let to = self.node_of(target);
            match via {
                _ if target == cell => {}
                Via::Word(offset) if first_weak.is_some_and(|first| offset >= first) => {
                    graph.add_edge(EdgeType::Weak, "entry", to);
                }
                Via::Word(offset) if table.is_some() && offset > WORD => {}
                Via::Word(offset) if is_list => {
                    graph.add_indexed_edge(
                        EdgeType::Element,
                        ((offset - elements::VALUES_OFFSET) / WORD) as u32,
                        to,
                    );
                }
                Via::Word(offset) => match string.map(Str::as_flat) {
                    Some(Some(_)) => graph.add_edge(EdgeType::Internal, "parent", to),
                    Some(None) => graph.add_edge(
                        EdgeType::Internal,
                        if offset == WORD { "first" } else { "second" },
                        to,
                    ),
                    None => graph.add_indexed_edge(EdgeType::Hidden, (offset / WORD) as u32, to),
                },
                Via::Tag | Via::Payload("") => graph.add_indexed_edge(EdgeType::Hidden, 0, to),
                Via::Payload(label) | Via::Global(label) => graph.add_edge(EdgeType::Internal, label, to),
            }
        });
    }

    /// A value goes by its key, if that reads as a name.
    fn add_entries(&self, graph: &mut Graph, table: Table) {
        for (index, entry) in table.entries().enumerate() {
            let key = table.key_of(entry);
            if let Some(to) = self.node_of_value(key) {
                graph.add_edge(EdgeType::Internal, &format!("key {index}"), to);
            }
            if let Some(to) =
                self.node_of_value(table.value_of(entry)).filter(|_| table.form() == TableForm::Pairs)
            {
                let name = match (Str::from_value(key), key.as_number()) {
                    (Some(text), _) => format!("{text:.MOST_CHARACTERS$}"),
                    (_, Some(number)) => number.to_string(),
                    _ => format!("value {index}"),
                };
                graph.add_edge(EdgeType::Property, &name, to);
            }
        }
    }
}
