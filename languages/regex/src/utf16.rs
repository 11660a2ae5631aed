//! Reads code points out of Latin-1 or UTF-16. A surrogate without its partner is a code point of its own.

use crate::set::Range;

pub(crate) const LEADS: Range = 0xd800..=0xdbff;
pub(crate) const TRAILS: Range = 0xdc00..=0xdfff;
pub(crate) const SURROGATES: Range = 0xd800..=0xdfff;
/// The code points that take two units.
pub(crate) const ASTRAL: Range = 0x1_0000..=char::MAX as u32;

/// The code point that starts at `position`, and the position after it.
#[inline]
pub fn point_after<Unit: Copy + Into<u16>>(input: &[Unit], position: usize) -> Option<(u32, usize)> {
    let first = unit(input, position)?;
    Some(match unit(input, position + 1).and_then(|second| combine(first, second)) {
        Some(point) => (point, position + 2),
        None => (first, position + 1),
    })
}

/// The code point that ends at `position`, and the position before it.
#[inline]
pub(crate) fn point_before<Unit: Copy + Into<u16>>(input: &[Unit], position: usize) -> Option<(u32, usize)> {
    let start = start_of_point(input, position.checked_sub(1)?);
    Some((point_after(input, start)?.0, start))
}

/// `position`, or the one before it if it lies inside a pair.
#[inline]
pub(crate) fn start_of_point<Unit: Copy + Into<u16>>(input: &[Unit], position: usize) -> usize {
    position - usize::from(splits_pair(input, position))
}

#[inline]
pub(crate) fn splits_pair<Unit: Copy + Into<u16>>(input: &[Unit], position: usize) -> bool {
    let is_in = |range: Range, position| unit(input, position).is_some_and(|unit| range.contains(&unit));
    is_in(TRAILS, position) && is_in(LEADS, position.wrapping_sub(1))
}

pub(crate) fn points<Unit: Copy + Into<u16>>(input: &[Unit]) -> impl Iterator<Item = u32> {
    let units = input.iter().map(|&unit| unit.into());
    char::decode_utf16(units)
        .map(|point| point.map_or_else(|lone| lone.unpaired_surrogate().into(), u32::from))
}

#[inline]
pub(crate) fn combine(lead: u32, trail: u32) -> Option<u32> {
    (LEADS.contains(&lead) && TRAILS.contains(&trail))
        .then(|| ASTRAL.start() + ((lead - LEADS.start()) << 10) + (trail - TRAILS.start()))
}

#[inline]
pub(crate) fn unit<Unit: Copy + Into<u16>>(input: &[Unit], position: usize) -> Option<u32> {
    input.get(position).map(|&unit| u32::from(unit.into()))
}
