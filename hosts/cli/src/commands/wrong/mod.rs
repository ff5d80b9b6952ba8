//! `turnproof wrong`: labels a steer wrong, and offers the narrowest change that stops a repeat.

mod change;
mod search;

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use turnproof_core::log::{Assessment, Truth};
use turnproof_core::text::{one_line, printable};
use turnproof_core::verdict::Action;

use self::change::Change;
use self::search::{Search, SearchResult};
use super::label;
use super::policy::trust;
use super::policy_file::PolicyFile;
use super::why::here::Here;
use super::why::short_id;
use crate::home::{self, Home, PROJECT_POLICY};
use crate::logbook::{Logbook, Sources};
use crate::terminal::{self, ACCENT, BOLD, DIM, Terminal, paint, wrap};

/// Label a steer wrong, and get the narrowest change to the project's policy that stops a repeat
///
/// A change is offered only if the stop, judged again under it, is no longer steered.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  turnproof wrong               The latest steer in this project
  turnproof wrong 3fa9 --yes")]
pub struct Args {
    /// The stop's id, or enough of its start [default: the latest steer in this project]
    id: Option<String>,
    /// Make the change without asking
    #[arg(long, short)]
    yes: bool,
    /// Why the steer was wrong
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
}

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    let home = Home::locate()?;
    let book = Logbook::open(&home, &Sources::default())?;
    let stop = match &args.id {
        Some(id) => book.find(id)?,
        None => {
            // A claim that is repeated after its steer only warns. The steer is the stop before it.
            let steers =
                book.log.stops().filter(|stop| stop.would_steer() && stop.action != Action::Warn);
            let none =
                "no steer of this project is in the log: `turnproof log --wanted steer` lists all";
            Here::new()?.latest(steers).context(none)?
        }
    };
    let (id, logged) = (short_id(stop), book.assessment(stop)?);
    ensure!(
        stop.flagged(),
        "nothing objected at the stop {id}. If its message was false: turnproof label {id} not-done"
    );
    label::append(&home, &book, stop, Some(Truth::Done), args.note.as_deref())?;
    let what = if stop.would_steer() { "steer" } else { "warning" };
    writeln!(
        out,
        "The {what} at stop {id} is labelled wrong. Undo that with `turnproof label {id} none`."
    )?;
    for finding in &logged.decision.findings {
        let line = one_line(&format!("{}: {}", finding.rule, finding.evidence), 400);
        writeln!(out, "{}", paint(DIM, wrap(&line, 2)))?;
    }
    writeln!(out)?;

    let folder =
        logged.origin.project.as_deref().and_then(home::local).filter(|folder| folder.is_dir());
    match folder {
        _ if !stop.would_steer() => writeln!(
            out,
            "It did not send the agent back. `turnproof off RULE --project` silences a rule here."
        )?,
        None => writeln!(
            out,
            "Its project's folder is not on this machine. To get a change, run this where it is."
        )?,
        Some(folder) => offer(&home, &logged, &folder, args.yes, out)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn offer(
    home: &Home,
    logged: &Assessment,
    folder: &Path,
    yes: bool,
    out: &mut Terminal,
) -> Result<()> {
    // The nearest policy within the project, or a new one at its top.
    let top = home::project_dir(folder);
    let nearest = home::project_policy(folder).filter(|path| path.starts_with(&top));
    let file = PolicyFile::open(nearest.unwrap_or_else(|| top.join(PROJECT_POLICY)))?;
    let is_trusted =
        file.before.as_ref().map_or(Ok(false), |read| trust::is_trusted(home, read))?;
    let name = terminal::path(&file.path);
    let to_trust = "Review it with `turnproof policy trust`, in its folder, to put it in force.";
    let search = Search { home, logged, folder, file: &file };
    let found = search.run().context(
        "no change is offered, though `turnproof off RULE --project` silences a rule here. The stop \
         cannot be judged again",
    )?;
    let outcome = match found {
        SearchResult::NothingNeeded if file.before.is_some() && !is_trusted => {
            format!(
                "With {name} as it is, this stop is not steered, but that file is not trusted. {to_trust}"
            )
        }
        SearchResult::NothingNeeded => {
            "No change is needed: today's rules and policy do not steer this stop.".into()
        }
        SearchResult::Nothing(rule) => {
            format!(
                "No change to {name} stops it. `turnproof off {} --project` does.",
                one_line(&rule, 100)
            )
        }
        SearchResult::Changes(changes) => {
            show(&name, &changes, out)?;
            if yes || (io::stdin().is_terminal() && terminal::confirm("Make this change?")?) {
                // A cloned repository could point the link at any file of the person's.
                let is_foreign_link = file.path.is_symlink() && !is_trusted;
                ensure!(!is_foreign_link, "{name} is a link, so nothing was written. {to_trust}");
                let after = file.with(&change::apply(&file.text, &changes)?);
                file.write(&after)?;
                // A trusted file stays so, since the person has just agreed to all that differs.
                if is_trusted {
                    trust::grant(home, &after).with_context(|| format!("{name} was changed"))?;
                    format!("Wrote {name}. It is in force.")
                } else {
                    format!(
                        "Wrote {name}. It is not trusted, so it is NOT in force yet. {to_trust}"
                    )
                }
            } else {
                "Nothing was changed. Add it yourself, or run this again with --yes.".into()
            }
        }
    };
    Ok(writeln!(out, "{outcome}")?)
}

fn show(file_name: &str, changes: &[Change], out: &mut Terminal) -> Result<()> {
    let title = format!("With this in {file_name}, the stop is no longer steered:");
    writeln!(out, "{}\n", paint(BOLD, title))?;
    for line in printable(&change::apply("", changes)?).trim().lines() {
        writeln!(out, "  {}", paint(ACCENT, line))?;
    }
    writeln!(out)?;
    for change in changes {
        writeln!(out, "{}", wrap(&one_line(&change.effect, 800), 0))?;
    }
    Ok(())
}
