//! The log's rows, and what they say when they are read together.

mod filter;
pub mod health;
mod join;
mod line;
mod models;
pub mod outcome;
mod queue;
pub mod report;
mod row;
pub mod stats;
mod stop;
mod watched;

pub use crate::jev::yes_is_bad;
pub use filter::{Filter, Labelled, Observed};
pub use join::{Log, Skipped};
pub use line::Line;
pub use models::{Graded, ModelFilter, ModelLabels};
pub use queue::{Interest, Order};
pub use row::*;
pub use stop::{Answered, Later, Location, LoggedStop, Name};
pub use watched::{WatchReport, Watched};
