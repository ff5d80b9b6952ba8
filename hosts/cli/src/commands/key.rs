//! `turnproof key`: keeps the Jev key in a file that both hosts read.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::files::{self, Durability};
use crate::home::{Home, MAX_KEY_BYTES};
use crate::jev::{KEY_VARIABLE, Key, KeySource};
use crate::sharing::Sharing;
use crate::terminal::{self, Terminal};

/// Set, locate or remove the key for Jev
///
/// Jev is a decision model whose answers are logged beside each stop. Everything else works
/// without it. To store a key is to agree that stops are sent. TYPESAFE_API_KEY comes before the
/// stored key, but alone it sends nothing.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  turnproof key set                     Type it, unseen
  pass show jev | turnproof key set     Take it from a password manager
  turnproof key status")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Store a key, typed unseen or read from standard input
    Set {
        // Caught here, because clap's complaint about an argument would repeat it.
        #[arg(hide = true)]
        mistake: Vec<String>,
    },
    /// Say whether there is a key and where it comes from, without showing it
    Status {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Delete the stored key
    Remove,
}

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    let home = Home::locate()?;
    let file = home.key_file();
    let shown = terminal::path(&file);
    match args.action {
        Action::Set { mistake } => {
            ensure!(
                mistake.is_empty(),
                "a key is not taken as an argument, where history and other programs can see it: \
                 run `turnproof key set` alone"
            );
            store(&home, &ask()?).with_context(|| format!("cannot write {shown}"))?;
            writeln!(out, "The key is stored in {shown}, which only you can read.")?;
        }
        Action::Remove => match fs::remove_file(&file) {
            Ok(()) => writeln!(out, "Removed {shown}.")?,
            Err(error) if files::is_missing(&error) => {
                writeln!(out, "No key was stored, so there was none to remove.")?
            }
            Err(error) => return Err(error).context(format!("cannot remove {shown}")),
        },
        Action::Status { json: true } => {
            let source = Key::find(&home).map(|key| key.source);
            let stored = Key::stored(&home).is_some();
            out.json(&json!({"source": source, "stored": stored, "file": file.to_string_lossy()}))?;
            return Ok(ExitCode::SUCCESS);
        }
        Action::Status { json: false } => {}
    }
    let sharing = Sharing::here(&home)?;
    match (sharing.key, Key::stored(&home)) {
        (Some(KeySource::Environment), Some(_)) => {
            writeln!(out, "{KEY_VARIABLE} is set, and is used instead of the stored key.")?;
        }
        (Some(source), _) if !sharing.sends => writeln!(out, "There is a key {source}.")?,
        _ => {}
    }
    writeln!(out, "{}", terminal::wrap(&sharing.to_string(), 0))?;
    Ok(ExitCode::SUCCESS)
}

fn ask() -> Result<String> {
    let typed = if io::stdin().is_terminal() {
        rpassword::prompt_password("Jev API key (not shown): ")?
    } else {
        turnproof_core::text::decode(&files::read_up_to(io::stdin(), MAX_KEY_BYTES)?).into_owned()
    };
    let key = typed.trim();
    ensure!(!key.is_empty(), "no key was given, so nothing was changed: type one, or pipe it in");
    ensure!(
        typed.len() < MAX_KEY_BYTES as usize && key.chars().all(|c| c.is_ascii_graphic()),
        "that is not a key, which is one word of ASCII characters: copy it again"
    );
    ensure!(
        !key.starts_with(['"', '\'']) && !key.starts_with(KEY_VARIABLE),
        "give the key alone, without quotes or a variable's name: nothing was changed"
    );
    Ok(key.to_owned())
}

fn store(home: &Home, key: &str) -> io::Result<()> {
    // A replacement keeps the old file's mode, so that is put right first.
    #[cfg(unix)]
    if home.key_file().is_file() {
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o600);
        fs::set_permissions(home.key_file(), private)?;
    }
    files::replace(&home.key_file(), format!("{key}\n").as_bytes(), Durability::Synced)
}
