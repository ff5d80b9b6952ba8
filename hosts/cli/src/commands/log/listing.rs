//! A stop as programs and the review page get it.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use turnproof_core::case::Case;
use turnproof_core::log::{
    Assessment, Graded, Guess, Interest, LoggedStop, Reaction, Response, Row, Truth,
};
use turnproof_core::text::one_line;
use turnproof_core::transcript::Harness;
use turnproof_core::verdict::{Action, RuleAction, Status};

use crate::home::Home;
use crate::logbook::Logbook;

/// A stop with its later rows joined in.
#[derive(Serialize)]
pub struct Listing<'a> {
    id: &'a str,
    time: String,
    harness: Option<Harness>,
    model: Option<&'a str>,
    project: Option<&'a str>,
    repository: Option<&'a str>,
    imported: bool,
    action: Action,
    wanted: Action,
    delivered: bool,
    status: Status,
    findings: Vec<Fired<'a>>,
    label: Option<Truth>,
    note: Option<String>,
    outcome: Outcome,
    jev: Option<Jev<'a>>,
    model_status: Option<Status>,
    model_verdicts: &'a [Graded],
    interest: Interest,
}

#[derive(Serialize)]
struct Fired<'a> {
    rule: &'a str,
    action: RuleAction,
}

#[derive(Serialize)]
struct Outcome {
    response: Option<Response>,
    reaction: Option<Reaction>,
    guess: Guess,
}

#[derive(Serialize)]
struct Jev<'a> {
    model: &'a str,
    answers: BTreeMap<&'a str, f64>,
}

/// All that the log holds about a stop.
#[derive(Serialize)]
pub struct Whole<'a> {
    #[serde(flatten)]
    pub listing: Listing<'a>,
    pub assessment: Assessment,
    pub later: Vec<Row>,
}

impl<'a> Listing<'a> {
    pub fn new(book: &Logbook, stop: &'a LoggedStop) -> Result<Self> {
        let later = &stop.later;
        Ok(Self {
            id: &stop.id,
            time: format!("{:.3}", Timestamp::from_millisecond(stop.time)?),
            harness: stop.harness,
            model: stop.model.as_deref(),
            project: stop.project.as_deref(),
            repository: stop.repository.as_deref(),
            imported: stop.imported,
            action: stop.action,
            wanted: stop.wanted,
            delivered: stop.delivered(),
            status: stop.status,
            findings: stop.rules.iter().map(|(rule, it)| Fired { rule, action: *it }).collect(),
            label: later.label,
            note: book.note(stop)?,
            outcome: Outcome {
                response: later.response,
                reaction: later.reaction,
                guess: stop.guess(),
            },
            jev: later.jev.as_ref().map(|jev| Jev {
                model: &jev.model,
                answers: jev.yes.iter().map(|(question, yes)| (&**question, *yes)).collect(),
            }),
            model_status: later.models.status.as_ref().map(|label| label.status),
            model_verdicts: &later.models.grades,
            interest: Interest::of(stop),
        })
    }
}

impl<'a> Whole<'a> {
    pub fn new(book: &Logbook, stop: &'a LoggedStop) -> Result<Self> {
        let (assessment, later) = (book.assessment(stop)?, book.later_rows(stop)?);
        Ok(Self { listing: Listing::new(book, stop)?, assessment, later })
    }
}

/// The stop as a case for `policy test`, which expects what its label says should have happened.
pub fn case(home: &Home, book: &Logbook, stop: &LoggedStop) -> Result<String> {
    let policy = home.policy_at(stop.project.as_deref());
    Ok(Case::from_stop(&book.assessment(stop)?, stop.later.label, &policy).to_toml())
}

/// The words that a stop is best known by: the claim at issue, or else how its message begins.
/// One row with damaged facts must not end a list, so it is named in its place.
pub fn gist(book: &Logbook, stop: &LoggedStop, chars: usize) -> String {
    let Ok(Assessment { decision, facts, .. }) = book.assessment(stop) else {
        let why = if stop.machine.is_some() {
            "(exported without text)"
        } else {
            "(its facts cannot be read)"
        };
        return why.to_owned();
    };
    let claim = decision.findings.into_iter().find_map(|finding| finding.claim);
    let words = claim.unwrap_or(facts.message).replace('`', "");
    // Between two letters or digits, the stars are not Markdown's.
    let words: Vec<&str> = words
        .split_whitespace()
        .map(|it| it.trim_start_matches("**").trim_end_matches("**"))
        .collect();
    let line = one_line(words.join(" ").trim_start_matches('#'), usize::MAX);
    match line.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
