//! The `turnproof` binary, run as a person or a harness runs it.

#![cfg(unix)]

mod audit;
mod check;
mod consent;
mod doctor;
mod eval;
mod faults;
mod first_run;
mod hook;
mod install;
mod jev;
mod judges;
mod limits;
mod log;
mod long;
mod once;
mod outcomes;
mod policy;
mod recipes;
mod records;
mod review;
mod support;
mod team;
mod untracked_files;
mod watch;
