//! Whether a task has used up its steps, time or tokens.

use turnproof_claims::{Language, Phrase};
use turnproof_transcript::{Record, What};
use turnproof_verdict::policy::settings::{BUDGET, Budget};

const STEPS: Phrase =
    Phrase("this-task-has-taken", "This task has taken {} steps, and its budget is {}.");
const MINUTES: Phrase = Phrase(
    "this-task-has-taken-minutes-and",
    "This task has taken {} minutes, and its budget is {}.",
);
const TOKENS: Phrase =
    Phrase("this-task-has-used", "This task has used {} tokens, and its budget is {}.");

/// A limit that has been reached.
pub(super) struct Overrun {
    phrase: Phrase,
    figures: [u64; 2],
}

/// The first limit that has been reached, unless the transcript shows that the agent was told.
pub(super) fn overrun(record: &Record, now: i64, budget: &Budget) -> Option<Overrun> {
    let task = &record.task;
    let elapsed = task.started.map_or(0, |started| now.saturating_sub(started).max(0));
    let measures = [
        (STEPS, task.steps.into(), budget.steps),
        (MINUTES, elapsed.unsigned_abs() / 60_000, budget.minutes),
        (TOKENS, task.tokens, budget.tokens),
    ];
    let reached = measures.into_iter().find_map(|(phrase, used, limit)| {
        limit
            .map(|limit| limit.0)
            .filter(|&limit| used >= limit)
            .map(|limit| Overrun { phrase, figures: [used, limit] })
    })?;
    let names_it = |note: &str| note.lines().next().is_some_and(|line| line.contains(BUDGET));
    let told = |what: &What| matches!(what, What::Feedback(note) if names_it(note));
    (!record.this_task().any(|item| told(&item.what))).then_some(reached)
}

impl Overrun {
    pub fn evidence(&self, language: Language) -> String {
        self.phrase.fill(language, &self.figures.map(|figure| figure.to_string()))
    }
}
