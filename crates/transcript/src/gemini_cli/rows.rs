//! The fields of Gemini CLI's records that are read.

use serde::Deserialize;

use crate::json::{Json, Shape};

/// A header, a message, or an update. The older whole-file form is a header with `messages`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Row<'a> {
    #[serde(borrow)]
    pub session_id: Json<'a>,
    pub kind: Json<'a>,
    pub messages: Json<'a>,
    #[serde(rename = "$set")]
    pub set: Json<'a>,
    #[serde(rename = "$patch")]
    pub patch: Json<'a>,
    /// The id of the first message that is taken back.
    #[serde(rename = "$rewindTo")]
    pub rewind_to: Json<'a>,
    pub id: Json<'a>,
    #[serde(rename = "type")]
    pub author: Json<'a>,
    #[serde(alias = "startTime")]
    pub timestamp: Json<'a>,
    pub content: Json<'a>,
    pub model: Json<'a>,
    pub tokens: Json<'a>,
    pub tool_calls: Shape<ToolCall<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolCall<'a> {
    #[serde(borrow)]
    pub id: Json<'a>,
    pub name: Json<'a>,
    pub args: Json<'a>,
    pub status: Json<'a>,
    pub result: Json<'a>,
    pub agent_id: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Part<'a> {
    #[serde(borrow)]
    pub function_response: FunctionResponse<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct FunctionResponse<'a> {
    #[serde(borrow)]
    pub id: Json<'a>,
    pub response: Response<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Response<'a> {
    #[serde(borrow)]
    pub output: Json<'a>,
    pub error: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Tokens<'a> {
    #[serde(borrow)]
    pub total: Json<'a>,
}
