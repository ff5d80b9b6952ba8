//! What the parts of this module all read from.

use turnproof_base::host::Answers;
use turnproof_base::paths::RecordedPath;
use turnproof_transcript::Record;
use turnproof_verdict::policy::Vocabulary;

/// All that facts are gathered from.
pub struct Scene<'a> {
    pub record: &'a Record,
    /// The final message.
    pub message: &'a str,
    /// True when the harness has yet to write that message, and so perhaps the rows before it.
    pub is_behind: bool,
    /// False for a stop in the past, of which the project's files say nothing.
    pub is_live: bool,
    /// The project's directory.
    pub root: &'a str,
    pub vocabulary: &'a Vocabulary,
    pub answers: &'a Answers<'a>,
}

impl Scene<'_> {
    pub(super) fn root_path(&self) -> RecordedPath {
        RecordedPath::new(self.root)
    }
}
