//! The log's rows, and what they say when they are read together.
//!
//! A [`Row`] is written once. A [`Log`] takes [`Line`]s in any order and joins them into
//! [`LoggedStop`]s, which can be exported, queued for review and summed up in a [`report`].

mod answers;
mod copies;
mod export;
mod join;
mod line;
mod machine;
mod model_name;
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

pub use answers::*;
pub use export::Exported;
pub use join::{Log, Skipped};
pub use line::{Line, millis};
pub use machine::*;
pub use opinions::*;
pub use origin::Origin;
pub use outcome::*;
pub use pending::{MAX_REPLY, PendingOutcomes};
pub use projects::{ProjectFilter, Projects};
pub use queue::{Interest, Order};
pub use row::*;
pub use stop::*;
pub use watch_rows::*;
