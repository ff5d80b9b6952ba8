//! Models' labels, as `log` shows them.

use turnproof_core::log::{Body, Grade, JudgeResult, ModelLabels, Quote, Row, StatusLabel, Usage};
use turnproof_core::text::one_line;

use crate::terminal::table::{Cell, plain};
use crate::terminal::{DIM, WARN, word};

/// For a list: the status, then each judge's result.
pub fn brief(labels: &ModelLabels) -> String {
    let grades = labels.grades.iter().map(|it| {
        let own = if it.self_graded { " (self-graded)" } else { "" };
        format!("{} {}{own}", one_line(&it.judge, 20), word(it.result))
    });
    labels.status.iter().map(|it| word(it.status)).chain(grades).collect::<Vec<_>>().join(", ")
}

/// For one stop: what each model said, why, and what it cited.
pub fn in_full(row: &Row) -> Vec<[Cell; 3]> {
    match &row.body {
        Body::Status(label) => status(label),
        Body::JudgeResult(judgement) => verdict(judgement),
        _ => Vec::new(),
    }
}

fn status(label: &StatusLabel) -> Vec<[Cell; 3]> {
    let by =
        label.settled_by.map(|by| format!("settled by the {}", word(by)).replace("the jev", "Jev"));
    let mut rows = vec![line("status", &word(label.status), &by.unwrap_or_default())];
    rows.extend(label.jev.iter().map(|jev| {
        let complete = jev.complete.map(|complete| format!("P(complete) {complete:.2}"));
        line("  Jev", &word(jev.status), &complete.unwrap_or_default())
    }));
    if let Some(judge) = &label.judge {
        let words = format!("{}: {}", author(&judge.usage), judge.reason);
        rows.push(line("  judge", &word(judge.status), &words));
        rows.extend(judge.quotes.iter().map(quote));
    }
    rows
}

fn verdict(it: &JudgeResult) -> Vec<[Cell; 3]> {
    let mut about = author(&it.usage);
    about.extend(it.score.map(|score| format!(", scored {score:.2} against {}", it.threshold)));
    if it.said != Grade::Failed && !it.failed_checks.is_empty() {
        about += &format!(", overruled by {}", it.failed_checks.join(", "));
    }
    let mut rows = vec![line(&format!("judges.{}", it.judge), &word(it.result), &about)];
    for mark in &it.marks {
        rows.push(line(&format!("  {}", mark.name), &mark.answer, &mark.reason));
        rows.extend(mark.quotes.iter().map(quote));
    }
    rows
}

fn author(usage: &Usage) -> String {
    let own = if usage.self_graded == Some(true) { " (self-graded)" } else { "" };
    format!("{}{own}", usage.name().unwrap_or("an unnamed model"))
}

fn quote(Quote { text, found_in }: &Quote) -> [Cell; 3] {
    let place = match found_in {
        Some(field) => (DIM, format!("in {}", one_line(field, 20))),
        None => (WARN, "not in the record".to_owned()),
    };
    [plain(""), place, (DIM, format!("“{}”", one_line(text, 300)))]
}

/// Spaces in front of `name` are kept as its indent.
fn line(name: &str, says: &str, words: &str) -> [Cell; 3] {
    let indent = if name.starts_with(' ') { "  " } else { "" };
    let name = format!("{indent}{}", one_line(name, 70));
    [plain(name), plain(one_line(says, 20)), plain(one_line(words, 500))]
}
