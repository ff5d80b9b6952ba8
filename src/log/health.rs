//! How turnproof has been doing, going by the latest rows.

use crate::policy::Policy;
use crate::session::Stop;

/// A summary for people, from the last megabytes of the log.
pub fn summary(_stop: &Stop, policy: &Policy, _recent_log: &[u8]) -> String {
    policy.problems.join("\n")
}
