//! The fields of Claude Code's rows that are read.

use serde::Deserialize;

use crate::json::{Json, Shape};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Row<'a> {
    #[serde(borrow, rename = "type")]
    pub kind: Json<'a>,
    pub uuid: Json<'a>,
    pub parent_uuid: Json<'a>,
    pub timestamp: Json<'a>,
    pub session_id: Json<'a>,
    pub cwd: Json<'a>,
    pub version: Json<'a>,
    pub git_branch: Json<'a>,
    pub entrypoint: Json<'a>,
    pub agent_id: Json<'a>,
    pub is_sidechain: Json<'a>,
    pub is_meta: Json<'a>,
    pub is_compact_summary: Json<'a>,
    pub is_api_error_message: Json<'a>,
    pub origin: Json<'a>,
    pub turn_origin: Json<'a>,
    pub tool_denial_kind: Json<'a>,
    pub tool_call_ended: Json<'a>,
    /// Of the result of a shell command.
    pub sandboxed: Json<'a>,
    pub message: Shape<Message<'a>>,
    #[serde(alias = "tool_use_result")]
    pub tool_use_result: Shape<Details<'a>>,
    pub attachment: Json<'a>,
    /// Of a `progress` row.
    pub data: Json<'a>,
    /// Of a `queue-operation` row.
    pub operation: Json<'a>,
    pub content: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Message<'a> {
    #[serde(borrow)]
    pub id: Json<'a>,
    pub model: Json<'a>,
    pub content: Shape<Block<'a>>,
    pub usage: Shape<Usage<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Block<'a> {
    #[serde(borrow, rename = "type")]
    pub kind: Json<'a>,
    pub text: Json<'a>,
    pub id: Json<'a>,
    pub name: Json<'a>,
    pub input: Json<'a>,
    pub tool_use_id: Json<'a>,
    pub content: Json<'a>,
    pub is_error: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Usage<'a> {
    #[serde(borrow)]
    pub input_tokens: Json<'a>,
    pub cache_creation_input_tokens: Json<'a>,
    pub cache_read_input_tokens: Json<'a>,
    pub output_tokens: Json<'a>,
}

/// `toolUseResult`: the structured twin of the text that the model was shown.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Details<'a> {
    #[serde(borrow, rename = "type")]
    pub kind: Json<'a>,
    pub stdout: Json<'a>,
    pub stderr: Json<'a>,
    pub interrupted: Json<'a>,
    pub return_code_interpretation: Json<'a>,
    pub background_task_id: Json<'a>,
    pub background_output_path: Json<'a>,
    pub persisted_output_path: Json<'a>,
    pub persisted_output_size: Json<'a>,
    pub file: Shape<File<'a>>,
    pub status: Json<'a>,
    /// Of a workflow, with the id of its background task.
    pub run_id: Json<'a>,
    pub task_id: Json<'a>,
    pub agent_id: Json<'a>,
    pub content: Json<'a>,
    /// Of a monitor, with the id of its background task.
    pub timeout_ms: Json<'a>,
    /// Of a teammate.
    pub name: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct File<'a> {
    #[serde(borrow)]
    pub content: Json<'a>,
    pub start_line: Json<'a>,
    pub num_lines: Json<'a>,
    pub total_lines: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Attachment<'a> {
    #[serde(borrow, rename = "type")]
    pub kind: Json<'a>,
    pub prompt: Json<'a>,
    pub command_mode: Json<'a>,
    pub origin: Json<'a>,
    pub is_meta: Json<'a>,
    pub hook_event: Json<'a>,
    pub content: Json<'a>,
    pub blocking_error: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Origin<'a> {
    #[serde(borrow)]
    pub kind: Json<'a>,
}

/// The `data` of a `progress` row, in which older versions repeat a subagent's rows.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Progress<'a> {
    #[serde(borrow)]
    pub agent_id: Json<'a>,
    pub message: Row<'a>,
}
