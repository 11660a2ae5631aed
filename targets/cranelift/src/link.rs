//! Puts the thunks and entries in front of Cranelift's code, and makes the tables of its calls and exits.
//!
//! ```text
//! thunks │ entry │ register entry │ body
//! ```

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::ir::ExternalName;
use cranelift_codegen::{CompiledCode, FinalizedMachReloc, FinalizedRelocTarget};
use cranelift_entity::{EntityRef, SecondaryMap};
use patas_backend::{Assembler, CallRecord, Compiled, Error, ExitId, ExitRecord, Job, MAX_FRAME_BYTES};
use patas_layout::frame::SlotSet;
use patas_lir::{Function, Guard, Label, Location};
use patas_mir::Convention;

use crate::thunks::store_overflow;
use crate::translate::{Site, Tables};

/// Gives the code, and its listing if the job asks for one.
pub(crate) fn link(
    job: Job<'_>,
    lir: &Function,
    tables: &Tables<'_>,
    body: &CompiledCode,
) -> Result<(Compiled, Option<String>), Error> {
    let frame = body.buffer.frame_layout().expect("a function has a frame");
    if frame.frame_to_fp_offset as usize > MAX_FRAME_BYTES {
        return Err(Error::FrameTooLarge(frame.frame_to_fp_offset as usize));
    }
    let exit_area = frame.stackslots[tables.exit_area].offset as i32 - frame.frame_to_fp_offset as i32;

    let mut asm = Assembler::new(job.backend);
    let mut thunks = Vec::new();
    for thunk in &tables.thunks {
        thunks.push(asm.here());
        thunk.write(&mut asm);
    }
    let entry = asm.here();
    asm.comment("entry".to_owned());
    let register_entry = asm.enter_from_register_stack(job.module, lir);
    let has_overflow = register_entry.is_some()
        && store_overflow(&mut asm, |register| lir.arrivals().iter().any(|it| it.register == register));
    assert!(body.buffer.alignment <= asm.conventions().loop_alignment, "the body's constants are aligned");
    asm.align_loop();
    let start = asm.here();
    asm.comment("Cranelift's code".to_owned());
    let sites = sites(tables, body);
    embed(&mut asm, body.code_buffer(), &sites, tables, job.options.listings);

    let mut assembly = asm.finish()?;
    let start = assembly.offset(start);
    for relocation in body.buffer.relocs() {
        let thunk = assembly.offset(thunks[thunk_index(relocation)?]);
        let place = start + relocation.offset;
        let distance = (i64::from(thunk) + relocation.addend - i64::from(place)) as i32;
        assembly.bytes[place as usize..][..size_of::<i32>()].copy_from_slice(&distance.to_le_bytes());
    }

    let register_entry =
        register_entry.map(|label| if has_overflow { assembly.offset(label) } else { start });
    let mut compiled = Compiled { entry: assembly.offset(entry), register_entry, ..Compiled::default() };
    let sites: Vec<_> = sites.into_iter().map(|(offset, site)| (start + offset, site)).collect();
    add_records(&mut compiled, job, tables, &sites, exit_area);
    let listing = job.options.listings.then(|| assembly.listing(job.backend));
    Ok((Compiled { bytes: assembly.bytes, ..compiled }, listing))
}

/// The return address of each call in the body, in ascending order. Its source location says what it is for.
fn sites(tables: &Tables<'_>, body: &CompiledCode) -> Vec<(u32, Site)> {
    let ranges = body.buffer.get_srclocs_sorted();
    let site = |return_offset| {
        let range = &ranges[ranges.partition_point(|range| range.end < return_offset)];
        (return_offset, tables.sites[range.loc.bits() as usize])
    };
    body.buffer.call_sites().map(|call| site(call.ret_addr)).collect()
}

fn embed(asm: &mut Assembler<'_>, code: &[u8], sites: &[(u32, Site)], tables: &Tables<'_>, annotates: bool) {
    let mut done = 0;
    for &(return_offset, site) in sites.iter().filter(|_| annotates) {
        if let Site::Exit(label) = site {
            asm.embed(&code[done..return_offset as usize]);
            asm.comment(format!("the exit above: {}", tables.exits[&label].guard.reason));
            done = return_offset as usize;
        }
    }
    asm.embed(&code[done..]);
}

fn thunk_index(relocation: &FinalizedMachReloc) -> Result<usize, Error> {
    match (relocation.kind, &relocation.target) {
        (Reloc::X86CallPCRel4, FinalizedRelocTarget::ExternalName(ExternalName::User(name))) => {
            Ok(name.index())
        }
        _ => Err(Error::Fault(format!("Cranelift's code needs more than our thunks: {relocation:?}"))),
    }
}

/// `exit_area` is where exits store their values, from the frame pointer.
fn add_records(
    compiled: &mut Compiled,
    Job { module, backend, .. }: Job<'_>,
    tables: &Tables<'_>,
    sites: &[(u32, Site)],
    exit_area: i32,
) {
    let record = |label: Label, return_offset| {
        let exit = &tables.exits[&label];
        let in_frame = |&(location, ty)| match location {
            Location::Slot(offset) => (Location::Slot(exit_area + offset), ty),
            _ => (location, ty),
        };
        let guard = Guard { values: exit.values.iter().map(in_frame).collect(), ..*exit.guard };
        ExitRecord {
            return_offset,
            ..ExitRecord::new(&module.graph, backend.conventions(), guard, exit.origin)
        }
    };
    if module.graph.convention == Convention::Standalone {
        compiled.exits.extend(tables.exit_order.iter().map(|&label| record(label, 0)));
    }
    // An exit that Cranelift has proved unreachable has no call, and so no record.
    let mut ids: SecondaryMap<Label, Option<ExitId>> = SecondaryMap::new();
    for &(return_offset, site) in sites {
        if let Site::Exit(label) = site {
            ids[label] = Some(compiled.exits.push(record(label, return_offset)));
        }
    }
    for &(return_offset, site) in sites {
        if let Site::Call { origin, if_thrown } = site {
            let exit = if_thrown.and_then(|label| ids[label]);
            compiled.calls.push(CallRecord { return_offset, origin, idle_slots: SlotSet::EMPTY, exit });
        }
    }
}
