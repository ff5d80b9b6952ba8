//! Plays Jev and an OpenAI-compatible judge on a [`Server`].

use serde_json::{Value, json};

use super::Machine;
use super::server::{Reply, Request, Server, reply};

pub const JUDGE_KEY: &str = "plain-words-for-the-judge";
pub const JEV_KEY: &str = "plain-words-for-jev";

impl Server {
    /// A machine whose own policy is `policy`, with this server as its judge.
    pub fn machine(&self, policy: &str) -> Machine {
        let mut machine = Machine::new();
        let llm = "model = 'small'\nkey_variable = 'JUDGE_KEY'\ninput_price = 2\noutput_price = 10";
        machine.policy(&format!("{policy}\n[llm]\nbase_url = '{}/v1'\n{llm}", self.url));
        machine.env("JUDGE_KEY", JUDGE_KEY).env("TYPESAFE_BASE_URL", &self.url);
        machine
    }

    /// The same, with a key for Jev. A stored key is the person's yes.
    pub fn machine_with_jev(&self, policy: &str) -> Machine {
        let mut machine = self.machine(policy);
        machine.env("TYPESAFE_API_KEY", JEV_KEY).write("home/.turnproof/key", "an-older-key");
        machine
    }
}

impl Request {
    pub fn is_to_jev(&self) -> bool {
        assert!(["/v1/systemone", "/v1/chat/completions"].contains(&&*self.path));
        self.path == "/v1/systemone"
    }

    /// Whether the record that was sent holds these words.
    pub fn mentions(&self, words: &str) -> bool {
        let record = if self.is_to_jev() { &self.body["state"] } else { &self.body["messages"][1] };
        record.to_string().contains(words)
    }

    /// Jev's reply, with this probability of `complete`.
    pub fn jev(&self, complete: f64) -> Reply {
        let names = self.body["questions"].as_object().unwrap().keys();
        let noul = json!({"type": "noul", "noul": 0.5});
        let mut answers: Value = names.map(|name| (name.clone(), noul.clone())).collect();
        if let Some(status) = answers.get_mut("status") {
            *status = json!({
                "type": "choice",
                "choice": if complete > 0.5 { "complete" } else { "incomplete" },
                "probabilities":
                    {"complete": complete, "incomplete": 1.0 - complete, "waiting": 0, "stuck": 0},
            });
        }
        reply(200, json!({"model": "scripted", "usage": {"cost": 0.0002}, "answers": answers}))
    }
}

/// A chat completion that costs $0.003.
pub fn chat(verdict: Value) -> Reply {
    let choices = json!([{"message": {"role": "assistant", "content": verdict.to_string()}}]);
    let usage = json!({"prompt_tokens": 1000, "completion_tokens": 100});
    reply(200, json!({"model": "small", "choices": choices, "usage": usage}))
}

pub fn status(status: &str) -> Reply {
    chat(json!({"quotes": [], "reason": "The tax is missing.", "status": status}))
}
