//! Random sets of options, none of which may change what a program does. Each option is one word, so that a finding
//! can do without any of them.

use fastrand::Rng;

use crate::Subject;

/// The settings of these groups decide whether code is compiled at all.
const TIERING_GROUP: &str = "policy";

impl Subject {
    /// The usual engine, but with thresholds that a short program passes, and the same in every run.
    pub(crate) fn plain_variant(&self, random: &mut Rng) -> Vec<String> {
        let mut flags = self.low_thresholds(random);
        flags.push("--main-thread".to_owned());
        flags
    }

    pub(crate) fn random_variant(&self, random: &mut Rng) -> Vec<String> {
        let mut flags = match random.u8(..20) {
            0 => vec![format!("--tiers={}", self.tiers[0])],
            1..=2 => self.some_tiers(random),
            3 if self.tiers.iter().any(|tier| tier == "warp") => vec!["--warp-first".to_owned()],
            // The helper thread's code arrives when it will.
            4..=5 => self.low_thresholds(random),
            6..=9 => vec!["--eager".to_owned()],
            _ => self.plain_variant(random),
        };
        // Some tiers run only if they are named.
        let chooses_tiers = |flag: &String| flag.starts_with("--tiers") || flag == "--warp-first";
        if !flags.iter().any(chooses_tiers) && random.u8(..4) == 0 {
            flags.push(format!("--tiers={}", self.tiers.join(",")));
        }
        let every = if random.bool() { random.u16(1..20) } else { random.u16(20..400) };
        let options = [
            (3, "--verify".to_owned()),
            (3, "--set=sites.learn_from_bailouts=false".to_owned()),
            (5, "--gc-stress".to_owned()),
            (4, format!("--fail-guards={every}")),
            (5, "--check-ranges".to_owned()),
            (8, format!("--shuffle-passes={}", random.u32(..1_000_000))),
        ];
        flags.extend(
            options.into_iter().filter(|&(one_in, _)| random.u8(..one_in) == 0).map(|(_, flag)| flag),
        );
        for (flag, choices) in [("--backend", &self.backends), ("--regalloc", &self.allocators)] {
            let other = random.choice(choices.get(1..).unwrap_or_default()).filter(|_| random.u8(..6) == 0);
            flags.extend(other.map(|name| format!("{flag}={name}")));
        }
        let dropped_in_twenty = [0, 0, 0, 1, 3, 10][random.usize(..6)];
        // Without inlining, a function's own code sees the arguments that break it.
        let odds = |pass: &str| if pass == "inline" { dropped_in_twenty + 5 } else { dropped_in_twenty };
        let dropped = self.passes.iter().filter(|pass| random.u8(..20) < odds(pass));
        flags.extend(dropped.map(|pass| format!("--without-pass={pass}")).collect::<Vec<_>>());
        if random.u8(..4) == 0 {
            flags
                .extend((0..random.u8(1..8)).filter_map(|_| self.random_setting(random)).collect::<Vec<_>>());
        }
        flags
    }

    fn low_thresholds(&self, random: &mut Rng) -> Vec<String> {
        let thresholds = self.settings.iter().filter(|(path, _)| path.ends_with(".threshold"));
        thresholds.map(|(path, _)| format!("--set={path}={}", random.u8(1..12))).collect()
    }

    fn some_tiers(&self, random: &mut Rng) -> Vec<String> {
        let mut tiers = self.tiers.clone();
        if tiers.len() > 1 {
            tiers.remove(random.usize(1..tiers.len()));
        }
        vec![format!("--tiers={}", tiers.join(",")), "--eager".to_owned()]
    }

    /// A number becomes no greater, since its type is not known.
    fn random_setting(&self, random: &mut Rng) -> Option<String> {
        let (path, default) = random.choice(&self.settings)?;
        let (group, _) = path.split_once('.')?;
        let value = match (default.parse::<bool>(), default.parse::<u32>()) {
            _ if group == TIERING_GROUP || self.tiers.iter().any(|tier| tier == group) => return None,
            (Ok(switch), _) => (!switch).to_string(),
            (_, Ok(number)) => (random.u32(..=number) >> random.u8(..6)).to_string(),
            _ => return None,
        };
        Some(format!("--set={path}={value}"))
    }
}
