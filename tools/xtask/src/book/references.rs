//! Finds what a page says of the repository that mdBook would let go stale in silence.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::listings::{Listing, listings};
use crate::workspace;

static INCLUDE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{#include ([^:}]+):?([^}]*)\}\}").unwrap());
/// What mdBook or `generated` would take for a directive, or a writer would.
static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{\{\s*#\w+ |<!--\s*rows.*").unwrap());
/// A code span such as `passes/src/licm.rs`, with its first folder.
static PATH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"`(([a-z]+)/[\w./-]*)(?::\d+)?`").unwrap());

/// `folder` is the page's own.
pub fn faults(page: &str, folder: &Path) -> Vec<String> {
    let includes = INCLUDE.captures_iter(page).filter_map(|it| broken_include(folder, &it[1], &it[2]));
    let paths = PATH.captures_iter(page).filter_map(|it| missing_path(&it[1], &it[2]));
    let is_known = |it: &str| it == "{{#include " || it.starts_with("<!-- rows: ") && it.ends_with(" -->");
    let unknown = DIRECTIVE.find_iter(page).map(|it| it.as_str()).filter(|it| !is_known(it));
    let unknown = unknown.map(|it| format!("`{it}` is not a directive that is checked"));
    includes.chain(paths).chain(unknown).chain(typed_listings(page)).collect()
}

fn broken_include(folder: &Path, file: &str, part: &str) -> Option<String> {
    let Ok(text) = fs::read_to_string(folder.join(file)) else {
        return Some(format!("it includes {file}, which cannot be read"));
    };
    if let Some(first_line) = part.strip_suffix(':').and_then(|line| line.parse::<usize>().ok()) {
        let follows_header = first_line > 2 && text.lines().nth(first_line - 2) == Some("---");
        return (!follows_header).then(|| format!("line {first_line} of {file} does not follow its header"));
    }
    let has = |mark| text.lines().any(|line| line.ends_with(&format!("{mark}: {part}")));
    if part.is_empty() && text.contains("// ANCHOR") {
        return Some(format!("it includes all of {file}, so the anchors there would show"));
    }
    let is_there = part.is_empty() || has("ANCHOR") && has("ANCHOR_END");
    (!is_there).then(|| format!("{file} has no anchor `{part}`"))
}

fn missing_path(path: &str, first_folder: &str) -> Option<String> {
    let root = workspace::root();
    let is_built = first_folder == "target" || path.starts_with("book/html");
    let is_missing = !is_built && root.join(first_folder).is_dir() && !root.join(path).exists();
    is_missing.then(|| format!("it names {path}, which does not exist"))
}

/// Only commands may be typed into a block.
fn typed_listings(page: &str) -> impl Iterator<Item = String> {
    let is_checked = |Listing { line, language, body }: &Listing| match language.as_str() {
        "sh" => true,
        "console" => page.lines().nth(line - 1) == Some("```console") && body.starts_with("$ "),
        _ => body.lines().all(|line| line.is_empty() || INCLUDE.is_match(line)),
    };
    let typed = listings(page).into_iter().filter(move |listing| !is_checked(listing));
    typed.map(|listing| format!("the listing at line {} is neither included nor generated", listing.line))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn faults_of(page: &str) -> Vec<String> {
        faults(page, workspace::root())
    }

    #[test]
    fn included_and_generated_listings_pass() {
        let page = "`tools/xtask` `a/b`\n```rust\n{{#include patas/src/standard.rs:standard}}\n```\n```sh\nls\n```\n";
        assert_eq!(faults_of(page), [""; 0]);
    }

    #[test]
    fn each_way_to_go_stale_is_a_fault() {
        assert_eq!(faults_of("{{#include gone.rs}}"), ["it includes gone.rs, which cannot be read"]);
        assert_eq!(faults_of("{{#include Cargo.toml:gone}}"), ["Cargo.toml has no anchor `gone`"]);
        assert_eq!(faults_of("{{#include Cargo.toml:3:5}}"), ["Cargo.toml has no anchor `3:5`"]);
        assert_eq!(
            faults_of("{{#include Cargo.toml:4:}}"),
            ["line 4 of Cargo.toml does not follow its header"]
        );
        assert_eq!(
            faults_of("{{#include patas/src/standard.rs}}"),
            ["it includes all of patas/src/standard.rs, so the anchors there would show"]
        );
        assert_eq!(faults_of("`tools/gone.rs`"), ["it names tools/gone.rs, which does not exist"]);
        assert_eq!(faults_of("`tools/gone.rs:7`"), ["it names tools/gone.rs, which does not exist"]);
        for directive in ["{{ #include ", "{{#rustdoc_include ", "<!-- rows: ls --> "] {
            assert_eq!(faults_of(directive), [format!("`{directive}` is not a directive that is checked")]);
        }
        for typed in
            ["```text\nv1\n```", "~~~\nv1\n~~~", "    v1", "<pre>v1</pre>", "> ```console\n> $ ls\n> ```"]
        {
            let faults = faults_of(&format!("\n{typed}"));
            assert_eq!(faults, ["the listing at line 2 is neither included nor generated"], "{typed}");
        }
    }
}
