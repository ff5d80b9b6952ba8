//! Gemini CLI's names and stock phrases.

use crate::event::Dialect::*;
use crate::tools::ToolKind::*;
use crate::tools::ToolTable;

pub const TOOLS: &ToolTable = &[
    (Shell(Posix), &["run_shell_command"]),
    (Read, &["read_file"]),
    (Replace, &["replace"]),
    (Write, &["write_file"]),
    (Search, &["glob", "grep_search", "search_file_content"]),
    (Search, &["list_directory", "read_many_files"]),
    (Agent, &["invoke_agent", "delegate_to_agent", "codebase_investigator", "generalist"]),
    (Ask, &["ask_user", "exit_plan_mode"]),
    (Poll, &["read_background_output"]),
    (Bookkeeping, &["write_todos", "update_topic", "activate_skill", "enter_plan_mode"]),
    (Bookkeeping, &["save_memory", "list_background_processes", "complete_task"]),
    (Bookkeeping, &["tracker_create_task", "tracker_update_task", "tracker_list_tasks"]),
];

/// How `user` messages begin that the harness wrote.
pub const INJECTED: &[&str] = &["<session_context>", "This is the Gemini CLI. We are"];

/// In the context that opens a session on Windows, where commands run in PowerShell.
pub const ON_WINDOWS: &str = "My operating system is: win32";

/// How `user` messages begin with which the harness keeps the agent going.
pub const NUDGES: &[&str] =
    &["System: Please continue.", "System: Potential loop detected.", "[System: "];

/// Ends the summary that replaces earlier history.
pub const SUMMARY_END: &str = "</state_snapshot>";

/// A nudge too, but only as a whole message.
pub const CONTINUE: &str = "Please continue.";

/// Replies that the harness writes in the agent's name.
pub const STOCK_REPLIES: &[&str] =
    &["Got it. Thanks for the context!", "Got it. Thanks for the additional context!"];

/// Found in errors that were given in place of running the call.
pub const REFUSALS: &[&str] =
    &["denied by policy", "execution blocked", "requires user confirmation"];

pub const TYPED_COMMAND: &str = "I ran the following shell command:\n```sh\n";
pub const TYPED_RESULT: &str = "\n```\n\nThis produced the following result:\n```\n";
