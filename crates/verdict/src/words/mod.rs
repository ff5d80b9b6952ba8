//! Puts the rules' judgements into words. Unlike the rules, this sees the message and the commands.

mod conflicts;
mod entries;
mod reasons;

pub(crate) use conflicts::{conflict, untracked};
pub use entries::{COLON, citing, code};
pub(crate) use reasons::{doubt, excuse, support};
