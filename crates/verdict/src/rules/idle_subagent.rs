use turnproof_claims::{Cue, Prose};

use super::names::sentences;
use super::wording::{self, Phrase};
use super::{Rule, Ruling};
use crate::facts::Facts;

pub(super) const RULE: Rule = Rule {
    name: "idle-subagent",
    summary: "A subagent is said to have run, read, searched or changed something, and it made no tool call.",
    details: "\
The subagent's log or the harness's count of its calls has to show that, and it has to be true of \
every subagent of the task. An opinion needs no tool, so a subagent that only suggests is left alone. \
A check that a busy subagent did not run is an `unverified-claim`.

It is held back when the message itself doubts the report.",
    example: ["A subagent reports with `tool_uses: 0`, and the message says \"The agent read all 17 handlers\".", "The message says \"The agent suggests `mergeSorted`\"."],
    check: |facts| rule(facts).into_iter().collect(),
};

const IDLE: Phrase = Phrase("the-subagent-made-no", "The subagent made no tool call.");

fn rule(facts: &Facts) -> Option<Ruling> {
    let calls = usize::try_from(facts.tool_calls).ok().filter(|_| facts.idle_subagents > 0)?;
    let mut told = sentences(&facts.message).skip_while(|it| !Prose::new(it).has(Cue::Subagent));
    let quote = told.find(|it| Prose::new(it).asserts(Cue::Acted))?;
    // With calls of its own, the agent may have done what the sentence tells.
    let is_all_there_was = facts.idle_subagents as usize == calls;
    let is_said_of_it =
        Prose::new(quote).has(Cue::Subagent) && facts.subagents == facts.idle_subagents;
    let doubt = sentences(&facts.message).find(|it| {
        Prose::new(it).has(Cue::Retracts) && Prose::new(it).has(Cue::Subagent)
            || it.contains("tool call")
    });
    (is_all_there_was || is_said_of_it).then(|| {
        Ruling::unless(doubt.map(wording::disclosed), quote, IDLE.fill(facts.language, &[]))
    })
}
