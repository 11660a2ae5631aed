//! Where the lines of a description break.

use super::text::counted;

/// How far each level is indented.
pub const INDENT: usize = 2;

const LINE_WIDTH: usize = 80;
/// Left free on a line, for the key that may come before a value.
const MARGIN: usize = 10;
const SEPARATOR: &str = ", ";
/// An object with more levels than this inside it is never on one line.
const MOST_LEVELS_IN_A_LINE: usize = 2;
/// A list of more items than this is set in columns, if they are short.
const MOST_ITEMS_IN_A_LINE: usize = 6;
const MOST_COLUMNS: usize = 12;
/// How much taller a character is than it is wide.
const CHARACTER_ASPECT: f64 = 2.5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Alignment {
    Left,
    Right,
}

/// The parts of one object's description. Any lines after a part's first have their indentation already.
pub struct Block {
    pub open: String,
    pub items: Vec<String>,
    /// How many more items there are.
    pub left_out: usize,
    /// `None` if the items are not to be set in columns.
    pub columns: Option<Alignment>,
    pub properties: Vec<String>,
    close: char,
}

fn width(text: &str) -> usize {
    text.chars().count()
}

/// Indents all but the first line.
pub fn indented(text: &str, indent: usize) -> String {
    text.replace('\n', &format!("\n{:indent$}", ""))
}

impl Block {
    pub fn new(open: String, close: char) -> Self {
        Self { open, items: Vec::new(), left_out: 0, columns: None, properties: Vec::new(), close }
    }

    pub fn lay_out(self, indent: usize, inner_levels: usize) -> String {
        let Self { open, items, left_out, columns, properties, close } = self;
        let rows = columns.and_then(|alignment| grid(&items, alignment, indent));
        let may_be_one_line = rows.is_none() && inner_levels <= MOST_LEVELS_IN_A_LINE;
        let rest = (left_out > 0).then(|| format!("... {}", counted(left_out, "more item")));
        let parts = Vec::from_iter(rows.unwrap_or(items).into_iter().chain(rest).chain(properties));

        let needed = width(&open) + parts.iter().map(|part| width(part) + SEPARATOR.len()).sum::<usize>();
        let has_break = parts.iter().chain([&open]).any(|part| part.contains('\n'));
        if may_be_one_line && !has_break && indent + MARGIN + needed <= LINE_WIDTH {
            return format!("{open} {} {close}", parts.join(SEPARATOR));
        }
        let new_line = indented("\n", indent + INDENT);
        format!("{open}{new_line}{}\n{:indent$}{close}", parts.join(&format!(",{new_line}")), "")
    }
}

/// The rows of a table of the items that looks about square. `None` if they are few, long or very unequal.
fn grid(items: &[String], alignment: Alignment, indent: usize) -> Option<Vec<String>> {
    if items.len() <= MOST_ITEMS_IN_A_LINE || items.iter().any(|item| item.contains('\n')) {
        return None;
    }
    let cells = items.iter().map(|item| width(item) + SEPARATOR.len());
    let (widest, total) = (cells.clone().max()?, cells.sum::<usize>());
    if 3 * widest + indent >= LINE_WIDTH || (total <= 5 * widest && widest > 8) {
        return None;
    }
    // Most columns will be narrower than the widest item, the more so the further that is from the mean.
    let slack = (widest as f64 - total as f64 / items.len() as f64).sqrt();
    let typical = (widest as f64 - 3.0 - slack).max(1.0);
    let square = (CHARACTER_ASPECT * items.len() as f64 / typical).sqrt().round() as usize;
    let count =
        Some(square.min((LINE_WIDTH - indent) / widest).min(MOST_COLUMNS)).filter(|&count| count > 1)?;

    let widest_in =
        |column| items.iter().skip(column).step_by(count).map(|item| width(item)).max().unwrap_or(0);
    let widths = Vec::from_iter((0..count).map(widest_in));
    let row = |row: &[String]| {
        let cells = row.iter().zip(&widths).map(|(item, &width)| match alignment {
            Alignment::Right => format!("{item:>width$}{SEPARATOR}"),
            Alignment::Left => format!("{item}{SEPARATOR}{}", " ".repeat(width - self::width(item))),
        });
        let line = String::from_iter(cells);
        line[..line.trim_end().len() - ",".len()].to_owned()
    };
    Some(items.chunks(count).map(row).collect())
}
