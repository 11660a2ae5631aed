//! How the entry block's parameters arrive, under each convention.

use patas_layout::context::Context;
use patas_layout::frame;
use patas_layout::function::StubLink;
use patas_lir::Width::{I64, Pointer};
use patas_lir::{Emit, Fixed, Function, Register};
use patas_mir::{Convention, Exits, Graph, Module, Node};

use super::Lowering;
use crate::{CPlace, Conventions, Error};

/// What a stub must keep for the next link, for as long as it can fail.
pub(super) struct Stub {
    pub link: Register,
    inputs: Vec<Register>,
    last_guard: Option<Node>,
}

impl Stub {
    pub fn new(
        graph: &Graph,
        nodes: impl DoubleEndedIterator<Item = Node>,
        function: &mut Function,
    ) -> Option<Self> {
        let can_fail =
            |&node: &Node| matches!(graph.op(node).effects().exits, Exits::ToCheck | Exits::ToConvert);
        (graph.convention == Convention::Stub).then(|| Self {
            link: function.new_register(Pointer, false),
            inputs: graph.blocks[Graph::ENTRY]
                .parameters
                .iter()
                .map(|_| function.new_register(I64, false))
                .collect(),
            last_guard: nodes.rev().find(can_fail),
        })
    }

    /// Pairs of each parameter and its register.
    pub fn parameters<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = (Node, Register)> + 'a {
        graph.blocks[Graph::ENTRY].parameters.iter().copied().zip(self.inputs.iter().copied())
    }

    /// The link and the inputs, where they arrive and where the next link expects them.
    pub fn arrivals(&self, conventions: &Conventions) -> Vec<Fixed> {
        let values = [&self.link].into_iter().chain(&self.inputs);
        values.zip(conventions.stub_registers()).map(|(&value, register)| Fixed { value, register }).collect()
    }
}

pub(crate) fn has_register_entry(module: &Module, conventions: &Conventions) -> bool {
    let info = module.graph.function().map(|function| &module.functions[function]);
    module.graph.convention == Convention::Function
        && info.is_some_and(|info| {
            conventions.has_register_entry(info.parameter_count, info.reads_actual_arguments)
        })
}

impl Lowering<'_> {
    pub(super) fn entry(&mut self, parameters: &[Node]) -> Result<(), Error> {
        if let Some(stub) = &self.stub {
            self.arrive(stub.arrivals(self.conventions));
            self.count_hit_after(None);
        } else if has_register_entry(self.module, self.conventions) {
            self.arrive_in(parameters, self.conventions.arguments);
        } else if self.graph.convention == Convention::Standalone {
            self.arrive_from_c(parameters)?;
        } else {
            self.load_from_frame(parameters);
        }
        Ok(())
    }

    fn arrive_in(&mut self, parameters: &[Node], registers: &[Register]) {
        let arrival =
            |(&node, &register): (&Node, _)| self.registers[node].map(|value| Fixed { value, register });
        self.arrive(parameters.iter().zip(registers).filter_map(arrival).collect());
    }

    fn arrive_from_c(&mut self, parameters: &[Node]) -> Result<(), Error> {
        let arguments = self.conventions.c_arguments(parameters.iter().map(|&node| self.width(node)));
        let (mut arrivals, mut loads) = (Vec::new(), Vec::new());
        for (&node, place) in parameters.iter().zip(arguments.ok_or(Error::TooManyParameters)?.places) {
            match (self.registers[node], place) {
                (None, _) => {}
                (Some(value), CPlace::Register(register)) => arrivals.push(Fixed { value, register }),
                (Some(value), CPlace::Stack(offset)) => loads.push((self.width(node), value, offset)),
            }
        }
        self.arrive(arrivals);
        for (width, to, offset) in loads {
            self.mov(width, to, self.conventions.callers_stack().plus(offset));
        }
        Ok(())
    }

    fn arrive(&mut self, arrivals: Vec<Fixed>) {
        self.receive();
        self.last().receives = arrivals;
    }

    fn load_from_frame(&mut self, parameters: &[Node]) {
        let top = self.copy(Pointer, self.conventions.context.at(Context::TOP_OFFSET));
        for (index, &node) in parameters.iter().enumerate() {
            let slot = match &self.graph.convention {
                Convention::Replacement(registers) => registers[index].index(),
                _ => index,
            };
            if let Some(to) = self.registers[node] {
                self.payload(self.graph.ty(node), to, top.at(frame::register_offset(slot)));
            }
        }
    }

    /// Counts a stub's hit, if this is its last guard; or, for no node, if it has none.
    pub(super) fn count_hit_after(&mut self, node: Option<Node>) {
        if let Some(link) = self.stub.as_ref().filter(|stub| stub.last_guard == node).map(|stub| stub.link) {
            self.increment(link.at(StubLink::HITS_OFFSET));
        }
    }
}
