//! `turnproof policy replay`: the log's stops under a draft policy.

mod draft;
mod report;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use indicatif::ProgressIterator;
use rayon::prelude::*;
use turnproof_core::log::{Assessment, LoggedStop, Projects};
use turnproof_core::policy::{Mode, Policy};
use turnproof_core::replay::{replay, replay_on};
use turnproof_core::session::assess_with;
use turnproof_core::stop::Stop;
use turnproof_core::transcript::Record;
use turnproof_core::verdict::Facts;

use crate::commands::log::selection::Selection;
use crate::fetch::Fetcher;
use crate::home::Home;
use crate::logbook::{Logbook, Sources};
use crate::terminal::Terminal;
use crate::{jev, transcript};
use draft::{Draft, Layer};
use report::Report;

/// Decide the log's stops again under a draft policy, and list what changes
///
/// Runs no command, calls no model and writes nothing. Exits 1 if there was no stop to replay.
#[derive(clap::Args)]
pub struct Args {
    /// The draft. It need not be trusted
    file: PathBuf,
    /// The policy that it stands in for. The default is `project` for a name that starts with
    /// .turnproof, and `user` for any other
    #[arg(long = "as", value_name = "LAYER")]
    layer: Option<Layer>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    selection: Selection,
}

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    let home = Home::locate()?;
    let mut draft = Draft::read(&home, &args.file, args.layer)?;
    let book = Logbook::open(&home, &args.sources)?;
    let projects = Projects::new(book.log.stops(), draft.repository.as_deref());
    let mut stops = args.selection.select(&book)?.stops;
    stops.sort_by_key(|stop| stop.time);

    let mut report = Report::default();
    // Most stops are decided again from their logged facts. Where the draft would have gathered other
    // facts, they wait here, so that each transcript is read once.
    let mut by_transcript: BTreeMap<_, Vec<&LoggedStop>> = BTreeMap::new();
    for stops in stops.chunks(1024).progress() {
        let logged: Vec<_> =
            stops.par_iter().map(|stop| book.assessment(stop)).collect::<Result<_>>()?;
        let mut cases = Vec::new();
        for (&stop, logged) in stops.iter().zip(&logged) {
            let folder = draft.folder(stop.project.as_deref(), projects.of(stop));
            match draft.policy(folder.as_deref(), logged.mode == Mode::Shadow) {
                Some(policy) => cases.push((stop, logged, folder, policy)),
                None => report.other_projects += 1,
            }
        }
        let replayed: Vec<_> =
            cases.par_iter().map(|(_, logged, _, policy)| replay(policy, logged)).collect();
        for ((stop, logged, folder, _), replayed) in cases.into_iter().zip(replayed) {
            match (replayed, &logged.origin.transcript) {
                (None, Some(path)) => {
                    let session = (path.clone(), folder, logged.mode == Mode::Shadow);
                    by_transcript.entry(session).or_default().push(stop);
                }
                (replayed, _) => report.add(stop, logged, replayed),
            }
        }
    }
    let secrets = jev::secrets(&home);
    for ((path, project, in_shadow), stops) in by_transcript.into_iter().progress() {
        let Some(policy) = draft.policy(project.as_deref(), in_shadow) else { continue };
        let logged: Vec<Assessment> =
            stops.iter().map(|stop| book.assessment(stop)).collect::<Result<_>>()?;
        let gathered = gather_again(Path::new(&path), &policy, &logged, &secrets);
        report.from_transcripts += gathered.len();
        for (stop, logged) in stops.into_iter().zip(&logged) {
            let facts = gathered.get(&logged.key);
            report.add(stop, logged, facts.map(|facts| replay_on(&policy, logged, facts)));
        }
    }
    let is_empty = report.replayed == 0;
    report.print(&draft.describe(), args.json, out)?;
    Ok(ExitCode::from(u8::from(is_empty)))
}

/// Gathers the facts of the `logged` stops again under `policy`, and gives them by each stop's key.
/// A stop that the transcript no longer holds is left out.
pub fn gather_again(
    path: &Path,
    policy: &Policy,
    logged: &[Assessment],
    secrets: &[String],
) -> BTreeMap<String, Facts> {
    let mut gathering = policy.clone();
    gathering.settings.mode = Mode::Shadow;
    let mut gathered = BTreeMap::new();
    let mut at_stop = |record: &Record| {
        let task = record.task_id();
        let Some(first) = logged.iter().find(|stop| stop.task == task) else { return };
        let stop = Stop {
            is_past: true,
            cwd: first.origin.project.clone(),
            secrets: secrets.to_vec(),
            ..Stop::default()
        };
        let fetcher = Fetcher::reading(record, path);
        let verdict = assess_with(record, &stop, &gathering, &mut |need| fetcher.fetch(need));
        let is_logged = logged.iter().any(|stop| stop.key == verdict.key);
        if let Some(now) = verdict.assessment().filter(|_| is_logged) {
            gathered.insert(verdict.key.clone(), now.facts.clone());
        }
    };
    // A transcript that is gone or damaged leaves its stops to be counted as not replayable.
    if let Ok(mut session) = transcript::replay(path, None, &mut at_stop) {
        session.record().into_iter().for_each(at_stop);
    }
    gathered
}
