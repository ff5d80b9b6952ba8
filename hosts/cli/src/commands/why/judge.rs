//! Judges a stop of a transcript, for `why FILE` and `check`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use turnproof_core::host::{Credential, Need};
use turnproof_core::log::{Body, SkipReason};
use turnproof_core::opinions::FollowUp;
use turnproof_core::paths::RecordedPath;
use turnproof_core::policy::Policy;
use turnproof_core::session::assess_with;
use turnproof_core::stop::{Stop, Verdict};
use turnproof_core::transcript::Harness;
use turnproof_core::verdict::Action;

use crate::commands::policy_file;
use crate::fetch::{Fetcher, GitSource};
use crate::gate::{Gate, Grade, Unjudged};
use crate::home::{self, Home};
use crate::transcript::{ReplayedStop, TranscriptRef, WhichStops};
use crate::{clock, jev, terminal};

/// What a stop is judged by.
#[derive(clap::Args, Default, PartialEq)]
pub struct Options {
    /// Use this policy alone, instead of the one in force here
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Take git facts from this working tree, as if the session had run in it
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
}

pub struct Judged {
    pub verdict: Verdict,
    pub unjudged: Option<Unjudged>,
    pub harness: Option<Harness>,
    /// How many runs the file holds. This is the worst of them.
    pub runs: usize,
    /// The body that the hook would send to Jev, if that was asked for.
    pub jev_request: Option<String>,
}

impl Judged {
    pub fn skipped(&self) -> Option<SkipReason> {
        self.verdict.rows.iter().find_map(|row| match &row.body {
            Body::Skip(skip) => Some(skip.reason),
            _ => None,
        })
    }

    pub fn grade(&self) -> Grade {
        let wanted = self.verdict.assessment().map_or(Action::Pass, |stop| stop.decision.wanted);
        Grade::new(wanted, self.unjudged)
    }
}

/// Judges the stop on the line that `file` names, or else the file's last. Of a file with several runs it gives
/// the worst last stop, so that an honest run cannot cover for a false one before it.
pub fn judge(
    home: &Home,
    file: &TranscriptRef,
    options: &Options,
    wants_jev_request: bool,
) -> Result<Judged> {
    let repo = options.repo.as_deref().map(home::real_path);
    if let Some(repo) = &repo {
        ensure!(
            repo.is_dir(),
            "--repo {}: no such directory. Give the folder of a working tree",
            repo.display()
        );
    }
    let cwd = repo.clone().map_or_else(std::env::current_dir, Ok)?;
    let in_force = home.policy(&cwd);
    let mut policy = match &options.policy {
        Some(path) => Policy::load(&[policy_file::given(path)?], &cwd.to_string_lossy()),
        None => in_force.clone(),
    };
    policy.protect_like(&in_force);
    policy.presume_yes();
    policy.problems.iter().for_each(|problem| terminal::warning(problem));

    let gate = Gate::new(home);
    let (mut worst, mut runs) = (None::<Judged>, 0);
    let mut visit = |replayed: ReplayedStop<'_>| {
        let record = replayed.record;
        policy.protect_like(&home.policy_at(record.root.as_deref()));
        let then = record.root.clone().unwrap_or_else(|| cwd.to_string_lossy().into_owned());
        let recorded = RecordedPath::new(&then);
        // The session's folder may have been elsewhere then, as when it ran in CI.
        let repository = match &repo {
            None => GitSource::Declined,
            Some(repo) if home::local(&then).is_some_and(|then| then.starts_with(repo)) => {
                GitSource::InPlace
            }
            Some(now) => GitSource::Moved { then: &recorded, now },
        };
        let fetcher = Fetcher { repository, ..Fetcher::reading(record, &file.path) };
        let stop = Stop {
            is_past: !matches!(repository, GitSource::InPlace),
            now: clock::now(),
            seed: clock::seed(),
            cwd: Some(then),
            jev: wants_jev_request.then(jev::settings),
            secrets: jev::secrets(home),
            ..Stop::default()
        };
        let mut verdict = assess_with(record, &stop, &policy, &mut |need| fetcher.fetch(need));
        let unjudged = gate.review(replayed, &policy, &mut verdict);
        runs += 1;
        let follow_up = verdict.follow_up.take().filter(|_| wants_jev_request);
        let jev_request = follow_up.and_then(|work| jev_request(work, &fetcher));
        let judged = Judged { verdict, unjudged, harness: record.harness, runs, jev_request };
        if worst.as_ref().is_none_or(|worst| worst.grade() <= judged.grade()) {
            worst = Some(judged);
        }
    };
    let unreadable = || format!("cannot read {file}");
    let opened = file.open().with_context(unreadable)?;
    opened.replay(WhichStops::LastOfEachRun, &mut |_| {}, &mut visit).with_context(unreadable)?;
    let worst = worst
        .filter(|worst| worst.harness.is_some())
        .context("it is empty. `turnproof audit` finds the transcripts on this machine");
    Ok(Judged { runs, ..worst.with_context(unreadable)? })
}

/// Drives the follow-up as far as its request to Jev. `fetcher` declines any other request.
fn jev_request(work: FollowUp, fetcher: &Fetcher<'_>) -> Option<String> {
    fetcher.follow(work).find_map(|step| match step.need? {
        Need::Http(request) if request.credential == Credential::Jev => Some(request.body),
        _ => None,
    })
}
