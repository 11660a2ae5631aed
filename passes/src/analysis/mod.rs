//! Facts about a graph that several passes need. Each is a snapshot, like [`Cfg`](patas_mir::Cfg).

mod places;
mod scopes;
mod writes;

pub use places::{Places, Preheader, incoming_edges, is_loop_header};
pub use scopes::{Scoped, condition_on_entry, dominator_preorder};
pub use writes::{Writes, accessed_cell, is_allocation, loop_writes};
