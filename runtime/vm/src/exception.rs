//! The pending exception, and where it came from.

use std::ops::ControlFlow;

use patas_heap::{Survivors, Tracer};
use patas_layout::Value;

use crate::{Fault, GuestFrame, Location, Report, Thrown, Vm};

pub(crate) struct Exception {
    pending: Value,
    /// The value that `thrown_at` is about. It is held weakly.
    last_thrown: Option<Value>,
    thrown_at: Vec<GuestFrame>,
}

impl Default for Exception {
    fn default() -> Self {
        Self { pending: Value::HOLE, last_thrown: None, thrown_at: Vec::new() }
    }
}

impl Exception {
    pub fn trace(&mut self, tracer: &mut Tracer) {
        tracer.visit(&mut self.pending);
        self.thrown_at.iter_mut().for_each(|frame| tracer.visit(&mut frame.function));
    }

    pub fn sweep_weak(&mut self, survivors: &Survivors) {
        self.last_thrown = self.last_thrown.and_then(|value| survivors.updated(value));
    }
}

impl Vm {
    /// Makes `exception` the pending one. An object that is thrown again at once, as cleaning up after it
    /// does, still comes from where it did.
    pub fn throw(&mut self, exception: Value) -> Thrown {
        self.exception.pending = exception;
        if self.exception.last_thrown.replace(exception) != Some(exception) || !exception.is_object() {
            let mut frames = std::mem::take(&mut self.exception.thrown_at);
            frames.clear();
            self.for_each_frame(|frame| {
                frames.push(frame);
                if frames.len() < Report::STACK_DEPTH {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            });
            self.exception.thrown_at = frames;
        }
        Thrown
    }

    /// Throws the language's exception for `fault`. This may collect.
    #[cold]
    pub fn fault(&mut self, fault: Fault) -> Thrown {
        let exception = self.language().exception_for(self, fault);
        self.throw(exception)
    }

    /// Catches the pending exception.
    pub fn take_exception(&mut self) -> Value {
        std::mem::replace(&mut self.exception.pending, Value::HOLE)
    }

    /// The innermost calls that were active at the latest throw.
    pub fn thrown_at(&self) -> Vec<Location> {
        self.exception.thrown_at.iter().map(|frame| frame.function.location_of(frame.position)).collect()
    }
}
