//! The log's rows, and what they say when they are read together.

pub mod health;
pub mod outcome;
mod row;

pub use row::*;
