//! Lists the emoji that are recommended for interchange, which ICU4X lacks. As one string they cost nothing
//! at start-up, whereas the loader would have to relocate every pointer in the tables of `emojis`.

use std::path::PathBuf;
use std::{env, fs, io, iter};

fn main() -> io::Result<()> {
    let with_tones = |emoji: &'static emojis::Emoji| {
        iter::once(emoji).chain(emoji.skin_tones().into_iter().flatten().skip(1))
    };
    let all: Vec<&str> = emojis::iter().flat_map(with_tones).map(emojis::Emoji::as_str).collect();
    println!("cargo::rerun-if-changed=build.rs");
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("set by Cargo"));
    fs::write(folder.join("emoji.txt"), all.join("\n"))
}
