//! The fields of dsh's events that are read.

use serde::Deserialize;

use crate::json::{Json, Shape};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Row<'a> {
    #[serde(borrow, rename = "type")]
    pub kind: Json<'a>,
    #[serde(alias = "createdAt")]
    pub time: Json<'a>,
    #[serde(rename = "surfaceOp")]
    pub surface_op: Json<'a>,
    pub data: Shape<Data<'a>>,
    // The header's own fields.
    pub version: Json<'a>,
    pub id: Json<'a>,
    pub cwd: Json<'a>,
    pub origin: Json<'a>,
}

/// The `data` of every event type, whose field names do not clash.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Data<'a> {
    #[serde(borrow)]
    pub message: Shape<Message<'a>>,
    pub content: Json<'a>,
    pub source: Json<'a>,
    pub usage: Json<'a>,
    pub call_id: Json<'a>,
    pub sub_call_id: Json<'a>,
    pub name: Json<'a>,
    pub arguments: Json<'a>,
    pub args: Json<'a>,
    pub is_error: Json<'a>,
    pub error: Json<'a>,
    pub job_id: Json<'a>,
    pub tool_call: Json<'a>,
    pub status: Json<'a>,
    pub detail: Json<'a>,
    pub exit_code: Json<'a>,
    pub timed_out: Json<'a>,
    pub child_id: Json<'a>,
    pub reason: Json<'a>,
    pub summary: Json<'a>,
    pub mode: Json<'a>,
    pub cwd: Json<'a>,
}

/// A message, or the block in which format v0 nests a tool's result.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Message<'a> {
    #[serde(borrow)]
    pub id: Json<'a>,
    pub source: Json<'a>,
    pub content: Json<'a>,
    pub tool_call_id: Json<'a>,
    pub is_error: Json<'a>,
}

/// The small objects that say where something came from or why it ended.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Tag<'a> {
    #[serde(borrow)]
    pub kind: Json<'a>,
    pub plugin: Json<'a>,
    pub form: Json<'a>,
    pub model: Json<'a>,
    pub call_id: Json<'a>,
    pub round: Json<'a>,
    pub sender_session_id: Json<'a>,
    pub code: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage<'a> {
    #[serde(borrow)]
    pub input_tokens: Json<'a>,
    pub cache_read_tokens: Json<'a>,
    pub cache_write_tokens: Json<'a>,
    pub output_tokens: Json<'a>,
}
