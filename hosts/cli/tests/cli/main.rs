//! The `turnproof` binary, run as a person or a harness runs it.

#![cfg_attr(windows, allow(dead_code, reason = "some of the support is for Unix alone"))]

mod check;
mod database;
mod export;
mod log;
mod long;
mod marketplace;
mod once;
mod otlp;
mod outcomes;
mod portable;
mod readers;
mod records;
mod support;
mod unattended;
mod watch;
mod why;

// These use a POSIX shell, file modes, signals or a terminal.
#[cfg(unix)]
mod action;
#[cfg(unix)]
mod audit;
#[cfg(unix)]
mod consent;
#[cfg(unix)]
mod doctor;
#[cfg(unix)]
mod eval;
#[cfg(unix)]
mod faults;
#[cfg(unix)]
mod first_run;
#[cfg(unix)]
mod gate;
#[cfg(unix)]
mod git;
#[cfg(unix)]
mod hook;
#[cfg(unix)]
mod init;
#[cfg(unix)]
mod install;
#[cfg(unix)]
mod jev;
#[cfg(unix)]
mod judges;
#[cfg(unix)]
mod limits;
#[cfg(unix)]
mod mutual_tls;
#[cfg(unix)]
mod policy;
#[cfg(unix)]
mod project_checks;
#[cfg(unix)]
mod receipt;
#[cfg(unix)]
mod recipes;
#[cfg(unix)]
mod review;
#[cfg(unix)]
mod running_checks;
#[cfg(unix)]
mod team;
#[cfg(unix)]
mod untracked_files;
#[cfg(unix)]
mod wrong;
