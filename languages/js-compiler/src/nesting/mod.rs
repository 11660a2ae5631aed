//! Keeps deep nesting from overflowing the stack.
//!
//! The parser and every walk over its tree recurse, and the parser has no limit of its own. So a scan of the
//! tokens first bounds the height of the tree, and the work then runs on a stack with room for that height.
//!
//! A stretch of tokens between separators is at most as tall as its length, plus the tallest pair of
//! brackets in it. The scan must find the same strings, comments and brackets as the parser, and a `/` is the
//! one thing that tokens alone cannot always settle: in `} /'/`, it depends on what the brace closed. There
//! the scan follows both readings. Soon one hits an error, at which the parser would stop too, or they agree.
//!
//! A statement's end drops the height to nothing, and an `else` or the `while` of a `do` restores it. Where
//! there is no semicolon, the scan trusts an end only in plain syntax. Imports, exports and classes, and the
//! decorators and types that the parser reads before they are refused, run on over line ends in too many ways to list.
//! So the bound may be far too high for a long class or module. Before it refuses a text, a second scan that
//! takes all syntax for plain has to agree.

#[cfg(test)]
mod tests;

use oxc_span::Span;
use oxc_syntax::identifier::{is_identifier_part, is_irregular_whitespace};
use oxc_syntax::line_terminator::is_line_terminator;

use crate::parse::Grammar;
use crate::{Error, ErrorKind};

/// How tall source may be. A token counts 1 and a pair of brackets 8 more. That allows a sum of 25,000 terms,
/// a ladder of 24,000 `else if`s or 4,999 parentheses inside one another.
pub const MAX_NESTING: u32 = 50_000;

/// The tallest bound that a stack is made for.
const MAX_BOUND: u32 = if usize::BITS < 64 { 100_000 } else { 500_000 };
const BRACKET_HEIGHT: u32 = 8;
/// Bounds the readings at one time, and how often over they may read the text.
const MAX_READINGS: usize = 64;
/// Enough for an unoptimised build. Only what is used is ever touched.
const STACK_PER_UNIT: usize = 4 << 10;
const STACK_BASE: usize = 256 << 10;

/// Runs `work`, which may parse `text` and walk its tree, where the stack is sure to be large enough.
pub fn with_stack_for<T>(
    text: &str,
    grammar: Grammar,
    work: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    let bound = height(text, grammar, Estimate::Bound)?;
    if bound > MAX_NESTING {
        height(text, grammar, Estimate::Likely)?;
    }
    let size = STACK_BASE + bound as usize * STACK_PER_UNIT;
    stacker::maybe_grow(size, size, work)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Estimate {
    Bound,
    /// As if all syntax were plain.
    Likely,
}

impl Estimate {
    fn limit(self) -> u32 {
        if self == Self::Bound { MAX_BOUND } else { MAX_NESTING }
    }
}

fn height(text: &str, grammar: Grammar, estimate: Estimate) -> Result<u32, Error> {
    let refuse = |message: &str, reading: &Reading| {
        Error::new(ErrorKind::Limit, message, Span::empty((text.len() - reading.rest.len()) as u32))
    };
    let mut readings = vec![Reading::new(text, grammar, estimate)];
    let (mut height, mut budget) = (0, text.len().saturating_mul(MAX_READINGS));
    // The last reading is the one furthest behind, so readings that come to agree are seen to.
    while let Some(mut reading) = readings.pop() {
        let unread = reading.rest.len();
        let mut goes_on = reading.step(&mut readings);
        while goes_on && readings.is_empty() && !reading.is_too_tall() {
            goes_on = reading.step(&mut readings);
        }
        match budget.checked_sub(unread - reading.rest.len()) {
            Some(left) if readings.len() < MAX_READINGS => budget = left,
            _ => return Err(refuse("too many slashes here could each start a regular expression", &reading)),
        }
        if !goes_on || reading.is_too_tall() {
            height = height.max(reading.height());
            if height > estimate.limit() {
                return Err(refuse("the code is nested too deeply", &reading));
            }
        } else if let Some(same) = readings.iter_mut().find(|other| other.agrees_with(&reading)) {
            same.absorb(&reading);
        } else {
            readings.push(reading);
        }
        readings.sort_by_key(|reading| reading.rest.len());
    }
    Ok(height)
}

/// What the last token says about the next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum After {
    /// An operand follows, so `/` starts a regular expression.
    Operator,
    /// `/` divides.
    Operand,
    /// A word is only a property's name.
    Dot,
    /// `if`, `while`, `for` or `with`, whose parentheses are not an operand.
    HeadKeyword,
    /// `return` or its like, whose statement ends with the line.
    Jump,
    /// The `while` that ends a `do`.
    TailKeyword,
    /// A semicolon, or the condition of a `do`.
    Statement,
    CloseBrace,
    Unknown,
}

