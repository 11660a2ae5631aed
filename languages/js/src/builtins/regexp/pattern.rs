//! Compiled patterns. All live regular expressions with the same source and flags share one.

use std::cell::RefCell;

use patas_heap::{Cell, Fixed, Survivors, Trace, Tracer};
use patas_regex::{Flags, MAX_PATTERN_LENGTH, MachineCode, PatternError, Regex, Width};
use patas_vm::{Key, Object, Result, StandaloneCode, Str, Thrown, Vm};
use rustc_hash::FxHashMap;

use crate::class::{self, slot};
use crate::error::syntax_error;
use crate::globals;
use crate::value::describe;

pub type Pattern = Fixed<Compiled>;

pub struct Compiled {
    pub source: Key,
    pub regex: Regex,
}

impl Trace for Compiled {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit_pinned(self.source);
    }

    fn external_bytes(&self) -> usize {
        self.regex.heap_bytes()
    }
}

/// It keeps no pattern alive.
#[derive(Default)]
pub struct Cache(RefCell<FxHashMap<(Key, Flags), Pattern>>);

impl Cache {
    pub fn sweep_weak(&self, survivors: &Survivors) {
        self.0.borrow_mut().retain(|_, pattern| survivors.is_live(*pattern));
    }
}

/// The pattern of a regular expression; `None` for any other object.
pub fn of(regexp: Object) -> Option<Pattern> {
    let pattern = (regexp.class() == class::REGEXP).then(|| regexp.reserved(slot::PATTERN))?;
    Fixed::downcast(Cell::from_value(pattern)?)
}

pub fn compile(vm: &mut Vm, source: Str, flags: Flags) -> Result<Pattern> {
    let (key, cache) = (source.intern(vm)?, &globals(vm).builtins.regexp.patterns.0);
    if let Some(&pattern) = cache.borrow().get(&(key, flags)) {
        return Ok(pattern);
    }
    // What the two trees take at most, unless the pattern is too long to be read at all.
    const BYTES_PER_UNIT: u64 = 128;
    if source.len() as usize <= MAX_PATTERN_LENGTH {
        vm.require_room(u64::from(source.len()) * BYTES_PER_UNIT)?;
    }
    let units: Vec<u16> = source.units(vm)?.iter().collect();
    let regex = Regex::new(&units, flags).map_err(|error| refuse(vm, source, &error))?;
    let pattern = vm.allocate_fixed(Compiled { source: key, regex });
    cache.borrow_mut().insert((key, flags), pattern);
    Ok(pattern)
}

#[inline]
pub fn wants_code(vm: &Vm, pattern: Pattern, width: Width) -> bool {
    pattern.regex.may_compile(width)
        && (vm.options.eager || pattern.regex.is_hot(width))
        && vm.bridge().is_some()
}

#[cold]
pub fn make_code(vm: &mut Vm, pattern: Pattern, width: Width) {
    let before = pattern.regex.heap_bytes();
    let generate = |module: &_| {
        let name = || format!("the regular expression {} for {width:?}", describe(pattern.source.into()));
        let StandaloneCode { range, memory } = vm.compile_standalone(module, name)?;
        Some(MachineCode { entry: range.start as usize, bytes: (range.end - range.start) as usize, memory })
    };
    // SAFETY: the runtime's bridge compiles for this machine.
    unsafe { pattern.regex.compile(width, generate) };
    vm.heap.add_external_bytes(pattern.regex.heap_bytes() - before);
}

pub fn parse_flags(vm: &mut Vm, source: Str, flags: Str) -> Result<Flags> {
    flags.to_text(vm)?.parse().map_err(|error| refuse(vm, source, &error))
}

fn refuse(vm: &mut Vm, source: Str, error: &PatternError) -> Thrown {
    syntax_error(vm, format_args!("in the regular expression {}: {error}", describe(source.into())))
}
