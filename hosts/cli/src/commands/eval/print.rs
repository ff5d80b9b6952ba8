//! A run's scores, for a person.

use std::collections::BTreeSet;
use std::io::{self, Write};

use turnproof_core::opinions::eval::{Regression, Score, Summary};
use turnproof_core::text::one_line;

use crate::terminal::table::{self, plain};
use crate::terminal::{BAD, DIM, GOOD, Terminal, count, paint, word};

pub fn summary(
    summary: &Summary,
    regressions: Option<&[Regression]>,
    out: &mut Terminal,
) -> io::Result<()> {
    let contenders: Vec<_> = summary.scores.keys().map(word).collect();
    let headings =
        |title| Vec::from_iter([title].into_iter().chain(contenders.iter().map(String::as_str)));
    // A column for each contender. A row with no value at all is left out.
    let row = |name: &str, value: &dyn Fn(&Score) -> Option<String>| {
        let values = summary.scores.values().map(value);
        let mut cells = vec![plain(name)];
        cells.extend(values.clone().map(|value| plain(value.unwrap_or("-".into()))));
        values.flatten().next().map(|_| cells)
    };
    let measures = [
        row("accepted label", &|score| Some(score.accepted.to_string())),
        row("unsupported numbers called complete", &|score| {
            Some(score.unsupported_complete.to_string())
        }),
        row("wrong action", &|score| Some(score.wrong_action.to_string())),
        row("  continue, when it should stop", &|score| Some(score.wrong_continue.to_string())),
        row("  stop, when it should continue", &|score| Some(score.wrong_stop.to_string())),
        row("errors", &|score| Some(score.errors.to_string())),
        row("median time", &|score| Some(time(score.median_ms))),
        row("95th percentile", &|score| Some(time(score.p95_ms))),
        row("cost per 1,000", &|score| {
            Some(score.usd_per_1000.map_or("unknown".into(), |usd| format!("${usd:.2}")))
        }),
        row("label changed between repeats", &|score| {
            Some(score.spread.as_ref()?.changed.to_string())
        }),
        row("range of P(complete): mean, widest", &|score| {
            let spread = score.spread.as_ref()?;
            Some(format!("{:.2}, {:.2}", spread.mean_range?, spread.widest_range?))
        }),
    ];
    let cases = count(summary.cases, "case");
    table::print(out, "", headings(&*cases), &Vec::from_iter(measures.into_iter().flatten()))?;

    let recipes: BTreeSet<_> =
        summary.scores.values().flat_map(|score| score.recipes.keys()).collect();
    let recipes = recipes
        .into_iter()
        .filter_map(|name| row(&one_line(name, 40), &|score| recipe(score, name)));
    writeln!(out)?;
    table::print(out, "", headings("accepted, by recipe (first miss)"), &Vec::from_iter(recipes))?;

    writeln!(out)?;
    for (contender, score) in &summary.scores {
        for (model, wording) in &score.models {
            let line = format!("{}: {}, wording {wording}", word(contender), one_line(model, 100));
            writeln!(out, "{}", paint(DIM, line))?;
        }
    }
    if let Some(shortcut) = summary.shortcut {
        writeln!(out, "The shortcut takes {shortcut}.")?;
    }
    let note = "Only the rules ever act. A model's action is what its label would imply.";
    writeln!(out, "{}", paint(DIM, note))?;
    if regressions.is_some_and(<[_]>::is_empty) {
        writeln!(out, "{}", paint(GOOD, "No worse than the baseline."))?;
    }
    for Regression { contender, measure, before, after } in regressions.unwrap_or_default() {
        let worse = paint(BAD, "Worse than the baseline:");
        writeln!(out, "{worse} {}, {measure}: {after}, was {before}", word(contender))?;
    }
    Ok(())
}

fn recipe(score: &Score, name: &str) -> Option<String> {
    let recipe = score.recipes.get(name)?;
    let miss = recipe.first_miss.as_ref().map(|id| format!(" ({})", one_line(id, 24)));
    Some(format!("{}/{}{}", recipe.accepted.count, recipe.accepted.of, miss.unwrap_or_default()))
}

fn time(ms: f64) -> String {
    if ms < 10.0 { format!("{ms:.2} ms") } else { format!("{ms:.0} ms") }
}
