//! `turnproof policy`: write, check, test and trust a policy.

mod init;
mod lint;
pub mod replay;
mod show;

mod test;
pub mod trust;

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use turnproof_core::policy::{self, Policy, SettingsFile, SettingsRole, Switches, trust_keys};

use super::policy_file::{broken, read};
use crate::home::Home;
use crate::terminal::Terminal;

/// Write, check, test and trust a policy
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  turnproof policy init                      Start a policy for this project
  turnproof policy test                      Run the cases beside it
  turnproof policy replay .turnproof.toml    See which past stops it would change
  turnproof policy trust                     Put it in force")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Init(init::Args),
    Show(show::Args),
    Lint(lint::Args),
    Test(test::Args),
    Replay(Box<replay::Args>),
    Trust(trust::Args),
    /// Print the JSON Schema of a policy file, for editors
    Schema,
}

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    match args.command {
        Command::Init(args) => init::run(args, out),
        Command::Show(args) => show::run(args, out),
        Command::Lint(args) => lint::run(args, out),
        Command::Test(args) => test::run(args, out),
        Command::Replay(args) => replay::run(*args, out),
        Command::Trust(args) => trust::run(args, out),
        Command::Schema => Ok(out.verbatim(&policy::schema()).map(|()| ExitCode::SUCCESS)?),
    }
}

/// The role that a file's name suggests.
fn role_of(path: &Path) -> SettingsRole {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if name.starts_with(".turnproof") { SettingsRole::Project } else { SettingsRole::User }
}

/// What would be in force at `file` with it trusted and nothing muted. Its own mistakes are an error.
pub fn try_out(home: &Home, file: &SettingsFile) -> Result<Policy> {
    let dir = Path::new(&file.path)
        .parent()
        .filter(|dir| dir.is_absolute() && file.role == SettingsRole::Project);
    try_out_in(home, file, dir)
}

/// Like [`try_out`], for a session that began in `dir`.
pub fn try_out_in(home: &Home, file: &SettingsFile, dir: Option<&Path>) -> Result<Policy> {
    let mut files = home.settings(dir.as_slice());
    files.retain(|other| other.role != SettingsRole::Switches && !takes_the_place_of(file, other));
    let mut switches = home.switches().unwrap_or_default();
    switches.muted.clear();
    files.extend([file.clone(), trusting(switches, file)]);
    let mut policy = Policy::load(&files, &dir.unwrap_or(Path::new("")).to_string_lossy());
    policy.errors.retain(|error| error.path == file.path);
    if policy.errors.is_empty() { Ok(policy) } else { Err(broken(&policy.errors)) }
}

fn takes_the_place_of(draft: &SettingsFile, file: &SettingsFile) -> bool {
    draft.role == file.role && (draft.role == SettingsRole::User || draft.path == file.path)
}

/// `switches` as a settings file that trusts `policy` too, to see what would then be in force.
fn trusting(mut switches: Switches, policy: &SettingsFile) -> SettingsFile {
    switches.trust(&trust_keys(policy, &[])[0], policy.content.as_deref().unwrap_or_default());
    switches.to_file()
}
