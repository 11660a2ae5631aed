//! Follows `int_abs` through the table, its expansion, x86-64 and the kit, and names the first part that is missing.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};
use patas_backend::{Assembler, Backend, CodeBuffer, CodeMemory, Conventions, Refusal, Triple};
use patas_conformance::{Kit, Step};
use patas_lir::Width::I64;
use patas_lir::{Class, Emit, Inst, Register};
use patas_x64::{Features, X64};

struct Recorder(Option<Inst>);

impl Emit for Recorder {
    fn emit(&mut self, inst: Inst) {
        self.0 = Some(inst);
    }
}

/// Lets this compile before the table has the row. Once `Emit` has the method, that is the closer match.
#[allow(dead_code)]
trait NotInTheTable {
    fn int_abs(&self, _to: Register, _from: Register) {}
}

impl NotInTheTable for &mut Recorder {}

fn int_abs(to: Register, from: Register) -> Option<Inst> {
    let recorder = &mut Recorder(None);
    recorder.int_abs(to, from);
    recorder.0.take()
}

/// x86-64, which notes whether it is offered `int_abs`, and refuses it unless it `encodes`.
struct Watched {
    x64: X64,
    encodes: bool,
    was_offered: AtomicBool,
    was_encoded: AtomicBool,
}

impl Watched {
    fn new(encodes: bool) -> Result<Arc<Self>> {
        let x64 =
            X64::new(Triple::host(), Features::host()).context("this exercise needs an x86-64 machine")?;
        Ok(Arc::new(Self { x64, encodes, was_offered: false.into(), was_encoded: false.into() }))
    }
}

impl Backend for Watched {
    fn name(&self) -> &'static str {
        self.x64.name()
    }

    fn triple(&self) -> &Triple {
        self.x64.triple()
    }

    fn conventions(&self) -> &Conventions {
        self.x64.conventions()
    }

    fn register_name(&self, register: Register) -> String {
        self.x64.register_name(register)
    }

    fn emit(&self, inst: &Inst, code: &mut CodeBuffer) -> Result<(), Refusal> {
        if !inst.text(&|register| self.register_name(register)).contains("int_abs") {
            return self.x64.emit(inst, code);
        }
        self.was_offered.store(true, Ordering::Relaxed);
        let answer = if self.encodes { self.x64.emit(inst, code) } else { Err(Refusal::Instruction) };
        answer.inspect(|()| self.was_encoded.store(true, Ordering::Relaxed))
    }

    fn pad(&self, gap: &mut [u8]) {
        self.x64.pad(gap);
    }
}

/// Runs the instruction on each pair of the registers that a C function may overwrite.
fn run(backend: &dyn Backend) -> Result<()> {
    let (conventions, memory) = (backend.conventions(), CodeMemory::new(1 << 20)?);
    let registers: Vec<_> =
        (conventions.allocatable - conventions.c.preserved).of_class(Class::Int).collect();
    for (&to, &from) in registers.iter().flat_map(|to| registers.iter().map(move |from| (to, from))) {
        let inst = int_abs(to, from).context("the row is missing")?;
        let text = inst.text(&|register| backend.register_name(register));
        let mut asm = Assembler::new(backend);
        asm.mov(I64, from, conventions.c.arguments[0]);
        asm.emit(inst);
        asm.mov(I64, conventions.c.result, to);
        asm.ret();
        let code = memory.install(&asm.finish()?.bytes)?;
        // SAFETY: the code is a C function of this type, and outlives its calls.
        let function: extern "C" fn(u64) -> u64 = unsafe { std::mem::transmute(code.address(0) as usize) };
        for int in [-5, 5, 0, -1, i32::MAX, i32::MIN + 1, i32::MIN] {
            // An `I32` instruction ignores the upper half of its input, and zeroes that of its result.
            let yours = function(0x8BAD << 48 | u64::from(int as u32));
            let expected = u64::from(int.unsigned_abs());
            ensure!(yours == expected, "`{text}` on {int}\nexpected {expected:#x}\nyours    {yours:#x}");
        }
    }
    Ok(())
}

fn check() -> Result<()> {
    let any = Register::physical(Class::Int, 0);
    int_abs(any, any).context(
        "Step 1 of 5: LIR has no `int_abs`. Add its row to the optional instructions in ir/lir/src/inst.rs.",
    )?;
    run(&*Watched::new(false)?)
        .context("Step 2 of 5, the expansion, in targets/backend/src/assembler/mod.rs")?;

    let native = Watched::new(true)?;
    run(&*native).context("Step 3 of 5, the encoding, in targets/x64/src/")?;
    ensure!(
        native.was_encoded.load(Ordering::Relaxed),
        "Step 3 of 5: x86-64 refuses `int_abs`. Encode it, starting from `emit` in targets/x64/src/lib.rs."
    );

    let native = Watched::new(true)?;
    Kit::shared(native.clone())
        .run([Step::Optional])
        .context("Step 4 of 5, the kit, whose evaluator is in targets/conformance/src/lir/model.rs")?;
    ensure!(
        native.was_offered.swap(false, Ordering::Relaxed),
        "Step 4 of 5: the kit never tries `int_abs`. Add a case to `optional` in targets/conformance/src/lir/ops.rs."
    );
    Kit::shared(native.clone())
        .bare()
        .run([Step::Optional])
        .context("Step 5 of 5, the kit on the expansion")?;
    ensure!(
        !native.was_offered.load(Ordering::Relaxed),
        "Step 5 of 5: the kit's `--bare` must take `int_abs` away. See targets/conformance/src/bare.rs."
    );
    Ok(())
}

fn main() -> ExitCode {
    check().inspect_err(|error| eprintln!("{error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
