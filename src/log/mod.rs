//! The log's rows, and what they say when they are read together.

pub mod health;
mod join;
mod line;
pub mod outcome;
mod row;
pub mod stats;
mod stop;

pub use join::{Log, Skipped};
pub use line::Line;
pub use row::*;
pub use stop::{Answered, Later, Location, LoggedStop, Name};
