//! An HTTP server on loopback that lives as long as its value.

use std::sync::Arc;
use std::thread;

use serde_json::Value;
use tiny_http::{Header, Response};

#[derive(Clone, Debug)]
pub struct Request {
    pub path: String,
    pub authorization: Option<String>,
    /// `Null` unless the body is JSON.
    pub body: Value,
}

pub struct Reply {
    pub status: u16,
    pub content_type: &'static str,
    pub body: String,
}

impl Reply {
    pub fn json(status: u16, body: &Value) -> Self {
        Self { status, content_type: "application/json", body: body.to_string() }
    }
}

pub struct Server(Arc<tiny_http::Server>);

impl Server {
    /// Each request gets its own thread, so that `answer` may take its time.
    pub fn start(answer: impl Fn(Request) -> Reply + Send + Sync + 'static) -> Self {
        let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let (listener, answer) = (server.clone(), Arc::new(answer));
        thread::spawn(move || {
            for request in listener.incoming_requests() {
                let answer = answer.clone();
                thread::spawn(move || respond(request, &*answer));
            }
        });
        Self(server)
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.0.server_addr())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.0.unblock();
    }
}

fn respond(mut request: tiny_http::Request, answer: &dyn Fn(Request) -> Reply) {
    let authorization = request.headers().iter().find(|header| header.field.equiv("authorization"));
    let reply = answer(Request {
        path: request.url().to_owned(),
        authorization: authorization.map(|header| header.value.to_string()),
        body: serde_json::from_reader(request.as_reader()).unwrap_or_default(),
    });
    let content_type = Header::from_bytes("content-type", reply.content_type).unwrap();
    // A client may hang up first; the test then fails on what it is about.
    let _ = request.respond(
        Response::from_string(reply.body).with_status_code(reply.status).with_header(content_type),
    );
}
