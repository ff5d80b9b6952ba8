//! The decision model Jev: its questions, its answers and when to try again.
//!
//! [`Exchange`] and [`Fault`] know only HTTP, so they serve any model's endpoint.

mod exchange;
mod fault;
mod opinion;
mod questions;
mod reply;
mod request;
mod state;
mod status;

pub(crate) use exchange::between;
pub use exchange::{DEADLINE_MS, Exchange, Next, has_http_scheme};
pub use fault::{Error, Fault, fix};
pub use opinion::{Opinion, Tokens, UNSURE};
pub use questions::{Form, Question, Questions, yes_is_bad};
pub use reply::Reply;
pub use request::{PINNED_MODEL, Service};
pub use state::{BUDGET, State, tokens};
