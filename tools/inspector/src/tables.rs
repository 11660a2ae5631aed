//! The sources, places and functions of a report, each listed when something first refers to it.

use std::sync::Arc;

use patas::bytecode::Position;
use patas::mir::entity::PrimaryMap;
use patas::profile::ProfiledFunction;
use patas::{Location, Source};
use rustc_hash::FxHashMap;

use crate::log::Spot;
use crate::report::{self, Function, FunctionId, Milliseconds, Place, PlaceId, SourceId};

/// Of text, in one report.
const SOURCE_BUDGET_BYTES: usize = 24 << 20;

#[derive(Default)]
pub struct Tables {
    pub sources: PrimaryMap<SourceId, report::Source>,
    pub places: PrimaryMap<PlaceId, Place>,
    pub functions: PrimaryMap<FunctionId, Function>,
    pub state_count: usize,
    /// By address. They are kept, so that no other gets it.
    source_ids: FxHashMap<usize, (SourceId, Arc<Source>)>,
    source_bytes: usize,
    place_ids: FxHashMap<Spot, PlaceId>,
    function_ids: FxHashMap<(Option<PlaceId>, String), FunctionId>,
}

impl Tables {
    fn source(&mut self, source: &Arc<Source>) -> SourceId {
        let new = || {
            let fits = self.source_bytes + source.text.len() <= SOURCE_BUDGET_BYTES;
            self.source_bytes += if fits { source.text.len() } else { 0 };
            let text = fits.then(|| source.text.to_string());
            (self.sources.push(report::Source { name: source.name.to_string(), text }), source.clone())
        };
        self.source_ids.entry(Arc::as_ptr(source).addr()).or_insert_with(new).0
    }

    pub fn place(&mut self, at: &Location) -> PlaceId {
        let source = self.source(&at.source);
        *self.place_ids.entry(at.into()).or_insert_with(|| {
            let (line, column) = at.source.line_and_column(at.position);
            self.places.push(Place { source, line, column, time: Milliseconds::default() })
        })
    }

    pub fn function(&mut self, start: &Location, end: Position) -> FunctionId {
        let extent = [self.place(start), self.place(&Location { position: end, ..start.clone() })];
        self.named(start.name(), Some(extent))
    }

    pub fn profiled(&mut self, function: &ProfiledFunction) -> FunctionId {
        match function.location_of(function.extent.start) {
            Some(start) => self.function(&start, function.extent.end),
            None => self.named(if function.name.is_empty() { "<anonymous>" } else { &function.name }, None),
        }
    }

    fn named(&mut self, name: &str, extent: Option<[PlaceId; 2]>) -> FunctionId {
        *self.function_ids.entry((extent.map(|[start, _]| start), name.to_owned())).or_insert_with(|| {
            let (own_time, total_time) =
                (vec![Milliseconds::default(); self.state_count], Milliseconds::default());
            self.functions.push(Function { name: name.to_owned(), extent, own_time, total_time })
        })
    }
}
