use crate::support::{assert_contains, script};

/// The cells of a function's row in `--stats`.
pub fn row<'a>(stats: &'a str, function: &str) -> Vec<&'a str> {
    let rows = stats.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    rows.into_iter().find(|cells| cells.get(5) == Some(&function)).unwrap_or_else(|| panic!("{stats}"))
}

#[test]
fn a_trace_comes_between_the_lines_that_were_printed_around_it() {
    let folder = script("print('before'); gc(); print('after')");
    let transcript = folder.transcript("run main.js --test-hooks --trace-gc");
    let starts: Vec<_> = transcript.lines().map(|line| line.split(':').next().unwrap()).collect();
    assert_eq!(starts, ["before", "[gc] major collection", "after"]);
    assert_eq!(folder.patas("run main.js --test-hooks --trace-gc").stdout, "before\nafter\n");
}

#[test]
fn each_trace_prints_only_its_own_events() {
    assert_eq!(script("gc()").patas("run main.js --test-hooks --trace-opt --trace-deopt").result(), "");
}

#[test]
fn the_cache_trace_follows_a_site_as_it_meets_more_shapes() {
    let folder =
        script("function get(o) { return o.x; }\nget({ x: 1 }); get({ x: 1 }); get({ y: 0, x: 1 });");
    let trace = folder.patas("run main.js --trace-ic").stderr_at(0);
    let lines = trace.lines().filter(|line| line.starts_with("[ic] GetProperty x in get (main.js:1:"));
    let states: Vec<_> = lines.map(|line| line.split(" is now ").nth(1).unwrap()).collect();
    assert!(states[0].starts_with("monomorphic") && states[1].starts_with("polymorphic"), "{trace}");
}

#[test]
fn gc_stress_collects_where_a_plain_run_does_not() {
    let folder = script("for (var i = 0; i < 1000; i++) var kept = { i: i };");
    assert_contains(&folder.patas("run main.js --stats").stderr_at(0), "Collections: 0\n");
    assert_contains(&folder.patas("run main.js --stats --gc-stress --verify").stderr_at(0), "  minor: ");
}

#[test]
fn statistics_count_every_call_and_rank_the_hottest_first() {
    let folder = script(
        "function cold() {}\nfunction hot() {}\ncold();\nfor (var i = 0; i < 9000; i++) hot(), hot();",
    );
    let stats = folder.patas("run main.js --stats --tiers interpreter").stderr_at(0);
    assert_eq!(row(&stats, "hot"), ["18000", "interpreter", "0", "0", "0", "hot", "(main.js:2:1)"]);
    assert_eq!(row(&stats, "cold")[0], "1");
    assert!(stats.find(" hot (") < stats.find(" cold ("), "{stats}");
}

#[test]
fn statistics_are_printed_for_a_program_that_fails() {
    let stats = script("gc(); throw 1").patas("run main.js --stats --test-hooks").stderr_at(1);
    assert_contains(&stats, "Collections: 1\n  major: 1 in ");
}
