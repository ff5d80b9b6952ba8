//! `turnproof policy init`: a first policy, and cases for it.

use std::fs::File;
use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use super::test::cases_beside;
use crate::files;
use crate::home::{Home, PROJECT_POLICY};
use crate::terminal::{self, Terminal};

const POLICY: &str = include_str!("starter/policy.toml");
const CASES: &str = include_str!("starter/policy.test.toml");

/// Write a first .turnproof.toml here, and test cases beside it
#[derive(clap::Args)]
pub struct Args {
    /// Write your own policy.toml, which applies in every project
    #[arg(long)]
    user: bool,
}

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    let policy = if args.user {
        let home = Home::locate()?;
        files::private_dir(home.root())?;
        home.policy_file()
    } else {
        PROJECT_POLICY.into()
    };
    let new = [(cases_beside(&policy), CASES), (policy, POLICY)];
    for (path, _) in new.iter().rev() {
        ensure!(
            path.symlink_metadata().is_err(),
            "{} exists already, so nothing was written. Edit it, or move it away",
            path.display()
        );
    }
    for (path, content) in new.iter().rev() {
        let written =
            File::create_new(path).and_then(|mut file| file.write_all(content.as_bytes()));
        written.with_context(|| format!("cannot write {}", path.display()))?;
        writeln!(out, "Wrote {}", terminal::path(path))?;
    }
    let next = if args.user {
        "It is in force as soon as it is saved."
    } else {
        "`turnproof policy trust` puts it in force."
    };
    writeln!(out, "Edit the policy, then run `turnproof policy test`. {next}")?;
    Ok(ExitCode::SUCCESS)
}
