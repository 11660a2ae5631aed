//! Passes on graphs that are made with the builder.

mod control_flow;
mod fold;
mod gvn;
mod inline;
mod licm;
mod pipeline;
mod range;
mod support;
mod truncate;
mod unbox;
