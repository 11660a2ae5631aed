use anyhow::{Context, Result, ensure};
use exercises::given::toy::Toy;
use patas::Value;
use patas::bytecode::Assembler;

use crate::support::{TIERS, ToyFunction};

/// `a`, `b`, and their greatest common divisor.
const CASES: [[i32; 3]; 7] = [
    [12, 18, 6],
    [18, 12, 6],
    [7, 0, 7],
    [0, 7, 7],
    [17, 5, 1],
    [1071, 462, 21],
    [1_836_311_903, 1_134_903_170, 1],
];

pub fn check(gcd: fn(&mut Assembler)) -> Result<()> {
    for tier in TIERS {
        let mut function = ToyFunction::new(&Toy::WITHOUT_STUBS, tier, 2, gcd)?;
        for [a, b, expected] in CASES.repeat(20) {
            let call = format!("gcd({a}, {b}) in {tier}");
            let yours = function.call(&[a, b].map(Value::int32)).with_context(|| format!("{call} threw"))?;
            ensure!(
                yours.as_number() == Some(expected.into()),
                "{call}\nexpected {expected}\nyours    {yours:?}\n\n{}",
                function.listing
            );
        }
        function.expect_its_tier()?;
    }
    Ok(())
}
