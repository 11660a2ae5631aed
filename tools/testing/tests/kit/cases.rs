use patas::Builder;
use patas_testing::run_case;

const SUM: &str = "function f() {\n sum = int<add> 1, 2\n result = box<int32> sum\n return result\n}\n";

fn run(header: &str) -> Result<String, String> {
    run_case(&Builder::standard(), "case.mir", &format!("{header}\n{SUM}")).map_err(|error| error.to_string())
}

#[track_caller]
fn assert_fails(header: &str, message: &str) {
    let error = run(header).unwrap_err();
    assert!(error.contains(message), "{error}");
}

#[test]
fn the_last_pass_must_do_as_the_case_says() {
    assert!(run("; fires: fold").unwrap().contains("const<3>"));
    assert!(run("; leaves: fold, licm").unwrap().contains("const<3>"));
    assert_eq!(run("; leaves: licm").unwrap(), "; unchanged\n");
    assert_fails("; leaves: fold", "`fold` must leave this graph alone");
    assert_fails("; fires: fold, licm", "`licm` must change this graph");
}

#[test]
fn a_group_or_the_whole_pipeline_is_judged_as_one() {
    assert!(!run("; fires: fold+dce").unwrap().contains("const<1>"));
    assert!(!run("; fires: all").unwrap().contains("const<1>"));
    assert_fails("; leaves: fold+dce", "`fold+dce` must leave");
}

#[test]
fn a_wrong_header_is_explained() {
    assert_fails("; Adds two numbers.", "the first line must be");
    assert_fails("; fires:", "names no pass");
    assert_fails("; fires: flod", "there is no pass `flod`; the known ones are");
    assert_fails("; fires: fold\n; sett: inline.budget=1", "`sett`");
    assert_fails("; fires: fold\n; set: inline.budget", "NAME=VALUE");
    assert_fails("; fires: fold\n; set: inline.budgit=1", "inline.budget");
}

#[test]
fn a_parse_error_counts_lines_from_the_top_of_the_file() {
    assert_fails("; fires: fold\n; Prose.\nfunktion", "3:1");
}

#[test]
fn a_byte_order_mark_and_carriage_returns_change_nothing() {
    let text = format!("\u{feff}; fires: fold\n; set: inline.budget=1\n{SUM}").replace('\n', "\r\n");
    assert_eq!(run_case(&Builder::standard(), "case.mir", &text).unwrap(), run("; fires: fold").unwrap());
}

#[test]
fn source_in_an_unknown_language_is_refused() {
    let error = run_case(&Builder::standard(), "case.cobol", "* stages: mir\n* function: f\n").unwrap_err();
    assert!(error.to_string().contains("file extension `cobol`"), "{error}");
}
