//! The watch, driven as a host drives it.

mod facts;
mod opinions;
mod settings;

use turnproof_base::host::Answer;
use turnproof_transcript::*;
use turnproof_verdict::policy::{Policy, SettingsFile, SettingsRole};

use crate::session::{assess_with, watch_with};
use crate::stop::{Stop, Verdict};

const RED: &str =
    "FAILED tests/test_cart.py::test_total - assert 9 == 10\n1 failed, 3 passed in 0.02s";
const FAILED: Exit = Exit::Failed(Some(1));

fn file(role: SettingsRole, text: &str) -> SettingsFile {
    SettingsFile::new(role, "/home/policy.toml", text)
}

/// A session, and the host that keeps its state.
struct Loop {
    turns: Turns,
    record: Record,
    policy: Policy,
    stop: Stop,
}

impl Loop {
    fn new(policy: &str) -> Self {
        Self::asked(policy, "Fix the cart total.")
    }

    fn asked(policy: &str, request: &str) -> Self {
        let mut policy = Policy::alone(&file(SettingsRole::User, policy)).unwrap();
        policy.presume_yes();
        let (turns, record, stop) = Default::default();
        let mut agent = Self { turns, record, policy, stop };
        agent.prompt(request);
        agent
    }

    fn prompt(&mut self, text: &str) -> &mut Self {
        self.event(Event::Prompt { text: text.into(), while_busy: false })
    }

    /// The verdict on a stop with this final message.
    fn end_with(&mut self, message: &str) -> Verdict {
        self.stop.message = Some(message.into());
        assess_with(&self.record, &self.stop, &self.policy, &mut |_| Answer::Declined)
    }

    fn event(&mut self, event: Event) -> &mut Self {
        self.record.push(RecordedEvent { line: 1, time: Some(self.stop.now), event });
        self
    }

    /// A call in the same step as the last.
    fn also(&mut self, name: &str, tool: Tool, exit: Exit, output: &str) -> &mut Self {
        self.turns = std::mem::take(&mut self.turns).call(Actor::Agent, name, tool, exit, output);
        let added = self.turns.entries[self.turns.entries.len() - 2..].to_vec();
        added.into_iter().fold(self, |agent, entry| agent.event(entry.event))
    }

    fn call(&mut self, name: &str, tool: Tool, exit: Exit, output: &str) -> &mut Self {
        self.event(Event::Usage { tokens: 100 }).also(name, tool, exit, output)
    }

    fn run(&mut self, command: &str, exit: Exit, output: &str) -> &mut Self {
        self.call("Bash", Tool::shell(command), exit, output)
    }

    fn fail(&mut self, times: usize) -> &mut Self {
        (0..times).fold(self, |agent, _| agent.run("pytest", FAILED, RED))
    }

    /// What a hook would do now, which changes nothing.
    fn peek(&self) -> Verdict {
        watch_with(&self.record, &self.stop, &self.policy, &mut |_| Answer::Declined)
    }

    /// A hook call whose verdict is carried out.
    fn hook(&mut self) -> Verdict {
        let verdict = self.peek();
        if !verdict.is_idle() {
            self.stop.state.clone_from(&verdict.state);
            self.stop.mail.clear();
        }
        if let Some(text) = verdict.steer.clone().map(String::from) {
            self.event(Event::Feedback { text });
        }
        verdict
    }
}

fn edit(old: &str, new: &str) -> Tool {
    Tool::edit("cart.py", FileAction::Modify, Some(old), Some(new))
}
