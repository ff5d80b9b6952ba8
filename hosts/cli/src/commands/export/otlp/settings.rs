//! Where and how to send, from the command line and OpenTelemetry's standard variables.

use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use rustls::sign::CertifiedKey;
use serde_json::{Value, json};
use turnproof_core::opinions::has_http_scheme;
use turnproof_core::{VERSION, text};
use ureq::http::{HeaderName, HeaderValue, Uri};
use ureq::tls::{Certificate, ClientCert, PemItem, PrivateKey, RootCerts, parse_pem};

use crate::fetch::http::Tls;
use crate::{files, jev, terminal};

const DEFAULT_BATCH_SIZE: usize = 500;
const DEFAULT_TIMEOUT_MS: u32 = 30_000;
const MAX_PEM_BYTES: u64 = 4 << 20;

pub struct Settings {
    /// The full address for logs.
    pub url: String,
    pub headers: Vec<(String, String)>,
    /// For one attempt. `None` is no limit.
    pub timeout: Option<Duration>,
    pub tls: Tls,
    pub gzip: bool,
    pub batch_size: usize,
    /// An object of the resource's attributes.
    pub resource: Value,
}

/// The variable that forbids sending, with its value.
pub fn turned_off_by() -> Option<String> {
    let switches = [("OTEL_SDK_DISABLED", "true"), ("OTEL_LOGS_EXPORTER", "none")];
    let (name, value) = switches.into_iter().find(|(name, value)| {
        jev::variable(name).is_some_and(|set| set.eq_ignore_ascii_case(value))
    })?;
    Some(format!("{name}={value}"))
}

impl Settings {
    /// `url` is the address on the command line, which comes before any variable's.
    pub fn read(url: Option<&str>) -> Result<Self> {
        let timeout = Variable::of_exporter("TIMEOUT").and_then(|set| set.parse(str::parse));
        let timeout_ms: u32 = timeout.unwrap_or(DEFAULT_TIMEOUT_MS);
        let batch_size = Variable::named("OTEL_BLRP_MAX_EXPORT_BATCH_SIZE")
            .and_then(|set| set.parse(str::parse::<NonZeroUsize>));
        let is_gzip = |method: &str| match method {
            "gzip" => Ok(true),
            "none" => Ok(false),
            _ => Err("it is neither gzip nor none"),
        };
        let gzip = Variable::of_exporter("COMPRESSION").and_then(|set| set.parse(is_gzip));
        Ok(Self {
            url: url.map_or_else(url_from_variables, url_from_argument)?,
            headers: headers()?,
            timeout: (timeout_ms > 0).then(|| Duration::from_millis(timeout_ms.into())),
            tls: tls()?,
            gzip: gzip.unwrap_or(false),
            batch_size: batch_size.map_or(DEFAULT_BATCH_SIZE, NonZeroUsize::get),
            resource: resource()?,
        })
    }

    /// All that may be a secret in a request, for a receiver that quotes it back. Of the header
    /// `Bearer abc` that is `abc`, and of an address its password and the values in its query.
    pub fn credentials(&self) -> Vec<String> {
        let uri: Uri = self.url.parse().unwrap_or_default();
        let login = uri.authority().and_then(|authority| authority.as_str().rsplit_once('@'));
        let login = login.into_iter().flat_map(|(login, _)| login.split(':'));
        let pairs = uri.query().unwrap_or_default().split('&');
        let query = pairs.filter_map(|pair| Some(pair.split_once('=')?.1));
        let headers = self.headers.iter().flat_map(|(_, value)| value.split_whitespace());
        let words = login.chain(query).chain(headers);
        words.flat_map(|word| [word.to_owned(), percent_decode(word)]).collect()
    }
}

/// The argument is a base address, as OpenTelemetry's is, unless it is plainly a full one.
fn url_from_argument(url: &str) -> Result<String> {
    let uri = parse_url(url, "--otlp")?;
    let is_full = uri.path().trim_end_matches('/').ends_with("/logs") || uri.query().is_some();
    Ok(if is_full { url.to_owned() } else { below_base(url) })
}

fn url_from_variables() -> Result<String> {
    let Some(Variable { name, value }) = Variable::of_exporter("ENDPOINT") else {
        bail!("give --otlp an address, or set OTEL_EXPORTER_OTLP_ENDPOINT");
    };
    // A receiver takes `http/protobuf` and JSON at the same address, but gRPC at another.
    let protocol = Variable::of_exporter("PROTOCOL");
    if let Some(protocol) = protocol.filter(|set| set.value.eq_ignore_ascii_case("grpc")) {
        bail!(
            "{} is grpc, and turnproof sends over HTTP. Give --otlp the receiver's address for \
             HTTP, which usually has port 4318",
            protocol.name
        );
    }
    parse_url(&value, &name)?;
    Ok(if name.contains("_LOGS_") { value } else { below_base(&value) })
}

fn parse_url(url: &str, source: &str) -> Result<Uri> {
    let uri = url.parse().ok().filter(|_| has_http_scheme(url));
    uri.with_context(|| format!("{source}: give an address such as http://localhost:4318"))
}

fn below_base(base: &str) -> String {
    let (address, query) = base.split_at(base.find('?').unwrap_or(base.len()));
    format!("{}/v1/logs{query}", address.trim_end_matches('/'))
}

