//! The answers that a report opens with.

use std::io::{Result, Write};

use turnproof_core::log::report::{Answers, Cost, Ranking, Usual, Worth};
use turnproof_core::text::one_line;

use super::cells::{heading, rate};
use crate::terminal::{Terminal, count};

const MAX_RANKED: usize = 5;

pub fn print(answers: &Answers, out: &mut Terminal) -> Result<()> {
    let Worth { steers, delivered, fixed, retracted, disputed, ignored, precision } = answers.worth;
    heading(out, "Is it worth it?", "")?;
    writeln!(
        out,
        "  {} called for, {delivered} delivered: {fixed} fixed, {retracted} retracted, {disputed} disputed, {ignored} ignored.",
        count(steers, "steer")
    )?;
    writeln!(out, "  Precision, by the labels: {}", rate(precision).1)?;

    heading(out, "Which model does worst?", "false claims, of the stops that claim something")?;
    ranking(&answers.worst_models, out)?;
    heading(out, "Which rule does worst?", "wrong objections, of the labelled ones")?;
    ranking(&answers.worst_rules, out)?;

    let Cost { hook_ms, after_steer_ms, after_steer_tokens } = answers.cost;
    heading(out, "What does it cost?", "")?;
    let tokens = |tokens: u64| format!("{tokens} tokens");
    writeln!(out, "  The hook's time:    {}", usual(hook_ms, "stop", duration))?;
    writeln!(out, "  The agent's time:   {}", usual(after_steer_ms, "steer", duration))?;
    writeln!(out, "  The agent's tokens: {}", usual(after_steer_tokens, "steer", tokens))
}

fn ranking(Ranking { verdict, ranked, .. }: &Ranking, out: &mut Terminal) -> Result<()> {
    writeln!(out, "  {}", one_line(verdict, 200))?;
    let mut measured = ranked.iter().filter(|it| it.rate.estimate.is_some()).take(MAX_RANKED);
    measured
        .try_for_each(|it| writeln!(out, "    {:40}{}", one_line(&it.name, 38), rate(it.rate).1))
}

fn usual(usual: Option<Usual>, noun: &str, unit: fn(u64) -> String) -> String {
    usual.map_or(format!("not measured at any {noun} yet"), |Usual { of, median, p95, total }| {
        let [median, p95, total] = [median.into(), p95.into(), total].map(unit);
        format!("{median} a {noun} (median), 95% within {p95}, {total} in {}", count(of, noun))
    })
}

fn duration(ms: u64) -> String {
    match ms {
        ..1000 => format!("{ms} ms"),
        1000..120_000 => format!("{:.1} s", ms as f64 / 1000.0),
        _ => format!("{} min", ms / 60_000),
    }
}
