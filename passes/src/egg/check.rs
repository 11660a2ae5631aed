//! Tries to refute a rule, by running both of its sides in the reference evaluator.
//!
//! First the rule must make sense: each name has one type, and both sides have the same. Then come two rounds of
//! choices. The outer one looks for constants that meet the condition. For each of those, the inner one tries the
//! other names on edge values, and on values near those constants. The choices are the same on every run.

use fastrand::Rng;
use patas_mir::{Constant, Type};

use super::edges::{Pool, tuples};
use super::rule::Name;
use super::{Bindings, Facts, Ready, Rule, Term};

/// How many choices of constants are offered to the condition, and how many that meet it are enough.
const CANDIDATES: usize = 50_000;
const CHOICES: usize = 600;
/// How often both sides are run, shared among the choices.
const TRIALS: usize = 100_000;

/// Why a rule is refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WrongRule {
    /// The `rule` makes no sense as written, for the reason `why`.
    #[expect(missing_docs, reason = "the variant explains its fields")]
    #[error("the rule `{rule}` is malformed: {why}")]
    Malformed { rule: &'static str, why: String },
    /// The two sides of `rule` differ on `example`.
    #[expect(missing_docs, reason = "the variant explains its fields")]
    #[error("the rule `{rule}` is wrong: {example}")]
    Refuted { rule: &'static str, example: CounterExample },
    /// No constants that were tried met the condition of `rule`, so nothing is known of it.
    #[expect(missing_docs, reason = "the variant explains its fields")]
    #[error("the rule `{rule}` cannot be checked: no constants were found that meet its condition")]
    NeverApplies { rule: &'static str },
}

/// Values for a rule's names on which its sides differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CounterExample {
    /// What each of the rule's names stood for.
    pub values: Vec<(Name, Constant)>,
    /// `None` if the left side exits.
    pub left: Option<Constant>,
    /// What the right side gave instead.
    pub right: Constant,
}

impl std::fmt::Display for CounterExample {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for (index, (name, value)) in self.values.iter().enumerate() {
            write!(f, "{}{name} = {value}, ", if index == 0 { "with " } else { "" })?;
        }
        match self.left {
            Some(left) => write!(f, "the left side gives {left} and the right gives {}", self.right),
            None => write!(f, "the left side exits and the right gives {}", self.right),
        }
    }
}

impl Rule {
    /// Looks for values on which the rule's sides differ. It takes some milliseconds.
    pub fn check(&self) -> Result<(), WrongRule> {
        let malformed = |why| WrongRule::Malformed { rule: self.name, why };
        let bare = || malformed("its left side must be an operation".to_owned());
        let ty = self.operator().ok_or_else(bare)?.ty();
        let names = self.typed_names(ty).map_err(malformed)?;
        let (constants, variables): (Vec<_>, Vec<_>) =
            names.into_iter().partition(|&(name, _)| self.constant_type(name).is_some());
        let mut rng = Rng::with_seed(0);
        let choices = self.choose_constants(&constants, &variables, &mut rng);
        let trials = TRIALS.checked_div(choices.len()).ok_or(WrongRule::NeverApplies { rule: self.name })?;

        let plain_pools = self.pools(&variables);
        for mut bindings in choices {
            let mut numbers: Vec<_> = bindings.0.iter().filter_map(|(_, facts)| facts.constant).collect();
            for side in [&self.left, &self.right] {
                compute_constants(side, ty, &bindings, &mut numbers).map_err(malformed)?;
            }
            let mut pools = plain_pools.clone();
            for pool in &mut pools {
                numbers.iter().copied().filter_map(as_double).for_each(|number| pool.add_near(number));
            }
            for values in tuples(&pools, trials * 3 / 4, rng.fork()).take(trials) {
                for ((_, facts), value) in bindings.0[constants.len()..].iter_mut().zip(values) {
                    facts.constant = Some(value);
                }
                self.compare_sides(&bindings)?;
            }
        }
        Ok(())
    }

    /// The names on the left, each with the type that its operators give it.
    fn typed_names(&self, ty: Type) -> Result<Vec<(Name, Type)>, String> {
        let mut names = Vec::new();
        infer_types(&self.left, ty, &mut names)?;
        let on_the_left = names.len();
        infer_types(&self.right, ty, &mut names)?;
        if let Some((name, _)) = names.get(on_the_left) {
            return Err(format!("`{name}` is not on its left side"));
        }
        for &(name, declared) in self.declared {
            match (names.iter().find(|(used, _)| *used == name), declared) {
                (None, _) => return Err(format!("`{name}` is not on its left side")),
                (Some(&(_, used)), Some(declared)) => expect(name, declared, used)?,
                (Some(_), None) => {}
            }
        }
        if can_exit(&self.right) {
            return Err("its right side could exit".to_owned());
        }
        Ok(names)
    }

