//! A logged stop goes in, and rows with models' opinions of it come out.
//!
//! A [`FollowUp`] asks [`jev`] and the policy's [`judge`]s after the verdict has been delivered.
//! [`eval`] scores them against labels. An opinion labels a stop, and never decides its action.

mod deferred;
pub mod eval;
mod exchange;
mod fault;
mod follow_up;
pub mod jev;
mod job;
pub mod judge;
mod state;

pub use deferred::{DeferredMessage, notices};
pub use exchange::{backoff, has_http_scheme, header, retry_after};
pub use fault::{Error, Fault, fix};
pub use follow_up::{CallLimit, FollowUp, HostContext};
pub use job::{Advance, BackgroundJob};
pub use state::{JevState, fits};
