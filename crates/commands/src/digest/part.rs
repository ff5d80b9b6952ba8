//! A step of a command line, together with what the record says of it.

use turnproof_base::paths::RecordedPath;

use super::Seen;
use crate::output::Report;
use crate::shell::{Ending, Step};

pub(super) struct Part<'a> {
    pub step: &'a Step,
    pub ending: Ending,
    /// The verdicts in the output that this step printed.
    pub reports: Vec<Report>,
    /// No later step could have kept the line from ending.
    pub last: bool,
    /// A later step may be the one that failed, as `grep` does when it finds nothing.
    pub blame_is_shared: bool,
    /// Another step may have printed much of the output: a check, a script or a file's text.
    pub shares_output: bool,
}

impl Part<'_> {
    pub fn dir(&self, seen: Seen<'_>) -> RecordedPath {
        seen.dir.join(self.step.dir.as_deref().unwrap_or_default())
    }

    /// The step as it could be run again: a project's own script keeps its folder.
    pub fn command(&self, seen: Seen<'_>) -> String {
        let program = self.step.words.first().map_or("", String::as_str);
        let mut typed = seen.used.input().split([' ', '(', ';']);
        let folder = typed.find_map(|word| {
            word.strip_suffix(program).filter(|it| it.ends_with('/') && !it.starts_with('/'))
        });
        let quoted = |word: &String| match (word.contains(' '), word.contains('\'')) {
            (false, _) => word.clone(),
            (true, false) => format!("'{word}'"),
            (true, true) => format!("\"{word}\""),
        };
        let words: Vec<String> = self.step.words.iter().map(quoted).collect();
        format!("{}{}", folder.unwrap_or_default(), words.join(" "))
    }
}
