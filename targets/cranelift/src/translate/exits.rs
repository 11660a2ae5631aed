//! Exits.
//!
//! Cranelift cannot say where a value is at a given instruction. So each exit is a cold block that stores its
//! values in the frame and calls `Routine::Bailout`, which never comes back. Constants stay in the record.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder};
use cranelift_codegen::isa::CallConv;
use patas_backend::exit_status;
use patas_layout::WORD;
use patas_layout::context::Routine;
use patas_lir::{Guard, Location, Type};
use patas_mir::Origin;
use rustc_hash::FxHashMap;

use super::calls::Callee;
use super::{Site, Translator};

pub(crate) struct Exit<'a> {
    pub guard: &'a Guard,
    pub origin: Origin,
    /// Slots count from the start of the exit area. Standalone code has none.
    pub values: Vec<(Location, Type)>,
    block: Block,
}

impl Translator<'_, '_, '_> {
    /// The block of the current instruction's exit.
    pub(super) fn exit(&mut self) -> Block {
        let guard = self.current.guard.as_deref().expect("a label is a block's or the guard's");
        if let Some(exit) = self.tables.exits.get(&guard.label) {
            return exit.block;
        }
        let block = self.new_block(true);
        self.tables
            .exits
            .insert(guard.label, Exit { guard, origin: self.current.origin, values: Vec::new(), block });
        self.tables.exit_order.push(guard.label);
        block
    }

    pub(super) fn fill_exits(&mut self) {
        for (index, label) in self.tables.exit_order.clone().into_iter().enumerate() {
            let Exit { guard, block, .. } = self.tables.exits[&label];
            self.go_on_in(block);
            if self.is_standalone {
                let status = self.read(I64, exit_status(index));
                self.ret(status);
                continue;
            }
            let values = self.store_values(guard);
            self.tables.exits.entry(label).and_modify(|exit| exit.values = values);
            let bailout = self.read(I64, self.conventions.context.at(Routine::Bailout.offset()));
            self.call_at(Site::Exit(label), Callee::Address(bailout), CallConv::Winch, &[], None);
            self.trap();
        }
    }

    /// Stores each value once, however many registers of the interpreter hold it.
    fn store_values(&mut self, guard: &Guard) -> Vec<(Location, Type)> {
        let (area, mut offsets) = (self.tables.exit_area, FxHashMap::default());
        let store = |&(location, ty)| {
            let Location::Register(register) = location else { return (location, ty) };
            let (value, next) = (self.whole(register), (offsets.len() * WORD) as i32);
            let offset = *offsets.entry(value).or_insert_with(|| {
                self.ins().stack_store(I64, value, area, next);
                next
            });
            (Location::Slot(offset), ty)
        };
        let values = guard.values.iter().map(store).collect();
        let size = &mut self.builder.func.sized_stack_slots[area].size;
        *size = (*size).max((offsets.len() * WORD) as u32);
        values
    }
}
