//! Tables that read well in a terminal and paste into Markdown.

/// The first row is the heading. The first column is aligned left, and the others right.
pub fn print(title: &str, rows: &[Vec<String>]) {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).fold(2, usize::max);
    let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
    let rule = widths.iter().enumerate().map(|(column, &width)| match column {
        0 => "-".repeat(width),
        _ => "-".repeat(width - 1) + ":",
    });
    println!("\n{title}\n");
    for row in [&rows[0], &rule.collect()].into_iter().chain(&rows[1..]) {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| match column {
            0 => format!("{cell:<width$}"),
            _ => format!("{cell:>width$}"),
        });
        println!("| {} |", cells.collect::<Vec<_>>().join(" | "));
    }
}

/// A figure is missing when a run that it needs failed, or was not made.
pub fn figure(number: Option<f64>, decimals: usize) -> String {
    number.map_or("-".to_owned(), |number| format!("{number:.decimals$}"))
}

pub fn verdict(is_met: Option<bool>) -> &'static str {
    is_met.map_or("-", |is_met| if is_met { "met" } else { "missed" })
}
