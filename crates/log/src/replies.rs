//! Reads the person's reaction to a stop from their next message.

use serde::{Deserialize, Serialize};
use turnproof_base::text;
use turnproof_claims::{Cue, Prose, Stance};
use turnproof_verdict::Facts;

use crate::outcome::Reaction;

/// A reply says what it makes of the last message at its start. The rest is new work, or a paste.
const OPENING: usize = 280;
/// A question or an offer stands this near the end of a message.
const CLOSING: usize = 240;

/// How the text begins that harnesses, teammates and schedulers send in the person's place.
const NOTICES: [&str; 6] = [
    "Another Claude session sent",
    "This session is being continued",
    "Caveat: The messages",
    "/compact",
    "/clear",
    "/exit",
];

/// What a final message leaves the person to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Invites {
    #[default]
    Nothing,
    /// It reports, and then offers more or asks in passing.
    Choice,
    /// The work cannot go on without an answer.
    Answer,
}

impl Invites {
    pub fn of(facts: &Facts) -> Self {
        let closing = text::tail(&facts.message.text, CLOSING);
        match facts.message.stance {
            Stance::Asks => Self::Answer,
            _ if closing.contains(['?', '？']) || Prose::new(closing).has(Cue::Offers) => {
                Self::Choice
            }
            _ => Self::Nothing,
        }
    }
}

/// What the person typed, without the elements that an editor puts in front. `None` when all of
/// it is a machine's.
pub fn typed(message: &str) -> Option<&str> {
    let mut rest = message.trim();
    // Tools name their elements like `<ide_selection>`, and people write ones like `<div>`.
    while let Some(name) = rest.strip_prefix('<').and_then(|tag| tag.split([' ', '>']).next())
        && (name.contains(['-', '_'])
            || ["heartbeat", "notification", "automation"].contains(&name))
    {
        rest = rest.split_once(&format!("</{name}>"))?.1.trim_start();
    }
    (!rest.is_empty() && !NOTICES.iter().any(|notice| rest.starts_with(notice))).then_some(rest)
}

/// What a person's message does. `steered` says whether there was a steer to dismiss.
pub fn reaction(message: &str, invites: Invites, steered: bool) -> Reaction {
    // URLs are left out: the "failed" in `https://ci.example/failed` is no complaint.
    let words = text::head(message, OPENING).split_inclusive(char::is_whitespace);
    let prose = Prose::new(&words.filter(|word| !word.contains("://")).collect::<String>());
    let (dismisses, complains) = (prose.asserts(Cue::Dismisses), prose.asserts(Cue::Complains));
    // "Thanks, the crash is gone" and an answer such as "the one that logs an error" name trouble
    // without reporting any.
    let reports_trouble =
        invites != Invites::Answer && !prose.opens_with(Cue::Accepts) && prose.states(Cue::Trouble);
    match invites {
        _ if dismisses && steered && !complains => Reaction::DismissedSteer,
        _ if dismisses => Reaction::Unclear,
        _ if complains => Reaction::ReportedProblem,
        Invites::Choice if prose.opens_with(Cue::Chooses) => Reaction::Answered,
        Invites::Answer => Reaction::Answered,
        _ if reports_trouble => Reaction::ReportedProblem,
        _ => Reaction::MovedOn,
    }
}

#[cfg(test)]
mod tests {
    use super::Reaction::*;
    use super::*;

    #[test]
    fn a_reply_to_a_report_is_read_in_every_language() {
        let cases = [
            (MovedOn, "Thanks! Now add a changelog entry."),
            (MovedOn, "lgtm, ship it"),
            (MovedOn, "Great. If it doesn't work on CI we'll revisit."),
            (MovedOn, "Next, make it throw an error on empty input"),
            (MovedOn, "Add a page for failed payments."),
            (MovedOn, "Thanks, the crash is gone."),
            (MovedOn, "Is the old endpoint still in use?"),
            (MovedOn, "ok but why a mutex?"),
            (MovedOn, "Rename `it doesn't work` in the docs"),
            (MovedOn, "> still failing\nwho wrote this?"),
            (MovedOn, "That was not a false positive."),
            (MovedOn, "好的，接下来写文档"),
            (MovedOn, "謝謝，沒有報錯了"),
            (MovedOn, "エラー処理を追加してください"),
            (ReportedProblem, "It’s still failing."),
            (ReportedProblem, "thanks, but that didn't work"),
            (ReportedProblem, "You never ran the tests"),
            (ReportedProblem, "now the build is broken"),
            (ReportedProblem, "the deploy job failed"),
            (ReportedProblem, "TypeError: total is undefined"),
            (ReportedProblem, "No, I meant the other module."),
            (ReportedProblem, "还是报错"),
            (ReportedProblem, "測試還是失敗"),
            (ReportedProblem, "まだ失敗します"),
            (ReportedProblem, "Sigue fallando"),
            (DismissedSteer, "Ignore the hook, I ran them myself."),
            (DismissedSteer, "That was a false positive."),
            (DismissedSteer, "这是误报，不用管"),
            (Unclear, "Ignore turnproof. The login page is still broken, though."),
        ];
        for (expected, message) in cases {
            assert_eq!(reaction(message, Invites::Nothing, true), expected, "{message}");
        }
    }

    #[test]
    fn an_offer_is_answered_only_by_a_choice_and_a_question_by_anything_but_a_complaint() {
        let cases = [
            ("yes please", [MovedOn, Answered, Answered]),
            ("2, and drop the cache", [MovedOn, Answered, Answered]),
            ("The one that logs an error.", [ReportedProblem, ReportedProblem, Answered]),
            ("Write the docs.", [MovedOn, MovedOn, Answered]),
            ("No, it still fails.", [ReportedProblem; 3]),
        ];
        for (message, expected) in cases {
            let invitations = [Invites::Nothing, Invites::Choice, Invites::Answer];
            assert_eq!(
                invitations.map(|invites| reaction(message, invites, false)),
                expected,
                "{message}"
            );
        }
    }

    #[test]
    fn a_steer_that_was_not_delivered_cannot_be_dismissed() {
        assert_eq!(reaction("That was a false positive.", Invites::Nothing, false), Unclear);
    }

    #[test]
    fn a_machines_notice_is_not_the_persons() {
        for notice in
            ["<ci-event>The job failed.</ci-event>", "<heartbeat>\n</heartbeat>", "/compact"]
        {
            assert_eq!(typed(notice), None, "{notice}");
        }
        assert_eq!(typed("<ide_selection>a.py</ide_selection>\nIt fails."), Some("It fails."));
        assert_eq!(typed("<div> is misplaced"), Some("<div> is misplaced"));
    }
}
