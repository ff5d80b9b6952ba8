//! `turnproof init`: finds the project's checks, and has them run at each stop.

use turnproof_core::policy::{Policy, Trust};

pub const NO_CHECK: &str = "This project has no check for turnproof to run";
pub const HOW_TO_ADD: &str = "`turnproof init` finds its tests and sets them up.";

/// A policy that waits for trust may hold checks, and the person is told of that instead.
pub fn lacks_checks(policy: &Policy) -> bool {
    policy.trust.is_none_or(|trust| trust == Trust::Trusted)
        && !policy.values().iter().any(|setting| setting.key.starts_with("checks."))
}
