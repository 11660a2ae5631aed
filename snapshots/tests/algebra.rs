//! `egg` on random loops that are dense with what its rules look for, and on one that is far too long.

use std::fmt::Write;

use patas::mir::Module;
use patas::passes::{Egg, Options, Pipeline};
use patas_testing::{Checker, Coverage, Error};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

const CONSTANTS: [i32; 14] = [0, 1, -1, 2, 3, 4, 8, 12, 24, 31, 33, 255, 0xffff, i32::MIN];
const OPS: [&str; 12] = [
    "add",
    "add",
    "add",
    "sub",
    "mul",
    "and",
    "or",
    "xor",
    "rem",
    "shift_left",
    "shift_right",
    "shift_right_unsigned",
];

struct Body {
    rng: SmallRng,
    text: String,
    ints: Vec<String>,
    lines: usize,
}

impl Body {
    fn line(&mut self, operation: String) -> String {
        self.lines += 1;
        writeln!(self.text, "    t{} = {operation}", self.lines).unwrap();
        format!("t{}", self.lines)
    }

    /// Mostly a recent value, so that expressions are deep and their parts meet again.
    fn value(&mut self) -> String {
        let reach = *[1, 2, 4, self.ints.len()].choose(&mut self.rng).unwrap();
        self.ints[self.ints.len() - 1 - self.rng.random_range(0..reach)].clone()
    }

    fn statement(&mut self) {
        let (x, y) = (self.value(), self.value());
        let constant = *CONSTANTS.choose(&mut self.rng).unwrap();
        let op = *OPS.choose(&mut self.rng).unwrap();
        let operation = match self.rng.random_range(0..20) {
            0 => {
                let sum = self.line(format!("int<add, overflow> {x}, {y}   exit({x})"));
                format!("int<or> {sum}, 0")
            }
            1 => format!("assume<int32> {x}"),
            2 => {
                let high = self.line(format!("int<shift_left> {x}, {constant}"));
                let low =
                    self.line(format!("int<shift_right_unsigned> {x}, {}", 32i32.wrapping_sub(constant)));
                format!("int<{op}> {high}, {low}")
            }
            3 => {
                let rest = self.line(format!("int<rem> {x}, {constant}"));
                let condition = *["equal", "not_equal"].choose(&mut self.rng).unwrap();
                let wanted = self.rng.random_range(0..2);
                let holds = self.line(format!("compare_int<{condition}> {rest}, {wanted}"));
                format!("select {holds}, {x}, {y}")
            }
            4 => {
                let wide = self.line(format!("int32_to_float {x}"));
                let (op, by) = *[("mul", 0.25), ("div", 7.0), ("div", 2.5)].choose(&mut self.rng).unwrap();
                let quotient = self.line(format!("float<{op}> {wide}, {by:?}"));
                let whole = self.line(format!("float_unary<floor> {quotient}"));
                format!("float_to_int32<negative_zero> {whole}   exit({quotient}, {y})")
            }
            5..11 => format!("int<{op}> {x}, {constant}"),
            _ => format!("int<{op}> {x}, {y}"),
        };
        let result = self.line(operation);
        self.ints.push(result);
    }
}

fn random_loop(seed: u64, statements: usize) -> Result<Module, Error> {
    let ints = ["a", "b", "i", "p", "q"].map(String::from).to_vec();
    let mut body = Body { rng: SmallRng::seed_from_u64(seed), text: String::new(), ints, lines: 0 };
    (0..statements).for_each(|_| body.statement());
    let (p, q) = (body.value(), body.value());
    Ok(Module::parse(&format!(
        "function f(a: int32, b: int32) {{
            jump head(0, a, b)
        head(i: int32, p: int32, q: int32):
            {}
            next = int<add> i, 1
            more = compare_int<less> next, 3
            branch more, head(next, {p}, {q}), done
        done:
            both = int<xor> {p}, {q}
            result = box<int32> both
            return result
        }}",
        body.text
    ))?)
}

#[test]
fn random_loops_keep_their_meaning() -> Result<(), Error> {
    const LOOPS: usize = 400;
    let mut coverage = Coverage::default();
    for seed in 0..LOOPS {
        // Dead nodes count as uses, so the pass has other choices with them and without.
        let passes = ["egg", "dce,egg,egg", "fold,dce,egg,truncate,dce"][seed % 3];
        coverage += Checker { seeds: 0..12 }.module(passes, random_loop(seed as u64, 4 + seed % 30)?)?;
    }
    assert!(coverage.changed > LOOPS / 2 && coverage.returns > LOOPS, "{coverage:?}");
    Ok(())
}

#[test]
fn a_huge_loop_spends_the_budget_and_gives_the_same_each_time() -> Result<(), Error> {
    let original = random_loop(0, 4000)?;
    let mut egg = Egg::default();
    egg.limits.budget = 3000;
    let run = || {
        let (mut module, options) =
            (original.clone(), Options { verify: true, remarks: true, ..Options::default() });
        let report = Pipeline::new().then(egg.clone()).run(&mut module, options).unwrap();
        (module.to_string(), report.remarks)
    };
    let (text, remarks) = run();
    assert!(remarks.iter().any(|remark| remark.text.contains("rewritten")));
    assert_eq!(remarks.iter().filter(|remark| remark.text == "the budget is spent").count(), 1);
    assert_eq!(run(), (text, remarks));
    Ok(())
}
