//! What one tool call shows, taken alone.

mod ci;
mod gaps;
mod line;
mod operations;
mod part;
mod powershell;
mod runs;
pub(crate) mod signs;
mod tools;

pub use runs::{from_report, settle};

pub use signs::{may_be_a_check, may_tell_of_a_check};

use turnproof_base::paths::RecordedPath;
use turnproof_transcript::{Change, Cut, Exit, Tool, ToolUse};

use crate::entries::{Attempt, Cause, Operation, Run};
use crate::output::Report;
use crate::tasks::{Recipe, Task};

/// The evidence in one call. Paths in it are resolved against the call's directory.
#[derive(Debug)]
pub struct Digest {
    pub observations: Vec<Observed>,
    pub result: Attempt,
    /// It was after a figure or a record.
    pub lookup: bool,
    /// It asked a database or a service.
    pub query: bool,
}

/// One piece of evidence, not yet placed among the others.
#[derive(Clone, Debug)]
pub enum Observed {
    /// `log` is the file that its output went to.
    Run {
        run: Box<Run>,
        log: Option<String>,
        task: Option<Task>,
    },
    /// A task or a script whose name says nothing. It is this run if it turns out to be a check, and a gap
    /// unless all that it runs is known.
    Task {
        run: Box<Run>,
        task: Option<Task>,
        printed: Option<Recipe>,
        cause: Cause,
    },
    /// Files were displayed, and these verdicts were among what was shown.
    FilesShown {
        paths: Vec<String>,
        reports: Vec<Report>,
        /// Something in them says that it passed, whether or not it was understood.
        has_verdict: bool,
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
    Stash,
    Unstash,
}

/// A call, with the fullest output that is to be had.
#[derive(Clone, Copy)]
struct Seen<'a> {
    used: &'a ToolUse,
    dir: &'a RecordedPath,
    exit: Exit,
    output: &'a str,
    cut: Cut,
}

impl Seen<'_> {
    /// The whole of a path that the call names.
    fn path(&self, named: &str) -> String {
        self.dir.join(named).into()
    }
}

/// `saved` is the end of the file in which the harness kept the call's whole output.
pub fn of<'a>(
    used: &'a ToolUse,
    saved: Option<&str>,
    root: &RecordedPath,
    test_commands: &[String],
) -> &'a Digest {
    struct Remembered {
        saved: Option<String>,
        test_commands: Vec<String>,
        digest: Digest,
    }
    let applies =
        |it: &Remembered| it.saved.as_deref() == saved && it.test_commands == test_commands;
    let make = || {
        let cut = used.result.as_ref().map_or(Cut::End, |result| result.cut);
        let seen = Seen {
            used,
            dir: &root.join(used.call.cwd.as_deref().unwrap_or_default()),
            exit: used.exit(),
            output: saved.unwrap_or(used.output()),
            cut: if saved.is_some() { Cut::BeforeEnd } else { cut },
        };
        Remembered {
            saved: saved.map(str::to_owned),
            test_commands: test_commands.to_vec(),
            digest: read(seen, test_commands),
        }
    };
    &used.memo.get(applies, make).digest
}

fn read(seen: Seen<'_>, test_commands: &[String]) -> Digest {
    match &seen.used.call.tool {
        Tool::Shell { command, dialect } => match powershell::unwrapped(seen.output) {
            Some(output) => {
                let exit =
                    if seen.exit == Exit::Failed(Some(1)) { Exit::Unknown } else { seen.exit };
                line::read(Seen { exit, output: &output, ..seen }, command, *dialect, test_commands)
            }
            // A cmdlet's error does not always fail the line.
            None if seen.exit == Exit::Ok && powershell::has_error(seen.output) => {
                let exit =
                    if command.contains([';', '\n']) { Exit::Unknown } else { Exit::Failed(None) };
                line::read(Seen { exit, ..seen }, command, *dialect, test_commands)
            }
            None => line::read(seen, command, *dialect, test_commands),
        },
        Tool::Edit { changes } => tools::edit(seen, changes),
        Tool::Read { path } => tools::file(seen, path),
        Tool::Other { input } => tools::other(seen, input),
        Tool::Ask | Tool::Search { .. } | Tool::Agent { .. } | Tool::Bookkeeping => {
            Digest::new(seen, Vec::new())
        }
    }
}

impl Digest {
    fn new(seen: Seen<'_>, observations: Vec<Observed>) -> Self {
        let result = match seen.exit {
            Exit::Ok => Attempt::Succeeded,
            Exit::Failed(_) | Exit::Aborted | Exit::NotRun => Attempt::Failed,
            Exit::Running | Exit::Unknown => Attempt::Unknown,
        };
        Self { observations, result, lookup: false, query: false }
    }
}

impl From<Run> for Observed {
    fn from(run: Run) -> Self {
        Self::Run { run: Box::new(run), log: None, task: None }
    }
}
