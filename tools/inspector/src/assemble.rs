//! Puts a report together.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Instant;

use patas::bytecode::counted;
use patas::mir::entity::{EntityRef, PrimaryMap};
use patas::profile::{AllocationProfile, CpuProfile};
use patas::vm::Vm;

use crate::archive::Archive;
use crate::detail::Detailer;
use crate::log::{Log, MOST_RECORDS};
use crate::report::{Compile, CompileId, Detail, Finding, Milliseconds, Report, StateId, StateTime};
use crate::tables::Tables;
use crate::times::{OTHER_STATES, Times};
use crate::{allocations, findings, timeline};

/// Of JSON, for the details of all compiles. It keeps the report quick to make.
const DETAIL_BUDGET_BYTES: usize = 96 << 20;
/// The compiles of so many findings go before the hottest.
const FAVOURED_FINDINGS: usize = 10;

/// A report that lacks only its allocations, and its tables.
pub struct Draft {
    report: Report,
    tables: Tables,
    started: Instant,
}

impl Draft {
    pub fn new(vm: &Vm, mut log: Log, cpu: &CpuProfile, title: &str) -> Self {
        let (times, mut tables, mut omissions) = (Times::new(vm, &log, cpu), Tables::default(), Vec::new());
        tables.state_count = times.state_count();
        // What is referred to first has first claim on the room for sources.
        let findings = findings::find(vm, &log, &times, &mut tables, &mut omissions);
        add_times(&times, &mut tables);
        let timeline = timeline::make(&log, &times, &mut tables, &mut omissions);
        let compiles = list_compiles(vm, &log, &times, &mut tables);

        let details = make_details(
            Detailer::new(vm, &log.archive, &mut tables),
            &mut log.archive,
            &times,
            &findings,
            &compiles,
        );
        omissions.extend(left_out(&compiles, &details, &log, cpu));

        let tiers = vm.tier_ids().map(|tier| (vm.tier(tier).name(), true));
        let state = |(index, (name, is_tier)): (usize, _)| {
            let time = timeline.times.iter().map(|slice| slice[index].0).sum::<f64>();
            StateTime { name, is_tier, time: Milliseconds((time * 1000.0).round() / 1000.0) }
        };
        let states = tiers.chain(OTHER_STATES.map(|name| (name, false))).enumerate().map(state).collect();
        let (allocators, functions, places, sources) = Default::default();
        let report = Report {
            version: Report::VERSION,
            title: title.to_owned(),
            language: vm.language().name(),
            duration: cpu.duration.into(),
            time: times.total.into(),
            samples: cpu.samples.len(),
            omissions,
            findings,
            states,
            timeline,
            compiles,
            details,
            allocators,
            functions,
            places,
            sources,
        };
        Self { report, tables, started: cpu.started }
    }

    pub fn finish(self, profile: &AllocationProfile) -> Report {
        let Self { mut report, mut tables, started } = self;
        report.allocators =
            allocations::sum_up(profile, started, &report.timeline, &mut tables, &mut report.omissions);
        let Tables { functions, places, sources, .. } = tables;
        let textless = sources.values().filter(|source| source.text.is_none()).count();
        if textless > 0 {
            report
                .omissions
                .push(format!("The text of {} is left out.", counted(textless, "source", "sources")));
        }
        Report { functions, places, sources, ..report }
    }
}

fn add_times(times: &Times, tables: &mut Tables) {
    let mut places: Vec<_> = times.places.values().collect();
    places.sort_by_key(|&(_, time)| Reverse(time));
    for (at, time) in places {
        let place = tables.place(at);
        tables.places[place].time = (*time).into();
    }
    for (&id, spent) in &times.functions {
        let id = tables.profiled(&times.profile.stacks[id]);
        tables.functions[id].own_time = spent.own.iter().map(|&time| time.into()).collect();
        tables.functions[id].total_time = spent.total.into();
    }
}

fn list_compiles(vm: &Vm, log: &Log, times: &Times, tables: &mut Tables) -> PrimaryMap<CompileId, Compile> {
    let compile = |(index, compiled): (_, &crate::log::Compiled)| Compile {
        function: tables.function(&compiled.function, compiled.end),
        tier: StateId::from_u32(vm.tier_named(compiled.tier).expect("a tier made the code").as_u32()),
        at: (compiled.at - times.profile.started).into(),
        duration: compiled.duration.into(),
        bytes: compiled.bytes,
        loop_header: compiled.loop_header.as_ref().map(|header| tables.place(header)),
        time: times.in_compile(index).into(),
        discarded: compiled.discarded.clone(),
    };
    log.compiles.iter().enumerate().map(compile).collect()
}

type Details = BTreeMap<CompileId, Detail>;

/// For the compiles that matter most, while there is room.
fn make_details(
    mut detailer: Detailer,
    archive: &mut Archive,
    times: &Times,
    findings: &[Finding],
    compiles: &PrimaryMap<CompileId, Compile>,
) -> Details {
    let is_favoured = |id| findings.iter().take(FAVOURED_FINDINGS).any(|finding| finding.compile == Some(id));
    let mut order: Vec<_> = compiles.keys().collect();
    order.sort_by_cached_key(|&id| {
        Reverse((is_favoured(id), times.in_compile(id.index()), compiles[id].tier))
    });
    let (mut details, mut bytes) = (Details::new(), 0);
    for (id, entry) in order.into_iter().filter_map(|id| Some((id, archive.take(id.index())?))) {
        let detail = detailer.make(entry, times.code.get(&id.index()));
        bytes += serde_json::to_vec(&detail).map_or(0, |json| json.len());
        details.insert(id, detail);
        if bytes > DETAIL_BUDGET_BYTES {
            break;
        }
    }
    details
}

fn left_out(
    compiles: &PrimaryMap<CompileId, Compile>,
    details: &Details,
    log: &Log,
    cpu: &CpuProfile,
) -> Vec<String> {
    let bare: Vec<_> =
        compiles.iter().filter(|(id, _)| !details.contains_key(id)).map(|(_, compile)| compile).collect();
    let (count, all, time) =
        (bare.len(), compiles.len(), bare.iter().map(|compile| compile.time.0).sum::<f64>());
    let notes = [
        (
            count > 0,
            format!(
                "The IR and assembly of {count} of the {all} compiles are left out. Their code ran for {time:.0} ms."
            ),
        ),
        (
            log.is_full,
            format!(
                "The program made so much code that only its first {MOST_RECORDS} compiles and places were noted."
            ),
        ),
        (cpu.dropped > 0, format!("There was no room for {}.", counted(cpu.dropped, "sample", "samples"))),
    ];
    notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)).collect()
}
