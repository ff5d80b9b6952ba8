//! The one event model that every harness's rows are converted to.

use serde::{Deserialize, Serialize};

/// A program that runs a coding agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Harness {
    ClaudeCode,
    Codex,
    GeminiCli,
    Dsh,
    Copilot,
    Pi,
    Opencode,
    /// Any other agent, whose run was converted to ATIF.
    Other,
}

impl Harness {
    /// Those that turnproof can be installed in.
    pub const ALL: [Self; 7] = [
        Self::ClaudeCode,
        Self::Codex,
        Self::GeminiCli,
        Self::Dsh,
        Self::Copilot,
        Self::Pi,
        Self::Opencode,
    ];

    /// The name used in commands and in the log.
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::GeminiCli => "gemini-cli",
            Self::Dsh => "dsh",
            Self::Copilot => "copilot",
            Self::Pi => "pi",
            Self::Opencode => "opencode",
            Self::Other => "other",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|harness| harness.name() == name)
    }
}

/// An event and where it stands in the record.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RecordedEvent {
    /// The transcript's line, counted from 1.
    pub line: u64,
    /// Milliseconds since the Unix epoch, where the row has a time.
    pub time: Option<i64>,
    pub event: Event,
}

/// Something that happened in a session.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    /// A run begins that was saved outside its harness's own files, or that follows another in the
    /// same file. Nothing that came before bears on it.
    Run {
        harness: Harness,
    },
    /// News about the session itself. Only what changed is set.
    Context(Context),
    /// A person typed this. It starts a task. It is empty in a format that leaves prompts out.
    Prompt {
        text: String,
        while_busy: bool,
    },
    /// A hook or plugin sent the agent back with this text, which is given without the harness's
    /// wrapping, so turnproof's own starts with [`turnproof_base::MARKER`]. One event per delivery.
    Feedback {
        text: String,
    },
    /// The harness woke an idle agent by itself: background work ended, or a goal went on. The
    /// task stays the same.
    Wake,
    /// Visible text from the agent. Blocks of one message share `message`, where it has an id.
    Say {
        text: String,
        message: Option<String>,
    },
    Call(Call),
    /// How a call ended. Background work has several with one id: each replaces the one before,
    /// and carries all the output known so far, which may be read after the exit is known.
    Return(Return),
    /// The agent started a subagent, whose calls are in a log of its own.
    Subagent {
        id: String,
        call: Option<String>,
    },
    /// All that this call's subagent or script did has been reported here, so the call hides nothing.
    Inlined {
        call: String,
    },
    /// Earlier history was replaced by this summary in the agent's context.
    Compacted {
        summary: String,
    },
    /// The person took back so many of the latest prompts, with all that followed the first of them.
    /// More than have been reported means that it reaches back into rows that are out of view.
    Rewind {
        prompts: usize,
    },
    /// The person took back all that followed this line, which may lie within a task.
    RewindTo {
        line: u64,
    },
    /// The turn is over, and no error ended it. If the agent said nothing after its last call, it
    /// stopped with an empty message.
    Ended,
    /// The turn ended without an answer: an interrupt, an API error or a token limit.
    Interrupted,
    /// Tokens that one model request spent, input and output together.
    Usage {
        tokens: u64,
    },
    /// A row that may have held evidence could not be read.
    Lost,
}

/// What a transcript says about its session.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Context {
    pub session: Option<String>,
    /// The directory that later calls run in, unless they name another.
    pub cwd: Option<String>,
    /// The agent's model.
    pub model: Option<String>,
    pub harness_version: Option<String>,
    /// Git's branch, and the address of its remote.
    pub branch: Option<String>,
    pub remote: Option<String>,
    /// True when the harness says that it runs without a terminal, as under `claude -p`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub headless: bool,
    /// Whether the agent's commands run in a sandbox.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub is_sandboxed: Option<bool>,
    /// True when this is a subagent's own log.
    pub subagent: Option<bool>,
}

/// A tool call.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Call {
    pub id: String,
    /// The harness's own name for the tool.
    pub name: String,
    pub by: Actor,
    /// The call's own working directory, where it has one.
    pub cwd: Option<String>,
    pub tool: Tool,
}

/// Who did something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Actor {
    #[default]
    Agent,
    Subagent,
    Person,
    Ci,
    /// turnproof itself, which ran one of the project's checks at a stop.
    Turnproof,
}

/// What a call asked for, whatever the harness names it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tool {
    Shell {
        command: String,
        dialect: Dialect,
    },
    Edit {
        changes: Vec<Change>,
    },
    /// Shows one file.
    Read {
        path: String,
    },
    /// Searches or lists the project's files.
    Search {
        query: String,
    },
    /// Hands work to a subagent. The output is the subagent's report.
    Agent {
        task: String,
    },
    /// Asks the person a question. The output is their answer.
    Ask,
    /// Plans, to-do lists, polling and the like, which run and change nothing.
    Bookkeeping,
    /// Any other tool: MCP, the web, or a script whose inner calls were not recorded.
    Other {
        input: String,
    },
}

/// The language of a command line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Dialect {
    #[default]
    Posix,
    PowerShell,
}

/// An edit's old or new text is kept whole up to this size, and otherwise not at all.
pub(crate) const MAX_EDIT_BYTES: usize = 16 << 10;

/// One change to one file.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    /// As recorded: absolute, or relative to the call's directory.
    pub path: String,
    pub action: FileAction,
    /// The text that was replaced, where it was recorded and is small enough to keep whole.
    pub old: Option<String>,
    /// The text that was written, on the same terms.
    pub new: Option<String>,
}

/// What was done to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FileAction {
    /// The file did not exist before.
    Create,
    /// The whole file was written. It may or may not have existed.
    Write,
    Modify,
    Delete,
}

/// The result of a call.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Return {
    pub id: String,
    pub exit: Exit,
    /// What the tool printed, without the harness's own framing.
    pub output: String,
    /// Whether `output` is all of it.
    pub cut: Cut,
    /// A file that holds the whole output, or that a background command is writing to.
    pub saved_at: Option<String>,
    /// Whether a `Write` made a new file, where the harness says so.
    pub created: Option<bool>,
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Exit {
    /// The tool succeeded. For a shell, the command line exited 0.
    Ok,
    /// The tool failed, with the exit code where one was recorded.
    Failed(Option<i32>),
    /// Still going: started in the background, or moved there after a timeout.
    Running,
    /// Killed by a timeout, a signal or an interrupt.
    Aborted,
    /// Never started: denied, rejected, or cancelled because a sibling call failed.
    NotRun,
    /// It ended, and the record does not say how.
    Unknown,
}

/// Which part of an output is missing, from the least loss to the worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cut {
    #[default]
    Nothing,
    /// The start or the middle. The last lines are the real last lines.
    BeforeEnd,
    /// The end, where a runner's summary would be.
    End,
}
