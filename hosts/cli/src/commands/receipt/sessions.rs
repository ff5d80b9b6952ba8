//! Finds and reads the sessions that a receipt is about.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use turnproof_core::git;
use turnproof_core::host::Need;
use turnproof_core::log::Assessment;
use turnproof_core::receipt::SessionLedger;
use turnproof_core::redact::Pattern;
use turnproof_core::session::Session;
use turnproof_core::transcript::Harness;

use super::branch::Branch;
use crate::discover::{self, FoundTranscript, Listing};
use crate::fetch::{self, Fetcher, GitSource};
use crate::gate::{self, Unjudged};
use crate::home::{self, Home, real_path};
use crate::terminal;
use crate::transcript::{self, ReplayedStop, RunEnd, TranscriptRef, WhichStops};

/// The sessions of one receipt, oldest first.
pub struct Sessions<'a> {
    home: &'a Home,
    /// The stops at which the hook ran checks, and when each had ended.
    checked_stops: Vec<(i64, Assessment)>,
    git_outputs: fetch::git::Outputs,
    pub about: Vec<About>,
    pub ledgers: Vec<SessionLedger>,
    /// What their paths are relative to, if that folder is on this machine.
    pub root: Option<PathBuf>,
    pub secret_patterns: Vec<Pattern>,
    /// What they may be missing, a sentence each.
    pub unjudged: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct About {
    pub session: Option<String>,
    pub harness: Option<Harness>,
    pub model: Option<String>,
    pub branch: Option<String>,
}

impl<'a> Sessions<'a> {
    pub fn new(home: &'a Home) -> Self {
        Self {
            home,
            checked_stops: gate::stops_with_checks(home).collect(),
            git_outputs: Default::default(),
            about: Vec::new(),
            ledgers: Vec::new(),
            root: None,
            secret_patterns: Vec::new(),
            unjudged: Vec::new(),
        }
    }

