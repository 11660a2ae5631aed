//! Parameters and calls.
//!
//! LIR says which of the machine's registers each value travels in. Cranelift hands out the registers of C's
//! arguments in order, so a signature lists them all, up to the last that is used.
//!
//! | Convention | Keeps | For |
//! |---|---|---|
//! | `winch` | Nothing, so the collector finds every reference in the frame | Guest code, sites, Rust |
//! | `system_v` | What C does | Leaf helpers and standalone code |
//! | `preserve_all` | Everything | The slow paths of allocation and of the barrier |

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    AbiParam, Block, ExtFuncData, ExternalName, InstBuilder, SigRef, Signature, SourceLoc, Type,
    UserExternalName, Value,
};
use cranelift_codegen::isa::CallConv;
use patas_layout::WORD;
use patas_layout::context::Routine;
use patas_lir::{Inst, Operand, Register, RegisterSet};
use smallvec::SmallVec;

use super::{Site, Translator};
use crate::thunks::{ALLOCATED_OFFSET, Thunk, overflow};

pub(super) enum Callee {
    Address(Value),
    Thunk(Thunk),
}

fn signature(call_conv: CallConv, parameters: impl Iterator<Item = Type>, result: Option<Type>) -> Signature {
    let returns = result.map(AbiParam::new).into_iter().collect();
    Signature { params: parameters.map(AbiParam::new).collect(), returns, call_conv }
}