fn headers() -> Result<Vec<(String, String)>> {
    let Some(variable) = Variable::of_exporter("HEADERS") else { return Ok(Vec::new()) };
    let headers = variable.pairs()?;
    let is_valid = |(name, value): &(String, String)| {
        HeaderName::try_from(name).is_ok() && HeaderValue::try_from(value).is_ok()
    };
    match headers.iter().position(|header| !is_valid(header)) {
        Some(index) => Err(variable.bad_entry(index)),
        None => Ok(headers),
    }
}

fn resource() -> Result<Value> {
    let mut resource = json!({"service.name": "turnproof", "service.version": VERSION});
    let attributes = Variable::named("OTEL_RESOURCE_ATTRIBUTES").map(|set| set.pairs());
    let service = jev::variable("OTEL_SERVICE_NAME").map(|name| ("service.name".to_owned(), name));
    for (key, value) in attributes.transpose()?.into_iter().flatten().chain(service) {
        resource[key] = value.into();
    }
    Ok(resource)
}

fn tls() -> Result<Tls> {
    let roots = Variable::of_exporter("CERTIFICATE").map(|file| file.certificates()).transpose()?;
    let client = match ["CLIENT_CERTIFICATE", "CLIENT_KEY"].map(Variable::of_exporter) {
        [None, None] => None,
        [Some(chain), Some(key)] => Some(client_certificate(&chain, &key)?),
        _ => bail!(
            "set both OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE and OTEL_EXPORTER_OTLP_CLIENT_KEY"
        ),
    };
    Ok(Tls { roots: roots.map(RootCerts::from), client })
}

fn client_certificate(chain: &Variable, key: &Variable) -> Result<ClientCert> {
    let (certificates, pem) = (chain.certificates()?, key.file()?);
    // ureq panics at a key that does not fit, so rustls is asked first.
    let ders = certificates.iter().map(|certificate| certificate.der().to_vec().into()).collect();
    let no_key = || {
        format!(
            "{}: {} holds no unencrypted key in PEM. Convert it with `openssl pkey`",
            key.name, key.value
        )
    };
    let der = PrivateKeyDer::from_pem_slice(pem.as_bytes()).ok().with_context(no_key)?;
    CertifiedKey::from_der(ders, der, &crate::fetch::http::cryptography()).with_context(|| {
        format!(
            "{}: {} is not the key of {}. Name a pair that belongs together",
            key.name, key.value, chain.value
        )
    })?;
    Ok(ClientCert::new_with_certs(&certificates, PrivateKey::from_pem(pem.as_bytes())?))
}

/// A variable that is set and not blank.
struct Variable {
    name: String,
    value: String,
}

impl Variable {
    fn named(name: &str) -> Option<Self> {
        Some(Self { name: name.to_owned(), value: jev::variable(name)? })
    }

    /// An option of the exporter. The variable for logs comes before the one for all signals.
    fn of_exporter(option: &str) -> Option<Self> {
        Self::named(&format!("OTEL_EXPORTER_OTLP_LOGS_{option}"))
            .or_else(|| Self::named(&format!("OTEL_EXPORTER_OTLP_{option}")))
    }

    /// A number or a choice. The standard asks that a bad one be ignored, with a warning.
    fn parse<T, E: ToString>(&self, parser: impl Fn(&str) -> Result<T, E>) -> Option<T> {
        let warn = |error: E| {
            let Self { name, value } = self;
            terminal::warning(&format!("{name}={value} is ignored: {}", error.to_string()));
        };
        parser(&self.value.to_ascii_lowercase()).map_err(warn).ok()
    }

    /// The entries of `name=value,name=value`.
    fn pairs(&self) -> Result<Vec<(String, String)>> {
        let entries = self.value.split(',').filter(|entry| !entry.trim().is_empty());
        let pair = |(index, entry): (usize, &str)| {
            let (name, value) = entry.split_once('=').ok_or_else(|| self.bad_entry(index))?;
            Ok((percent_decode(name.trim()), percent_decode(value.trim())))
        };
        entries.enumerate().map(pair).collect()
    }

    /// The entry is not quoted, since it may hold a token.
    fn bad_entry(&self, index: usize) -> anyhow::Error {
        anyhow::anyhow!(
            "{}: entry {} is not of the form name=value. Put commas between entries, and %2C for a \
             comma in a value",
            self.name,
            index + 1
        )
    }

    /// The content of the file that it names.
    fn file(&self) -> Result<String> {
        files::open(Path::new(&self.value))
            .and_then(|file| files::read_all(file, MAX_PEM_BYTES))
            .map(|bytes| text::decode(&bytes).into_owned())
            .with_context(|| format!("{}: cannot read {}", self.name, self.value))
    }

    fn certificates(&self) -> Result<Vec<Certificate<'static>>> {
        let certificate = |item| match item {
            Ok(PemItem::Certificate(certificate)) => Some(certificate),
            _ => None,
        };
        let found: Vec<_> = parse_pem(self.file()?.as_bytes()).filter_map(certificate).collect();
        ensure!(
            !found.is_empty(),
            "{}: {} holds no certificate in PEM. Convert it with `openssl x509`",
            self.name,
            self.value
        );
        Ok(found)
    }
}

fn percent_decode(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}
