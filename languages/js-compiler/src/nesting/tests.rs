//! The scan's bound, against the height of the tree that the parser builds.

use oxc_allocator::Allocator;
use oxc_ast::ast::{Expression, Statement};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::Parser;
use oxc_span::SourceType;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

/// Forms of statement. `S` stands for a statement and `E` for an expression. Any space may become a line end.
const STATEMENTS: &[&str] = &[
    "if ( a ) S",
    "if ( a ) L else S",
    "if ( a ) S else L",
    "if ( a ) L \\u0065lse S",
    "if ( E ) L",
    "do S while ( a ) ;",
    "do S while ( a )",
    "do L while ( E )",
    "while ( a ) S",
    "for ( a of b ) S",
    "with ( a ) S",
    "l : S",
    "{ L S }",
    "try { } catch ( e ) { S }",
    "switch ( a ) { case a , b : case c : S }",
    "a , E ;",
    "var a , b = E\n",
    "export function f ( ) { S }",
    "export default E ;",
    "@ a class A { m ( ) { S } }",
];
/// `L` stands for one of these, which nest nothing.
const LEAVES: &[&str] = &[
    ";",
    "{ }",
    "a ;",
    "a\n",
    "a++\n",
    "++a\n",
    "'a'\n",
    "a , a ;",
    "a < b , c ;",
    "debugger\n",
    "yield\n",
    "/'/ ;",
    "do ; while ( a )",
    "do yield\nwhile ( a ) ;",
    "while ( a ) ;",
    "export var x ;",
    "import x from 'y' ;",
    "export * as if from 'y' ;",
    "export { } from 'y'\n",
];
const EXPRESSIONS: &[&str] = &[
    "a = E",
    "a ? b : E",
    "a => E",
    "( E )",
    "[ a < b , E ]",
    "a = function ( ) { S }",
    "a = { case : a , if : E }",
    "a = { } in ( E )",
    "a = b != ( E )",
    "a = b++ / ( E )",
    "a = `${ E }`",
    "a = @ b class extends ( E ) { }",
    "a = class extends b , ( E ) { }",
    "a = import ( E )",
];

/// Nests a few forms in one another many times over, so that whatever the scan misses adds up.
fn program(random: &mut SmallRng) -> String {
    let mut few = |forms: &[&'static str]| [(); 2].map(|()| *forms.choose(random).unwrap());
    let (statements, leaves, expressions) = (few(STATEMENTS), few(LEAVES), few(EXPRESSIONS));
    let mut text = "S".to_owned();
    for _ in 0..60 {
        let (hole, forms) = if text.contains('S') { ('S', statements) } else { ('E', expressions) };
        text = text.replace(hole, forms.choose(random).unwrap());
    }
    let text = text.replace('S', ";").replace('E', "a").replace('L', leaves.choose(random).unwrap());
    let chance = *[0.0, 0.5, 1.0].choose(random).unwrap();
    let text: String =
        text.chars().map(|c| if c == ' ' && random.random_bool(chance) { '\n' } else { c }).collect();
    text.replace("\n=>", " =>")
}

#[derive(Default)]
struct Depth {
    now: u32,
    greatest: u32,
}

impl Depth {
    fn deeper(&mut self, walk: impl FnOnce(&mut Self)) {
        self.now += 1;
        self.greatest = self.greatest.max(self.now);
        walk(self);
        self.now -= 1;
    }
}

impl<'a> Visit<'a> for Depth {
    fn visit_statement(&mut self, statement: &Statement<'a>) {
        self.deeper(|this| walk::walk_statement(this, statement));
    }

    fn visit_expression(&mut self, expression: &Expression<'a>) {
        self.deeper(|this| walk::walk_expression(this, expression));
    }
}

#[test]
fn the_bound_is_no_lower_than_the_tree() {
    let (mut random, mut deep_trees) = (SmallRng::seed_from_u64(1), 0);
    for _ in 0..3_000 {
        let (text, allocator, mut depth) = (program(&mut random), Allocator::new(), Depth::default());
        depth.visit_program(&Parser::new(&allocator, &text, SourceType::script()).parse().program);
        let bound = super::height(&text, super::Grammar::Script, super::Estimate::Bound).unwrap();
        // The innermost statement may share its one token with its expression.
        assert!(depth.greatest <= bound + 1, "{} is above the bound {bound} in:\n{text}", depth.greatest);
        deep_trees += u32::from(depth.greatest >= 60);
    }
    assert!(deep_trees > 2_000, "only {deep_trees} programs parse");
}
