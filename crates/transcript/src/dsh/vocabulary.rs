//! dsh's names and stock phrases.

use crate::event::Dialect::*;
use crate::tools::ToolKind::*;
use crate::tools::ToolTable;

pub const NEWEST_VERSION: u64 = 4;

/// The name under which turnproof's plugin sends its steers.
pub const PLUGIN: &str = "turnproof";

pub const TOOLS: &ToolTable = &[
    (Shell(Posix), &["bash"]),
    (Shell(PowerShell), &["pwsh"]),
    (Read, &["read"]),
    (Replace, &["edit"]),
    (Write, &["write"]),
    (Editor, &["str_replace_editor"]),
    (Search, &["grep", "glob"]),
    (Script, &["run_code"]),
    (Agent, &["subagent", "subagent_fork", "spawn_teammate", "ralph", "workflow"]),
    (Ask, &["ask_user_question"]),
    (Poll, &["job_output"]),
    (Kill, &["job_kill"]),
    (Bookkeeping, &["todo_write", "skill", "job_list", "working_directory", "present"]),
    (Bookkeeping, &["create_goal", "get_goal", "update_goal", "list_agents"]),
];

/// The event types that are read. `turnproof/exit` is written by turnproof's own host.
#[rustfmt::skip]
pub const EVENTS: &[&str] = &[
    "session", "turn/start", "turn/end", "user/message", "assistant/message", "tool/call",
    "tool/result", "tool/code-dispatch-start", "tool/code-dispatch", "tool/ptc-dispatch-start",
    "tool/ptc-dispatch", "job/settled", "turnproof/exit", "subagent/catalog", "compaction/summary",
    "working-directory/change", "command/run", "sandbox/mode",
];

pub const TOKENS: &[&str] = &["inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens"];

/// What a script needs to reach past its tools, whose calls alone are recorded.
pub const SCRIPT_ESCAPES: &[&str] = &["import(", "import ", "require(", "getBuiltinModule"];

/// In the notice that ends a result which was too long, and was written to a file.
pub const SPILL: &str = " Full formatted result stored at: ";
pub const STREAM_CUT: &str = "[output truncated; full output: ";
