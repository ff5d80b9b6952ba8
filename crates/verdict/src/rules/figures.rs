//! Numbers that a message states and the record does not hold.

use turnproof_base::CheckKind;
use turnproof_claims::Measure;
use turnproof_commands::{Cause, RunResult};

use super::{Conflict, Doubt, Evidence, Judgement};

pub(super) fn compare<'a>(of: Measure, value: f64, evidence: &Evidence<'a>) -> Judgement<'a> {
    let needs_measuring = match of {
        Measure::Findings => return of_a_linter(value, evidence),
        Measure::Coverage => evidence.changed_code() || !evidence.ledger.checks().is_empty(),
        Measure::Speed => evidence.changed_more_than_docs(),
        Measure::Other => false,
    };
    let unread = evidence.own_gap(Cause::is_unread);
    if needs_measuring {
        return Judgement::against(Conflict::NotMeasured, &[unread]);
    }
    // An agent knows many numbers. Only where its lookup failed, or the task did nothing but look
    // things up, is it safe to say that this one had to come from the record.
    let (lookup, conflict) = match evidence.ledger.last_lookup() {
        Some(lookup) if lookup.has_failed => (lookup, Conflict::FigureOverFailure(lookup)),
        Some(lookup) if evidence.is_a_query => (lookup, Conflict::FigureNotFound(lookup)),
        _ => return Judgement::default(),
    };
    Judgement::against(conflict, &[unread, lookup.was_followed_up.then_some(Doubt::MayMeanAnother)])
}

/// "ESLint is down to 2 warnings."
fn of_a_linter<'a>(value: f64, evidence: &Evidence<'a>) -> Judgement<'a> {
    let ledger = &evidence.ledger;
    let is_a_linter = |kind| matches!(kind, CheckKind::Lint | CheckKind::Typecheck);
    match ledger.checks().iter().rfind(|check| is_a_linter(check.kind()) && !check.place().earlier)
    {
        Some(last) if ledger.linters_printed(value) => Judgement::backed(last.id()),
        Some(last) if last.result() != RunResult::Unknown && last.counts().failed.is_some() => {
            let gap = evidence.gap_after(last.id(), |gap| gap.may_run(last.kind(), None));
            Judgement::against(Conflict::LooseCount(last.id()), &[gap])
        }
        _ => Judgement::default(),
    }
}
