//! Reads one line of the log, as little of it as a list needs.

use std::borrow::Cow;

use serde::Deserialize;
use turnproof_base::text;
use turnproof_transcript::Harness;
use turnproof_verdict::{
    Action, FailureAge, RequirementKind, RequirementResult, RuleAction, Status,
};

use crate::export::Exported;
use crate::machine::MachineRow;
use crate::row::{Row, SCHEMA};
use crate::stop::Checked;

/// What a line turned out to be.
#[expect(clippy::large_enum_variant, reason = "most lines are assessments, and none is stored")]
pub enum Line<'a> {
    Blank,
    /// Torn, or not a row at all.
    Damaged,
    /// A row of a kind or a schema that this release does not know.
    Unknown,
    Assessment(Brief<'a>),
    Exported(Box<Exported>),
    Machine(Box<MachineRow>),
    /// A row of any other kind.
    Row(Box<Row>),
}

/// An assessment with only a few of its facts, which are most of its bytes.
#[derive(Deserialize)]
pub struct Brief<'a> {
    schema: u32,
    #[serde(borrow)]
    kind: Cow<'a, str>,
    #[serde(borrow)]
    pub id: Cow<'a, str>,
    #[serde(borrow)]
    pub time: Cow<'a, str>,
    #[serde(borrow, default)]
    pub task: Cow<'a, str>,
    #[serde(borrow, default)]
    pub key: Cow<'a, str>,
    pub harness: Option<Harness>,
    pub model: Option<String>,
    pub project: Option<String>,
    pub repository: Option<String>,
    #[serde(default)]
    pub imported: bool,
    #[serde(default)]
    pub saved_run: bool,
    pub hook_ms: Option<u32>,
    pub action: Action,
    #[serde(default)]
    pub wanted: Action,
    #[serde(default)]
    pub status: Status,
    #[serde(borrow, default)]
    pub findings: Vec<Fired<'a>>,
    #[serde(borrow, default)]
    pub facts: BriefFacts<'a>,
}

#[derive(Deserialize)]
pub struct Fired<'a> {
    #[serde(borrow)]
    pub rule: Cow<'a, str>,
    pub action: RuleAction,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct BriefFacts<'a> {
    #[serde(borrow)]
    pub claims: Vec<BriefClaim<'a>>,
    #[serde(rename = "probes")]
    validation: BriefValidation,
    #[serde(borrow)]
    pub message: Cow<'a, str>,
    pub started: Option<i64>,
    pub tool_calls: u32,
    #[serde(borrow)]
    pub calls: Vec<BriefCall<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct BriefCall<'a> {
    #[serde(borrow)]
    pub input: Cow<'a, str>,
    #[serde(borrow)]
    pub tail: Cow<'a, str>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct BriefClaim<'a> {
    about: &'a str,
    says: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct BriefValidation {
    #[serde(rename = "ticks")]
    tried: Vec<BriefRequirement>,
}

#[derive(Deserialize)]
struct BriefRequirement {
    kind: Option<RequirementKind>,
    result: RequirementResult,
    age: Option<FailureAge>,
}

impl BriefFacts<'_> {
    /// `None` unless the message says "Done" or that a check passes. Also `None` if no check ran,
    /// or one gave no result, or failed as it may have done before the task.
    pub fn checked(&self) -> Option<Checked> {
        self.claims.iter().find(|claim| claim.about == "done" || claim.says == "passed")?;
        let mut checks =
            self.validation.tried.iter().filter(|check| check.kind == Some(RequirementKind::Check));
        match checks.clone().map(|check| check.result).max()? {
            RequirementResult::Passed => Some(Checked::Confirmed),
            _ if checks.any(|check| check.age == Some(FailureAge::New)) => Some(Checked::Caught),
            _ => None,
        }
    }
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
        let text = match text::decode(bytes) {
            Cow::Borrowed(text) if text.trim().is_empty() => return Self::Blank,
            Cow::Borrowed(text) if text.trim_start().starts_with('{') => text,
            _ => return Self::Damaged,
        };
        if let Ok(brief) = serde_json::from_str::<Brief>(text)
            && (brief.schema, &*brief.kind) == (SCHEMA, "assessment")
        {
            return Self::Assessment(brief);
        }
        match serde_json::from_str::<Box<Row>>(text) {
            // The component reads only its own machine's log, and is spared this code.
            #[cfg(not(target_family = "wasm"))]
            Err(_) if let Some(exported) = Exported::read(text) => Self::Exported(exported),
            #[cfg(not(target_family = "wasm"))]
            Err(_)
                if let Ok(row @ MachineRow { schema: SCHEMA, .. }) = serde_json::from_str(text) =>
            {
                Self::Machine(Box::new(row))
            }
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
pub fn millis(time: &str) -> Option<i64> {
    Some(time.parse::<jiff::Timestamp>().ok()?.as_millisecond())
}
