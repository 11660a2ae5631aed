//! Parses and writes bytecode in one pass. A local variable is a register, and any other name is a global.

use patas::Value;
use patas::bytecode::Arithmetic::{Add, Div, Mul, Rem, Sub};
use patas::bytecode::Comparison::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual};
use patas::bytecode::{Assembler, Bytecode, Declaration, Instruction, Operand, Register, TooLarge};

use crate::NIL;
use crate::sites::Sites;
use crate::tokens::{Parsed, Token};

/// The binary operators, from the loosest to the tightest.
const LEVELS: [&[&str]; 3] = [&["==", "<", "<=", ">", ">="], &["+", "-"], &["*", "/", "%"]];
const MAX_DEPTH: usize = 100;

/// Gives the bytecode of every function, and says which is the program itself.
pub fn compile(source: &str) -> Parsed<(Vec<Bytecode>, Declaration)> {
    let (mut functions, start) = (Vec::new(), Token::first(source));
    let main = Compiler::new(start, &[], 0, &mut functions)?.finish("main", start, "")?.0;
    Ok((functions, main))
}

/// Compiles one function.
struct Compiler<'s, 'f> {
    next: Token<'s>,
    asm: Assembler,
    locals: Vec<(&'s str, Register)>,
    depth: usize,
    functions: &'f mut Vec<Bytecode>,
}

impl<'s, 'f> Compiler<'s, 'f> {
    fn new(
        next: Token<'s>,
        parameters: &[&'s str],
        depth: usize,
        functions: &'f mut Vec<Bytecode>,
    ) -> Parsed<Self> {
        let count = u16::try_from(parameters.len()).map_err(|_| TooLarge::Registers);
        let asm = count.and_then(|count| Assembler::new(count, false, NIL)).map_err(|it| next.error(it))?;
        let locals = parameters.iter().copied().zip((0..).map(Register::parameter)).collect();
        Ok(Self { next, asm, locals, depth, functions })
    }

    /// Compiles the body up to `end`, and gives the token after that.
    fn finish(mut self, name: &str, start: Token, end: &str) -> Parsed<(Declaration, Token<'s>)> {
        self.statements(end)?;
        self.asm.emit(Instruction::Return { value: self.asm.padding() });
        let code = self.asm.finish(&[]).map_err(|limit| start.error(limit))?;
        let source = start.position()..self.next.position();
        let declaration = Declaration::new(name, source, code.parameter_count, self.functions.len());
        self.functions.push(code);
        Ok((declaration, self.next))
    }

    fn statements(&mut self, end: &str) -> Parsed<()> {
        let (mark, outer_locals) = (self.asm.mark(), self.locals.len());
        while self.next.text != end && !self.next.text.is_empty() {
            self.nested(Self::statement)?;
        }
        self.locals.truncate(outer_locals);
        self.asm.release(mark);
        self.expect(end)
    }

    fn block(&mut self) -> Parsed<()> {
        self.expect("{")?;
        self.statements("}")
    }

    // ANCHOR: statement
    fn statement(&mut self) -> Parsed<()> {
        let (mark, first) = (self.asm.mark(), self.next);
        if self.eat("let") {
            let (variable, above_variable) = (self.asm.temporary(), self.asm.mark());
            let (name, value) = self.binding()?;
            self.asm.copy(variable, value);
            self.locals.push((name, variable));
            self.asm.release(above_variable);
            return Ok(());
        } else if self.eat("while") {
            let (header, done, condition) = (self.asm.start_loop(), self.asm.label(), self.expression()?);
            self.asm.jump_if(false, condition, done);
            self.block()?;
            self.asm.jump(header);
            self.asm.bind(done);
            // ANCHOR_END: statement
        } else if self.eat("if") {
            let (otherwise, done, condition) = (self.asm.label(), self.asm.label(), self.expression()?);
            self.asm.jump_if(false, condition, otherwise);
            self.block()?;
            self.asm.jump(done);
            self.asm.bind(otherwise);
            if self.eat("else") {
                self.block()?;
            }
            self.asm.bind(done);
        } else if self.eat("fn") {
            self.function()?;
        } else if self.eat("global") {
            let (name, value) = self.binding()?;
            self.asm.perform(Sites::DefineGlobal.named(name), &[value]);
        } else if first.following().text == "=" {
            let (name, value) = self.binding()?;
            match self.local(name) {
                Some(variable) => self.asm.copy(variable, value),
                None => self.asm.perform(Sites::SetGlobal.named(name), &[value]),
            }
        } else {
            let (returns, value) = (self.eat("return"), self.expression()?);
            if returns {
                self.asm.emit(Instruction::Return { value });
            }
            self.expect(";")?;
        }
        self.asm.release(mark);
        Ok(())
    }

    /// `name = value;`
    fn binding(&mut self) -> Parsed<(&'s str, Operand)> {
        let name = self.name()?;
        self.expect("=")?;
        let value = self.expression()?;
        self.expect(";").map(|()| (name, value))
    }

    // ANCHOR: function
    fn function(&mut self) -> Parsed<()> {
        let (start, name, parameters) = (self.next, self.name()?, self.list(Self::name)?);
        self.expect("{")?;
        let body = Compiler::new(self.next, &parameters, self.depth, self.functions)?;
        let (declaration, next) = body.finish(name, start, "}")?;
        self.next = next;

        let (child, dst) = (self.asm.child(declaration), self.asm.temporary());
        self.asm.emit(Instruction::LoadEnvironment { dst });
        self.asm.emit(Instruction::NewClosure { dst, environment: dst.into(), child });
        self.asm.perform(Sites::DefineGlobal.named(name), &[dst.into()]);
        Ok(())
    }
    // ANCHOR_END: function

    fn expression(&mut self) -> Parsed<Operand> {
        self.binary(0)
    }

    // ANCHOR: binary
    fn binary(&mut self, level: usize) -> Parsed<Operand> {
        let Some(operators) = LEVELS.get(level) else { return self.nested(Self::operand) };
        let (mark, mut left) = (self.asm.mark(), self.binary(level + 1)?);
        while operators.contains(&self.next.text) {
            let (operator, right) = (self.advance(), self.binary(level + 1)?);
            self.asm.release(mark);
            left = self.apply(operator, operator.text, [left, right]);
        }
        Ok(left)
    }

    fn apply(&mut self, at: Token, operator: &str, operands: [Operand; 2]) -> Operand {
        let (dst, site) = (self.result_of(at), Sites::Operator.named(operator));
        match operator {
            "+" => self.asm.arithmetic(dst, Add, site, operands),
            "-" => self.asm.arithmetic(dst, Sub, site, operands),
            "*" => self.asm.arithmetic(dst, Mul, site, operands),
            "/" => self.asm.arithmetic(dst, Div, site, operands),
            "%" => self.asm.arithmetic(dst, Rem, site, operands),
            "<" => self.asm.compare(dst, Less, site, operands),
            "<=" => self.asm.compare(dst, LessOrEqual, site, operands),
            ">" => self.asm.compare(dst, Greater, site, operands),
            ">=" => self.asm.compare(dst, GreaterOrEqual, site, operands),
            _ => self.asm.compare(dst, Equal, Sites::Equal, operands),
        }
    }
    // ANCHOR_END: binary

    fn operand(&mut self) -> Parsed<Operand> {
        let token = self.advance();
        match token.text {
            "(" => self.expression().and_then(|value| self.expect(")").map(|()| value)),
            "-" => {
                let operands = [self.nested(Self::operand)?, self.asm.scalar(Value::int32(-1))];
                Ok(self.apply(token, "*", operands))
            }
            "floor" => {
                let (value, dst) = (self.nested(Self::operand)?, self.result_of(token));
                Ok(self.asm.site(dst, Sites::Floor, &[value]))
            }
            _ if token.is_name() => self.variable_or_call(token),
            _ if token.text.starts_with(|c: char| c.is_ascii_digit()) => Ok(self.asm.scalar(number(token)?)),
            _ => Err(token.is_not("an expression")),
        }
    }

    fn variable_or_call(&mut self, name: Token) -> Parsed<Operand> {
        let value = self.local(name.text).map(Operand::from).unwrap_or_else(|| {
            let dst = self.result_of(name);
            self.asm.site(dst, Sites::GetGlobal.named(name.text), &[])
        });
        if self.next.text != "(" {
            return Ok(value);
        }
        let (arguments, dst, nil) = (self.list(Self::expression)?, self.result_of(name), self.asm.padding());
        self.asm.call(dst, value, nil, nil, &arguments);
        Ok(dst.into())
    }

    fn local(&self, name: &str) -> Option<Register> {
        self.locals.iter().rfind(|local| local.0 == name).map(|local| local.1)
    }

    /// A register for the next instruction's result. An error there will point at `token`.
    fn result_of(&mut self, token: Token) -> Register {
        self.asm.set_position(token.position());
        self.asm.temporary()
    }

    /// `(item, item, ...)`
    fn list<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        self.expect("(")?;
        while self.next.text != ")" && (items.is_empty() || self.eat(",")) {
            items.push(item(self)?);
        }
        self.expect(")").map(|()| items)
    }

    fn nested<T>(&mut self, parse: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(self.next.error(format!("code may be nested at most {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        parse(self).inspect(|_| self.depth -= 1)
    }

    fn name(&mut self) -> Parsed<&'s str> {
        if self.next.is_name() { Ok(self.advance().text) } else { Err(self.next.is_not("a name")) }
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.next.is_not(&format!("`{text}`"))) }
    }

    fn eat(&mut self, text: &str) -> bool {
        (self.next.text == text).then(|| self.advance()).is_some()
    }

    fn advance(&mut self) -> Token<'s> {
        let token = self.next;
        self.asm.set_position(token.position());
        self.next = token.following();
        token
    }
}

fn number(token: Token) -> Parsed<Value> {
    let float = || token.text.parse().ok().filter(|_| token.text.contains('.')).map(Value::double);
    let value = token.text.parse().ok().map(Value::int32).or_else(float);
    value.ok_or_else(|| token.is_not("a float or an integer below 2147483648"))
}
