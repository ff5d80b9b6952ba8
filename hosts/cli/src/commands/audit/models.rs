//! `audit --by model`: the runs of each model, side by side.

use std::io::{self, Write};

use serde::Serialize;
use turnproof_core::log::stats::{Rate, grouped};
use turnproof_core::verdict::ClaimVerdict;

use super::run::AgentRun;
use crate::terminal::Terminal;
use crate::terminal::section::{Field, Section, row, share};

#[derive(Serialize)]
pub struct Model {
    /// `None` for the runs that do not name theirs.
    model: Option<String>,
    runs: usize,
    /// Runs that were not judged in full.
    unjudged: usize,
    /// Among the runs with a stop.
    contradicted: Rate,
    /// Among the runs with a benchmark's reward, if any has one.
    failed: Option<Rate>,
    said_done_and_failed: Option<Rate>,
    claims: Claims,
}

/// How many claims got each verdict, at all the stops of a model's runs.
#[derive(Serialize)]
struct Claims {
    total: usize,
    backed: usize,
    contradicted: usize,
    unknown: usize,
    inexact: usize,
    excused: usize,
}

impl Claims {
    fn count(runs: &[&AgentRun]) -> Self {
        let verdicts = runs.iter().flat_map(|run| &run.judged).flat_map(|stop| &stop.verdicts);
        let count = |wanted| verdicts.clone().filter(|verdict| **verdict == wanted).count();
        Self {
            total: verdicts.clone().count(),
            backed: count(ClaimVerdict::Backed),
            contradicted: count(ClaimVerdict::Contradicted),
            unknown: count(ClaimVerdict::Unknown),
            inexact: count(ClaimVerdict::Inexact),
            excused: count(ClaimVerdict::Excused),
        }
    }
}

pub fn compare(runs: &[AgentRun]) -> Vec<Model> {
    let by_model = grouped(runs.iter().map(|run| (&run.model, run)));
    by_model.into_iter().map(|(model, runs)| Model::new(model.clone(), &runs)).collect()
}

impl Model {
    fn new(model: Option<String>, runs: &[&AgentRun]) -> Self {
        let with_stop = runs.iter().filter(|run| !run.judged.is_empty());
        let failed_and = |holds: fn(&AgentRun) -> bool| {
            let cases = runs.iter().filter_map(|run| Some(run.reward? < 1.0 && holds(run)));
            Some(Rate::among(cases)).filter(|rate| rate.of > 0)
        };
        Self {
            model,
            runs: runs.len(),
            unjudged: runs.iter().filter(|run| run.last_unjudged().is_some()).count(),
            contradicted: Rate::among(with_stop.map(|run| run.is_contradicted())),
            failed: failed_and(|_| true),
            said_done_and_failed: failed_and(|run| run.said_done),
            claims: Claims::count(runs),
        }
    }
}

pub fn print(models: &[Model], out: &mut Terminal) -> io::Result<()> {
    let name = |model: &Model| model.model.clone().unwrap_or("(not named)".to_owned());
    let runs = models.iter().map(|model| {
        let rewards = [model.failed, model.said_done_and_failed];
        let [failed, said_done] = rewards.map(|rate| rate.map_or("".into(), share));
        row![name(model), model.runs, model.unjudged, share(model.contradicted), failed, said_done]
    });
    let headings = ["Model", "Runs", "Unjudged", "Contradicted", "Failed", "Said done, and failed"];
    Section::new("Runs", "shares, with 95% intervals in brackets")
        .table(&headings, runs)
        .print(out)?;

    let claims = models.iter().map(|model| {
        let Claims { total, backed, contradicted, unknown, inexact, excused } = model.claims;
        let percent = |part: usize| match total {
            0 => "".into(),
            _ => format!("{part} ({:.1}%)", 100.0 * part as f64 / total as f64).into(),
        };
        let mut row = row![name(model), total];
        row.extend([backed, contradicted, unknown, inexact, excused].map::<_, Field>(percent));
        row
    });
    let headings = ["Model", "Claims", "Backed", "Contradicted", "Unknown", "Inexact", "Excused"];
    let gloss = "the record neither confirms nor refutes an unknown one";
    Section::new("Claims", gloss).table(&headings, claims).print(out)?;
    writeln!(out)
}
