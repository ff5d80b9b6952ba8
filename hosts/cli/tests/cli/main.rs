//! The `turnproof` binary, run as a person or a harness runs it.

#![cfg(unix)]

mod hook;
mod support;
