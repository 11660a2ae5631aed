//! Grammars as text. The book's guide "Fuzzing" has the notation, and `grammars/` has two.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use regex_lite::{Captures, Regex};

use crate::Error;

/// How to write random programs in one language.
///
/// ```
/// let text = "
/// program:
///     | print <sum~6>;
/// sum:
///     | <digit>
///   3 | (<sum> + <sum>)
/// digit = 1  2  3
/// ";
/// let grammar = patas_fuzz::Grammar::parse("lox", text)?;
/// assert!(grammar.program(1).starts_with("print "));
/// assert_eq!(grammar.program(1), grammar.program(1));
/// # Ok::<(), patas_fuzz::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Grammar {
    extension: String,
    symbols: Vec<Symbol>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SymbolId(pub usize);

#[derive(Clone, Debug, Default)]
pub(crate) struct Symbol {
    name: String,
    /// Where it is defined, or until then where it is first used.
    line: usize,
    /// The first is the simplest. It is taken when there is no room for more.
    pub rules: Vec<Rule>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Rule {
    pub weight: u32,
    pub needs: Conditions,
    pub pieces: Vec<Piece>,
    pub holes: Vec<Hole>,
}

#[derive(Clone, Debug)]
pub(crate) enum Piece {
    Text(String),
    /// An index among the rule's holes. Tagged ones appear more than once.
    Hole(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Hole {
    pub symbol: SymbolId,
    /// For a list, how many lines it has.
    pub count: Option<RangeInclusive<u32>>,
    pub size: Option<u32>,
    pub grants: Conditions,
    pub revokes: Conditions,
    tag: Option<String>,
}

/// A set of named conditions, such as being in a loop.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Conditions(u64);

impl Conditions {
    pub fn include(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn inside(self, hole: &Hole) -> Self {
        Self(self.0 & !hole.revokes.0 | hole.grants.0)
    }
}

impl Grammar {
    pub(crate) const START: SymbolId = SymbolId(0);

    /// The grammar of JavaScript programs.
    pub fn javascript() -> Self {
        let text = concat!(
            include_str!("../grammars/js/program.grammar"),
            include_str!("../grammars/js/statements.grammar"),
            include_str!("../grammars/js/expressions.grammar"),
            include_str!("../grammars/js/sabotage.grammar"),
            include_str!("../grammars/js/sweeps.grammar"),
            include_str!("../grammars/js/barriers.grammar"),
        );
        Self::parse("js", text).unwrap_or_else(|error| panic!("{error}"))
    }

    /// The grammar of Lox programs.
    pub fn lox() -> Self {
        Self::parse("lox", include_str!("../grammars/lox.grammar")).unwrap_or_else(|error| panic!("{error}"))
    }

    /// Reads a grammar of programs whose files have this extension. They start from its first symbol.
    pub fn parse(extension: &str, text: &str) -> Result<Self, Error> {
        let mut reader = Reader::new();
        for line in text.lines() {
            reader.line += 1;
            reader.read(line).map_err(|why| Error::Grammar { line: reader.line, why })?;
        }
        let grammar = Self { extension: extension.to_owned(), symbols: reader.symbols };
        grammar.check().map(|()| grammar)
    }

    /// That of its programs' files, without the dot.
    pub fn extension(&self) -> &str {
        &self.extension
    }

    pub(crate) fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    pub(crate) fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.0]
    }

    /// First rules must always apply, and must lead to an end.
    fn check(&self) -> Result<(), Error> {
        let blame = |symbol: &Symbol, why| {
            Err(Error::Grammar { line: symbol.line, why: format!("`{}` {why}", symbol.name) })
        };
        if self.symbols.is_empty() {
            return Err(Error::Grammar { line: 1, why: "there is no symbol".to_owned() });
        }
        for symbol in &self.symbols {
            match symbol.rules.first() {
                None => return blame(symbol, "has no rules"),
                Some(first) if first.needs != Conditions::default() => {
                    return blame(symbol, "has a condition on its first rule");
                }
                Some(_) => {}
            }
        }
        let mut ends = vec![false; self.symbols.len()];
        while let Some(index) = (0..ends.len()).find(|&index| {
            !ends[index] && self.symbols[index].rules[0].holes.iter().all(|hole| ends[hole.symbol.0])
        }) {
            ends[index] = true;
        }
        let endless = ends.iter().position(|ends| !ends);
        endless.map_or(Ok(()), |index| blame(&self.symbols[index], "never ends by first rules alone"))
    }
}

struct Reader {
    line: usize,
    symbols: Vec<Symbol>,
    current: Option<SymbolId>,
    conditions: HashMap<String, Conditions>,
    heading: Regex,
    rule: Regex,
    hole: Regex,
}

impl Reader {
    fn new() -> Self {
        let pattern = |text| Regex::new(text).expect("the pattern is valid");
        Self {
            line: 0,
            symbols: Vec::new(),
            current: None,
            conditions: HashMap::new(),
            heading: pattern(r"^([a-z_]+)(?::| = (.*))$"),
            rule: pattern(r"^\s+([1-9]\d{0,3})? *([a-z ]*)([|>]) ?(.*)$"),
            hole: pattern(r"<([a-z_]+)(?:\*(\d{1,3})\.\.(\d{1,3}))?(?:~(\d{1,3}))?((?:[+-][a-z]+)*)(@\w+)?>"),
        }
    }

