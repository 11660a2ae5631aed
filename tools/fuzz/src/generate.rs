//! From a grammar and a seed to a tree, and from that to text.
//!
//! Each program gets weights of its own, in which many rules are left out and a few are favoured. So one program
//! hammers on a handful of features and variables, which then meet far more often than an even mix would let them.

use fastrand::Rng;

use crate::grammar::{Conditions, Grammar, Hole, Piece, Rule, SymbolId};

/// The room that a program's first symbol has.
const START_SIZE: u32 = 100;
/// Holes that set their own size can lead round in a circle, so below this depth only first rules are taken.
const MAX_DEPTH: u32 = 100;
/// Holes with sizes of their own may multiply without end. After this many rules, there is room for no more.
const MOST_RULES: u32 = 12_000;
const FAVOUR: u32 = 6;

/// One use of a rule.
#[derive(Clone)]
pub(crate) struct Tree {
    pub symbol: SymbolId,
    rule: usize,
    /// What fills each of the rule's holes: one tree, or any number for a list.
    pub children: Vec<Vec<Tree>>,
}

impl Grammar {
    /// The same seed always gives the same program.
    pub fn program(&self, seed: u64) -> String {
        self.text(&self.tree(&mut Rng::with_seed(seed)))
    }

    pub(crate) fn tree(&self, random: &mut Rng) -> Tree {
        let kept_in_ten = random.u32(3..=10);
        let mut weigh = |rule: &Rule| match random.u32(..10) {
            0 => rule.weight * FAVOUR,
            draw => rule.weight * u32::from(draw < kept_in_ten),
        };
        let weights =
            self.symbols().iter().map(|symbol| symbol.rules.iter().map(&mut weigh).collect()).collect();
        Generator { grammar: self, random, weights, rules: 0 }.expand(
            Self::START,
            START_SIZE,
            Conditions::default(),
            0,
        )
    }

    /// By first rules alone, and with empty lists.
    pub(crate) fn simplest(&self, symbol: SymbolId) -> Tree {
        let fill =
            |hole: &Hole| hole.count.is_none().then(|| self.simplest(hole.symbol)).into_iter().collect();
        Tree { symbol, rule: 0, children: self.symbol(symbol).rules[0].holes.iter().map(fill).collect() }
    }

    pub(crate) fn rule_of(&self, tree: &Tree) -> &Rule {
        &self.symbol(tree.symbol).rules[tree.rule]
    }

    /// Blank lines are left out, and lines are indented by the braces that are open.
    pub(crate) fn text(&self, tree: &Tree) -> String {
        let (mut raw, mut text, mut depth) = (String::new(), String::new(), 0usize);
        self.write(tree, &mut raw);
        for line in raw.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let indent = "  ".repeat(depth.saturating_sub(line.starts_with('}').into()));
            text.extend([&indent, line, "\n"]);
            depth = (depth + line.matches('{').count()).saturating_sub(line.matches('}').count());
        }
        text
    }

    fn write(&self, tree: &Tree, text: &mut String) {
        let rule = self.rule_of(tree);
        for piece in &rule.pieces {
            match *piece {
                Piece::Text(ref own) => text.push_str(own),
                Piece::Hole(index) => tree.children[index].iter().for_each(|child| {
                    self.write(child, text);
                    text.extend(rule.holes[index].count.is_some().then_some('\n'));
                }),
            }
        }
    }

    /// Whether the symbol is only a choice of words, which takes no room.
    fn is_flat(&self, symbol: SymbolId) -> bool {
        self.symbol(symbol).rules.iter().all(|rule| rule.holes.is_empty())
    }
}

struct Generator<'a> {
    grammar: &'a Grammar,
    random: &'a mut Rng,
    /// By symbol and rule.
    weights: Vec<Vec<u32>>,
    /// How many have been taken.
    rules: u32,
}

impl Generator<'_> {
    fn expand(&mut self, symbol: SymbolId, size: u32, conditions: Conditions, depth: u32) -> Tree {
        let grammar = self.grammar;
        self.rules += 1;
        let has_room = size > 0 && depth < MAX_DEPTH && self.rules < MOST_RULES || grammar.is_flat(symbol);
        let rule = if has_room { self.choose(symbol, conditions) } else { 0 };
        let holes = &grammar.symbol(symbol).rules[rule].holes;
        let counted: Vec<_> = holes
            .iter()
            .map(|hole| (hole, hole.count.clone().map_or(1, |counts| self.random.u32(counts))))
            .collect();
        let sharers = counted.iter().filter(|(hole, _)| hole.size.is_none() && !grammar.is_flat(hole.symbol));
        // Shares add up to a little more than the whole, since few are used in full.
        let share =
            size.saturating_sub(1) * 3 / (2 * sharers.map(|(_, count)| count).sum::<u32>().max(1) + 1);
        let fill = |(hole, count): (&Hole, u32)| {
            let (size, conditions) = (hole.size.unwrap_or(share), conditions.inside(hole));
            (0..count).map(|_| self.expand(hole.symbol, size, conditions, depth + 1)).collect()
        };
        Tree { symbol, rule, children: counted.into_iter().map(fill).collect() }
    }

    fn choose(&mut self, symbol: SymbolId, conditions: Conditions) -> usize {
        let rules = self.grammar.symbol(symbol).rules.iter().zip(&self.weights[symbol.0]);
        let weights = rules.map(|(rule, weight)| weight * u32::from(conditions.include(rule.needs)));
        let (draw, mut so_far) = (self.random.u32(..weights.clone().sum::<u32>().max(1)), 0);
        let mut totals = weights.map(|weight| {
            so_far += weight;
            so_far
        });
        totals.position(|total| draw < total).unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn programs(text: &str) -> Vec<String> {
        let grammar = Grammar::parse("x", text).unwrap();
        (0..300)
            .map(|seed| grammar.program(seed).trim_end().to_owned())
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    #[test]
    fn tagged_holes_are_filled_alike() {
        assert_eq!(programs("a = <b@1><b@1><b>\nb = x  y"), ["xxx", "xxy", "yyx", "yyy"]);
    }

    #[test]
    fn a_rule_is_taken_only_under_its_conditions() {
        let text = "a = <b> <b+loop> <c+loop>\nc = <b-loop>\nb:\n  | x\n  loop | break";
        assert_eq!(programs(text), ["x break x", "x x x"]);
    }

    #[test]
    fn a_size_bounds_nesting_and_a_list_has_a_line_for_each_item() {
        assert_eq!(programs("a = <b~2>\nb = x  (<b>)"), ["((x))", "(x)", "x"]);
        assert_eq!(
            programs("a:\n  | {\n  > <b*0..2>\n  > }\nb = x"),
            ["{\n  x\n  x\n}", "{\n  x\n}", "{\n}"]
        );
    }

    #[test]
    fn holes_that_multiply_come_to_an_end() {
        let grammar = Grammar::parse("x", "a:\n  | x\n 99 | <a~1><a~1><a~1>").unwrap();
        assert!((0..9).all(|seed| grammar.program(seed).len() < 2 * MOST_RULES as usize));
    }

    #[test]
    fn the_built_in_grammars_give_programs_of_a_fit_size() {
        for grammar in [Grammar::javascript(), Grammar::lox()] {
            assert!((0..50).all(|seed| (500..200_000).contains(&grammar.program(seed).len())));
        }
    }
}