    /// Edge values for each name, with those near the numbers that the rule's text mentions.
    fn pools(&self, names: &[(Name, Type)]) -> Vec<Pool> {
        let pool = |&(_, ty): &(Name, Type)| {
            let mut pool = Pool::new(ty);
            numbers_in(self.text).for_each(|number| pool.add_near(number));
            pool
        };
        names.iter().map(pool).collect()
    }

    /// Bindings that meet the condition. The constants come first, and the variables have no values yet.
    fn choose_constants(
        &self,
        constants: &[(Name, Type)],
        variables: &[(Name, Type)],
        rng: &mut Rng,
    ) -> Vec<Bindings> {
        let pools = self.pools(constants);
        let candidates = tuples(&pools, CHOICES, rng.fork()).take(CANDIDATES).map(|values| {
            let known = constants.iter().zip(values).map(|(&(name, _), value)| (name, Facts::of(value)));
            let unknown = variables
                .iter()
                .map(|&(name, _)| (name, Facts { constant: None, ready: Ready(rng.u32(..3)) }));
            Bindings(known.chain(unknown).collect())
        });
        // With no constants, one choice will do, and its variables get all the trials.
        candidates.filter(self.condition).take(if constants.is_empty() { 1 } else { CHOICES }).collect()
    }

    fn compare_sides(&self, bindings: &Bindings) -> Result<(), WrongRule> {
        let left = evaluate(&self.left, bindings);
        let right = evaluate(&self.right, bindings).expect("the right side cannot exit");
        let is_nan = |value| as_double(value).is_some_and(f64::is_nan);
        if left.is_some_and(|left| left == right || (is_nan(left) && is_nan(right))) {
            return Ok(());
        }
        let values = bindings.0.iter().filter_map(|&(name, facts)| Some((name, facts.constant?))).collect();
        Err(WrongRule::Refuted { rule: self.name, example: CounterExample { values, left, right } })
    }
}

fn expect(what: impl std::fmt::Display, found: Type, wanted: Type) -> Result<(), String> {
    if found == wanted { Ok(()) } else { Err(format!("`{what}` is {found} where {wanted} is needed")) }
}

fn infer_types(term: &Term, wanted: Type, names: &mut Vec<(Name, Type)>) -> Result<(), String> {
    match *term {
        Term::Name(name) => match names.iter().find(|(known, _)| *known == name) {
            Some(&(_, found)) => expect(name, found, wanted)?,
            None => names.push((name, wanted)),
        },
        Term::Computed(_) => {}
        Term::Apply(operator, operands) => {
            expect(format_args!("{operator:?}"), operator.ty(), wanted)?;
            let types = operator.operand_types();
            if types.len() != operands.len() {
                return Err(format!("the number of operands of `{operator:?}` must be {}", types.len()));
            }
            operands.iter().zip(types).try_for_each(|(operand, ty)| infer_types(operand, ty, names))?;
        }
    }
    Ok(())
}

fn can_exit(term: &Term) -> bool {
    matches!(term, Term::Apply(operator, operands) if operator.op().can_exit() || operands.iter().any(can_exit))
}

/// Collects the constants that the term computes. Only now can their types be seen.
fn compute_constants(
    term: &Term,
    wanted: Type,
    bindings: &Bindings,
    found: &mut Vec<Constant>,
) -> Result<(), String> {
    match *term {
        Term::Name(_) => Ok(()),
        Term::Computed(compute) => {
            let constant = compute(bindings);
            found.push(constant);
            expect(constant, constant.ty(), wanted)
        }
        Term::Apply(operator, operands) => (operands.iter().zip(operator.operand_types()))
            .try_for_each(|(operand, ty)| compute_constants(operand, ty, bindings, found)),
    }
}

fn evaluate(term: &Term, bindings: &Bindings) -> Option<Constant> {
    match *term {
        Term::Name(name) => bindings.facts(name)?.constant,
        Term::Computed(compute) => Some(compute(bindings)),
        Term::Apply(operator, operands) => {
            operator.evaluate(operands.iter().map(|it| evaluate(it, bindings)))
        }
    }
}

fn as_double(constant: Constant) -> Option<f64> {
    match constant {
        Constant::Int32(int) => Some(int.into()),
        Constant::Float64(bits) => Some(f64::from_bits(bits)),
        _ => None,
    }
}

/// The numeric literals in a piece of Rust.
fn numbers_in(code: &str) -> impl Iterator<Item = f64> {
    let words = code.split(|it: char| !it.is_alphanumeric() && it != '_' && it != '.');
    let words = words.flat_map(|word| word.split(".."));
    words.filter(|word| word.starts_with(|it: char| it.is_ascii_digit())).filter_map(|word| {
        let word = word.replace('_', "");
        match word.strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16).ok().map(f64::from),
            None => word.parse().ok(),
        }
    })
}