    fn read(&mut self, line: &str) -> Result<(), String> {
        if let Some(heading) = self.heading.captures(line.trim_end()) {
            let id = self.symbol_named(&heading[1]);
            self.current = Some(id);
            self.symbols[id.0].line = self.line;
            let words = heading.get(2).into_iter().flat_map(|words| words.as_str().split("  "));
            words
                .map(str::trim)
                .filter(|word| !word.is_empty())
                .try_for_each(|word| self.add(Rule { weight: 1, ..Rule::default() }, word))
        } else if let Some(rule) = self.rule.captures(line) {
            if &rule[3] == "|" {
                let needs = self.conditions_named(rule[2].split_whitespace())?;
                return self
                    .add(Rule { weight: number(&rule, 1).unwrap_or(1), needs, ..Rule::default() }, &rule[4]);
            }
            let last = self.current.and_then(|id| self.symbols[id.0].rules.pop());
            self.add(last.ok_or("there is no rule to continue")?, &format!("\n{}", &rule[4]))
        } else if line.trim().is_empty() || line.trim_start().starts_with('#') {
            Ok(())
        } else {
            Err("this is no heading, rule or comment".to_owned())
        }
    }

    /// Gives the current symbol a rule, with `text` at its end.
    fn add(&mut self, mut rule: Rule, text: &str) -> Result<(), String> {
        let mut end = 0;
        for found in self.hole.captures_iter(text).collect::<Vec<_>>() {
            let (whole, hole) = (found.get(0).expect("a match has a range"), self.hole_of(&found)?);
            let twin = rule.holes.iter().position(|other| {
                hole.tag.is_some() && (other.symbol, &other.tag) == (hole.symbol, &hole.tag)
            });
            let index = twin.unwrap_or(rule.holes.len());
            rule.holes.extend(twin.is_none().then_some(hole));
            rule.pieces.extend([Piece::Text(text[end..whole.start()].to_owned()), Piece::Hole(index)]);
            end = whole.end();
        }
        rule.pieces.push(Piece::Text(text[end..].to_owned()));
        self.symbols[self.current.ok_or("a rule needs a heading above it")?.0].rules.push(rule);
        Ok(())
    }

    fn hole_of(&mut self, found: &Captures) -> Result<Hole, String> {
        let count = number(found, 2).zip(number(found, 3)).map(|(least, most)| least..=most);
        if count.as_ref().is_some_and(RangeInclusive::is_empty) {
            return Err(format!("`{}` counts down", &found[0]));
        }
        let after =
            |sign| found[5].split(sign).skip(1).filter_map(|rest: &str| rest.split(['+', '-']).next());
        Ok(Hole {
            symbol: self.symbol_named(&found[1]),
            count,
            size: number(found, 4),
            grants: self.conditions_named(after('+'))?,
            revokes: self.conditions_named(after('-'))?,
            tag: found.get(6).map(|tag| tag.as_str().to_owned()),
        })
    }

    fn symbol_named(&mut self, name: &str) -> SymbolId {
        SymbolId(self.symbols.iter().position(|symbol| symbol.name == name).unwrap_or_else(|| {
            self.symbols.push(Symbol { name: name.to_owned(), line: self.line, rules: Vec::new() });
            self.symbols.len() - 1
        }))
    }

    fn conditions_named<'a>(
        &mut self,
        mut names: impl Iterator<Item = &'a str>,
    ) -> Result<Conditions, String> {
        names.try_fold(Conditions::default(), |all, name| {
            let fresh =
                1u64.checked_shl(self.conditions.len() as u32).ok_or("there are more than 63 conditions")?;
            Ok(Conditions(all.0 | self.conditions.entry(name.to_owned()).or_insert(Conditions(fresh)).0))
        })
    }
}

fn number(captures: &Captures, group: usize) -> Option<u32> {
    captures.get(group)?.as_str().parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_is_named_with_its_line() {
        let error = |text| Grammar::parse("x", text).unwrap_err().to_string();
        assert_eq!(error("a:\n  | <b>"), "line 2 of the grammar: `b` has no rules");
        assert_eq!(
            error("a:\n  | (<a>)\n  | 1"),
            "line 1 of the grammar: `a` never ends by first rules alone"
        );
        assert_eq!(error("a:\n  loop | 1"), "line 1 of the grammar: `a` has a condition on its first rule");
        assert_eq!(error("a = <a*2..1>"), "line 1 of the grammar: `<a*2..1>` counts down");
        assert_eq!(error("  | 1"), "line 1 of the grammar: a rule needs a heading above it");
        assert_eq!(error("a:\n  > 1"), "line 2 of the grammar: there is no rule to continue");
        assert_eq!(error("a:\nwhat"), "line 2 of the grammar: this is no heading, rule or comment");
        assert_eq!(error("# Nothing."), "line 1 of the grammar: there is no symbol");
    }
}
