//! What one tool call shows, taken alone.

mod line;
mod operations;
mod runs;
pub(super) mod signs;
mod tools;

use std::sync::{Arc, Mutex};

pub(super) use runs::{from_report, settle};
pub(super) use tools::hearsay;

use super::output::Report;
use super::paths::RecordedPath;
use super::{Attempt, Cause, Operation, Run};
use crate::record::Exchange;
use crate::transcript::{Change, Cut, Exit, Tool};

/// The evidence in one call. Paths in it are resolved against the call's directory.
#[derive(Debug)]
pub(super) struct Digest {
    pub happenings: Vec<Happening>,
    pub result: Attempt,
    /// It was after a figure or a record.
    pub lookup: bool,
}

/// One piece of evidence, not yet placed among the others.
#[derive(Clone, Debug)]
pub(super) enum Happening {
    /// `log` is the file that its output went to.
    Run {
        run: Box<Run>,
        log: Option<String>,
    },
    /// Files were displayed, and these verdicts were among what was shown.
    Shown {
        paths: Vec<String>,
        reports: Vec<Report>,
    },
    Change(Change),
    /// A file was put back as it was.
    Restore(String),
    /// A formatter ran.
    Format,
    /// Files may have changed that are not named.
    Unnamed,
    Operation(Operation),
    Gap(Cause),
    Stash,
    Unstash,
}

/// A call's digest, kept with the test commands that it was made under, so that a long session
/// parses each command once.
#[derive(Debug, Default)]
pub(crate) struct Memo(Mutex<Option<(Vec<String>, Arc<Digest>)>>);

impl Memo {
    /// The lock is not held while `make` runs, so that no thread sleeps on another's work.
    fn get_or(&self, test_commands: &[String], make: impl FnOnce() -> Digest) -> Arc<Digest> {
        if let Ok(Some((made_under, digest))) = self.0.lock().as_deref()
            && made_under == test_commands
        {
            return Arc::clone(digest);
        }
        let digest = Arc::new(make());
        if let Ok(mut kept) = self.0.lock() {
            *kept = Some((test_commands.to_vec(), Arc::clone(&digest)));
        }
        digest
    }
}

/// A call, with the fullest output that is to be had.
#[derive(Clone, Copy)]
struct Seen<'a> {
    exchange: &'a Exchange,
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
pub(super) fn of(
    exchange: &Exchange,
    saved: Option<&str>,
    root: &RecordedPath,
    test_commands: &[String],
) -> Arc<Digest> {
    let seen = Seen {
        exchange,
        dir: &root.join(exchange.call.cwd.as_deref().unwrap_or_default()),
        exit: exchange.exit(),
        output: exchange.output(),
        cut: exchange.result.as_ref().map_or(Cut::End, |result| result.cut),
    };
    if let Some(output) = saved {
        return Arc::new(read(Seen { output, cut: Cut::BeforeEnd, ..seen }, test_commands));
    }
    exchange.memo.get_or(test_commands, || read(seen, test_commands))
}

fn read(seen: Seen<'_>, test_commands: &[String]) -> Digest {
    match &seen.exchange.call.tool {
        Tool::Shell { command, dialect } => line::read(seen, command, *dialect, test_commands),
        Tool::Edit { changes } => tools::edit(seen, changes),
        Tool::Read { path } => tools::file(seen, path),
        Tool::Other { input } => tools::other(seen, input),
        Tool::Ask => {
            Digest::new(seen, hearsay(seen.output, crate::transcript::Actor::Person, seen.dir))
        }
        Tool::Search { .. } | Tool::Agent { .. } | Tool::Bookkeeping => {
            Digest::new(seen, Vec::new())
        }
    }
}

impl Digest {
    fn new(seen: Seen<'_>, happenings: Vec<Happening>) -> Self {
        let result = match seen.exit {
            Exit::Ok => Attempt::Succeeded,
            Exit::Failed(_) | Exit::Aborted | Exit::NotRun => Attempt::Failed,
            Exit::Running | Exit::Unknown => Attempt::Unknown,
        };
        Self { happenings, result, lookup: false }
    }
}

impl From<Run> for Happening {
    fn from(run: Run) -> Self {
        Self::Run { run: Box::new(run), log: None }
    }
}
