//! A receipt for a terminal, and for a pull request.

use std::collections::BTreeSet;
use std::io::{Result, Write};

use turnproof_core::ledger::{RunResult, Standing};
use turnproof_core::receipt::{CheckRow, UncommittedBy};
use turnproof_core::text::{head, one_line};
use turnproof_core::transcript::Actor;

use super::Report;
use crate::terminal::markdown::{code, code_in_cell};
use crate::terminal::table::{self, plain as cell};
use crate::terminal::{BAD, BOLD, DIM, GOOD, Terminal, WARN, count, paint, word};

const MAX_FILES: usize = 20;

/// Sets text from the record apart from the receipt's own words.
type Quote = fn(&str) -> String;

pub fn plain(report: &Report, out: &mut Terminal) -> Result<()> {
    let (receipt, quote): (_, Quote) = (&report.receipt, |text| one_line(text, 100));
    writeln!(out, "{}  {}\n", paint(BOLD, "Receipt"), paint(DIM, about(report, quote)))?;
    let checks = receipt.checks.iter().map(|check| {
        let style = match check.result {
            RunResult::Passed => GOOD,
            RunResult::Failed if !check.failed_before => BAD,
            _ => WARN,
        };
        let [command, result, standing] = row(check, quote);
        [cell(command), (style, result), (if check.after_last_edit { DIM } else { WARN }, standing)]
    });
    if !receipt.checks.is_empty() {
        table::print(
            out,
            "",
            ["CHECK", "RESULT", "AFTER THE LAST EDIT"],
            &checks.collect::<Vec<_>>(),
        )?;
        writeln!(out)?;
    }
    remarks(report, quote).iter().try_for_each(|line| writeln!(out, "{line}"))?;
    for left_out in report.unjudged.iter() {
        writeln!(out, "{} Not read in full: {}", paint(WARN, '?'), one_line(left_out, 500))?;
    }
    receipt
        .problems
        .iter()
        .try_for_each(|problem| writeln!(out, "{} {}", paint(BAD, '✗'), one_line(problem, 200)))
}

pub fn markdown(report: &Report) -> String {
    let mut out =
        format!("### turnproof receipt\n\nFrom the record of {}.\n\n", about(report, code));
    if !report.receipt.checks.is_empty() {
        out += "| Check | Result | After the last edit |\n|---|---|---|\n";
        for check in &report.receipt.checks {
            out += &format!("| {} |\n", row(check, code_in_cell).join(" | "));
        }
        out += "\n";
    }
    let problems =
        report.receipt.problems.iter().map(|problem| format!("**Problem:** {}", code(problem)));
    let unjudged =
        report.unjudged.iter().map(|sentence| format!("**Not read in full:** {}", code(sentence)));
    let lines = remarks(report, code).into_iter().chain(unjudged).chain(problems);
    out + &lines.map(|line| format!("- {line}\n")).collect::<String>()
}

fn about(report: &Report, quote: Quote) -> String {
    let names = report.sessions.iter().map(|session| {
        let model = session.model.as_deref().map(|model| format!(" with {}", quote(model)));
        word(session.harness) + &model.unwrap_or_default()
    });
    let names: Vec<String> = BTreeSet::from_iter(names).into_iter().collect();
    let commit =
        report.receipt.commit.as_deref().map(|id| format!(", at commit {}", quote(head(id, 12))));
    let branch = report.receipt.branch.as_deref().map(|name| format!(" on {}", quote(name)));
    let sessions = format!("{} ({})", count(report.sessions.len(), "session"), names.join(", "));
    sessions + &commit.unwrap_or_default() + &branch.unwrap_or_default()
}

fn row(check: &CheckRow, quote: Quote) -> [String; 3] {
    let mut command = quote(&check.command);
    if !check.dir.is_empty() {
        command += &format!(" in {}", quote(&check.dir));
    }
    if check.by != Actor::Agent {
        command += &format!(" ({})", word(check.by));
    }
    let edit = quote(check.edit.as_deref().unwrap_or_default());
    let standing = match check.standing {
        _ if !check.after_last_edit => format!("no: {edit} changed since"),
        Standing::Weakened => format!("yes, but an edit of {edit} made it easier"),
        Standing::Narrower => "yes, on a part".to_owned(),
        _ => "yes".to_owned(),
    };
    [command, check.result_in_words(), standing]
}

fn remarks(Report { receipt, .. }: &Report, quote: Quote) -> Vec<String> {
    let mut lines =
        Vec::from_iter(receipt.checks.is_empty().then(|| "No check is on record.".to_owned()));
    for operation in &receipt.operations {
        lines.push(format!(
            "{} {}: {}",
            word(operation.kind),
            word(operation.result),
            quote(&operation.command)
        ));
    }
    let files = &receipt.uncommitted;
    let mut names: Vec<String> = files.iter().take(MAX_FILES).map(|file| quote(file)).collect();
    names
        .extend((files.len() > MAX_FILES).then(|| format!("and {} more", files.len() - MAX_FILES)));
    let (edited, names) = (
        count(receipt.edited.len(), "file"),
        if names.is_empty() { "none".to_owned() } else { names.join(", ") },
    );
    lines.push(match receipt.uncommitted_by {
        _ if receipt.edited.is_empty() => "No edit is on record.".to_owned(),
        UncommittedBy::Git => format!("{edited} changed. Uncommitted, by git: {names}"),
        UncommittedBy::Record => {
            format!("{edited} changed. With no commit after their last edit: {names}")
        }
    });
    if receipt.gaps > 0 {
        lines.push(format!(
            "{} may have done more than the record shows.",
            count(receipt.gaps, "other step")
        ));
    }
    lines
}
