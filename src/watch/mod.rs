//! The loop watch: breaking conditions, checked after each step of a turn.
//!
//! Two are facts, and may send the agent a note: a spent budget, and a call that keeps failing in
//! the same way. [`alarm`] decides that, and is handed no model's answer. The other six are put to
//! Jev by an [`Inquiry`] in the background. Its answers come back as mail, and [`Memory::hear`]
//! can only log them or warn the person.

mod alarm;
mod budget;
mod condition;
mod inquiry;
mod memory;
mod repeat;
mod row;
mod settings;
mod tables;
#[cfg(test)]
mod tests;
mod view;
mod vocabulary;

pub(crate) use alarm::alarm;
pub use condition::{BUDGET, Condition, REPEAT};
pub(crate) use inquiry::Inquiry;
pub(crate) use memory::Memory;
pub use row::{Alarm, Reading, Referral, StepAnswers};
pub use settings::{Budget, Repeat, Settings, Weighing};
pub use tables::WatchTable;
