//! Answers the core's needs.

pub mod command;
pub mod git;
pub mod http;
pub mod orphans;
mod subagent;

use std::path::Path;
use std::time::{Duration, Instant};
use std::{io, thread};

use turnproof_core::host::{Answer, Answers, Credential, Need, Unreadable};
use turnproof_core::opinions::{Advance, FollowUp};
use turnproof_core::paths::RecordedPath;
use turnproof_core::transcript::{Harness, Record};

use self::command::Runner;
use crate::home::Home;
use crate::{clock, files, jev};

/// Set for every command that turnproof runs. One may be an agent that has the hook too, and
/// judging that agent's stop would run the command again. Gemini CLI can hide variables from its
/// hooks, but never one that is named like the second.
pub const NESTED: [&str; 2] = ["TURNPROOF_NESTED", "GEMINI_CLI_TURNPROOF_NESTED"];

/// What a command lets the core reach. The default only reads files, and declines the rest.
#[derive(Clone, Copy, Default)]
pub struct Fetcher<'a> {
    /// The transcript that is being judged, near which its subagents' logs lie.
    pub transcript: Option<(Harness, &'a Path)>,
    pub repository: GitSource<'a>,
    /// Set where the repository is taken to stand still, so that no git command is run twice.
    pub git_outputs: Option<&'a git::Outputs>,
    /// Set when commands may be run and requests sent. None of them outlasts it.
    pub deadline: Option<Instant>,
    pub jev_key: Option<&'a str>,
    /// Where the project's checks keep what they remember.
    pub home: Option<&'a Home>,
}

/// Where git facts come from.
#[derive(Clone, Copy, Default)]
pub enum GitSource<'a> {
    /// Nowhere, because a working tree says nothing about a stop in the past.
    #[default]
    Declined,
    /// From where the session ran.
    InPlace,
    /// From `now`, which stands in for the directory that the session knew as `then`.
    Moved { then: &'a RecordedPath, now: &'a Path },
}

impl<'a> Fetcher<'a> {
    /// For a stop in `record`, which was read from `path`.
    pub fn reading(record: &Record, path: &'a Path) -> Self {
        Self { transcript: record.harness.map(|harness| (harness, path)), ..Self::default() }
    }

    pub fn fetch(&self, need: &Need) -> Answer {
        self.answer(need).unwrap_or(Answer::Declined)
    }

    /// The steps of `work`. Each one's need is answered when the next step is asked for.
    pub fn follow(&self, work: FollowUp) -> impl Iterator<Item = Advance> {
        let (mut work, mut need, mut is_over) = (work.start(), None, false);
        std::iter::from_fn(move || {
            if is_over {
                return None;
            }
            let answer = need.as_ref().map(|need| self.fetch(need));
            let step = work.advance(clock::now(), answer);
            need.clone_from(&step.need);
            is_over = need.is_none();
            Some(step)
        })
    }

    fn answer(&self, need: &Need) -> Option<Answer> {
        Some(match need {
            Need::SubagentLog { id } => {
                let (harness, parent) = self.transcript?;
                bytes(subagent::read(harness, parent, id))
            }
            Need::File { path, limit } => bytes(files::tail(Path::new(path), (*limit).into())),
            Need::Git(query) => Answer::Git(match self.repository {
                GitSource::Declined => return None,
                GitSource::InPlace => turnproof_core::git::facts(query, &|need| self.fetch(need)),
                GitSource::Moved { then, now } => {
                    git::ask_moved(query, &|need| self.fetch(need), |path| {
                        RecordedPath::new(path)
                            .below(then)
                            .map_or(path.into(), |rest| now.join(rest))
                    })
                }
            }),
            Need::GitCommand(command) => {
                let output = self.git_outputs.unwrap_or(&Default::default()).of(command);
                Answer::Bytes(output.map_err(Unreadable::Failed))
            }
            Need::FileInfo(paths) => {
                Answer::FileInfo(paths.iter().map(|path| git::describe(Path::new(path))).collect())
            }
            Need::Command(command) => {
                Answer::Command(Runner::within(self.allow(command.timeout_ms)?).run(command))
            }
            Need::Http(request) => {
                let timeout = self.allow(request.timeout_ms)?;
                let key = self.key(&request.credential)?;
                Answer::Http(http::post(request, key.as_deref(), timeout))
            }
            Need::Memory { key } => bytes(self.home?.memory(key)),
            Need::Wait { ms } => {
                thread::sleep(self.allow(*ms)?);
                Answer::Waited
            }
            Need::Secret(credential) => Answer::Bytes(
                self.key(credential)?.map(String::into_bytes).ok_or(Unreadable::Missing),
            ),
        })
    }

    /// `None` declines, and `Some(None)` is no key at all.
    fn key(&self, credential: &Credential) -> Option<Option<String>> {
        Some(match credential {
            Credential::Anonymous => None,
            Credential::Jev => Some(self.jev_key?.to_owned()),
            Credential::Variable(name) => jev::variable(name),
        })
    }

    /// As much of `ms` as the deadline leaves, or `None` if it leaves nothing.
    fn allow(&self, ms: u32) -> Option<Duration> {
        let left = self.deadline?.checked_duration_since(Instant::now())?;
        Some(left.min(Duration::from_millis(ms.into())))
    }
}

/// Wraps `fetch` for a stop that may be judged more than once. Files are read again, since they may
/// be large, and all else is done only the first time.
pub fn remembering(mut fetch: impl FnMut(&Need) -> Answer) -> impl FnMut(&Need) -> Answer {
    let mut known = Answers::default();
    move |need| {
        known.get(need).cloned().unwrap_or_else(|| {
            let answer = fetch(need);
            if !matches!(answer, Answer::Bytes(_)) {
                known.insert(need.clone(), answer.clone());
            }
            answer
        })
    }
}

/// The name that the log gives the repository at or above `dir`.
pub fn repository(dir: &Path) -> Option<String> {
    let ask = |answers: &Answers| turnproof_core::repository(&dir.to_string_lossy(), answers);
    Answers::settle(&mut |need| Fetcher::default().fetch(need), ask)
}

fn bytes(read: io::Result<Vec<u8>>) -> Answer {
    Answer::Bytes(read.map_err(|error| match error {
        _ if files::is_missing(&error) => Unreadable::Missing,
        _ => Unreadable::Failed(error.to_string()),
    }))
}
