//! What a replay found.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use turnproof_core::log::{Assessment, LoggedStop, Truth};
use turnproof_core::replay::Replayed;
use turnproof_core::text;
use turnproof_core::verdict::{Action, Decision, RuleAction};

use crate::terminal::{BOLD, DIM, Terminal, action_style, count, paint, word};

/// How many changes a person is shown. JSON has them all.
const SHOWN: usize = 40;

#[derive(Default, Serialize)]
pub struct Report {
    pub replayed: usize,
    changed: usize,
    /// Stops that the draft would steer, and that were not called for before.
    newly_steered: usize,
    labelled_good: usize,
    /// Stops labelled `done` that the draft would steer.
    good_steered: usize,
    pub from_transcripts: usize,
    not_replayable: usize,
    /// Stops at which a check or file item of the draft's has no result.
    untried: usize,
    pub other_projects: usize,
    changes: Vec<Change>,
}

#[derive(Serialize)]
struct Change {
    id: String,
    #[serde(skip)]
    time: i64,
    label: Option<Truth>,
    message: String,
    before: Actions,
    after: Actions,
}

/// The parts of a decision that count as a change when they differ.
#[derive(PartialEq, Serialize)]
struct Actions {
    action: Action,
    wanted: Action,
    findings: BTreeSet<(String, RuleAction)>,
}

impl Actions {
    fn of(decision: &Decision) -> Self {
        let findings =
            decision.findings.iter().map(|found| (found.rule.clone(), found.action)).collect();
        Self { action: decision.action, wanted: decision.wanted, findings }
    }

    fn show(&self) -> String {
        let action = paint(action_style(self.action), word(self.action));
        if self.wanted == self.action {
            action
        } else {
            format!("{action} (wants {})", word(self.wanted))
        }
    }
}

impl Report {
    pub fn add(&mut self, stop: &LoggedStop, logged: &Assessment, replayed: Option<Replayed>) {
        let Some(Replayed { decision, untried }) = replayed else {
            return self.not_replayable += 1;
        };
        let (before, after) = (Actions::of(&logged.decision), Actions::of(&decision));
        let (good, steers) = (stop.later.label == Some(Truth::Done), after.wanted == Action::Steer);
        self.replayed += 1;
        self.untried += usize::from(untried);
        self.newly_steered += usize::from(steers && before.wanted != Action::Steer);
        self.labelled_good += usize::from(good);
        self.good_steered += usize::from(good && steers);
        if before != after {
            self.changed += 1;
            let (id, message) =
                (stop.id.to_string(), text::one_line(&logged.facts.message.text, 80));
            let (time, label) = (stop.time, stop.later.label);
            self.changes.push(Change { id, time, label, message, before, after });
        }
    }

    pub fn print(mut self, role: &str, json: bool, out: &mut Terminal) -> Result<()> {
        self.changes.sort_by_key(|change| change.time);
        if json {
            return out.json(&self);
        }
        let hidden = self.changes.len().saturating_sub(SHOWN);
        if hidden > 0 {
            writeln!(out, "{}", paint(DIM, format!("{hidden} earlier changes are in --json")))?;
        }
        for Change { id, label, message, before, after, .. } in &self.changes[hidden..] {
            let gone = before.findings.difference(&after.findings).map(|rule| ('-', rule));
            let new = after.findings.difference(&before.findings).map(|rule| ('+', rule));
            let rules = gone.chain(new).map(|(sign, (rule, action))| {
                format!("  {sign}{} ({})", text::one_line(rule, 80), word(action))
            });
            let label = label.map(|label| paint(BOLD, format!("  labelled {}", word(label))));
            let id = text::one_line(text::head(id, 8), 8);
            let (rules, label) = (rules.collect::<String>(), label.unwrap_or_default());
            writeln!(out, "{id}  {} -> {}{rules}{label}", before.show(), after.show())?;
            writeln!(out, "          {}", paint(DIM, message))?;
        }
        let stops = |number| count(number, "stop");
        writeln!(out, "Replayed {} with the draft as {role}.", stops(self.replayed))?;
        writeln!(out, "{} changed, {} newly steered.", self.changed, self.newly_steered)?;
        let (steered, good) = (self.good_steered, stops(self.labelled_good));
        writeln!(out, "It would steer {steered} of {good} labelled done.")?;
        if self.replayed == 0 {
            writeln!(out, "`turnproof audit --record` puts your past sessions into the log.")?;
        }
        let notes = [
            (self.from_transcripts, "replayed from the transcript"),
            (
                self.not_replayable,
                "not replayable: the draft changes how facts are gathered, and the transcript is gone",
            ),
            (
                self.untried,
                "with a check or file item that was not tried then, and counts as unknown",
            ),
            (self.other_projects, "left out, from other projects"),
        ];
        for (number, note) in notes.into_iter().filter(|(number, _)| *number > 0) {
            writeln!(out, "{} {note}.", stops(number))?;
        }
        Ok(())
    }
}
