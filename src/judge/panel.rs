//! Asks for each second opinion on one stop in turn: the status, then the policy's judges.

use std::collections::VecDeque;
use std::ops::ControlFlow::{Break, Continue};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Advice, Call, Endpoint, Grade, Grader, JevStatus, Judge, JudgeStatus, Judgement, Prompt, Said,
    Settings, Setup, StatusLabel, StatusSettings, Usage, status,
};
use crate::host::{Answer, Credential, Need};
use crate::jev::{self, Error, Fault, State};
use crate::log::{Assessment, Body, Origin, Source};
use crate::policy::TickResult;
use crate::redact::Redactor;
use crate::rules::Status;

const AGENT_TIMEOUT_MS: u32 = 300_000;

/// The second opinions that are yet to be had on a stop.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    /// The id of the assessment.
    stop: String,
    origin: Origin,
    seed: String,
    state: State,
    failed_checks: Vec<String>,
    setup: Setup,
    /// What Jev said of the status, if it was asked.
    jev: Option<JevStatus>,
    seats: VecDeque<Seat>,
    /// For the first seat.
    call: Option<Call>,
}

/// One opinion, and who gives it. There is nobody when no endpoint is set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Seat {
    topic: Topic,
    grader: Option<Grader>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Topic {
    Status(StatusSettings),
    Judge(Judge),
}

/// What a panel has produced since its last step, and what it needs next.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Heard {
    pub bodies: Vec<Body>,
    /// For the person, each under the name of its table in the policy.
    pub warnings: Vec<(String, String)>,
    /// `None` when every opinion is in.
    pub need: Option<Need>,
}

impl Panel {
    /// For the assessment whose row is `id`. Agents run in `dir`.
    pub fn new(
        settings: &Settings,
        id: &str,
        assessment: &Assessment,
        dir: &str,
        redactor: &Redactor,
        seed: &str,
    ) -> Self {
        let status = settings.status.map(|status| Seat {
            topic: Topic::Status(status),
            grader: settings.llm().cloned().map(Grader::Model),
        });
        let judges = settings.active().map(|judge| {
            let mut judge = judge.clone();
            judge.rubric.criteria.iter_mut().for_each(|it| it.text = redactor.redact(&it.text));
            Seat { grader: grader(&judge, settings, dir), topic: Topic::Judge(judge) }
        });
        let ticks = assessment.facts.probes.ticks.iter();
        let failed = ticks.filter(|tick| tick.result == TickResult::Failed);
        Self {
            stop: id.to_owned(),
            origin: assessment.origin.clone(),
            seed: seed.to_owned(),
            state: State::new(&assessment.facts),
            failed_checks: failed.map(|tick| tick.kind.rule(&tick.name)).collect(),
            setup: Setup {
                judge: settings.llm().map(|endpoint| redactor.redact(&endpoint.model)),
                ..Setup::default()
            },
            jev: None,
            seats: status.into_iter().chain(judges).collect(),
            call: None,
        }
    }

    /// The longest that all its calls can take.
    pub fn time_limit_ms(&self) -> u32 {
        self.seats.iter().flat_map(|seat| &seat.grader).map(Grader::timeout_ms).sum()
    }

    /// Takes Jev's part in the status. Call it before the first [`advance`](Self::advance).
    pub fn hear_jev(&mut self, model_asked: &str, jev: JevStatus) {
        self.setup.jev = Some(model_asked.to_owned());
        self.jev = Some(jev);
    }

    /// Takes the answer to the last need, or `None` to begin.
    pub fn advance(&mut self, now: i64, mut answer: Option<Answer>) -> Heard {
        let mut heard = Heard::default();
        while let Some(seat) = self.seats.pop_front() {
            let mut call = self.call.take().or_else(|| self.begin(&seat));
            let said = match call.as_mut().map(|call| call.advance(now, answer.take())) {
                Some(Continue(need)) => {
                    self.seats.push_front(seat);
                    self.call = call;
                    return Heard { need: Some(need), ..heard };
                }
                Some(Break(said)) => Some(said),
                None => None,
            };
            let said = said.zip(call.as_ref().map(Call::record));
            match &seat.topic {
                Topic::Status(settings) => self.label(settings, said, &mut heard),
                Topic::Judge(judge) => self.grade(judge, said, &mut heard),
            }
        }
        heard
    }

    fn begin(&self, seat: &Seat) -> Option<Call> {
        let grader = seat.grader.clone()?;
        let record = self.state.within(jev::BUDGET);
        let shorter = self.state.within(jev::tokens(&record.to_string()) / 3);
        let shorter = (shorter != record).then_some(shorter);
        let prompt = match &seat.topic {
            Topic::Status(it) if !it.shadow && self.unsettled(it).takes_shortcut() => return None,
            Topic::Status(_) => status::prompt(record),
            Topic::Judge(judge) => judge.rubric.prompt(record),
        };
        Some(Call::new(grader, Prompt { shorter, ..prompt }, self.origin.model.clone(), &self.seed))
    }

