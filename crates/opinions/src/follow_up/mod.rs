//! The work that goes on in the background once a verdict has been delivered.

mod calls;
mod panel;
mod step;
mod stop;

pub use self::calls::CallLimit;

use serde::{Deserialize, Serialize};
use turnproof_base::id;
use turnproof_base::redact::{Pattern, Redactor};

use crate::jev::{self, JevSettings, Service};
use crate::job::BackgroundJob;

/// The time that is allowed for the host's own part: git, starting commands and writing the log.
const HOST_MS: u32 = 90_000;

/// A plan of background work. It holds no key, and can be handed to another process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FollowUp {
    seed: String,
    /// The policy's patterns, for text that arrives later, such as git's list of files.
    secret_patterns: Vec<Pattern>,
    work: Work,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Work {
    Stop(Box<stop::AfterStop>),
    Step(Box<step::AfterStep>),
}

/// What the host knows at a stop or a step.
#[derive(Clone, Default)]
pub struct HostContext {
    pub seed: String,
    pub cwd: Option<String>,
    /// Set when there is a key for Jev.
    pub jev: Option<JevSettings>,
    pub redactor: Redactor,
}

impl HostContext {
    fn service(&self) -> Option<Service> {
        Some(Service::new(self.jev.as_ref()?).redacted(&self.redactor))
    }
}

impl FollowUp {
    /// It takes a seed of its own, so that its rows and the verdict's have different ids.
    fn new(seed: &str, redactor: &Redactor, work: Work) -> Self {
        let secret_patterns = redactor.patterns().to_vec();
        Self { seed: id::digest(&[seed, "follow-up"]), secret_patterns, work }
    }

    /// How long a host should allow for it.
    pub fn time_limit_ms(&self) -> u32 {
        let judges = match &self.work {
            Work::Stop(work) => work.panel.time_limit_ms(),
            Work::Step(work) => work.judge.as_ref().map_or(0, |judge| judge.timeout_ms),
        };
        HOST_MS + jev::DEADLINE_MS + judges
    }

    pub fn start(self) -> BackgroundJob {
        let redactor = Redactor::default().with_patterns(&self.secret_patterns);
        BackgroundJob::new(&self.seed, redactor, async move |io| match self.work {
            Work::Stop(work) => work.run(io).await,
            Work::Step(work) => work.run(io).await,
        })
    }
}
