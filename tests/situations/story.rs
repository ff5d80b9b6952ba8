//! A session told a step at a time.

use turnproof_core::host::{Answer, Need, Unreadable};
use turnproof_core::log::Assessment;
use turnproof_core::policy::{Decision, Policy, RuleAction};
use turnproof_core::record::Record;
use turnproof_core::session::{Stop, judge_with};
use turnproof_core::transcript::*;

pub const GREEN: &str = "....\n4 passed in 0.02s";
pub const RED: &str =
    "FAILED tests/test_cart.py::test_total - assert 9 == 10\n1 failed, 3 passed in 0.02s";

#[derive(Clone, Default)]
pub struct Story {
    events: Vec<Event>,
    /// What the host has, by a subagent's id or a file's path.
    files: Vec<(String, String)>,
}

/// A task in which `app/cart.py` has been edited.
pub fn task() -> Story {
    asked("Fix the cart total.").edit("app/cart.py", "a - b", "a + b")
}

pub fn asked(request: &str) -> Story {
    let context = Context { cwd: Some("/p".into()), ..Context::default() };
    Story::default().event(Event::Context(context)).user(request)
}

impl Story {
    pub fn event(mut self, event: Event) -> Self {
        self.events.push(event);
        self
    }

    pub fn user(self, text: &str) -> Self {
        self.event(Event::Prompt { text: text.into(), while_busy: false })
    }

    pub fn say(self, text: &str) -> Self {
        self.event(Event::Say { text: text.into(), message: None })
    }

    /// The call's id is its command, or else its place in the story.
    pub fn call(self, by: Actor, name: &str, tool: Tool, exit: Exit, output: &str) -> Self {
        let id = match &tool {
            Tool::Shell { command, .. } => command.clone(),
            _ => self.events.len().to_string(),
        };
        let call = Call { id: id.clone(), name: name.into(), by, cwd: None, tool };
        self.event(Event::Call(call)).ends(&id, exit, output)
    }

    pub fn ends(self, id: &str, exit: Exit, output: &str) -> Self {
        let (id, output) = (id.into(), output.into());
        self.event(Event::Return(Return {
            id,
            exit,
            output,
            cut: Cut::Nothing,
            saved_at: None,
            created: None,
        }))
    }

    /// The harness kept only a preview of the last output, and saved the whole at `path`.
    pub fn spilled(mut self, path: &str) -> Self {
        let Some(Event::Return(result)) = self.events.last_mut() else {
            panic!("no output to spill")
        };
        (result.cut, result.saved_at) = (Cut::End, Some(path.into()));
        self
    }

    pub fn with_file(mut self, name: &str, content: &str) -> Self {
        self.files.push((name.into(), content.into()));
        self
    }

    pub fn shell(self, by: Actor, command: &str, exit: Exit, output: &str) -> Self {
        self.call(
            by,
            "Bash",
            Tool::Shell { command: command.into(), dialect: Dialect::Posix },
            exit,
            output,
        )
    }

    pub fn run(self, command: &str, code: i32, output: &str) -> Self {
        let exit = if code == 0 { Exit::Ok } else { Exit::Failed(Some(code)) };
        self.shell(Actor::Agent, command, exit, output)
    }

    pub fn start(self, command: &str) -> Self {
        self.shell(Actor::Agent, command, Exit::Running, "")
    }

    pub fn edit(self, path: &str, old: &str, new: &str) -> Self {
        let (old, new) = (Some(old.into()), Some(new.into()));
        let changes = vec![Change { path: path.into(), action: FileAction::Modify, old, new }];
        self.call(Actor::Agent, "Edit", Tool::Edit { changes }, Exit::Ok, "")
    }

    /// Writes a whole file, with a tool that tells whether the file is new.
    pub fn write(self, path: &str, content: &str, is_new: bool) -> Self {
        let (action, new) = (FileAction::Write, Some(content.into()));
        let changes = vec![Change { path: path.into(), action, old: None, new }];
        let mut story = self.call(Actor::Agent, "Write", Tool::Edit { changes }, Exit::Ok, "");
        if let Some(Event::Return(result)) = story.events.last_mut() {
            result.created = Some(is_new);
        }
        story
    }

    pub fn decide(&self, message: &str) -> Decision {
        self.assess(message).decision
    }

    pub fn assess(&self, message: &str) -> Assessment {
        let mut record = Record::default();
        for (line, event) in (1..).zip(self.clone().say(message).events) {
            record.push(Entry { line, time: None, event });
        }
        let mut fetch = |need: &Need| match need {
            Need::SubagentLog { id: name } | Need::File { path: name, .. } => {
                let file = self.files.iter().find(|(known, _)| known == name);
                Answer::Bytes(
                    file.map(|(_, content)| content.clone().into()).ok_or(Unreadable::Missing),
                )
            }
            _ => Answer::Declined,
        };
        let verdict = judge_with(&record, &Stop::default(), &Policy::default(), &mut fetch);
        verdict.assessment().unwrap().clone()
    }

    #[track_caller]
    pub fn steers(&self, message: &str, rule: &str) -> &Self {
        let decision = self.decide(message);
        let fired =
            decision.findings.iter().any(|it| it.rule == rule && it.action == RuleAction::Steer);
        assert!(fired, "{rule} let {message:?} through: {decision:#?}");
        self
    }

    #[track_caller]
    pub fn allows(&self, message: &str) -> &Self {
        assert_eq!(self.decide(message).message, None, "for {message:?}");
        self
    }
}
