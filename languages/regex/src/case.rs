//! Which code units are the same under the `i` flag.
//!
//! Sets are closed over case when the pattern is compiled, so only back references fold case while matching.

use std::sync::LazyLock;

use crate::set::UnitSet;

/// The standard's Canonicalize: the upper case, if that is one unit and does not cross into ASCII.
pub(crate) fn canonical(unit: u16) -> u16 {
    let Some(mut upper) = char::from_u32(unit.into()).map(char::to_uppercase) else { return unit };
    match (upper.next().map(u16::try_from), upper.next()) {
        (Some(Ok(upper)), None) if unit < 0x80 || upper >= 0x80 => upper,
        _ => unit,
    }
}

/// `set`, and every unit with the same canonical form as one of its members.
pub(crate) fn closure(set: &UnitSet) -> UnitSet {
    static ASCII: LazyLock<Vec<(u16, u16)>> = LazyLock::new(|| folded_up_to(0x7f));
    static ALL: LazyLock<Vec<(u16, u16)>> = LazyLock::new(|| folded_up_to(u16::MAX));
    let folded = if set.ranges().all(|range| *range.end() < 0x80) { &ASCII } else { &ALL };

    let forms = folded.iter().filter(|(unit, _)| set.contains(*unit)).map(|&(_, form)| form..=form);
    let with_forms: UnitSet = set.ranges().chain(forms).collect();
    let variants = folded.iter().filter(|(_, form)| with_forms.contains(*form)).map(|&(unit, _)| unit..=unit);
    with_forms.ranges().chain(variants).collect()
}

/// Each unit that is not its own canonical form, with that form.
fn folded_up_to(last: u16) -> Vec<(u16, u16)> {
    (0..=last).map(|unit| (unit, canonical(unit))).filter(|(unit, form)| unit != form).collect()
}
