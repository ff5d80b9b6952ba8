//! The log's rows, and what they say when they are read together.
//!
//! A [`Row`] is written once. A [`Log`] takes [`Line`]s in any order and joins them into
//! [`LoggedStop`]s, which can be filtered, queued for review and summed up in a [`report`].

mod answers;
mod copies;
mod export;
mod filter;
mod join;
mod line;
mod models;
mod opinions;
mod origin;
mod outcome;
mod pending;
mod projects;
mod queue;
mod replies;
pub mod report;
mod responses;
mod row;
pub mod stats;
mod stop;
mod watch_rows;
mod watched;

pub use answers::*;
pub use export::Exported;
pub use filter::{Filter, Labelled, Observed};
pub use join::{Log, Skipped};
pub use line::{Line, millis};
pub use models::{Graded, ModelFilter, ModelLabels};
pub use opinions::*;
pub use origin::Origin;
pub use outcome::*;
pub use pending::{MAX_REPLY, PendingOutcomes};
pub use projects::{ProjectFilter, Projects};
pub use queue::{Interest, Order};
pub use row::*;
pub use stop::{Answered, Fingerprint, Guess, Later, Location, LoggedStop, Name};
pub use watch_rows::*;
pub use watched::{WatchReport, Watched};