    /// Adds each run in a file, or the one up to the stop that `reference` names. A run that `has_ended`
    /// without a final message was cut short. Otherwise the agent may be asking for its own receipt.
    pub fn add_file(&mut self, reference: &TranscriptRef, has_ended: bool) -> Result<()> {
        let mut add = |end: ReplayedStop<'_>| {
            self.add(&reference.path, end, usize::MAX, true);
            if has_ended && Unjudged::in_record(end) == Some(Unjudged::NoMessage) {
                self.note(&reference.path, end, Unjudged::NoMessage);
            }
        };
        let mut read = || {
            reference.open()?.keeping_all().replay(WhichStops::LastOfEachRun, &mut |_| {}, &mut add)
        };
        read().with_context(|| format!("cannot read {reference}"))
    }

    /// Adds this working tree's latest session, or else that of another tree of the repository.
    pub fn add_latest(&mut self) -> Result<()> {
        let mut elsewhere = None;
        let here = self.of_the_repository(&working_tree()?).find_map(|(file, is_in_this_tree)| {
            elsewhere.get_or_insert_with(|| file.reference.clone());
            is_in_this_tree.then_some(file.reference)
        });
        match here.or(elsewhere) {
            Some(reference) => self.add_file(&reference, false),
            None => bail!(
                "no session was found for this repository: name a transcript{}",
                self.causes()
            ),
        }
    }

    /// Adds every session that worked on the current branch.
    pub fn add_branch(&mut self) -> Result<()> {
        let root = working_tree()?;
        let fetch = |need: &Need| Fetcher::default().fetch(need);
        let branch = git::Repository::open(&root.to_string_lossy(), &fetch)
            .and_then(|repository| Branch::current(&repository))
            .map_err(|error| {
                anyhow!("git cannot tell the current branch ({error}): name a transcript")
            })?
            .context("this folder is on no git branch: leave out --branch")?;
        let mut files: Vec<_> = self.of_the_repository(&root).collect();
        files.retain(|(file, _)| Some(file.modified) >= branch.created);
        for (FoundTranscript { reference, .. }, is_in_this_tree) in files.into_iter().rev() {
            if let Err(error) = self.add_if_on(&branch, &reference.path, is_in_this_tree) {
                self.unjudged.push(format!("{reference}: {}", terminal::explained(&error)));
            }
        }
        if self.ledgers.is_empty() {
            bail!(
                "no session is on record for the branch {}: name a transcript{}",
                branch.name,
                self.causes()
            );
        }
        // The branch is checked out here, wherever its sessions had it.
        self.root = Some(root);
        Ok(())
    }

    fn add_if_on(&mut self, branch: &Branch, path: &Path, is_in_this_tree: bool) -> Result<()> {
        transcript::check_size(path)?;
        let mut source = BufReader::new(transcript::open(path)?);
        let (mut session, mut line, mut last_line) = (Session::new(None).keeping_all(), 1, None);
        while let chunk @ [_, ..] = source.fill_buf()? {
            let line_end = memchr::memchr(b'\n', chunk);
            let length = line_end.map_or(chunk.len(), |at| at + 1);
            session.feed(&chunk[..length])?;
            source.consume(length);
            let record = session.so_far();
            let time = record.items().back().and_then(|item| item.time);
            if record.context.branch.as_ref().is_some_and(|name| branch.was_called(name, time)) {
                last_line = Some(line);
            }
            line += u64::from(line_end.is_some());
        }
        let record = session.record()?;
        let item_count = branch.items_of(record, last_line, is_in_this_tree);
        if item_count > 0 {
            self.add(
                path,
                ReplayedStop { record, ending: Some(RunEnd::Whole) },
                item_count,
                is_in_this_tree,
            );
            self.about
                .last_mut()
                .into_iter()
                .for_each(|about| about.branch = Some(branch.name.clone()));
        }
        Ok(())
    }

    /// `asks_git` is false where the session's own working tree is not the one that is described.
    fn add(&mut self, path: &Path, end: ReplayedStop<'_>, item_count: usize, asks_git: bool) {
        let (record, context) = (end.record, end.record.context.clone());
        let policy = self.home.policy_at(record.root.as_deref());
        let root = home::local(policy.root(record.root.as_deref().unwrap_or_default()));
        self.root = root.filter(|root| root.is_dir());
        let fetcher = Fetcher {
            repository: if asks_git { GitSource::InPlace } else { GitSource::Declined },
            git_outputs: Some(&self.git_outputs),
            ..Fetcher::reading(record, path)
        };
        let fetch = &mut |need: &Need| fetcher.fetch(need);
        let mut ledger =
            SessionLedger::new(record, item_count, &policy, self.root.is_some(), fetch);

        // A stop counts if it came before the first item that does not.
        let until = record.items().get(item_count).and_then(|item| item.time);
        let last_line = end.line().filter(|_| end.ending.is_none());
        for (time, stop) in &self.checked_stops {
            let is_in_reach = until.is_none_or(|until| *time < until)
                && last_line.is_none_or(|last| stop.line.is_some_and(|line| line <= last));
            if context.session.is_some() && stop.origin.session == context.session && is_in_reach {
                ledger.add_stop(*time, &stop.facts.validation.tried);
            }
        }

        let is_partial = record.has_dropped_items || ledger.lacks_a_subagent();
        let flaw = Unjudged::in_record(end).filter(|flaw| *flaw != Unjudged::NoMessage);
        if let Some(flaw) = flaw.or(is_partial.then_some(Unjudged::MissingEvidence)) {
            self.note(path, end, flaw);
        }
        self.about.push(About {
            session: context.session,
            harness: record.harness,
            model: context.model,
            branch: context.branch,
        });
        self.ledgers.push(ledger);
        self.secret_patterns.extend(policy.secret_patterns);
    }

    fn note(&mut self, path: &Path, end: ReplayedStop<'_>, flaw: Unjudged) {
        let reference = TranscriptRef { path: path.to_owned(), line: end.line() };
        self.unjudged.push(format!("{reference}: {}", flaw.explained()));
    }

    /// This machine's sessions of the repository at `root`, latest first, and whether each began in
    /// that very working tree.
    fn of_the_repository<'r>(
        &mut self,
        root: &'r Path,
    ) -> impl Iterator<Item = (FoundTranscript, bool)> + use<'r> {
        let Listing { mut files, failures, .. } = discover::usual_sessions();
        let sentences =
            failures.iter().map(|(path, why)| format!("{}: {why}", terminal::path(path)));
        self.unjudged.extend(sentences);
        files.sort_by_key(|file| std::cmp::Reverse(file.modified));
        let repository = fetch::repository(root);
        files.into_iter().filter_map(move |file| {
            let start = real_path(&home::local(&transcript::first_folder(&file.reference.path)?)?);
            // A worktree inside the project is not this tree, even after it has been removed.
            let is_in_this_tree = start.strip_prefix(root).is_ok_and(|below| {
                let below = below.to_string_lossy().replace('\\', "/");
                let mut folders = start.ancestors().take_while(|folder| *folder != root);
                turnproof_core::paths::worktree(&below).0.is_empty()
                    && !folders.any(|folder| folder.join(".git").exists())
            });
            let is_ours =
                is_in_this_tree || repository.is_some() && fetch::repository(&start) == repository;
            is_ours.then_some((file, is_in_this_tree))
        })
    }

    fn causes(&self) -> String {
        self.unjudged.iter().map(|sentence| format!("\nnot read: {sentence}")).collect()
    }
}

/// The root of the working tree that the command is run in, or else the current folder.
fn working_tree() -> Result<PathBuf> {
    let cwd = std::env::current_dir()?;
    let root = git::root_of(&cwd.to_string_lossy(), &|need| Fetcher::default().fetch(need));
    Ok(real_path(&root.ok().flatten().map_or(cwd, |root| format!("{root}/").into())))
}
