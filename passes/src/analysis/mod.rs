//! Facts about a graph that several passes need. Each is a snapshot, like [`Cfg`](patas_mir::Cfg).

mod history;
mod places;
mod scopes;
mod writes;

pub use history::{History, Moment};
pub use patas_mir::dominator_preorder;
pub use places::{Places, Preheader, for_each_use, incoming_edges, is_loop_header, unconditional_blocks};
pub use scopes::{Scoped, condition_on_entry};
pub use writes::{
    Writes, accessed_cell, holds_whole_value, initial_word, is_allocation, loop_writes, whole_word,
};
