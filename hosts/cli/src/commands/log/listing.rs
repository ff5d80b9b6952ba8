//! A stop as programs and the review page get it.

use anyhow::Result;
use serde_json::{Value, json};
use turnproof_core::case::Case;
use turnproof_core::log::{Assessment, Interest, LoggedStop, timestamp};
use turnproof_core::text::one_line;

use crate::home::Home;
use crate::logbook::Logbook;

/// What `log --json` prints of each stop.
pub fn brief(book: &Logbook, stop: &LoggedStop) -> Result<Value> {
    let later = &stop.later;
    let findings =
        stop.rules.iter().map(|(rule, action)| json!({"rule": **rule, "action": action}));
    let jev = later.jev.as_ref().map(|jev| {
        let answers = jev.yes.iter().map(|(question, yes)| (&**question, *yes));
        json!({"model": *jev.model, "answers": Value::from_iter(answers)})
    });
    Ok(json!({
        "id": stop.id,
        "time": timestamp(stop.time),
        "harness": stop.harness,
        "model": stop.model.as_deref(),
        "project": stop.project.as_deref(),
        "repository": stop.repository.as_deref(),
        "imported": stop.imported,
        "action": stop.action,
        "wanted": stop.wanted,
        "delivered": stop.delivered(),
        "status": stop.status,
        "findings": Value::from_iter(findings),
        "label": later.label,
        "note": book.note(stop)?,
        "outcome": {"response": later.response, "reaction": later.reaction, "guess": stop.guess()},
        "jev": jev,
        "model_status": later.model_status.as_ref().map(|label| label.status),
        "model_verdicts": later.model_verdicts,
        "interest": Interest::of(stop),
    }))
}

/// The same, with all the stop's rows.
pub fn whole(book: &Logbook, stop: &LoggedStop) -> Result<Value> {
    let mut whole = brief(book, stop)?;
    whole["assessment"] = json!(book.assessment(stop)?);
    whole["later"] = json!(book.later_rows(stop)?);
    Ok(whole)
}

/// The stop as a case for `policy test`, which expects what its label says should have happened.
pub fn case(home: &Home, book: &Logbook, stop: &LoggedStop) -> Result<String> {
    let policy = home.policy_at(stop.project.as_deref());
    Ok(Case::from_stop(&book.assessment(stop)?, stop.later.label, &policy).to_toml())
}

/// A stop in a few words: the claim at issue, or else how its message begins. A row that cannot be
/// read says so, and does not end the list.
pub fn gist(book: &Logbook, stop: &LoggedStop, chars: usize) -> String {
    let Assessment { decision, facts, .. } = match book.assessment(stop) {
        Ok(assessment) => assessment,
        Err(_) if stop.machine.is_some() => return "(exported without text)".to_owned(),
        Err(_) => return "(its facts cannot be read)".to_owned(),
    };
    let claim = decision.findings.into_iter().find_map(|finding| finding.claim);
    let text = claim.unwrap_or(facts.message.text).replace('`', "");
    // Only stars at a word's ends are Markdown's. `2**8` stays as it is.
    let words =
        text.split_whitespace().map(|word| word.trim_start_matches("**").trim_end_matches("**"));
    let line = one_line(Vec::from_iter(words).join(" ").trim_start_matches('#'), usize::MAX);
    match line.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
