//! `turnproof log ID`: one stop in full.

use std::io::{self, Write};

use anyhow::Result;
use turnproof_core::commands::RunResult;
use turnproof_core::log::{Assessment, Body, LoggedStop, Row};
use turnproof_core::text::{one_line, printable};
use turnproof_core::verdict::{Action, Facts, TickResult};

use crate::logbook::Logbook;
use crate::terminal::table::{self, Cell, plain};
use crate::terminal::{ACCENT, BAD, BOLD, DIM, GOOD, Terminal, WARN, paint, word, wrap};

pub fn print(book: &Logbook, stop: &LoggedStop, out: &mut Terminal) -> Result<()> {
    let Assessment { origin, decision, facts, line, .. } = book.assessment(stop)?;
    let (style, verdict) = super::verdict(stop);
    let about = [
        Some(super::local_time(stop.time)),
        Some(format!("status {}", word(stop.status))),
        origin.harness.map(word),
        origin.model,
        origin.project,
        stop.imported.then(|| "imported".to_owned()),
    ];
    let about = one_line(&about.into_iter().flatten().collect::<Vec<_>>().join(" · "), 400);
    writeln!(out, "{}  {}", paint(style.bold(), verdict), paint(ACCENT, one_line(&stop.id, 64)))?;
    writeln!(out, "{}", paint(DIM, about))?;
    if let Some(transcript) = origin.transcript {
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        writeln!(out, "{}", paint(DIM, one_line(&transcript, 400) + &line))?;
    }

    prose(out, "Request", &facts.request)?;
    prose(out, "Final message", &facts.message)?;
    section(out, "Record", ["WHAT", "RESULT", "COMMAND OR PATH", "OUTPUT"], &record(&facts))?;
    let findings = decision.findings.iter().map(|finding| {
        [text(&finding.rule), plain(word(finding.action)), plain(one_line(&finding.evidence, 400))]
    });
    section(out, "Findings", ["RULE", "ACTION", "EVIDENCE"], &findings.collect::<Vec<_>>())?;
    let held: Vec<_> = decision.held.iter().map(|it| [text(&it.rule), text(&it.why)]).collect();
    section(out, "Rules that held back", ["RULE", "WHY"], &held)?;
    let ticks = facts.probes.ticks.iter().map(|tick| {
        [
            text(&tick.kind.rule(&tick.name)),
            text(tick.result.word()),
            plain(one_line(&tick.detail, 400)),
        ]
    });
    let validation =
        format!("Validation: {}", word(facts.probes.overall.unwrap_or(TickResult::Skipped)));
    section(out, &validation, ["CHECK OR ITEM", "RESULT", "DETAIL"], &ticks.collect::<Vec<_>>())?;
    let title = match decision.action {
        Action::Steer if stop.delivered() => "To the agent",
        Action::Warn if !stop.imported => "To the person",
        _ => "Would have said",
    };
    prose(out, title, decision.message.as_deref().unwrap_or_default())?;

    let answers = stop.later.jev.iter().flat_map(|jev| &jev.yes);
    let answers = answers.map(|(question, yes)| [text(question), plain(format!("{yes:.2}"))]);
    section(out, "Jev", ["QUESTION", "YES"], &answers.collect::<Vec<_>>())?;
    let opinions: Vec<_> =
        book.later_rows(stop)?.iter().flat_map(super::opinions::in_full).collect();
    section(out, "Models' labels", ["FROM", "SAYS", "WHY"], &opinions)?;
    let guess = super::guess(stop).map(|guess| [(DIM, "guess".into()), (DIM, guess), text("")]);
    let later: Vec<_> = book.later_rows(stop)?.iter().filter_map(later).chain(guess).collect();
    Ok(section(out, "What came next", ["FROM", "WHAT", "WORDS"], &later)?)
}

fn text(text: &str) -> Cell {
    plain(one_line(text, 120))
}

fn prose(out: &mut Terminal, title: &str, prose: &str) -> io::Result<()> {
    if prose.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n{}\n{}", paint(BOLD, title), wrap(&printable(prose), 2))
}

fn section<const N: usize>(
    out: &mut Terminal,
    title: &str,
    headings: [&str; N],
    rows: &[[Cell; N]],
) -> io::Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n{}", paint(BOLD, title))?;
    table::print(out, "  ", headings, rows)
}

/// Runs, edits and operations, in the order in which they happened.
fn record(facts: &Facts) -> Vec<[Cell; 4]> {
    let runs = facts.runs.iter().map(|run| {
        let style = match run.result {
            RunResult::Passed => GOOD,
            RunResult::Failed => BAD,
            _ => WARN,
        };
        (run.place, word(run.kind), (style, word(run.result)), &run.command, &*run.line)
    });
    let edits = facts.edits.iter();
    let edits = edits.map(|it| (it.place, word(it.action), (DIM, word(it.effect)), &it.path, ""));
    let operations = facts.operations.iter();
    let operations = operations
        .map(|it| (it.place, word(it.kind), plain(word(it.result)), &it.command, &*it.line));
    let mut steps: Vec<_> = runs.chain(edits).chain(operations).collect();
    steps.sort_by_key(|(place, ..)| place.at);
    let rows = steps.into_iter().map(|(place, what, result, subject, output)| {
        let what = if place.earlier { (DIM, what + " (earlier)") } else { plain(what) };
        [what, result, plain(one_line(subject, 50)), (DIM, one_line(output, 80))]
    });
    let mut rows: Vec<_> = rows.collect();
    rows.dedup();
    rows
}

fn later(row: &Row) -> Option<[Cell; 3]> {
    let (from, what, words) = match &row.body {
        Body::Outcome(outcome) => match outcome.response {
            Some(response) => ("agent".to_owned(), word(response), &*outcome.message),
            None => ("person".to_owned(), word(outcome.reaction), &*outcome.message),
        },
        Body::Label(label) => {
            let truth = label.label.map_or("taken back".to_owned(), word);
            ("label".to_owned(), truth, label.note.as_deref().unwrap_or_default())
        }
        Body::Watch(alarm) => {
            let evidence: Vec<_> = alarm.findings.iter().map(|it| &*it.evidence).collect();
            return Some(step(alarm.step, &word(alarm.action), &evidence.join(" ")));
        }
        Body::Step(answers) => {
            let unsure =
                answers.for_review().map(|it| format!("{} {:.2}", word(it.condition), it.yes));
            let words =
                format!("{}, after {}", unsure.collect::<Vec<_>>().join(", "), answers.call);
            return Some(step(answers.step, "unsure", &words));
        }
        Body::Error(failure) => (word(failure.source), failure.error.clone(), &*failure.message),
        _ => return None,
    };
    Some([plain(from), text(&what), plain(one_line(words, 300))])
}

fn step(number: u32, what: &str, words: &str) -> [Cell; 3] {
    [plain(format!("step {number}")), text(what), plain(one_line(words, 300))]
}
