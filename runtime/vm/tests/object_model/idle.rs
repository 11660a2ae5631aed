//! A language, an interpreter and a policy for tests that run no guest code.
//! Its exception for a fault is that fault's number.

use std::sync::Arc;

use patas_bytecode::Pc;
use patas_layout::{Kinds, Truthiness};
use patas_vm::{
    AfterDiscard, Conventions, Fault, InterpreterEntry, Language, Policy, Promotion, Result, SiteDefinition,
    SiteKind, Situation, Source, Tier, TierId, Value, Vm,
};

pub struct Idle;

fn never<T>() -> T {
    panic!("these tests run no guest code")
}

impl Language for Idle {
    fn name(&self) -> &'static str {
        "idle"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &[]
    }

    fn conventions(&self) -> Conventions {
        let truthiness = Truthiness {
            false_immediates: Kinds::empty(),
            zero_and_nan_are_false: false,
            empty_string_is_false: false,
        };
        Conventions { padding: crate::support::NIL, truthiness, integers: patas_vm::Integers::FormOfDouble }
    }

    fn exception_for(&self, _: &mut Vm, fault: Fault) -> Value {
        crate::support::EXPECTED_FAULTS
            .iter()
            .position(|&it| it == fault)
            .map_or(Value::HOLE, |index| Value::int32(index as i32))
    }

    fn site_definition(&self, _: SiteKind) -> SiteDefinition {
        never()
    }

    fn load(&self, _: &mut Vm, _: Arc<Source>) -> Result<Value> {
        never()
    }
}

impl Tier for Idle {
    fn name(&self) -> &'static str {
        "idle"
    }

    fn as_interpreter(&self) -> Option<InterpreterEntry> {
        Some(InterpreterEntry { call: |_, _| never(), resume: |_, _| never() })
    }
}

impl Policy for Idle {
    fn promote(&self, _: &mut Situation, _: Option<Pc>) -> Option<Promotion> {
        never()
    }

    fn budget(&self, _: &mut Situation) -> u16 {
        never()
    }

    fn after_discard(&self, _: &mut Situation, _: TierId) -> AfterDiscard {
        never()
    }
}
