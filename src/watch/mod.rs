//! The loop watch: breaking conditions, checked after each step of a turn.
//!
//! Two are facts, and may send the agent a note: a spent budget, and a call that keeps failing in
//! the same way. [`alarm`] decides that, and is handed no model's answer. The other six are put to
//! Jev by a follow-up in the background. Its answers come back as mail, and [`Memory::take_answers`]
//! can only log them or warn the person.

mod alarm;
mod budget;
mod memory;
mod repeat;
#[cfg(test)]
mod tests;
mod view;
mod vocabulary;

pub use alarm::alarm;
pub use memory::Memory;
