//! Pebble gives the same results and errors in every tier.

use std::sync::mpsc;

use custom_language::Pebble;
use patas::{Builder, Event, Source};

/// The program's result or error, and what each tier compiled.
fn run(tiers: &[&str], text: &str) -> (String, Vec<String>) {
    let mut builder = Builder::standard().only_tiers(tiers).unwrap();
    (builder.options.main_thread, builder.options.verify) = (true, true);
    let (mut engine, (sender, compiled)) = (builder.build(&Pebble).unwrap(), mpsc::channel());
    engine.listen(move |event| {
        if let Event::Compiled { tier, function, .. } = event {
            sender.send(format!("{tier} {}", function.name())).unwrap();
        }
    });
    let result = engine.evaluate(Source::new("test", text)).unwrap_or_else(|report| report.message);
    (result, compiled.try_iter().collect())
}

#[test]
fn hot_code_reaches_each_tier_and_gives_the_same_results() {
    let warm_up = "fn f(x) { calls = calls + 1; return floor (x * 3) / 2 + x; }
        global calls = 0; while calls < 3000 { f(calls); }";
    let overflow = "integer overflow in 1000000000 * 3";
    let tiers = ["interpreter", "baseline", "warp"];
    for (argument, expected) in [("7", "17"), ("7.0", "17.0"), ("-0.5", "-1.5"), ("1000000000", overflow)] {
        for (index, top) in tiers.iter().enumerate() {
            let (result, compiled) = run(&tiers[..=index], &format!("{warm_up} return f({argument});"));
            assert_eq!(result, expected);
            assert_eq!(compiled.contains(&format!("{top} f")), index > 0);
        }
    }
}

#[test]
fn errors_name_their_cause() {
    let error = |text: &str| run(&["interpreter"], text).0;
    assert_eq!(error("1 % 0;"), "division by zero in 1 % 0");
    assert_eq!(error("x = 1;"), "`x` is not defined");
    assert_eq!(error("if 1 { return 2;"), "expected `}`, found the end");
    assert_eq!(error(&"(".repeat(9999)), "code may be nested at most 100 deep");
}
