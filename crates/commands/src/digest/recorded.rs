//! A call, and one step of its command line, each with what the record says of it.

use turnproof_base::OperationKind;
use turnproof_base::paths::RecordedPath;
use turnproof_transcript::{Cut, Exit, ToolUse};

use crate::entries::{Attempt, Operation, Place};
use crate::output::ToolReport;
use crate::shell::{Ending, Sink, Step};

/// A call, with the fullest output that is to be had.
#[derive(Clone, Copy)]
pub(super) struct RecordedCall<'a> {
    pub used: &'a ToolUse,
    pub dir: &'a RecordedPath,
    pub exit: Exit,
    pub output: &'a str,
    pub cut: Cut,
}

impl RecordedCall<'_> {
    /// The whole of a path that the call names.
    pub fn path(&self, named: &str) -> String {
        self.dir.join(named).into()
    }

    pub fn result(&self) -> Attempt {
        match self.exit {
            Exit::Ok => Attempt::Succeeded,
            Exit::Failed(_) | Exit::Aborted | Exit::NotRun => Attempt::Failed,
            Exit::Running | Exit::Unknown => Attempt::Unknown,
        }
    }

    /// The call as an attempt at an operation. `error` is quoted if it failed.
    pub fn operation(
        &self,
        kind: OperationKind,
        result: Attempt,
        error: Option<&str>,
    ) -> Operation {
        let error = || error.unwrap_or_else(|| super::hints::failure_line(self.output));
        Operation {
            place: Place::default(),
            kind,
            command: self.used.call.name.clone(),
            paths: Vec::new(),
            result,
            line: if result == Attempt::Failed { error().to_owned() } else { String::new() },
            refused: self.exit == Exit::NotRun,
        }
    }
}

pub(super) struct RecordedStep<'a> {
    pub call: RecordedCall<'a>,
    pub step: &'a Step,
    pub ending: Ending,
    /// The reports in the output that this step printed.
    pub reports: Vec<ToolReport>,
    /// Only steps such as `echo` and `tail` follow it. So if the line hung, it hung here.
    pub is_last: bool,
    /// A later step may be the one that failed, as `grep` does when it finds nothing.
    pub later_may_have_failed: bool,
    /// Another step may have printed much of the output: a check, a script or a file's text.
    pub shares_output: bool,
}

impl RecordedStep<'_> {
    pub fn dir(&self) -> RecordedPath {
        self.call.dir.join(self.step.dir.as_deref().unwrap_or_default())
    }

    /// Whether all that the step printed reached the record. `| head -20` let it all through if
    /// clearly fewer than 20 lines came out.
    pub fn has_full_output(&self) -> bool {
        match self.step.output {
            _ if self.call.cut != Cut::Nothing => false,
            Sink::Head(lines) => self.call.output.lines().count() < lines.saturating_sub(1),
            _ => self.step.output == Sink::Shown,
        }
    }

    /// The step as it could be run again. `./scripts/test.sh` keeps its folder.
    pub fn command(&self) -> String {
        let typed = self.call.used.input().split([' ', '(', ';']);
        let mut folders = typed.filter_map(|word| word.strip_suffix(self.step.program()));
        let folder = folders.find(|folder| folder.ends_with('/') && !folder.starts_with('/'));
        let quoted = |word: &String| match (word.contains(' '), word.contains('\'')) {
            (false, _) => word.clone(),
            (true, false) => format!("'{word}'"),
            (true, true) => format!("\"{word}\""),
        };
        let words: Vec<String> = self.step.words.iter().map(quoted).collect();
        format!("{}{}", folder.unwrap_or_default(), words.join(" "))
    }
}
