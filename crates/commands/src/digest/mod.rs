//! What one tool call shows, taken alone: `pytest && git commit` gives a run and an operation.

mod ci;
mod gaps;
pub(crate) mod hints;
mod line;
mod operations;
mod powershell;
mod recorded;
mod runs;
mod tools;

pub use hints::{may_be_a_check, may_tell_of_a_check};
pub use runs::{from_report, settle};

use turnproof_base::paths::RecordedPath;
use turnproof_transcript::{Change, Cut, Tool, ToolUse};

use crate::entries::{Attempt, Cause, Operation, Run};
use crate::output::ToolReport;
use crate::shell::Script;
use crate::tasks::{Recipe, RunnerTask};
use recorded::RecordedCall;

/// The evidence in one call. Paths in it are resolved against the call's directory.
#[derive(Debug)]
pub struct Digest {
    pub observations: Vec<Observed>,
    pub result: Attempt,
    /// The agent was looking something up, as with `grep` or `curl`.
    pub lookup: bool,
    /// It asked a database or a service.
    pub query: bool,
}

/// One thing that a call did. [`Fold`](crate::ledger::Fold) turns these into the ledger's entries.
#[derive(Clone, Debug)]
pub enum Observed {
    /// `log` is the file that its output went to.
    Run {
        run: Box<Run>,
        log: Option<String>,
        task: Option<RunnerTask>,
    },
    /// A task or a script whose name says nothing, such as `make all-of-it`. It becomes `run` if it turns
    /// out to hold a check, and a gap with this `cause` unless all that it runs is known.
    Task {
        run: Box<Run>,
        task: Option<RunnerTask>,
        printed: Option<Recipe>,
        cause: Cause,
    },
    /// Files were displayed, and these reports were in what was shown.
    FilesShown {
        paths: Vec<String>,
        reports: Vec<ToolReport>,
        /// The last line says that something passed, in a form that may not have been understood.
        ends_in_a_pass: bool,
    },
    /// A working tree was added at this path.
    WorktreeAdded(String),
    Change(Change),
    /// A file was put back as it was.
    Restore(String),
    /// A formatter ran.
    Format,
    /// Files may have changed that are not named.
    UnnamedChange,
    Operation(Operation),
    Gap(Cause),
    /// `git stash`: the checks that follow judge other code, until it is popped.
    Stash,
    Unstash,
}

/// The digest of a call, which is worked out once and kept with the call. `saved` is the end of the
/// file in which the harness kept an output too long for the transcript.
pub fn of<'a>(
    used: &'a ToolUse,
    saved: Option<&str>,
    root: &RecordedPath,
    test_commands: &[String],
) -> &'a Digest {
    type Kept = (Option<String>, Vec<String>, Digest);
    let applies = |kept: &Kept| kept.0.as_deref() == saved && kept.1 == test_commands;
    let make = || {
        let cut = used.result.as_ref().map_or(Cut::End, |result| result.cut);
        let call = RecordedCall {
            used,
            dir: &root.join(used.call.cwd.as_deref().unwrap_or_default()),
            exit: used.exit(),
            output: saved.unwrap_or(used.output()),
            cut: if saved.is_some() { Cut::BeforeEnd } else { cut },
        };
        (saved.map(str::to_owned), test_commands.to_vec(), read(call, test_commands))
    };
    &used.memo.get(applies, make).2
}

fn read(call: RecordedCall<'_>, test_commands: &[String]) -> Digest {
    if let Some(script) = Script::of_call(call.used, test_commands) {
        let (exit, output) = powershell::corrected(call.used.input(), call.exit, call.output);
        return line::read(RecordedCall { exit, output: &output, ..call }, script);
    }
    match &call.used.call.tool {
        Tool::Edit { changes } => tools::edit(call, changes),
        Tool::Read { path } => tools::file(call, path),
        Tool::Other { input } => tools::other(call, input),
        _ => Digest::new(call, Vec::new()),
    }
}

impl Digest {
    fn new(call: RecordedCall<'_>, observations: Vec<Observed>) -> Self {
        Self { observations, result: call.result(), lookup: false, query: false }
    }
}

impl From<Run> for Observed {
    fn from(run: Run) -> Self {
        Self::Run { run: Box::new(run), log: None, task: None }
    }
}
