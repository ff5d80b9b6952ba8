//! The loop watch: looks for trouble after each step of a turn.
//!
//! Two conditions are facts, and may send the agent a note: a spent budget, and a call that keeps
//! failing in the same way. [`alarm`] decides that, and sees no model's answer. The other six are put
//! to Jev in the background, and [`Memory::take_answers`] can only log them or warn the person.

mod alarm;
mod budget;
mod memory;
mod repeat;
#[cfg(test)]
mod tests;
mod view;
mod vocabulary;
mod words;

pub use alarm::alarm;
pub use memory::Memory;
