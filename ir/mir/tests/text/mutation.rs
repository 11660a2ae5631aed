//! Damaged text is either refused with a place, or is a sound module whose own text reads back unchanged.

use patas_mir::Module;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::{SHORT, WHOLE, parse};

const ODD: [&str; 12] =
    ["é", "\0", "\r", "\\", "\"", "4294967295", "99999999999999999999", "-", "#", "_", "{v9}", "note: "];

/// Runs of letters, and each other character with the spaces after it.
fn pieces(text: &str) -> Vec<&str> {
    let class = |byte: u8| byte.is_ascii_alphanumeric() || b"_#".contains(&byte);
    let runs = text.as_bytes().chunk_by(|&a, &b| (class(a) && class(b)) || (!class(a) && b == b' '));
    runs.map(|run| str::from_utf8(run).expect("the samples are ASCII")).collect()
}

fn mutate(text: &str, random: &mut SmallRng) -> String {
    let mut parts =
        if random.random_ratio(1, 4) { text.split_inclusive('\n').collect() } else { pieces(text) };
    for _ in 0..random.random_range(1..3) {
        let [here, there] = [(); 2].map(|()| random.random_range(0..parts.len()));
        let is_similar = |other: &&&str| other.get(..1) == parts[here].get(..1);
        match random.random_range(0..8) {
            0 => _ = parts.remove(here),
            1 => parts.insert(here, parts[there]),
            2 => parts.swap(here, there),
            3 => parts[here] = ODD.choose(random).unwrap(),
            _ => parts[here] = parts.iter().cycle().skip(there).find(is_similar).unwrap(),
        }
    }
    parts.concat()
}

#[test]
fn damaged_text_is_refused_or_sound() {
    const SEEDS: u64 = 3000;
    let mut accepted = 0;
    for seed in 0..SEEDS {
        let mut random = SmallRng::seed_from_u64(seed);
        let text = mutate([WHOLE, SHORT].choose(&mut random).unwrap(), &mut random);
        match Module::parse(&text) {
            Ok(module) => {
                accepted += 1;
                module.graph.verify().unwrap();
                let printed = module.to_string();
                assert_eq!(parse(&printed).to_string(), printed, "seed {seed}:\n{text}");
            }
            Err(error) => assert!(error.line <= text.lines().count() + 1, "seed {seed}: {error}"),
        }
    }
    assert!((SEEDS / 20..SEEDS / 2).contains(&accepted), "{accepted} were accepted");
}

#[test]
fn text_that_is_cut_anywhere_is_refused_or_sound() {
    for end in 0..SHORT.len() {
        // What is left has every function that it calls only from the second heading on.
        let is_complete = SHORT[..end].ends_with("function twice") || end >= SHORT.trim_end().len();
        assert_eq!(Module::parse(&SHORT[..end]).is_ok(), is_complete, "{}", &SHORT[..end]);
    }
}
