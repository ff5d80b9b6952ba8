//! Where a stop happened.

use serde::{Deserialize, Serialize};
use turnproof_transcript::Harness;

/// Where a stop happened.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// The turnproof release that wrote the row.
    pub version: String,
    pub harness: Option<Harness>,
    pub harness_version: Option<String>,
    /// The agent's model.
    pub model: Option<String>,
    pub session: Option<String>,
    /// The session's first working directory.
    pub project: Option<String>,
    /// The repository that holds it: its remote as `host/owner/name`, or else its own path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,
    pub transcript: Option<String>,
}
