//! Jev and an OpenAI-compatible judge, played by a script on the loopback interface.

use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};
use tiny_http::{Response, Server};

use super::Machine;

pub const JUDGE_KEY: &str = "plain-words-for-the-judge";

/// A request that arrived.
#[derive(Clone, Debug)]
pub struct Asked {
    pub to_jev: bool,
    pub authorization: Option<String>,
    pub body: Value,
}

pub struct Models {
    server: Arc<Server>,
    asked: Arc<Mutex<Vec<Asked>>>,
}

impl Models {
    /// `script` gives the status and the body of each reply, and may take its time.
    pub fn start(script: impl Fn(&Asked) -> (u16, Value) + Send + Sync + 'static) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let models = Self { server: server.clone(), asked: Arc::default() };
        let (script, all) = (Arc::new(script), models.asked.clone());
        thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let key = request.headers().iter().find(|it| it.field.equiv("authorization"));
                let authorization = key.map(|header| header.value.to_string());
                let to_jev = request.url() == "/v1/systemone";
                assert!(to_jev || request.url() == "/v1/chat/completions");
                let Ok(body) = serde_json::from_reader(request.as_reader()) else { continue };
                let (asked, script) = (Asked { to_jev, authorization, body }, script.clone());
                all.lock().unwrap().push(asked.clone());
                thread::spawn(move || {
                    let (status, body) = script(&asked);
                    request
                        .respond(Response::from_string(body.to_string()).with_status_code(status))
                });
            }
        });
        models
    }

    /// A machine whose own policy is `policy`, with this judge.
    pub fn machine(&self, policy: &str) -> Machine {
        let mut machine = Machine::new();
        let url = format!("http://{}", self.server.server_addr());
        let llm = "model = 'small'\nkey_variable = 'JUDGE_KEY'\ninput_price = 2\noutput_price = 10";
        let policy = format!("{policy}\n[llm]\nbase_url = '{url}/v1'\n{llm}");
        machine.write("home/.turnproof/policy.toml", policy);
        machine.env("JUDGE_KEY", JUDGE_KEY).env("TYPESAFE_BASE_URL", &url);
        machine
    }

    /// The same, with a key for Jev and a yes.
    pub fn machine_with_jev(&self, policy: &str) -> Machine {
        let mut machine = self.machine(policy);
        machine.env("TYPESAFE_API_KEY", "plain-words-for-jev");
        machine.write("home/.turnproof/key", "an-older-key");
        machine
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.asked.lock().unwrap().clone()
    }
}

impl Drop for Models {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

impl Asked {
    /// Whether the record that was sent holds these words.
    pub fn mentions(&self, words: &str) -> bool {
        let record = if self.to_jev { &self.body["state"] } else { &self.body["messages"][1] };
        record.to_string().contains(words)
    }

    /// Jev's reply, with this probability of `complete`.
    pub fn jev(&self, complete: f64) -> (u16, Value) {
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
        (200, json!({"model": "scripted", "usage": {"cost": 0.0002}, "answers": answers}))
    }
}

/// A chat completion that costs $0.003.
pub fn chat(verdict: Value) -> (u16, Value) {
    let choices = json!([{"message": {"role": "assistant", "content": verdict.to_string()}}]);
    let usage = json!({"prompt_tokens": 1000, "completion_tokens": 100});
    (200, json!({"model": "small", "choices": choices, "usage": usage}))
}

pub fn status(status: &str) -> (u16, Value) {
    chat(json!({"quotes": [], "reason": "The tax is missing.", "status": status}))
}
