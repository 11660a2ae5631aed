//! The kit itself: that it catches wrong passes, passes right ones, and explains what is amiss in a case.

mod cases;
mod right;
mod snapshots;
mod wrong;
