//! Looks for the vocabulary's phrases in a message.

use super::Reaction;
use super::vocabulary::{
    ACCEPTS, CONCEDES, CONDITIONS, CONTRASTS, DISMISSES, DISPUTES, FILLERS, NEGATIONS, NEXT,
    PROBLEMS, Table,
};
use crate::text;

/// A message says what it makes of the last one at its start. The rest is new work, or a paste.
const OPENING: usize = 600;

/// What a person's message does. `steered` says whether there was a steer to dismiss.
pub fn reaction(message: &str, steered: bool) -> Reaction {
    let prose = Prose::new(message);
    let (dismisses, complains) = (prose.says(DISMISSES), prose.says(PROBLEMS));
    let moves_on = prose.opens_with(ACCEPTS) || prose.opens_with(NEXT);
    match (dismisses, complains) {
        (true, false) if steered => Reaction::DismissedSteer,
        (false, true) => Reaction::ReportedProblem,
        (false, false) if moves_on && !prose.says(CONTRASTS) => Reaction::MovedOn,
        _ => Reaction::Unclear,
    }
}

/// Whether the agent says that a steer was wrong.
pub fn disputes(message: &str) -> bool {
    Prose::new(message).says(DISPUTES)
}

/// Whether the agent says that it was wrong itself.
pub fn concedes(message: &str) -> bool {
    Prose::new(message).says(CONCEDES)
}

/// The clauses of a message's opening, outside code and quotations: in lower case, without
/// apostrophes, and with one space around each word.
struct Prose(Vec<String>);

impl Prose {
    fn new(message: &str) -> Self {
        let outside_code: Vec<&str> = text::head(message, OPENING).split('`').step_by(2).collect();
        let prose = outside_code.join(" ").to_lowercase().replace(['\'', '’'], "");
        let lines = prose.lines().filter(|line| !line.trim_start().starts_with('>'));
        let clauses = lines.flat_map(|line| line.split(|c| ".,;:!?—。，；：！？、".contains(c)));
        Self(clauses.map(spaced).filter(|clause| clause.len() > 1).collect())
    }

    fn opens_with(&self, table: Table) -> bool {
        let whole = spaced(&self.0.concat());
        let mut opening = whole.as_str();
        while let Some(filler) = phrases(FILLERS).find(|filler| opening.starts_with(filler)) {
            opening = &opening[filler.len() - 1..];
        }
        phrases(table).any(|phrase| opening.starts_with(&phrase))
    }

    /// Whether a clause asserts one of the phrases: not negated, and not under a condition.
    fn says(&self, table: Table) -> bool {
        phrases(table).any(|phrase| {
            let mut places = self.0.iter().filter_map(|it| Some(&it[..=it.find(&phrase)?]));
            places.any(|before| {
                !phrases(NEGATIONS).any(|negation| before.ends_with(&negation))
                    && !phrases(CONDITIONS).any(|condition| before.contains(&condition))
            })
        })
    }
}

fn phrases(table: Table) -> impl Iterator<Item = String> {
    table.into_iter().flat_map(|language| language.split(',')).map(spaced)
}

/// Each Han character counts as a word, so that one search serves both languages.
fn spaced(text: &str) -> String {
    let mut out = String::from(" ");
    let end_word = |out: &mut String| out.extend((!out.ends_with(' ')).then_some(' '));
    for c in text.chars() {
        if c.is_ascii_alphanumeric() {
            out.push(c);
            continue;
        }
        end_word(&mut out);
        if c.is_alphanumeric() {
            out.extend([c, ' ']);
        }
    }
    end_word(&mut out);
    out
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
