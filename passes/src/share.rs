//! Over LIR: makes a box or a wide constant once, where lowering made it for each use.
//!
//! ```text
//! v2 = box_value<int32> v1            v2 = box_value<int32> v1
//! store<i64> [v0 + 24], v2            store<i64> [v0 + 24], v2
//! v3 = box_value<int32> v1     ─▶     store<i64> [v0 + 32], v2
//! store<i64> [v0 + 32], v3
//! ```
//!
//! Each virtual register is written once, so two such instructions give the same bits. Sharing holds a register
//! from the first use to the last, so it is done only over a short stretch of one block, and never across a
//! call, where the value would be spilled.

use patas_lir::{Function, Inst, Instruction, Operand, Register, Type, Width};
use patas_settings::{Setting, Tunable, settings};
use rustc_hash::FxHashMap;

use crate::{Context, Pass};

settings! {
    /// The pass `share`, over LIR: makes a box or a wide constant once, where lowering made it for each use.
    #[derive(Copy)]
    pub struct Share {
        /// How many instructions may lie between the two that give the same value.
        max_distance: usize = 12,
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Recipe {
    Box(Type, Register),
    Constant(Width, i64),
}

impl Pass<Function> for Share {
    fn name(&self) -> &'static str {
        "share"
    }

    fn description(&self) -> &'static str {
        "Makes a box or a wide constant once for uses that are close together"
    }

    fn settings(&mut self) -> Vec<Setting<'_>> {
        Tunable::settings(self)
    }

    fn run(&self, function: &mut Function, _: &mut Context) {
        let mut renamed = FxHashMap::default();
        let mut recent: FxHashMap<Recipe, (Register, usize)> = FxHashMap::default();
        for block in function.blocks.values_mut() {
            recent.clear();
            let mut position = 0;
            block.instructions.retain(|instruction| {
                position += 1;
                if instruction.is_call() {
                    recent.clear();
                }
                let Some((recipe, to)) = recipe(instruction) else { return true };
                if function.registers[to.number()].parked {
                    return true;
                }
                let earlier =
                    recent.get(&recipe).filter(|&&(_, made_at)| position - made_at - 1 <= self.max_distance);
                match earlier {
                    Some(&(first, _)) => _ = renamed.insert(to, first),
                    None => _ = recent.insert(recipe, (to, position)),
                }
                !renamed.contains_key(&to)
            });
        }
        if !renamed.is_empty() {
            function.rename(|register| renamed.get(&register).copied().unwrap_or(register));
        }
    }
}

/// What the instruction makes and where it puts it, if it is one that can be shared.
fn recipe(instruction: &Instruction) -> Option<(Recipe, Register)> {
    match instruction.inst {
        Inst::Box { ty, to, from } => Some((Recipe::Box(ty, from), to)),
        Inst::Move { width, to, from: Operand::Immediate(bits) }
            if u32::try_from(bits).is_err() && width != Width::I32 =>
        {
            Some((Recipe::Constant(width, bits), to))
        }
        _ => None,
    }
}
