//! Reads a formula into postfix steps.
//!
//! ```text
//! sum = product {("+" | "-") product}      factor = "-" factor | atom ["^" factor]
//! product = factor {("*" | "/") factor}    atom = NUMBER | "x" | [NAME] "(" sum ")"
//! ```

use patas::mir::FloatOp;

const MAX_LENGTH: usize = 10_000;
const MAX_DEPTH: usize = 100;

#[derive(Clone, Copy, Debug)]
pub enum Step {
    Number(f64),
    X,
    Negate,
    Abs,
    Sqrt,
    Sin,
    Exp,
    Binary(FloatOp),
    Power,
}

/// Why a text is no formula.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SyntaxError {
    /// The grammar wants something else here.
    #[error("expected {what} at column {}", offset + 1)]
    Expected {
        /// Such as "an operator".
        what: &'static str,
        /// In bytes, from 0.
        offset: usize,
    },
    /// It is too long, or nests too deep.
    #[error("a formula may have at most {MAX_LENGTH} bytes, and nest {MAX_DEPTH} deep")]
    TooLarge,
}

/// Gives each step with its offset in the text.
pub fn parse(text: &str) -> Result<Vec<(Step, usize)>, SyntaxError> {
    if text.len() > MAX_LENGTH {
        return Err(SyntaxError::TooLarge);
    }
    let mut parser = Parser { text, offset: 0, depth: 0, steps: Vec::new() };
    parser.sum()?;
    if parser.rest().is_empty() { Ok(parser.steps) } else { Err(parser.expected("an operator")) }
}

type Parsed = Result<(), SyntaxError>;

struct Parser<'a> {
    text: &'a str,
    offset: usize,
    depth: usize,
    steps: Vec<(Step, usize)>,
}

impl<'a> Parser<'a> {
    /// Skips spaces, and gives what follows.
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.offset..].trim_ascii_start();
        self.offset = self.text.len() - rest.len();
        rest
    }

    /// Takes a symbol if it is next, and gives its offset.
    fn eat(&mut self, symbol: &str) -> Option<usize> {
        self.rest().strip_prefix(symbol)?;
        self.offset += symbol.len();
        Some(self.offset - symbol.len())
    }

    fn eat_one_of(&mut self, choices: &[(&str, Step)]) -> Option<(Step, usize)> {
        choices.iter().find_map(|&(symbol, step)| Some((step, self.eat(symbol)?)))
    }

    fn expected(&self, what: &'static str) -> SyntaxError {
        SyntaxError::Expected { what, offset: self.offset }
    }

    fn sum(&mut self) -> Parsed {
        self.chain([("+", FloatOp::Add), ("-", FloatOp::Sub)], Self::product)
    }

    fn product(&mut self) -> Parsed {
        self.chain([("*", FloatOp::Mul), ("/", FloatOp::Div)], Self::factor)
    }

    fn chain(&mut self, operators: [(&str, FloatOp); 2], operand: fn(&mut Self) -> Parsed) -> Parsed {
        operand(self)?;
        while let Some(step) = self.eat_one_of(&operators.map(|(symbol, op)| (symbol, Step::Binary(op)))) {
            operand(self)?;
            self.steps.push(step);
        }
        Ok(())
    }

    fn factor(&mut self) -> Parsed {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(SyntaxError::TooLarge);
        }
        let mut operator = self.eat_one_of(&[("-", Step::Negate)]);
        if operator.is_none() {
            self.atom()?;
            operator = self.eat_one_of(&[("^", Step::Power)]);
        }
        if let Some(step) = operator {
            self.factor()?;
            self.steps.push(step);
        }
        self.depth -= 1;
        Ok(())
    }

    fn atom(&mut self) -> Parsed {
        let rest = self.rest();
        let digits = rest.split(|it: char| !it.is_ascii_digit() && it != '.').next().unwrap_or_default();
        let leaf = digits.parse().map_or(("x", Step::X), |number| (digits, Step::Number(number)));
        if let Some(step) = self.eat_one_of(&[leaf]) {
            self.steps.push(step);
            return Ok(());
        }
        let function = self.eat_one_of(&[
            ("abs", Step::Abs),
            ("sqrt", Step::Sqrt),
            ("sin", Step::Sin),
            ("exp", Step::Exp),
        ]);
        let wanted = if function.is_some() { "`(`" } else { "a number, x, abs, sqrt, sin, exp or `(`" };
        self.eat("(").ok_or_else(|| self.expected(wanted))?;
        self.sum()?;
        self.eat(")").ok_or_else(|| self.expected("`)`"))?;
        self.steps.extend(function);
        Ok(())
    }
}
