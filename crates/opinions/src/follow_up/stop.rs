//! Asks Jev about a stop, and then the panel.

use serde::{Deserialize, Serialize};
use turnproof_base::host::{Answer, Git, GitQuery, Need};
use turnproof_base::redact::Redactor;
use turnproof_log::{Assessment, Body, FailureSource, JevStatus, ModelAnswers};
use turnproof_verdict::policy::settings::Real;
use turnproof_verdict::policy::{Advisory, Endpoint, Opinions, PlainItem, Policy, StatusSettings};
use turnproof_verdict::{Facts, RuleAction};

use super::panel::Panel;
use super::{CallLimit, FollowUp, HostContext, Work};
use crate::deferred::DeferredMessage;
use crate::jev::{Question, Questions, Service};
use crate::job::JobIo;
use crate::judge::{self, status};
use crate::state::JevState;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AfterStop {
    jev: Option<(Service, Questions)>,
    /// Where git is asked about the whole working tree.
    repository: Option<String>,
    advisory: Advisory,
    facts: Facts,
    pub panel: Panel,
}

impl FollowUp {
    /// The work that the stop whose row is `id` calls for, if any.
    pub fn plan(
        host: &HostContext,
        policy: &Policy,
        id: &str,
        assessment: &Assessment,
        calls: &mut CallLimit,
    ) -> Option<Self> {
        let (Assessment { facts, origin, task, .. }, opinions) = (assessment, policy.opinions());
        // A turn with no tool call is worth asking about only for its status: the agent may have
        // given up, asked a question or refused.
        let concerns_jev = facts.task.tool_calls > 0 || opinions.status.is_some();
        let jev = host.service().filter(|_| policy.may_ask_jev(origin.harness) && concerns_jev);
        let is_wanted =
            (jev.is_some() || opinions.asks_a_judge()) && !judge::is_case(&facts.request.text);
        if !is_wanted || !calls.admit(task, JevState::new(facts).digest()) {
            return None;
        }
        let repository = host.cwd.clone().or_else(|| origin.project.clone());
        let dir = policy.root(repository.as_deref().unwrap_or("."));
        let work = AfterStop {
            jev: jev.map(|jev| (jev, questions(&opinions, policy.plain_items(), &host.redactor))),
            panel: Panel::new(&opinions, id, assessment, dir, &host.redactor),
            repository,
            advisory: policy.advisory(),
            facts: facts.clone(),
        };
        Some(Self::new(&host.seed, &host.redactor, Work::Stop(Box::new(work))))
    }

    /// Asks both models about the status of a stop that is not live, as shadow mode would.
    pub fn trial(
        service: Option<Service>,
        endpoint: Option<Endpoint>,
        threshold: f64,
        assessment: &Assessment,
        seed: &str,
    ) -> Self {
        let status =
            Some(StatusSettings { threshold: Real(threshold), ..StatusSettings::default() });
        let opinions = Opinions { status, endpoint, ..Opinions::default() }.in_shadow();
        let work = AfterStop {
            jev: service.map(|jev| (jev, questions(&opinions, &[], &Redactor::default()))),
            panel: Panel::new(&opinions, "", assessment, ".", &Redactor::default()),
            repository: None,
            advisory: Advisory::default(),
            facts: assessment.facts.clone(),
        };
        Self::new(seed, &Redactor::default(), Work::Stop(Box::new(work)))
    }
}

impl AfterStop {
    pub async fn run(&self, io: &JobIo) {
        let jev = match &self.jev {
            Some((service, questions)) => {
                Some((&*service.model, self.ask(io, service, questions).await))
            }
            None => None,
        };
        self.panel.ask_all(io, &JevState::new(&self.facts), jev).await;
    }

    async fn ask(&self, io: &JobIo, service: &Service, questions: &Questions) -> JevStatus {
        let (mut state, mut late_git) = (JevState::new(&self.facts), Git::NotAsked);
        if let Some(dir) = self.repository.clone()
            && let Answer::Git(git) =
                io.need(Need::Git(GitQuery { dir, paths: None, history: None })).await
        {
            late_git = state.add_late_git(git, &io.redactor);
        }
        let (began, (full, shorter), stop) = (io.now(), state.cuts(), self.panel.stop.clone());
        let result = service.ask(io, &full, shorter, questions).await;
        let status = status::of_jev(result.as_ref(), io.since(began));
        io.log(match result {
            Ok(answers) => {
                let names = answers.answers.keys();
                let yes = names.filter_map(|name| Some((name.clone(), answers.yes(name)?)));
                let findings = self.advisory.advise(&self.facts, &yes.collect());
                for finding in findings.iter().filter(|finding| finding.action == RuleAction::Warn)
                {
                    io.defer(&DeferredMessage::opinion(&finding.rule, &finding.evidence));
                }
                Body::Answers(ModelAnswers { stop, late_git, findings, ..answers })
            }
            Err(error) => error.row(&self.panel.origin, Some(&stop), FailureSource::Jev),
        });
        status
    }
}

/// The standard seven, two for the status, and one for each checklist item in plain words.
fn questions(opinions: &Opinions, items: &[PlainItem], redactor: &Redactor) -> Questions {
    let mut questions = Questions::standard();
    questions.0.extend(opinions.status.iter().flat_map(|_| status::questions()));
    let lead = "Judging by `request`, `claim`, `commands` and `edits`, is this statement true?";
    for item in items {
        let wording = format!("{lead} {}", redactor.redact(&item.statement));
        questions.0.push(Question::yes_or_no(format!("checklist_{}", item.name), wording));
    }
    questions
}
