//! The parser's state, how it moves through tokens, and how it goes on after a mistake. The grammar itself is in
//! `statements` and `expressions`, by recursive descent.

use patas_bytecode::Position;
use rustc_hash::FxHashMap;

use super::Mistake;
use super::scanner::{Kind, Scanner, Token};
use super::scopes::{Binding, OpenFunction, OpenScope};
use super::tree::{Expression, ExpressionId, LocalId, Program};

/// How deep statements and expressions may lie within each other.
const MAX_NESTING: usize = 1000;
/// After this many mistakes the parser reads no further.
const MAX_MISTAKES: usize = 100;

/// A mistake has been recorded, and the statement that it is in cannot be finished.
pub struct Lost;

pub type Parsed<T> = Result<T, Lost>;

pub struct Parser<'s> {
    scanner: Scanner<'s>,
    pub previous: Token<'s>,
    pub next: Token<'s>,
    pub program: Program<'s>,
    mistakes: Vec<Mistake>,
    has_given_up: bool,
    nesting: usize,

    /// The meanings of each name, innermost last, as the lists below are.
    pub bindings: FxHashMap<&'s str, Vec<Binding>>,
    pub open_scopes: Vec<OpenScope<'s>>,
    pub open_functions: Vec<OpenFunction>,
    /// For each class around here, whether it has a superclass.
    pub open_classes: Vec<bool>,
    /// The local whose initializer this is.
    pub being_defined: Option<LocalId>,
}

pub fn parse(text: &str) -> Result<Program<'_>, Vec<Mistake>> {
    if u32::try_from(text.len()).is_err() {
        return Err(vec![Mistake {
            span: 0..0,
            message: "Error: A file must be smaller than 4 GiB.".into(),
        }]);
    }
    let start = Token { kind: Kind::End, text: "", start: 0 };
    let mut parser = Parser {
        scanner: Scanner::new(text),
        previous: start,
        next: start,
        program: Program::default(),
        mistakes: Vec::new(),
        has_given_up: false,
        nesting: 0,
        bindings: FxHashMap::default(),
        open_scopes: Vec::new(),
        open_functions: Vec::new(),
        open_classes: Vec::new(),
        being_defined: None,
    };
    parser.advance();
    match parser.script() {
        Ok(_) if parser.mistakes.is_empty() => Ok(parser.program),
        _ => Err(parser.mistakes),
    }
}

impl<'s> Parser<'s> {
    /// Takes the next token.
    pub fn advance(&mut self) -> Token<'s> {
        self.previous = self.next;
        loop {
            self.next = self.scanner.next_token();
            let Kind::Invalid(problem) = self.next.kind else { return self.previous };
            self.complain(self.next, problem);
        }
    }

    pub fn is_at_end(&self) -> bool {
        self.next.kind == Kind::End
    }

    /// Takes the next token if it is `symbol`.
    pub fn accept(&mut self, symbol: &str) -> bool {
        self.next.is(symbol).then(|| self.advance()).is_some()
    }

    /// Takes `symbol`, which must come next. `place` says where in the grammar that is.
    pub fn expect(&mut self, symbol: &str, place: &str) -> Parsed<()> {
        if self.accept(symbol) { Ok(()) } else { self.fail(&format!("Expect '{symbol}' {place}.")) }
    }

    pub fn expect_name(&mut self, what: &str) -> Parsed<Token<'s>> {
        if self.next.kind == Kind::Name { Ok(self.advance()) } else { self.fail(&format!("Expect {what}.")) }
    }

    /// Parses up to 255 items with commas between them, and the `)` after them.
    pub fn list<T>(&mut self, what: &str, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while if items.is_empty() { !self.next.is(")") } else { self.accept(",") } {
            if items.len() == usize::from(u8::MAX) {
                self.complain(self.next, &format!("Can't have more than {} {what}.", u8::MAX));
            }
            items.push(item(self)?);
        }
        self.expect(")", &format!("after {what}"))?;
        Ok(items)
    }

    /// Parses something that lies one level deeper.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            self.complain(self.next, &format!("Can't nest more than {MAX_NESTING} levels deep."));
            self.give_up();
            return Err(Lost);
        }
        self.nesting += 1;
        let parsed = crate::descend(|| parse(self));
        self.nesting -= 1;
        parsed
    }

    pub fn add(&mut self, expression: Expression<'s>, at: Position) -> ExpressionId {
        self.program.expressions.push((expression, at))
    }

    /// Records a mistake that leaves the parser knowing where it is.
    pub fn complain(&mut self, token: Token, problem: &str) {
        let place = match token.kind {
            _ if self.has_given_up => return,
            Kind::Invalid(_) => String::new(),
            Kind::End => " at end".to_owned(),
            _ => format!(" at '{}'", token.text),
        };
        self.mistakes.push(Mistake { span: token.span(), message: format!("Error{place}: {problem}") });
        if self.mistakes.len() == MAX_MISTAKES {
            self.give_up();
        }
    }

    /// Records that the next token cannot be here.
    pub fn fail<T>(&mut self, problem: &str) -> Parsed<T> {
        self.complain(self.next, problem);
        Err(Lost)
    }

    /// Skips to where the next statement probably starts.
    pub fn recover(&mut self) {
        const STARTS: [&str; 8] = ["class", "fun", "var", "for", "if", "while", "print", "return"];
        while !self.advance().is(";") && !self.is_at_end() && !STARTS.iter().any(|word| self.next.is(word)) {}
    }

    fn give_up(&mut self) {
        self.has_given_up = true;
        self.scanner.skip_to_end();
    }
}
