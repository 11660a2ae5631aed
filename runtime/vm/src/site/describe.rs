//! Feedback as text. It shows no addresses, so it is the same on every run.

use std::fmt::Write;

use patas_bytecode::{Instruction, Pc, counted};
use patas_layout::{Kinds, Value};
use patas_mir::Type;
use rustc_hash::FxHashSet;

use crate::{
    Body, CallSite, CallTarget, Class, Closure, ElementsForm, Function, Inputs, Object, Shape, Site,
    SiteState, Str, Stub, StubData, Vm,
};

/// A value in a few words.
pub fn describe_value(value: Value) -> String {
    const MOST_UNITS: u32 = 40;
    if let Some(closure) = Closure::from_value(value) {
        format!("function {}", closure.function().declaration.label).trim_end().to_owned()
    } else if let Some(string) = Str::from_value(value).filter(|string| string.len() <= MOST_UNITS) {
        format!("{:?}", string.to_string())
    } else if let Some(shape) = Shape::from_value(value) {
        describe_shape(shape)
    } else if value.is_cell() {
        value.kind().to_string()
    } else {
        format!("{value:?}")
    }
}

/// What elements of a form hold, such as `doubles with holes`.
pub fn describe_form(form: ElementsForm) -> String {
    let content = match form - ElementsForm::HOLEY {
        ElementsForm::INT32 => "int32s",
        ElementsForm::DOUBLE => "doubles",
        ElementsForm::TAGGED => "values of any kind",
        _ => return "a sparse table".to_owned(),
    };
    format!("{content}{}", if form.contains(ElementsForm::HOLEY) { " with holes" } else { "" })
}

fn describe_shape(shape: Shape) -> String {
    let class = match shape.class() {
        Class(0) => String::new(),
        Class(number) => format!(" of class {number}"),
    };
    if shape.is_dictionary() {
        format!("dictionary shape{class}")
    } else {
        format!("shape {}{class}", keys(shape, 0))
    }
}

/// A few of its keys, without the first `skipped`.
fn keys(shape: Shape, skipped: usize) -> String {
    const MOST_KEYS: usize = 8;
    let (properties, dots) = (shape.properties(), |holds: bool| holds.then(|| "...".to_owned()));
    let shown = properties.iter().skip(skipped).take(MOST_KEYS).map(|property| property.key.to_string());
    let parts =
        dots(skipped > 0).into_iter().chain(shown).chain(dots(properties.len() > skipped + MOST_KEYS));
    format!("{{{}}}", parts.collect::<Vec<_>>().join(", "))
}

/// How many keys to skip, so that those which are shown tell `shape` from the others.
fn keys_in_common(shape: Shape, all: &[Shape]) -> usize {
    const MOST_IN_COMMON: usize = 4;
    let own = shape.properties();
    let common =
        |other: &Shape| own.iter().zip(other.properties()).take_while(|(a, b)| a.key == b.key).count();
    let most = all.iter().filter(|&&other| other != shape).map(common).max().unwrap_or(0);
    if most > MOST_IN_COMMON { most - 2 } else { 0 }
}

fn results(kinds: Kinds) -> String {
    if kinds.is_empty() { String::new() } else { format!(", gave {kinds}") }
}

impl StubData {
    /// A word of data as a value, if it can be one.
    pub fn data_value(&self, index: usize, ty: Type) -> Option<Value> {
        let ty = if ty == Type::Shape { Type::Cell } else { ty };
        (!ty.kinds().is_empty()).then(|| ty.box_bits(self.data(index)))
    }

    pub(super) fn describe(&self) -> String {
        self.describe_with(&counted(self.link.hits.get(), "hit", "hits"))
    }

    /// `usage` says how much the stub has run.
    fn describe_with(&self, usage: &str) -> String {
        let data = self.program().data_types().map(|(index, ty)| {
            format!(
                "\n  data {index}: {}",
                self.data_value(index, ty).map_or_else(|| ty.to_string(), describe_value)
            )
        });
        let watchpoints = counted(self.watchpoints.len(), "watchpoint", "watchpoints");
        let program = self.program().to_string().replace('\n', "\n  ");
        format!("\nstub: {usage}, {watchpoints}{}\n  {program}", data.collect::<String>())
    }
}

