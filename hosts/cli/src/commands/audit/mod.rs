//! `turnproof audit`: judges every stop of past transcripts.

mod import;
mod models;
mod print;
mod progress;
mod replay;
mod run;
mod summary;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use rayon::prelude::*;
use turnproof_core::transcript::CURSOR;

use self::import::Importer;
use self::progress::Progress;
use self::replay::{Audited, Auditor};
use self::summary::Summary;
use super::init;
use crate::discover::{self, Listing};
use crate::gate::Gate;
use crate::home::{Home, real_path};
use crate::terminal::{self, Terminal};
use crate::transcript::TranscriptRef;
use crate::{clock, harness, jev};

/// Judge every stop of your past sessions, or of an unattended run
///
/// Needs no hook. Calls no model and runs no command, and writes nothing without --record. Git is
/// not asked, since today's working tree says nothing of an old stop.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  turnproof audit                          Every session of every harness
  turnproof audit --since 7d --project .   This project's last week
  turnproof audit runs/ --exit-code        Fail a CI job on a false claim
  turnproof audit jobs/ --by model         Compare the models of a benchmark
  turnproof audit --record                 Fill the log, for `turnproof review`")]
pub struct Args {
    /// Transcripts, folders to search, FILE:LINE, or - for standard input [default: where each harness keeps its sessions]
    paths: Vec<TranscriptRef>,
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
    /// Exit 1 for a false claim that the agent did not correct, else 2 if anything was not judged
    #[arg(long)]
    exit_code: bool,
    /// Compare the runs in a table, instead of listing the findings
    #[arg(long, value_name = "WHAT")]
    by: Option<Grouping>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Print Markdown, for a CI job's summary
    #[arg(long, conflicts_with_all = ["json", "by"])]
    markdown: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Grouping {
    Model,
}

impl Args {
    /// What to say if no stop is found.
    fn nothing_found(&self) -> String {
        let roots =
            if self.paths.is_empty() { discover::usual_folders() } else { self.paths.clone() };
        let shown: Vec<_> = roots.iter().map(TranscriptRef::to_string).collect();
        let mut text = match roots[..] {
            [] => "No stop was found: no harness has saved a session here".to_owned(),
            _ => format!("No stop was found in {}", shown.join(", ")),
        };
        if let Some(since) = self.since {
            text += &format!(", since {}", terminal::local_time(since));
        }
        if let Some(project) = &self.project {
            text += &format!(", for the project {}", terminal::path(&real_path(project)));
        }
        let next_step = if self.paths.is_empty() {
            "`turnproof audit PATH` searches another folder"
        } else if self.since.is_some() || self.project.is_some() {
            "Try it without --since and --project"
        } else {
            "Without a path, it searches the harnesses' own folders"
        };
        format!("{text}. {next_step}.")
    }
}

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    let home = Home::locate()?;
    let policy = args.policy.as_deref().map(super::policy_file::given).transpose()?;
    let importer = args.record.then(|| Importer::open(&home)).transpose()?;
    let auditor = Auditor {
        home: &home,
        gate: Gate::new(&home),
        policy: policy.as_ref(),
        since: args.since,
        project: args.project.as_deref().map(real_path),
        secrets: jev::secrets(&home),
        importer: importer.as_ref(),
    };

    let Listing { files, ignored, failures } = match &args.paths[..] {
        [] => Listing { ignored: 0, ..discover::usual_sessions() },
        paths => discover::all_files(paths),
    };
    let progress = Progress::new(files.iter().map(|file| file.bytes).sum())?;
    // Taken in order, largest first, so that no thread is left with a big file at the end.
    let audited = files.iter().par_bridge().map(|file| {
        let audited = progress.of_file(file.bytes, |on_read| auditor.audit(file, on_read))?;
        Ok((file.reference.path.clone(), audited))
    });
    let audited: Result<Vec<_>> = audited.collect();
    progress.finish();
    let audited = audited?;

    let empty_folders = empty_folders(&args.paths, &audited);
    let mut summary = Summary::new(audited, failures, args.by.is_some());
    summary.ignored += ignored;
    summary.empty_folders = empty_folders;

    print::warnings(&summary);
    if args.paths.is_empty() && harness::has_cursor() {
        terminal::warning(CURSOR);
    }
    match args {
        Args { json: true, .. } => out.json(&summary)?,
        Args { markdown: true, .. } => out.verbatim(&print::markdown(&summary))?,
        _ => print::text(&summary, &args, out)?,
    }
    // Transcripts that were named, as in a CI job, need not be of the project that we stand in.
    if args.paths.is_empty() && !args.json && !args.markdown {
        let project = args.project.clone().map_or_else(std::env::current_dir, Ok)?;
        if init::lacks_checks(&home.policy(&project)) {
            writeln!(out, "{}. {}", init::NO_CHECK, init::HOW_TO_ADD)?;
        }
    }
    let read_nothing = !summary.errors.is_empty() && summary.sessions == 0;
    Ok(match args.exit_code {
        true => summary.grade().exit_code(),
        false => ExitCode::from(if read_nothing { 2 } else { 0 }),
    })
}

/// The folders among `paths` that hold no transcript, as when a CI job failed to save its run.
fn empty_folders(paths: &[TranscriptRef], audited: &[(PathBuf, Audited)]) -> Vec<String> {
    let transcripts =
        || audited.iter().filter(|(_, result)| !result.is_ignored).map(|(file, _)| file);
    let holds_one = |folder: &TranscriptRef| {
        // A file that two paths lead to is listed under the first alone.
        let real_folder = real_path(&folder.path);
        transcripts().any(|file| file.starts_with(&folder.path))
            || transcripts().any(|file| real_path(file).starts_with(&real_folder))
    };
    let folders = paths.iter().filter(|path| path.path.is_dir() && !path.is_stdin());
    let empty = folders.filter(|folder| !holds_one(folder));
    empty.map(|folder| folder.path.to_string_lossy().into_owned()).collect()
}
