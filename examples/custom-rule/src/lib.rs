//! Teaches the `egg` pass one more rule: `x % 3600 % 60` is `x % 60`.

// ANCHOR: rule
use patas::Builder;
use patas::passes::egg::WrongRule;
use patas::passes::{Egg, rules};

/// The built-in pass with one rule more. A wrong rule would be refused here.
pub fn egg() -> Result<Egg, WrongRule> {
    Egg::default().with_rules(rules! {
        nested_remainder(a: i64, b: i64): (Rem (Rem x a) b) => (Rem x b) if a != 0 && b != 0 && a % b == 0;
    })
}

/// The standard engine, with that pass in the place of the built-in one.
pub fn builder() -> anyhow::Result<Builder> {
    Ok(Builder::standard().replace_pass("egg", egg()?)?)
}
// ANCHOR_END: rule
