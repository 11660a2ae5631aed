//! Errors, in the words and with the exit statuses that Lox's users and their tools expect. No program can catch
//! one, so each is just a [`Report`].

use std::sync::Arc;

use patas_bytecode::Position;
use patas_vm::{Customary, Inputs, Report, Result, Site, Source, Thrown, Value, Vm};

use crate::syntax::Mistake;

const DOES_NOT_COMPILE: u8 = 65;
const FAILS_WHILE_RUNNING: u8 = 70;

/// Throws all the mistakes at once, a line for each.
pub fn in_source(vm: &mut Vm, source: &Arc<Source>, mistakes: &[Mistake]) -> Thrown {
    let describe = |mistake: &Mistake| {
        format!("{} {}", line(source, Position(mistake.span.start as u32)), mistake.message)
    };
    let lines: Vec<_> = mistakes.iter().map(describe).collect();
    vm.source_error(lines.join("\n"), source, mistakes[0].span.clone())
}

/// The callee finds this out, but the fault is the caller's, so the stack starts there.
pub fn wrong_arity(vm: &mut Vm, site: &Site, [given, ..]: Inputs) -> Result<Value> {
    let expected = site.function.declaration.parameter_count.into();
    let given = given.as_number().unwrap_or_default() as usize;
    let stack = vm.stack_trace(1 + Report::STACK_DEPTH).split_off(1);
    Err(vm.raise(Report { message: arity_message(expected, given), stack, ..Report::default() }))
}

pub fn arity_message(expected: usize, given: usize) -> String {
    format!("Expected {expected} arguments but got {given}.")
}

// ANCHOR: customary
pub fn in_customary_form(report: Report) -> Report {
    let mut text = report.message.clone();
    for call in &report.stack {
        text += &format!("\n{} in {}", line(&call.source, call.position), call.name());
    }
    let exit_status = if report.excerpt.is_some() { DOES_NOT_COMPILE } else { FAILS_WHILE_RUNNING };
    Report { customary: Some(Customary { text, exit_status }), ..report }
}
// ANCHOR_END: customary

fn line(source: &Source, position: Position) -> String {
    format!("[line {}]", source.line_of(position))
}
