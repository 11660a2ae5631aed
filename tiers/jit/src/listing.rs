//! Names for the addresses in a listing that has already been laid out.

use patas_mir::made_up::Symbols;

/// As [`Symbols::name_in`], but a line's padding gives or takes what its names need, so that the column after
/// it, such as that of LIR's exits, stays in line.
pub(crate) fn name_in_columns(symbols: &Symbols, listing: &str) -> String {
    let name_line = |line: &str| {
        let Some((_, padded)) = line.trim_start().split_once("  ") else { return symbols.name_in(line) };
        let (head, tail) = line.split_at(line.len() - padded.trim_start_matches(' ').len());
        let width = head.chars().count() - 1;
        format!("{:width$} {}", symbols.name_in(head.trim_end()), symbols.name_in(tail))
    };
    listing.split_inclusive('\n').map(name_line).collect()
}

#[cfg(test)]
mod tests {
    use patas_mir::Type;

    use super::*;

    #[test]
    fn names_of_any_length_leave_the_exits_in_line() {
        let mut symbols = Symbols::default();
        let [short, long, too_long] =
            [1, 12, 30].map(|length| symbols.stand_in(length, Type::Shape, "a".repeat(length as usize)));
        let line = |bits: u64| format!("{:28} exit({short:#x})\n", format!("    guard {bits:#x}"));
        let named = name_in_columns(&symbols, &[7, short, long, too_long].map(line).concat());
        let columns: Vec<_> = named.lines().map(|line| line.find(" exit(<a>)").unwrap()).collect();
        assert_eq!(columns, [28, 28, 28, 42]);
    }
}
