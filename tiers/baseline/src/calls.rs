//! Calls to sites, guest functions and helpers.

use patas_bytecode::{CallId, Operand, Register, SiteId};
use patas_jit::address_of_fn;
use patas_layout::cell::closure;
use patas_layout::function::FunctionHead;
use patas_layout::{Kinds, KindsSeen, frame};
use patas_lir::Width::{I64, Pointer};
use patas_lir::{self as lir, Emit, Test, Type, Width};
use patas_vm::{CallSite, CallTarget, Site};

use crate::compiler::Compiler;
use crate::feedback::address_of;
use crate::helpers;
use crate::operands::Input;
use crate::thunks::Thunk;

impl Compiler<'_> {
    // ANCHOR: site
    pub fn site<const N: usize>(&mut self, dst: Register, site: SiteId, operands: [Operand; N]) {
        let site = &self.body.sites[site];
        self.load_site(site, &operands.map(|operand| self.input(operand)));
        self.asm.call_site();
        self.finish_call(dst, &site.results);
    }
    // ANCHOR_END: site

    /// Fills the registers that a stub takes.
    pub fn load_site(&mut self, site: &Site, inputs: &[Input]) {
        for (input, register) in inputs.iter().zip(self.registers.temporaries) {
            self.asm.mov(I64, register, input.place);
        }
        self.asm.mov(Pointer, self.registers.link, self.address(site.address(), "site"));
    }

    pub fn call(&mut self, dst: Register, operands: &[Operand], call: CallId) {
        let ([callee, spare, _], top) = (self.registers.temporaries, self.registers.top);
        let inputs: smallvec::SmallVec<[Input; 8]> = operands.iter().map(|&it| self.input(it)).collect();
        self.asm.mov(I64, callee, inputs[frame::CALLEE].place);
        self.asm.store(I64, top.at(frame::ARGUMENT_COUNT_OFFSET), operands.len() - frame::FIRST_ARGUMENT);
        self.asm.store(I64, top.at(frame::register_offset(frame::CALLEE)), callee);
        let rest = inputs.into_iter().skip(frame::RECEIVER);
        self.store_all(top.at(frame::register_offset(frame::RECEIVER)), rest, spare);
        self.call_top(dst, call);
    }

    /// The operands are the callee, the receiver, the extra value and the list of arguments.
    pub fn call_spread(&mut self, dst: Register, operands: [Operand; 4], call: CallId) {
        let homes = operands.map(|operand| self.input(operand).home);
        self.call_helper(address_of_fn!(helpers::write_spread), &homes.map(|home| (I64, home)));
        self.check_status();
        self.asm.mov(I64, self.registers.temporaries[0], homes[frame::CALLEE]);
        self.call_top(dst, call);
    }

    /// Makes the call whose frame is written, and whose callee is in the first temporary.
    fn call_top(&mut self, dst: Register, call: CallId) {
        let ([callee, code, _], link) = (self.registers.temporaries, self.registers.link);
        let site = &self.body.calls[call];
        self.asm.mov(Pointer, link, self.address(address_of(site), "call site"));
        self.asm.increment(link.at(CallSite::HITS_OFFSET));
        // A target only ever widens, so the checks for a narrower one could never pass again.
        match site.target() {
            CallTarget::Many => self.asm.call_value(callee),
            CallTarget::Function(_) => {
                let thunk = self.thunk(Thunk::Call);
                self.asm.call(thunk);
            }
            CallTarget::Unreached | CallTarget::Closure(_) => {
                let (thunk, unknown) = (self.thunk(Thunk::Call), self.asm.new_label());
                self.asm.branch(!Test::equal(I64, callee, link.at(CallSite::KNOWN_CALLEE_OFFSET)), unknown);
                self.asm.payload(Type::Object, code, callee);
                self.asm.mov(Pointer, code, code.at(closure::FUNCTION_OFFSET));
                self.asm.mov(Pointer, code, code.at(FunctionHead::ENTRY_OFFSET));
                let found = self.asm.here();
                self.asm.call(code);
                self.asm.out_of_line(unknown, |asm| {
                    asm.mov(Pointer, code, thunk);
                    asm.jump(found);
                });
            }
        }
        self.finish_call(dst, &site.results);
    }

    fn finish_call(&mut self, dst: Register, results: &KindsSeen) {
        self.recover();
        self.check_and_record_result(results);
        self.finish(dst, Kinds::ANY);
    }

    /// Calls a C function that may collect. No argument may be in a machine register.
    pub fn call_helper(&mut self, function: u64, arguments: &[(Width, lir::Operand)]) {
        self.frames.call_helper(&mut self.asm, function, arguments);
        self.known.forget_accumulator();
    }

    /// Follows any call, since no machine register survives one.
    pub fn recover(&mut self) {
        self.frames.recover(&mut self.asm);
        self.known.forget_accumulator();
    }
}
