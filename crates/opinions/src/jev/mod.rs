//! The decision model Jev: what it is asked, and how its answers are read.

mod questions;
mod reply;
mod request;

pub use questions::{Form, Question, Questions};
pub use request::{DEADLINE_MS, JevSettings, PINNED_MODEL, Service};
