//! What a language declares about each kind of site.

use patas_layout::Value;

use crate::{Draft, Inputs, Result, Site, Vm};

/// Does a site's whole job, for any inputs. This alone is enough to run in every tier.
pub type Generic = fn(&mut Vm, &Site, Inputs) -> Result<Value>;

/// Writes a stub for the case that these inputs are an example of. It runs just before the generic
/// function, and must do nothing that the program could notice. [`generators`](crate::generators) has
/// ready ones.
pub type Generator = fn(&mut Vm, &Site, Inputs) -> Option<Draft>;

/// What one kind of site does. [`sites!`](crate::sites) writes a table of these.
#[derive(Clone, Copy)]
pub struct SiteDefinition {
    /// What listings and events call it.
    pub name: &'static str,
    /// Runs whenever no stub takes the case.
    pub generic: Generic,
    /// Without one, every run calls the generic function.
    pub generator: Option<Generator>,
    /// Whether the inputs and the heap settle what it does, so that a stub can be checked against the generic
    /// function. A site that reads a clock is not.
    pub is_deterministic: bool,
}

impl SiteDefinition {
    /// A deterministic site with no stubs.
    pub const fn new(name: &'static str, generic: Generic) -> Self {
        Self { name, generic, generator: None, is_deterministic: true }
    }

    /// Gives it a generator.
    pub const fn stubs(self, generator: Generator) -> Self {
        Self { generator: Some(generator), ..self }
    }

    /// Exempts its stubs from being checked against the generic function.
    pub const fn nondeterministic(self) -> Self {
        Self { is_deterministic: false, ..self }
    }
}

/// Declares a language's sites: an enum for its compiler to emit, with a function `definition` for
/// [`Language::site_definition`](crate::Language::site_definition). Each row gives the generic function, and
/// then calls any methods of [`SiteDefinition`].
///
/// ```
/// use patas_vm::{Inputs, Result, Site, Value, Vm, generators};
///
/// patas_vm::sites! {
///     pub enum Sites {
///         /// `()`: the global variable `key`.
///         GetGlobal: get_global, stubs(generators::get_global);
///         /// `(left, right)`, which are not both numbers.
///         Add: |vm, _, _| Err(vm.error("can only add numbers"));
///     }
/// }
///
/// fn get_global(vm: &mut Vm, site: &Site, _: Inputs) -> Result<Value> {
///     vm.global(site.name()).ok_or_else(|| vm.error(format_args!("{} is not defined", site.name())))
/// }
///
/// assert_eq!(Sites::definition(Sites::Add.into()).name, "Add");
/// ```
#[macro_export]
macro_rules! sites {
    (
        $(#[$enum_doc:meta])*
        $visibility:vis enum $sites:ident {
            $($(#[$doc:meta])* $name:ident: $generic:expr $(, $option:ident($($argument:expr),*))*;)*
        }
    ) => {
        $(#[$enum_doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $visibility enum $sites {
            $($(#[$doc])* $name,)*
        }

        impl $sites {
            /// What the site does, for `Language::site_definition` to give.
            ///
            /// # Panics
            /// If `kind` is another language's.
            $visibility fn definition(kind: $crate::SiteKind) -> $crate::SiteDefinition {
                static ALL: &[$crate::SiteDefinition] =
                    &[$($crate::SiteDefinition::new(stringify!($name), $generic)$(.$option($($argument),*))*),*];
                ALL[usize::from(kind.0)]
            }

            /// This site with `name` as its key.
            #[allow(dead_code)]
            $visibility fn named(self, name: &str) -> $crate::SiteUse<'_> {
                $crate::SiteUse::named(self, name)
            }
        }

        impl From<$sites> for $crate::SiteKind {
            fn from(site: $sites) -> Self {
                Self(site as u16)
            }
        }
    };
}
