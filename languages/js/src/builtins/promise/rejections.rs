//! HostPromiseRejectionTracker: the promises that were rejected while they had no handler.

use std::cell::RefCell;
use std::collections::VecDeque;

use patas_heap::Tracer;
use patas_vm::{Object, Value, Vm};

use super::status::{State, is_handled, state};
use crate::agent;

/// Oldest first. `None` unless the host has asked for them.
#[derive(Default)]
pub struct Rejections(RefCell<Option<VecDeque<Object>>>);

impl Rejections {
    pub fn trace(&self, tracer: &mut Tracer) {
        self.0.borrow_mut().iter_mut().flatten().for_each(|promise| tracer.visit(promise));
    }
}

/// From now on, keeps each promise that is rejected with no handler for [`take_unhandled_rejection`].
pub fn track_rejections(vm: &Vm) {
    agent(vm).rejections.0.borrow_mut().get_or_insert_default();
}

/// The reason of the oldest [tracked](track_rejections) promise that still has no handler. Each is given once.
pub fn take_unhandled_rejection(vm: &Vm) -> Option<Value> {
    let agent = agent(vm);
    let mut promises = agent.rejections.0.borrow_mut();
    std::iter::from_fn(|| promises.as_mut()?.pop_front()).find_map(|promise| match state(promise) {
        State::Rejected(reason) if !is_handled(promise) => Some(reason),
        _ => None,
    })
}

pub(super) fn note(vm: &Vm, promise: Object) {
    let agent = agent(vm);
    if let Some(promises) = &mut *agent.rejections.0.borrow_mut() {
        // Most get a handler at once, and a long run of jobs must not pile those up.
        if promises.len() == promises.capacity() {
            promises.retain(|&promise| !is_handled(promise));
            promises.reserve(promises.len());
        }
        promises.push_back(promise);
        vm.heap.write_barrier(agent.cell());
    }
}
