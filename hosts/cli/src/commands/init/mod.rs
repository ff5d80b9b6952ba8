//! `turnproof init`: finds the project's checks, and has them run at each stop.

mod additions;
mod find;
mod package;
mod proposal;
mod table;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use turnproof_core::checks::{FirstRun, first_run};
use turnproof_core::ledger::RunResult;
use turnproof_core::policy::{Policy, Trust};
use turnproof_core::text::one_line;
use turnproof_core::verdict::RequirementResult;

use self::additions::{additions, sets_nothing, with_checks};
use self::proposal::Proposal;
use super::policy::{trust, try_out};
use super::policy_file::PolicyFile;
use crate::fetch::{Fetcher, GitSource};
use crate::files;
use crate::home::{self, Home};
use crate::terminal::table::plain;
use crate::terminal::{self, BAD, BOLD, DIM, GOOD, Terminal, WARN, count, paint};

pub const NO_CHECK: &str = "This project has no check for turnproof to run";
pub const HOW_TO_ADD: &str = "`turnproof init` finds its tests and sets them up.";

const NONE_FOUND: &str = "\
No check was found. Name your own in .turnproof.toml, and run `turnproof init` again:

  [checks.test]
  run = \"./run-tests\"";

/// How much is shown of a check that fails already.
const MAX_SHOWN_LINES: usize = 5;

/// Find this project's tests, and have them run when an agent stops
///
/// Looks at what agents ran in this project's past sessions, then at its files and its CI. Runs each
/// check once, adds it to .turnproof.toml, and trusts that. What fails now is not held against an agent.
#[derive(clap::Args)]
pub struct Args {
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// Only show the checks: run nothing and write nothing
    #[arg(long)]
    dry_run: bool,
    /// With --dry-run, print one JSON object
    #[arg(long, requires = "dry_run")]
    json: bool,
}

/// A policy that waits for trust may hold checks, and the person is told of that instead.
pub fn lacks_checks(policy: &Policy) -> bool {
    policy.trust.is_none_or(|trust| trust == Trust::Trusted) && checks_of(policy).is_empty()
}

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    let (home, root) = (Home::locate()?, project_root()?);
    let file = PolicyFile::open(root.join(crate::home::PROJECT_POLICY))?;
    let before = file.with(&file.text);
    let existing = checks_of(&try_out(&home, &before)?);
    let mut new = additions(find::proposals(&root), &existing);
    let all: Vec<&Proposal> = existing.iter().chain(&new).collect();
    if args.json {
        return out.json(&json!({"checks": all})).map(|()| ExitCode::SUCCESS);
    } else if all.is_empty() {
        writeln!(out, "{NONE_FOUND}")?;
        return Ok(ExitCode::from(u8::from(!args.dry_run)));
    }
    let name = terminal::path(&file.path);
    show(&all, out)?;
    let draft = try_out(&home, &with_checks(&file, &new)).with_context(|| {
        format!("cannot add to {name}. Write each of its checks as a table, [checks.NAME]")
    })?;
    if args.dry_run {
        writeln!(out, "This was a dry run: nothing was run or written.")?;
        return Ok(ExitCode::SUCCESS);
    }

    let mut is_trusted = sets_nothing(&file) || trust::is_trusted(&home, &before)?;
    if !args.yes {
        ensure!(io::stdin().is_terminal(), "nothing was run or written. In a script, pass --yes");
        if !is_trusted {
            trust::run(trust::Args::default(), out)?;
            is_trusted = trust::is_trusted(&home, &before)?;
        }
        let question = "Run these now, and whenever an agent stops with changed code?";
        ensure!(
            terminal::confirm(question)?,
            "nothing was run or written. To choose the checks yourself, add them to .turnproof.toml"
        );
    }

    // `--yes` agrees to what turnproof found, and not to the commands in a file that nobody has read.
    let (mut working, mut memories) = (Vec::new(), Vec::new());
    for check in existing.iter().filter(|_| is_trusted).chain(&new) {
        if let Some(baseline) = run_once(&home, &draft, &root, check, out)? {
            memories.extend(baseline);
            working.push(check.name.clone());
        }
    }
    new.retain(|check| working.contains(&check.name));
    home.remember(&memories).context("cannot store the baselines")?;
    if !new.is_empty() {
        let after = with_checks(&file, &new);
        file.write(&after)?;
        writeln!(out, "\nAdded {} to {name}.", count(new.len(), "check"))?;
        if is_trusted {
            trust::grant(&home, &after)?;
        }
    }
    let (is_set_up, ending) = match (is_trusted, working.is_empty()) {
        (false, _) => (
            false,
            "The policy has settings that you have not reviewed, so it is not in force. Run `turnproof policy trust`.",
        ),
        (true, true) => {
            (false, "No check could run. Install what they need, and run `turnproof init` again.")
        }
        (true, false) => {
            (true, "The policy is trusted. From now on, a new failure sends the agent back.")
        }
    };
    writeln!(out, "{}", terminal::wrap(ending, 0))?;
    Ok(ExitCode::from(u8::from(!is_set_up)))
}

