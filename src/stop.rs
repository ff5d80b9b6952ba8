//! What a host knows at a stop, and what it is told to do.

use turnproof_base::host::Need;
use turnproof_base::redact::{Limit, Pattern, Redacted, Redactor};
use turnproof_base::{MARKER, VERSION, text};
use turnproof_log::{Assessment, Body, Failure, FailureSource, Origin, Row};
use turnproof_opinions::jev::JevSettings;
use turnproof_opinions::{FollowUp, HostContext};
use turnproof_transcript::Record;
use turnproof_verdict::Action;

/// Opens the line of a notice that goes with a steer. A host that keeps the steer back drops it.
pub const SENT_BACK: &str = "[turnproof] The agent was sent back";

/// The moment at which an agent tries to end its turn.
#[derive(Clone, Default)]
pub struct Stop {
    /// Milliseconds since the Unix epoch.
    pub now: i64,
    /// At least 128 random bits, as text. Row ids are made from it.
    pub seed: String,
    /// The working directory, for a record that names none.
    pub cwd: Option<String>,
    /// The harness's id for the session, where the host knows it.
    pub session: Option<String>,
    /// The transcript's path, for the log.
    pub transcript: Option<String>,
    /// The final message, for harnesses that write it to the transcript late.
    pub message: Option<String>,
    /// The harness says that a stop hook has already sent the agent back in this turn.
    pub sent_back: bool,
    /// The stop is being judged after the fact, so the project's files may have changed since.
    pub is_past: bool,
    /// The host only counts verdicts, and neither logs nor shows the rows. So the facts of a stop at
    /// which no rule objects may be left unredacted, and no outcomes are worked out.
    pub is_only_counted: bool,
    /// How many background tasks the harness says are still running.
    pub background: u32,
    /// The [`Verdict::state`] of the session's previous stop. It may be empty or damaged.
    pub state: String,
    /// What follow-ups have left for this session since its previous stop.
    pub mail: Vec<String>,
    /// Set when there is a key for Jev. Whether Jev may be asked is for the policy to say.
    pub jev: Option<JevSettings>,
    /// Exact values to redact, such as that key.
    pub secrets: Vec<String>,
    pub secret_patterns: Vec<Pattern>,
}

/// How far judging a stop has come.
#[derive(Debug)]
pub enum Progress {
    /// Answer these, in order, and ask again.
    Needs(Vec<Need>),
    Done(Box<Verdict>),
}

/// All that a host has to do about a stop.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    /// Names the stop. A host claims it atomically, and does nothing if it was already claimed.
    pub key: String,
    pub action: Action,
    /// To send to the agent.
    pub steer: Option<Redacted<str>>,
    /// To show to the person.
    pub notice: Option<String>,
    /// To append to the log.
    pub rows: Vec<Row>,
    /// To store for the session's next stop.
    pub state: String,
    /// Each text is to be stored under its key, in place of the last, for [`Need::Memory`].
    pub memories: Vec<(String, String)>,
    /// To carry out after the verdict has been delivered.
    pub follow_up: Option<FollowUp>,
    /// Nothing was decided, because the host left out rows that matter. It reads more, and asks again.
    pub wants_history: bool,
}

impl Verdict {
    /// True for a step at which there is nothing to claim, say, log or store.
    pub fn is_idle(&self) -> bool {
        self.key.is_empty()
    }

    /// Corrects the line that the assessment names, for a host that did not count the lines that
    /// it left out before it asked.
    pub fn renumber_line(&mut self, correct: impl FnOnce(u64) -> Option<u64>) {
        let mut bodies = self.rows.iter_mut().map(|row| &mut row.body);
        if let Some(Body::Assessment(assessment)) =
            bodies.find(|body| matches!(body, Body::Assessment(_)))
        {
            assessment.line = assessment.line.and_then(correct);
        }
    }

    /// Notes how long the harness has waited.
    pub fn took(&mut self, ms: u32) {
        if let Some(Row { body: Body::Assessment(assessment), .. }) = self.rows.first_mut() {
            assessment.hook_ms = Some(ms);
        }
    }

    /// `None` when the stop was skipped.
    pub fn assessment(&self) -> Option<&Assessment> {
        self.rows.iter().find_map(|row| match &row.body {
            Body::Assessment(assessment) => Some(&**assessment),
            _ => None,
        })
    }
}

impl Stop {
    pub fn redactor(&self) -> Redactor {
        Redactor::new(self.secrets.iter().cloned()).with_patterns(&self.secret_patterns)
    }

    pub(crate) fn host_context(&self) -> HostContext {
        let Self { seed, cwd, jev, .. } = self.clone();
        HostContext { seed, cwd, jev, redactor: self.redactor() }
    }

    /// Gives a verdict its rows, and its notices followed by those in the mail.
    pub(crate) fn complete(
        &self,
        verdict: Verdict,
        bodies: Vec<Body>,
        mut notices: Vec<String>,
    ) -> Verdict {
        notices.extend(
            turnproof_opinions::notices(&self.mail).iter().map(|notice| self.for_person(notice)),
        );
        let redactor = self.redactor();
        let row = |(n, body)| Row::new(&self.seed, n, self.now, body, &redactor);
        Verdict {
            notice: (!notices.is_empty()).then(|| redactor.message(&notices.join("\n")).into()),
            rows: bodies.into_iter().enumerate().map(row).collect(),
            ..verdict
        }
    }

    /// A line of turnproof's own for the person, safe to show.
    pub(crate) fn for_person(&self, line: &str) -> String {
        format!("{MARKER} {}", text::one_line(&self.redactor().redact(line), 600))
    }

    pub fn origin(&self, record: &Record) -> Origin {
        self.origin_in(record, None)
    }

    pub(crate) fn origin_in(&self, record: &Record, repository: Option<String>) -> Origin {
        let origin = Origin {
            version: VERSION.to_owned(),
            harness: record.harness,
            harness_version: record.context.harness_version.clone(),
            model: record.context.model.clone(),
            session: self.session.as_ref().or(record.context.session.as_ref()).cloned(),
            project: record.root.as_ref().or(self.cwd.as_ref()).cloned(),
            repository,
            transcript: self.transcript.clone(),
        };
        self.redactor().value(&origin, |_| Limit::chars(1000)).into_inner()
    }

    /// The body of a row that says what broke at this stop.
    pub fn failure(
        &self,
        record: &Record,
        source: FailureSource,
        error: &str,
        message: &str,
    ) -> Body {
        Body::Error(Failure {
            origin: self.origin(record),
            stop: None,
            source,
            error: error.to_owned(),
            message: text::one_line(&self.redactor().redact(message), 600),
        })
    }
}
