//! Turns a pattern's code units into text that oxc parses safely and rightly, and finds its groups.
//!
//! oxc recurses once for each open group or class, so the depth is checked here first. It reads UTF-8, so
//! surrogates are respelled as escapes. And where it departs from the standard, it is given another spelling:
//!
//! - It takes `[\cJ]` for three characters, and drops the last digit of `\400`.
//! - It counts `(?i:…)` as a capturing group when it tells a back reference from an octal escape.
//! - It compares the names of groups without decoding their escapes, and lets some duplicates through.
//! - It does not know `WSpace` for `White_Space`.

use icu_properties::CodePointSetData;
use icu_properties::props::IdContinue;
use indexmap::IndexMap;

use crate::{Flags, PatternError, utf16};

/// How deep groups and classes may nest. Parsing and compiling recurse this far; matching does not recurse.
pub const MAX_NESTING: usize = 256;

/// The longest pattern, in code units.
pub const MAX_PATTERN_LENGTH: usize = 1 << 22;

/// The most capturing groups in a pattern.
pub const MAX_GROUPS: u32 = (1 << 15) - 1;

/// The capturing groups of a pattern.
#[derive(Debug, Default)]
pub(crate) struct Groups {
    /// Without the whole match.
    pub count: u32,
    /// The numbers of the groups that bear each name, in the order in which the names first appear.
    pub names: IndexMap<String, Vec<u32>>,
}

pub(crate) struct Prepared {
    pub text: String,
    pub depth: usize,
    pub groups: Groups,
}

pub(crate) fn prepare(pattern: &[u16], flags: Flags) -> Result<Prepared, PatternError> {
    if pattern.len() > MAX_PATTERN_LENGTH {
        return Err(PatternError::TooLong);
    }
    // What `\1` and `\k` mean depends on groups that may come later, so with those it takes a second reading.
    let (first, has_references) = Scanner::scan(pattern, flags, None)?;
    if has_references { Ok(Scanner::scan(pattern, flags, Some(&first.groups))?.0) } else { Ok(first) }
}

/// An open disjunction: how many groups came before it, and before its current alternative.
#[derive(Clone, Copy, Default)]
struct Disjunction {
    before: u32,
    before_alternative: u32,
}

struct Scanner<'a> {
    rest: &'a [u16],
    flags: Flags,
    all_groups: Option<&'a Groups>,
    has_references: bool,
    open: Vec<Disjunction>,
    open_classes: usize,
    result: Prepared,
}

