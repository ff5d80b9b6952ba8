//! `turnproof policy show`: each value in force, and where it came from.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};
use turnproof_core::policy::{Setting, SettingOrigin};

use crate::home::Home;
use crate::terminal::{self, ACCENT, DIM, Terminal, paint};

/// The column at which origins stand, unless a value runs past it.
const COLUMN: usize = 48;

/// Show each value in force here, and where it came from
#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    let policy = Home::locate()?.policy(&std::env::current_dir()?);
    let settings = policy.values();
    if args.json {
        let (hash, trust, problems) = (&policy.hash, policy.trust, &policy.problems);
        out.json(
            &json!({"hash": hash, "trust": trust, "problems": problems, "settings": settings}),
        )?;
        return Ok(ExitCode::SUCCESS);
    }
    for setting in &settings {
        let origin = match &setting.origin {
            None => paint(DIM, "# default"),
            Some(SettingOrigin { path, line }) => {
                let line = line.map(|line| format!(":{line}")).unwrap_or_default();
                paint(ACCENT, format!("# {}{line}", terminal::path(Path::new(path))))
            }
        };
        writeln!(out, "{:COLUMN$} {origin}", assignment(setting))?;
    }
    policy.problems.iter().for_each(|problem| terminal::warning(problem));
    Ok(ExitCode::SUCCESS)
}

/// `key = value` on one line. Nothing is cut or dropped, since trust is given on what this shows.
pub fn assignment(setting: &Setting) -> String {
    format!("{} = {}", setting.key, visible(&setting.value))
}

/// A value as TOML, with control characters escaped so that none can hide a part of a command.
fn visible(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", items.iter().map(visible).collect::<Vec<_>>().join(", "))
        }
        Value::String(text) => {
            let plain =
                |c: char| c != '\'' && (matches!(c, '"' | '\\') || c.escape_debug().len() == 1);
            if text.contains(['"', '\\']) && text.chars().all(plain) {
                format!("'{text}'")
            } else {
                format!("{text:?}")
            }
        }
        other => other.to_string(),
    }
}
