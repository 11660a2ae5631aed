//! The `.cpuprofile` format, which is the DevTools protocol's `Profiler.Profile`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Duration;

use serde::Serialize;
use serde_json::value::RawValue;

use super::{CpuProfile, State};
use crate::call_tree::{CallTree, NodeId};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Profile<'a> {
    nodes: Vec<Node<'a>>,
    start_time: u128,
    end_time: u128,
    samples: Vec<NodeId>,
    time_deltas: Vec<u128>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Node<'a> {
    id: NodeId,
    call_frame: &'a RawValue,
    hit_count: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    children: Vec<NodeId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    position_ticks: Vec<PositionTicks>,
}

#[derive(Serialize)]
struct PositionTicks {
    line: usize,
    ticks: usize,
}

impl CpuProfile {
    /// Writes a `.cpuprofile`. Collections and compiles are children of the call that was held up.
    pub fn write(&self, output: impl Write) -> io::Result<()> {
        let mut tree = CallTree::new(&self.stacks);
        // Readers take a sample to last until the next, so each is put where its time began.
        let mut starts: Vec<(Duration, NodeId)> = Vec::new();
        let mut ticks = BTreeMap::<(usize, usize), usize>::new();
        let (mut end, interval) = (Duration::ZERO, self.pace.first);
        for sample in &self.samples {
            // Some readers go by the count of samples, so each in the file stands for about the first interval.
            let began = sample.at.saturating_sub(sample.busy);
            while end + interval / 2 < began {
                starts.push((end, tree.special_child(CallTree::ROOT, "(idle)")));
                end = began.min(end + interval);
            }
            if sample.busy.is_zero() {
                continue;
            }
            let caller = tree.node_of(sample.stack);
            let node = match sample.state {
                State::Collector => tree.special_child(caller, "(garbage collector)"),
                State::Compiler => tree.special_child(caller, "(compiler)"),
                State::Host => tree.special_child(caller, "(program)"),
                State::Tier(_) | State::Runtime => caller,
            };
            let length = sample.at.saturating_sub(end);
            let count = (length.div_duration_f64(interval).round() as u32).max(1);
            starts.extend((0..count).map(|index| (end + length * index / count, node)));
            end = sample.at;

            let call = sample.stack.map(|call| self.stacks[call]).filter(|_| node == caller);
            if let Some(at) = call.and_then(|call| self.stacks[call.function].location_of(call.position)) {
                *ticks.entry((node.0, at.source.line_of(at.position))).or_default() += count as usize;
            }
        }

        let node = |(index, children)| {
            let lines = ticks.range((index, 0)..(index + 1, 0));
            let position_ticks = lines.map(|(&(_, line), &ticks)| PositionTicks { line, ticks }).collect();
            let id = NodeId(index);
            Node { id, call_frame: tree.call_frame(id), hit_count: 0, children, position_ticks }
        };
        let mut nodes: Vec<_> = tree.children().into_iter().enumerate().map(node).collect();
        starts.iter().for_each(|(_, node)| nodes[node.0].hit_count += 1);
        let mut before = 0;
        let delta = |(at, _): &(Duration, _)| at.as_micros() - std::mem::replace(&mut before, at.as_micros());
        let profile = Profile {
            nodes,
            start_time: 0,
            end_time: self.duration.as_micros(),
            time_deltas: starts.iter().map(delta).collect(),
            samples: starts.into_iter().map(|(_, node)| node).collect(),
        };
        Ok(serde_json::to_writer(output, &profile)?)
    }
}
