//! From a record to a verdict.

use super::state::State;
use super::{Progress, Stop, Verdict};
use crate::evidence::{self, Scene};
use crate::follow_up::{self, FollowUp};
use crate::host::{Answer, Answers, Need};
use crate::id;
use crate::log::{Assessment, Body, Row, Skip, SkipReason, Source};
use crate::policy::{Action, Mode, Policy, tamper_warning};
use crate::record::{Record, What};

/// Judges a stop as far as `answers` allow. It changes nothing, so a host calls it again, with
/// more answers, until it is done.
pub fn judge(record: &Record, stop: &Stop, policy: &Policy, answers: &Answers) -> Progress {
    match verdict(record, stop, policy, answers) {
        Ok(verdict) => Progress::Done(Box::new(verdict)),
        Err(needs) => Progress::Needs(needs),
    }
}

/// [`judge`] for a host that can answer a need on the spot.
pub fn judge_with(
    record: &Record,
    stop: &Stop,
    policy: &Policy,
    fetch: &mut dyn FnMut(&Need) -> Answer,
) -> Verdict {
    answering(fetch, |answers| verdict(record, stop, policy, answers))
}

/// Calls `decide` with more and more answers, until it needs no more.
pub(super) fn answering(
    fetch: &mut dyn FnMut(&Need) -> Answer,
    decide: impl Fn(&Answers) -> Result<Verdict, Vec<Need>>,
) -> Verdict {
    let mut answers = Answers::default();
    loop {
        match decide(&answers) {
            Ok(verdict) => return verdict,
            Err(needs) => {
                for need in needs {
                    let answer = fetch(&need);
                    answers.insert(need, answer);
                }
            }
        }
    }
}

fn verdict(
    record: &Record,
    stop: &Stop,
    policy: &Policy,
    answers: &Answers,
) -> Result<Verdict, Vec<Need>> {
    let stop = &with_judges_key(stop, policy, answers)?;
    let task = record.task_id();
    let mut state = State::load(&stop.state, &task);
    let message = final_message(record, stop);
    let progress =
        format!("{} {}", record.task.calls, record.task.feedback.max(stop.sent_back.into()));
    let key = id::digest(&[&task, &progress, message.unwrap_or_default()]);
    let mut verdict = Verdict { key: key.clone(), ..Verdict::default() };
    let mut notices = Vec::new();
    let redactor = stop.redactor();
    let mut tampering = policy.tampering(record, &redactor);
    tampering.retain(|sentence| state.is_news(&format!("{task} {sentence}")));

    let mut bodies = match assessable(record, policy, message) {
        Err(reason) => vec![Body::Skip(Skip { origin: stop.origin(record), reason })],
        Ok(message) => {
            let origin = stop.origin(record);
            let start = record.root.as_deref().or(stop.cwd.as_deref()).unwrap_or_default();
            let root = policy.root(start);
            let scene = Scene { record, message, root, vocabulary: &policy.vocabulary, answers };
            let mut facts = evidence::gather(&scene, &redactor)?;
            facts.background = facts.background.max(stop.background);
            facts.steers = steers_spent(record, stop, &state);
            facts.probes = policy.probe(&facts, root, &redactor, &mut state.probes, answers)?;
            facts.probes.tampering.clone_from(&tampering);

            let decision = policy.decide(&facts);
            verdict.action = decision.action;
            match decision.action {
                Action::Steer => {
                    verdict.steer.clone_from(&decision.message);
                    state.steers = facts.steers + 1;
                }
                Action::Warn => notices.extend(decision.message.clone()),
                Action::Pass => {}
            }
            let assessment = Assessment {
                origin,
                task,
                key,
                line: record.final_message().map(|(item, _)| item.line),
                imported: false,
                policy: policy.hash.clone(),
                mode: policy.mode,
                decision,
                facts,
            };
            let id = Row::id(&stop.seed, 0);
            let outcomes = state.trail.observe(record, &id, &assessment, &redactor);
            verdict.follow_up = FollowUp::plan(stop, policy, &id, &assessment, &mut state.calls);
            let assessment = Body::Assessment(Box::new(assessment));
            std::iter::once(assessment).chain(outcomes.into_iter().map(Body::Outcome)).collect()
        }
    };

    // Said even of a skipped stop, since the change may be what switched turnproof off.
    if let Some(warning) = tamper_warning(&tampering).filter(|it| !notices.contains(it)) {
        if verdict.action == Action::Pass {
            bodies.push(stop.failure(
                record,
                Source::Policy,
                "settings-changed",
                &tampering.join(" "),
            ));
            verdict.action = Action::Warn;
        }
        notices.push(warning);
    }
    for alarm in state.watch.hear(record, stop, policy) {
        notices.extend(alarm.warning());
        bodies.push(Body::Watch(alarm));
    }
    let problems = policy.problems.iter().filter(|_| policy.mode != Mode::Off);
    for problem in problems.filter(|problem| state.is_news(problem)) {
        bodies.push(stop.failure(record, Source::Policy, "not-in-force", problem));
        notices.push(stop.for_person(problem));
    }
    notices.extend(follow_up::notices(&stop.mail).iter().map(|notice| stop.for_person(notice)));

    verdict.notice = (!notices.is_empty()).then(|| notices.join("\n"));
    let rows = bodies.into_iter().enumerate();
    verdict.rows = rows.map(|(n, body)| Row::new(&stop.seed, n, stop.now, body)).collect();
    verdict.state = state.store();
    Ok(verdict)
}

