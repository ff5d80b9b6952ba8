//! What the core asks a host to fetch or do, and what comes back.

use serde::{Deserialize, Serialize};

/// A piece of I/O. Each has one kind of [`Answer`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Need {
    /// A subagent's own log, decompressed. Answered with `Bytes`.
    SubagentLog { id: String },
    /// The last `limit` bytes of a regular file. Answered with `Bytes`.
    File { path: String, limit: u32 },
    /// Answered with `Git`.
    Git(GitQuery),
    /// Answered with `Command`.
    Command(Command),
    /// Answered with `Http`. Only a follow-up asks for this.
    Http(Request),
    /// Answered with `Waited`. Only a follow-up asks for this.
    Wait { ms: u32 },
    /// The value of a key, so that it can be redacted. Answered with `Bytes`.
    Secret(Credential),
}

/// A host's reply to a [`Need`].
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Bytes(Result<Vec<u8>, Unreadable>),
    Git(Git),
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
#[derive(Clone, Debug, Default)]
pub struct Answers(Vec<(Need, Answer)>);

impl Answers {
    /// Calls `work` with more and more answers, until it needs no more.
    pub fn settle<T>(
        fetch: &mut dyn FnMut(&Need) -> Answer,
        work: impl Fn(&Self) -> Result<T, Vec<Need>>,
    ) -> T {
        let mut answers = Self::default();
        loop {
            match work(&answers) {
                Ok(done) => return done,
                Err(needs) => needs.into_iter().for_each(|need| {
                    let answer = fetch(&need);
                    answers.insert(need, answer);
                }),
            }
        }
    }
    pub fn insert(&mut self, need: Need, answer: Answer) {
        self.0.push((need, answer));
    }

    pub fn get(&self, need: &Need) -> Option<&Answer> {
        self.0.iter().find(|(asked, _)| asked == need).map(|(_, answer)| answer)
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

/// A question about the repository that holds `dir`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitQuery {
    pub dir: String,
    /// Absolute paths of the files in question, or `None` for the whole working tree.
    pub paths: Option<Vec<String>>,
    pub history: Option<HistoryQuery>,
}

/// A question about what a repository remembers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HistoryQuery {
    /// Ids of commits, in hexadecimal and perhaps abbreviated.
    pub commits: Vec<String>,
    /// When the task began, in milliseconds since the Unix epoch.
    pub since: Option<i64>,
    pub list_changed: bool,
    pub with_versions: bool,
}

/// The answer to a [`HistoryQuery`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct History {
    /// How many commits of the branch its upstream lacks. `None` without an upstream.
    pub ahead: Option<u32>,
    /// Those of the ids that name nothing.
    pub missing: Vec<String>,
    /// The commit at which HEAD stood when the task began.
    pub base: Option<String>,
    /// The files that have been committed or modified since, relative to the repository's root.
    pub changed: Vec<String>,
    /// If asked for, the first of those files then and now. They are never logged.
    #[serde(skip)]
    pub versions: Vec<Versions>,
}

/// A text file at the start of a task, and now. It is empty where it does not exist.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Versions {
    pub path: String,
    pub before: String,
    pub after: String,
}

impl History {
    pub const MAX_CHANGED: usize = 1000;
    pub const MAX_VERSIONS: usize = 100;
    pub const MAX_VERSION_BYTES: usize = 256 << 10;
    /// File systems keep coarser time than transcripts do.
    pub const CLOCK_SLACK_MS: i64 = 50;
}

/// What git said. "Not a repository" and "git failed" are not "clean".
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "kebab-case")]
pub enum Git {
    #[default]
    NotAsked,
    NotARepository,
    Failed {
        error: String,
    },
    Known {
        /// `None` when HEAD is detached.
        branch: Option<String>,
        /// The full commit id. `None` before the first commit.
        head: Option<String>,
        /// The files that differ from HEAD, sorted by path, [`Git::MAX_FILES`] at most. Clean,
        /// ignored and missing files, and those of another repository, are left out.
        files: Vec<GitFile>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        history: Option<History>,
    },
}

impl Git {
    pub const MAX_FILES: usize = 200;
}

/// A file that a commit does not hold as it now is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GitFile {
    /// As it was asked for, or relative to the repository's root when the whole tree was.
    pub path: String,
    pub status: GitStatus,
    /// When an untracked file was created, in milliseconds since the Unix epoch, if the file
    /// system knows.
    pub born: Option<i64>,
}

/// How a file differs from HEAD.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GitStatus {
    Untracked,
    /// Staged, modified, deleted or in conflict.
    Changed,
}

/// A command line from a trusted policy, for the system's shell.
#[derive(Clone, Debug, PartialEq, Eq)]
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
