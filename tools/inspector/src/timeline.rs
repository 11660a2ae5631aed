//! What happened when.

use std::time::Duration;

use patas::mir::entity::EntityRef;
use patas::{Event, Location};

use crate::log::{Lane, Log, Timed};
use crate::report::{self, CompileId, EventKind, Timeline};
use crate::tables::Tables;
use crate::times::Times;

const MOST_SLICES: u32 = 400;

pub fn make(log: &Log, times: &Times, tables: &mut Tables, omissions: &mut Vec<String>) -> Timeline {
    let (profile, interval) = (times.profile, times.profile.pace.last);
    // Whole intervals, so that no slice has one more sample than its neighbours by chance.
    let slice = interval * ((profile.duration / MOST_SLICES).div_duration_f64(interval) as u32 + 1);
    let count = profile.duration.div_duration_f64(slice) as usize + 1;
    let mut spent = vec![vec![Duration::ZERO; times.state_count()]; count];
    for sample in &profile.samples {
        let index = sample.at.saturating_sub(sample.busy / 2).div_duration_f64(slice) as usize;
        spent[index.min(count - 1)][times.state_id(sample.state).index()] += sample.busy;
    }

    for (&kind, Lane { kept, count, .. }) in
        log.events.iter().filter(|(_, lane)| lane.kept.len() < lane.count)
    {
        omissions.push(format!(
            "The timeline has {} of {count} {}, evenly picked.",
            kept.len(),
            plural(kind)
        ));
    }
    let lanes = log.events.iter().flat_map(|(kind, lane)| lane.kept.iter().map(move |timed| (kind, timed)));
    let mut events: Vec<_> = lanes.collect();
    events.sort_by_key(|(_, timed)| timed.at);
    let event = |(kind, Timed { at, event, compile }): (&EventKind, &Timed)| {
        let (place, duration, bytes) = facts(event);
        report::Event {
            kind: *kind,
            at: (*at - profile.started).into(),
            duration: duration.into(),
            text: event.to_string(),
            place: place.map(|place| tables.place(place)),
            compile: compile.map(CompileId::new),
            bytes,
        }
    };
    Timeline {
        slice: slice.into(),
        times: spent.into_iter().map(|states| states.into_iter().map(Into::into).collect()).collect(),
        events: events.into_iter().map(event).collect(),
    }
}

fn plural(kind: EventKind) -> &'static str {
    match kind {
        EventKind::Compile => "compiles",
        EventKind::Replacement => "on-stack replacements",
        EventKind::Refusal => "refusals",
        EventKind::Bailout => "bailouts",
        EventKind::Invalidation => "invalidations",
        EventKind::MinorCollection => "minor collections",
        EventKind::MajorCollection => "major collections",
    }
}

fn facts(event: &Event) -> (Option<&Location>, Duration, Option<[usize; 2]>) {
    match event {
        Event::Compiled { function, loop_header, time, .. } => {
            (loop_header.as_ref().or(Some(function)), *time, None)
        }
        Event::Collected(collection) => {
            (None, collection.pause, Some([collection.bytes_before, collection.bytes_after]))
        }
        Event::Bailout { at, .. }
        | Event::HandedBack { at, .. }
        | Event::Discarded { function: at, .. }
        | Event::CompileFailed { function: at, .. } => (Some(at), Duration::ZERO, None),
        _ => (None, Duration::ZERO, None),
    }
}
