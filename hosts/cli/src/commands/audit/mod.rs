//! `turnproof audit`: judges every stop of past transcripts.

pub mod discover;
mod import;
mod replay;
mod summary;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use turnproof_core::transcript::CURSOR;

use self::import::Importer;
use self::replay::Auditor;
use self::summary::Summary;
use crate::home::{Home, real_path};
use crate::terminal::{self, Terminal};
use crate::{clock, harness, jev};

/// Judge every stop of your past sessions
///
/// Needs no hook. Calls no model and runs no command, and writes nothing without --record. Git is
/// not asked, since today's working tree says nothing of an old stop.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  turnproof audit                          Every session of every harness
  turnproof audit --since 7d --project .   This project's last week
  turnproof audit sessions/ --exit-code    Fail a CI job on a false claim
  turnproof audit --record                 Fill the log, for `turnproof review`")]
pub struct Args {
    /// Transcripts, or folders to search [default: where each harness keeps them]
    paths: Vec<PathBuf>,
    /// Only stops since a date (2026-12-01) or within a span (36h, 7d, 2w)
    #[arg(long, value_name = "WHEN", value_parser = clock::parse_moment)]
    since: Option<i64>,
    /// Only sessions that began in this folder or below it
    #[arg(long, value_name = "DIR", num_args = 0..=1, default_missing_value = ".")]
    project: Option<PathBuf>,
    /// Use this policy alone, instead of the one in force in each project
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Add the stops to the log, except those that it already has
    #[arg(long)]
    record: bool,
    /// Exit 1 for a false claim that the agent did not correct, else 2 if a file was unreadable or no stop was found
    #[arg(long)]
    exit_code: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    /// What to say if no stop is found.
    fn nothing_in(&self, roots: &[PathBuf]) -> String {
        let shown: Vec<_> = roots.iter().map(|root| terminal::path(root)).collect();
        let mut text = match roots {
            [] => "No stop was found: no harness has saved a session here".to_owned(),
            _ => format!("No stop was found in {}", shown.join(", ")),
        };
        if let Some(since) = self.since {
            text += &format!(", since {}", terminal::local_time(since));
        }
        if let Some(project) = &self.project {
            text += &format!(", for the project {}", terminal::path(&real_path(project)));
        }
        let hint = " `turnproof audit PATH` searches another folder.";
        format!("{text}.{}", if self.paths.is_empty() { hint } else { "" })
    }
}

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    let home = Home::locate()?;
    let policy = args.policy.as_deref().map(super::policy::given).transpose()?;
    let importer = args.record.then(|| Importer::open(&home)).transpose()?;
    let auditor = Auditor {
        home: &home,
        policy: policy.as_ref(),
        since: args.since,
        project: args.project.as_deref().map(real_path),
        secrets: jev::secrets(&home),
        importer: importer.as_ref(),
    };

    let mut summary = Summary::default();
    let roots = discover::roots(&args.paths);
    let files = discover::transcripts(&roots, args.since, &mut |path, why| summary.fail(path, why));
    let style = "{bar:32.cyan/dim} {bytes} of {total_bytes}, {eta} left";
    let progress = ProgressBar::new(files.iter().map(|file| file.bytes).sum())
        .with_style(ProgressStyle::with_template(style)?);
    // Taken in order, largest first, so that no thread is left with a big file at the end.
    let audited = files.iter().par_bridge().map(|file| {
        let audited = auditor.audit(file);
        progress.inc(file.bytes);
        audited
    });
    let audited = audited.try_reduce(Summary::default, |a, b| Ok(a.merge(b)));
    progress.finish_and_clear();
    let summary = summary.merge(audited?).sorted();

    summary.warn();
    if args.paths.is_empty() && harness::has_cursor() {
        terminal::warning(CURSOR);
    }
    if args.json {
        out.json(&summary)?;
    } else {
        summary.print(&args.nothing_in(&roots), args.record, out)?;
    }
    let all_bad = !summary.errors.is_empty() && summary.sessions == 0;
    Ok(ExitCode::from(match args.exit_code {
        true if summary.steers > summary.corrected => 1,
        true if !summary.errors.is_empty() || summary.stops == 0 => 2,
        _ if all_bad => 2,
        _ => 0,
    }))
}
