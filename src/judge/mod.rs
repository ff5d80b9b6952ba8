//! Second opinions from a language model or an agent. They label a stop, and never decide its action.
//!
//! A [`Call`] puts a [`Prompt`] to a [`Grader`] and returns the JSON that it answered with. A
//! [`Rubric`] and the completion [`status`] each write a prompt and check its reply. A [`Panel`]
//! asks all that the [`Settings`] call for about one stop.

mod agent;
mod call;
mod chat;
mod models;
mod panel;
mod prompt;
mod quote;
mod row;
mod rubric;
mod settings;
pub mod status;
mod tables;
#[cfg(test)]
mod tests;

pub use crate::policy::Invalid;
pub use call::{Call, Grader, Progress, Said};
pub use panel::{Heard, Panel};
pub use prompt::{Prompt, is_case};
pub use quote::Quote;
pub use row::{Grade, JevStatus, JudgeStatus, Judgement, SettledBy, Setup, StatusLabel, Usage};
pub use rubric::{Ask, Criterion, Mark, Rubric};
pub use settings::{Advice, Endpoint, Judge, Settings, StatusSettings};
pub use tables::{JudgeTable, LlmTable, StatusTable, YesNo};
