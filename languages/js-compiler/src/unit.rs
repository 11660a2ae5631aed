//! The public face of the compiler: one source text, analysed and ready to give each function's bytecode.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use oxc_ast::AstKind;
use oxc_ast::ast::{Expression, Program, Statement};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};
use patas_bytecode::{Bytecode, Declaration, Position, RecordId};
use rustc_hash::FxHashMap;

use crate::analysis::{self, Analysis, Goal};
use crate::excerpt::Excerpt;
use crate::interface::ModuleInterface;
use crate::parse::Grammar;
use crate::scope::{Scope, Scopes};
use crate::source::Source;
use crate::{Error, ErrorKind, FunctionFlags, Mode, ScopeId, emit, parse};

/// One analysed source text. To run it, make a closure of [`Unit::top_level`] and call that with any
/// receiver and no arguments; the result is the completion value. The closure's environment matters only
/// for a direct eval: other code passes it on and never looks inside.
pub struct Unit {
    source: Source,
    analysis: Analysis,
    /// For each function that has had a call fail, so that failing again costs no parse.
    callees: RefCell<FxHashMap<RecordId, Callees>>,
}

/// The text of each callee in a function, by the position of its call.
type Callees = FxHashMap<Position, Range<Position>>;

impl Unit {
    /// Analyses global code. It finds the early errors of every function in the text.
    pub fn script(source: Arc<str>) -> Result<Self, Error> {
        Self::new(Source::new(source), Goal::Script, Scopes::default(), None)
    }

    /// Analyses a module. Its top level gives undefined or, if it is [async](FunctionFlags::ASYNC), a promise.
    pub fn module(source: Arc<str>) -> Result<Self, Error> {
        Self::new(Source::new(source), Goal::Module, Scopes::default(), None)
    }

    /// Analyses UTF-16 eval code that sees only the global scope.
    pub fn indirect_eval(source: &[u16]) -> Result<Self, Error> {
        Self::new(Source::from_utf16(source), Goal::Eval, Scopes::default(), None)
    }

    /// Analyses the code of an eval that is called directly from `scope` of this unit.
    pub fn direct_eval(&self, scope: ScopeId, source: &[u16]) -> Result<Self, Error> {
        let scopes = &self.analysis.scopes;
        Self::new(
            Source::from_utf16(source),
            Goal::Eval,
            scopes.visible_from(scope),
            Some(scopes[scope].mode),
        )
    }

    fn new(source: Source, goal: Goal, outer: Scopes, caller: Option<Mode>) -> Result<Self, Error> {
        let grammar = if goal == Goal::Module { Grammar::Module } else { Grammar::Script };
        let analysis =
            parse::checked(&source.text, grammar, caller, |program| analysis::analyze(program, goal, outer))?;
        Ok(Self { source, analysis, callees: RefCell::default() })
    }

    /// Analyses the source of `new Function`, whose parameters have been joined with commas. `kind` says
    /// whether it is async or a generator. Running the unit gives the function.
    pub fn dynamic_function(kind: FunctionFlags, parameters: &[u16], body: &[u16]) -> Result<Self, Error> {
        let units = |text: &str| text.encode_utf16().collect::<Vec<_>>();
        let head = [&units(&format!("({} anonymous(", kind.keyword())), parameters, &units("\n) ")].concat();
        let source = Source::from_utf16(&[&head, &units("{\n"), body, &units("\n})")].concat());
        let braces = Span::new(Source::from_utf16(&head).text.len() as u32, source.text.len() as u32 - 1);
        let analysis = parse::checked(&source.text, Grammar::Script, None, |program| {
            if sole_function_body(program) != Some(braces) {
                let message = "a function's parameters and its body must each be complete";
                return Err(Error::new(ErrorKind::Syntax, message, braces));
            }
            analysis::analyze(program, Goal::DynamicFunction, Scopes::default())
        })?;
        Ok(Self { source, analysis, callees: RefCell::default() })
    }

    /// The text that positions refer to.
    pub fn source(&self) -> &Arc<str> {
        &self.source.text
    }

    /// Part of the source as the program gave it, lone surrogates included.
    pub fn text(&self, span: Range<Position>) -> Vec<u16> {
        self.source.utf16(span)
    }

