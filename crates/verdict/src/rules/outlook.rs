//! What the rules make of facts that leave earlier tasks out.

use turnproof_base::CheckKind;

use super::bearing::{self, Bearing};
use super::{ALL, Ruling, partial_check};
use crate::facts::Facts;

#[derive(Clone, Copy, PartialEq)]
pub enum Outlook {
    /// No rule objects, and nothing earlier would give one cause to.
    Clear,
    /// No rule objects, but an earlier failure may still stand.
    ClearSoFar,
    /// A rule objects, or is held back from it.
    Disputed,
}

pub fn outlook(facts: &Facts) -> Outlook {
    let mut rulings = ALL.iter().flat_map(|rule| (rule.check)(facts));
    if rulings.any(|ruling| !matches!(ruling, Ruling::Noted { .. })) {
        Outlook::Disputed
    } else if bearing::all(facts).all(|it| supersedes_earlier_runs(&it)) {
        Outlook::Clear
    } else {
        Outlook::ClearSoFar
    }
}

/// A claim about checks in general takes in kinds that no run in view need have covered.
fn supersedes_earlier_runs(it: &Bearing<'_>) -> bool {
    it.claim.kind != CheckKind::Check
        && !it.runs.is_empty()
        && !partial_check::may_find_an_earlier_failure(it)
}
