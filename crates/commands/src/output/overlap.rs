//! Decides between reports that several tools drew from the same stretch of output.

use turnproof_base::{CheckKind, sort};

use super::Reported;
use super::draft::Placed;

/// Drops the bad news of one stream that is not a verdict of its own: what a test printed while
/// its runner was running, and a wrapper's word that the tool before it failed.
pub fn drop_echoes(mut found: Vec<Placed>) -> Vec<Placed> {
    sort::by_key(&mut found, |placed| std::cmp::Reverse(placed.last));
    let has_cause = found.iter().any(|p| !p.is_echo && is_known(p) && has_failed(p));
    // Going backwards, the earliest start of the test runs that end later than the report at hand.
    let mut running_since = usize::MAX;
    found.retain(|placed| {
        let is_logged = running_since < placed.last && placed.report.result != Reported::Passed;
        if is_logged || placed.is_echo && has_cause && has_failed(placed) {
            return false;
        }
        let is_summed = placed.report.conclusive || placed.report.result == Reported::Passed;
        if is_known(placed) && placed.report.kind == CheckKind::Test && is_summed {
            running_since = running_since.min(placed.first);
        }
        true
    });
    found
}

/// General shapes only count where no known runner spoke, and then only the last of them:
/// the ones before it may be subtotals, or something that a test logged.
pub fn drop_fallbacks(found: &mut Vec<Placed>) {
    let is_test = |placed: &Placed| placed.report.kind == CheckKind::Test;
    let has_runner = found.iter().any(|placed| is_known(placed) && is_test(placed));
    let last_known = found.iter().filter(|p| is_known(p)).map(|placed| placed.last).max();
    let last = found.iter().filter(|p| !is_known(p)).map(|placed| placed.last).max();
    let kept = last.filter(|_| !has_runner && last != last_known);
    found.retain(|placed| is_known(placed) || Some(placed.last) == kept);
}

/// One package without tests does not make a run empty when another package had some.
pub fn drop_empty_shares(found: &mut Vec<Placed>) {
    let is_empty = |placed: &Placed| placed.report.result == Reported::Empty;
    if found.iter().any(|placed| placed.report.kind == CheckKind::Test && !is_empty(placed)) {
        found.retain(|placed| !is_empty(placed));
    }
}

fn is_known(placed: &Placed) -> bool {
    placed.report.tool.is_some()
}

fn has_failed(placed: &Placed) -> bool {
    placed.report.result == Reported::Failed
}
