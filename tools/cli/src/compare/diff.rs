//! Differences between listings, and between outputs.

use similar::{Algorithm, DiffTag, capture_diff_slices, group_diff_ops};

const CONTEXT_LINES: usize = 2;

/// The lines that differ, with a few around them. One node more or less renumbers all that follow it, so lines
/// are matched without those numbers, unless nothing else has changed.
pub fn listings(a: &str, b: &str) -> Option<String> {
    if a == b {
        return None;
    }
    let (a, b): (Vec<_>, Vec<_>) = (a.lines().collect(), b.lines().collect());
    let [plain_a, plain_b] =
        [&a, &b].map(|lines| lines.iter().copied().map(without_numbering).collect::<Vec<_>>());
    let changes = match plain_a == plain_b {
        true => capture_diff_slices(Algorithm::Patience, &a, &b),
        false => capture_diff_slices(Algorithm::Patience, &plain_a, &plain_b),
    };

    let mut text = String::new();
    for group in group_diff_ops(changes, CONTEXT_LINES) {
        text += "@@\n";
        let mut add = |sign, lines: &[&str]| lines.iter().for_each(|line| text += &format!("{sign}{line}\n"));
        for change in group {
            if change.tag() == DiffTag::Equal {
                add(' ', &b[change.new_range()]);
            } else {
                add('-', &a[change.old_range()]);
                add('+', &b[change.new_range()]);
            }
        }
    }
    Some(text)
}

/// The line without its spacing, and without the numbers that end names such as `v12` and `block3`.
fn without_numbering(line: &str) -> String {
    let words = line.split_inclusive(|letter: char| !letter.is_alphanumeric());
    let plain = words.flat_map(|word| {
        let stem = word.trim_end_matches(|letter: char| !letter.is_alphabetic());
        let is_numbered = matches!(stem, "v" | "d" | "block" | "L" | "fn");
        word.chars()
            .filter(move |letter| !(letter.is_whitespace() || (is_numbered && letter.is_ascii_digit())))
    });
    plain.collect()
}

/// Says whether two outputs are the same, and if not, where they part.
pub fn outputs(a: &str, b: &str) -> String {
    if a == b {
        return "The output is the same.\n".to_owned();
    }
    let same = a.lines().zip(b.lines()).take_while(|(a, b)| a == b).count();
    let [a, b] = [a, b].map(|output| output.lines().nth(same).unwrap_or("(the end)"));
    format!("The output differs, first at line {}:\n-{a}\n+{b}\n", same + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn renumbering_alone_is_shown_only_if_nothing_else_changed() {
        let before = "v0 = const<1>\nv1 = not v9\nv2 = const<2>\n";
        assert_eq!(listings(before, before), None);
        assert_eq!(
            listings(before, "v0 = not v8\nv1 = const<3>\n").unwrap(),
            "@@\n-v0 = const<1>\n v0 = not v8\n-v2 = const<2>\n+v1 = const<3>\n"
        );
        assert_eq!(listings("return v1", "return v2").unwrap(), "@@\n-return v1\n+return v2\n");
    }
}