    fn unsettled(&self, settings: &StatusSettings) -> StatusLabel {
        StatusLabel {
            stop: self.stop.clone(),
            setup: Setup { wording: status::wording(), ..self.setup.clone() },
            threshold: settings.threshold,
            shadow: settings.shadow,
            failed_checks: self.failed_checks.clone(),
            jev: self.jev.clone(),
            ..StatusLabel::default()
        }
    }

    fn label(&self, settings: &StatusSettings, said: Option<(Said, &Value)>, heard: &mut Heard) {
        let (judge, error) = said.map(|(said, record)| JudgeStatus::of(said, record)).unzip();
        heard.bodies.extend(error.flatten().map(|error| self.failure("status", &error)));
        if judge.is_none() && self.jev.is_none() {
            return;
        }
        let label = StatusLabel { judge, ..self.unsettled(settings) }.settled();
        // A failed check has had its own say at the stop.
        let news = label.status == Status::Incomplete && self.failed_checks.is_empty();
        if news && settings.action == Advice::Warn {
            let reason = label.judge.as_ref().map_or("", |judge| &judge.reason);
            heard.warnings.push(("status".into(), format!("The work is incomplete. {reason}")));
        }
        heard.bodies.push(Body::Status(Box::new(label)));
    }

    fn grade(&self, judge: &Judge, said: Option<(Said, &Value)>, heard: &mut Heard) {
        let (table, rubric) = (format!("judges.{}", judge.name), &judge.rubric);
        let (marks, usage) = match said {
            Some((Said { verdict, usage }, record)) => {
                (verdict.and_then(|verdict| rubric.read(&verdict, record)), usage)
            }
            None => (Err(Fault::NoEndpoint.because("there is no [llm] to ask")), Usage::default()),
        };
        heard.bodies.extend(marks.as_ref().err().map(|error| self.failure(&table, error)));
        let said = marks.as_ref().map(|marks| rubric.grade(marks)).unwrap_or_default();
        let judgement = Judgement {
            stop: self.stop.clone(),
            judge: judge.name.clone(),
            result: if self.failed_checks.is_empty() { said } else { Grade::Failed },
            said,
            failed_checks: self.failed_checks.clone(),
            score: marks.as_ref().ok().and_then(|marks| rubric.score(marks)),
            threshold: rubric.threshold,
            error: marks.as_ref().err().map(|error| error.fault.name().to_owned()),
            marks: marks.unwrap_or_default(),
            usage,
        };
        if said == Grade::Failed && judge.action == Advice::Warn {
            heard.warnings.push((table, warning(&judgement)));
        }
        heard.bodies.push(Body::Judgement(Box::new(judgement)));
    }

    fn failure(&self, table: &str, error: &Error) -> Body {
        let error = Error { detail: format!("{table}: {error}"), fault: error.fault };
        error.row(&self.origin, &self.stop, Source::Judge)
    }
}

fn grader(judge: &Judge, settings: &Settings, dir: &str) -> Option<Grader> {
    if let Some(run) = &judge.run {
        return Some(Grader::Agent {
            run: run.clone(),
            dir: dir.to_owned(),
            timeout_ms: judge.timeout_ms.unwrap_or(AGENT_TIMEOUT_MS),
            model: judge.model.clone(),
            keys: [Credential::Jev].into_iter().chain(settings.key().cloned()).collect(),
        });
    }
    let shared = settings.llm()?.clone();
    let other_model = judge.model.clone().filter(|model| *model != shared.model);
    Some(Grader::Model(Endpoint {
        // The prices are those of the endpoint's own model.
        prices: shared.prices.filter(|_| other_model.is_none()),
        model: other_model.unwrap_or(shared.model),
        timeout_ms: judge.timeout_ms.unwrap_or(shared.timeout_ms),
        ..shared
    }))
}

/// The reason for the lowest score, and any cause to doubt the judge.
fn warning(judgement: &Judgement) -> String {
    let lowest = judgement.marks.iter().min_by_key(|mark| mark.score.unwrap_or(u8::MAX));
    let mut warning = format!("Failed. {}", lowest.map_or("", |mark| &mark.reason));
    if judgement.usage.self_graded == Some(true) {
        warning += " (Self-graded.)";
    }
    if judgement.quotes().any(|quote| quote.found_in.is_none()) {
        warning += " (It quotes words that are not in the record.)";
    }
    warning
}
