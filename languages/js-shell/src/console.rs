//! `console`. Warnings and errors go to standard error, and all else to the engine's output.

use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::time::Instant;

use patas_js::error::{self, ErrorKind};
use patas_js::library::{Builtin, builtin};
use patas_js::value::{NULL, UNDEFINED};
use patas_js::{convert, object};
use patas_vm::{Arguments, Object, Report, Result, Value, Vm};
use rustc_hash::FxHashMap;

use crate::format::format;
use crate::inspect::{USUAL_DEPTH, inspect};
use crate::state;

pub static CONSOLE: Builtin = Builtin::object(&[
    builtin("log", 0, log),
    builtin("info", 0, log),
    builtin("debug", 0, log),
    builtin("warn", 0, warn),
    builtin("error", 0, warn),
    builtin("assert", 0, assert),
    builtin("dir", 0, dir),
    builtin("trace", 0, trace),
    builtin("group", 0, group),
    builtin("groupCollapsed", 0, group),
    builtin("groupEnd", 0, group_end),
    builtin("count", 0, count),
    builtin("countReset", 0, count_reset),
    builtin("time", 0, time),
    builtin("timeLog", 0, time_log),
    builtin("timeEnd", 0, time_end),
])
.tagged("console");

#[derive(Default)]
pub struct Console {
    open_groups: Cell<usize>,
    counts: RefCell<FxHashMap<String, u64>>,
    clocks: RefCell<FxHashMap<String, Instant>>,
}

#[derive(Clone, Copy)]
enum Stream {
    Output,
    Errors,
}

fn write(vm: &mut Vm, stream: Stream, text: &str) -> Result<Value> {
    let indent = "  ".repeat(state::of(vm)?.console.open_groups.get());
    let lines = String::from_iter(text.split('\n').flat_map(|line| [&indent, line, "\n"]));
    let written = match stream {
        Stream::Output => vm.write_output(&lines),
        Stream::Errors => io::stderr().write_all(lines.as_bytes()),
    };
    written.map_err(|why| error::throw(vm, ErrorKind::Error, format_args!("cannot write output: {why}")))?;
    Ok(UNDEFINED)
}

fn log(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let text = format(vm, arguments.iter())?;
    write(vm, Stream::Output, &text)
}

fn warn(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let text = format(vm, arguments.iter())?;
    write(vm, Stream::Errors, &text)
}

/// `heading`, and then the arguments if there are any.
fn headed(
    vm: &mut Vm,
    heading: &str,
    separator: &str,
    arguments: impl ExactSizeIterator<Item = Value>,
) -> Result<String> {
    let separator = if arguments.len() == 0 { "" } else { separator };
    Ok(format!("{heading}{separator}{}", format(vm, arguments)?))
}

fn assert(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    if vm.is_truthy(arguments.get(0)) {
        return Ok(UNDEFINED);
    }
    let text = headed(vm, "Assertion failed", ": ", arguments.iter().skip(1))?;
    write(vm, Stream::Errors, &text)
}

fn dir(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let key = vm.key("depth");
    let depth =
        Object::from_value(arguments.get(1)).map(|options| object::get(vm, options, key)).transpose()?;
    let depth = match depth {
        None | Some(UNDEFINED) => USUAL_DEPTH,
        Some(NULL) => usize::MAX,
        Some(depth) => convert::to_number(vm, depth)? as usize,
    };
    let text = inspect(vm, arguments.get(0), depth)?;
    write(vm, Stream::Output, &text)
}

fn trace(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let message = headed(vm, "Trace", ": ", arguments.iter())?;
    let report = Report { message, stack: vm.stack_trace(Report::STACK_DEPTH), ..Report::default() };
    write(vm, Stream::Errors, &report.to_string())
}

fn group(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    if !arguments.is_empty() {
        log(vm, arguments)?;
    }
    state::of(vm)?.console.open_groups.update(|count| count + 1);
    Ok(UNDEFINED)
}

fn group_end(vm: &mut Vm, _: Arguments) -> Result<Value> {
    state::of(vm)?.console.open_groups.update(|count| count.saturating_sub(1));
    Ok(UNDEFINED)
}

fn label(vm: &mut Vm, arguments: Arguments) -> Result<String> {
    match arguments.get(0) {
        UNDEFINED => Ok("default".to_owned()),
        label => convert::to_text(vm, label),
    }
}

fn count(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (label, state) = (label(vm, arguments)?, state::of(vm)?);
    let count =
        *state.console.counts.borrow_mut().entry(label.clone()).and_modify(|count| *count += 1).or_insert(1);
    write(vm, Stream::Output, &format!("{label}: {count}"))
}

fn count_reset(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let label = label(vm, arguments)?;
    state::of(vm)?.console.counts.borrow_mut().remove(&label);
    Ok(UNDEFINED)
}

fn time(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (label, state) = (label(vm, arguments)?, state::of(vm)?);
    if state.console.clocks.borrow().contains_key(&label) {
        return write(vm, Stream::Errors, &format!("console.time: {label:?} is running already"));
    }
    state.console.clocks.borrow_mut().insert(label, Instant::now());
    Ok(UNDEFINED)
}

fn time_log(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let label = label(vm, arguments)?;
    let started = state::of(vm)?.console.clocks.borrow().get(&label).copied();
    show_time(vm, &label, started, arguments)
}

fn time_end(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let label = label(vm, arguments)?;
    let started = state::of(vm)?.console.clocks.borrow_mut().remove(&label);
    show_time(vm, &label, started, arguments)
}

fn show_time(vm: &mut Vm, label: &str, started: Option<Instant>, arguments: Arguments) -> Result<Value> {
    let Some(started) = started else {
        return write(vm, Stream::Errors, &format!("console.time: {label:?} is not running"));
    };
    let heading = format!("{label}: {:.3}ms", started.elapsed().as_secs_f64() * 1e3);
    let text = headed(vm, &heading, " ", arguments.iter().skip(1))?;
    write(vm, Stream::Output, &text)
}
