//! Reads the sessions that a receipt is about.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use turnproof_core::receipt::SessionLedger;
use turnproof_core::redact::Pattern;
use turnproof_core::session;
use turnproof_core::transcript::{Harness, Record, Tool};

use crate::fetch::Fetcher;
use crate::gate::Unjudged;
use crate::home::{self, Home};
use crate::transcript::{self, ReplayedStop, RunEnd, TranscriptRef, WhichStops};

/// The sessions of one receipt, oldest first.
#[derive(Default)]
pub struct Gathered {
    pub sessions: Vec<Session>,
    /// What they may be missing, a sentence each.
    pub unjudged: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// A file that was named. With no final message, its run did not get to its end.
    FinishedRun,
    /// The repository's own sessions. The agent may be asking for its receipt in mid-turn.
    WorkSoFar,
}

pub struct Session {
    pub about: About,
    pub ledger: SessionLedger,
    /// What its paths are relative to, if that folder is on this machine.
    pub root: Option<PathBuf>,
    pub secret_patterns: Vec<Pattern>,
}

#[derive(Serialize, Deserialize)]
pub struct About {
    pub session: Option<String>,
    pub harness: Option<Harness>,
    pub model: Option<String>,
    pub branch: Option<String>,
}

/// Each run in a file, or the one up to the stop that `place` names.
pub fn read(home: &Home, place: &TranscriptRef, purpose: Purpose) -> Result<Gathered> {
    let unreadable = || format!("cannot read {place}");
    let mut gathered = Gathered::default();
    let mut add = |moment: ReplayedStop<'_>| gathered.add(home, &place.path, moment, purpose);
    let opened = place.open().with_context(unreadable)?;
    opened.replay(WhichStops::LastOfEachRun, &mut |_| {}, &mut add).with_context(unreadable)?;
    Ok(gathered)
}

/// Whether a session worked on a branch.
pub enum OnBranch {
    Yes,
    No,
    /// Its harness records no branch.
    NotRecorded,
}

impl Gathered {
    pub fn add(&mut self, home: &Home, path: &Path, moment: ReplayedStop<'_>, purpose: Purpose) {
        let session = Session::new(home, path, moment.record);
        let matters =
            |flaw: &Unjudged| *flaw != Unjudged::NoMessage || purpose == Purpose::FinishedRun;
        let is_partial = moment.record.has_dropped_items || session.ledger.lacks_a_subagent();
        let flaw = Unjudged::in_record(moment).filter(matters);
        if let Some(flaw) = flaw.or(is_partial.then_some(Unjudged::MissingEvidence)) {
            let place = TranscriptRef { path: path.to_owned(), line: moment.line() };
            self.unjudged.push(format!("{place}: {}", flaw.reason()));
        }
        self.sessions.push(session);
    }

    /// Adds a session that worked on `branch`, up to where it last left it.
    pub fn add_on_branch(&mut self, home: &Home, path: &Path, branch: &str) -> Result<OnBranch> {
        let (mut session, left_at) = read_lines(path, usize::MAX, branch)?;
        match left_at {
            _ if is_on(session.record()?, branch) => {}
            Some(lines) => session = read_lines(path, lines, branch)?.0,
            None if session.branch().is_none() => return Ok(OnBranch::NotRecorded),
            None => return Ok(OnBranch::No),
        }
        let moment = ReplayedStop { record: session.record()?, ending: Some(RunEnd::Whole) };
        self.add(home, path, moment, Purpose::WorkSoFar);
        if let Some(added) = self.sessions.last_mut() {
            added.about.branch = Some(branch.to_owned());
        }
        Ok(OnBranch::Yes)
    }
}

/// Also gives the last line that left `branch`. It holds the result of the command that did so.
fn read_lines(path: &Path, most: usize, branch: &str) -> Result<(session::Session, Option<usize>)> {
    transcript::check_size(path)?;
    let mut source = BufReader::new(transcript::open(path)?);
    let (mut session, mut lines, mut left_at) = (session::Session::new(None), 0, None);
    while lines < most
        && let chunk @ [_, ..] = source.fill_buf()?
    {
        let end = memchr::memchr(b'\n', chunk);
        let (length, was_on) =
            (end.map_or(chunk.len(), |at| at + 1), session.branch() == Some(branch));
        session.feed(&chunk[..length])?;
        source.consume(length);
        lines += usize::from(end.is_some());
        left_at = (was_on && session.branch() != Some(branch)).then_some(lines).or(left_at);
    }
    Ok((session, left_at))
}

/// Some harnesses name the branch only at a session's start, or never. Then its own switches tell.
fn is_on(record: &Record, branch: &str) -> bool {
    let calls = record.items().iter().rev().filter_map(|item| item.call());
    let mut lines =
        calls.filter(|it| matches!(it.call.tool, Tool::Shell { .. })).map(|it| it.input());
    let switches_to = |line: &str| {
        let words: Vec<&str> = line
            .split([' ', ';', '\n', '"', '\''])
            .filter(|it| !matches!(*it, "" | "-b" | "-B" | "-c" | "-C"))
            .collect();
        words
            .windows(3)
            .any(|it| it[0] == "git" && ["checkout", "switch"].contains(&it[1]) && it[2] == branch)
    };
    record.context.branch.as_deref() == Some(branch)
        || record.harness != Some(Harness::ClaudeCode) && lines.any(switches_to)
}

impl Session {
    fn new(home: &Home, path: &Path, record: &Record) -> Self {
        let policy = home.policy_at(record.root.as_deref());
        let root = home::local(policy.root(record.root.as_deref().unwrap_or_default()))
            .filter(|it| it.is_dir());
        let fetcher = Fetcher::reading(record, path);
        let context = record.context.clone();
        Self {
            about: About {
                session: context.session,
                harness: record.harness,
                model: context.model,
                branch: context.branch,
            },
            ledger: SessionLedger::new(record, &policy, root.is_some(), &mut |need| {
                fetcher.fetch(need)
            }),
            root,
            secret_patterns: policy.secret_patterns,
        }
    }
}
