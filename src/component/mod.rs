//! The exports of `wit/turnproof.wit`. Nothing is decided here.

mod convert;
mod git;

#[allow(unsafe_code, reason = "the generated bindings implement the canonical ABI")]
mod bindings {
    wit_bindgen::generate!({ path: "wit", world: "turnproof" });

    use super::Component;
    export!(Component);
}

use std::cell::RefCell;

use bindings::exports::turnproof::supervisor::{io, supervisor as wit};
use turnproof_base::host::{Answer, Answers, GitQuery, Need};
use turnproof_log::{FailureSource, Row};
use turnproof_opinions::{Advance, BackgroundJob};
use turnproof_transcript::Record;
use turnproof_verdict::policy::{Mode, Policy};

use crate::health;
use crate::session::{Session, assess, key, watch};
use crate::stop::{Progress, Stop};

struct Component;

impl wit::Guest for Component {
    type Session = SessionResource;
    type FollowUp = FollowUpResource;

    fn watches(stop: wit::Stop) -> bool {
        convert::stop(stop, None).1.watches()
    }

    fn failure(harness: wit::Harness, stop: wit::Stop, error: String, message: String) -> wit::Row {
        let (stop, _) = convert::stop(stop, None);
        let mut record = Record::default();
        record.harness = Some(harness.into());
        let body = stop.failure(&record, FailureSource::Host, &error, &message);
        Row::new(&stop.seed, 0, stop.now, body, &stop.redactor()).into()
    }

    fn health(stop: wit::Stop, recent_log: Vec<u8>) -> String {
        let (stop, policy) = convert::stop(stop, None);
        health::summary(&stop, &policy, &recent_log)
    }
}

struct SessionResource {
    session: RefCell<Session>,
    open: RefCell<Option<OpenStop>>,
}

/// [`assess`] or [`watch`].
type Decide = fn(&Record, &Stop, &Policy, &Answers) -> Progress;

/// A stop or a step that is waiting for the host.
struct OpenStop {
    decide: Decide,
    stop: Stop,
    policy: Policy,
    answers: Answers<'static>,
    asked: Vec<Need>,
    /// Questions to git whose parts are among `asked`.
    git_queries: Vec<GitQuery>,
}

impl wit::GuestSession for SessionResource {
    fn new(harness: Option<wit::Harness>) -> Self {
        Self { session: Session::new(harness.map(Into::into)).into(), open: None.into() }
    }

    fn feed(&self, chunk: Vec<u8>) -> Result<(), String> {
        self.session.borrow_mut().feed(&chunk).map_err(|error| error.to_string())
    }

    fn stop(&self, stop: wit::Stop) -> Result<wit::Progress, String> {
        self.begin(assess, stop)
    }

    fn watch(&self, stop: wit::Stop) -> Result<wit::Progress, String> {
        self.begin(watch, stop)
    }

    fn key(&self) -> Option<String> {
        let (open, mut session) = (self.open.borrow(), self.session.borrow_mut());
        Some(key(session.record().ok()?, &open.as_ref()?.stop))
    }

    fn is_shadow(&self) -> bool {
        self.open.borrow().as_ref().is_some_and(|open| open.policy.settings.mode == Mode::Shadow)
    }

    fn resume(&self, answers: Vec<io::Answer>) -> Result<wit::Progress, String> {
        let mut open = self.open.take().ok_or("no stop is waiting for answers")?;
        if answers.len() != open.asked.len() {
            return Err(format!("{} needs got {} answers", open.asked.len(), answers.len()));
        }
        for (need, answer) in open.asked.drain(..).zip(answers) {
            open.answers.insert(need, answer.into());
        }
        self.proceed(open)
    }
}

impl SessionResource {
    fn begin(&self, decide: Decide, stop: wit::Stop) -> Result<wit::Progress, String> {
        let mut session = self.session.borrow_mut();
        let start = session.record().map_err(|error| error.to_string())?.root.clone();
        drop(session);
        let (stop, policy) = convert::stop(stop, start.as_deref());
        self.open.take();
        let (answers, asked, git_queries) = Default::default();
        self.proceed(OpenStop { decide, stop, policy, answers, asked, git_queries })
    }

    fn proceed(&self, mut open: OpenStop) -> Result<wit::Progress, String> {
        let mut session = self.session.borrow_mut();
        let record = session.record().map_err(|error| error.to_string())?;
        loop {
            // Judging is the costly part, so it waits until git has said everything.
            for query in std::mem::take(&mut open.git_queries) {
                match git::answer(&query, &open.answers) {
                    Ok(answer) => open.answers.insert(Need::Git(query), answer),
                    Err(needs) => {
                        open.asked.extend(needs);
                        open.git_queries.push(query);
                    }
                }
            }
            if !open.asked.is_empty() {
                let needs = open.asked.iter().cloned().map(Into::into).collect();
                self.open.replace(Some(open));
                return Ok(wit::Progress::Needs(needs));
            }
            match (open.decide)(record, &open.stop, &open.policy, &open.answers) {
                Progress::Done(verdict) => return Ok(wit::Progress::Done((*verdict).into())),
                Progress::Needs(needs) => needs.into_iter().for_each(|need| match need {
                    Need::Git(query) => open.git_queries.push(query),
                    need => open.asked.push(need),
                }),
            }
        }
    }
}

struct FollowUpResource {
    job: RefCell<BackgroundJob>,
    git: RefCell<Option<OpenGitQuery>>,
}

/// A follow-up's question to git, of which the host is doing one part.
struct OpenGitQuery {
    query: GitQuery,
    answers: Answers<'static>,
    asked: Need,
}

impl FollowUpResource {
    fn new(job: BackgroundJob) -> Self {
        Self { job: job.into(), git: None.into() }
    }
}

impl wit::GuestFollowUp for FollowUpResource {
    fn advance(&self, now: i64, answer: Option<io::Answer>) -> wit::Step {
        let (mut job, answer) = (self.job.borrow_mut(), answer.map(Answer::from));
        let (mut step, mut answers) = match self.git.take() {
            Some(OpenGitQuery { query, mut answers, asked }) => {
                answers.insert(asked, answer.unwrap_or(Answer::Declined));
                (
                    Advance { rows: Vec::new(), mail: Vec::new(), need: Some(Need::Git(query)) },
                    answers,
                )
            }
            None => (job.advance(now, answer), Answers::default()),
        };
        while let Some(Need::Git(query)) = step.need.clone() {
            step.need = match git::answer(&query, &answers) {
                Ok(answer) => {
                    let next = job.advance(now, Some(answer));
                    step.rows.extend(next.rows);
                    step.mail.extend(next.mail);
                    next.need
                }
                Err(mut needs) => {
                    let (asked, answers) = (needs.swap_remove(0), std::mem::take(&mut answers));
                    self.git.replace(Some(OpenGitQuery { query, answers, asked: asked.clone() }));
                    Some(asked)
                }
            };
        }
        step.into()
    }
}
