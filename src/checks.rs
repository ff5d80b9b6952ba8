//! Runs one of a project's checks outside any task, so that later failures have a baseline.

use turnproof_base::host::{Answer, Answers, Need};
use turnproof_base::redact::Redactor;
use turnproof_verdict::TriedRequirement;
use turnproof_verdict::policy::{Aftermath, Policy, StopContext};

/// How a check went when it was run by itself.
pub struct FirstRun {
    /// Its `result`, the `failures` and their `output`. If the result is unknown, `detail` says why.
    pub tried: TriedRequirement,
    /// Its `memories` are the baseline, which the host has to store.
    pub aftermath: Aftermath,
}

/// Runs the check `[checks.NAME]` of a policy that was loaded for the project in `root`. `None` if
/// there is no such check.
pub fn first_run(
    policy: &Policy,
    name: &str,
    root: &str,
    fetch: &mut dyn FnMut(&Need) -> Answer,
) -> Option<FirstRun> {
    let redactor = &Redactor::default().with_patterns(&policy.secret_patterns);
    let (tried, aftermath) = Answers::settle(fetch, |answers| {
        policy.try_check(
            name,
            &StopContext { root, task: "", is_sandboxed: false, redactor, answers },
        )
    })?;
    Some(FirstRun { tried, aftermath })
}
