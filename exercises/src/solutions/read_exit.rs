//! From the record of an exit to the interpreter's frames.

use patas::backend::ExitRecord;
use patas::lir::{Location, Width};
use patas::mir::Graph;
use patas::mir::eval::Frame;

use crate::given::Stopped;

/// The frames, innermost first, with a boxed value for each live register.
pub fn rebuild(graph: &Graph, record: &ExitRecord, machine: &Stopped) -> Vec<Frame> {
    let mut values = record.values.iter().map(|&(location, ty)| {
        let word = match location {
            Location::Register(register) => machine.registers.get(register),
            Location::Slot(offset) => machine.slots[&offset],
            Location::Constant(bits) => bits,
        };
        ty.box_bits(if Width::from(ty) == Width::I32 { u64::from(word as u32) } else { word })
    });
    let frames = graph.resume_chain(record.exit.resume).map(|point| Frame {
        function: point.function,
        pc: point.pc,
        mode: point.mode,
        registers: point.values.iter().map(|&(register, _)| register).zip(&mut values).collect(),
    });
    frames.collect()
}