impl Site {
    /// Its state and feedback on one line, and then its stubs.
    fn describe(&self, instruction: &Instruction) -> String {
        let numbers =
            self.numbers.get().iter_names().map(|(name, _)| format!(", saw {}", name.to_lowercase()));
        let misses = counted(self.misses(), "miss", "misses");
        let is_fallback = matches!(
            instruction,
            Instruction::Arithmetic { .. } | Instruction::Compare { .. } | Instruction::JumpIfCompare { .. }
        );
        // Some instructions run without their sites, which "unreached" would seem to deny.
        let state = match self.state() {
            _ if matches!(instruction, Instruction::NewElements { .. }) => "needs no stubs".to_owned(),
            SiteState::Unreached if is_fallback => "fallback never needed".to_owned(),
            state if is_fallback => format!("fallback {state}, {misses}"),
            state => format!("{state}, {misses}"),
        };
        let head = state + &results(self.results.get());
        std::iter::once(head).chain(numbers).chain(self.stubs().map(|stub| stub.describe())).collect()
    }
}

impl CallSite {
    /// Its target and feedback on one line, and then its intrinsic's stubs.
    fn describe(&self) -> String {
        let target = match self.target() {
            CallTarget::Unreached => "unreached".to_owned(),
            CallTarget::Closure(closure) => format!("always {}", describe_value(closure.value())),
            CallTarget::Function(function) => format!("closures of {}", function.declaration.label),
            CallTarget::Many => "many functions".to_owned(),
        };
        let calls = counted(self.hits.get(), "call", "calls");
        let head = format!("{target}, {calls}{}", results(self.results.get()));
        std::iter::once(head)
            .chain(self.intrinsics().into_iter().map(|stub| stub.describe_with("intrinsic")))
            .collect()
    }
}

impl Body {
    /// What one instruction has seen on the first line, and then its stubs. Empty if it keeps no feedback.
    pub fn describe_feedback(&self, pc: Pc) -> String {
        let instruction = &self.bytecode.instructions[pc];
        match (instruction.site(), instruction.call()) {
            (Some(site), _) => self.sites[site].describe(instruction),
            (_, Some(call)) => self.calls[call].describe(),
            _ => String::new(),
        }
    }
}

impl Vm {
    /// The first shape that each of a site's stubs names, and then that of its first input that is an object.
    pub(super) fn shapes_seen(&self, site: &Site, inputs: Inputs) -> Vec<String> {
        let first_shape = |stub: Stub| {
            let (index, _) = stub.program().data_types().find(|&(_, ty)| ty == Type::Shape)?;
            Shape::from_cell(stub.referent(index)?)
        };
        let last = inputs.into_iter().find_map(Object::from_value).map(Object::shape);
        let mut shapes: Vec<_> = site.stubs().filter_map(first_shape).chain(last).collect();
        let mut seen = FxHashSet::default();
        shapes.retain(|shape| seen.insert(shape.cell()));
        let describe = |&shape: &Shape| {
            format!(
                "{} {}",
                self.language().name_of_shape(self, shape),
                keys(shape, keys_in_common(shape, &shapes))
            )
        };
        shapes.iter().map(describe).collect()
    }

    /// A function's bytecode, which it must have, with the feedback of each instruction.
    ///
    /// The site of a number operation is its *fallback*, for the operands that the operation does not cover. A shape
    /// shows its [`Class`] unless that is the default.
    ///
    /// ```
    /// let mut engine = patas::Builder::standard().build(&patas::js::JavaScript)?;
    /// let program = "function last(list) { return list.length - 1 } last([7])";
    /// engine.run(patas::Source::new("main.js", program))?;
    /// // SAFETY: values are held only in local variables, and none outlives the engine.
    /// let vm = unsafe { engine.vm() };
    ///
    /// let last = vm.guest_functions().into_iter().find(|it| &*it.declaration.name == "last").unwrap();
    /// let feedback = vm.describe_feedback(last);
    /// assert!(feedback.contains("shape {} of class 1"), "{feedback}");
    /// assert!(feedback.contains("fallback never needed") && !feedback.contains("unreached"), "{feedback}");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn describe_feedback(&self, function: Function) -> String {
        let body = function.body().expect("the function has been compiled");
        let mut text = format!("function {}\n", function.location());
        for pc in body.bytecode.instructions.keys() {
            let _ = writeln!(text, "{}", body.bytecode.print_instruction(pc, self.language()));
            body.describe_feedback(pc).lines().for_each(|line| _ = writeln!(text, "          | {line}"));
        }
        text
    }
}
