//! As much of HTTP as one local page needs: one bounded request on each connection.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::json;

const MAX_HEAD: u64 = 64 << 10;
const MAX_BODY: usize = 32 << 10;
const PATIENCE: Duration = Duration::from_secs(10);

/// The page may load its own files and call its own API, and no string can become markup.
const HEADERS: &str = "\
Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; \
img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; \
frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'\r\n\
Cross-Origin-Opener-Policy: same-origin\r\n\
Cross-Origin-Resource-Policy: same-origin\r\n\
Referrer-Policy: same-origin\r\n\
X-Content-Type-Options: nosniff\r\n\
Cache-Control: no-store\r\n\
Connection: close\r\n";

#[derive(Clone)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub query: String,
    pub host: Option<String>,
    pub origin: Option<String>,
    pub body: Vec<u8>,
}

pub struct Response {
    pub status: u16,
    pub media_type: &'static str,
    pub body: String,
}

impl Response {
    pub fn json(status: u16, body: String) -> Self {
        Self { status, media_type: "application/json", body }
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::json(status, json!({ "error": message }).to_string())
    }
}

pub fn serve(mut stream: TcpStream, respond: impl Fn(Request) -> Response) {
    let Response { status, media_type, body } = match read(&stream) {
        Ok(request) => respond(request),
        Err(error) if error.kind() == io::ErrorKind::Other => {
            Response::error(400, &error.to_string())
        }
        // Browsers open connections that they may never use.
        Err(_) => return,
    };
    let head = format!(
        "HTTP/1.1 {status} \r\nContent-Type: {media_type}; charset=utf-8\r\n\
         Content-Length: {}\r\n{HEADERS}\r\n",
        body.len()
    );
    // A client that has gone needs no answer.
    let _ = stream.write_all((head + &body).as_bytes());
}

fn read(stream: &TcpStream) -> io::Result<Request> {
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    let mut reader = BufReader::new(stream).take(MAX_HEAD);
    let mut head = Vec::new();
    while reader.read_until(b'\n', &mut head)? > "\r\n".len() {}

    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut parsed = httparse::Request::new(&mut headers);
    if parsed.parse(&head).map_err(io::Error::other)?.is_partial() {
        return Err(io::Error::other("the request's head is cut off or too long"));
    }
    let header = |name: &str| {
        let header = parsed.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
        Some(String::from_utf8_lossy(header.value).into_owned())
    };
    let length = header("content-length").map_or(Some(0), |length| length.parse().ok());
    let length = length.filter(|length| *length <= MAX_BODY);
    let mut body = vec![0; length.ok_or_else(|| io::Error::other("the body is too long"))?];
    reader.into_inner().read_exact(&mut body)?;

    let target = parsed.path.unwrap_or_default();
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    Ok(Request {
        method: parsed.method.unwrap_or_default().to_owned(),
        path: path.to_owned(),
        query: query.to_owned(),
        host: header("host"),
        origin: header("origin"),
        body,
    })
}
