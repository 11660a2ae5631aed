//! Named numbers and switches that can be listed, and set from text.
//!
//! [`settings!`] declares a struct as a table: each row is a field, its default and what it means. That one
//! table serves Rust, `--set` and `patas list settings`.
//!
//! ```
//! use patas_settings::{Tunable, settings};
//!
//! settings! {
//!     pub struct Unroll {
//!         /// How many copies of a loop's body are made.
//!         copies: u32 = 4,
//!     }
//! }
//!
//! let mut unroll = Unroll::default();
//! unroll.settings()[0].set("8")?;
//! assert_eq!(unroll.copies, 8);
//! # Ok::<(), patas_settings::Error>(())
//! ```

use std::fmt::Display;
use std::str::FromStr;

/// Something whose behaviour can be changed by name.
pub trait Tunable {
    /// Lends out each field that can be set, in the order in which they are listed.
    fn settings(&mut self) -> Vec<Setting<'_>>;
}

impl Tunable for () {
    fn settings(&mut self) -> Vec<Setting<'_>> {
        Vec::new()
    }
}

/// One field of a [`Tunable`].
pub struct Setting<'a> {
    /// The part of its path after the dot: `budget` in `inline.budget`.
    pub name: &'static str,
    /// What `patas list settings` says of it.
    pub description: &'static str,
    value: &'a mut dyn Text,
}

/// Why a setting was left as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Nothing has this `path`. `known` lists the paths that there are.
    #[expect(missing_docs, reason = "the variant explains its fields")]
    #[error("there is no setting `{path}`; the known ones are: {}", known.join(", "))]
    Unknown { path: String, known: Vec<String> },
    /// The type of the setting `name` refused to parse `text`, and said `why`.
    #[expect(missing_docs, reason = "the variant explains its fields")]
    #[error("`{name}` cannot be `{text}`: {why}")]
    BadValue { name: String, text: String, why: String },
}

///
/// ```
/// use patas_settings::{Error, Setting, set};
///
/// let mut budget = 100_u32;
/// let mut change = |path, text| {
///     set(path, text, |visit| visit("inline", Setting::new("budget", "Nodes to add.", &mut budget)))
/// };
/// assert!(matches!(change("inline.budget", "lots"), Err(Error::BadValue { .. })));
/// assert!(matches!(change("inline.size", "1"), Err(Error::Unknown { .. })));
/// change("inline.budget", "200")?;
/// assert_eq!(budget, 200);
/// # Ok::<(), Error>(())
/// ```
/// Changes every setting whose path is `group.name`. `walk` shows each setting with the name of its group.
pub fn set(path: &str, text: &str, walk: impl FnOnce(&mut dyn FnMut(&str, Setting))) -> Result<(), Error> {
    let (mut outcome, mut known) = (None, Vec::new());
    walk(&mut |group, mut setting| {
        let own = format!("{group}.{}", setting.name);
        if own == path {
            outcome = Some(setting.set_as(own, text));
        } else if !known.contains(&own) {
            known.push(own);
        }
    });
    outcome.unwrap_or_else(|| Err(Error::Unknown { path: path.to_owned(), known }))
}

/// A value that reads back what it prints.
trait Text: Display {
    fn read(&mut self, text: &str) -> Result<(), String>;
}

impl<T: Display + FromStr<Err: Display>> Text for T {
    fn read(&mut self, text: &str) -> Result<(), String> {
        *self = text.parse().map_err(|why: T::Err| why.to_string())?;
        Ok(())
    }
}

impl<'a> Setting<'a> {
    /// For a [`Tunable`] that is written without [`settings!`]. `value` must parse what it prints.
    pub fn new<T: Display + FromStr<Err: Display>>(
        name: &'static str,
        description: &'static str,
        value: &'a mut T,
    ) -> Self {
        Self { name, description: description.trim_ascii(), value }
    }

    /// The current value, in the form that [`set`](Self::set) reads.
    pub fn get(&self) -> String {
        self.value.to_string()
    }

    /// Parses `text` into the field, which keeps its value if that fails.
    pub fn set(&mut self, text: &str) -> Result<(), Error> {
        self.set_as(self.name.to_owned(), text)
    }

    fn set_as(&mut self, name: String, text: &str) -> Result<(), Error> {
        self.value.read(text).map_err(|why| Error::BadValue { name, text: text.to_owned(), why })
    }
}

/// Declares a struct with public fields, and its `Default`, `Clone`, `Debug` and [`Tunable`]. A field's doc
/// comment is its description. Users can give a field any value of its type, so choose a type that leaves
/// out what makes no sense, such as `NonZeroU32`.
#[macro_export]
macro_rules! settings {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[doc = $doc:literal])+ $field:ident: $type:ty = $default:expr,)*
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug)]
        $visibility struct $name {
            $($(#[doc = $doc])+ pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $crate::Tunable for $name {
            fn settings(&mut self) -> Vec<$crate::Setting<'_>> {
                vec![$($crate::Setting::new(stringify!($field), concat!($($doc),+), &mut self.$field),)*]
            }
        }
    };
}
