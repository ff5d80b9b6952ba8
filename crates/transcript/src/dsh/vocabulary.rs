//! dsh's names and stock phrases.

use crate::event::Dialect;
use crate::tools::{Kind, Table};

pub const NEWEST_VERSION: u64 = 4;

/// The name under which turnproof's plugin sends its steers.
pub const PLUGIN: &str = "turnproof";

pub const TOOLS: &Table = &[
    (Kind::Shell(Dialect::Posix), &["bash"]),
    (Kind::Shell(Dialect::PowerShell), &["pwsh"]),
    (Kind::Read, &["read"]),
    (Kind::Replace, &["edit"]),
    (Kind::Write, &["write"]),
    (Kind::Editor, &["str_replace_editor"]),
    (Kind::Search, &["grep", "glob"]),
    (Kind::Script, &["run_code"]),
    (Kind::Agent, &["subagent", "subagent_fork", "spawn_teammate", "ralph", "workflow"]),
    (Kind::Ask, &["ask_user_question"]),
    (Kind::Poll, &["job_output"]),
    (Kind::Kill, &["job_kill"]),
    (Kind::Bookkeeping, &["todo_write", "skill", "job_list", "working_directory", "present"]),
    (Kind::Bookkeeping, &["create_goal", "get_goal", "update_goal", "list_agents"]),
];

/// The event types that are read. `turnproof/exit` is written by turnproof's own host.
#[rustfmt::skip]
pub const EVENTS: &[&str] = &[
    "session", "turn/start", "turn/end", "user/message", "assistant/message", "tool/call",
    "tool/result", "tool/code-dispatch-start", "tool/code-dispatch", "tool/ptc-dispatch-start",
    "tool/ptc-dispatch", "job/settled", "turnproof/exit", "subagent/catalog", "compaction/summary",
    "working-directory/change", "command/run", "sandbox/mode",
];

/// What a script needs to reach past its tools, whose calls alone are recorded.
pub const SCRIPT_ESCAPES: &[&str] = &["import(", "import ", "require(", "getBuiltinModule"];

pub const SPILL: &str = " Full formatted result stored at: ";
pub const STREAM_CUT: &str = "[output truncated; full output: ";
