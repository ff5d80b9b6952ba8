//! From a record to a verdict on one step of a turn that is still going on.

use turnproof_base::host::{Answer, Answers, Lack, Need};
use turnproof_base::id;
use turnproof_log::{Alarm, Body};
use turnproof_opinions::judge;
use turnproof_transcript::Record;
use turnproof_verdict::Action;
use turnproof_verdict::policy::Policy;

use super::answering::{answering, with_secrets};
use super::state::State;
use crate::stop::{Progress, Stop, Verdict};
use crate::watch;

/// The loop watch's counterpart of [`assess`](super::assess). At most steps there is nothing to do,
/// which [`Verdict::is_idle`] tells.
pub fn watch(record: &Record, stop: &Stop, policy: &Policy, answers: &Answers) -> Progress {
    verdict(record, stop, policy, answers).into()
}

/// [`watch`] for a host that can answer a need on the spot.
pub fn watch_with(
    record: &Record,
    stop: &Stop,
    policy: &Policy,
    fetch: &mut dyn FnMut(&Need) -> Answer,
) -> Verdict {
    answering(fetch, |answers| watch(record, stop, policy, answers))
}

fn verdict(
    record: &Record,
    stop: &Stop,
    policy: &Policy,
    answers: &Answers,
) -> Result<Verdict, Lack> {
    if !record.is_read_from(record.task.number) {
        return Err(Lack::History);
    }
    let is_a_persons_task = record.task.number > 0
        && record.context.subagent != Some(true)
        && !judge::is_case(&record.task.request);
    if !policy.watches() || !is_a_persons_task || record.task.steps == 0 {
        return Ok(Verdict::default());
    }
    let stop = &with_secrets(stop, policy, answers)?;
    let task = record.task_id();
    let mut state = State::load(&stop.state, &task);
    let steers = record.task.steers.max(state.steers);

    let alarm = watch::alarm(record, stop, policy, steers, &mut state.watch);
    let note = alarm.as_ref().filter(|alarm| alarm.action == Action::Steer);
    let note = note.and_then(|alarm| Some(stop.redactor().message(alarm.message.as_ref()?)));
    let alarms: Vec<_> =
        alarm.into_iter().chain(state.watch.take_answers(record, stop, policy)).collect();
    let follow_up = state.watch.ask_jev(record, stop, policy);
    if alarms.is_empty() && follow_up.is_none() && stop.mail.is_empty() {
        return Ok(Verdict::default());
    }

    // A note is claimed by its place in the budget, so that of any number of hooks that race, for
    // one call or for several, only one sends it.
    let key = if note.is_some() {
        state.steers = steers + 1;
        id::digest(&[&task, "note", &steers.to_string()])
    } else {
        let rules =
            alarms.iter().flat_map(|alarm| &alarm.findings).map(|finding| finding.rule.as_str());
        id::digest(&[&task, "step", &record.task.steps.to_string(), &rules.collect::<String>()])
    };
    let verdict = Verdict {
        key,
        action: alarms.iter().map(|alarm| alarm.action).max().unwrap_or_default(),
        steer: note,
        state: state.store(),
        follow_up,
        ..Verdict::default()
    };
    let notices = alarms.iter().filter_map(Alarm::warning).collect();
    Ok(stop.complete(verdict, alarms.into_iter().map(Body::Watch).collect(), notices))
}