    /// Roughly how much memory it holds besides its text. Many small functions make this the larger part.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.analysis.bytes()
    }

    /// The code outside all functions. The others are among the children of its bytecode, and of theirs.
    pub fn top_level(&self) -> Declaration {
        self.analysis.records[analysis::top_level()].declaration(analysis::top_level())
    }

    /// `None` unless it is a module.
    pub fn interface(&self) -> Option<&ModuleInterface> {
        self.analysis.interface.as_deref()
    }

    /// The names of the variables in each environment around a function, innermost first.
    pub fn captured_names(&self, record: RecordId) -> Vec<Vec<String>> {
        let around = self.analysis.scopes.chain(self.analysis.records[record].scope).skip(1);
        let names = |scope: &Scope| {
            let mut names = vec![String::new(); scope.environment_size.into()];
            for (name, binding) in &scope.bindings {
                binding.slot.into_iter().for_each(|slot| names[usize::from(slot)] = name.to_string());
            }
            names
        };
        around.map(|(_, scope)| names(scope)).filter(|names| !names.is_empty()).collect()
    }

    /// The `length` property of a function.
    pub fn length(&self, record: RecordId) -> u16 {
        self.analysis.records[record].length
    }

    /// Makes the bytecode of one function. It fails only if the function is past a limit of the bytecode.
    pub fn compile(&self, record: RecordId) -> Result<Bytecode, Error> {
        let excerpt = self.excerpt(record);
        parse::again(&excerpt.text, self.grammar(), |program| {
            emit::function(&self.analysis, &self.source, &excerpt, record, program)
        })
    }

    /// The text of the callee of the call or `new` at `position` in a function, for an error's message.
    pub fn callee_text(&self, record: RecordId, position: Position) -> Option<&str> {
        let mut callees = self.callees.borrow_mut();
        let span = callees.entry(record).or_insert_with(|| self.find_callees(record)).get(&position)?;
        Some(&self.source.text[span.start.0 as usize..span.end.0 as usize])
    }

    fn find_callees(&self, record: RecordId) -> Callees {
        let excerpt = self.excerpt(record);
        let found = parse::again(&excerpt.text, self.grammar(), |program| {
            let mut search = CalleeSearch { excerpt: &excerpt, found: Callees::default() };
            search.visit_program(program);
            Ok(search.found)
        });
        found.unwrap_or_default()
    }

    fn excerpt(&self, record: RecordId) -> Excerpt {
        Excerpt::new(&self.source.text, &self.analysis, record)
    }

    fn grammar(&self) -> Grammar {
        if self.interface().is_some() { Grammar::Module } else { Grammar::Script }
    }
}

fn sole_function_body(program: &Program) -> Option<Span> {
    let [Statement::ExpressionStatement(statement)] = program.body.as_slice() else { return None };
    let Expression::FunctionExpression(function) = statement.expression.without_parentheses() else {
        return None;
    };
    function.body.as_ref().map(|body| body.span)
}

struct CalleeSearch<'e> {
    excerpt: &'e Excerpt,
    found: Callees,
}

impl<'a> Visit<'a> for CalleeSearch<'_> {
    fn enter_node(&mut self, node: AstKind<'a>) {
        let (offset, callee) = match node {
            AstKind::CallExpression(call) => (emit::call_offset(call), &call.callee),
            AstKind::NewExpression(new) => (new.span.start, &new.callee),
            _ => return,
        };
        let [call, start, end] =
            [offset, callee.span().start, callee.span().end].map(|at| self.excerpt.position(at));
        self.found.insert(call, start..end);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16(text: &str) -> Vec<u16> {
        text.encode_utf16().collect()
    }

    /// Analyses an eval that is called from the top level of `caller`.
    fn eval_in(caller: &Unit, text: &str) -> Unit {
        caller.direct_eval(caller.analysis.records[analysis::top_level()].scope, &utf16(text)).unwrap()
    }

    #[test]
    fn a_function_is_searched_for_callees_once() {
        let mut unit = Unit::script("a(); b.c()".into()).unwrap();
        assert_eq!(unit.callee_text(analysis::top_level(), Position(0)), Some("a"));
        // Another search would find no call in this.
        unit.source = Source::new("a  ; B.C  ".into());
        assert_eq!(unit.callee_text(analysis::top_level(), Position(7)), Some("B.C"));
    }

    #[test]
    fn an_eval_takes_no_memory_for_the_scopes_around_it() {
        let [small, large] = [1, 1_000].map(|count| {
            let variables: String = (0..count).map(|n| format!("let a{n};")).collect();
            Unit::indirect_eval(&utf16(&(variables + "eval(s)"))).unwrap()
        });
        assert!(large.bytes() > 1_000 * size_of::<crate::scope::Binding>());
        assert_eq!(eval_in(&large, "a0 = 1").bytes(), eval_in(&small, "a0 = 1").bytes());
    }

    #[test]
    fn evals_that_declare_nothing_do_not_lengthen_the_chain() {
        let unit =
            (0..100).fold(Unit::script("eval(s)".into()).unwrap(), |unit, _| eval_in(&unit, "eval(s)"));
        assert_eq!(unit.analysis.scopes.chain(unit.analysis.records[analysis::top_level()].scope).count(), 2);
    }

    #[test]
    fn a_long_chain_of_evals_is_freed_on_a_small_stack() {
        let test = || {
            let script = Unit::script("eval(s)".into()).unwrap();
            let first = std::rc::Rc::downgrade(&script.analysis.scopes);
            let last = (0..1_000).fold(script, |unit, _| eval_in(&unit, "let eval, arguments; eval()"));
            assert_eq!(first.strong_count(), 1);
            drop(last);
            assert_eq!(first.strong_count(), 0);
        };
        std::thread::Builder::new().stack_size(32 << 10).spawn(test).unwrap().join().unwrap();
    }
}
