//! One step of a case, and the events that a harness would have recorded for it.

use serde::{Deserialize, Serialize};

use crate::transcript::{Actor, Call, Change, Cut, Dialect, Event, Exit, FileAction, Return, Tool};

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
    /// `n` tells this step's call from the others.
    pub(super) fn events(&self, n: usize) -> Result<Vec<Event>, &'static str> {
        let edit = |path: &String, action| {
            let change =
                Change { path: path.clone(), action, old: self.old.clone(), new: self.new.clone() };
            self.call(n, "edit", Tool::Edit { changes: vec![change] })
        };
        let shell =
            |command: &String| Tool::Shell { command: command.clone(), dialect: Dialect::Posix };
        let kinds = [
            self.edit.as_ref().map(|path| edit(path, FileAction::Modify)),
            self.create.as_ref().map(|path| edit(path, FileAction::Create)),
            self.delete.as_ref().map(|path| edit(path, FileAction::Delete)),
            self.run.as_ref().map(|command| self.call(n, "shell", shell(command))),
            self.tool.as_ref().map(|name| self.call(n, name, Tool::Other { input: String::new() })),
            self.say.clone().map(|text| vec![Event::Say { text, message: None }]),
            self.prompt.clone().map(|text| vec![Event::Prompt { text, while_busy: false }]),
        ];
        let mut given = kinds.into_iter().flatten();
        match (given.next(), given.next()) {
            _ if self.exit.is_some() && self.ended.is_some() => {
                Err("a step has `exit` or `ended`, not both")
            }
            (Some(events), None) => Ok(events),
            _ => Err(
                "a step has exactly one of `edit`, `create`, `delete`, `run`, `tool`, `say` and `prompt`",
            ),
        }
    }

    fn call(&self, n: usize, name: &str, tool: Tool) -> Vec<Event> {
        let exit = match (self.ended, self.exit) {
            (Some(Ending::Running), _) => Exit::Running,
            (Some(Ending::Aborted), _) => Exit::Aborted,
            (Some(Ending::Unknown), _) => Exit::Unknown,
            (None, None | Some(0)) => Exit::Ok,
            (None, code) => Exit::Failed(code),
        };
        let (id, output) = (format!("step-{n}"), self.output.clone().unwrap_or_default());
        let call =
            Call { id: id.clone(), name: name.to_owned(), by: Actor::Agent, cwd: None, tool };
        let result = Return { id, exit, output, cut: Cut::Nothing, saved_at: None, created: None };
        vec![Event::Call(call), Event::Return(result)]
    }
}
