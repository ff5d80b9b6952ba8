//! From a record to a verdict.

use turnproof_base::host::{Answer, Answers, Lack, Need};
use turnproof_base::{id, text};
use turnproof_log::{Assessment, Body, FailureSource, Row, Skip, SkipReason};
use turnproof_opinions::FollowUp;
use turnproof_transcript::Record;
use turnproof_verdict::policy::{Aftermath, Mode, Policy, StopContext, tamper_warning};
use turnproof_verdict::{Action, Decision, Facts, Finding, bounds};

use super::answering::{answering, with_secrets};
use super::message::{final_message, is_behind};
use super::state::{Spent, State};
use crate::evidence::{self, Scene};
use crate::receipt;
use crate::stop::{Progress, SENT_BACK, Stop, Verdict};

/// Judges a stop as far as `answers` allow. It changes nothing, so a host calls it again, with
/// more answers, until it is done.
pub fn assess(record: &Record, stop: &Stop, policy: &Policy, answers: &Answers) -> Progress {
    verdict(record, stop, policy, answers).into()
}

/// [`assess`] for a host that can answer a need on the spot.
pub fn assess_with(
    record: &Record,
    stop: &Stop,
    policy: &Policy,
    fetch: &mut dyn FnMut(&Need) -> Answer,
) -> Verdict {
    answering(fetch, |answers| assess(record, stop, policy, answers))
}

/// Names the stop, as [`Verdict::key`] will. A host claims it before it runs a command.
pub fn key(record: &Record, stop: &Stop) -> String {
    let progress =
        format!("{} {}", record.task.calls, record.task.feedback.max(stop.sent_back.into()));
    id::digest(&[&record.task_id(), &progress, final_message(record, stop).unwrap_or_default()])
}

/// The outcome of a past session's last stop, where the person replied and no stop followed.
pub fn last_outcomes(record: &Record, stop: &Stop, policy: &Policy) -> Vec<Row> {
    let stop = Stop { secret_patterns: policy.secret_patterns.clone(), ..stop.clone() };
    let outcomes =
        State::load(&stop.state, "").pending_outcomes.reactions(record, &stop.redactor());
    stop.complete(Verdict::default(), outcomes.into_iter().map(Body::Outcome).collect(), Vec::new())
        .rows
}

fn root<'a>(record: &'a Record, stop: &'a Stop, policy: &'a Policy) -> &'a str {
    policy.root(record.root.as_deref().or(stop.cwd.as_deref()).unwrap_or_default())
}

fn verdict(
    record: &Record,
    stop: &Stop,
    policy: &Policy,
    answers: &Answers,
) -> Result<Verdict, Lack> {
    let stop = &with_secrets(stop, policy, answers)?;
    let task = record.task_id();
    let mut state = State::load(&stop.state, &task);
    if !record
        .is_read_from(state.pending_outcomes.awaits().unwrap_or(u64::MAX).min(record.task.number))
    {
        return Err(Lack::History);
    }
    let message = final_message(record, stop);
    let key = key(record, stop);
    let mut tampering = policy.tampering(record, &stop.redactor());
    tampering.retain(|sentence| state.is_news(&format!("{task} {sentence}")));

    let verdict = Verdict { key, ..Verdict::default() };
    let (bodies, notices) = (Vec::new(), Vec::new());
    let mut draft = Draft { record, stop, policy, state, verdict, bodies, notices };
    match assessable(record, policy, message) {
        Ok(message) => draft.assess(message, &tampering, answers)?,
        Err(reason) => draft.bodies.push(Body::Skip(Skip { origin: stop.origin(record), reason })),
    }
    // Said even of a skipped stop, since the change may be what switched turnproof off.
    draft.warn_of(&tampering);
    draft.pass_on_news();
    let Draft { state, verdict, bodies, notices, .. } = draft;
    Ok(Verdict { state: state.store(), ..stop.complete(verdict, bodies, notices) })
}

/// A verdict while it is being put together.
struct Draft<'a> {
    record: &'a Record,
    stop: &'a Stop,
    policy: &'a Policy,
    state: State,
    verdict: Verdict,
    bodies: Vec<Body>,
    notices: Vec<String>,
}

