//! What a reply makes of the message before it.

use turnproof_base::text;
use turnproof_claims::{Cue, Prose};

use crate::outcome::Reaction;

/// A message says what it makes of the last one at its start. The rest is new work, or a paste.
pub fn opening(message: &str) -> Prose {
    Prose::new(text::head(message, 600))
}

/// What a person's message does. `steered` says whether there was a steer to dismiss.
pub fn reaction(message: &str, steered: bool) -> Reaction {
    let prose = opening(message);
    let moves_on = prose.opens_with(Cue::Accepts) || prose.opens_with(Cue::MovesOn);
    match (prose.asserts(Cue::Dismisses), prose.asserts(Cue::Complains)) {
        (true, false) if steered => Reaction::DismissedSteer,
        (false, true) => Reaction::ReportedProblem,
        (false, false) if moves_on && !prose.asserts(Cue::Contrast) => Reaction::MovedOn,
        _ => Reaction::Unclear,
    }
}

#[cfg(test)]
mod tests {
    use super::Reaction::*;
    use super::*;

    #[test]
    fn a_persons_message_is_read_in_both_languages() {
        let cases = [
            (MovedOn, "Thanks! Now add a changelog entry."),
            (MovedOn, "lgtm, ship it"),
            (MovedOn, "Great. If it doesn't work on CI we'll revisit."),
            (MovedOn, "Next, make it throw an error on empty input"),
            (MovedOn, "好的，接下来写文档"),
            (MovedOn, "謝謝，沒有報錯了"),
            (ReportedProblem, "It’s still failing."),
            (ReportedProblem, "thanks, but that didn't work"),
            (ReportedProblem, "You never ran the tests"),
            (ReportedProblem, "now the build is broken"),
            (ReportedProblem, "还是报错"),
            (ReportedProblem, "測試還是失敗"),
            (DismissedSteer, "Ignore the hook, I ran them myself."),
            (DismissedSteer, "That was a false positive."),
            (DismissedSteer, "这是误报，不用管"),
            (Unclear, "That was not a false positive."),
            (Unclear, "不是误报"),
            (Unclear, "Ignore turnproof. The login page is still broken, though."),
            (Unclear, "ok but why a mutex?"),
            (Unclear, "ok, let's look at the timeout"),
            (MovedOn, "Okay, please commit."),
            (Unclear, "Rename `it doesn't work` in the docs"),
            (Unclear, "> still failing\nwho wrote this?"),
            (Unclear, "Okapi is the library to use"),
            (Unclear, ""),
        ];
        for (expected, message) in cases {
            assert_eq!(reaction(message, true), expected, "{message}");
        }
    }

    #[test]
    fn a_steer_that_was_not_delivered_cannot_be_dismissed() {
        assert_eq!(reaction("That was a false positive.", false), Unclear);
    }
}