impl Scanner<'_> {
    fn scan(
        pattern: &[u16],
        flags: Flags,
        all_groups: Option<&Groups>,
    ) -> Result<(Prepared, bool), PatternError> {
        let result =
            Prepared { text: String::with_capacity(pattern.len()), depth: 0, groups: Groups::default() };
        let open = vec![Disjunction::default()];
        let mut scanner = Scanner {
            rest: pattern,
            flags,
            all_groups,
            has_references: false,
            open,
            open_classes: 0,
            result,
        };
        while let Some(character) = scanner.next(flags.reads_code_points()) {
            scanner.character(character)?;
        }
        Ok((scanner.result, scanner.has_references))
    }

    fn character(&mut self, character: u32) -> Result<(), PatternError> {
        let Some(character) = char::from_u32(character) else {
            self.write_escaped(character);
            return Ok(());
        };
        if character == '\\' {
            return self.escape();
        }
        self.result.text.push(character);
        match character {
            '[' if self.open_classes == 0 || self.flags.contains(Flags::UNICODE_SETS) => {
                self.open_classes += 1
            }
            ']' => self.open_classes = self.open_classes.saturating_sub(1),
            _ if self.open_classes > 0 => {}
            '(' => self.group()?,
            ')' if self.open.len() > 1 => _ = self.open.pop(),
            '|' => {
                self.open.last_mut().expect("the pattern is open").before_alternative =
                    self.result.groups.count
            }
            _ => {}
        }
        self.result.depth = self.result.depth.max(self.open.len() - 1 + self.open_classes.saturating_sub(1));
        if self.result.depth > MAX_NESTING { Err(PatternError::TooDeep) } else { Ok(()) }
    }

    fn group(&mut self) -> Result<(), PatternError> {
        let is_named = !self.sees("?<=") && !self.sees("?<!") && self.eat("?<");
        if is_named || !self.sees("?") {
            self.result.groups.count += 1;
        }
        let count = self.result.groups.count;
        if count > MAX_GROUPS {
            return Err(PatternError::TooManyGroups);
        }
        if is_named {
            let name = self.name("?<");
            let bearers = self.result.groups.names.entry(name.clone()).or_default();
            let is_excluded =
                |&group: &u32| self.open.iter().any(|it| it.before < group && group <= it.before_alternative);
            if !bearers.last().is_none_or(is_excluded) {
                return Err(PatternError::Syntax(format!(
                    "Two groups named '{name}' can take part in one match"
                )));
            }
            bearers.push(count);
        }
        self.open.push(Disjunction { before: count, before_alternative: count });
        Ok(())
    }

    /// Writes `opening` and as much of a name as is valid, decoded. oxc reports whatever is left.
    fn name(&mut self, opening: &str) -> String {
        let is_valid = |&it: &char| {
            CodePointSetData::new::<IdContinue>().contains(it) || "$\u{200c}\u{200d}".contains(it)
        };
        let mut name = String::new();
        loop {
            let before = self.rest;
            let character = if self.eat("\\u") { self.unicode_escape() } else { self.next(true) };
            let Some(character) = character.and_then(char::from_u32).filter(is_valid) else {
                self.rest = before;
                self.result.text.extend([opening, &name]);
                return name;
            };
            name.push(character);
        }
    }

    /// What follows `\u` in a name.
    fn unicode_escape(&mut self) -> Option<u32> {
        if self.eat("{") {
            return self.number(16, usize::MAX).filter(|_| self.eat("}"));
        }
        let unit = |scanner: &mut Self| {
            let length = scanner.rest.len();
            scanner.number(16, 4).filter(|_| length - scanner.rest.len() == 4)
        };
        let first = unit(self)?;
        if utf16::LEADS.contains(&first) && self.eat("\\u") {
            utf16::combine(first, unit(self)?)
        } else {
            Some(first)
        }
    }

    fn escape(&mut self) -> Result<(), PatternError> {
        let (strict, in_class) = (self.flags.reads_code_points(), self.open_classes > 0);
        let invalid = || Err(PatternError::Syntax("Invalid escape".into()));
        let is_control =
            |it: char| it.is_ascii_alphabetic() || (!strict && (it.is_ascii_digit() || it == '_'));
        match self.peek(0) {
            _ if self.rest.is_empty() => {
                return Err(PatternError::Syntax("The pattern ends in a backslash".into()));
            }
            None if strict => return invalid(),
            // The surrogate that follows brings its own backslash.
            None => {}
            Some('c') if in_class && self.peek(1).is_some_and(is_control) => {
                self.write_escaped(u32::from(self.rest[1] % 32));
                self.rest = &self.rest[2..];
            }
            Some('c') if in_class && strict => return invalid(),
            Some('1'..='9') if !in_class => return self.numbered_reference(),
            Some('0'..='9') if !strict => self.legacy_digits(),
            Some('k')
                if !in_class
                    && self.all_groups.is_some_and(|all| !all.names.is_empty())
                    && self.eat("k<") =>
            {
                self.name("\\k<");
            }
            Some(letter @ ('p' | 'P')) if strict && (self.eat("p{WSpace}") || self.eat("P{WSpace}")) => {
                self.result.text += &format!("\\{letter}{{White_Space}}");
            }
            Some(escaped) => {
                self.has_references |= escaped == 'k';
                self.result.text.extend(['\\', escaped]);
                self.rest = &self.rest[1..];
            }
        }
        Ok(())
    }

    fn numbered_reference(&mut self) -> Result<(), PatternError> {
        self.has_references = true;
        let digits = self.rest;
        let group = self.number(10, usize::MAX).expect("at a digit");
        if self.all_groups.is_none_or(|all| group <= all.count) {
            self.result.text += &format!("\\{group}");
        } else if self.flags.reads_code_points() {
            return Err(PatternError::Syntax(format!("There is no group {group} to refer to")));
        } else {
            self.rest = digits;
            self.legacy_digits();
        }
        Ok(())
    }

    /// An octal escape, which stays below 256, or else an 8 or a 9 that stands for itself.
    fn legacy_digits(&mut self) {
        let most = if self.peek(0) < Some('4') { 3 } else { 2 };
        let character = self.number(8, most).or_else(|| self.next(false)).expect("at a digit");
        self.write_escaped(character);
    }

    fn write_escaped(&mut self, unit: u32) {
        // In braces, two lone surrogates do not join into a pair.
        let in_braces = self.flags.reads_code_points();
        self.result.text += &if in_braces { format!("\\u{{{unit:x}}}") } else { format!("\\u{unit:04x}") };
    }

    fn number(&mut self, radix: u32, most_digits: usize) -> Option<u32> {
        let mut value = None;
        for _ in 0..most_digits {
            let Some(digit) = self.peek(0).and_then(|it| it.to_digit(radix)) else { break };
            value = Some(value.unwrap_or(0_u32).saturating_mul(radix).saturating_add(digit));
            self.rest = &self.rest[1..];
        }
        value
    }

    fn next(&mut self, joins_pairs: bool) -> Option<u32> {
        let (character, length) =
            if joins_pairs { utf16::point_after(self.rest, 0)? } else { (utf16::unit(self.rest, 0)?, 1) };
        self.rest = &self.rest[length..];
        Some(character)
    }

    fn peek(&self, ahead: usize) -> Option<char> {
        utf16::unit(self.rest, ahead).and_then(char::from_u32)
    }

    fn sees(&self, ascii: &str) -> bool {
        self.rest.iter().copied().take(ascii.len()).eq(ascii.encode_utf16())
    }

    fn eat(&mut self, ascii: &str) -> bool {
        let sees = self.sees(ascii);
        if sees {
            self.rest = &self.rest[ascii.len()..];
        }
        sees
    }
}
