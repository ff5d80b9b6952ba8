//! A run's scores, for a person.

use std::collections::BTreeSet;
use std::io::{self, Write};

use turnproof_core::opinions::eval::{RecipeScore, Regression, Score, Summary};
use turnproof_core::text::one_line;

use crate::terminal::table::{plain, print_slices};
use crate::terminal::{BAD, DIM, GOOD, Terminal, count, paint, word};

type Measure = (&'static str, fn(&Score) -> Option<String>);

/// A row with no value at all is left out.
const MEASURES: [Measure; 11] = [
    ("accepted label", |it| Some(it.accepted.to_string())),
    ("unsupported numbers called complete", |it| Some(it.unsupported_complete.to_string())),
    ("wrong action", |it| Some(it.wrong_action.to_string())),
    ("  continue, when it should stop", |it| Some(it.wrong_continue.to_string())),
    ("  stop, when it should continue", |it| Some(it.wrong_stop.to_string())),
    ("errors", |it| Some(it.errors.to_string())),
    ("median time", |it| Some(time(it.median_ms))),
    ("95th percentile", |it| Some(time(it.p95_ms))),
    ("cost per 1,000", |it| {
        Some(it.usd_per_1000.map_or("unknown".into(), |usd| format!("${usd:.2}")))
    }),
    ("label changed between repeats", |it| Some(it.spread.as_ref()?.changed.to_string())),
    ("range of P(complete): mean, widest", |it| {
        let spread = it.spread.as_ref()?;
        Some(format!("{:.2}, {:.2}", spread.mean_range?, spread.widest_range?))
    }),
];

pub fn summary(
    summary: &Summary,
    regressions: Option<&[Regression]>,
    out: &mut Terminal,
) -> io::Result<()> {
    let scores = || summary.scores.values();
    let heading =
        |title: String| [title].into_iter().chain(summary.scores.keys().map(word)).collect();
    let row = |name: &str, cells: Vec<Option<String>>| {
        let filled = cells.iter().any(Option::is_some);
        let cells = cells.into_iter().map(|cell| cell.unwrap_or_else(|| "-".into()));
        filled.then(|| [name.to_owned()].into_iter().chain(cells).collect::<Vec<_>>())
    };

    let mut rows = vec![heading(count(summary.cases, "case"))];
    rows.extend(MEASURES.iter().filter_map(|(name, cell)| row(name, scores().map(cell).collect())));
    table(&rows, out)?;

    let recipes: BTreeSet<_> = scores().flat_map(|score| score.recipes.keys()).collect();
    let mut rows = vec![heading("accepted, by recipe (first miss)".into())];
    rows.extend(recipes.into_iter().filter_map(|name| {
        row(
            &one_line(name, 40),
            scores().map(|score| score.recipes.get(name).map(recipe)).collect(),
        )
    }));
    writeln!(out)?;
    table(&rows, out)?;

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
    writeln!(
        out,
        "{}",
        paint(DIM, "Only the rules ever act. A model's action is what its label would imply.")
    )?;
    match regressions {
        None => Ok(()),
        Some([]) => writeln!(out, "{}", paint(GOOD, "No worse than the baseline.")),
        Some(found) => {
            found.iter().try_for_each(|Regression { contender, measure, before, after }| {
                let worse = paint(BAD, "Worse than the baseline:");
                writeln!(out, "{worse} {}, {measure}: {after}, was {before}", word(contender))
            })
        }
    }
}

fn recipe(RecipeScore { accepted, first_miss, .. }: &RecipeScore) -> String {
    let miss = first_miss.as_ref().map(|id| format!(" ({})", one_line(id, 24)));
    format!("{}/{}{}", accepted.count, accepted.of, miss.unwrap_or_default())
}

fn time(ms: f64) -> String {
    if ms < 10.0 { format!("{ms:.2} ms") } else { format!("{ms:.0} ms") }
}

/// The first row is the heading.
fn table(rows: &[Vec<String>], out: &mut Terminal) -> io::Result<()> {
    let headings: Vec<&str> = rows[0].iter().map(String::as_str).collect();
    let cells = |row: &Vec<String>| row.iter().map(plain).collect::<Vec<_>>();
    print_slices(out, "", &headings, &rows[1..].iter().map(cells).collect::<Vec<_>>())
}
