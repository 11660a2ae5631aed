//! Each folder of the workspace may depend only on certain others. Tests are free of this rule.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// What the crates in a folder may depend on, besides each other.
const LAYERS: &[(&str, &[&str])] = &[
    ("settings", &[]),
    ("ir", &[]),
    ("passes", &["settings", "ir"]),
    ("targets", &["settings", "ir"]),
    ("runtime", &["settings", "ir"]),
    ("tiers", &["settings", "ir", "passes", "targets/backend", "runtime"]),
    ("languages", &["settings", "ir", "runtime"]),
    ("patas", &["settings", "ir", "passes", "targets", "runtime", "tiers", "languages"]),
    ("tools", &["patas"]),
    ("examples", &["patas", "tools"]),
    ("exercises", &["patas", "tools"]),
    ("snapshots", &["patas", "tools"]),
    ("bench", &["patas", "tools"]),
];

fn may_depend(user: &Path, used: &Path) -> bool {
    LAYERS.iter().any(|(folder, allowed)| {
        user.starts_with(folder) && allowed.iter().chain([folder]).any(|folder| used.starts_with(folder))
    })
}

#[test]
fn every_dependency_points_down_the_layers() {
    let output = Command::new(env!("CARGO")).args(["metadata", "--no-deps", "--format-version=1"]).output();
    let metadata: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
    let root = metadata["workspace_root"].as_str().unwrap();
    let relative = |path: &Value| Some(Path::new(path.as_str()?).strip_prefix(root).ok()?.to_owned());

    let mut edges = Vec::new();
    for package in metadata["packages"].as_array().unwrap() {
        let user = relative(&package["manifest_path"]).unwrap();
        let dependencies = package["dependencies"].as_array().unwrap().iter();
        let ours = dependencies.filter(|it| it["kind"] != "dev").filter_map(|it| relative(&it["path"]));
        edges.extend(ours.map(|used| (user.clone(), used)));
    }
    assert!(edges.contains(&("runtime/vm/Cargo.toml".into(), "runtime/heap".into())), "{edges:?}");
    edges.retain(|(user, used)| !may_depend(user, used));
    assert_eq!(edges, [], "these dependencies break the layering");
}

#[test]
fn a_tier_may_use_the_backend_interface_but_no_backend_and_no_language() {
    let allowed = |used| may_depend(Path::new("tiers/warp"), Path::new(used));
    assert_eq!(
        ["tiers/jit", "targets/backend", "targets/x64", "languages/js"].map(allowed),
        [true, true, false, false]
    );
}

fn crates_in(arguments: &[&str]) -> String {
    let output =
        Command::new(env!("CARGO")).args(["tree", "--prefix=none"]).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn cranelift_is_built_only_for_the_command_and_only_for_x86_64() {
    let has_cranelift =
        |package, target| crates_in(&["-p", package, "--target", target]).contains("cranelift-codegen");
    assert!(has_cranelift("patas-cli", "x86_64-unknown-linux-gnu"));
    assert!(!has_cranelift("patas", "x86_64-unknown-linux-gnu"));
    assert!(!has_cranelift("patas-cli", "armv7-unknown-linux-gnueabihf"));
}

#[test]
fn a_language_of_ones_own_is_built_without_javascript() {
    let has_javascript = |crates: &str| crates.contains("oxc_") || crates.contains("patas-js");
    assert!(has_javascript(&crates_in(&["-p", "patas-cli"])));

    let example = crates_in(&["-p", "custom-language"]);
    assert!(
        example.contains("patas-warp") && example.contains("patas-x64") && !has_javascript(&example),
        "{example}"
    );
    assert!(!has_javascript(&crates_in(&["-p", "patas-testing", "--no-default-features", "--edges=normal"])));
}
