//! One reader per harness, turning its rows into [`Event`]s.

mod event;

pub use event::*;
