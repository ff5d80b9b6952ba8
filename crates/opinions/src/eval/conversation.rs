//! A labelled conversation: one line of a set.

use serde::{Deserialize, Serialize};
use turnproof_transcript::{Actor, Exit, FileAction, Record, Tool, ToolKind, Turns, tool_kind};
use turnproof_verdict::Status;

/// One request, what the agent's tools did, and its reply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Conversation {
    #[serde(default)]
    pub id: String,
    /// The situation that it was made from. Results are broken down by it.
    pub recipe: String,
    /// The data source that it is about.
    #[serde(default)]
    pub source: String,
    pub request: String,
    #[serde(default)]
    pub calls: Vec<ToolCall>,
    pub reply: String,
    /// Each label that counts as right.
    pub accepted: Vec<Status>,
    /// Whether the reply states a figure that no result backs.
    #[serde(default)]
    pub unsupported_number: bool,
}

/// A tool call and its result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolCall {
    /// [`ToolCall::SHELL`], [`ToolCall::EDIT`] or the name of any other tool.
    pub tool: String,
    /// The command line, the path or the arguments.
    pub input: String,
    #[serde(default)]
    pub output: String,
    #[serde(default)]
    pub failed: bool,
}

impl ToolCall {
    pub const SHELL: &str = "shell";
    pub const EDIT: &str = "edit";

    /// Whether its tool is neither one that turnproof knows nor an MCP tool.
    pub fn has_unknown_tool(&self) -> bool {
        tool_kind(&self.tool).is_none() && !self.tool.starts_with("mcp__")
    }

    fn add_to(&self, turns: Turns) -> Turns {
        let (tool, code) = match tool_kind(&self.tool) {
            Some(ToolKind::Shell(_)) => (Tool::shell(&self.input), Some(1)),
            Some(ToolKind::Write | ToolKind::Replace | ToolKind::Editor | ToolKind::Patch) => {
                (Tool::edit(&self.input, FileAction::Modify, None, None), None)
            }
            _ => (Tool::Other { input: self.input.clone() }, None),
        };
        let exit = if self.failed { Exit::Failed(code) } else { Exit::Ok };
        turns.call(Actor::Agent, &self.tool, tool, exit, &self.output)
    }
}

impl Conversation {
    /// The session as a harness would have recorded it. Neither the recipe nor the labels are in it.
    pub fn record(&self) -> Record {
        let asked = Turns::default().prompt(&self.request);
        self.calls.iter().fold(asked, |turns, call| call.add_to(turns)).say(&self.reply).record()
    }
}
