//! Ready [generators](crate::Generator), for the sites that most languages have.
//!
//! Each looks at a site's inputs and gives the best stub for their like, or `None` for a case that it leaves to
//! the generic function, as it does every error. Its comment gives the inputs that it expects, and what the
//! generic function must do with them. Name one in [`sites!`](crate::sites) as it is, or try it first in a
//! generator of your own. A language with more rules, such as accessors, starts from [`Found`].

mod found;
mod globals;
mod indices;
mod operators;
mod properties;

pub use found::{Found, Place, give_up_constant, inherited};
pub use globals::{get_global, set_global};
pub use indices::{get_index, put_index, set_index, small_index};
pub use operators::{compare_strings, concatenate, equal};
use patas_cache::{Local, Writer};
use patas_layout::Kinds;
use patas_mir::Op;
pub use properties::{call_method, get_field, get_member, new_instance, set_field};

/// Checks the result of a helper that gives the hole for a case that it declines.
pub fn guard_handled(w: &mut Writer, result: Local) -> Local {
    w.emit(Op::GuardKinds(Kinds::HOLE.complement()), &[result])
}
