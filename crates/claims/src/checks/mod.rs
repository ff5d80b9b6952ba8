//! Turns a clause that says "passed" or "ran" into one claim for each check that it is about.
//!
//! The checks may be named in the clause, listed beside it ("lint, types and tests pass"), or named
//! earlier in the item or in its heading ("I ran the suite. All green.").

mod counts;
mod group;
mod implied;
mod read;
mod subject;

pub use read::claims;
pub use subject::{subjects, suite};
