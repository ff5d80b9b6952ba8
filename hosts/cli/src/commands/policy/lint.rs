//! `turnproof policy lint`: names the mistakes in a policy.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use serde_json::json;
use turnproof_core::case;
use turnproof_core::policy::{Policy, Problem, SettingsFile, SettingsRole};

use crate::home::Home;
use crate::terminal::{self, GOOD, Terminal, paint};

/// Check a policy for mistakes
///
/// Exits 0 if there are none, and 2 otherwise.
#[derive(clap::Args)]
pub struct Args {
    /// A policy, or its cases. The default is every settings file that applies here
    file: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    let (files, errors) = match &args.file {
        Some(path) => named(path)?,
        None => {
            let files = Home::locate()?.settings(&[&std::env::current_dir()?]);
            let policy = Policy::load(&files, "");
            (files, [policy.errors, policy.remarks].concat())
        }
    };
    let policies =
        files.iter().filter(|file| matches!(file.role, SettingsRole::User | SettingsRole::Project));
    let paths: Vec<&String> = policies.map(|file| &file.path).collect();
    if args.json {
        out.json(&json!({"ok": errors.is_empty(), "files": paths, "errors": errors}))?;
    } else {
        errors.iter().for_each(|error| terminal::error(&anyhow!(error.clone())));
        for path in paths.iter().filter(|path| errors.iter().all(|error| error.path != ***path)) {
            writeln!(out, "{} {}", paint(GOOD, "ok"), terminal::path(Path::new(path)))?;
        }
        if paths.is_empty() {
            writeln!(
                out,
                "There is no policy file here, so the defaults apply. `turnproof init` writes one."
            )?;
        }
    }
    Ok(ExitCode::from(if errors.is_empty() { 0 } else { 2 }))
}

/// The files that were read for `path`, and their mistakes. Cases name rules, so they are read
/// after the policy beside them.
fn named(path: &Path) -> Result<(Vec<SettingsFile>, Vec<Problem>)> {
    let role = super::role_of(path);
    let file = super::read(role, path)?;
    let Some(beside) = super::test::policy_beside(path).filter(|policy| policy.exists()) else {
        let errors = Policy::alone(&file).map_or_else(|errors| errors, |policy| policy.remarks);
        return Ok((vec![file], errors));
    };
    let policy = super::read(role, &beside)?;
    Ok(match Policy::alone(&policy) {
        Ok(loaded) => {
            let errors =
                case::read(&file, &loaded).err().into_iter().chain(loaded.remarks).collect();
            (vec![policy, file], errors)
        }
        Err(errors) => (vec![policy], errors),
    })
}
