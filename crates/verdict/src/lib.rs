//! [`Facts`] and a [`policy`] go in, and a [`Decision`] comes out: the findings, the action and its
//! words.
//!
//! This crate cannot name a model's answer, so none can take part in an action.

pub mod bounds;
mod facts;
mod finding;
pub mod policy;
pub mod rules;
mod status;
pub mod steer;
mod tried;
pub mod words;

pub use facts::{Aside, Facts, FinalMessage, NotOnRecord, PersonsRequest, TaskState, Work};
pub use finding::*;
pub use tried::*;
