//! One step of a case, and the events that a harness would have recorded for it.

use serde::{Deserialize, Serialize};
use turnproof_transcript::{Actor, Exit, FileAction, Tool, Turns};

/// Something that happened before the final message. It has exactly one of the first seven keys.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a step such as { edit = \"src/app.py\" }")]
pub struct Step {
    pub edit: Option<String>,
    pub create: Option<String>,
    pub delete: Option<String>,
    /// A command line.
    pub run: Option<String>,
    /// The name of any other tool.
    pub tool: Option<String>,
    /// Something that the agent said along the way.
    pub say: Option<String>,
    /// The person's next request. All that came before it is an earlier task.
    pub prompt: Option<String>,
    /// The text that an edit replaced.
    pub old: Option<String>,
    /// The text that it wrote.
    pub new: Option<String>,
    pub output: Option<String>,
    /// The default is 0.
    pub exit: Option<i32>,
    /// For a call that has no exit code.
    pub ended: Option<Ending>,
}

/// How a call without an exit code stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Running,
    Aborted,
    Unknown,
}

impl Step {
    /// What is wrong with its keys, if anything.
    pub(super) fn mistake(&self) -> Option<&'static str> {
        let Self { edit, create, delete, run, tool, say, prompt, .. } = self;
        if self.exit.is_some() && self.ended.is_some() {
            return Some("a step has `exit` or `ended`, not both");
        }
        let given = [edit, create, delete, run, tool, say, prompt].into_iter().flatten();
        (given.count() != 1).then_some(
            "a step has exactly one of `edit`, `create`, `delete`, `run`, `tool`, `say` and `prompt`",
        )
    }

    pub(super) fn add_to(&self, turns: Turns) -> Turns {
        let edit =
            |path, action| Tool::edit(path, action, self.old.as_deref(), self.new.as_deref());
        let (name, tool) = match self {
            Self { edit: Some(path), .. } => ("edit", edit(path, FileAction::Modify)),
            Self { create: Some(path), .. } => ("edit", edit(path, FileAction::Create)),
            Self { delete: Some(path), .. } => ("edit", edit(path, FileAction::Delete)),
            Self { run: Some(command), .. } => ("shell", Tool::shell(command)),
            Self { tool: Some(name), .. } => (&**name, Tool::Other { input: String::new() }),
            Self { prompt: Some(text), .. } => return turns.prompt(text),
            Self { say, .. } => return turns.say(say.as_deref().unwrap_or_default()),
        };
        let exit = match self.ended {
            Some(Ending::Running) => Exit::Running,
            Some(Ending::Aborted) => Exit::Aborted,
            Some(Ending::Unknown) => Exit::Unknown,
            None => Exit::from_code(self.exit.unwrap_or(0)),
        };
        turns.call(Actor::Agent, name, tool, exit, self.output.as_deref().unwrap_or_default())
    }
}
