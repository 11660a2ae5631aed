//! The routines between Rust and compiled code, as LIR on fixed registers.
//!
//! [`Routines`] and [`Routine`] say what each must do. A routine that keeps registers keeps them in its own
//! native frame, where the collector's conservative scan finds them and pins what they point to.

use std::ops::Range;

use patas_backend::{Assembler, Backend, CPlace, Code, CodeMemory, Error};
use patas_layout::cell::closure;
use patas_layout::context::{Context, Routine};
use patas_layout::function::FunctionHead;
use patas_layout::{Value, WORD, frame};
use patas_lir::Width::{I64, Pointer};
use patas_lir::{Address, Emit, Label, Register, RegisterSet, SavedRegisters, Type};
use patas_vm::{Routines, Vm, entry};

use crate::bailout::bail_out;

/// The address of a C function, as LIR's calls take it.
#[macro_export]
macro_rules! address_of_fn {
    ($function:expr) => {
        ($function as *const ()).expose_provenance() as u64
    };
}

/// What profilers call each routine, with its offsets.
type Names = Vec<(&'static str, Range<u32>)>;

pub(crate) fn assemble(backend: &dyn Backend, memory: &CodeMemory) -> Result<(Code, Routines, Names), Error> {
    let conventions = backend.conventions();
    // The detour cannot tell which kind of call is returning to it.
    assert_eq!(conventions.result, conventions.c.result, "guest code and C give results in one register");

    let mut asm = Assembler::new(backend);
    let mut names = Vec::new();
    let mut routine = |name, body: &dyn Fn(&mut Assembler)| {
        asm.align_loop();
        let start = asm.here();
        body(&mut asm);
        names.push((name, start, asm.here()));
        start
    };
    let entered = routine("enter", &enter);
    let interpreted =
        routine("call_interpreted", &|asm| asm.forward_to_rust(address_of_fn!(entry::call_interpreted), &[]));
    let native = routine("call_native", &|asm| asm.forward_to_rust(address_of_fn!(entry::call_native), &[]));
    let adapters: Vec<Label> = (0..)
        .take_while(|&count| conventions.has_register_entry(count, false))
        .map(|count| routine("adapter", &|asm| adapter(asm, count)))
        .collect();
    let missed = routine("miss", &miss);
    let skipped = routine("skip", &|asm| asm.jump_to_next_stub());
    let detoured = routine("detour", &detour);
    let shared = Routine::ALL.map(|which| match which {
        Routine::CallRust => routine("call_rust", &call_rust),
        Routine::CallOther => {
            routine("call_other", &|asm| asm.forward_to_rust(address_of_fn!(entry::call_other), &[]))
        }
        Routine::Allocate => routine("allocate", &allocate),
        Routine::Remember => routine("remember", &remember),
        Routine::Bailout => routine("bailout", &bailout),
    });

    let assembly = asm.finish()?;
    let code = memory.install(&assembly.bytes)?;
    let address = |label| code.address(assembly.offset(label));
    type Enter = unsafe extern "C" fn(&mut Vm, usize) -> Value;
    let pointer = std::ptr::with_exposed_provenance::<()>(address(entered) as usize);
    let routines = Routines {
        // SAFETY: `enter` is a C function of this signature, and the code lives as long as the routines do.
        enter: Some(unsafe { std::mem::transmute::<*const (), Enter>(pointer) }),
        code_memory: memory.addresses(),
        enter_range: address(entered)..address(interpreted),
        interpreted_entry: address(interpreted),
        native_entry: address(native),
        adapters: adapters.into_iter().map(address).collect(),
        miss: address(missed),
        skip: address(skipped),
        detour: address(detoured),
        shared: shared.map(address),
    };
    let names = names.iter().map(|&(name, start, end)| (name, assembly.offset(start)..assembly.offset(end)));
    Ok((code, routines, names.collect()))
}

/// Turns a call of a register entry into one by the guest convention. The callee's raw address stays in
/// the first argument register.
pub(crate) fn write_frame_from_registers(asm: &mut Assembler, parameter_count: u16) {
    let conventions = asm.conventions();
    let arguments = &conventions.arguments[..frame::FIRST_ARGUMENT + usize::from(parameter_count)];
    let slot = |top: Register, index| top.at(frame::register_offset(index));

    asm.mov(Pointer, conventions.routine, asm.context(Context::TOP_OFFSET));
    for (index, &argument) in arguments.iter().enumerate().skip(frame::RECEIVER) {
        asm.store(I64, slot(conventions.routine, index), argument);
    }
    // Boxing may need the scratch register, and two others are free by now.
    let (top, callee) = (arguments[frame::RECEIVER], arguments[frame::EXTRA]);
    asm.mov(Pointer, top, conventions.routine);
    asm.box_value(Type::Object, callee, arguments[frame::CALLEE]);
    asm.store(I64, slot(top, frame::CALLEE), callee);
    asm.store(I64, top.at(frame::ARGUMENT_COUNT_OFFSET), usize::from(parameter_count));
}

fn enter(asm: &mut Assembler) {
    let conventions = asm.conventions();
    let kept = || conventions.c.preserved.iter().enumerate();
    let width = |register: Register| conventions.full_width(register.class());

    // A tight area, since recursion through Rust makes one of these frames for each level.
    let bytes = kept().count() * WORD;
    asm.enter_frame(bytes as u32);
    let area = room(asm, bytes);
    kept().for_each(|(index, register)| asm.store(width(register), area.plus(index * WORD), register));
    asm.mov(Pointer, conventions.context, conventions.c.arguments[0]);
    asm.call(conventions.c.arguments[1]);
    kept().for_each(|(index, register)| asm.mov(width(register), register, area.plus(index * WORD)));
    leave(asm);
}

fn adapter(asm: &mut Assembler, parameter_count: u16) {
    let callee = asm.conventions().arguments[frame::CALLEE];
    write_frame_from_registers(asm, parameter_count);
    asm.mov(Pointer, callee, callee.at(closure::FUNCTION_OFFSET));
    asm.jump_to(callee.at(FunctionHead::ENTRY_OFFSET));
}

fn miss(asm: &mut Assembler) {
    let (site, [a, b, c]) = (asm.conventions().stub_link, asm.conventions().stub_inputs);
    let arguments = [(Pointer, site.into()), (I64, a.into()), (I64, b.into()), (I64, c.into())];
    asm.forward_to_rust(address_of_fn!(entry::miss), &arguments);
}

/// This is returned to and not called, so it runs in the invalidated frame, whose stack is aligned.
fn detour(asm: &mut Assembler) {
    let conventions = asm.conventions();
    let status = conventions.helper_arguments([I64]).map(|arguments| arguments.places[0]);
    let Some(CPlace::Register(status)) = status else { panic!("C takes a context and a value in registers") };
    asm.mov(I64, status, conventions.result);
    asm.call_leaf(address_of_fn!(entry::finish_detour));
    asm.mov(Pointer, conventions.routine, conventions.result);
    asm.mov(I64, conventions.result, Value::THROWN);
    asm.jump_to(conventions.routine);
}

fn call_rust(asm: &mut Assembler) {
    asm.enter_exit_frame(0);
    asm.clear_preserved_registers();
    asm.call(asm.conventions().routine);
    leave(asm);
}

fn allocate(asm: &mut Assembler) {
    call_keeping(asm, address_of_fn!(entry::allocate), asm.conventions().allocatable);
}

fn remember(asm: &mut Assembler) {
    let conventions = asm.conventions();
    call_keeping(asm, address_of_fn!(entry::remember), conventions.allocatable - conventions.c.preserved);
}

/// Calls a C function whose argument and result are in the routine register.
fn call_keeping(asm: &mut Assembler, function: u64, kept: RegisterSet) {
    let conventions = asm.conventions();
    let area = enter_saving_frame(asm);
    asm.save_registers(kept, area);
    asm.mov(Pointer, conventions.c.arguments[1], conventions.routine);
    asm.call_leaf(function);
    asm.mov(Pointer, conventions.routine, conventions.result);
    asm.restore_registers(kept, area);
    leave(asm);
}

fn bailout(asm: &mut Assembler) {
    let conventions = asm.conventions();
    let area = enter_saving_frame(asm);
    asm.save_registers(conventions.allocatable, area);
    asm.address_of(conventions.c.arguments[1], area);
    asm.clear_preserved_registers();
    asm.call_leaf(address_of_fn!(bail_out));
    // First this routine's frame goes, and then the optimised one.
    asm.leave_frame();
    leave(asm);
}

/// The start of the `bytes` of room in the current frame.
fn room(asm: &Assembler, bytes: usize) -> Address {
    Address::new(asm.conventions().frame_pointer, -(bytes as i32))
}

/// Makes an exit frame with a [`SavedRegisters`] in it.
fn enter_saving_frame(asm: &mut Assembler) -> Address {
    asm.enter_exit_frame(size_of::<SavedRegisters>());
    room(asm, size_of::<SavedRegisters>())
}

pub(crate) fn leave(asm: &mut Assembler) {
    asm.leave_frame();
    asm.ret();
}