/// What is inside one pair of brackets, so far.
#[derive(Clone, Copy)]
struct Level {
    /// A backquote stands for the brace that goes back into a template.
    closer: u8,
    after_closer: After,
    /// The height of the tallest stretch that has ended.
    peak: u32,
    /// Tokens since the last separator, and those before a comma that may still be open.
    tokens: u32,
    /// How many of `tokens` outlast a comma.
    kept: u32,
    /// Whether this stretch may have opened something that a comma does not close, such as a statement.
    keeps: bool,
    /// Whether a colon may end a `case`, and so start a statement.
    has_cases: bool,
    /// Whether an operand may end in a type, and so in what looks like an operator, as `a as void` does.
    has_types: bool,
    tallest_bracket: u32,
    /// `tokens` at the latest `if` and the latest `do`. None that is still open is taller.
    if_height: u32,
    do_height: u32,
    /// How many `do`s await their `while`. Unless `is_plain`, it may be too many.
    open_dos: u32,
    /// Whether the syntax here and around here is, so far, such that the scan can tell where statements end.
    is_plain: bool,
}

impl Level {
    fn new(closer: u8, after_closer: After, is_plain: bool) -> Self {
        Self {
            closer,
            after_closer,
            peak: 0,
            tokens: 0,
            kept: 0,
            keeps: true,
            has_cases: false,
            has_types: false,
            tallest_bracket: 0,
            if_height: 0,
            do_height: 0,
            open_dos: 0,
            is_plain,
        }
    }

    /// Goes back into a statement that had seemed to end.
    fn resume(&mut self, height: u32) {
        (self.tokens, self.keeps) = (self.tokens.max(height), true);
    }

    fn leave_plain_syntax(&mut self) {
        (self.is_plain, self.keeps) = (false, true);
    }

    fn height(&self) -> u32 {
        self.peak.max(self.tokens + self.tallest_bracket)
    }

    fn end_stretch(&mut self, kept: u32, keeps: bool) {
        *self = Self { peak: self.height(), tokens: kept, kept, keeps, tallest_bracket: 0, ..*self };
    }
}

/// One way to split the text into tokens.
#[derive(Clone)]
struct Reading<'a> {
    rest: &'a str,
    grammar: Grammar,
    estimate: Estimate,
    after: After,
    on_new_line: bool,
    level: Level,
    outer: Vec<Level>,
}

impl<'a> Reading<'a> {
    fn new(rest: &'a str, grammar: Grammar, estimate: Estimate) -> Self {
        let level = Level::new(0, After::Unknown, true);
        Self { rest, grammar, estimate, after: After::Operator, on_new_line: true, level, outer: Vec::new() }
    }

    /// The height if the text ended here.
    fn height(&self) -> u32 {
        let enclose = |inner: u32, outer: &Level| outer.height().max(outer.tokens + BRACKET_HEIGHT + inner);
        self.outer.iter().rev().fold(self.level.height(), enclose)
    }

    fn is_too_tall(&self) -> bool {
        self.outer.len() as u32 * BRACKET_HEIGHT + self.level.height() > self.estimate.limit()
    }

    fn agrees_with(&self, other: &Self) -> bool {
        let place = |this: &Self| (this.rest.len(), this.after, this.on_new_line, this.outer.len());
        let brackets = |level: &Level| (level.closer, level.after_closer);
        place(self) == place(other)
            && brackets(&self.level) == brackets(&other.level)
            && self.outer.iter().map(brackets).eq(other.outer.iter().map(brackets))
    }

    /// Takes the worse of each count.
    fn absorb(&mut self, other: &Self) {
        for (ours, theirs) in self.outer.iter_mut().zip(&other.outer).chain([(&mut self.level, &other.level)])
        {
            ours.peak = ours.peak.max(theirs.peak);
            ours.tokens = ours.tokens.max(theirs.tokens);
            ours.kept = ours.kept.max(theirs.kept);
            ours.keeps |= theirs.keeps;
            ours.has_cases |= theirs.has_cases;
            ours.has_types |= theirs.has_types;
            ours.tallest_bracket = ours.tallest_bracket.max(theirs.tallest_bracket);
            ours.if_height = ours.if_height.max(theirs.if_height);
            ours.do_height = ours.do_height.max(theirs.do_height);
            ours.is_plain &= theirs.is_plain && ours.open_dos == theirs.open_dos;
            ours.open_dos = ours.open_dos.max(theirs.open_dos);
        }
    }

