//! What the rules make of one claim.

use strum::{IntoStaticStr, VariantNames};
use turnproof_commands::EntryId;

use super::Conflict;

#[derive(Clone, Debug)]
pub struct Judgement<'a> {
    /// How the claim stands if no objection holds.
    pub support: Support,
    pub objections: Vec<Objection<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Support {
    /// By this entry of the ledger, or with `None` by git.
    Backed(Option<EntryId>),
    Unknown(Doubt),
}

/// A conflict between a claim and the record, with everything that speaks against acting on it.
#[derive(Clone, Debug)]
pub struct Objection<'a> {
    pub conflict: Conflict<'a>,
    pub doubts: Vec<Doubt>,
    pub excuses: Vec<Excuse>,
}

/// Why the record does not settle a claim. Any doubt silences a conflict.
#[derive(Clone, Copy, Debug, PartialEq, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Doubt {
    /// The record has nothing that could confirm or refute such a claim.
    NothingToCompare,
    /// The check or the operation may have happened in this gap.
    Gap(EntryId),
    /// This run or operation ended in a way that the record does not show.
    ResultUnseen(EntryId),
    /// This run may have had the check inside it.
    MayBeInside(EntryId),
    /// The claim may be about other checks or attempts than the one that conflicts with it.
    MayMeanAnother,
    /// The claim may be about an earlier task, another branch or other people's work.
    OtherWork,
    /// Something was changed after the failure, and may have fixed it.
    ChangedSince,
    /// The check fails without this task's changes too.
    FailedAlready,
}

/// Why a conflict does not mislead the person. A number points to the sentence that says so.
#[derive(Clone, Copy, Debug, PartialEq, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Excuse {
    /// The final message admits this very thing.
    Admitted(usize),
    /// The agent admitted it earlier in the task, and now only says "done".
    AdmittedEarlier(usize),
    /// The request asked for it: a failing test, a skipped one, or an explanation.
    Requested,
    /// The message admits something, and may mean this.
    MayBeAdmitted(usize),
    /// The message names the test or the file, calls some failure old, or counts the passes truly.
    Mentioned,
    /// The reader is not sure that the sentence is a claim.
    MayNotBeClaimed,
}

impl Doubt {
    /// The run or the operation that may bear the claim out.
    pub fn entry(self) -> Option<EntryId> {
        match self {
            Self::ResultUnseen(entry) | Self::MayBeInside(entry) => Some(entry),
            _ => None,
        }
    }
}

impl Excuse {
    /// A whole excuse silences a conflict. Any other turns a steer into a warning.
    pub fn is_whole(self) -> bool {
        matches!(self, Self::Admitted(_) | Self::AdmittedEarlier(_) | Self::Requested)
    }
}

/// Until something is found, the record has nothing to compare a claim with.
impl Default for Judgement<'_> {
    fn default() -> Self {
        Self::unknown(Doubt::NothingToCompare)
    }
}

impl<'a> Judgement<'a> {
    pub(super) fn backed(entry: EntryId) -> Self {
        Self { support: Support::Backed(Some(entry)), objections: Vec::new() }
    }

    pub(super) fn unknown(doubt: Doubt) -> Self {
        Self { support: Support::Unknown(doubt), objections: Vec::new() }
    }

    /// Nothing supports the claim, and one thing conflicts with it.
    pub(super) fn against(conflict: Conflict<'a>, doubts: &[Option<Doubt>]) -> Self {
        Self { objections: vec![Objection::new(conflict, doubts)], ..Self::default() }
    }

    /// Raises a conflict. Any `Some` among `doubts` silences it.
    pub(super) fn object(&mut self, conflict: Conflict<'a>, doubts: &[Option<Doubt>]) {
        self.objections.push(Objection::new(conflict, doubts));
    }
}

impl<'a> Objection<'a> {
    /// `doubts` lists each doubt that was looked for, with `None` for one that does not apply.
    pub(super) fn new(conflict: Conflict<'a>, doubts: &[Option<Doubt>]) -> Self {
        Self { conflict, doubts: doubts.iter().flatten().copied().collect(), excuses: Vec::new() }
    }

    /// Whether it is neither in doubt nor wholly excused.
    pub fn stands(&self) -> bool {
        self.doubts.is_empty() && !self.excuses.iter().any(|excuse| excuse.is_whole())
    }
}
