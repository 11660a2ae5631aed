//! Reads a module: first all its declarations and headings, so that their order is free, and then its graphs.
//!
//! Nothing here recurses, and a module that is handed out has passed the verifier.

mod finish;
mod frames;
mod graph;
mod tables;

use std::str::FromStr;

use cranelift_entity::EntitySet;
use patas_bytecode::Register;
use patas_layout::{Integers, Value};

use super::error::Mistake;
use super::tokens::{Token, Tokens};
use super::{ParseError, Parsed, Payload};
use crate::{Constant, Convention, FunctionId, Graph, Module, Op, Type};
use graph::GraphReader;
use tables::Tables;

/// The longest text, in bytes.
const MAX_LENGTH: usize = 64 << 20;

pub(crate) struct Reader<'a> {
    pub(super) tokens: Tokens<'a>,
    pub(super) tables: Tables<'a>,
    /// The type that the current line gives its result, which a constant takes as its own.
    pub(super) result_type: Option<Type>,
}

/// What comes before a graph's opening brace.
struct Heading<'a> {
    keyword: Token<'a>,
    convention: Convention,
    function: Option<FunctionId>,
    states_parameter_count: bool,
    /// Where the list of parameters starts, if the heading has one.
    parameters: Option<Tokens<'a>>,
    body: Tokens<'a>,
}

impl Module {
    /// Reads MIR text, and verifies it. The first graph is the module's own, and any others are the bodies of
    /// functions that it may inline. Externals and helpers get [made-up](crate::made_up) addresses, so the
    /// module can be compiled, but code that uses them must not run.
    ///
    /// ```
    /// use patas_mir::Module;
    ///
    /// let module = Module::parse(
    ///     "function next(x) {
    ///         n = unbox<int32> x                exit(r3=x)
    ///         sum = int<add, overflow> n, 1     exit(r3=x)
    ///         result = box<int32> sum
    ///         return result
    ///     }",
    /// )?;
    /// let text = module.to_string();
    /// assert_eq!(Module::parse(&text)?.to_string(), text);
    /// assert_eq!(Module::parse("function f(x) {\n y = frob x\n return y\n}").unwrap_err().line, 2);
    /// # Ok::<(), patas_mir::ParseError>(())
    /// ```
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        Reader::module(text).map_err(|mistake| mistake.locate(text))
    }
}

impl FromStr for Module {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::parse(text)
    }
}

impl<'a> Reader<'a> {
    fn module(text: &'a str) -> Parsed<Module> {
        if text.len() > MAX_LENGTH {
            let message = format!("the text is longer than the limit of {} MiB", MAX_LENGTH >> 20);
            return Err(Mistake { offset: 0, message });
        }
        let mut reader = Self { tokens: Tokens::new(text)?, tables: Tables::new(), result_type: None };
        let mut headings = Vec::new();
        let (mut padding, mut integers) = (Module::DEFAULT_PADDING, Integers::default());
        while !reader.tokens.at_end_of_text() {
            let keyword = reader.tokens.word("a declaration such as `function`")?;
            match keyword.text {
                "function" | "replacement" | "standalone" | "stub" => {
                    headings.extend(reader.heading(keyword)?)
                }
                "helper" => reader.helper_declaration()?,
                "field" => reader.field_declaration()?,
                "external" => reader.external_declaration()?,
                "padding" => padding = reader.padding()?,
                "integers" => integers = Integers::read(&mut reader)?,
                _ => {
                    let known = [
                        "function",
                        "replacement",
                        "standalone",
                        "stub",
                        "helper",
                        "field",
                        "external",
                        "padding",
                        "integers",
                    ];
                    return Err(keyword.unknown("declaration", known));
                }
            }
            reader.tokens.end_line()?;
        }

        let Some((first, others)) = headings.split_first() else {
            return Err(reader.tokens.peek().instead_of("a function with a body"));
        };
        let graph = reader.graph(first)?;
        let mut with_bodies = EntitySet::new();
        for heading in others {
            let (Convention::Function, Some(id)) = (&heading.convention, heading.function) else {
                return Err(heading
                    .keyword
                    .mistake(format_args!("only the first graph can be a {}", heading.keyword)));
            };
            if !with_bodies.insert(id) {
                return Err(heading.keyword.mistake("this function already has a body"));
            }
            let body = reader.graph(heading)?;
            if !body.follows_its_convention() {
                let message =
                    "a body to inline takes an object and then at least two boxed values, and nothing else";
                return Err(heading.keyword.mistake(message));
            }
            reader.tables.functions[id].body = Some(body);
        }
        let Tables { functions, externals, .. } = reader.tables;
        Ok(Module { graph, functions, externals, padding, integers })
    }

