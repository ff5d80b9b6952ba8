//! Decides a logged stop again, under any policy.

use turnproof_log::Assessment;
use turnproof_verdict::policy::Policy;
use turnproof_verdict::{Decision, Facts, RequirementResult, TaskState};

/// What a policy makes of a logged stop.
#[derive(Clone, Debug, PartialEq)]
pub struct Replayed {
    pub decision: Decision,
    /// True when a check or file item applied that was not tried at the time.
    pub untried: bool,
}

/// `None` when this policy gathers facts in another way, so that the logged ones will not do.
pub fn replay(policy: &Policy, logged: &Assessment) -> Option<Replayed> {
    policy.gathers_like(&logged.policy).then(|| replay_on(policy, logged, &logged.facts))
}

/// Replays on facts that were gathered again from the transcript. What only the moment of the
/// stop could show is still taken from the log.
pub fn replay_on(policy: &Policy, logged: &Assessment, gathered: &Facts) -> Replayed {
    let then = &logged.facts;
    let TaskState { background, steers, house_steers, .. } = then.task;
    let mut facts = Facts {
        task: TaskState { background, steers, house_steers, ..gathered.task.clone() },
        git: then.git.clone(),
        validation: then.validation.clone(),
        ..gathered.clone()
    };
    if policy.hash != logged.policy {
        let root = policy.root(logged.origin.project.as_deref().unwrap_or_default());
        policy.validate_again(&mut facts, root);
    }
    facts.enter_own_runs();
    let mut unknown = facts
        .validation
        .tried
        .iter()
        .filter(|requirement| requirement.result == RequirementResult::Unknown);
    let untried = unknown.any(|requirement| !then.validation.tried.contains(requirement));
    Replayed { decision: policy.decide(&facts), untried }
}
