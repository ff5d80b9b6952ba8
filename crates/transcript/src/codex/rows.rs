//! The fields of Codex's rollout rows that are read.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::json::{Json, Shape};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Row<'a> {
    #[serde(borrow, rename = "type")]
    pub kind: Json<'a>,
    pub timestamp: Json<'a>,
    pub payload: Shape<Payload<'a>>,
}

/// Every row's payload, and the item of an `item_completed` event, whose names do not clash.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Payload<'a> {
    #[serde(borrow, rename = "type")]
    pub kind: Json<'a>,
    pub id: Json<'a>,
    pub item: Json<'a>,
    // The session.
    pub cwd: Json<'a>,
    pub model: Json<'a>,
    pub cli_version: Json<'a>,
    pub git: Json<'a>,
    pub history_mode: Json<'a>,
    pub parent_thread_id: Json<'a>,
    pub source: Json<'a>,
    pub info: Json<'a>,
    pub num_turns: Json<'a>,
    pub permission_profile: Json<'a>,
    pub sandbox_policy: Json<'a>,
    // Messages.
    pub role: Json<'a>,
    pub content: Json<'a>,
    pub message: Json<'a>,
    pub fragments: Json<'a>,
    pub author: Json<'a>,
    // Calls.
    pub call_id: Json<'a>,
    pub name: Json<'a>,
    pub arguments: Json<'a>,
    pub input: Json<'a>,
    pub action: Json<'a>,
    pub output: Json<'a>,
    // Commands and patches that ended.
    pub command: Json<'a>,
    pub process_id: Json<'a>,
    pub status: Json<'a>,
    pub success: Json<'a>,
    pub exit_code: Json<'a>,
    pub aggregated_output: Json<'a>,
    pub stdout: Json<'a>,
    pub stderr: Json<'a>,
    pub changes: Json<'a>,
    // Subagents.
    #[serde(rename = "kind")]
    pub activity: Json<'a>,
    pub agent_thread_id: Json<'a>,
    pub agent_path: Json<'a>,
}

impl Payload<'_> {
    /// Of a `turn_context` row. An `external` sandbox is a container around all of Codex, and so
    /// around its hooks too.
    pub fn is_sandboxed(&self) -> bool {
        let sandbox: Sandbox<'_> = self.permission_profile.or(self.sandbox_policy).object();
        let none = ["", "disabled", "danger-full-access", "external", "external-sandbox"];
        !none.contains(&sandbox.kind.word())
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Sandbox<'a> {
    /// The oldest versions call it `mode`.
    #[serde(borrow, rename = "type", alias = "mode")]
    kind: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Tokens<'a> {
    #[serde(borrow)]
    pub total_token_usage: Json<'a>,
    pub last_token_usage: Json<'a>,
    pub total_tokens: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Git<'a> {
    #[serde(borrow)]
    pub branch: Json<'a>,
    pub repository_url: Json<'a>,
}

pub type FileChanges<'a> = BTreeMap<String, FileChange<'a>>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct FileChange<'a> {
    #[serde(borrow, rename = "type")]
    pub kind: Json<'a>,
    pub content: Json<'a>,
    pub unified_diff: Json<'a>,
    pub move_path: Json<'a>,
}

/// A tool's output that is JSON: a command's result, or news of a subagent.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Structured<'a> {
    #[serde(borrow)]
    pub output: Json<'a>,
    pub metadata: Json<'a>,
    pub exit_code: Json<'a>,
    pub session_id: Json<'a>,
    pub agent_id: Json<'a>,
    pub task_name: Json<'a>,
    /// In a call's arguments: the subagent that it is for.
    pub target: Json<'a>,
    pub agent_path: Json<'a>,
    pub status: Json<'a>,
    pub completed: Json<'a>,
    pub errored: Json<'a>,
}