impl Draft<'_> {
    fn assess(
        &mut self,
        message: &str,
        tampering: &[String],
        answers: &Answers,
    ) -> Result<(), Lack> {
        let Self { record, stop, policy, state, verdict, .. } = self;
        let redactor = stop.redactor();
        let root = root(record, stop, policy);
        let recorded = || record.context.remote.as_deref().map(evidence::repository_name);
        let repository = evidence::repository(root, answers)?.or_else(recorded);
        let scene = Scene {
            record,
            message,
            is_behind: is_behind(record, stop),
            is_live: !stop.is_past,
            root,
            vocabulary: &policy.vocabulary,
            answers,
        };
        let mut facts = evidence::gather(&scene)?;
        facts.task.background = facts.task.background.max(stop.background);
        let Spent { steers, disputes } = Spent::so_far(record, stop, state);
        (facts.task.steers, facts.task.house_steers) = (steers, steers - disputes);
        let mut aftermath = Aftermath::default();
        let may_stay_unredacted = stop.is_only_counted && tampering.is_empty();
        let (mut facts, decision) =
            match may_stay_unredacted.then(|| plain_pass(&facts, policy)).flatten() {
                Some(passed) => passed,
                None => {
                    let mut facts = bounds::redact(facts, &redactor);
                    let (task, redactor) = (&record.task_id(), &redactor);
                    let is_sandboxed = record.context.is_sandboxed == Some(true);
                    let context = StopContext { root, task, is_sandboxed, redactor, answers };
                    aftermath = policy.validate(&mut facts, &context, &mut state.unsettled)?;
                    facts.validation.tampering = tampering.to_vec();
                    let decision = policy.decide(&facts);
                    (facts, decision)
                }
            };
        policy.forget_lines(&mut facts);
        verdict.action = decision.action;
        match decision.action {
            Action::Steer => {
                verdict.steer = decision.message.as_deref().map(|steer| redactor.message(steer));
                state.steers = steers + 1;
                state.disputes =
                    disputes + u32::from(decision.findings.iter().any(Finding::disputes_a_claim));
            }
            Action::Warn => self.notices.extend(decision.message.clone()),
            Action::Pass => {}
        }
        let assessment = Assessment {
            origin: stop.origin_in(record, repository),
            task: record.task_id(),
            key: verdict.key.clone(),
            line: record.final_message().map(|(item, _)| item.line),
            imported: false,
            saved_run: record.is_saved_run,
            policy: policy.hash.clone(),
            mode: policy.settings.mode,
            refused: Some(policy.refusals(record.harness)),
            hook_ms: None,
            decision,
            facts,
        };
        let id = Row::id(&stop.seed, 0);
        let outcomes = match stop.is_only_counted {
            true => Vec::new(),
            false => {
                state.pending_outcomes.observe(record, (&id, stop.now), &assessment, &redactor)
            }
        };
        if verdict.action == Action::Steer {
            let id = text::head(&id, 8);
            self.notices.push(format!(
                "{SENT_BACK} at stop {id}. To see why: turnproof why {id}. If it was wrong: turnproof wrong {id}"
            ));
        } else if policy.settings.receipt {
            self.notices
                .extend(receipt::in_a_line(&assessment.facts).map(|line| stop.for_person(&line)));
        }
        verdict.follow_up =
            FollowUp::plan(&stop.host_context(), policy, &id, &assessment, &mut state.calls);
        self.bodies.push(Body::Assessment(Box::new(assessment)));
        self.bodies.extend(outcomes.into_iter().map(Body::Outcome));
        self.verdict.memories = aftermath.memories;
        for (error, problem) in aftermath.problems {
            self.tell_once(error, &problem);
        }
        Ok(())
    }

    fn warn_of(&mut self, tampering: &[String]) {
        let Some(warning) =
            tamper_warning(tampering).filter(|warning| !self.notices.contains(warning))
        else {
            return;
        };
        if self.verdict.action == Action::Pass {
            self.log_problem("settings-changed", &tampering.join(" "));
            self.verdict.action = Action::Warn;
        }
        self.notices.push(warning);
    }

    /// What the loop watch has heard since the last step, and what is wrong with the policy.
    fn pass_on_news(&mut self) {
        let Self { record, stop, policy, .. } = *self;
        for alarm in self.state.watch.take_answers(record, stop, policy) {
            self.notices.extend(alarm.warning());
            self.bodies.push(Body::Watch(alarm));
        }
        for problem in policy.problems.iter().filter(|_| policy.settings.mode != Mode::Off) {
            self.tell_once("not-in-force", problem);
        }
    }

    /// Logs a problem and tells the person, the first time that it comes up in the session.
    fn tell_once(&mut self, error: &str, problem: &str) {
        if self.state.is_news(problem) {
            self.log_problem(error, problem);
            self.notices.push(self.stop.for_person(problem));
        }
    }

    fn log_problem(&mut self, error: &str, message: &str) {
        self.bodies.push(self.stop.failure(self.record, FailureSource::Policy, error, message));
    }
}

/// The facts and the decision, if no rule objects. Redaction would be a quarter of an audit's work,
/// and nothing of such a stop is shown. `None` too where redaction may change the decision: a claim
/// about a check is matched with the names of tests, and a policy's conditions read any text.
fn plain_pass(facts: &Facts, policy: &Policy) -> Option<(Facts, Decision)> {
    if facts.check_claims().next().is_some() || !policy.has_only_built_in_rules() {
        return None;
    }
    let facts = bounds::cut_unredacted(facts);
    let decision = policy.decide(&facts);
    (decision.wanted == Action::Pass).then_some((facts, decision))
}

fn assessable<'a>(
    record: &Record,
    policy: &Policy,
    message: Option<&'a str>,
) -> Result<&'a str, SkipReason> {
    if policy.settings.mode == Mode::Off {
        Err(SkipReason::Off)
    } else if record.context.subagent == Some(true) {
        Err(SkipReason::Subagent)
    } else if record.items().is_empty() {
        Err(SkipReason::NoTranscript)
    } else {
        message.ok_or(SkipReason::NoMessage)
    }
}
