//! Posts JSON to a service.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use rustls::crypto::{CryptoProvider, ring};
use turnproof_core::VERSION;
use turnproof_core::host::{Request, Response, Unreachable};
use ureq::http::Uri;
use ureq::tls::{Certificate, ClientCert, RootCerts, TlsConfig};

use crate::files;

const MAX_BODY_BYTES: u64 = 1 << 20;

/// The system's certificates, or those in `SSL_CERT_FILE` and `SSL_CERT_DIR`. A bare container has
/// none, and gets Mozilla's.
static ROOTS: LazyLock<RootCerts> = LazyLock::new(|| {
    let found = rustls_native_certs::load_native_certs().certs;
    let own = found.iter().map(|der| Certificate::from_der(der).to_owned());
    if found.is_empty() { RootCerts::WebPki } else { own.into() }
});

/// rustls prefers aws-lc, for its post-quantum key exchange. That compiles some 400 C files, which
/// every first build would wait for.
#[expect(deprecated)]
pub fn cryptography() -> CryptoProvider {
    ring::default_provider()
}

/// Sends `key` as the bearer token, and blanks it in all that comes back.
pub fn post(
    request: &Request,
    key: Option<&str>,
    timeout: Duration,
) -> Result<Response, Unreachable> {
    let blank =
        |text: String| key.map_or_else(|| text.clone(), |key| text.replace(key, "[redacted]"));
    let bearer =
        Vec::from_iter(key.map(|key| ("authorization".to_owned(), format!("Bearer {key}"))));
    let client = Client::new(&request.url, Some(timeout), Tls::default());
    match client.post_json(&bearer, request.body.as_bytes()) {
        Ok(Response { status, headers, body }) => {
            let headers = headers.into_iter().map(|(name, value)| (name, blank(value))).collect();
            Ok(Response { status, headers, body: blank(body) })
        }
        Err(Unreachable::Failed(why)) => Err(Unreachable::Failed(blank(why))),
        Err(timed_out) => Err(timed_out),
    }
}

/// How the two ends of an HTTPS connection know each other.
#[derive(Clone, Default)]
pub struct Tls {
    /// The authorities to trust in place of the system's.
    pub roots: Option<RootCerts>,
    pub client: Option<ClientCert>,
}

/// Posts to one address, and keeps the connection between requests.
pub struct Client {
    agent: ureq::Agent,
    url: String,
}

impl Client {
    /// `timeout` is for each request.
    pub fn new(url: &str, timeout: Option<Duration>, tls: Tls) -> Self {
        let mut config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(timeout)
            .user_agent(format!("turnproof/{VERSION}"));
        if url.to_ascii_lowercase().starts_with("https:") {
            let roots = tls.roots.unwrap_or_else(|| ROOTS.clone());
            let tls = TlsConfig::builder()
                .unversioned_rustls_crypto_provider(Arc::new(cryptography()))
                .root_certs(roots)
                .client_cert(tls.client);
            config = config.tls_config(tls.build());
        }
        if is_local(url) {
            config = config.proxy(None);
        }
        Self { agent: config.build().new_agent(), url: url.to_owned() }
    }

    pub fn post_json(
        &self,
        headers: &[(String, String)],
        body: &[u8],
    ) -> Result<Response, Unreachable> {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let unreachable = |error: ureq::Error| match error {
            ureq::Error::Timeout(_) => Unreachable::TimedOut,
            error => Unreachable::Failed(error.to_string()),
        };
        let mut call = self.agent.post(&self.url).content_type("application/json");
        for (name, value) in headers {
            call = call.header(name, value);
        }
        let (head, body) = call.send(body).map_err(unreachable)?.into_parts();
        let body = files::read_up_to(body.into_reader(), MAX_BODY_BYTES)
            .map_err(|error| unreachable(error.into()))?;
        let headers = head.headers.iter();
        Ok(Response {
            status: head.status.as_u16(),
            headers: headers
                .map(|(name, value)| (name.to_string(), text(value.as_bytes())))
                .collect(),
            body: text(&body),
        })
    }
}

/// What is meant for this machine does not go through a proxy.
fn is_local(url: &str) -> bool {
    let local = |uri: Uri| matches!(uri.host(), Some("localhost" | "127.0.0.1" | "[::1]"));
    url.parse().is_ok_and(local)
}
