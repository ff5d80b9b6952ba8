//! An HTTP server on the loopback interface, whose replies a test scripts.

use std::io::{Cursor, Read, read_to_string};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use flate2::read::GzDecoder;
use serde_json::Value;
use tiny_http::{Header, Response};

use super::eventually;

pub type Reply = Response<Cursor<Vec<u8>>>;

/// A request that arrived.
#[derive(Clone, Debug)]
pub struct Request {
    /// Counted from 0.
    pub number: usize,
    pub path: String,
    headers: Vec<Header>,
    pub body: Value,
}

pub struct Server {
    pub url: String,
    listener: Arc<tiny_http::Server>,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    /// `script` runs on a thread of its own for each request, so it may take its time.
    pub fn start(script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let url = format!("http://{}", listener.server_addr());
        let server = Self { url, listener: listener.clone(), requests: Arc::default() };
        let (script, all) = (Arc::new(script), server.requests.clone());
        thread::spawn(move || {
            for (number, mut open) in listener.incoming_requests().enumerate() {
                let (path, headers) = (open.url().to_owned(), open.headers().to_vec());
                let mut request = Request { number, path, headers, body: Value::Null };
                let source: Box<dyn Read> = match request.header("content-encoding") {
                    "gzip" => Box::new(GzDecoder::new(open.as_reader())),
                    _ => Box::new(open.as_reader()),
                };
                // A test may have killed the sender.
                let Ok(body) = read_to_string(source).unwrap_or_default().parse() else { continue };
                request.body = body;
                all.lock().unwrap().push(request.clone());
                let script = script.clone();
                thread::spawn(move || open.respond(script(&request)));
            }
        });
        server
    }

    /// A server that answers each request only when the test sends it a reply.
    pub fn waiting() -> (Self, mpsc::Sender<Reply>) {
        let (sender, replies) = mpsc::channel();
        let replies = Mutex::new(replies);
        (Self::start(move |_| replies.lock().unwrap().recv().unwrap_or(reply(500, ""))), sender)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// Waits until the request with this number has come.
    pub fn request(&self, number: usize) -> Request {
        eventually("a request", || self.requests().into_iter().nth(number))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.listener.unblock();
    }
}

impl Request {
    /// Empty if there is none.
    pub fn header(&self, name: &'static str) -> &str {
        let found = self.headers.iter().find(|header| header.field.equiv(name));
        found.map_or("", |header| header.value.as_str())
    }
}

pub fn reply(status: u16, body: impl ToString) -> Reply {
    Response::from_string(body.to_string()).with_status_code(status)
}

pub fn header(name: &str, value: &str) -> Header {
    Header::from_bytes(name, value).unwrap()
}
