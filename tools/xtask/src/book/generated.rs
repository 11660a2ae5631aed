//! The two parts of a page that commands write.
//!
//! - In a `console` block, each line that starts with `$ ` is followed by what that command prints.
//! - After `<!-- rows: COMMAND -->` and a table's heading come the command's lines, as rows. Two spaces or more
//!   end a cell, and the first cell is set as code.

use anyhow::Result;

/// Gives the page with those parts written anew.
pub fn refresh(page: &str, run: impl Fn(&str) -> Result<String>) -> Result<String> {
    let mut current = Vec::new();
    let mut lines = page.lines().peekable();
    while let Some(line) = lines.next() {
        current.push(line.to_owned());
        if line == "```console" {
            while let Some(line) = lines.next_if(|&line| line != "```") {
                if let Some(command) = line.strip_prefix("$ ") {
                    current.push(line.to_owned());
                    current.extend(run(command)?.lines().map(|line| line.trim_end().to_owned()));
                }
            }
        } else if let Some(command) = line.strip_prefix("<!-- rows: ").and_then(|it| it.strip_suffix(" -->"))
        {
            current.extend(lines.next_if(|line| line.is_empty()).map(str::to_owned));
            current.extend(lines.by_ref().take(2).map(str::to_owned));
            while lines.next_if(|line| line.starts_with('|')).is_some() {}
            current.extend(run(command)?.lines().map(row));
        }
    }
    Ok(current.join("\n") + "\n")
}

fn row(line: &str) -> String {
    let cells = line.split("  ").map(str::trim).filter(|cell| !cell.is_empty());
    let cells =
        cells.enumerate().map(|(index, cell)| if index == 0 { format!("`{cell}`") } else { text(cell) });
    format!("| {} |", cells.map(|cell| cell.replace('|', "\\|")).collect::<Vec<_>>().join(" | "))
}

/// Keeps the marks in a cell from being read as HTML or as emphasis. Those in code spans are not.
fn text(cell: &str) -> String {
    let escape = |part: &str| part.replace('<', "&lt;").replace('*', "\\*");
    let parts =
        cell.split('`').enumerate().map(|(index, it)| if index % 2 == 0 { escape(it) } else { it.into() });
    parts.collect::<Vec<_>>().join("`")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_command_gets_its_output() {
        let page = "a\n```console\n$ one\nold\n$ two\n```\n$ three\n";
        let current = refresh(page, |command| Ok(format!("ran {command}\n"))).unwrap();
        assert_eq!(current, "a\n```console\n$ one\nran one\n$ two\nran two\n```\n$ three\n");
    }

    #[test]
    fn a_table_keeps_its_heading_and_its_cells_stay_text() {
        let heading = "<!-- rows: list -->\n\n| A | B |\n|---|---|\n";
        let current =
            refresh(&format!("{heading}| old | row |\n\nend\n"), |_| Ok("or   a | <b> `<c>`\n".into()));
        assert_eq!(current.unwrap(), format!("{heading}| `or` | a \\| &lt;b> `<c>` |\n\nend\n"));
    }
}
