//! Codex's names and stock phrases.

use crate::event::Dialect::*;
use crate::tools::ToolKind::*;
use crate::tools::ToolTable;

pub const TOOLS: &ToolTable = &[
    (Shell(Posix), &["exec_command", "shell", "shell_command"]),
    (Shell(Posix), &["local_shell", "container.exec"]),
    (Patch, &["apply_patch"]),
    (Script, &["exec"]),
    (Poll, &["write_stdin", "wait", "wait_agent"]),
    (Search, &["grep_files", "list_dir"]),
    (Agent, &["spawn_agent", "followup_task"]),
    (Ask, &["request_user_input", "request_user_input_async"]),
    (Bookkeeping, &["update_plan", "close_agent", "list_agents", "view_image"]),
    (Bookkeeping, &["request_permissions", "create_goal", "get_goal", "update_goal"]),
    (Bookkeeping, &["send_message", "interrupt_agent", "list_agent_models"]),
    (Bookkeeping, &["send_message_to_user_async", "sleep", "tool_suggest"]),
];

pub const ROWS: &[&str] =
    &["session_meta", "turn_context", "response_item", "event_msg", "compacted"];

pub const BOOKKEEPING_ROWS: &[&str] =
    &["world_state", "token_usage_record", "inter_agent_communication_metadata"];

/// Payload types that are frequent or large, and hold nothing.
pub const BOOKKEEPING_PAYLOADS: &[&str] = &[
    "reasoning",
    "agent_reasoning",
    "additional_tools",
    "thread_settings_applied",
    "ghost_snapshot",
];

/// The kinds of sandbox that do not set commands apart from hooks. An `external` one is a container
/// around all of Codex.
pub const NO_SANDBOX: &[&str] =
    &["", "disabled", "danger-full-access", "external", "external-sandbox"];

/// What stands before an exit code, and before a job's id, in a result's lines of status.
pub const EXITED: &[&str] = &["Process exited with code ", "Exit code: "];
pub const RUNNING: &[&str] = &["Process running with session ID ", "Script running with cell ID "];

/// Found in outputs that were given in place of running the call.
pub const REFUSALS: &[&str] =
    &["rejected", "failed to parse function arguments", "blocked by", "unsupported call"];

/// How Codex itself begins the answer to a call that did not get through to its tool.
#[rustfmt::skip]
pub const OWN_ERRORS: &[&str] = &[
    "aborted", "user rejected", "tool call failed", "tool call error", "err: ",
    "failed to parse function arguments", "unsupported call", "Tool call blocked by",
];

/// How the notices end that stand for the middle of a long output.
pub const TRUNCATIONS: &[&str] =
    &[" truncated…", " bytes omitted ...", "Warning: truncated output"];
