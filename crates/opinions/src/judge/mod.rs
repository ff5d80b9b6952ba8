//! Second opinions from a language model or an agent.
//!
//! A rubric and the completion [`status`] each write a prompt and check its reply. A grader is
//! whoever the prompt is put to.

mod agent;
mod chat;
mod grader;
mod models;
mod prompt;
mod quote;
pub mod rubric;
pub mod status;

pub use grader::{Grader, JudgeReply};
pub use prompt::{Prompt, is_case};