/// Runs a check and says how it went. Gives its baseline, or `None` if it has no result.
fn run_once(
    home: &Home,
    policy: &Policy,
    root: &Path,
    check: &Proposal,
    out: &mut Terminal,
) -> Result<Option<Vec<(String, String)>>> {
    write!(out, "  {} ... ", paint(BOLD, &check.name))?;
    out.flush()?;
    let started = Instant::now();
    let fetcher = Fetcher {
        repository: GitSource::InPlace,
        // The check's own timeout comes first.
        deadline: Some(started + Duration::from_hours(24)),
        home: Some(home),
        ..Fetcher::default()
    };
    let FirstRun { tried, aftermath } =
        first_run(policy, &check.name, &root.to_string_lossy(), &mut |need| fetcher.fetch(need))
            .context("the policy has lost the check")?;
    let time = format!("{:.1} s", started.elapsed().as_secs_f32());
    let found_no_tests = tried.runs.iter().any(|run| run.result == RunResult::Empty);
    match tried.result {
        RequirementResult::Passed => writeln!(out, "{} in {time}", paint(GOOD, "passed"))?,
        RequirementResult::Failed if !found_no_tests => {
            writeln!(
                out,
                "{} in {time}. This is not held against an agent:",
                paint(BAD, "failed")
            )?;
            let lines = if tried.failures.is_empty() { &tried.output } else { &tried.failures };
            for line in lines.iter().take(MAX_SHOWN_LINES) {
                writeln!(out, "    {}", paint(DIM, one_line(line, 200)))?;
            }
            if lines.len() > MAX_SHOWN_LINES {
                writeln!(out, "    and {} more", lines.len() - MAX_SHOWN_LINES)?;
            }
        }
        _ => {
            let why = if found_no_tests { "it found nothing to check" } else { &tried.detail };
            writeln!(out, "{} after {time}: {}", paint(WARN, "left out"), one_line(why, 400))?;
            return Ok(None);
        }
    }
    Ok(Some(aftermath.memories))
}

/// The folder of the nearest policy in this working tree, or else the top of the tree.
fn project_root() -> Result<PathBuf> {
    let cwd = home::real_path(&std::env::current_dir()?);
    let top = files::checkout_root(&cwd).unwrap_or(&cwd);
    let policy = home::project_policy(&cwd).filter(|policy| policy.starts_with(top));
    Ok(policy.as_deref().and_then(Path::parent).unwrap_or(top).to_owned())
}

fn checks_of(policy: &Policy) -> Vec<Proposal> {
    let values = policy.values();
    let field = |name: &str, field: &str| {
        let setting = values.iter().find(|setting| setting.key == format!("checks.{name}.{field}"));
        setting.and_then(|setting| setting.value.as_str()).unwrap_or_default()
    };
    let keys = values.iter().map(|setting| &setting.key);
    let names = keys.filter_map(|key| key.strip_prefix("checks.")?.strip_suffix(".run"));
    names.map(|name| Proposal::existing(name, field(name, "run"), field(name, "dir"))).collect()
}

fn show(checks: &[&Proposal], out: &mut Terminal) -> io::Result<()> {
    let row = |check: &&Proposal| {
        let [run, dir, source] =
            [&check.run, &check.dir, &check.source].map(|text| one_line(text, 400));
        [(BOLD, check.name.clone()), plain(run), plain(dir), (DIM, source)]
    };
    let rows: Vec<_> = checks.iter().map(row).collect();
    terminal::table::print(out, "  ", ["check", "command", "folder", "from"], &rows)?;
    writeln!(out)
}
