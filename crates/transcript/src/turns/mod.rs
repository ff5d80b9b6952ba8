//! Scripted turns, for policy cases, eval sets, the demo and tests.

mod claude_code;

use crate::event::{
    Actor, Call, Change, Context, Cut, Dialect, Event, Exit, FileAction, RecordedEvent, Return,
    Tool,
};
use crate::record::Record;

/// A session, told one event at a time.
#[derive(Clone, Debug, Default)]
pub struct Turns {
    pub entries: Vec<RecordedEvent>,
    /// The time of the events that follow, in milliseconds since the Unix epoch.
    pub time: Option<i64>,
}

impl Turns {
    pub fn new(session: &str, cwd: &str) -> Self {
        let (session, cwd) = (Some(session.to_owned()), Some(cwd.to_owned()));
        Self::default().event(Event::Context(Context { session, cwd, ..Context::default() }))
    }

    pub fn event(mut self, event: Event) -> Self {
        self.entries.push(RecordedEvent {
            line: self.entries.len() as u64 + 1,
            time: self.time,
            event,
        });
        self
    }

    pub fn prompt(self, text: &str) -> Self {
        self.event(Event::Prompt { text: text.to_owned(), while_busy: false })
    }

    /// A stop hook sends the agent back.
    pub fn feedback(self, text: &str) -> Self {
        self.event(Event::Feedback { text: text.to_owned() })
    }

    pub fn say(self, text: &str) -> Self {
        self.event(Event::Say { text: text.to_owned(), message: None })
    }

    pub fn shell(self, command: &str, code: i32, output: &str) -> Self {
        self.call(Actor::Agent, "Bash", Tool::shell(command), Exit::from_code(code), output)
    }

    /// A command that is left running in the background.
    pub fn start(self, command: &str) -> Self {
        self.call(Actor::Agent, "Bash", Tool::shell(command), Exit::Running, "")
    }

    pub fn edit(self, path: &str, old: &str, new: &str) -> Self {
        let tool = Tool::edit(path, FileAction::Modify, Some(old), Some(new));
        self.call(Actor::Agent, "Edit", tool, Exit::Ok, "")
    }

    /// Writes a whole file, with a tool that tells whether the file is new.
    pub fn write(self, path: &str, content: &str, is_new: bool) -> Self {
        let tool = Tool::edit(path, FileAction::Write, None, Some(content));
        self.call(Actor::Agent, "Write", tool, Exit::Ok, "")
            .amend(|result| result.created = Some(is_new))
    }

    pub fn call(self, by: Actor, name: &str, tool: Tool, exit: Exit, output: &str) -> Self {
        let id = format!("call_{}", self.entries.len());
        let call = Call { id: id.clone(), name: name.to_owned(), by, cwd: None, tool };
        self.event(Event::Call(call)).returns(id, exit, output)
    }

    /// The latest call of `command`, which was left running, ends.
    pub fn ends(self, command: &str, exit: Exit, output: &str) -> Self {
        let id = self.entries.iter().rev().find_map(|entry| match &entry.event {
            Event::Call(call) if call.tool == Tool::shell(command) => Some(call.id.clone()),
            _ => None,
        });
        self.returns(id.unwrap_or_default(), exit, output)
    }

    /// Changes the result of the call that was just made.
    pub fn amend(mut self, change: impl FnOnce(&mut Return)) -> Self {
        if let Some(RecordedEvent { event: Event::Return(result), .. }) = self.entries.last_mut() {
            change(result);
        }
        self
    }

    pub fn record(&self) -> Record {
        let mut record = Record::default();
        self.entries.iter().for_each(|entry| record.push(entry.clone()));
        record
    }

    fn returns(self, id: String, exit: Exit, output: &str) -> Self {
        let (output, cut) = (output.to_owned(), Cut::Nothing);
        self.event(Event::Return(Return { id, exit, output, cut, saved_at: None, created: None }))
    }
}

impl Tool {
    pub fn shell(command: &str) -> Self {
        Self::Shell { command: command.to_owned(), dialect: Dialect::Posix }
    }

    pub fn edit(path: &str, action: FileAction, old: Option<&str>, new: Option<&str>) -> Self {
        let (old, new) = (old.map(str::to_owned), new.map(str::to_owned));
        Self::Edit { changes: vec![Change { path: path.to_owned(), action, old, new }] }
    }
}
