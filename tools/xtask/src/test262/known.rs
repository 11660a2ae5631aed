//! The tests that are known to fail. In their file, each group of names follows a `# REASON` line.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use anyhow::{Context, Result};

/// How the reason starts until someone writes it.
const UNEXPLAINED: &str = "UNEXPLAINED";

/// The reason for each test.
pub struct Known(BTreeMap<String, String>);

impl Known {
    pub fn parse(text: &str) -> Result<Self> {
        let (mut reasons, mut reason) = (BTreeMap::new(), None);
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            if let Some(heading) = line.strip_prefix('#') {
                reason = Some(heading.trim()).filter(|it| !it.is_empty());
            } else {
                let reason = reason.with_context(|| format!("{line} follows no `# REASON` line"))?;
                reasons.insert(line.to_owned(), reason.to_owned());
            }
        }
        Ok(Self(reasons))
    }

    pub fn contains(&self, test: &str) -> bool {
        self.0.contains_key(test)
    }

    /// A test that is already known keeps its reason.
    pub fn add(&mut self, test: &str, error: &str) {
        self.0.entry(test.to_owned()).or_insert_with(|| format!("{UNEXPLAINED}: {}", error.trim()));
    }

    pub fn remove(&mut self, test: &str) {
        self.0.remove(test);
    }

    pub fn unexplained(&self) -> usize {
        self.0.values().filter(|reason| reason.starts_with(UNEXPLAINED)).count()
    }
}

impl Display for Known {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut groups: BTreeMap<_, String> = BTreeMap::new();
        for (test, reason) in &self.0 {
            *groups.entry(reason).or_insert_with(|| format!("# {reason}\n")) += &format!("{test}\n");
        }
        f.write_str(&groups.into_values().collect::<Vec<_>>().join("\n"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_update_keeps_reasons_and_marks_what_has_none() {
        let mut known = Known::parse("# No Intl.\nb.js\na.js\n\n# Mended.\nc.js\n").unwrap();
        known.add("a.js", "Error: old");
        known.add("d.js", "Error: new");
        known.remove("c.js");
        assert_eq!(known.to_string(), "# No Intl.\na.js\nb.js\n\n# UNEXPLAINED: Error: new\nd.js\n");
        assert_eq!(known.unexplained(), 1);
    }

    #[test]
    fn each_test_needs_a_reason() {
        assert!(Known::parse("a.js").is_err() && Known::parse("# Why.\na.js\n#\nb.js").is_err());
    }
}