    /// Reads one token, or says that the text ends here or cannot be parsed any further.
    fn step(&mut self, forks: &mut Vec<Self>) -> bool {
        let Some(after) = self.skip_trivia().and_then(|()| self.token(forks)) else { return false };
        (self.after, self.on_new_line) = (after, false);
        true
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn next_char(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    fn skip_trivia(&mut self) -> Option<()> {
        loop {
            let next = self.rest.chars().next()?;
            if next.is_whitespace() || is_irregular_whitespace(next) {
                self.on_new_line |= is_line_terminator(next);
                self.next_char();
            } else if !matches!(next, '/' | '<' | '#' | '-') {
                return Some(());
            } else if self.eat("/*") {
                let (comment, rest) = self.rest.split_once("*/")?;
                self.on_new_line |= comment.contains(is_line_terminator);
                self.rest = rest;
            } else if self.eat("//")
                || self.eat("#!")
                || self.grammar == Grammar::Script
                    && (self.eat("<!--") || self.on_new_line && self.eat("-->"))
            {
                self.rest = &self.rest[self.rest.find(is_line_terminator)?..];
            } else {
                return Some(());
            }
        }
    }

    fn token(&mut self, forks: &mut Vec<Self>) -> Option<After> {
        let start = self.rest;
        let first = self.next_char()?;
        if is_identifier_part(first) || matches!(first, '\\' | '#') {
            return self.word(start);
        }
        let cannot_continue = match first {
            '"' | '\'' | '~' => true,
            '!' => !self.rest.starts_with('='),
            '+' | '-' => self.on_new_line && self.rest.starts_with(first),
            '{' => self.after == After::CloseBrace,
            _ => false,
        };
        if self.starts_statement(cannot_continue) {
            self.level.end_stretch(0, true);
        }
        self.level.tokens += 1;
        Some(match first {
            '(' => self.open(
                b')',
                match self.after {
                    After::HeadKeyword => After::Operator,
                    After::TailKeyword => After::Statement,
                    After::Unknown => After::Unknown,
                    _ => After::Operand,
                },
            ),
            '[' => self.open(b']', After::Operand),
            '{' => self.open(b'}', After::CloseBrace),
            '}' if self.level.closer == b'`' => self.close(b'`').and_then(|_| self.template())?,
            ')' | ']' | '}' => self.close(first as u8)?,
            '`' => self.template()?,
            '"' | '\'' => self.string(first)?,
            '/' => self.slash(start, forks)?,
            ';' => After::Statement,
            ',' => {
                let kept = if self.level.keeps { self.level.tokens } else { self.level.kept };
                self.level.end_stretch(kept, false);
                After::Operator
            }
            '.' if !self.eat("..") => After::Dot,
            '+' | '-' if self.eat(&start[..1]) => match self.after {
                After::Operand if !self.on_new_line => After::Operand,
                _ => After::Unknown,
            },
            '@' => {
                self.level.leave_plain_syntax();
                After::Operator
            }
            // The parser reads TypeScript's `A<B, C>` before it refuses it.
            '<' => {
                self.eat("<");
                self.level.keeps |= !self.trusts_ends();
                After::Operator
            }
            _ => {
                self.level.keeps |= first == ':' && self.level.has_cases;
                After::Operator
            }
        })
    }

    /// Reads a name, a keyword or a number.
    fn word(&mut self, start: &'a str) -> Option<After> {
        let is_number = start.as_bytes()[0].is_ascii_digit();
        let mut is_escaped = start.starts_with('\\');
        loop {
            self.rest = self.rest.trim_start_matches(|c| is_identifier_part(c) || is_number && c == '.');
            if self.eat("\\") {
                is_escaped = true;
            } else if is_escaped && start[..start.len() - self.rest.len()].ends_with("\\u") && self.eat("{") {
                self.rest = self.rest.split_once('}')?.1;
            } else {
                break;
            }
        }
        let word = &start[..start.len() - self.rest.len()];
        let follows_dot = self.after == After::Dot;
        let continues = is_escaped || matches!(word, "catch" | "finally" | "in" | "instanceof" | "of");
        let starts_type = (is_escaped || matches!(word, "as" | "satisfies"))
            && matches!(self.after, After::Operand | After::CloseBrace | After::Unknown)
            && !self.on_new_line;
        let starts_statement = self.starts_statement(!continues && !starts_type);
        if starts_statement || word == "case" && !follows_dot && self.trusts_ends() {
            self.level.end_stretch(0, true);
        }
        self.level.has_types |= starts_type;
        if is_escaped || starts_type {
            self.level.leave_plain_syntax();
        }
        self.level.tokens += 1;
        Some(if follows_dot {
            After::Operand
        } else if is_escaped {
            // It may be any keyword.
            for keyword in ["else", "while", "if", "do", "case"] {
                self.keyword(keyword, starts_statement);
            }
            After::Unknown
        } else {
            self.keyword(word, starts_statement)
        })
    }

    /// Whether a statement starts at the token that has just been read.
    fn starts_statement(&self, cannot_continue: bool) -> bool {
        let may_have_ended = match self.after {
            After::Statement => return true,
            After::CloseBrace => true,
            After::Operand | After::Jump => self.on_new_line,
            _ => false,
        };
        may_have_ended && cannot_continue && self.trusts_ends()
    }

    fn trusts_ends(&self) -> bool {
        self.level.is_plain || self.estimate == Estimate::Likely
    }

    /// Notes what a word does to its statement, if it is a keyword.
    fn keyword(&mut self, word: &str, starts_statement: bool) -> After {
        let (level, is_key) = (&mut self.level, self.rest.starts_with(':'));
        match word {
            "if" => level.if_height = level.tokens,
            "else" if !is_key => level.resume(level.if_height + 1),
            "do" => (level.do_height, level.open_dos) = (level.tokens, level.open_dos + 1),
            "while" if level.open_dos > 0 => {
                level.resume(level.do_height + 1);
                // After a word such as `yield`, it may end the `do` or start a loop.
                level.is_plain &= self.after != After::Unknown;
                if starts_statement && level.is_plain {
                    level.open_dos -= 1;
                    return After::TailKeyword;
                }
            }
            "case" => level.has_cases |= !is_key,
            "class" | "export" | "import" if !is_key => level.leave_plain_syntax(),
            _ => {}
        }
        match word {
            "if" | "for" | "while" | "with" => After::HeadKeyword,
            "break" | "continue" | "debugger" | "return" => After::Jump,
            "case" | "catch" | "class" | "const" | "default" | "delete" | "do" | "else" | "extends"
            | "finally" | "function" | "in" | "instanceof" | "new" | "throw" | "typeof" | "var" | "void" => {
                After::Operator
            }
            "async" | "await" | "let" | "of" | "yield" => After::Unknown,
            _ => After::Operand,
        }
    }

    fn open(&mut self, closer: u8, after_closer: After) -> After {
        let inner = Level::new(closer, after_closer, self.level.is_plain);
        self.outer.push(std::mem::replace(&mut self.level, inner));
        After::Operator
    }

    fn close(&mut self, closer: u8) -> Option<After> {
        let outer = self.outer.pop_if(|_| self.level.closer == closer)?;
        let inner = std::mem::replace(&mut self.level, outer);
        self.level.tallest_bracket = self.level.tallest_bracket.max(inner.height() + BRACKET_HEIGHT);
        Some(inner.after_closer)
    }

    fn string(&mut self, quote: char) -> Option<After> {
        loop {
            match self.next_char()? {
                '\\' if !self.eat("\r\n") => _ = self.next_char(),
                '\n' | '\r' => return None,
                next if next == quote => return Some(After::Operand),
                _ => {}
            }
        }
    }

    fn template(&mut self) -> Option<After> {
        loop {
            match self.next_char()? {
                '\\' => _ = self.next_char(),
                '`' => return Some(After::Operand),
                '$' if self.eat("{") => return Some(self.open(b'`', After::Unknown)),
                _ => {}
            }
        }
    }

    fn slash(&mut self, start: &'a str, forks: &mut Vec<Self>) -> Option<After> {
        match self.after {
            After::Operator | After::Jump | After::Statement if !self.level.has_types => {
                return self.regular_expression();
            }
            // On a new line even a name may end its statement, as in `var name`.
            After::Operand if !self.on_new_line => {}
            _ => forks.push(Self { rest: start, after: After::Operator, ..self.clone() }),
        }
        Some(After::Operator)
    }

    /// Reads a pattern and its flags. Groups and classes nest like brackets.
    fn regular_expression(&mut self) -> Option<After> {
        let (mut in_class, mut depth, mut deepest) = (false, 0u32, 0);
        loop {
            match self.next_char().filter(|&next| !is_line_terminator(next))? {
                '\\' => _ = self.next_char(),
                '[' if in_class => depth += 1,
                '[' => in_class = true,
                ']' => in_class = false,
                _ if in_class => {}
                '(' => depth += 1,
                ')' => depth = depth.saturating_sub(1),
                '/' => break,
                _ => {}
            }
            deepest = deepest.max(depth);
        }
        self.rest = self.rest.trim_start_matches(is_identifier_part);
        self.level.tallest_bracket =
            self.level.tallest_bracket.max(deepest.min(MAX_NESTING) * BRACKET_HEIGHT);
        Some(After::Operand)
    }
}
