//! `turnproof log ID`: one stop in full.

use std::io::Write;

use anyhow::Result;
use turnproof_core::log::{
    Body, Guess, JudgeGrade, JudgeResult, LoggedStop, Quote, Row, StatusLabel, Usage,
};
use turnproof_core::verdict::RequirementResult;

use crate::commands::why::page::{self, Detail};
use crate::home::Home;
use crate::logbook::Logbook;
use crate::terminal::section::{Field, Section, faint, row};
use crate::terminal::{Terminal, word};

pub fn print(home: &Home, book: &Logbook, stop: &LoggedStop, out: &mut Terminal) -> Result<()> {
    let (assessment, later) = (book.assessment(stop)?, book.later_rows(stop)?);
    write!(out, "{}", page::of_logged(home, stop, &assessment, Detail::Whole))?;

    let validation = &assessment.facts.validation;
    let overall = word(validation.overall.unwrap_or(RequirementResult::Skipped));
    let tried = validation.tried.iter();
    let tried = tried.map(|requirement| {
        row![
            requirement.kind.rule(&requirement.name),
            word(requirement.result),
            &requirement.detail
        ]
    });
    let answers = stop.later.jev.iter().flat_map(|jev| &jev.yes);
    let answers = answers.map(|(question, yes)| row![question, format!("{yes:.2}")]);
    let guess = guess(stop).map(|guess| row![faint("guess"), faint(guess), ""]);
    let events = later.iter().filter_map(event).chain(guess);
    let sections = [
        Section::new(format!("Validation: {overall}"), "")
            .table(&["Check or item", "Result", "Detail"], tried),
        Section::new("Jev", "").table(&["Question", "Yes"], answers),
        judges(&later),
        loop_watch(&later),
        Section::new("What came next", "").table(&["From", "What", "Words"], events),
    ];
    Ok(sections.iter().try_for_each(|section| section.print(out))?)
}

pub fn guess(stop: &LoggedStop) -> Option<String> {
    (stop.guess() != Guess::Unobserved).then(|| word(stop.guess()) + "?")
}

/// What each judge said of the stop, why, and what it cited. The review page shows this too.
pub fn judges(later: &[Row]) -> Section {
    let rows = later.iter().flat_map(|row| match &row.body {
        Body::Status(label) => status(label),
        Body::JudgeResult(result) => judge_result(result),
        _ => Vec::new(),
    });
    Section::new("Models' labels", "").table(&["From", "Says", "Why"], rows)
}

/// What the loop watch found during the stop's task, or left for a person. The page shows this too.
pub fn loop_watch(later: &[Row]) -> Section {
    let rows = later.iter().flat_map(|row| match &row.body {
        Body::Watch(alarm) => Vec::from_iter(
            alarm.findings.iter().map(|found| row![alarm.step, &found.rule, &found.evidence]),
        ),
        Body::Step(step) => Vec::from_iter(step.for_review().map(|answer| {
            let words =
                format!("{} {:.2}, after {}", word(answer.condition), answer.yes, step.call);
            row![step.step, "unsure", words]
        })),
        _ => Vec::new(),
    });
    Section::new("Loop watch", "").table(&["Step", "What", "Words"], rows)
}

fn status(label: &StatusLabel) -> Vec<Vec<Field>> {
    let by = label.settled_by.map(|by| format!("settled by: {}", word(by)));
    let mut rows = vec![row!["status", word(label.status), by.unwrap_or_default()]];
    if let Some(jev) = &label.jev {
        let complete = jev.complete.map(|complete| format!("P(complete) {complete:.2}"));
        rows.push(row!["  Jev", word(jev.status), complete.unwrap_or_default()]);
    }
    if let Some(judge) = &label.judge {
        let reason = format!("{}: {}", author(&judge.usage), judge.reason);
        rows.push(row!["  judge", word(judge.status), reason]);
        rows.extend(judge.quotes.iter().map(quote));
    }
    rows
}

fn judge_result(result: &JudgeResult) -> Vec<Vec<Field>> {
    let mut about = author(&result.usage);
    about.extend(
        result.score.map(|score| format!(", scored {score:.2} against {}", result.threshold)),
    );
    if result.said != JudgeGrade::Failed && !result.failed_checks.is_empty() {
        about += &format!(", overruled by {}", result.failed_checks.join(", "));
    }
    let mut rows = vec![row![format!("judges.{}", result.judge), word(result.result), about]];
    for mark in &result.marks {
        rows.push(row![format!("  {}", mark.name), &mark.answer, &mark.reason]);
        rows.extend(mark.quotes.iter().map(quote));
    }
    rows
}

fn author(usage: &Usage) -> String {
    let own = if usage.self_graded == Some(true) { " (self-graded)" } else { "" };
    format!("{}{own}", usage.name().unwrap_or("an unnamed model"))
}

fn quote(Quote { text, found_in }: &Quote) -> Vec<Field> {
    let place =
        found_in.as_ref().map_or("not in the record".into(), |field| faint(format!("in {field}")));
    row!["", place, faint(format!("“{text}”"))]
}

/// Who did or said what after the stop.
fn event(row: &Row) -> Option<Vec<Field>> {
    Some(match &row.body {
        Body::Outcome(outcome) => match outcome.response {
            Some(response) => row!["agent", word(response), &outcome.message],
            None => row!["person", word(outcome.reaction), &outcome.message],
        },
        Body::Label(label) => {
            let truth = label.label.map_or("taken back".to_owned(), word);
            row!["label", truth, label.note.as_deref().unwrap_or_default()]
        }
        Body::Error(failure) => row![word(failure.source), &failure.error, &failure.message],
        _ => return None,
    })
}
