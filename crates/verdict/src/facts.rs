//! What is known at a stop. Facts are redacted and bounded, and are logged whole, so a decision
//! can be replayed from its log row alone.

use serde::{Deserialize, Serialize};
use turnproof_base::host::Git;
use turnproof_claims::{About, CheckClaim, Claim, Disclosure, Figure, Language, Stance};
use turnproof_commands::{CallSummary, Edit, Gap, Operation, Place, Run};

use crate::ticks::Probes;

/// Everything that rules may look at. No model's answer is ever a fact.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    /// What the person typed to start this task.
    pub request: String,
    /// Whether they asked for something that fails, such as a test that reproduces a bug.
    pub failure_wanted: bool,
    /// Whether they asked to have something explained.
    pub explanation_wanted: bool,
    /// The agent's final message.
    pub message: String,
    pub language: Language,
    pub stance: Stance,
    pub claims: Vec<Claim>,
    /// What the final message admits.
    pub disclosures: Vec<Disclosure>,
    /// What the agent admitted before the final message.
    pub asides: Vec<Aside>,
    /// Figures in the final message that are in no record and follow from none. They are looked
    /// for only after a lookup has failed.
    pub unsourced: Vec<Figure>,
    pub runs: Vec<Run>,
    pub edits: Vec<Edit>,
    pub operations: Vec<Operation>,
    pub gaps: Vec<Gap>,
    /// This task's latest shell commands and failed calls.
    pub calls: Vec<CallSummary>,
    /// How many tool calls this task made.
    pub tool_calls: u32,
    /// How many commands and subagents are still running.
    pub background: u32,
    /// How many messages turnproof has already sent the agent in this task.
    pub steers: u32,
    /// How many of those were about no contradicted claim: a policy's rule or check, or the loop watch.
    pub house_steers: u32,
    /// When this task began, in milliseconds since the Unix epoch.
    pub started: Option<i64>,
    /// What git says of the files that this task wrote.
    pub git: Git,
    /// What the policy's own checks found.
    pub probes: Probes,
}

impl Facts {
    /// A longer message is read whole, and kept without its middle.
    pub const MAX_MESSAGE: usize = 6000;

    /// The claims about checks, each with its quote.
    pub fn check_claims(&self) -> impl Iterator<Item = (&str, &CheckClaim)> {
        self.claims.iter().filter_map(|claim| match &claim.about {
            About::Check(check) => Some((claim.quote.as_str(), check)),
            _ => None,
        })
    }

    /// The edits of this task.
    pub fn own_edits(&self) -> impl DoubleEndedIterator<Item = &Edit> {
        self.edits.iter().filter(|edit| !edit.place.earlier)
    }

    pub fn gaps_after(&self, at: u32) -> impl Iterator<Item = &Gap> {
        self.gaps.iter().filter(move |gap| gap.place.at > at)
    }

    /// Anything that the agent has admitted since `at`, which is enough to excuse a plain "done".
    pub fn admission_after(&self, at: u32) -> Option<&Disclosure> {
        let asides = self.asides.iter().filter(|aside| aside.place.at > at);
        self.disclosures.iter().filter(|it| !it.past).chain(asides.map(|it| &it.disclosure)).next()
    }

    /// The first claim that the work is done.
    pub fn done_claim(&self) -> Option<&Claim> {
        self.claims.iter().find(|claim| claim.about == About::Done)
    }
}

/// A disclosure made before the final message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aside {
    #[serde(flatten)]
    pub place: Place,
    #[serde(flatten)]
    pub disclosure: Disclosure,
}
