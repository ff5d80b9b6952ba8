//! The rows of the table. Each makes its inputs, checks every run's result, and reads the clock.

pub mod audit;
pub mod component;
pub mod git;
pub mod hook;
pub mod jev;
pub mod log;
