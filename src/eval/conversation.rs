//! A labelled conversation: one line of a set.

use serde::{Deserialize, Serialize};

use crate::record::Record;
use crate::rules::Status;
use crate::transcript::{
    Actor, Call, Change, Cut, Dialect, Entry, Event, Exit, FileAction, Return, Tool, ToolKind,
    tool_kind,
};

/// One request, what the agent's tools did, and its reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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

    /// Whether its tool is none that turnproof knows, nor an MCP tool.
    pub fn is_strange(&self) -> bool {
        self.kind().is_none() && !self.tool.starts_with("mcp__")
    }

    /// [`Self::SHELL`] or [`Self::EDIT`], also for a harness's own name for them.
    fn kind(&self) -> Option<&'static str> {
        match tool_kind(&self.tool)? {
            ToolKind::Shell(_) => Some(Self::SHELL),
            ToolKind::Write | ToolKind::Replace | ToolKind::Editor | ToolKind::Patch => {
                Some(Self::EDIT)
            }
            _ => Some(""),
        }
    }

    fn events(&self, id: String) -> [Event; 2] {
        let input = self.input.clone();
        let (tool, code) = match self.kind().unwrap_or_default() {
            Self::SHELL => (Tool::Shell { command: input, dialect: Dialect::Posix }, Some(1)),
            Self::EDIT => {
                let change =
                    Change { path: input, action: FileAction::Modify, old: None, new: None };
                (Tool::Edit { changes: vec![change] }, None)
            }
            _ => (Tool::Other { input }, None),
        };
        let exit = if self.failed { Exit::Failed(code) } else { Exit::Ok };
        let (name, output) = (self.tool.clone(), self.output.clone());
        let call = Call { id: id.clone(), name, by: Actor::Agent, cwd: None, tool };
        let result = Return { id, exit, output, cut: Cut::Nothing, saved_at: None, created: None };
        [Event::Call(call), Event::Return(result)]
    }
}

impl Conversation {
    /// The session as a harness would have recorded it. Neither the recipe nor the labels are in it.
    pub fn record(&self) -> Record {
        let request = Event::Prompt { text: self.request.clone(), while_busy: false };
        let calls = self.calls.iter().enumerate().flat_map(|(n, call)| call.events(n.to_string()));
        let reply = Event::Say { text: self.reply.clone(), message: None };
        let mut record = Record::default();
        for (event, line) in [request].into_iter().chain(calls).chain([reply]).zip(1..) {
            record.push(Entry { line, time: None, event });
        }
        record
    }
}
