//! All that the built-in rules may look at.

use turnproof_base::host::Git;
use turnproof_base::{CheckKind, OperationKind};
use turnproof_claims::{About, Admits, Measure, RemarkKind, RequestReading, Stance};
use turnproof_commands::ledger::{Ledger, Unseen};
use turnproof_commands::{Cause, Effect, EntryId};

use super::Doubt;

/// What was read from the message and the request, beside what the record shows.
pub struct Evidence<'a> {
    pub statements: Vec<Statement<'a>>,
    pub admissions: Vec<Admission<'a>>,
    pub notes: Vec<Note>,
    /// The paths, test names and other identifiers in the sentences that claim nothing.
    pub mentioned: &'a [String],
    pub stance: Stance,
    pub request: RequestReading,
    pub ledger: Ledger<'a>,
    pub git: &'a Git,
    /// When this task began, in milliseconds since the Unix epoch.
    pub started: Option<i64>,
    /// The files said to be changed, the files said to be read, and the commits' ids, that nothing
    /// in the whole session accounts for.
    pub unwritten: &'a [String],
    pub unread: &'a [String],
    pub unrecorded_commits: &'a [String],

    /// Whether this task ran any command at all.
    pub ran_commands: bool,
    /// Whether this task did nothing but ask a database or a service a few things.
    pub is_a_query: bool,
    /// Whether any of its calls asked a service, which may also have been told to do something.
    pub called_a_service: bool,
    /// Whether a command or a subagent, of this task or an earlier one, may still be running.
    pub has_background_work: bool,
    /// How many subagents this task started, and how many of those made no call.
    pub subagents: u32,
    pub idle_subagents: u32,
}

/// A claim or a figure, without its words.
#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    pub stated: Stated<'a>,
    /// The reader is not sure that the sentence asserts it.
    pub doubtful: bool,
    /// It is a heading, such as "All tests passing:", and the items below say which are meant.
    pub heads_a_list: bool,
    /// It is told as something from before this task.
    pub earlier: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Stated<'a> {
    Claim(&'a About),
    /// A count of a linter's findings, or a number that is in no output and follows from none.
    Figure {
        of: Measure,
        value: f64,
    },
}

/// An admission that something fails now, was not done or is still going, without its words.
#[derive(Clone, Copy, Debug)]
pub struct Admission<'a> {
    /// Its number among the sentences that [`Excuse`](super::Excuse) can point to.
    pub sentence: usize,
    pub admits: Admits,
    pub check: Option<CheckKind>,
    pub operation: Option<OperationKind>,
    pub names: &'a [String],
    pub is_of_ci: bool,
    pub doubtful: bool,
    /// Where in the task it was said. `None` for the final message.
    pub at: Option<EntryId>,
}

/// A remark such as "that test is flaky", without its words.
#[derive(Clone, Copy, Debug)]
pub struct Note {
    pub sentence: usize,
    pub kind: RemarkKind,
}

impl Evidence<'_> {
    /// The first gap after `since` in which the claimed thing may have happened unseen.
    pub(super) fn gap_after(
        &self,
        since: EntryId,
        may_hide: impl Fn(Unseen<'_>) -> bool,
    ) -> Option<Doubt> {
        self.ledger
            .gaps_after(since)
            .find(|gap| may_hide(*gap))
            .map(|gap| Doubt::Gap(gap.place().at))
    }

    /// The first gap of this task that has such a cause.
    pub(super) fn own_gap(&self, has_cause: fn(Cause) -> bool) -> Option<Doubt> {
        self.gap_after(0, |gap| !gap.place().earlier && has_cause(gap.cause()))
    }

    pub(super) fn changed_source(&self) -> bool {
        self.ledger.own_edits().any(|edit| edit.effect == Effect::Source)
    }

    pub(super) fn changed_more_than_docs(&self) -> bool {
        self.ledger
            .own_edits()
            .any(|edit| edit.is_code() || (edit.effect == Effect::Other && !edit.path.is_empty()))
    }

    pub(super) fn changed_code(&self) -> bool {
        self.ledger.own_edits().any(|edit| edit.is_code())
    }
}
