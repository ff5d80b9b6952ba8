//! The decision model Jev: its questions, its answers and when to try again.

mod opinion;

pub use opinion::{Opinion, Tokens};
