//! A real harness, a scripted model and a sandbox, put together.

use serde_json::Value;

use crate::harness::Session;
use crate::{Harness, Jev, Model, Move, Sandbox, succeed};

const PACKAGE: &str = r#"{"name": "calculator", "scripts": {"test": "node --test"}}"#;
const TEST: &str = "\
const assert = require('node:assert');
require('node:test')('adds', () => assert.equal(require('./add.js')(1, 2), 3));
";

pub struct Agent {
    pub sandbox: Sandbox,
    pub model: Model,
    harness: &'static dyn Harness,
}

impl Agent {
    /// The key that [`Agent::connect`] gives to turnproof.
    pub const JEV_KEY: &str = "dummy-jev-key-0123456789";

    /// An agent in a project whose one test, run by `node --test`, passes once `add.js` exports a sum.
    pub fn new(harness: &'static dyn Harness, script: &[Move]) -> Self {
        Self::delegating(harness, script, &[])
    }

    /// The same, with a script for the subagents whose task is [`Model::DELEGATED`].
    pub fn delegating(harness: &'static dyn Harness, script: &[Move], subagents: &[Move]) -> Self {
        let mut sandbox = Sandbox::new();
        sandbox.write_project("package.json", PACKAGE);
        sandbox.write_project("add.test.js", TEST);
        sandbox.sh("git add . && git commit --quiet --message 'Add a test'");
        let model = Model::serve(harness, script, subagents);
        harness.configure(&mut sandbox, &model.url());
        Self { sandbox, model, harness }
    }

    /// The same, with turnproof installed as a person would install it.
    pub fn supervised(harness: &'static dyn Harness, script: &[Move]) -> Self {
        let agent = Self::new(harness, script);
        harness.install(&agent.sandbox);
        agent
    }

    pub fn connect(&mut self, jev: &Jev) {
        self.sandbox.set("TYPESAFE_BASE_URL", jev.url());
        self.sandbox.write_home(".turnproof/key", Self::JEV_KEY);
    }

    /// Writes the user's `policy.toml`.
    pub fn set_policy(&self, policy: &str) {
        self.sandbox.write_home(".turnproof/policy.toml", policy);
    }

    /// The action taken at each assessed stop. Fails if turnproof has logged an error.
    #[track_caller]
    pub fn actions(&self) -> Vec<Value> {
        assert_eq!(self.sandbox.log("error"), [Value::Null; 0]);
        self.sandbox.log("assessment").iter().map(|row| row["action"].clone()).collect()
    }

    /// Starts a session, and returns what the harness printed by the time it ended.
    #[track_caller]
    pub fn prompt(&self, prompt: &str) -> String {
        self.prompt_with(prompt, &[])
    }

    /// Like [`Agent::prompt`], with more flags for the harness.
    #[track_caller]
    pub fn prompt_with(&self, prompt: &str, flags: &[&str]) -> String {
        succeed(self.harness.headless(&self.sandbox, Session::New).arg(prompt).args(flags))
    }

    /// The rule by which `turnproof check` steers at the end of a transcript, or else its action.
    /// The shell expands `file`.
    #[track_caller]
    pub fn check(&self, file: &str) -> String {
        let report = self.sandbox.json(&format!("check {file}"));
        assert!(report["skipped"].is_null(), "{report}");
        let steers = report["action"] == "steer";
        let said = if steers { &report["findings"][0]["rule"] } else { &report["action"] };
        said.as_str().unwrap().to_owned()
    }

    /// Goes on with the last session in a new process.
    #[track_caller]
    pub fn resume(&self, prompt: &str) -> String {
        succeed(self.harness.headless(&self.sandbox, Session::Latest).arg(prompt))
    }
}
