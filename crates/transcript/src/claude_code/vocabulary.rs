//! Claude Code's names and stock phrases.

use crate::event::Dialect::*;
use crate::tools::ToolKind::*;
use crate::tools::ToolTable;

pub const TOOLS: &ToolTable = &[
    // A monitor runs a command in the background, and tells the agent of each line that it prints.
    (Shell(Posix), &["Bash", "Monitor"]),
    (Shell(PowerShell), &["PowerShell"]),
    (Read, &["Read", "NotebookRead"]),
    (Replace, &["Edit", "MultiEdit", "NotebookEdit"]),
    (Write, &["Write"]),
    (Search, &["Grep", "Glob", "LS"]),
    (Agent, &["Agent", "Task", "Workflow"]),
    (Ask, &["AskUserQuestion", "ExitPlanMode"]),
    (Poll, &["TaskOutput", "BashOutput", "AgentOutputTool"]),
    (Kill, &["TaskStop", "KillShell", "KillBash"]),
    (Bookkeeping, &["TodoWrite", "TodoRead", "TaskCreate", "TaskUpdate", "TaskList"]),
    (Bookkeeping, &["TaskGet", "ToolSearch", "EnterPlanMode", "Skill", "SlashCommand"]),
];

/// Row types that only repeat the conversation or describe the session.
#[rustfmt::skip]
pub const BOOKKEEPING_ROWS: &[&str] = &[
    "agent-name", "ai-title", "api-request", "api-request-blob", "api-request-route",
    "api-request-shape", "atis-latch", "call-started", "cost-state", "custom-title",
    "declined-call", "file-history-snapshot", "last-prompt", "mode", "permission-mode", "pr-link",
    "queue-operation", "summary", "system", "tools-used",
];

pub const ATTACHMENTS: &[&str] =
    &["queued_command", "hook_additional_context", "hook_blocking_error"];

/// How `user` rows begin that the harness wrote and that tell nothing.
pub const INJECTED: &[&str] = &[
    "<local-command-",
    "Caveat: The messages below",
    "<user-prompt-submit-hook>",
    "<user-memory-input>",
];

/// How errors begin that were given in place of running the call.
#[rustfmt::skip]
pub const REFUSALS: &[&str] = &[
    "Sibling tool call errored", "Cancelled: parallel tool call", "The user doesn't want to ",
    "User rejected ", "Permission to use ", "Permission for this ",
    "Claude requested permissions ", "This command requires approval", "PreToolUse:",
    "Hook PreToolUse:", "Blocked: ",
];

pub const INTERRUPT: &str = "[Request interrupted";
pub const NOTIFICATION: &str = "<task-notification>";
