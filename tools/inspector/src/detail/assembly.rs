//! The code that ran, with its samples, and with names for the addresses in it.

use std::collections::BTreeMap;
use std::time::Duration;

use patas::backend::disassemble;
use patas::jit::Pedigree;
use patas::layout::Value;
use patas::mir::{Module, Op};
use patas::vm::Vm;

use crate::report::Line;

/// How far into a thing an address may point, and still be named after it.
const REACH: u64 = 32;

#[derive(Default)]
pub struct Addresses(BTreeMap<u64, String>);

impl Addresses {
    pub fn of_runtime(vm: &Vm) -> Self {
        let shared = vm.bridge().map(|bridge| bridge.shared_code(0)).unwrap_or_default();
        let shared = shared.into_iter().map(|code| (code.address, format!("{} {}", code.sort, code.name)));
        let mut names: BTreeMap<_, _> = shared.collect();
        for function in vm.guest_functions() {
            let Some(body) = function.body() else { continue };
            names.insert(function.address(), format!("function {}", function.location().name()));
            names.extend(
                body.sites.values().map(|site| (site.address(), format!("site {}", vm.site_name(site)))),
            );
        }
        Self(names)
    }

    pub fn add_module(&mut self, module: &Module) {
        let labelled = module.externals.values().filter(|external| !external.label.is_empty());
        self.0.extend(labelled.map(|external| (external.bits, external.label.clone())));
        self.0.extend(
            module
                .functions
                .values()
                .map(|it| (module.externals[it.cell].bits, format!("function {}", it.name))),
        );
        let graphs = module.functions.values().flat_map(|function| &function.body).chain([&module.graph]);
        for node in graphs.flat_map(|graph| graph.nodes.values()) {
            if let Op::CallHelper(helper) | Op::CallSpread(helper, _) = node.op {
                self.0.insert(helper.entry(), helper.name.to_owned());
            }
        }
    }

    fn name(&self, bits: u64) -> Option<&str> {
        let address = Value::from_bits(bits).as_address().unwrap_or(bits);
        // The short name of a shape is no address, and nothing points into it.
        let reach = if address >> u32::BITS == 0 { 0 } else { REACH };
        self.0.range(address.saturating_sub(reach)..=address).next_back().map(|(_, name)| &**name)
    }
}

/// `times` is by offset.
pub fn list(
    bytes: &[u8],
    pedigree: &Pedigree,
    addresses: [&Addresses; 2],
    times: Option<&BTreeMap<u32, Duration>>,
) -> Vec<Line> {
    let instructions = disassemble(&*pedigree.backend, bytes, &pedigree.data);
    let ends = instructions.iter().skip(1).map(|next| next.offset).chain([u32::MAX]);
    let line = |(instruction, end): (&patas::backend::Disassembled, u32)| {
        let (offset, text) = (instruction.offset, &instruction.text);
        let digits =
            text.split("0x").skip(1).filter_map(|rest| rest.split(|it: char| !it.is_ascii_hexdigit()).next());
        let numbers = digits
            .filter_map(|digits| u64::from_str_radix(digits, 16).ok())
            .filter(|&it| it > bytes.len() as u64);
        let mut candidates = numbers.flat_map(|bits| [bits, bits.wrapping_neg()]);
        let name = candidates.find_map(|bits| addresses.iter().find_map(|known| known.name(bits)));
        let text = name.map_or_else(
            || text.clone(),
            |name| format!("{text}  ; {}", name.replace(char::is_control, " ")),
        );

        let span = pedigree.spans[..pedigree.spans.partition_point(|&(start, _)| start <= offset)].last();
        let is_data = pedigree.data.iter().any(|data| data.contains(&offset));
        let time: Duration =
            times.into_iter().flat_map(|times| times.range(offset..end)).map(|(_, time)| time).sum();
        let line = Line::new(text, span.filter(|_| !is_data).map(|&(_, provenance)| provenance));
        Line { offset: Some(offset), time: (!time.is_zero()).then(|| time.into()), ..line }
    };
    instructions.iter().zip(ends).map(line).collect()
}
