//! How turnproof has been doing, going by the latest rows.

mod diagnosis;
mod stuck_checks;
mod summary;

pub use self::diagnosis::{Diagnosis, Level};
pub use self::summary::summary;

use std::collections::{BTreeMap, BTreeSet};

use turnproof_base::text::{count, one_line};
use turnproof_log::stats::Measured;
use turnproof_log::{
    Body, Failure, FailureSource, Line, Location, Log, Origin, Skip, SkipReason, millis,
};
use turnproof_transcript::Harness;
use turnproof_verdict::policy::{Policy, Trust};

use self::stuck_checks::StuckChecks;

const MINUTE: i64 = 60_000;
const DAY: i64 = 24 * 60 * MINUTE;
/// Older failures are history, and no longer anybody's problem.
const RECENT_DAYS: i64 = 7;

/// The name of the error for a stop of a harness that runs another's hook.
pub const UNSUPPORTED: &str = "unsupported-harness";

/// The name of the error for a check that was ended so that the harness would not end the hook.
pub const HOOK_TIMEOUT: &str = "hook-timeout-too-short";

/// What the end of the log says.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Health {
    /// When each harness last ran turnproof, in milliseconds since the Unix epoch.
    pub last_run: BTreeMap<Harness, i64>,
    /// Everything else.
    pub diagnoses: Vec<Diagnosis>,
}

/// The rows, added up.
#[derive(Default)]
struct Tally {
    log: Log,
    last_run: BTreeMap<Harness, i64>,
    /// When each harness last had a stop judged.
    last_judged: BTreeMap<Option<Harness>, i64>,
    /// Each harness's latest stop that had no transcript, and its time.
    unseen: BTreeMap<Option<Harness>, (i64, Origin)>,
    /// When Jev, and when a judge, last answered.
    last_answered: BTreeMap<FailureSource, i64>,
    failures: BTreeMap<(FailureSource, String, Option<Harness>), Failures>,
    stuck_checks: StuckChecks,
}

/// Recent failures of one kind.
struct Failures {
    count: usize,
    time: i64,
    latest: Failure,
}

/// Reads `recent_log`, the log's last megabytes, which may start in the middle of a line.
pub fn examine(recent_log: &[u8], now: i64) -> Health {
    let since = now.saturating_sub(RECENT_DAYS * DAY);
    let mut tally = Tally::default();
    for (number, bytes) in recent_log.split(|&byte| byte == b'\n').enumerate() {
        let line = Line::read(bytes);
        tally.stuck_checks.see_stop(&line, bytes);
        if number > 0 || !matches!(line, Line::Damaged) {
            tally.add(line, since);
        }
    }
    let mut diagnoses: Vec<_> =
        tally.failures.values().map(|failures| tally.failed(failures, now)).collect();
    diagnoses
        .extend(tally.unseen.values().filter_map(|(time, origin)| tally.skipped(*time, origin)));
    diagnoses.extend(tally.stuck_checks.report(now));
    diagnoses.extend(answers(&tally.log, since));
    diagnoses.extend(lines(&tally.log));
    diagnoses.extend(unreviewed(&tally.log, since));
    Health { last_run: tally.last_run, diagnoses }
}

