//! Makes the copy, and picks the callees that are worth copying too.

use std::collections::BinaryHeap;
use std::sync::Arc;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use patas_heap::Cell;
use patas_layout::Value;
use patas_mir::{Constant, External, ExternalId, Frequency, FunctionId, FunctionInfo, Op, Type};
use patas_vm::{
    CallSite, CallTarget, CandidateThresholds, Closure, Function, RootedVec, Site, Stub, Vm, describe_value,
};
use rustc_hash::FxHashMap;

use super::{Assumptions, CallProfile, Callee, Child, Feedback, Profile, SiteProfile, StubProfile, Target};

/// Copies the feedback of `function`, which has a body. With `labels`, externals say what they are.
pub fn copy(vm: &mut Vm, function: Function, labels: bool) -> (Feedback, Assumptions) {
    copy_within(
        vm,
        function,
        labels,
        Limits { candidates: vm.options.thresholds.candidates, stubs: usize::MAX },
    )
}

/// How much is copied.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Which callees are offered for inlining.
    pub candidates: CandidateThresholds,
    /// A site with more stubs than this is shown with none, so that the code runs its inline cache.
    pub stubs: usize,
}

/// As [`copy()`], with limits of the caller's own.
pub fn copy_within(
    vm: &mut Vm,
    function: Function,
    labels: bool,
    Limits { candidates: limits, stubs: most_stubs }: Limits,
) -> (Feedback, Assumptions) {
    let assumptions = Assumptions {
        functions: PrimaryMap::new(),
        cells: RootedVec::new(&vm.heap),
        watchpoints: Vec::new(),
    };
    let mut copier = Copier {
        vm,
        labels,
        most_stubs,
        assumptions,
        functions: PrimaryMap::new(),
        function_ids: FxHashMap::default(),
        externals: PrimaryMap::new(),
        external_ids: FxHashMap::default(),
        candidates: BinaryHeap::new(),
        children: Vec::new(),
        has_unknown_callee: false,
        callbacks: Vec::new(),
        entries: 1,
        weight: 100,
    };
    let id = copier.function(function);
    let mut profiles: SecondaryMap<FunctionId, Option<Arc<Profile>>> = SecondaryMap::new();
    profiles[id] = Some(copier.profile(function));

    let mut room = limits.total;
    while let Some((weight, candidate)) = copier.next_candidate(limits.rarest) {
        let callee = copier.assumptions.functions[candidate];
        let Some(size) = callee.body().map(|body| body.bytecode.instructions.len()) else { continue };
        if profiles[candidate].is_none() && size <= limits.largest.min(room) {
            (room, copier.weight) = (room - size, weight);
            profiles[candidate] = Some(copier.profile(callee));
        }
    }

    let empty_elements =
        copier.cell(Type::Cell, copier.vm.empty_elements().cell(), || "no elements".to_owned());
    let Copier { vm, assumptions, functions, externals, callbacks, .. } = copier;
    (
        Feedback {
            function: id,
            functions,
            profiles,
            callbacks,
            externals,
            empty_elements,
            conventions: vm.conventions,
            guesses: vm.options.thresholds.guesses,
            counting_tier: None,
        },
        assumptions,
    )
}

struct Copier<'vm> {
    vm: &'vm mut Vm,
    labels: bool,
    most_stubs: usize,
    assumptions: Assumptions,
    functions: PrimaryMap<FunctionId, FunctionInfo>,
    function_ids: FxHashMap<Function, FunctionId>,
    externals: PrimaryMap<ExternalId, External>,
    external_ids: FxHashMap<(Type, Cell), ExternalId>,
    /// Callees by how often they run for every hundred entries to the compiled function.
    candidates: BinaryHeap<(u32, FunctionId)>,
    /// The functions that the copied ones make closures of, with weights as for candidates.
    children: Vec<(u32, Function)>,
    has_unknown_callee: bool,
    callbacks: Vec<FunctionId>,
    /// How often the function that is being copied has been entered, and its own weight as a candidate.
    entries: u32,
    weight: u32,
}

