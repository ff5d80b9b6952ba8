//! A task whose commands and edits really happen, for the tests of what git witnesses.

use std::thread;
use std::time::Duration;

use serde_json::Value;

use super::{Machine, Turns, now};

/// Its events have their real times, which turnproof compares with those of files and commits.
pub struct Task {
    pub machine: Machine,
    pub turns: Turns,
}

impl Task {
    /// Begins now, clear of all that has happened on `machine` so far.
    pub fn begin(machine: Machine, prompt: &str) -> Self {
        pause();
        let turns = machine.turns("s").prompt(prompt);
        Self { machine, turns }
    }

    /// Really runs `line`, and records it.
    pub fn run(self, line: &str) -> Self {
        self.record(line, line)
    }

    /// Records `shown` as the command, while it is `line` that runs.
    pub fn record(self, shown: &str, line: &str) -> Self {
        let turns = Turns { time: Some(now()), ..self.turns };
        let mut turns = turns.shell(shown, 0, &self.machine.sh(line));
        turns.entries.last_mut().unwrap().time = Some(now());
        Self { turns, machine: self.machine }
    }

    /// Makes a real edit with the harness's own tool.
    pub fn edit(self, path: &str, old: &str, new: &str) -> Self {
        let (turns, file) = (Turns { time: Some(now()), ..self.turns }, format!("project/{path}"));
        self.machine.write(&file, self.machine.read(&file).replace(old, new));
        pause();
        Self { turns: turns.edit(path, old, new), machine: self.machine }
    }

    /// Writes a whole file with the harness's own tool.
    pub fn write(self, path: &str, content: &str) -> Self {
        let is_new = !self.machine.project.join(path).exists();
        let turns = Turns { time: Some(now()), ..self.turns };
        self.machine.write(&format!("project/{path}"), content);
        Self { turns: turns.write(path, content, is_new), machine: self.machine }
    }

    /// The person does something while the agent thinks. The record does not show it.
    pub fn meanwhile(self, line: &str) -> Self {
        pause();
        self.machine.sh(line);
        pause();
        self
    }

    /// The session, with `message` as its end.
    pub fn ending(&self, message: &str) -> Turns {
        Turns { time: Some(now()), ..self.turns.clone() }.say(message)
    }

    /// The hook's reply to a stop with `message`.
    pub fn reply(&self, message: &str) -> Value {
        self.machine.stop(&self.ending(message))
    }

    /// The log's row for a stop with `message`.
    pub fn stop(&self, message: &str) -> Value {
        self.reply(message);
        self.machine.rows("assessment").pop().unwrap()
    }

    pub fn action(&self, message: &str) -> Value {
        self.stop(message)["action"].take()
    }
}

/// Longer than the slack that is allowed for a file system's clock.
pub fn pause() {
    thread::sleep(Duration::from_millis(120));
}

/// The block of the manual that has this table of a policy, such as `rules.changelog`.
pub fn policy_from_the_manual(table: &str) -> &'static str {
    let blocks = include_str!("../../../../../docs/guides/your-own-rules.md").split("```");
    let mut policies = blocks.filter_map(|block| block.strip_prefix("toml"));
    policies.find(|policy| policy.contains(&format!("[{table}]"))).unwrap()
}
