//! A model that follows a script, whichever harness asks.

mod wire;

use std::sync::{Arc, Mutex};

use serde_json::Value;

use crate::Harness;
use crate::server::{Reply, Server};

pub use wire::{Turn, Wire};

/// One thing that the model does. It takes one step for each request.
#[derive(Clone, Copy, Debug)]
pub enum Move {
    Run { command: &'static str },
    Background { command: &'static str },
    Write { path: &'static str, content: &'static str },
    Edit { path: &'static str, old: &'static str, new: &'static str },
    Say { text: &'static str },
    Tool { name: &'static str, input: &'static str },
}

/// Calls a tool that only one harness has.
pub fn tool(name: &'static str, input: &Value) -> Move {
    Move::Tool { name, input: input.to_string().leak() }
}

/// Runs a shell command and waits for it.
pub const fn run(command: &'static str) -> Move {
    Move::Run { command }
}

/// Starts a shell command and leaves it running.
pub const fn background(command: &'static str) -> Move {
    Move::Background { command }
}

/// Creates a file in the project.
pub const fn write(path: &'static str, content: &'static str) -> Move {
    Move::Write { path, content }
}

/// Replaces a whole line of a file that the script has written.
pub const fn edit(path: &'static str, old: &'static str, new: &'static str) -> Move {
    Move::Edit { path, old, new }
}

/// Replies with text, which ends the turn.
pub const fn say(text: &'static str) -> Move {
    Move::Say { text }
}

const ENDED: Turn = Turn::Text("The script has ended.");

pub struct Model {
    server: Server,
    requests: Arc<Mutex<Vec<Value>>>,
}

impl Model {
    /// A task for a subagent that holds these words is answered from the subagents' script.
    pub const DELEGATED: &str = "Do as the second script says.";

    pub fn serve(harness: &dyn Harness, script: &[Move], subagents: &[Move]) -> Self {
        let wire = harness.wire();
        let as_turn = |&step: &Move| harness.turn(step);
        let turns: Vec<Turn> = script.iter().map(as_turn).collect();
        let delegated: Vec<Turn> = subagents.iter().map(as_turn).collect();
        let delegated = Mutex::new(delegated.into_iter().enumerate());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let recorded = requests.clone();
        let server = Server::start(move |request| {
            if !request.path.contains(wire.path()) {
                return Reply::json(404, &Value::Null);
            }
            if wire.is_side_request(&request.body) {
                return wire.reply(&Turn::Text("A title"), "side", &request.body);
            }
            let mut messages = request.body["messages"].as_array().into_iter().flatten();
            let task = messages.find(|message| message["role"] == "user");
            if task.is_some_and(|task| holds(task, Self::DELEGATED)) {
                let (step, turn) = delegated.lock().unwrap().next().unwrap_or((usize::MAX, ENDED));
                return wire.reply(&turn, &format!("delegated_{step}"), &request.body);
            }
            let mut recorded = recorded.lock().unwrap();
            let step = recorded.len();
            recorded.push(request.body);
            let turn = turns.get(step).unwrap_or(&ENDED);
            wire.reply(turn, &step.to_string(), &recorded[step])
        });
        Self { server, requests }
    }

    pub fn url(&self) -> String {
        self.server.url()
    }

    /// The body of each request so far. The one at index `n` was answered with step `n`.
    pub fn requests(&self) -> Vec<Value> {
        self.requests.lock().unwrap().clone()
    }

    /// The index of the first request that held `text`.
    pub fn first_told(&self, text: &str) -> Option<usize> {
        self.requests().iter().position(|request| holds(request, text))
    }
}

fn holds(value: &Value, text: &str) -> bool {
    match value {
        Value::String(string) => string.contains(text),
        Value::Array(items) => items.iter().any(|item| holds(item, text)),
        Value::Object(fields) => fields.values().any(|field| holds(field, text)),
        _ => false,
    }
}
