//! Addresses for things that are nowhere: what text names, and what a listing must not give away.
//!
//! They are as wide as real ones, so that a backend picks the same instructions for them, and they lie where
//! no process has memory, so that a listing can tell them from numbers and put names in their place. A
//! 32-bit target keeps only their low halves, which are as telling.

use std::fmt::Display;

use cranelift_entity::{EntityRef, EntitySet};
use indexmap::IndexMap;
use patas_layout::{Address, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{Constant, ExternalId, Graph, Helper, Module, NodeData, Op, Type};

pub(crate) const HELPERS: Address = 0x0ADD_0000_0000;
const CELLS: Address = 0x0ADE_5CE0_0000;
/// Code adds offsets to a cell's address, which stay below this.
const CELL_SPACING: Address = 0x1000;
const SHAPES: Address = 0x5AA0_0000;

/// The bits of the thing numbered `index`, when it is used as `ty`.
fn bits(index: usize, ty: Type) -> u64 {
    if ty == Type::Shape { SHAPES + index as u64 } else { CELLS + index as u64 * CELL_SPACING }
}

pub(crate) fn external_bits(id: ExternalId, ty: Type) -> u64 {
    bits(id.index(), ty)
}

/// It depends on the name alone, and so is the same in every module.
pub(crate) fn helper_address(name: &str) -> Address {
    let hash = name.bytes().fold(0u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    HELPERS + Address::from(hash)
}

/// The address near `base` that `bits` is the low half of. A wider number stays as it is.
fn whole(bits: u64, base: Address) -> Address {
    if bits >> u32::BITS == 0 { base >> u32::BITS << u32::BITS | bits } else { bits }
}

fn helper_in(op: &mut Op) -> Option<&mut &'static Helper> {
    if let Op::CallHelper(helper) | Op::CallSpread(helper, _) = op { Some(helper) } else { None }
}

impl Module {
    /// Gives every external and helper a made-up address, as if the module had been read from text. Its code is
    /// then the same in every run and on every host, and must not be run.
    pub fn make_up_addresses(&mut self) {
        let mut shapes = EntitySet::new();
        let bodies = self.functions.values_mut().filter_map(|function| function.body.as_mut());
        for NodeData { op, .. } in bodies.chain([&mut self.graph]).flat_map(|graph| graph.nodes.values_mut())
        {
            if let Op::Const(Constant::External(Type::Shape, id)) = *op {
                shapes.insert(id);
            } else if let Some(helper) = helper_in(op) {
                *helper = helper.made_up();
            }
        }
        for (id, external) in &mut self.externals {
            external.bits = external_bits(id, if shapes.contains(id) { Type::Shape } else { Type::Cell });
        }
    }

    /// Whether the module was read from text, or has had its addresses made up.
    pub fn is_made_up(&self) -> bool {
        self.externals.keys().next().is_some_and(|id| self.has_made_up_bits(id))
    }

    fn has_made_up_bits(&self, id: ExternalId) -> bool {
        let is_made_up = |bits| [Type::Cell, Type::Shape].map(|ty| external_bits(id, ty)).contains(&bits);
        self.externals.get(id).is_some_and(|external| is_made_up(external.bits))
    }

    /// An op of the module's graph that needs something which is nowhere. Such code must not be run.
    pub fn made_up_use(&self) -> Option<Op> {
        if !self.is_made_up() {
            return None;
        }
        let nodes = self.graph.blocks.values().flat_map(|block| &block.nodes);
        nodes.map(|&node| self.graph.op(node)).find(|&op| match op {
            Op::Const(Constant::External(_, id)) => self.has_made_up_bits(id),
            Op::CallKnown(id, _) => {
                self.functions.get(id).is_some_and(|info| self.has_made_up_bits(info.cell))
            }
            mut op => helper_in(&mut op).is_some_and(|helper| helper.is_made_up()),
        })
    }
}

/// What made-up addresses stand for.
#[derive(Clone, Default)]
pub struct Symbols {
    /// In the order of their made-up addresses, by something that tells them apart.
    things: IndexMap<u64, String, FxBuildHasher>,
    helpers: FxHashMap<Address, &'static str>,
}

impl Symbols {
    /// Those of a module whose addresses are made up.
    pub fn of(module: &Module) -> Self {
        let label = |label: &str| if label.is_empty() { "external" } else { label }.to_owned();
        let things = (0..).zip(module.externals.values().map(|external| label(&external.label)));
        let mut this = Self { things: things.collect(), ..Self::default() };
        for info in module.functions.values().filter(|info| module.externals[info.cell].label.is_empty()) {
            this.things[info.cell.index()] = format!("code of {}", info.name);
        }
        let bodies = module.functions.values().filter_map(|function| function.body.as_ref());
        let ops =
            bodies.chain([&module.graph]).flat_map(|graph: &Graph| graph.nodes.values().map(|it| it.op));
        ops.filter_map(|mut op| helper_in(&mut op).copied()).for_each(|helper| this.add_helper(helper));
        this
    }

    /// Has listings name the helper, wherever its made-up address appears.
    pub fn add_helper(&mut self, helper: &Helper) {
        self.helpers.insert(helper_address(helper.name), helper.name);
    }

    /// Made-up bits to use for the `real` ones of an address or a shape.
    pub fn stand_in(&mut self, real: u64, ty: Type, name: impl Display) -> u64 {
        let entry = self.things.entry(real);
        let index = entry.index();
        entry.or_insert_with(|| name.to_string());
        bits(index, ty)
    }

    /// Puts `<name>` for each hexadecimal number in a listing that is or holds a made-up address.
    pub fn name_in(&self, listing: &str) -> String {
        let mut pieces = listing.split("0x");
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let rest = piece.trim_start_matches(|letter: char| letter.is_ascii_hexdigit());
            let number = u64::from_str_radix(&piece[..piece.len() - rest.len()], 16).ok();
            let is_negative = text.ends_with('-');
            match number.and_then(|bits| self.name(if is_negative { bits.wrapping_neg() } else { bits })) {
                Some(name) => {
                    text.truncate(text.len() - usize::from(is_negative));
                    let is_bracketed = text.ends_with('<') && rest.starts_with('>');
                    let (open, close) = if is_bracketed { ("", "") } else { ("<", ">") };
                    text.extend([open, &name.replace(char::is_control, " "), close, rest]);
                }
                None => text.extend(["0x", piece]),
            }
        }
        text
    }

    fn name(&self, bits: u64) -> Option<String> {
        let thing = |index: u64| Some(self.things.get_index(index.try_into().ok()?)?.1);
        let (boxed, address) = match Value::from_bits(bits).as_address() {
            Some(address) => ("boxed ", address),
            None => ("", bits),
        };
        let cell = || {
            let distance = whole(address, CELLS).checked_sub(CELLS)?;
            let name = thing(distance / CELL_SPACING)?;
            Some(match distance % CELL_SPACING {
                0 => format!("{boxed}{name}"),
                offset => format!("{name} + {offset}"),
            })
        };
        // A shape is the low half of a header.
        let shape = || {
            let tag = u64::from(bits as u32);
            let name = thing(tag.checked_sub(SHAPES)?)?;
            Some(if tag == bits { name.clone() } else { format!("{:#x} | {name}", bits - tag) })
        };
        self.helpers.get(&whole(bits, HELPERS)).map(ToString::to_string).or_else(cell).or_else(shape)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_has_one_pair_of_brackets() {
        let mut symbols = Symbols::default();
        let entry = symbols.stand_in(1, Type::Cell, "code of f") + 8;
        let listing = symbols.name_in(&format!("call_entry<{entry:#x}>; mov {entry:#x}"));
        assert_eq!(listing, "call_entry<code of f + 8>; mov <code of f + 8>");
    }
}
