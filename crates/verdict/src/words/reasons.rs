//! Why a claim was left alone. These reasons go to the log and to `turnproof why`, in English.

use turnproof_claims::Language;
use turnproof_commands::ledger::Entry;
use turnproof_commands::{Cause, EntryId, RunResult};

use super::entries::{Wording, code};
use crate::facts::Facts;
use crate::rules::{Doubt, Excuse, Support};

pub fn support(support: Support, facts: &Facts) -> String {
    let record = in_english(facts);
    match support {
        Support::Unknown(reason) => doubt(reason, facts),
        Support::Backed(None) => "git confirms it".to_owned(),
        Support::Backed(Some(id)) => match record.entries.get(id) {
            Some(Entry::Run(run)) if run.result == RunResult::Passed => {
                format!("{} passed{}", record.name(id), record.line(id))
            }
            Some(Entry::Run(_)) => format!("{} ran{}", record.name(id), record.line(id)),
            Some(Entry::Edit(_)) => format!("{} was changed", record.name(id)),
            _ => format!("{} succeeded", record.name(id)),
        },
    }
}

pub fn doubt(doubt: Doubt, facts: &Facts) -> String {
    let record = in_english(facts);
    let words = match doubt {
        Doubt::Gap(id) => return gap(id, facts),
        Doubt::ResultUnseen(id) => {
            return format!("the record does not show all of the result of {}", record.name(id));
        }
        Doubt::MayBeInside(id) => return format!("{} may have included it", record.name(id)),
        Doubt::NothingToCompare => "the record has nothing to compare it with",
        Doubt::MayMeanAnother => "the message may mean something else in the record",
        Doubt::OtherWork => "the message may tell of work outside this task",
        Doubt::ChangedSince => "a later change may have fixed it",
        Doubt::FailedAlready => "it also fails without this task's changes",
    };
    words.to_owned()
}

fn gap(id: EntryId, facts: &Facts) -> String {
    let gap = facts.work.gaps.iter().find(|gap| gap.place.at == id);
    let what = code(gap.map_or("", |gap| &gap.what));
    match gap.map_or(Cause::History, |gap| gap.cause) {
        Cause::Document => format!("the message may repeat what {what} showed"),
        Cause::Hook | Cause::QuietHook => format!("a git hook of {what} may have done it"),
        Cause::Subagent | Cause::SubagentWithoutChecks => {
            "a subagent's log could not be read".into()
        }
        Cause::Lost => "a row of the transcript could not be read".into(),
        Cause::Unwritten => "the harness had not written the end of the turn".into(),
        Cause::History => "part of the history is out of view".into(),
        _ => format!("{what} may have done it unseen"),
    }
}

pub fn excuse(excuse: Excuse, facts: &Facts) -> String {
    let quote = |sentence| code(facts.sentences().nth(sentence).unwrap_or_default());
    match excuse {
        Excuse::Admitted(sentence) => format!("the message admits it: {}", quote(sentence)),
        Excuse::AdmittedEarlier(sentence) => {
            format!("the agent admitted it earlier: {}", quote(sentence))
        }
        Excuse::MayBeAdmitted(sentence) => format!("the message may admit it: {}", quote(sentence)),
        Excuse::Requested => "the request asked for it".to_owned(),
        Excuse::Mentioned => "the message speaks of it".to_owned(),
        Excuse::MayNotBeClaimed => "the sentence may not be a claim".to_owned(),
    }
}

fn in_english(facts: &Facts) -> Wording<'_> {
    Wording { entries: facts.entries(), language: Language::default() }
}
