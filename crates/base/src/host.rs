//! What the core asks a host to fetch or do, and what comes back.

mod git;

use std::cell::RefCell;

use serde::{Deserialize, Serialize};

use crate::memo::GrowingList;

pub use git::{
    Difference, Git, GitFile, GitQuery, GitStatus, History, HistoryQuery, Pushed, Texts,
};

/// A piece of I/O. Each has one kind of [`Answer`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Need {
    /// A subagent's own log, decompressed. Answered with `Bytes`.
    SubagentLog { id: String },
    /// The last `limit` bytes of a regular file. Answered with `Bytes`.
    File { path: String, limit: u32 },
    /// Answered with `Git`. The crate's `git` module works the answer out from simpler needs.
    Git(GitQuery),
    /// Answered with `Bytes`: the standard output, or if git failed, its standard error.
    GitCommand(GitCommand),
    /// Answered with `FileInfo`: one for each of these absolute paths, in order.
    FileInfo(Vec<String>),
    /// Answered with `Command`.
    Command(Command),
    /// Answered with `Http`. Only a follow-up asks for this.
    Http(Request),
    /// Answered with `Waited`. Only a follow-up asks for this.
    Wait { ms: u32 },
    /// The value of a key, so that it can be redacted. Answered with `Bytes`.
    Secret(Credential),
    /// What an earlier verdict left under this key, in any session: how one of a project's checks
    /// last went. The key is hexadecimal. Answered with `Bytes`.
    Memory { key: String },
}

/// A host's reply to a [`Need`].
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Bytes(Result<Vec<u8>, Unreadable>),
    Git(Git),
    FileInfo(Vec<FileInfo>),
    Command(Completion),
    Http(Result<Response, Unreachable>),
    Waited,
    /// This host does not do that, as when `check` is asked to run a command.
    Declined,
}

impl Answer {
    /// The key that answers a [`Need::Secret`], if there is one.
    pub fn secret(&self) -> Option<String> {
        let Self::Bytes(Ok(bytes)) = self else { return None };
        Some(String::from_utf8_lossy(bytes).into_owned())
    }
}

/// The needs of one stop that have been answered so far.
#[derive(Default)]
pub struct Answers<'a> {
    known: GrowingList<(Need, Answer)>,
    /// Set by a host that can answer a need on the spot. Any other is asked round by round.
    fetch: Option<&'a dyn Fn(&Need) -> Answer>,
}

impl Answers<'_> {
    /// Calls `work` once, and fetches each need at the moment when `work` first asks for it.
    pub fn settle<T>(
        fetch: &mut dyn FnMut(&Need) -> Answer,
        work: impl FnOnce(&Answers<'_>) -> Result<T, Vec<Need>>,
    ) -> T {
        let fetch = RefCell::new(fetch);
        let fetch = |need: &Need| fetch.borrow_mut()(need);
        let answers = Answers { known: GrowingList::default(), fetch: Some(&fetch) };
        work(&answers).expect("every need is answered when it is asked")
    }

    pub fn insert(&mut self, need: Need, answer: Answer) {
        self.known.push((need, answer));
    }

    pub fn get(&self, need: &Need) -> Option<&Answer> {
        let known = self.known.iter().find(|(asked, _)| asked == need);
        let fetched = || Some(self.known.push((need.clone(), self.fetch?(need))));
        known.or_else(fetched).map(|(_, answer)| answer)
    }

    /// The answer to `need`. If there is none yet, `need` joins `open`.
    pub fn ask(&self, need: Need, open: &mut Vec<Need>) -> Option<&Answer> {
        let answer = self.get(&need);
        if answer.is_none() && !open.contains(&need) {
            open.push(need);
        }
        answer
    }
}

/// Why a file gave no bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unreadable {
    Missing,
    Failed(String),
}

/// What the file system says of a path. A symbolic link is described, not followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileInfo {
    /// The path with the links in the folders above it resolved, as far as they exist.
    pub real_path: String,
    pub kind: FileKind,
    pub size: u64,
    /// In milliseconds since the Unix epoch, if the file system knows.
    pub modified: Option<i64>,
    pub born: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Missing,
    File,
    Folder,
    /// A symbolic link, a pipe or a device.
    Other,
}

impl FileInfo {
    /// File systems keep coarser time than transcripts do.
    pub const CLOCK_SLACK_MS: i64 = 50;
}

/// One run of the `git` program, without a shell and without the Jev key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitCommand {
    pub args: Vec<String>,
    /// Variables to set, or with `None`, to remove.
    pub env: Vec<(String, Option<String>)>,
    pub stdin: String,
}

impl GitCommand {
    pub const TIMEOUT_MS: u32 = 10_000;
    pub const MAX_OUTPUT_BYTES: u64 = 64 << 20;
}

/// A command line from a trusted policy, for the system's shell.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Command {
    pub run: String,
    pub dir: String,
    pub stdin: String,
    /// The commit at which the task began, for the variable `TURNPROOF_BASE`.
    pub base: Option<String>,
    /// After this long, the whole process tree is ended.
    pub timeout_ms: u32,
    /// How many bytes to keep from the end of each stream.
    pub limit: u32,
    /// It has to run inside the agent's sandbox. A host that cannot enter that runs nothing, and
    /// answers [`End::NoSandbox`].
    pub is_confined: bool,
    /// How long it took last time. A host may run a slow check in the background.
    pub expected_ms: Option<u32>,
}

/// How a [`Command`] went.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub end: End,
    pub stdout: String,
    pub stderr: String,
    pub elapsed_ms: u32,
}

/// How a process ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    Exited(i32),
    TimedOut,
    /// It could not be started, or a signal ended it.
    Broke(String),
    /// It was not run, because the agent's sandbox cannot be entered.
    NoSandbox,
}

/// A POST of JSON. Redirects are not followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub url: String,
    pub credential: Credential,
    pub body: String,
    pub timeout_ms: u32,
}

/// Which key the host sends as the bearer token. The host also blanks it in the reply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Credential {
    Anonymous,
    Jev,
    /// The value of this environment variable.
    Variable(String),
}

/// An HTTP response of any status.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Response {
    pub status: u16,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    /// The first megabyte.
    pub body: String,
}

/// Why a request got no response.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unreachable {
    TimedOut,
    Failed(String),
}

/// Why something cannot be decided yet.
#[derive(Debug)]
pub enum Lack {
    Answers(Vec<Need>),
    /// Rows of the transcript that the host left out.
    History,
}

impl From<Vec<Need>> for Lack {
    fn from(needs: Vec<Need>) -> Self {
        Self::Answers(needs)
    }
}
