//! Every setting of an engine, by a name such as `inline.budget`.

use patas_settings::Setting;

use crate::{Builder, Error, TopTierFirst};

/// One line of [`Builder::settings`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SettingRow {
    /// `GROUP.NAME`, as [`Builder::set`] takes it.
    pub path: String,
    /// In the form that `set` reads.
    pub value: String,
    /// The doc comment of its field.
    pub description: &'static str,
}

impl Builder {
    /// Shows `visit` each setting with the name of its group. A pass that runs twice shows its settings twice.
    fn for_each_setting(&mut self, mut visit: impl FnMut(&str, Setting)) {
        let mut groups = vec![("policy", self.policy.settings())];
        groups.extend(self.tiers.iter_mut().map(|tier| (tier.name, tier.recipe.settings())));
        groups.extend(self.options.thresholds.groups().map(|(name, group)| (name, group.settings())));
        for (group, settings) in groups {
            settings.into_iter().for_each(|setting| visit(group, setting));
        }
        self.passes.for_each_setting(&mut visit);
    }

    /// The table of all settings, with the values that they have now.
    pub fn settings(&self) -> Vec<SettingRow> {
        let mut rows: Vec<SettingRow> = Vec::new();
        self.clone().for_each_setting(|group, setting| {
            let path = format!("{group}.{}", setting.name);
            if rows.iter().all(|row| row.path != path) {
                rows.push(SettingRow { path, value: setting.get(), description: setting.description });
            }
        });
        rows
    }

    /// Changes one setting.
    ///
    /// ```
    /// let builder = patas::Builder::standard().set("inline.budget", 200)?;
    /// assert!(builder.settings().iter().any(|row| row.path == "inline.budget" && row.value == "200"));
    /// # Ok::<(), patas::Error>(())
    /// ```
    pub fn set(mut self, path: &str, value: impl ToString) -> Result<Self, Error> {
        patas_settings::set(path, &value.to_string(), |visit| self.for_each_setting(visit))?;
        Ok(self)
    }

    /// Has Warp compile each function before its first call, with no guess from feedback, so that a test
    /// which runs its code once runs it there. It is slow, and replaces the policy.
    ///
    /// # Errors
    /// If Warp is not among the tiers.
    pub fn warp_first(mut self) -> Result<Self, Error> {
        self.options.main_thread = true;
        self.policy(TopTierFirst::default()).set("warp.speculates", false)
    }
}
