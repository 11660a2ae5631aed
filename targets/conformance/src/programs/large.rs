//! Generated functions that are far larger than people write. The kit works out their results itself.

use std::fmt::Write;

use super::Rig;

const STATEMENTS: i32 = 50_000;
const VARIABLES: i32 = 2000;
/// Enough for `--eager` to reach the last tier, and to run what it compiles.
const CALLS: i32 = 12;
const NO_LIMITS: &str = "--set warp.largest=1000000 --set warp.largest_area=1000000000";

struct Large {
    name: &'static str,
    body: String,
    result: fn(i32) -> i32,
}

fn long() -> Large {
    let mut body = "var y = 1;\n".to_owned();
    (0..STATEMENTS / 2).for_each(|step| _ = writeln!(body, "x = (x + y) ^ {step};\ny = x >> 7;"));
    let result = |x: i32| {
        let step =
            |(x, y): (i32, i32), step: i32| (x.wrapping_add(y) ^ step, (x.wrapping_add(y) ^ step) >> 7);
        (0..STATEMENTS / 2).fold((x, 1), step).0
    };
    Large { name: "long", body: body + "return x;", result }
}

/// Each variable comes from the one before, and is read again only after the last is made.
fn wide() -> Large {
    let mut body = String::new();
    (0..VARIABLES).for_each(|index| _ = writeln!(body, "var v{index} = x = (x << 3) ^ (x >> 5) ^ {index};"));
    (0..VARIABLES).rev().for_each(|index| _ = writeln!(body, "x = (x << 1) ^ (x >> 9) ^ v{index};"));
    let result = |mut x: i32| {
        let next = |index: i32| {
            x = (x << 3) ^ (x >> 5) ^ index;
            x
        };
        let variables: Vec<_> = (0..VARIABLES).map(next).collect();
        variables.iter().rfold(x, |x, variable| (x << 1) ^ (x >> 9) ^ variable)
    };
    Large { name: "wide", body: body + "return x;", result }
}

/// By default such a function stays in baseline code. With Warp's limits lifted, Warp compiles it too.
pub(crate) fn large_functions(rig: &Rig) -> Result<usize, String> {
    let mut cases = 0;
    for Large { name, body, result } in [long(), wide()] {
        let source =
            format!("function {name}(x) {{\n{body}\n}}\nfor (var i = 0; i < {CALLS}; i++) print({name}(i));");
        let output: String = (0..CALLS).map(|x| format!("{}\n", result(x))).collect();
        for (limits, tier, warp) in [("", "baseline", "gave up on"), (NO_LIMITS, "warp", "compiled")] {
            let events = [format!("baseline compiled {name}"), format!("warp {warp} {name}")];
            rig.run((&format!("{name}.js"), &source), &format!("--eager {limits}"))?
                .expect(&output, &events)?;
            println!("        `{name}` is right when {tier} compiles it {limits}");
            cases += 1;
        }
    }
    Ok(cases)
}
