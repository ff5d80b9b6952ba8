//! A session that is written a step at a time, and a host that answers from a script.

use turnproof_base::host::{Answer, Command, Completion, End, Need};
use turnproof_core::session::assess_with;
use turnproof_core::stop::{Stop, Verdict};
use turnproof_log::Assessment;
use turnproof_transcript::{Actor, Event, Exit, FileAction, Tool, Turns};
use turnproof_verdict::policy::{Policy, SettingsFile, SettingsRole, Switches};

pub const PROJECT_FILE: &str = "/repo/.turnproof.toml";

pub fn user(content: impl AsRef<[u8]>) -> SettingsFile {
    SettingsFile::new(SettingsRole::User, "/home/policy.toml", content.as_ref())
}

pub fn project(text: &str) -> SettingsFile {
    SettingsFile::new(SettingsRole::Project, PROJECT_FILE, text)
}

pub fn switches(change: impl FnOnce(&mut Switches)) -> SettingsFile {
    let mut switches = Switches::default();
    change(&mut switches);
    SettingsFile::new(SettingsRole::Switches, "/home/switches.json", switches.to_json())
}

pub fn trusting(text: &str) -> SettingsFile {
    switches(|switches| switches.trust(PROJECT_FILE, text.as_bytes()))
}

/// A trusted project policy.
#[track_caller]
pub fn policy(text: &str) -> Policy {
    let policy = Policy::load(&[project(text), trusting(text)], "/repo");
    assert_eq!(policy.problems, [""; 0]);
    policy
}

pub fn ended(end: End, stdout: &str, elapsed_ms: u32) -> Answer {
    Answer::Command(Completion { end, stdout: stdout.into(), stderr: String::new(), elapsed_ms })
}

pub struct Session {
    turns: Turns,
    state: String,
    /// The answer to any command.
    pub shell: Answer,
    /// The answer to any other need.
    pub other: Answer,
    pub commands: Vec<Command>,
}

impl Session {
    pub fn new() -> Self {
        Self::started_in("/repo")
    }

    pub fn started_in(cwd: &str) -> Self {
        let turns = Turns { time: Some(1), ..Turns::new("s", cwd) }.prompt("Add the column.");
        let (shell, other) = (Answer::Declined, Answer::Declined);
        Self { turns, state: String::new(), shell, other, commands: Vec::new() }
    }

    pub fn push(&mut self, event: Event) -> &mut Self {
        self.turns = std::mem::take(&mut self.turns).event(event);
        self
    }

    pub fn call(&mut self, by: Actor, tool: Tool, exit: Exit, output: &str) -> &mut Self {
        self.turns = std::mem::take(&mut self.turns).call(by, "Bash", tool, exit, output);
        self
    }

    pub fn edit(&mut self, path: &str) -> &mut Self {
        self.call(Actor::Agent, Tool::edit(path, FileAction::Modify, None, None), Exit::Ok, "")
    }

    pub fn run(&mut self, command: &str, exit: Exit, output: &str) -> &mut Self {
        self.call(Actor::Agent, Tool::shell(command), exit, output)
    }

    /// Ends the turn, and delivers any steer.
    pub fn stop(&mut self, policy: &Policy, message: &str) -> Verdict {
        self.push(Event::Say { text: message.into(), message: None });
        let stop = Stop { state: self.state.clone(), ..Stop::default() };
        let verdict = assess_with(&self.turns.record(), &stop, policy, &mut |need| match need {
            Need::Command(command) => {
                self.commands.push(command.clone());
                self.shell.clone()
            }
            _ => self.other.clone(),
        });
        self.state.clone_from(&verdict.state);
        if let Some(assessment) = verdict.assessment() {
            assert_replays(policy, assessment);
        }
        if let Some(text) = verdict.steer.clone().map(String::from) {
            self.push(Event::Feedback { text });
        }
        verdict
    }
}

/// Every stop of every test has to come out the same from its log row.
fn assert_replays(policy: &Policy, assessment: &Assessment) {
    let logged: Assessment =
        serde_json::from_str(&serde_json::to_string(assessment).unwrap()).unwrap();
    assert_eq!(
        turnproof_core::replay::replay(policy, &logged).unwrap().decision,
        assessment.decision
    );
}

pub fn fired(verdict: &Verdict) -> Vec<&str> {
    verdict
        .assessment()
        .unwrap()
        .decision
        .findings
        .iter()
        .map(|finding| finding.rule.as_str())
        .collect()
}

/// Why `rule` was held.
#[track_caller]
pub fn held<'a>(verdict: &'a Verdict, rule: &str) -> &'a str {
    let decision = &verdict.assessment().unwrap().decision;
    &decision
        .held
        .iter()
        .find(|held| held.rule == rule)
        .unwrap_or_else(|| panic!("{decision:#?}"))
        .why
}
