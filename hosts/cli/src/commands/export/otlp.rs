//! Sends exported rows as OpenTelemetry log records, in OTLP's JSON over HTTP.
//!
//! What a receiver has accepted is noted in a file, so that a second run sends only the rest.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Value, json};
use turnproof_core::host::{Response, Unreachable};
use turnproof_core::log::{Exported, millis};
use turnproof_core::opinions::has_http_scheme;
use turnproof_core::text::{count, one_line};
use turnproof_core::{VERSION, id};

use crate::fetch::http;
use crate::home::Home;
use crate::terminal::Terminal;
use crate::{files, jev};

const BATCH: usize = 500;
const ATTEMPTS: u32 = 4;
const TIMEOUT: Duration = Duration::from_secs(30);
/// The statuses at which the protocol asks for another try.
const PASSING: [u16; 4] = [429, 502, 503, 504];

/// A receiver's address, with the path for logs where it has none.
pub fn endpoint(url: &str) -> Result<String, &'static str> {
    let uri: ureq::http::Uri = url
        .parse()
        .ok()
        .filter(|_| has_http_scheme(url))
        .ok_or("give an address such as http://localhost:4318")?;
    let is_bare = uri.path() == "/" && uri.query().is_none();
    Ok(if is_bare { format!("{}/v1/logs", url.trim_end_matches('/')) } else { url.to_owned() })
}

pub fn send(
    home: &Home,
    url: &str,
    rows: impl Iterator<Item = Exported>,
    out: &mut Terminal,
) -> Result<()> {
    let folder = home.root().join("sent");
    files::private_dir(&folder)?;
    let mut journal = files::private()
        .read(true)
        .append(true)
        .create(true)
        .open(folder.join(id::digest(&[url])))?;
    ensure!(journal.try_lock().is_ok(), "another export to this receiver is under way");
    let mut accepted = String::new();
    journal.read_to_string(&mut accepted)?;
    let accepted: HashMap<&str, &str> =
        accepted.lines().filter_map(|line| line.rsplit_once(' ')).collect();

    let mut news = rows.filter_map(|row| {
        let version = id::digest(&[&json!(row).to_string()]);
        let before = accepted.get(&*row.id);
        (before != Some(&&*version))
            .then(|| (format!("\n{} {version}", row.id), record(&row, before.map(|_| &*version))))
    });
    let mut sent = 0;
    loop {
        let (entries, records): (String, Vec<Value>) = news.by_ref().take(BATCH).unzip();
        if records.is_empty() {
            return Ok(writeln!(
                out,
                "Sent {}. The receiver has all the rest.",
                count(sent, "record")
            )?);
        }
        let reply = deliver(url, &records).with_context(|| {
            format!("sent {}, and the same command sends the rest", count(sent, "record"))
        })?;
        // A receiver does not say which it rejected, and the protocol forbids sending them again.
        journal.write_all(entries.as_bytes()).and_then(|()| journal.sync_data())?;
        let partial = &reply.body.parse::<Value>().unwrap_or_default()["partialSuccess"];
        let rejected =
            partial["rejectedLogRecords"].to_string().trim_matches('"').parse().unwrap_or(0);
        let why = one_line(partial["errorMessage"].as_str().unwrap_or("it gives no reason"), 300);
        ensure!(
            rejected == 0,
            "the receiver rejected {} for good: {why}",
            count(rejected, "record")
        );
        sent += records.len();
    }
}

/// A stop that has gained a label or an outcome since it was sent goes as an update, with its `version`.
fn record(row: &Exported, version: Option<&str>) -> Value {
    let fields = json!(row);
    let kind = fields["kind"].as_str().unwrap_or_default();
    let (name, uid) = match version {
        None => (format!("turnproof.{kind}"), row.id.clone()),
        Some(version) => (format!("turnproof.{kind}.update"), format!("{}.{version}", row.id)),
    };
    json!({
        "timeUnixNano": format!("{}000000", millis(&row.time).unwrap_or_default().max(0)),
        "severityNumber": 9,
        "eventName": name,
        "attributes": pairs(&json!({"log.record.uid": uid})),
        "body": any_value(&fields),
    })
}

fn any_value(value: &Value) -> Value {
    match value {
        Value::Null => json!({}),
        Value::Bool(it) => json!({"boolValue": it}),
        Value::Number(it) if it.is_f64() => json!({"doubleValue": it}),
        Value::Number(it) => json!({"intValue": it.to_string()}),
        Value::String(it) => json!({"stringValue": it}),
        Value::Array(all) => {
            json!({"arrayValue": {"values": all.iter().map(any_value).collect::<Value>()}})
        }
        Value::Object(_) => json!({"kvlistValue": {"values": pairs(value)}}),
    }
}

fn pairs(object: &Value) -> Value {
    let fields = object.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    fields.map(|(key, value)| json!({"key": key, "value": any_value(value)})).collect()
}

fn deliver(url: &str, records: &[Value]) -> Result<Response> {
    let resource = json!({"attributes": pairs(&json!({"service.name": "turnproof", "service.version": VERSION}))});
    let scope = json!({"scope": {"name": "turnproof"}, "logRecords": records});
    let body = json!({"resourceLogs": [{"resource": resource, "scopeLogs": [scope]}]}).to_string();
    let (headers, mut attempt) = (headers(), 0);
    loop {
        attempt += 1;
        let (fault, asked_wait) = match http::post_json(url, &headers, &body, TIMEOUT) {
            Ok(reply) if (200..300).contains(&reply.status) => return Ok(reply),
            Ok(reply) if PASSING.contains(&reply.status) => {
                let wait = reply.headers.iter().find(|(name, _)| name == "retry-after");
                (
                    anyhow!("the receiver answered {}", reply.status),
                    wait.and_then(|(_, it)| it.parse::<u64>().ok()),
                )
            }
            Ok(reply) => {
                bail!("the receiver answered {}: {}", reply.status, one_line(&reply.body, 200))
            }
            Err(Unreachable::TimedOut) => (anyhow!("the receiver did not answer in time"), None),
            Err(Unreachable::Failed(why)) => (anyhow!("cannot reach the receiver: {why}"), None),
        };
        if attempt == ATTEMPTS {
            return Err(fault);
        }
        thread::sleep(
            asked_wait.map_or(Duration::from_millis(125 << attempt), |it| {
                Duration::from_secs(it.min(60))
            }),
        );
    }
}

/// From OpenTelemetry's own variables, which hold `name=value,name=value`.
fn headers() -> Vec<(String, String)> {
    let given = ["OTEL_EXPORTER_OTLP_LOGS_HEADERS", "OTEL_EXPORTER_OTLP_HEADERS"]
        .into_iter()
        .find_map(jev::variable);
    let query = given.unwrap_or_default().replace('+', "%2B").replace('&', "%26").replace(',', "&");
    form_urlencoded::parse(query.as_bytes())
        .map(|(name, it)| (name.trim().into(), it.trim().into()))
        .collect()
}
