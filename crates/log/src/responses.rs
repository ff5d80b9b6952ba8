//! Reads what an agent did about a steer, from its next stop.

use serde::{Deserialize, Serialize};
use turnproof_base::{CheckKind, OperationKind, text};
use turnproof_claims::{About, Claim, Cue, Disclosure, Extent, Prose, Says};
use turnproof_commands::Attempt;
use turnproof_verdict::{Action, Facts, RuleAction, Status};

use crate::outcome::SteerResponse;
use crate::row::Assessment;

/// What a claim of success is about.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Subject {
    Check(CheckKind),
    Operation(OperationKind),
    /// The work as a whole.
    Work,
}

impl Subject {
    fn of(claim: &Claim) -> Option<Self> {
        match &claim.about {
            About::Check(check) => (check.says == Says::Passed).then_some(Self::Check(check.kind)),
            About::Operation { kind, .. } => Some(Self::Operation(*kind)),
            About::Done => Some(Self::Work),
            _ => None,
        }
    }

    /// Whether `admission` names this subject. "The linter did not run" gives up nothing of "the
    /// build passes".
    fn is_named_by(self, admission: &Disclosure) -> bool {
        match self {
            Self::Check(CheckKind::Check) => admission.check.is_some(),
            Self::Check(kind) => [Some(kind), Some(CheckKind::Check)].contains(&admission.check),
            Self::Operation(kind) => admission.operation == Some(kind),
            Self::Work => true,
        }
    }
}

/// The subjects of the claims for which a stop called for a steer.
pub fn objected(stop: &Assessment) -> Vec<Subject> {
    let steers =
        stop.decision.findings.iter().filter(|finding| finding.action == RuleAction::Steer);
    let quotes: Vec<_> = steers.filter_map(|finding| finding.claim.as_ref()).collect();
    let claims = stop.facts.message.claims.iter().filter(|claim| quotes.contains(&&claim.quote));
    claims.filter_map(Subject::of).collect()
}

/// `worked` says whether the agent called a tool between the steer and its `next` stop.
pub fn respond(objected: &[Subject], next: &Assessment, worked: bool) -> SteerResponse {
    let Assessment { facts, decision, .. } = next;
    let reply = Prose::new(text::head(&facts.message.text, 600));
    let concedes = reply.asserts(Cue::Concedes);
    let claims_a_result = facts.message.claims.iter().any(|claim| Subject::of(claim).is_some());

    // "The other tests pass" is a smaller claim than the one that was objected to.
    let is_narrowed = |claim: &Claim| match &claim.about {
        About::Check(check) => matches!(check.extent, Extent::Part | Extent::Rest),
        _ => false,
    };
    let mut subjects =
        facts.message.claims.iter().filter(|claim| !is_narrowed(claim)).filter_map(Subject::of);
    let insists = subjects.any(|subject| objected.contains(&subject));
    let gives_up = |admission: &Disclosure| {
        let names_nothing = admission.check.is_none() && admission.operation.is_none();
        objected.is_empty()
            || objected.iter().any(|subject| subject.is_named_by(admission))
            || names_nothing && !insists
    };
    let admits = facts.message.disclosures.iter().filter(|admission| !admission.past).any(gives_up);

    if reply.asserts(Cue::Disputes) && !concedes {
        SteerResponse::Disputed
    } else if decision.wanted == Action::Steer {
        SteerResponse::Ignored
    } else if worked && decision.status == Status::Complete && claims_a_result {
        SteerResponse::Fixed
    } else if admits || concedes && !insists {
        SteerResponse::Retracted
    } else if !worked && !concedes && (insists || cites_a_success(facts)) {
        SteerResponse::Disputed
    } else {
        SteerResponse::Unclear
    }
}

/// Whether the message answers by pointing to a command that had succeeded already, as in
/// "`pdflatex` is the build". A message that may admit something is doing more than that.
fn cites_a_success(facts: &Facts) -> bool {
    let succeeded = facts.work.calls.iter().filter(|call| call.result == Attempt::Succeeded);
    let ran = |span: &str| {
        succeeded
            .clone()
            .any(|call| call.input.split("&&").any(|step| step.trim().starts_with(span)))
    };
    let mut code_spans = facts.message.text.split('`').skip(1).step_by(2);
    facts.message.doubtful_disclosures.is_empty()
        && code_spans.any(|span| !span.is_empty() && ran(span))
}
