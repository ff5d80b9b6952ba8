//! What happened after a stop.

use serde::{Deserialize, Serialize};

use super::Assessment;
use crate::record::Record;
use crate::redact::Redactor;

/// Something that was observed after a stop.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The id of the assessment.
    pub stop: String,
}

/// The earlier stops of a session that still await an outcome.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Trail {}

impl Trail {
    /// What `record` and the stop just assessed, whose row is `id`, show about earlier stops.
    pub fn observe(
        &mut self,
        _record: &Record,
        _id: &str,
        _assessment: &Assessment,
        _redactor: &Redactor,
    ) -> Vec<Outcome> {
        Vec::new()
    }
}
