//! A stand-in for the Jev service. It speaks the wire format and judges nothing.

use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use serde_json::{Map, Value, json};

use crate::server::{Reply, Request, Server};

#[derive(Clone)]
pub enum JevReply {
    /// Answers every question that was asked with this probability.
    Answers(f64),
    /// This status and body.
    Raw(u16, Value),
    After(Duration, Box<JevReply>),
}

impl JevReply {
    pub fn after(self, delay: Duration) -> Self {
        Self::After(delay, Box::new(self))
    }

    /// The body that [`JevReply::Answers`] gives to `request`.
    pub fn answers(request: &Value, noul: f64) -> Value {
        let questions = request["questions"].as_object().into_iter().flat_map(Map::keys);
        let answers: Map<_, _> =
            questions.map(|id| (id.clone(), json!({"type": "noul", "noul": noul}))).collect();
        let usage = json!({"input_tokens": 480, "output_tokens": 80});
        json!({"model": request["model"], "usage": usage, "answers": answers})
    }

    fn to(&self, request: &Value) -> Reply {
        match self {
            Self::Answers(noul) => Reply::json(200, &Self::answers(request, *noul)),
            Self::Raw(status, body) => Reply::json(*status, body),
            Self::After(delay, reply) => {
                thread::sleep(*delay);
                reply.to(request)
            }
        }
    }
}

pub struct Jev {
    server: Server,
    requests: Arc<Mutex<Vec<Request>>>,
    gate: Arc<Mutex<()>>,
}

impl Jev {
    /// Gives the replies in order, and then the last one for ever.
    pub fn serve(replies: &[JevReply]) -> Self {
        let replies = replies.to_vec();
        let requests = Arc::new(Mutex::new(Vec::new()));
        let gate = Arc::new(Mutex::new(()));
        let (recorded, passage) = (requests.clone(), gate.clone());
        let server = Server::start(move |request| {
            let mut recorded = recorded.lock().unwrap();
            let reply = &replies[recorded.len().min(replies.len() - 1)];
            recorded.push(request.clone());
            drop(recorded);
            drop(passage.lock());
            reply.to(&request.body)
        });
        Self { server, requests, gate }
    }

    /// No reply leaves until the guard is dropped.
    pub fn hold(&self) -> MutexGuard<'_, ()> {
        self.gate.lock().unwrap()
    }

    pub fn url(&self) -> String {
        self.server.url()
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}
