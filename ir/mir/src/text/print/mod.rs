//! Prints a module: its own graph, the bodies of what that calls, and then the declarations that they need.

mod graph;
mod names;

use std::fmt;

use patas_layout::Integers;
use patas_layout::frame::FIRST_ARGUMENT;
use rustc_hash::FxHashMap;

use super::Payload;
use super::declarations::{field_text, helper_text};
use crate::{Constant, Convention, FunctionId, Graph, Module, VerifyError};
use graph::{Detail, Printer};
pub(crate) use names::Names;

impl Module {
    /// One of the module's graphs, for reading: without origins and declarations. The module's `Display` gives
    /// everything.
    pub fn listing(&self, graph: &Graph) -> String {
        let mut names = Names::default();
        let heading = self.heading(Some(graph), graph.function(), &mut names);
        format!("{heading} {{\n{}}}\n", Printer::new(self, graph, &mut names, Detail::Brief).body())
    }

    /// What the verifier found in one of the module's graphs, with the instruction, and with values and blocks
    /// numbered as in the graph's listing.
    pub fn explain(&self, graph: &Graph, error: &VerifyError) -> String {
        Printer::new(self, graph, &mut Names::default(), Detail::Brief).fault(error)
    }

    fn heading(&self, graph: Option<&Graph>, function: Option<FunctionId>, names: &mut Names) -> String {
        let name = function.map_or(String::new(), |id| {
            let name = self.functions.get(id).map_or("", |function| &function.name);
            format!(" {} {name:?}", names.function(id))
        });
        match graph.map(|graph| &graph.convention) {
            Some(Convention::Function) | None => format!("function{name}"),
            Some(Convention::Replacement(registers)) => format!("replacement{name} {registers:?}"),
            Some(Convention::Standalone) => format!("standalone{name}"),
            Some(Convention::Stub) => "stub".to_owned(),
        }
    }

    /// What the parser could not tell about a function from `graph`.
    fn attributes(&self, graph: Option<&Graph>, function: Option<FunctionId>, names: &mut Names) -> String {
        let Some(info) = function.and_then(|id| self.functions.get(id)) else { return String::new() };
        let mut text = String::new();
        if usize::from(info.parameter_count) != graph.map_or(0, Graph::apparent_parameter_count) {
            text += &format!(" parameters {}", info.parameter_count);
        }
        if info.reads_actual_arguments {
            text += " reads_arguments";
        }
        if names.externals.contains(&info.cell) {
            text += &format!(" code {}", names.external(info.cell));
        }
        text
    }

    fn declarations(&self, with_graphs: &[Option<FunctionId>], names: &mut Names) -> Vec<String> {
        let mut lines = Vec::new();
        let with_graphs: names::Numbering<_> = with_graphs.iter().flatten().collect();
        for id in names.functions.clone().into_iter().filter(|id| !with_graphs.contains(id)) {
            lines.push(self.heading(None, Some(id), names) + &self.attributes(None, Some(id), names));
        }
        lines.extend(names.helpers.values().map(|(name, helper)| helper_text(name, helper)));
        lines.extend(names.fields.values().map(|(name, field)| field_text(name, field)));
        for id in names.externals.clone() {
            if let Some(external) = self.externals.get(id).filter(|external| !external.label.is_empty()) {
                lines.push(format!("external {} {:?}", names.external(id), external.label));
            }
        }
        if self.padding != Self::DEFAULT_PADDING {
            lines.push(format!("padding {}", Constant::Boxed(self.padding).text(names)));
        }
        if self.integers != Integers::default() {
            lines.push(format!("integers {}", self.integers.text(names)));
        }
        lines
    }
}

impl Graph {
    /// How many parameters its function declares, as far as the entry block tells.
    pub(in crate::text) fn apparent_parameter_count(&self) -> usize {
        match self.convention {
            Convention::Function => self.blocks[Self::ENTRY].parameters.len().saturating_sub(FIRST_ARGUMENT),
            _ => 0,
        }
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut names = Names::default();
        let by_code: FxHashMap<_, _> =
            self.functions.iter().map(|(id, function)| (function.cell, id)).collect();
        let print = |graph, names: &mut Names| {
            let (heading, named_before) =
                (self.heading(Some(graph), graph.function(), names), names.externals.len());
            let body = Printer::new(self, graph, names, Detail::Whole).body();
            // A pass may find calls of the closures that the graph makes.
            let closed_over = names.externals.iter().skip(named_before).filter_map(|code| by_code.get(code));
            closed_over.collect::<Vec<_>>().into_iter().for_each(|&id| _ = names.callee(id));
            (graph, heading, body)
        };
        let mut printed = vec![print(&self.graph, &mut names)];
        // Printing a body can add callees.
        for index in 0.. {
            let Some(&callee) = names.callees.get_index(index) else { break };
            let body = self.functions.get(callee).and_then(|function| function.body.as_ref());
            printed.extend(body.map(|body| print(body, &mut names)));
        }

        let mut sections = Vec::new();
        for (graph, heading, body) in &printed {
            let attributes = self.attributes(Some(graph), graph.function(), &mut names);
            sections.push(format!("{heading}{attributes} {{\n{body}}}\n"));
        }
        let with_graphs: Vec<_> = printed.iter().map(|(graph, ..)| graph.function()).collect();
        let declarations = self.declarations(&with_graphs, &mut names);
        if !declarations.is_empty() {
            sections.push(declarations.join("\n") + "\n");
        }
        f.write_str(&sections.join("\n"))
    }
}
