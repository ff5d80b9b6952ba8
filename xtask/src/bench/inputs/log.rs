//! A long log, made of copies of rows that turnproof itself wrote.

use anyhow::{Context, Result};
use fastrand::Rng;
use serde_json::{Map, Value, json};
use std::fs::File;
use std::io::Write;
use std::path::Path;

const ID_DIGITS: usize = 24;
const QUESTIONS: [&str; 7] = [
    "requirements_satisfied",
    "implementation_complete",
    "verification_sufficient",
    "blocking_issue_remaining",
    "evidence_matches_claim",
    "needs_more_verification",
    "ready_to_finish",
];

/// Some stops, each with made-up answers and one in ten with a label.
pub struct Sample {
    pub stops: usize,
    text: Vec<u8>,
    /// Where each id starts, those that refer to other rows included.
    ids: Vec<usize>,
    /// Where each task's start time stands. Copies with the same one would count as one stop.
    starts: Vec<usize>,
}

impl Sample {
    pub fn new(log: &str) -> Result<Self> {
        let (mut rng, mut text, mut stops) = (Rng::with_seed(1), String::new(), 0);
        for line in log.lines() {
            text.extend([line, "\n"]);
            let row: Value = serde_json::from_str(line)?;
            if row["kind"] == "assessment" {
                text += &later(&row, answers(&mut rng), &mut rng);
                if stops % 10 == 0 {
                    let label = if rng.bool() { "done" } else { "not-done" };
                    text += &later(&row, json!({ "kind": "label", "label": label }), &mut rng);
                }
                stops += 1;
            }
        }
        let is_id = |at: &usize| {
            let quoted = text.as_bytes().get(*at..=at + ID_DIGITS).and_then(<[u8]>::split_last);
            quoted.is_some_and(|(end, id)| *end == b'"' && id.iter().all(u8::is_ascii_hexdigit))
        };
        let ids = text.match_indices('"').map(|(at, _)| at + 1).filter(is_id).collect();
        let starts =
            text.match_indices("\"started\":1").map(|(at, key)| at + key.len() - 1).collect();
        Ok(Self { stops, ids, starts, text: text.into_bytes() })
    }

    /// Writes a log of `stops` stops, and returns its size in bytes.
    pub fn multiply(&mut self, path: &Path, stops: usize) -> Result<u64> {
        let mut file = File::create(path)?;
        for copy in 0..stops.checked_div(self.stops).context("the sample holds no stop")? {
            let prefix = format!("{copy:06x}");
            for &at in &self.ids {
                self.text[at..at + prefix.len()].copy_from_slice(prefix.as_bytes());
            }
            for &at in &self.starts {
                self.text[at..at + 6].copy_from_slice((100_000 + copy).to_string().as_bytes());
            }
            file.write_all(&self.text)?;
        }
        // Otherwise the kernel would be writing it out during the measurement.
        file.sync_all()?;
        Ok(file.metadata()?.len())
    }
}

fn answers(rng: &mut Rng) -> Value {
    let answer = |name: &str| (name.into(), json!(f64::from(rng.u8(..=100)) / 100.0));
    let answers = Map::from_iter(QUESTIONS.map(answer));
    json!({ "kind": "answers", "model": "made-up", "answers": answers, "latency_ms": 200 })
}

/// The line of a row that refers to `stop`.
fn later(stop: &Value, body: Value, rng: &mut Rng) -> String {
    let id = format!("{:024x}", rng.u128(..) >> 32);
    let head = json!({ "schema": 1, "id": id, "time": stop["time"], "stop": stop["id"] });
    let fields = [head, body].into_iter().filter_map(|part| part.as_object().cloned()).flatten();
    format!("{}\n", Value::Object(fields.collect()))
}
