//! A real harness, a scripted model and a sandbox, put together.

use serde_json::Value;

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
        let mut sandbox = Sandbox::new();
        sandbox.write_project("package.json", PACKAGE);
        sandbox.write_project("add.test.js", TEST);
        sandbox.sh("git add . && git commit --quiet --message 'Add a test'");
        let model = Model::serve(harness, script);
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
        succeed(self.harness.start(&self.sandbox).arg(prompt))
    }

    /// Goes on with the last session in a new process.
    #[track_caller]
    pub fn resume(&self, prompt: &str) -> String {
        succeed(self.harness.resume(&self.sandbox).arg(prompt))
    }
}
