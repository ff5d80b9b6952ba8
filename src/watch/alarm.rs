//! Decides what to do about a spent budget or a call that keeps failing.

use turnproof_claims::Phrase;
use turnproof_log::Alarm;
use turnproof_transcript::Record;
use turnproof_verdict::policy::settings::{BUDGET, REPEAT};
use turnproof_verdict::policy::{Mode, Policy};
use turnproof_verdict::{Action, Finding, RuleAction, steer};

use super::words::{language, warning};
use super::{Memory, budget, repeat};
use crate::stop::Stop;

const WRAP_UP: Phrase = Phrase(
    "start-nothing-new-finish",
    "Start nothing new. Finish what you can now, then tell the user what is done and what is left.",
);
const CHANGE_COURSE: Phrase = Phrase(
    "change-something-before-you",
    "Change something before you try it again, or tell the user what is in the way. If you are repeating it on purpose, carry on.",
);

/// What is new at this step. `steers` is how many messages the task has already spent.
pub fn alarm(
    record: &Record,
    stop: &Stop,
    policy: &Policy,
    steers: u32,
    memory: &mut Memory,
) -> Option<Alarm> {
    let (budget, repeat) = (&policy.settings.watch.budget, &policy.settings.watch.repeat);
    let task = record.task_id();
    let overrun = (budget.action != RuleAction::Off)
        .then(|| budget::overrun(record, stop.now, budget))
        .flatten()
        .filter(|_| memory.is_news(&[&task, BUDGET]));
    // The number of notes is part of what is remembered, so a repeat after a note is reported again.
    let notes = record.task.steers.to_string();
    let spin = (repeat.action != RuleAction::Off)
        .then(|| repeat::spin(record, repeat.times.0 as usize, &policy.vocabulary.test_commands))
        .flatten()
        .filter(|spin| memory.is_news(&[&task, &spin.signature, &notes]));
    if overrun.is_none() && spin.is_none() {
        return None;
    }

    let language = language(record);
    let finding =
        |rule: &str, action, evidence| Finding { rule: rule.into(), action, claim: None, evidence };
    let overrun = overrun.map(|overrun| finding(BUDGET, budget.action, overrun.evidence(language)));
    let spin =
        spin.map(|spin| finding(REPEAT, repeat.action, spin.evidence(language, &stop.redactor())));
    let wraps_up = overrun.as_ref().is_some_and(|finding| finding.action == RuleAction::Steer);
    let findings: Vec<Finding> = overrun.into_iter().chain(spin).collect();

    let wanted = Action::called_for(&findings);
    let allowed = policy.allow(wanted, steers);
    let closing = if wraps_up { WRAP_UP } else { CHANGE_COURSE }.fill(language, &[]);
    let message = match allowed {
        Action::Steer => Some(steer::note(&findings, language, &closing)),
        Action::Warn => Some(warning(&findings)),
        Action::Pass => None,
    };
    Some(Alarm {
        origin: stop.origin(record),
        task,
        step: record.task.steps,
        action: if policy.settings.mode == Mode::Steer { allowed } else { Action::Pass },
        wanted,
        message,
        findings,
    })
}
