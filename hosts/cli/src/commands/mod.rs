//! The command line. Each command is a module with its `Args` and a `run`.

mod audit;
mod check;
mod completions;
mod demo;
mod doctor;
mod eval;
mod export;
mod help;
pub mod hook;
mod init;
mod install;
mod key;
mod label;
mod log;
mod off;
mod policy;
mod policy_file;
mod receipt;
mod report;
mod review;
mod why;
mod wrong;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::fetch::orphans;
use crate::terminal::Terminal;

const EXAMPLES: &str = "\
Examples:
  turnproof demo       See a false claim sent back
  turnproof audit      Judge your past sessions, before you install anything
  turnproof install    Add the hook to every harness on this machine
  turnproof init       Have this project's own tests run when an agent stops
  turnproof doctor     Find out whether it is working
  turnproof why        See how the latest stop here was judged";

#[derive(Parser)]
#[command(name = "turnproof", version, about, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

impl Cli {
    /// Reads the command line. Exits after printing help or a mistake.
    pub fn read() -> Self {
        let matches = help::grouped(Self::command()).get_matches();
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }
}

// The doc comment on each `Args` is the command's help.
#[derive(Subcommand)]
pub enum Command {
    Demo(demo::Args),
    Audit(audit::Args),
    Install(install::Args),
    Uninstall(install::uninstall::Args),
    Init(init::Args),
    Doctor(doctor::Args),
    Why(why::Args),
    Wrong(wrong::Args),
    Check(check::Args),
    Receipt(receipt::Args),
    Log(log::Args),
    Label(label::Args),
    Review(review::Args),
    Report(report::Args),
    Export(export::Args),

    Policy(policy::Args),
    Off(off::OffArgs),
    On(off::OnArgs),
    Eval(eval::Args),
    Key(key::Args),
    Completions(completions::Args),
    Hook(hook::Args),
    #[command(hide = true)]
    FollowUp(hook::background::Args),
    #[command(hide = true)]
    KillOrphans(orphans::Args),
}

impl Command {
    /// An error is printed, and ends the program with exit code 2.
    pub fn run(self, out: &mut Terminal) -> Result<ExitCode> {
        match self {
            Self::Demo(args) => demo::run(args, out),
            Self::Audit(args) => audit::run(args, out),
            Self::Install(args) => install::run(args, out),
            Self::Uninstall(args) => install::uninstall::run(args, out),
            Self::Init(args) => init::run(args, out),
            Self::Doctor(args) => doctor::run(args, out),
            Self::Why(args) => why::run(args, out),
            Self::Wrong(args) => wrong::run(args, out),
            Self::Check(args) => check::run(args, out),
            Self::Receipt(args) => receipt::run(args, out),
            Self::Export(args) => export::run(args, out),
            Self::Log(args) => log::run(args, out),
            Self::Label(args) => label::run(args, out),
            Self::Review(args) => review::run(args, out),
            Self::Report(args) => report::run(args, out),

            Self::Policy(args) => policy::run(args, out),
            Self::Off(args) => off::off(args, out),
            Self::On(args) => off::on(args, out),
            Self::Eval(args) => eval::run(args, out),
            Self::Key(args) => key::run(args, out),
            Self::Completions(args) => completions::run(args, out),
            // `main` has taken this one already. It is here for the help and the completions.
            Self::Hook(_) => Ok(hook::main()),
            Self::FollowUp(args) => hook::background::run(args),
            Self::KillOrphans(args) => Ok(orphans::run(args)),
        }
    }
}
