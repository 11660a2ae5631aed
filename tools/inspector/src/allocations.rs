//! Who allocates over time, and what survives.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use patas::profile::{Allocation, AllocationProfile, Fate};

use crate::log::Ordered;
use crate::report::{Allocator, Timeline};
use crate::tables::Tables;

/// So many are listed for what they allocate, and so many for what survives.
const MOST_ALLOCATORS: usize = 50;
const MOST_CALLERS: usize = 12;

/// `started` is what the timeline counts from.
pub fn sum_up(
    profile: &AllocationProfile,
    started: Instant,
    timeline: &Timeline,
    tables: &mut Tables,
    omissions: &mut Vec<String>,
) -> Vec<Allocator> {
    let mut groups = Ordered::<_, Vec<&Allocation>>::default();
    for allocation in &profile.allocations {
        let call = profile.stacks.walk(allocation.stack).find(|call| call.tier.is_some());
        groups
            .entry((call.map(|call| (call.function, call.position)), &allocation.sort))
            .or_default()
            .push(allocation);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    let bytes = |group: &[&Allocation], counts: fn(Fate) -> bool| {
        group.iter().filter(|it| counts(it.fate)).map(|it| it.bytes).sum::<u64>()
    };
    let (all, survivors): (fn(_) -> _, fn(_) -> _) = (|_| true, |fate| fate == Fate::Survived);
    groups.sort_by_cached_key(|group| Reverse(bytes(group, all)));
    let mut rest = groups.split_off(MOST_ALLOCATORS.min(groups.len()));
    rest.sort_by_cached_key(|group| Reverse(bytes(group, survivors)));
    let keepers = rest.iter().take(MOST_ALLOCATORS).take_while(|group| bytes(group, survivors) > 0).count();
    groups.extend(rest.drain(..keepers));
    groups.sort_by_cached_key(|group| Reverse(bytes(group, all)));
    if !rest.is_empty() {
        let megabytes = rest.iter().map(|group| bytes(group, all)).sum::<u64>() as f64 / f64::from(1 << 20);
        omissions.push(format!(
            "The {} smallest allocators are left out. They made {megabytes:.1} MB.",
            rest.len()
        ));
    }

    let slices = timeline.times.len();
    let slice_of =
        |at: Duration| ((profile.started + at - started).as_secs_f64() * 1000.0 / timeline.slice.0) as usize;
    let allocator = |group: Vec<&Allocation>| {
        let (mut allocated, mut alive, mut by_stack) =
            (vec![0; slices], vec![0; slices], Ordered::<_, u64>::default());
        for allocation in &group {
            let born = slice_of(allocation.at).min(slices - 1);
            let died = match allocation.fate {
                Fate::DiedYoung(at) | Fate::DiedOld(at) => slice_of(at).clamp(born, slices),
                Fate::Survived => slices,
            };
            allocated[born] += allocation.bytes;
            alive[born..died].iter_mut().for_each(|total| *total += allocation.bytes);
            *by_stack.entry(allocation.stack).or_default() += allocation.bytes;
        }
        let heaviest = by_stack.into_iter().max_by_key(|&(_, bytes)| bytes).and_then(|(stack, _)| stack);
        let level = |call: &patas::profile::Call| {
            let function = &profile.stacks[call.function];
            (tables.profiled(function), function.location_of(call.position).map(|at| tables.place(&at)))
        };
        let stack: Vec<_> = profile.stacks.walk(heaviest).take(MOST_CALLERS).map(level).collect();
        Allocator {
            sort: group[0].sort.to_string(),
            place: stack.iter().find_map(|&(_, place)| place),
            stack,
            died_young: bytes(&group, |fate| matches!(fate, Fate::DiedYoung(_))),
            died_old: bytes(&group, |fate| matches!(fate, Fate::DiedOld(_))),
            survived: bytes(&group, survivors),
            allocated,
            alive,
        }
    };
    groups.into_iter().map(allocator).collect()
}
