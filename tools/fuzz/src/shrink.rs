//! Makes a program smaller for as long as it still fails: first by its tree, and then by its lines.

use crate::generate::Tree;
use crate::grammar::Grammar;

/// From the root: a hole, and an index in what fills it.
type Path = Vec<(usize, usize)>;

/// The smallest text that was found for which `fails` holds.
pub(crate) fn shrink(grammar: &Grammar, tree: Tree, fails: &mut dyn FnMut(&str) -> bool) -> String {
    let mut shrinker = Shrinker { grammar, length: grammar.text(&tree).len(), tree, fails };
    loop {
        let before = shrinker.length;
        shrinker.visit(&mut Path::new());
        if shrinker.length == before {
            break;
        }
    }
    let text = grammar.text(&shrinker.tree);
    let lines = minimise(text.split_inclusive('\n').collect(), LONGEST_RUN, |lines| fails(&lines.concat()));
    lines.concat()
}

/// The most neighbouring lines that are taken out together.
const LONGEST_RUN: usize = 4;

/// Takes out runs of up to `longest` items, wherever what is left still `fails`.
pub(crate) fn minimise<T: Clone>(
    mut items: Vec<T>,
    longest: usize,
    mut fails: impl FnMut(&[T]) -> bool,
) -> Vec<T> {
    loop {
        let before = items.len();
        for run in 1..=longest {
            // What comes later uses what comes earlier, so it must go first.
            for start in (0..items.len()).rev() {
                let rest = items.get(start + run..).map(|after| [&items[..start], after].concat());
                items = rest.filter(|rest| fails(rest)).unwrap_or(items);
            }
        }
        if items.len() == before {
            return items;
        }
    }
}

struct Shrinker<'a> {
    grammar: &'a Grammar,
    tree: Tree,
    /// Of its text. Each step makes this less, so shrinking ends.
    length: usize,
    fails: &'a mut dyn FnMut(&str) -> bool,
}

fn at<'a>(tree: &'a mut Tree, path: &Path) -> &'a mut Tree {
    path.iter().fold(tree, |tree, &(hole, index)| &mut tree.children[hole][index])
}

/// The outermost trees within `tree` that could stand in its place.
fn stand_ins(tree: &Tree) -> Vec<Tree> {
    let (mut found, mut waiting) = (Vec::new(), vec![tree]);
    while let Some(next) = waiting.pop() {
        for child in next.children.iter().flatten() {
            if child.symbol == tree.symbol { found.push(child.clone()) } else { waiting.push(child) }
        }
    }
    found
}

impl Shrinker<'_> {
    /// Large parts go first, so that little time is spent within what will go anyway.
    fn visit(&mut self, path: &mut Path) {
        let simplest = self.grammar.simplest(at(&mut self.tree, path).symbol);
        self.try_edit(path, |tree| *tree = simplest);
        while stand_ins(at(&mut self.tree, path))
            .into_iter()
            .any(|inner| self.try_edit(path, |tree| *tree = inner))
        {}

        let grammar = self.grammar;
        let holes = &grammar.rule_of(at(&mut self.tree, path)).holes;
        for hole in (0..holes.len()).rev().filter(|&hole| holes[hole].count.is_some()) {
            for index in (0..at(&mut self.tree, path).children[hole].len()).rev() {
                self.try_edit(path, |tree| drop(tree.children[hole].remove(index)));
            }
        }
        for hole in (0..holes.len()).rev() {
            for index in (0..at(&mut self.tree, path).children[hole].len()).rev() {
                path.push((hole, index));
                self.visit(path);
                path.pop();
            }
        }
    }

    /// Keeps the edit if it leaves a shorter program that fails.
    fn try_edit(&mut self, path: &Path, edit: impl FnOnce(&mut Tree)) -> bool {
        let mut edited = self.tree.clone();
        edit(at(&mut edited, path));
        let text = self.grammar.text(&edited);
        let is_better = text.len() < self.length && (self.fails)(&text);
        if is_better {
            (self.tree, self.length) = (edited, text.len());
        }
        is_better
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    #[test]
    fn only_what_the_failure_needs_is_left() {
        let text = "a:\n  | start\n  > <line*5..9>\nline = do <e~9>;\ne = 0  bad  (<e> + <e>)  -<e>";
        let grammar = Grammar::parse("x", text).unwrap();
        let trees = (0..40).map(|seed| grammar.tree(&mut Rng::with_seed(seed)));
        let failing: Vec<_> = trees.filter(|tree| grammar.text(tree).contains("-bad")).collect();
        assert!(!failing.is_empty());
        for tree in failing {
            assert_eq!(shrink(&grammar, tree, &mut |text| text.contains("-bad")), "do -bad;\n");
        }
    }

    #[test]
    fn neighbours_that_can_only_go_together_do() {
        let is_balanced = |items: &[char]| items.contains(&'(') == items.contains(&')');
        assert_eq!(
            minimise("a(b)x".chars().collect(), 2, |items| is_balanced(items) && items.contains(&'x')),
            ['x']
        );
    }
}