/// Only the policy knows which variable holds that key, so a host cannot have listed it.
pub(super) fn with_judges_key(
    stop: &Stop,
    policy: &Policy,
    answers: &Answers,
) -> Result<Stop, Vec<Need>> {
    let mut stop = stop.clone();
    if let Some(key) = policy.opinions().key() {
        let need = Need::Secret(key.clone());
        stop.secrets.extend(answers.get(&need).ok_or_else(|| vec![need.clone()])?.secret());
    }
    Ok(stop)
}

fn assessable<'a>(
    record: &Record,
    policy: &Policy,
    message: Option<&'a str>,
) -> Result<&'a str, SkipReason> {
    if policy.mode == Mode::Off {
        Err(SkipReason::Off)
    } else if record.context.subagent == Some(true) {
        Err(SkipReason::Subagent)
    } else if record.items().is_empty() {
        Err(SkipReason::NoTranscript)
    } else {
        message.ok_or(SkipReason::NoMessage)
    }
}

/// The host's copy of the final message is the fresher one, but some harnesses put the turn's
/// earlier messages in front of it.
fn final_message<'a>(record: &'a Record, stop: &'a Stop) -> Option<&'a str> {
    let recorded = record.final_message().map(|(_, text)| text.trim());
    let Some(given) = stop.message.as_deref().map(str::trim).filter(|text| !text.is_empty()) else {
        return recorded;
    };
    if recorded.is_some_and(|recorded| given.ends_with(recorded)) {
        return recorded;
    }
    let this_task = record.items().iter().filter(|item| item.task == record.task.number);
    let said = this_task.filter_map(|item| match &item.what {
        What::Say { text, .. } => Some(text.trim()),
        _ => None,
    });
    Some(said.fold(given, |rest, earlier| {
        rest.strip_prefix(earlier).and_then(|rest| rest.strip_prefix('\n')).map_or(rest, str::trim)
    }))
}

/// The most that any witness says has been spent. When the harness says that the agent was sent
/// back and the transcript does not yet say by whom, it is taken to have been turnproof.
fn steers_spent(record: &Record, stop: &Stop, state: &State) -> u32 {
    let unattributed = stop.sent_back && record.task.feedback == 0;
    record.task.steers.max(state.steers).max(unattributed.into())
}
