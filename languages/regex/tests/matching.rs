//! What patterns match, what is refused, and how a search stops.

use std::ops::ControlFlow;

use patas::vm::StandaloneCode;
use patas_regex::{
    Flags, MAX_NESTING, MAX_PATTERN_LENGTH, MachineCode, Matcher, PatternError, Regex, Stop, Unit, Width,
};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

fn units(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

fn compile(pattern: &str, flags: &str) -> Result<Regex, PatternError> {
    Regex::new(&units(pattern), flags.parse()?)
}

/// The pattern twice: to be interpreted, and with machine code for both widths.
fn in_both_forms(pattern: &str, flags: &str) -> [Regex; 2] {
    thread_local! {
        static ENGINE: std::cell::RefCell<patas::Engine> = patas::Builder::standard().build(&patas::lox::Lox).unwrap().into();
    }
    let forms = [(); 2].map(|()| compile(pattern, flags).unwrap());
    for width in [Width::Latin1, Width::Utf16] {
        let generate = |module: &_| {
            // SAFETY: no value is held.
            let code = ENGINE
                .with_borrow_mut(|it| unsafe { it.vm() }.bridge().unwrap().compile_standalone(module, true));
            let StandaloneCode { range, memory } =
                code.unwrap_or_else(|why| panic!("/{pattern}/{flags}: {why}"));
            Some(MachineCode { entry: range.start as usize, bytes: 0, memory })
        };
        // SAFETY: the bridge compiles for this machine.
        unsafe { forms[1].compile(width, generate) };
        let is_too_large = pattern.contains("RGI_Emoji}");
        assert_eq!(forms.each_ref().map(|it| it.is_compiled(width)), [false, !is_too_large], "{pattern}");
    }
    forms
}

fn as_latin1(text: &str) -> Option<Vec<u8>> {
    text.chars().map(|it| u8::try_from(it).ok()).collect()
}

/// The groups of the first match joined by `|`, with `-` for one that took no part.
fn find<U: Unit>(regex: &Regex, input: &[U], start: usize) -> Option<String> {
    let mut matcher = Matcher::default();
    let captures = matcher.find(regex, input, start, &mut || ControlFlow::Continue(())).unwrap()?;
    let text = |units: &[U]| String::from_utf16_lossy(&units.iter().map(|&u| u.into()).collect::<Vec<_>>());
    let groups = captures.groups().map(|group| group.map_or("-".into(), |range| text(&input[range])));
    Some(groups.collect::<Vec<_>>().join("|"))
}

/// Runs each case on UTF-16 input, and on Latin-1 input if it has that form.
fn check(flags: &str, cases: &[(&str, &str, Option<&str>)]) {
    for &(pattern, input, expected) in cases {
        for regex in in_both_forms(pattern, flags) {
            let case =
                format!("/{pattern}/{flags} on {input:?}, compiled: {}", regex.is_compiled(Width::Utf16));
            assert_eq!(find(&regex, &units(input), 0).as_deref(), expected, "{case}");
            if let Some(latin1) = as_latin1(input) {
                assert_eq!(find(&regex, &latin1, 0).as_deref(), expected, "{case}, as Latin-1");
            }
        }
    }
}

#[test]
fn alternatives_are_tried_in_order() {
    check(
        "",
        &[
            ("", "x", Some("")),
            ("to|top", "stop", Some("to")),
            ("(to|top)s", "tops", Some("tops|top")),
            ("(x)|(y)", "y", Some("y|-|y")),
            ("(|x)y", "xy", Some("xy|x")),
            ("x|y", "z", None),
        ],
    );
}

#[test]
fn quantifiers_give_back_and_take_more() {
    check(
        "",
        &[
            (r"(\d+)(\d\d)", "12345", Some("12345|123|45")),
            (r"(\d+?)(\d\d)$", "12345", Some("12345|123|45")),
            ("x{2,3}", "xxxx", Some("xxx")),
            ("x{2,3}?", "xxxx", Some("xx")),
            ("^x{1,2}?y", "xxxy", None),
            ("(?:xy){2,3}", "xyxyxyxy", Some("xyxyxy")),
            ("(?:xy)+?z", "xyxyz", Some("xyxyz")),
            ("(?:xy)*?z", "xyxyz", Some("xyxyz")),
            ("(xy)??x", "xyx", Some("x|-")),
            ("(?:(?:xy){2}z){2}", "xyxyzxyxyz", Some("xyxyzxyxyz")),
            ("(x){0}y", "xy", Some("y|-")),
            ("x{99999999999}", "xx", None),
        ],
    );
}

#[test]
fn a_round_forgets_the_last_and_must_consume() {
    check(
        "",
        &[
            ("(?:(x)|(y))+", "xy", Some("xy|-|y")),
            ("(x*)*", "y", Some("|-")),
            ("(x*)+", "y", Some("|")),
            ("(x*)?", "y", Some("|-")),
            ("(x?){3}y", "xy", Some("xy|")),
        ],
    );
}

#[test]
fn lookarounds_are_atomic() {
    check(
        "",
        &[
            (r"(?=(x+))\1y", "xxy", Some("xxy|xx")),
            (r"^(?=(x+))\1x", "xxx", None),
            (r"(?!(x)y)\w", "xz", Some("x|-")),
            (r"(?!(x)y)\w", "xy", Some("y|-")),
            (r"(?:(?=(x))y|x)", "x", Some("x|-")),
            (r"(?<=(\d+)(\d+))$", "1053", Some("|1|053")),
            (r"(?<!\$)\b\d+", "$12 34", Some("34")),
            (r"(?<=\1(x))y", "xy xxy", Some("y|x")),
        ],
    );
}

#[test]
fn a_reference_to_an_open_or_unset_group_is_empty() {
    check("", &[(r"\1(x)", "x", Some("x|x")), (r"(x\1)", "xx", Some("x|x")), (r"(xy)\1", "xyx", None)]);
}

#[test]
fn flags_change_the_meaning() {
    check("", &[("^y$", "x\ny\nz", None), ("x.y", "x\u{2028}y", None)]);
    check("m", &[("^y$", "x\ny\rz", Some("y"))]);
    check("s", &[("x.y", "x\ny", Some("x\ny"))]);
    check(
        "i",
        &[
            ("[x-z]+", "XyZ", Some("XyZ")),
            ("[^x]", "X", None),
            (r"(é)\1", "éÉ", Some("éÉ|é")),
            ("ÿ", "Ÿ", Some("Ÿ")),
            ("σ+", "Σσς", Some("Σσς")),
            ("s", "\u{17f}", None),
            ("\u{212a}", "k", None),
            ("ß", "SS", None),
        ],
    );
    let sticky = compile("y", "y").unwrap();
    assert_eq!([0, 1, 3].map(|start| find(&sticky, b"xy", start).is_some()), [false, true, false]);
}

#[test]
fn annex_b_syntax() {
    check(
        "",
        &[
            ("x{,2}]}", "x{,2}]}", Some("x{,2}]}")),
            (r"\101\8\q", "A8q", Some("A8q")),
            (r"\400[\477]+(?i:x)\1", " 0'7X\x01", Some(" 0'7X\x01")),
            (r"\c1", r"\c1", Some(r"\c1")),
            (r"\cJ[\cJ][\c1][\c_]", "\n\n\x11\x1f", Some("\n\n\x11\x1f")),
            (r"[\c]+", r"c\", Some(r"c\")),
            (r"[\d-x]+", "1-x", Some("1-x")),
            (r"[\b][^]", "\x08\n", Some("\x08\n")),
            ("[]", "x", None),
            ("(?=x)*y", "y", Some("y")),
        ],
    );
}

#[test]
fn surrogates_are_units_of_their_own() {
    check("", &[("^..$", "😀", Some("😀")), ("^[😀]$", "😀", None), ("😀", "x😀", Some("😀"))]);
    for pattern in [&[0xd83d][..], &[u16::from(b'\\'), 0xd83d]] {
        let regex = Regex::new(pattern, Flags::empty()).unwrap();
        assert!(find(&regex, &units("😀"), 0).is_some());
        assert!(find(&regex, &units(r"\ud83d"), 0).is_none());
    }
}

#[test]
fn code_points_are_never_split() {
    check(
        "u",
        &[
            ("^.$", "😀", Some("😀")),
            (r"\ud83d|\ude00", "😀", None),
            ("(.+)(.)", "x😀😁", Some("x😀😁|x😀|😁")),
            ("^(.{1,2}?)y", "😀😁y", Some("😀😁y|😀😁")),
            ("^.{1,2}?y", "😀😁😂y", None),
            (r"(?<=(.))\u{1f601}", "😀😁", Some("😁|😀")),
        ],
    );
    assert_eq!(find(&compile(r"(.)x\1", "u").unwrap(), &[0xd83d_u16, 0x78, 0xd83d, 0xde00], 0), None);
}

#[test]
fn properties_and_case_folding() {
    check(
        "u",
        &[(r"\p{Lu}\p{sc=Greek}\P{L}\p{WSpace}", "Éα1 ", Some("Éα1 ")), (r"\p{scx=Hira}", "ー", Some("ー"))],
    );
    check(
        "iu",
        &[
            ("sk", "\u{17f}\u{212a}", Some("\u{17f}\u{212a}")),
            (r"\W|\B", "\u{17f}", None),
            (r"(𐐀)\1", "𐐨𐐀", Some("𐐨𐐀|𐐨")),
            (r"\P{Lu}", "A", Some("A")),
        ],
    );
    check("iv", &[(r"\P{Lu}", "A", None), (r"[\q{ab|c}--\q{AB}]", "abC", Some("C"))]);
}

#[test]
fn classes_combine_and_hold_strings() {
    check(
        "v",
        &[
            (r"[\w--[a-c]]+", "abde", Some("de")),
            (r"[\p{L}&&\p{ASCII}&&[^x]]+", "éxyz", Some("yz")),
            (r"[\q{a|abc|ab|}]", "abc", Some("abc")),
            (r"^[\q{abc|ab|}]c", "abc", Some("abc")),
            (r"(?<=([\q{bc|abc}]))$", "abc", Some("|abc")),
            (r"\p{RGI_Emoji}", "x👍🏽", Some("👍🏽")),
            (r"\p{RGI_Emoji_Flag_Sequence}", "👍🇵🇹", Some("🇵🇹")),
        ],
    );
}

#[test]
fn names_and_modifiers() {
    check(
        "",
        &[
            (r"(?:(?<a>x)|(?<a>y))\k<a>", "xyy", Some("yy|-|y")),
            (r"(?<\u{1d4d1}>x)\k<𝓑>", "xx", Some("xx|x")),
            (r"\k<a>", "k<a>", Some("k<a>")),
            (r"(?i:x(?-i:y))z", "XYz XyZ Xyz", Some("Xyz")),
            (r"(x)(?i:\1)(?s:.)(?m:^)", "xX\n", Some("xX\n|x")),
        ],
    );
    let regex = compile("(?<b>.)(.)|(?<a>.)(?<b>.)", "").unwrap();
    assert_eq!(Vec::from_iter(regex.names()), [("b", &[1, 4][..]), ("a", &[3])]);
}

#[test]
fn bad_patterns_are_refused_with_their_cause() {
    for pattern in ["(", ")", "[", "*", "x**", "\\", "[z-a]", "x{2,1}", "(?<=x)+"] {
        assert!(matches!(compile(pattern, ""), Err(PatternError::Syntax(_))), "{pattern}");
    }
    let message = |pattern, flags| compile(pattern, flags).unwrap_err().to_string();
    assert_eq!(message("x", "gg"), "the flag 'g' is given twice");
    assert_eq!(message("x", "q"), "'q' is not a flag");
    assert_eq!(message("x", "uv"), "the flags 'u' and 'v' exclude each other");
    assert_eq!(message("(?:(?<a>x)|y)(?:z|(?<a>x))", ""), "Two groups named 'a' can take part in one match");
    assert_eq!(message(r"(?i:x)\1", "u"), "There is no group 1 to refer to");
    for pattern in ["x\\", r"[\c]", r"[\c1]", r"\q", "{", r"\p{Lc}", r"\p{RGI_Emoji}", r"\k<a>", r"\01"] {
        assert!(matches!(compile(pattern, "u"), Err(PatternError::Syntax(_))), "{pattern}");
    }
}

#[test]
fn size_is_limited_before_parsing() {
    let nested = |depth| format!("{}x{}", "(?:".repeat(depth), ")+".repeat(depth));
    assert_eq!(find(&compile(&nested(MAX_NESTING), "").unwrap(), b"x", 0).unwrap(), "x");
    assert_eq!(compile(&nested(100_000), "").unwrap_err(), PatternError::TooDeep);
    assert_eq!(compile(&"[".repeat(100_000), "v").unwrap_err(), PatternError::TooDeep);
    assert_eq!(compile(&"()".repeat(100_000), "").unwrap_err(), PatternError::TooManyGroups);
    assert!(compile(&r"\([(]".repeat(2 * MAX_NESTING), "").is_ok());
    assert_eq!(compile(&"x".repeat(MAX_PATTERN_LENGTH + 1), "").unwrap_err(), PatternError::TooLong);
}

#[test]
fn the_deepest_pattern_compiles_on_a_small_stack() {
    let pattern = format!("{}x{}", "(x|y".repeat(MAX_NESTING), ")*".repeat(MAX_NESTING));
    let thread = std::thread::Builder::new()
        .stack_size(64 << 10)
        .spawn(move || compile(&pattern, "").map(|it| it.groups()));
    assert_eq!(thread.unwrap().join().unwrap().unwrap(), 1 + MAX_NESTING);
}

#[test]
fn long_input_needs_no_native_stack() {
    let input = b"xy".repeat(500_000);
    for regex in in_both_forms("^(?:(x)|y|.)*$", "") {
        assert_eq!(find(&regex, &input, 0).unwrap().len(), input.len() + "|-".len());
    }
}

#[test]
fn a_search_can_be_stopped_and_the_matcher_used_again() {
    let mut matcher = Matcher::default();
    let mut go_on = || ControlFlow::Continue(());
    for slow in ["(x+)+y", r"xx*y", r"x.*?y", r"(x{99})\1y", "(?:){4000000000}"] {
        for regex in in_both_forms(slow, "") {
            let stopped = matcher.find(&regex, &[b'x'; 10_000], 0, &mut || ControlFlow::Break(()));
            assert_eq!(stopped.unwrap_err(), Stop::Interrupted, "{slow}");
        }
    }
    matcher.most_bytes = 1 << 20;
    for hungry in in_both_forms("(?:x?){4000000000}", "") {
        assert_eq!(matcher.find(&hungry, b"", 0, &mut go_on).unwrap_err(), Stop::BacktrackLimit);
    }
    for regex in in_both_forms("(x+)+y", "") {
        assert_eq!(matcher.find(&regex, b"zxxy", 0, &mut go_on).unwrap().unwrap().range(), 1..4);
    }
}

#[test]
fn compiled_code_goes_on_where_it_paused() {
    let input = [b"ab ".repeat(30_000), b"abc abc".to_vec()].concat();
    for (pattern, expected) in
        [(r"a\w\w", "abc"), (r"(\w{3}) \1", "abc abc|abc"), (r"(?<=c)\W*$", ""), (r"\b.*?c.", "")]
    {
        let [interpreted, compiled] =
            in_both_forms(pattern, "").map(|regex| find(&regex, &input, 0).unwrap());
        assert!(interpreted == compiled && compiled.ends_with(expected), "{pattern}");
    }
}

#[test]
fn a_pattern_grows_hot_with_use_for_one_width_at_a_time() {
    let regex = compile(r"\d+px", "").unwrap();
    let searches = (0..100_000)
        .take_while(|_| find(&regex, b"width: 12px", 0).is_some() && !regex.is_hot(Width::Latin1));
    assert!((100..100_000).contains(&searches.count()));
    assert!(!regex.is_hot(Width::Utf16));
}

fn random_pattern(random: &mut SmallRng, depth: u32) -> String {
    const ATOMS: &[&str] = &[
        "a",
        "b",
        "c",
        "ab",
        "A",
        ".",
        r"\w",
        r"\W",
        r"\s",
        r"\S",
        "[ab]",
        "[^a]",
        "[a-cé]",
        "é",
        "ж",
        "😀",
        "[😀b]",
        r"\1",
        r"\2",
        r"\p{L}",
        r"\ud83d",
        "[^😀ж\\n]",
    ];
    const ASSERTIONS: &[&str] = &["^", "$", r"\b", r"\B"];
    const COUNTS: &[&str] =
        &["", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{0,2}", "{1,3}?", "{2,}", "{5,6}"];
    let term = |random: &mut SmallRng| {
        let count = *COUNTS.choose(random).unwrap();
        match random.random_range(0..if depth == 0 { 7 } else { 12 }) {
            0 => ASSERTIONS.choose(random).unwrap().to_string(),
            1..7 => format!("{}{count}", ATOMS.choose(random).unwrap()),
            7 => format!(
                "({}{})",
                ["?=", "?!", "?<=", "?<!"].choose(random).unwrap(),
                random_pattern(random, depth - 1)
            ),
            _ => format!(
                "({}{}){count}",
                ["", "?:"].choose(random).unwrap(),
                random_pattern(random, depth - 1)
            ),
        }
    };
    let alternatives = (0..*[1, 1, 2, 3].choose(random).unwrap())
        .map(|_| (0..random.random_range(0..4)).map(|_| term(random)).collect::<String>());
    alternatives.collect::<Vec<_>>().join("|")
}

#[test]
fn compiled_code_finds_what_the_interpreter_does() {
    const PATTERNS: usize = 600;
    let (mut random, mut matches) = (SmallRng::seed_from_u64(9), 0);
    for _ in 0..PATTERNS {
        let flags = *["", "", "i", "u", "iu", "m", "su", "y"].choose(&mut random).unwrap();
        let pattern = random_pattern(&mut random, 2);
        if compile(&pattern, flags).is_err() {
            continue;
        }
        let forms = in_both_forms(&pattern, flags);
        for letters in [
            &['a', 'b'][..],
            &['a', 'a', 'b', 'c', 'A', ' ', '\n', 'é'],
            &['a', 'b', 'ж', '😀', 'ſ', '\u{2028}'],
        ]
        .repeat(4)
        {
            let text: String =
                (0..random.random_range(0..10)).map(|_| letters.choose(&mut random).unwrap()).collect();
            let (mut wide, start) = (units(&text), *[0, 0, 1, 2].choose(&mut random).unwrap());
            // Perhaps half of a pair is left.
            wide.truncate(8);
            let ranges = |regex: &Regex| {
                let (mut matcher, mut go_on) = (Matcher::default(), || ControlFlow::Continue(()));
                let list =
                    |found: Option<patas_regex::Captures>| found.map(|it| it.groups().collect::<Vec<_>>());
                let narrow =
                    as_latin1(&text).map(|text| list(matcher.find(regex, &text, start, &mut go_on).unwrap()));
                (list(matcher.find(regex, &wide, start, &mut go_on).unwrap()), narrow)
            };
            let [interpreted, compiled] = forms.each_ref().map(ranges);
            assert_eq!(interpreted, compiled, "/{pattern}/{flags} on {text:?} from {start}");
            matches += usize::from(compiled.0.is_some());
        }
    }
    assert!(matches > PATTERNS, "only {matches} searches found anything");
}