impl Translator<'_, '_, '_> {
    /// The registers of C's arguments of each class, up to the last that is `used`.
    fn argument_registers(&self, used: RegisterSet) -> SmallVec<[Register; 8]> {
        let up_to_last = |all: &'static [Register]| {
            &all[..all.iter().rposition(|&register| used.contains(register)).map_or(0, |last| last + 1)]
        };
        let c = &self.conventions.c;
        [c.arguments, c.float_arguments].into_iter().flat_map(up_to_last).copied().collect()
    }

    pub(super) fn receive_parameters(&mut self, entry: Block) {
        let arrivals = self.lir.arrivals();
        let registers = self.argument_registers(arrivals.iter().map(|it| it.register).collect());
        let convention = if self.is_standalone { CallConv::SystemV } else { CallConv::Winch };
        self.builder.func.signature =
            signature(convention, registers.iter().map(|&it| self.type_in(it)), Some(I64));
        self.builder.append_block_params_for_function_params(entry);
        for arrival in arrivals {
            let value = match overflow(self.conventions).find(|&(register, _)| register == arrival.register) {
                Some((_, slot)) => {
                    let top = self.top();
                    self.load_slot(top, slot)
                }
                None => {
                    let index = registers.iter().position(|&register| register == arrival.register);
                    self.builder.block_params(entry)[index.expect("the signature has each other register")]
                }
            };
            self.write(arrival.value, value);
        }
    }

    /// Cranelift owns the stack pointer, so what LIR stores there becomes an argument of the next call.
    pub(super) fn pass_on_stack(&mut self, offset: i32, value: Value) {
        assert_eq!(offset as usize, self.stack_arguments.len() * WORD, "arguments are stored in order");
        self.stack_arguments.push(value);
    }

    pub(super) fn call_address(&mut self, code: Operand) {
        if let Inst::CallLeaf { function } = self.current.inst
            && self.shows_leaves
            && self.stack_arguments.is_empty()
        {
            return self.call(Callee::Thunk(Thunk::Leaf { function }));
        }
        let address = self.read(I64, code);
        self.call(Callee::Address(address));
    }

    pub(super) fn call_rust(&mut self, thunk: Thunk) {
        let context = self.whole(self.conventions.context);
        self.write(self.conventions.c.arguments[0], context);
        self.call(Callee::Thunk(thunk));
    }

    pub(super) fn call_entry(&mut self, entry: u64) {
        let stores: Vec<_> =
            overflow(self.conventions).filter(|&(it, _)| self.written.contains(it)).collect();
        if stores.is_empty() {
            let entry = self.read(I64, entry);
            let address = self.load_slot(entry, 0);
            return self.call(Callee::Address(address));
        }
        let top = self.top();
        for (register, slot) in stores {
            let value = self.whole(register);
            self.store_slot(top, slot, value);
        }
        self.call(Callee::Thunk(Thunk::Entry { entry, count: self.current.passes.len() }));
    }

    /// The routine's argument and result are in the routine register.
    pub(super) fn call_keeping(&mut self, routine: Routine) {
        let argument = self.whole(self.conventions.routine);
        let site = Site::Call { origin: self.current.origin, if_thrown: None };
        self.call_at(site, Callee::Thunk(Thunk::Keeping(routine)), CallConv::PreserveAll, &[argument], None);
        if routine == Routine::Allocate {
            let top = self.top();
            let memory = self.load_slot(top, ALLOCATED_OFFSET);
            self.write(self.conventions.routine, memory);
        }
    }

    /// Makes the current instruction's call, with what it has put in registers.
    fn call(&mut self, callee: Callee) {
        let (call, written) = (self.current, self.written);
        let argument = |register| match written.contains(register) {
            true => Operand::from(register),
            false => Operand::Immediate(0),
        };
        let registers = self.argument_registers(written);
        let mut arguments: SmallVec<[Value; 8]> =
            registers.iter().map(|&it| self.read(self.type_in(it), argument(it))).collect();
        arguments.extend(self.stack_arguments.drain(..));
        let is_leaf = matches!(call.inst, Inst::CallLeaf { .. });
        let convention = if is_leaf { CallConv::SystemV } else { CallConv::Winch };
        let ty = call.receives.first().map_or(I64, |result| self.type_in(result.register));
        let site =
            Site::Call { origin: call.origin, if_thrown: call.guard.as_ref().map(|guard| guard.label) };

        let result = self.call_at(site, callee, convention, &arguments, Some(ty)).expect("it has a result");
        call.receives.iter().for_each(|fixed| self.write(fixed.value, result));
        // Invalidation makes the call give this too, so the test must follow it whatever the callee is.
        if call.guard.is_some() {
            let thrown = self.read(I64, patas_layout::Value::THROWN);
            let has_thrown = self.ins().icmp(IntCC::Equal, result, thrown);
            let exit = self.exit();
            self.branch(has_thrown, exit);
        }
    }

    /// Emits a call whose return address the linker can find by its source location.
    pub(super) fn call_at(
        &mut self,
        site: Site,
        callee: Callee,
        convention: CallConv,
        arguments: &[Value],
        result: Option<Type>,
    ) -> Option<Value> {
        let types = arguments.iter().map(|&argument| self.builder.func.dfg.value_type(argument));
        let signature = self.import(signature(convention, types, result));
        self.builder.set_srcloc(SourceLoc::new(self.tables.sites.len() as u32));
        self.tables.sites.push(site);
        let call = match callee {
            Callee::Address(address) => self.ins().call_indirect(signature, address, arguments),
            Callee::Thunk(thunk) => {
                let function = *self.thunks.entry((thunk, signature)).or_insert_with(|| {
                    let name = UserExternalName::new(0, self.tables.thunks.len() as u32);
                    let name = ExternalName::User(self.builder.func.declare_imported_user_function(name));
                    self.tables.thunks.push(thunk);
                    self.builder.import_function(ExtFuncData {
                        name,
                        signature,
                        colocated: true,
                        patchable: false,
                    })
                });
                self.ins().call(function, arguments)
            }
        };
        self.builder.set_srcloc(SourceLoc::default());
        self.builder.inst_results(call).first().copied()
    }

    fn import(&mut self, signature: Signature) -> SigRef {
        *self.signatures.entry(signature).or_insert_with_key(|it| self.builder.import_signature(it.clone()))
    }
}