    /// Skips the body. Gives nothing for a function that has none.
    fn heading(&mut self, keyword: Token<'a>) -> Parsed<Option<Heading<'a>>> {
        let function = (!keyword.is("stub")).then(|| {
            let name = if self.tokens.peek().is_word() { self.tokens.take().text } else { "fn0" };
            self.tables.declare_function(name)
        });
        if let (Some(id), Some(name)) = (function, self.tokens.quoted()?) {
            self.tables.functions[id].name = name.into();
        }
        let convention = match keyword.text {
            "function" => Convention::Function,
            "standalone" => Convention::Standalone,
            "stub" => Convention::Stub,
            _ => {
                self.tokens.expect("[")?;
                Convention::Replacement(self.list("]", Self::register)?)
            }
        };
        let parameters = self.tokens.eat("(").then_some(self.tokens);
        if parameters.is_some() {
            self.skip_past(")", keyword)?;
        }
        let states_parameter_count = function.map_or(Ok(false), |id| self.attributes(id))?;
        if convention == Convention::Function && parameters.is_none() && self.tokens.at_end_of_line() {
            return Ok(None);
        }
        self.tokens.expect("{")?;
        let body = self.tokens;
        self.skip_past("}", keyword)?;
        Ok(Some(Heading { keyword, convention, function, states_parameter_count, parameters, body }))
    }

    fn skip_past(&mut self, close: &str, keyword: Token<'_>) -> Parsed {
        while !self.tokens.eat(close) {
            if self.tokens.at_end_of_text() || self.tokens.take().is("{") {
                return Err(keyword.mistake(format_args!("this {} lacks a closing `{close}`", keyword.text)));
            }
        }
        Ok(())
    }

    /// Gives whether the number of parameters is among them.
    fn attributes(&mut self, id: FunctionId) -> Parsed<bool> {
        let mut states_parameter_count = false;
        while self.tokens.peek().is_word() {
            let word = self.tokens.take();
            match word.text {
                "parameters" => {
                    self.tables.functions[id].parameter_count =
                        self.tokens.number("a number of parameters")?;
                    states_parameter_count = true;
                }
                "reads_arguments" => self.tables.functions[id].reads_actual_arguments = true,
                "code" => self.tables.functions[id].cell = self.tables.external(self.tokens.take())?,
                _ => return Err(word.unknown("attribute", ["parameters", "reads_arguments", "code"])),
            }
        }
        Ok(states_parameter_count)
    }

    fn graph(&mut self, heading: &Heading<'a>) -> Parsed<Graph> {
        let graph = GraphReader::read(self, heading)?;
        if let Some(id) = heading.function {
            let info = &mut self.tables.functions[id];
            info.reads_actual_arguments |= graph.nodes.values().any(|node| node.op == Op::ActualArguments);
            if !heading.states_parameter_count && graph.convention == Convention::Function {
                let too_many = |_| heading.keyword.mistake("this function has too many parameters");
                info.parameter_count = graph.apparent_parameter_count().try_into().map_err(too_many)?;
            }
        }
        Ok(graph)
    }

    fn external_declaration(&mut self) -> Parsed {
        let id = self.tables.external(self.tokens.take())?;
        let label =
            self.tokens.quoted()?.ok_or_else(|| self.tokens.peek().instead_of("a label in quotes"))?;
        self.tables.externals[id].label = label;
        Ok(())
    }

    fn padding(&mut self) -> Parsed<Value> {
        let word = self.tokens.word("a constant")?;
        match self.constant(word, Some(Type::Boxed))? {
            Constant::Boxed(value) => Ok(value),
            _ => Err(word.instead_of("a boxed constant")),
        }
    }

    fn register(&mut self) -> Parsed<Register> {
        let word = self.tokens.take();
        let index = word.text.strip_prefix('r').and_then(|digits| digits.parse().ok());
        let expected = || word.instead_of(format_args!("a register from `r0` to `r{}`", Register::LIMIT - 1));
        index.and_then(Register::new).ok_or_else(expected)
    }

    /// Items between commas, up to and including `close`.
    pub(super) fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while self.tokens.continues_list(close, items.is_empty())? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// An op's name, and its payloads in angle brackets.
    fn op(&mut self) -> Parsed<Op> {
        let read = self.tokens.one_of("op", Op::READERS.iter().copied())?;
        let has_payloads = self.tokens.at("<");
        let op = read(self)?;
        if has_payloads {
            if self.tokens.at("<") {
                return Err(self.tokens.peek().mistake(format_args!("`{}` has no payload", op.name())));
            }
            self.tokens.expect(">")?;
        }
        Ok(op)
    }

    /// The next of an op's payloads, which the op table calls `name`. One that has a default may be left out
    /// at the end, or be `_`.
    pub(crate) fn payload<T: Payload>(&mut self, name: &str) -> Parsed<T> {
        let is_listed = self.tokens.eat("<") || self.tokens.eat(",");
        let place = self.tokens.peek();
        if is_listed && !self.tokens.eat("_") {
            return T::read(self);
        }
        T::OMITTED.ok_or_else(|| place.instead_of(format_args!("the op's `{name}` in angle brackets")))
    }
}
