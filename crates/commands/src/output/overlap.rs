//! Decides between reports that several tools drew from the same stretch of output.

use turnproof_base::{CheckKind, sort};

use super::Reported;
use super::format::Located;

/// Drops the failures in one stream that are no result of their own: one that a test printed while its
/// runner was running, and make's or ninja's word that the tool before it failed.
pub fn drop_repeated_failures(mut found: Vec<Located>) -> Vec<Located> {
    sort::by_key(&mut found, |located| std::cmp::Reverse(located.last));
    let has_cause =
        found.iter().any(|located| !located.is_wrapper && is_known(located) && has_failed(located));
    // Going backwards, the earliest start of the test runs that end later than the report at hand.
    let mut running_since = usize::MAX;
    found.retain(|located| {
        let is_logged = running_since < located.last && located.report.result != Reported::Passed;
        if is_logged || (located.is_wrapper && has_cause && has_failed(located)) {
            return false;
        }
        let is_summed = located.report.conclusive || located.report.result == Reported::Passed;
        if is_known(located) && located.report.kind == CheckKind::Test && is_summed {
            running_since = running_since.min(located.first);
        }
        true
    });
    found
}

/// Shapes such as "3 passed" count only where no known runner reported, and then only the last of them:
/// the ones before it may be subtotals, or something that a test logged.
pub fn drop_fallbacks(found: &mut Vec<Located>) {
    let is_test = |located: &Located| located.report.kind == CheckKind::Test;
    let has_runner = found.iter().any(|located| is_known(located) && is_test(located));
    let last = |known| {
        found.iter().filter(|located| is_known(located) == known).map(|located| located.last).max()
    };
    let kept = last(false).filter(|&line| !has_runner && Some(line) != last(true));
    found.retain(|located| is_known(located) || Some(located.last) == kept);
}

/// One package without tests does not make a run empty when another package had some.
pub fn drop_empty_packages(found: &mut Vec<Located>) {
    let is_empty = |located: &Located| located.report.result == Reported::Empty;
    if found.iter().any(|located| located.report.kind == CheckKind::Test && !is_empty(located)) {
        found.retain(|located| !is_empty(located));
    }
}

fn is_known(located: &Located) -> bool {
    located.report.tool.is_some()
}

fn has_failed(located: &Located) -> bool {
    located.report.result == Reported::Failed
}
