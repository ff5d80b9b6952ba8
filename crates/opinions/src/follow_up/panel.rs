//! Asks for each second opinion on one stop in turn: the status, then the policy's judges.

use serde::{Deserialize, Serialize};
use turnproof_base::host::Credential;
use turnproof_base::redact::Redactor;
use turnproof_log::{
    Assessment, Body, FailureSource, JevStatus, JudgeGrade, JudgeResult, Origin, Setup,
    StatusLabel, Usage,
};
use turnproof_verdict::Status;
use turnproof_verdict::policy::{Advice, Endpoint, Judge, Opinions, StatusSettings};

use crate::deferred::DeferredMessage;
use crate::fault::{Error, Fault};
use crate::job::JobIo;
use crate::judge::{Grader, JudgeReply, Prompt, rubric, status};
use crate::state::JevState;

const AGENT_TIMEOUT_MS: u32 = 300_000;

/// The second opinions that are to be had on a stop. One has no grader when no endpoint is set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    /// The id of the assessment.
    pub stop: String,
    pub origin: Origin,
    failed_checks: Vec<String>,
    /// The name of the model in `[llm]`.
    model: Option<String>,
    status: Option<(StatusSettings, Option<Grader>)>,
    judges: Vec<(Judge, Option<Grader>)>,
}

impl Panel {
    /// For the assessment whose row is `id`. Agents run in `dir`.
    pub fn new(
        opinions: &Opinions,
        id: &str,
        assessment: &Assessment,
        dir: &str,
        redactor: &Redactor,
    ) -> Self {
        let judges = opinions.active().cloned().map(|mut judge| {
            for criterion in &mut judge.rubric.criteria {
                criterion.text = redactor.redact(&criterion.text);
            }
            let grader = grader(&judge, opinions, dir);
            (judge, grader)
        });
        let failed = assessment
            .facts
            .validation
            .tried
            .iter()
            .filter(|requirement| requirement.counts_against_the_task());
        let model = opinions.llm().cloned().map(Grader::Model);
        Self {
            stop: id.to_owned(),
            origin: assessment.origin.clone(),
            failed_checks: failed
                .map(|requirement| requirement.kind.rule(&requirement.name))
                .collect(),
            model: opinions.llm().map(|endpoint| redactor.redact(&endpoint.model)),
            status: opinions.status.map(|settings| (settings, model)),
            judges: judges.collect(),
        }
    }

    /// The longest that all its calls can take.
    pub fn time_limit_ms(&self) -> u32 {
        let of_judges = self.judges.iter().flat_map(|(_, grader)| grader);
        let of_status = self.status.iter().flat_map(|(_, grader)| grader);
        of_judges.chain(of_status).map(Grader::timeout_ms).sum()
    }

    /// `jev` is the model that was asked, and its part in the status.
    pub async fn ask_all(&self, io: &JobIo, state: &JevState<'_>, jev: Option<(&str, JevStatus)>) {
        let (record, shorter) = state.cuts();
        let ask = async |grader: Option<&Grader>, prompt| {
            let prompt = Prompt { shorter: shorter.clone(), ..prompt };
            Some(grader?.ask(io, prompt, self.origin.model.as_deref()).await)
        };
        if let Some((settings, grader)) = &self.status {
            let (asked, jev) = jev.map(|(model, status)| (model.to_owned(), status)).unzip();
            let label = StatusLabel {
                stop: self.stop.clone(),
                setup: Setup { jev: asked, judge: self.model.clone(), wording: status::wording() },
                threshold: settings.threshold.0,
                shadow: settings.shadow,
                failed_checks: self.failed_checks.clone(),
                jev,
                ..StatusLabel::default()
            };
            let grader = grader.as_ref().filter(|_| settings.shadow || !label.takes_shortcut());
            let reply = ask(grader, status::prompt(record.clone())).await;
            self.log_status(io, label, reply, settings.action);
        }
        for (judge, grader) in &self.judges {
            let reply = ask(grader.as_ref(), rubric::prompt(&judge.rubric, record.clone())).await;
            self.log_result(io, judge, reply);
        }
    }

    fn log_status(
        &self,
        io: &JobIo,
        label: StatusLabel,
        reply: Option<JudgeReply>,
        action: Advice,
    ) {
        let (judge, error) = reply.map(status::of_judge).unzip();
        error.flatten().inspect(|error| self.fail(io, "status", error));
        if judge.is_none() && label.jev.is_none() {
            return;
        }
        let label = StatusLabel { judge, ..label }.settled();
        // The person has heard of a failed check already, at the stop.
        if label.status == Status::Incomplete
            && self.failed_checks.is_empty()
            && action == Advice::Warn
        {
            let reason = label.judge.as_ref().map_or("", |judge| &judge.reason);
            let text = format!("The work is incomplete. {reason}");
            io.defer(&DeferredMessage::opinion("status", &text));
        }
        io.log(Body::Status(Box::new(label)));
    }

    fn log_result(&self, io: &JobIo, judge: &Judge, reply: Option<JudgeReply>) {
        let (table, rubric) = (format!("judges.{}", judge.name), &judge.rubric);
        let (marks, usage) = match reply {
            Some(JudgeReply { verdict, usage, record }) => {
                (verdict.and_then(|json| rubric::read(rubric, &json, &record)), usage)
            }
            None => (Err(Fault::NoEndpoint.because("there is no [llm] to ask")), Usage::default()),
        };
        let error = marks.as_ref().err().inspect(|error| self.fail(io, &table, error));
        let said = marks.as_ref().map(|marks| rubric::grade(rubric, marks)).unwrap_or_default();
        let judged = JudgeResult {
            stop: self.stop.clone(),
            judge: judge.name.clone(),
            result: if self.failed_checks.is_empty() { said } else { JudgeGrade::Failed },
            said,
            failed_checks: self.failed_checks.clone(),
            score: marks.as_ref().ok().and_then(|marks| rubric::score(rubric, marks)),
            threshold: rubric.threshold,
            error: error.map(|error| error.fault.name().to_owned()),
            marks: marks.unwrap_or_default(),
            usage,
        };
        if said == JudgeGrade::Failed && judge.action == Advice::Warn {
            io.defer(&DeferredMessage::opinion(&table, &warning(&judged)));
        }
        io.log(Body::JudgeResult(Box::new(judged)));
    }

    fn fail(&self, io: &JobIo, table: &str, error: &Error) {
        let error = Error { detail: format!("{table}: {error}"), fault: error.fault };
        io.log(error.row(&self.origin, Some(&self.stop), FailureSource::Judge));
    }
}

fn grader(judge: &Judge, settings: &Opinions, dir: &str) -> Option<Grader> {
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
fn warning(judged: &JudgeResult) -> String {
    let lowest = judged.marks.iter().min_by_key(|mark| mark.score.unwrap_or(u8::MAX));
    let mut warning = format!("Failed. {}", lowest.map_or("", |mark| &mark.reason));
    if judged.usage.self_graded == Some(true) {
        warning += " (Self-graded.)";
    }
    if judged.quotes().any(|quote| quote.found_in.is_none()) {
        warning += " (It quotes words that are not in the record.)";
    }
    warning
}
