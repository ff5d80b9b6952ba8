//! Generated sessions and logs. A seed gives the same bytes on every run.

pub mod claude_code;
pub mod dsh;
pub mod log;
mod story;
mod texts;

pub use story::{COMMIT_CLAIM, Ending, PASS_CLAIM, Story};

pub const MB: u64 = 1_000_000;
