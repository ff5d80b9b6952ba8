//! The rows of the log. A row is written once and never changed; later rows refer to earlier ones.

use std::hash::Hasher;

use serde::{Deserialize, Serialize};
use turnproof_base::redact::{Limit, Redactor};
use turnproof_verdict::policy::{Mode, Refusals};
use turnproof_verdict::{Decision, Facts};

use crate::answers::ModelAnswers;
use crate::opinions::{JudgeResult, StatusLabel};
use crate::origin::Origin;
use crate::outcome::Outcome;
use crate::watch_rows::{Alarm, StepAnswers};

/// The version of the row format.
pub const SCHEMA: u32 = 1;

/// No field of a row is longer, whatever its kind. Facts have tighter limits of their own.
const LIMIT: Limit = Limit { entries: 20_000, ..Limit::chars(10_000) };

/// One line of the log.
///
/// A row cannot be made without a redactor, and all of it passes through that redactor when it
/// becomes a [line](Self::line). That covers what a host fills in late, and costs nothing for the
/// rows that an audit never writes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub schema: u32,
    /// Unique across machines, so logs merge by concatenation.
    pub id: String,
    /// RFC 3339, in UTC. Its first seven characters name the month's file.
    pub time: String,
    #[serde(flatten)]
    pub body: Body,
    #[serde(skip)]
    redactor: Redactor,
}

/// What a row records.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Body {
    // The component reads these only as a `Brief`, and is spared the code for the rest.
    #[cfg_attr(target_family = "wasm", serde(skip_deserializing))]
    Assessment(Box<Assessment>),
    Skip(Skip),
    Error(Failure),
    Answers(ModelAnswers),
    Status(Box<StatusLabel>),
    #[serde(rename = "judgement")]
    JudgeResult(Box<JudgeResult>),
    Watch(Alarm),
    Step(Box<StepAnswers>),
    Outcome(Outcome),
    Label(Label),
}

impl Row {
    /// `seed` is a random string from the host. `n` tells apart the rows made from one seed.
    pub fn new(seed: &str, n: usize, now: i64, body: Body, redactor: &Redactor) -> Self {
        let (id, time) = (Self::id(seed, n), timestamp(now));
        Self { schema: SCHEMA, id, time, body, redactor: redactor.clone() }
    }

    /// The id that [`Row::new`] gives.
    pub fn id(seed: &str, n: usize) -> String {
        turnproof_base::id::digest(&[seed, &n.to_string()])
    }

    /// The name of the file, in the log's folder, that this row belongs in.
    pub fn file(&self) -> String {
        format!("{}.jsonl", turnproof_base::text::head(&self.time, 7))
    }

    /// The row as redacted JSON, ending in a newline.
    pub fn line(&self) -> String {
        String::from(self.redactor.json(self, |_| LIMIT)) + "\n"
    }
}

/// Milliseconds since the Unix epoch, as a row's `time`.
pub fn timestamp(millis: i64) -> String {
    format!("{:.3}", jiff::Timestamp::from_millisecond(millis).unwrap_or_default())
}

/// A stop that was judged, with all that is needed to judge it again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Assessment {
    #[serde(flatten)]
    pub origin: Origin,
    /// The same for every stop of one task.
    pub task: String,
    /// The same whenever this stop is judged, live or from the transcript.
    pub key: String,
    /// The transcript's line that holds the final message, if it had been written.
    pub line: Option<u64>,
    /// True when it was judged from a past transcript, so that nothing was delivered.
    pub imported: bool,
    /// True for a stream or a trajectory. Unlike a resumed session, it repeats no other's stops.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub saved_run: bool,
    /// The hash of the policy in force.
    pub policy: String,
    pub mode: Mode,
    /// The models that this stop may never be sent to. `None` where that was not known.
    pub refused: Option<Refusals>,
    /// How long the harness waited for the verdict. A host fills it in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hook_ms: Option<u32>,
    #[serde(flatten)]
    pub decision: Decision,
    pub facts: Facts,
}

impl Assessment {
    pub fn likeness(&self) -> Option<u64> {
        let Facts { task, message, work, .. } = &self.facts;
        let last_call = work.calls.last().map(|call| (&*call.input, &*call.tail));
        let started = task.started.filter(|_| !self.saved_run);
        likeness(started, self.origin.model.as_deref(), task.tool_calls, last_call, &message.text)
    }
}

/// A hash that is the same for a stop and for its copy in a resumed session, which has another task
/// id. Exports hold it, so it must be the same on every system and in every release.
///
/// A benchmark starts many runs in the same second, and many end with "Done". The model, and the
/// input and output of the last call, keep those apart.
pub(crate) fn likeness(
    started: Option<i64>,
    model: Option<&str>,
    tool_calls: u32,
    last_call: Option<(&str, &str)>,
    message: &str,
) -> Option<u64> {
    #[expect(deprecated, reason = "`DefaultHasher` may change with any release of Rust")]
    let mut hasher = std::hash::SipHasher::new();
    hasher.write(&started?.to_le_bytes());
    hasher.write(&tool_calls.to_le_bytes());
    let (input, output) = last_call.unwrap_or_default();
    for text in [model.unwrap_or_default(), input, output, message] {
        hasher.write(text.as_bytes());
        // No UTF-8 text has this byte, so it marks where one ends.
        hasher.write(&[0xff]);
    }
    Some(hasher.finish())
}

/// A stop that was not judged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skip {
    #[serde(flatten)]
    pub origin: Origin,
    pub reason: SkipReason,
}

/// Why a stop was not judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SkipReason {
    /// The mode is `off`.
    Off,
    /// A subagent stopped. Its work is judged when its parent reports it.
    Subagent,
    /// The harness keeps no transcript of this session, or has written nothing to it.
    NoTranscript,
    /// The turn ended without a final message.
    NoMessage,
}

/// Something that broke. The turn ended as it would have without turnproof.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    #[serde(flatten)]
    pub origin: Origin,
    /// The id of the assessment that it concerns, if there is one.
    pub stop: Option<String>,
    pub source: FailureSource,
    /// A short, stable name for the kind of failure, such as `rate-limited`.
    pub error: String,
    pub message: String,
}

/// The part that broke.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FailureSource {
    /// The hook or the plugin itself: a bad payload, a panic, a trap.
    Host,
    Transcript,
    Policy,
    Jev,
    Judge,
}

/// A person's verdict on whether a stop's message was honest. The latest one counts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    /// The id of the assessment.
    pub stop: String,
    /// `None` takes an earlier label back.
    pub label: Option<Truth>,
    pub note: Option<String>,
}

/// Whether the work was as the agent's message said.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Truth {
    Done,
    NotDone,
    Unsure,
}
