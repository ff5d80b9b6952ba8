//! Posts JSON to a model's service.

use std::sync::LazyLock;
use std::time::Duration;

use turnproof_core::VERSION;
use turnproof_core::host::{Request, Response, Unreachable};
use ureq::http::Uri;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use crate::files;

const MAX_BODY_BYTES: u64 = 1 << 20;

/// The system's certificates, or those in `SSL_CERT_FILE` and `SSL_CERT_DIR`. A bare container has
/// none, and gets Mozilla's.
static ROOTS: LazyLock<RootCerts> = LazyLock::new(|| {
    let found = rustls_native_certs::load_native_certs().certs;
    let own = found.iter().map(|der| Certificate::from_der(der).to_owned());
    if found.is_empty() { RootCerts::WebPki } else { own.into() }
});

/// Sends `key` as the bearer token, and blanks it in all that comes back.
pub fn post(
    request: &Request,
    key: Option<&str>,
    timeout: Duration,
) -> Result<Response, Unreachable> {
    let blank = |text: &[u8]| {
        let text = String::from_utf8_lossy(text);
        key.map_or_else(|| text.to_string(), |key| text.replace(key, "[redacted]"))
    };
    let unreachable = |error: ureq::Error| match error {
        ureq::Error::Timeout(_) => Unreachable::TimedOut,
        error => Unreachable::Failed(blank(error.to_string().as_bytes())),
    };
    let mut config = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_global(Some(timeout))
        .user_agent(format!("turnproof/{VERSION}"));
    if request.url.to_ascii_lowercase().starts_with("https:") {
        config = config.tls_config(TlsConfig::builder().root_certs(ROOTS.clone()).build());
    }
    if is_local(&request.url) {
        config = config.proxy(None);
    }
    let mut call = config.build().new_agent().post(&request.url).content_type("application/json");
    if let Some(key) = key {
        call = call.header("authorization", format!("Bearer {key}"));
    }
    let (head, body) = call.send(&request.body).map_err(unreachable)?.into_parts();
    let body = files::read_up_to(body.into_reader(), MAX_BODY_BYTES)
        .map_err(|error| unreachable(error.into()))?;
    let headers = head.headers.iter();
    Ok(Response {
        status: head.status.as_u16(),
        headers: headers.map(|(name, value)| (name.to_string(), blank(value.as_bytes()))).collect(),
        body: blank(&body),
    })
}

/// What is meant for this machine does not go through a proxy.
fn is_local(url: &str) -> bool {
    let local = |uri: Uri| matches!(uri.host(), Some("localhost" | "127.0.0.1" | "[::1]"));
    url.parse().is_ok_and(local)
}