impl Tally {
    fn add(&mut self, line: Line, since: i64) {
        match &line {
            Line::Assessment(brief) if !brief.imported => {
                let time = millis(&brief.time).unwrap_or_default();
                keep_latest(&mut self.last_judged, brief.harness, time);
                self.ran(brief.harness, time);
            }
            Line::Row(row) => {
                let time = millis(&row.time).unwrap_or_default();
                match &row.body {
                    Body::Skip(Skip { origin, reason }) => {
                        self.ran(origin.harness, time);
                        if *reason == SkipReason::NoTranscript && time >= since {
                            self.unseen.insert(origin.harness, (time, origin.clone()));
                        }
                    }
                    Body::Answers(_) | Body::Step(_) => self.answered(FailureSource::Jev, time),
                    Body::JudgeResult(result) if result.error.is_none() => {
                        self.answered(FailureSource::Judge, time)
                    }
                    Body::Status(status)
                        if status.judge.as_ref().is_some_and(|judge| judge.error.is_none()) =>
                    {
                        self.answered(FailureSource::Judge, time);
                    }
                    Body::Error(failure) => {
                        self.ran(failure.origin.harness, time);
                        if time >= since {
                            self.fail(failure, time);
                        }
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        self.log.add(line, Location::default());
    }

    fn ran(&mut self, harness: Option<Harness>, time: i64) {
        if let Some(harness) = harness {
            keep_latest(&mut self.last_run, harness, time);
        }
    }

    fn answered(&mut self, source: FailureSource, time: i64) {
        keep_latest(&mut self.last_answered, source, time);
    }

    fn fail(&mut self, failure: &Failure, time: i64) {
        let harness = match failure.source {
            _ if failure.error.starts_with("check-") => {
                return self.stuck_checks.add(failure, time);
            }
            FailureSource::Host | FailureSource::Transcript => failure.origin.harness,
            FailureSource::Jev | FailureSource::Judge => None,
            // The policy in force is looked at itself, and may have been mended since.
            FailureSource::Policy => return,
        };
        let kind = (failure.source, failure.error.clone(), harness);
        let count = self.failures.get(&kind).map_or(0, |before| before.count) + 1;
        self.failures.insert(kind, Failures { count, time, latest: failure.clone() });
    }

    /// A hook that runs and finds nothing to read would otherwise look sound.
    fn skipped(&self, time: i64, Origin { harness, transcript, .. }: &Origin) -> Option<Diagnosis> {
        let why = match transcript {
            Some(path) => format!("{} is missing, or holds no turn", one_line(path, 200)),
            None => "the harness named no transcript".to_owned(),
        };
        (self.last_judged.get(harness) < Some(&time)).then(|| {
            Diagnosis::note(
                harness.map_or("hook", Harness::name),
                format!("the latest stop was not judged: {why}"),
                "turnproof judges only the sessions that a harness saves.",
            )
        })
    }

    /// A failure is a problem until the same part has worked again.
    fn failed(&self, Failures { count: times, time, latest }: &Failures, now: i64) -> Diagnosis {
        let harness = latest.origin.harness;
        let judged = match harness {
            Some(_) => self.last_judged.get(&harness),
            None => self.last_judged.values().max(),
        };
        let (topic, worked) = match latest.source {
            FailureSource::Jev => ("jev", self.last_answered.get(&FailureSource::Jev)),
            FailureSource::Judge => ("judge", self.last_answered.get(&FailureSource::Judge)),
            _ => (harness.map_or("hook", Harness::name), judged),
        };
        let message = format!(
            "{} {}, last {}: {}",
            one_line(&latest.error, 40),
            count(*times, "time"),
            ago(now - time),
            one_line(&latest.message, 200)
        );
        if latest.error == UNSUPPORTED {
            Diagnosis::note(
                topic,
                message,
                "Nothing needs mending: that harness's stops are left alone.",
            )
        } else if worked > Some(time) {
            Diagnosis::note(topic, message + " (it has worked since)", fix(latest))
        } else {
            Diagnosis::problem(topic, message, fix(latest))
        }
    }
}

fn keep_latest<K: Ord>(times: &mut BTreeMap<K, i64>, key: K, time: i64) {
    let latest = times.entry(key).or_insert(time);
    *latest = time.max(*latest);
}

fn fix(failure: &Failure) -> &'static str {
    const REPORT: &str = "Update turnproof. If it goes on, report it with the log's error row.";
    match (failure.source, failure.error.as_str()) {
        (FailureSource::Jev | FailureSource::Judge, name) => {
            turnproof_opinions::fix(name).unwrap_or(REPORT)
        }
        (_, "not-understood") => {
            "The hook was given another harness's transcript, or the format has changed."
        }
        (_, "too-large") => "Start a new session: this one is past turnproof's limits.",
        (_, "unreadable") => "Check that the hook may read the harness's transcripts.",
        (_, "bad-argument" | "bad-payload" | "wrong-event" | HOOK_TIMEOUT) => {
            "Run `turnproof install` to write the hook's entry again."
        }
        (_, "deadline") => "See whether the project or turnproof's home is on a slow drive.",
        (_, "not-logged" | "state-not-stored") => {
            "Check the permissions of turnproof's home, and the free space."
        }
        _ => REPORT,
    }
}

fn answers(log: &Log, since: i64) -> Vec<Diagnosis> {
    let recent = log.stops().filter(|stop| stop.time >= since);
    let answers: Vec<_> = recent.filter_map(|stop| stop.later.jev.as_deref()).collect();
    let Some(Measured { median, p95: slow, .. }) =
        Measured::new(answers.iter().map(|answer| answer.latency_ms))
    else {
        return Vec::new();
    };
    let cost = answers.iter().filter_map(|answer| answer.cost_usd).reduce(|sum, cost| sum + cost);
    let cost = cost.map_or("cost unknown".to_owned(), |usd| format!("${usd:.4} in all"));
    let answered = count(answers.len(), "answer");
    let mut diagnoses = vec![Diagnosis::ok(
        "jev",
        format!("{answered} in {RECENT_DAYS} days: median {median} ms, 95% in {slow} ms, {cost}"),
    )];
    let models: BTreeSet<_> = answers.iter().map(|answer| one_line(&answer.model, 60)).collect();
    if models.len() > 1 {
        diagnoses.push(Diagnosis::note(
            "jev",
            format!("several models answered: {}", Vec::from_iter(models).join(", ")),
            "Their answers cannot be pooled. Set TYPESAFE_DEFAULT_MODEL to one version, or unset it.",
        ));
    }
    diagnoses
}

fn lines(log: &Log) -> impl Iterator<Item = Diagnosis> {
    let note =
        |number, noun, fix| (number > 0).then(|| Diagnosis::note("log", count(number, noun), fix));
    let torn =
        "A write was cut off. Readers skip such lines; if more appear, check the free space.";
    let newer = "A later release wrote them. Update turnproof to read them.";
    let damaged = note(log.skipped.damaged, "damaged line", torn);
    damaged.into_iter().chain(note(log.skipped.unknown, "unknown row", newer))
}

fn unreviewed(log: &Log, since: i64) -> Option<Diagnosis> {
    let steers = log.stops().filter(|stop| stop.time >= since && stop.would_steer());
    let waiting = steers.filter(|stop| stop.later.label.is_none()).count();
    let message =
        format!("{} of the last {RECENT_DAYS} days not labelled", count(waiting, "steer"));
    (waiting > 0).then(|| Diagnosis::note("review", message, "Run `turnproof review`."))
}

/// What keeps a part of `policy` out of force.
pub fn policy_problems(policy: &Policy) -> impl Iterator<Item = Diagnosis> {
    let fix = match policy.trust {
        Some(Trust::Untrusted | Trust::Changed) if policy.errors.is_empty() => {
            "Run `turnproof policy trust` in the project."
        }
        _ => "`turnproof policy lint` says more.",
    };
    let remarks = policy
        .remarks
        .iter()
        .map(|remark| Diagnosis::problem("policy", remark.to_string(), "Edit that line."));
    policy
        .problems
        .iter()
        .map(move |problem| Diagnosis::problem("policy", one_line(problem, 600), fix))
        .chain(remarks)
}

/// "just now", "3 hours ago".
pub fn ago(elapsed_ms: i64) -> String {
    let units = [(DAY, "day"), (60 * MINUTE, "hour"), (MINUTE, "minute")];
    match units.into_iter().find(|(length, _)| elapsed_ms >= *length) {
        Some((length, unit)) => count((elapsed_ms / length) as usize, unit) + " ago",
        None => "just now".to_owned(),
    }
}

#[cfg(test)]
mod tests;
