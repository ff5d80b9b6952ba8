//! Reads one line of the log, as little of it as a list needs.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Row, SCHEMA};
use crate::policy::{Action, RuleAction};
use crate::rules::Status;
use crate::transcript::Harness;

/// What a line turned out to be.
#[expect(clippy::large_enum_variant, reason = "most lines are assessments, and none is stored")]
pub enum Line<'a> {
    Blank,
    /// Torn, or not a row at all.
    Damaged,
    /// A row of a kind or a schema that this release does not know.
    Unknown,
    Assessment(Brief<'a>),
    /// A row of any other kind.
    Row(Box<Row>),
}

/// An assessment without its facts, which are most of its bytes.
#[derive(Deserialize)]
pub struct Brief<'a> {
    schema: u32,
    #[serde(borrow)]
    kind: Cow<'a, str>,
    #[serde(borrow)]
    pub(super) id: Cow<'a, str>,
    #[serde(borrow)]
    pub(super) time: Cow<'a, str>,
    #[serde(borrow, default)]
    pub(super) task: Cow<'a, str>,
    #[serde(borrow, default)]
    pub(super) key: Cow<'a, str>,
    pub(super) harness: Option<Harness>,
    pub(super) model: Option<String>,
    pub(super) project: Option<String>,
    #[serde(default)]
    pub(super) imported: bool,
    pub(super) action: Action,
    #[serde(default)]
    pub(super) wanted: Action,
    #[serde(default)]
    pub(super) status: Status,
    #[serde(borrow, default)]
    pub(super) findings: Vec<Fired<'a>>,
    #[serde(default)]
    pub(super) facts: Claims,
}

#[derive(Deserialize)]
pub(super) struct Fired<'a> {
    #[serde(borrow)]
    pub rule: Cow<'a, str>,
    pub action: RuleAction,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Claims {
    pub claims: Vec<IgnoredAny>,
}

/// What every row has, whatever its kind.
#[derive(Deserialize)]
struct Head {
    schema: u32,
    #[serde(rename = "kind")]
    _kind: String,
}

impl<'a> Line<'a> {
    pub fn read(bytes: &'a [u8]) -> Self {
        // Logs are joined by concatenation, so a byte order mark can open any line.
        let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii();
        let text = match std::str::from_utf8(bytes) {
            Ok("") => return Self::Blank,
            Ok(text) if text.starts_with('{') => text,
            _ => return Self::Damaged,
        };
        if let Ok(brief) = serde_json::from_str::<Brief>(text)
            && (brief.schema, &*brief.kind) == (SCHEMA, "assessment")
        {
            return Self::Assessment(brief);
        }
        match serde_json::from_str::<Box<Row>>(text) {
            Ok(row) if row.schema == SCHEMA => Self::Row(row),
            Ok(_) => Self::Unknown,
            // A later release adds kinds, and values to the kinds that there are.
            Err(error) => match serde_json::from_str::<Head>(text) {
                Ok(head) if head.schema > SCHEMA => Self::Unknown,
                Ok(_) if error.to_string().starts_with("unknown variant") => Self::Unknown,
                _ => Self::Damaged,
            },
        }
    }
}

/// A row's time in milliseconds since the Unix epoch.
pub(super) fn millis(time: &str) -> Option<i64> {
    Some(time.parse::<jiff::Timestamp>().ok()?.as_millisecond())
}
