//! Each pass runs alone on small graphs, where it must fire and where it must not. Then `random` runs them in
//! any order on generated programs.

mod control_flow;
mod fold;
mod gvn;
mod inline;
mod licm;
mod pipeline;
mod random;
mod range;
mod support;
mod truncate;
mod unbox;