impl Copier<'_> {
    fn cell(&mut self, ty: Type, cell: Cell, label: impl FnOnce() -> String) -> ExternalId {
        *self.external_ids.entry((ty, cell)).or_insert_with(|| {
            self.vm.heap.pin(cell);
            self.assumptions.cells.push(cell);
            let bits = if ty == Type::Shape { cell.short_name().0.into() } else { cell.address() };
            self.externals.push(External { bits, label: if self.labels { label() } else { String::new() } })
        })
    }

    fn value(&mut self, value: Value) -> Constant {
        let Some(cell) = Cell::from_value(value) else { return Constant::Boxed(value) };
        let ty = Type::holding(value.kind());
        Constant::External(ty, self.cell(ty, cell, || describe_value(value)))
    }

    fn function_cell(&mut self, function: Function) -> ExternalId {
        self.cell(Type::Cell, function.cell(), || format!("code of {}", function.declaration.label))
    }

    fn function(&mut self, function: Function) -> FunctionId {
        if let Some(&id) = self.function_ids.get(&function) {
            return id;
        }
        let info = FunctionInfo {
            name: function.declaration.label.clone(),
            cell: self.function_cell(function),
            parameter_count: function.declaration.parameter_count,
            reads_actual_arguments: function.body().is_none_or(|body| body.bytecode.collects_arguments),
            body: None,
            source: function.script().map(|script| script.source.clone() as _),
        };
        let id = self.functions.push(info);
        self.assumptions.functions.push(function);
        self.function_ids.insert(function, id);
        id
    }

    /// The frequency of something that the function being copied has done `hits` times, and its weight.
    fn weigh(&self, hits: u32) -> (Frequency, u32) {
        let scale =
            |count: u32, by: u32, per: u32| u32::try_from(u64::from(count) * u64::from(by) / u64::from(per));
        let frequency = scale(hits, 100, self.entries).unwrap_or(u32::MAX);
        (Frequency(frequency), scale(frequency, self.weight, 100).unwrap_or(u32::MAX))
    }

    fn candidate(&mut self, function: Function, hits: u32) -> (FunctionId, Frequency) {
        let (id, (frequency, weight)) = (self.function(function), self.weigh(hits));
        self.candidates.push((weight, id));
        (id, frequency)
    }

    /// The hottest that is left. Children become candidates once there is a call that might be of any of them.
    fn next_candidate(&mut self, rarest: u32) -> Option<(u32, FunctionId)> {
        if self.has_unknown_callee {
            for (weight, child) in std::mem::take(&mut self.children) {
                let id = self.function(child);
                self.candidates.push((weight, id));
                self.callbacks.push(id);
            }
        }
        self.candidates.pop().filter(|&(weight, _)| weight >= rarest)
    }

    fn callee(&mut self, closure: Closure, hits: u32) -> Callee {
        let (function, frequency) = self.candidate(closure.function(), hits);
        Callee {
            closure: self.cell(Type::Object, closure.cell(), || describe_value(closure.value())),
            function,
            frequency,
        }
    }

    fn profile(&mut self, function: Function) -> Arc<Profile> {
        let body = function.body().expect("only a function that has run has a profile");
        self.entries = function.entries.get().max(1);
        Arc::new(Profile {
            bytecode: body.bytecode.clone(),
            // Only this step can collect.
            children: body.bytecode.children.keys().map(|child| self.child(function, child)).collect(),
            constants: body.constants.values().map(|&constant| self.value(constant)).collect(),
            sites: body.sites.values().map(|site| self.site(site)).collect(),
            calls: body.calls.values().map(|call| self.call(call)).collect(),
            parameters: body.parameters.iter().map(|seen| seen.get()).collect(),
            failures: body.failures(),
        })
    }

    fn child(&mut self, parent: Function, child: patas_bytecode::ChildId) -> Child {
        let function = self.vm.child_function(parent, child);
        let shape = self.vm.closure_shape(function);
        let shape = self.cell(Type::Shape, shape.cell(), || describe_value(shape.value()));
        if function.body().is_some() {
            self.children.push((self.weigh(function.entries.get()).1, function));
        }
        Child { function: self.function_cell(function), shape }
    }

    fn site(&mut self, site: &Site) -> SiteProfile {
        let label = if self.labels { self.vm.site_name(site) } else { String::new() };
        let is_wanted = site.stubs().count() <= self.most_stubs;
        let mut stubs: Vec<_> = site.stubs().filter(|_| is_wanted).map(|stub| self.stub(stub)).collect();
        stubs.sort_by_key(|stub| std::cmp::Reverse(stub.hits));
        SiteProfile {
            site: self.externals.push(External { bits: site.address(), label }),
            stubs,
            is_reached: site.misses() > 0,
            // A few are usually one-off changes, such as elements that were widened.
            has_unhandled: site.unhandled() >= self.vm.options.thresholds.guesses.tolerated_misses,
            results: site.results.get(),
            numbers: site.numbers.get(),
        }
    }

    fn stub(&mut self, stub: Stub) -> StubProfile {
        self.assumptions.watchpoints.extend(stub.watchpoints.iter().cloned());
        let (program, hits) = (stub.program().clone(), stub.link.hits.get());
        let mut data = vec![None; patas_layout::function::MAX_STUB_DATA];
        for (index, ty) in program.data_types() {
            let describe = || stub.data_value(index, ty).map(describe_value).unwrap_or_default();
            data[index] = Some(match (ty, stub.referent(index)) {
                (Type::Boxed, _) => self.value(Value::from_bits(stub.data(index))),
                (_, Some(cell)) => Constant::External(ty, self.cell(ty, cell, describe)),
                (_, None) => Constant::from_bits(ty, stub.data(index)).unwrap_or_else(|| {
                    Constant::External(
                        ty,
                        self.externals.push(External { bits: stub.data(index), label: String::new() }),
                    )
                }),
            });
        }
        let call = program.steps.iter().find(|step| step.op == Op::Call);
        let closure = match program.source(call.map_or(program.result, |call| call.operands[0])) {
            Some(Op::StubData(Type::Boxed, index)) => {
                Closure::from_value(Value::from_bits(stub.data(index.into())))
            }
            _ => None,
        };
        StubProfile { closure: closure.map(|closure| self.callee(closure, hits.max(1))), program, data, hits }
    }

    fn call(&mut self, call: &CallSite) -> CallProfile {
        let hits = call.hits.get();
        let target = match call.target() {
            CallTarget::Unreached => Target::Unreached,
            CallTarget::Closure(closure) => Target::Closure(self.callee(closure, hits)),
            CallTarget::Function(function) => {
                let (function, frequency) = self.candidate(function, hits);
                Target::Function(function, frequency)
            }
            CallTarget::Many => {
                self.has_unknown_callee = true;
                Target::Many
            }
        };
        let intrinsics = call.intrinsics().into_iter().map(|stub| self.stub(stub)).collect();
        CallProfile { target, intrinsics, results: call.results.get() }
    }
}
