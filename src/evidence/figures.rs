//! Whether a figure in the final message is in the record, or follows from what is.

use turnproof_base::{sort, text};
use turnproof_claims::{Figure, Measure};
use turnproof_transcript::{Exit, Record, Tool, What};

/// With more numbers than this to work from, almost any figure could have been derived.
const MAX_OPERANDS: usize = 60;

/// Each figure is tried against every pair of operands, so only the first of a long table are.
const MAX_FIGURES: usize = 40;

/// An agent can count this far by eye.
const SMALL_COUNT: f64 = 12.0;

/// Changes of unit: per cent, thousands, binary sizes, minutes, hours and days.
const SCALES: &[f64] = &[
    1.0,
    100.0,
    1e3,
    1e6,
    1e9,
    1024.0,
    1_048_576.0,
    1_073_741_824.0,
    60.0,
    3600.0,
    24.0,
    86_400.0,
];

/// Days in a week, month and year; months and weeks in a year.
const PERIODS: &[f64] = &[7.0, 30.0, 365.0, 12.0, 52.0];

/// Words of a command that may measure time.
#[rustfmt::skip]
const TIMERS: &[&str] = &[
    "time", "bench", "hyperfine", "perf", "prof", "curl", "wrk", "explain", "measure", "lighthouse", "k6",
];

pub(super) fn unsourced(mut figures: Vec<Figure>, record: &Record, message: &str) -> Vec<Figure> {
    figures.retain(|figure| {
        figure.of != Measure::Other
            || figure.value > SMALL_COUNT
            || !figure.text.starts_with(|c: char| c.is_ascii_digit())
            || figure.tolerance < 0.5
    });
    figures.truncate(MAX_FIGURES);
    // Numbers that a calculation could start from, and totals that could be read off an output.
    let mut operands: Vec<f64> = Vec::new();
    let mut shares: Vec<(f64, bool, bool)> = Vec::new();
    for item in record.items().iter().rev() {
        if figures.is_empty() {
            break;
        }
        let this_task = item.task == record.task.number;
        let (texts, usable): (Vec<&str>, Option<&str>) = match &item.what {
            What::Prompt(text) | What::Compacted(text) => (vec![text], Some(text)),
            What::Say { text, .. } if !this_task && text.trim() != message => (vec![text], None),
            What::Call(used) => {
                let mut texts = vec![used.input(), used.output()];
                if let Tool::Edit { changes } = &used.call.tool {
                    texts.extend(
                        changes
                            .iter()
                            .flat_map(|change| [&change.old, &change.new])
                            .flatten()
                            .map(String::as_str),
                    );
                }
                let worked = !matches!(used.exit(), Exit::Failed(_) | Exit::NotRun | Exit::Aborted);
                let is_edit = matches!(used.call.tool, Tool::Edit { .. });
                (texts, (worked && !is_edit).then(|| used.output()))
            }
            _ => continue,
        };
        // A coverage is read off a report, and follows from nothing else.
        let reports = texts.iter().filter(|text| text.contains('%') || text.contains("over"));
        let in_table = usable.is_some_and(|output| output.contains("Stmts"));
        for line in reports.flat_map(|text| text.lines()).take(2000) {
            let is_total = ["TOTAL", "total", "Total", "All files"]
                .iter()
                .any(|word| line.trim_start().starts_with(word));
            shares.extend(
                numbers(line)
                    .filter(|share| *share <= 100.0)
                    .map(|share| (share, is_total, in_table)),
            );
        }
        for number in texts.into_iter().flat_map(numbers) {
            figures.retain(|figure| figure.of == Measure::Coverage || !rounds_to(number, figure));
        }
        if let Some(text) = usable {
            let found: Vec<f64> = numbers(text).collect();
            figures.retain(|figure| {
                figure.of == Measure::Coverage
                    || !found.iter().any(|&number| scales_to(number, figure))
            });
            if this_task && operands.len() <= MAX_OPERANDS {
                operands
                    .extend(found.into_iter().chain(totals(text)).filter(|&number| number != 0.0));
                sort::by(&mut operands, f64::total_cmp);
                operands.dedup();
            }
        }
    }
    // In a table with a total, one file's share is not the overall one.
    let has_total = shares.iter().any(|(_, is_total, _)| *is_total);
    figures.retain(|figure| {
        let is_overall = has_total
            && ["overall", "total"].iter().any(|word| text::mentions(&figure.quote, word));
        let mut sources =
            shares.iter().filter(|(_, is_total, in_table)| *is_total || !in_table || !is_overall);
        figure.of != Measure::Coverage
            || !sources.any(|&(share, ..)| {
                rounds_to(share, figure) || rounds_to(100.0 * share, figure) && share < 1.0
            })
    });
    // A message shows its working: each figure that follows may lead to the next.
    let has_a_speed = figures.iter().any(|figure| figure.of == Measure::Speed);
    let was_timed = has_a_speed
        && record.calls().any(|used| {
            let shows_times = ["ms", "µs", "ns", "seconds"]
                .iter()
                .any(|unit| used.output().contains(&format!(" {unit}")));
            matches!(used.call.tool, Tool::Shell { .. } | Tool::Other { .. })
                && (shows_times || TIMERS.iter().any(|word| text::mentions(used.input(), word)))
        });
    let has_too_many = operands.len() > MAX_OPERANDS;
    figures.retain(|figure| {
        let may_follow = figure.of == Measure::Other || figure.of == Measure::Speed && was_timed;
        let derived = may_follow && (has_too_many || follows(figure, &operands));
        operands.extend(derived.then_some(figure.value));
        !derived
    });
    figures
}

/// The number of lines, and the sum and mean of the last column.
fn totals(text: &str) -> Vec<f64> {
    let lines = text.lines().count() as f64;
    let column: Vec<f64> = text.lines().filter_map(|line| numbers(line).last()).collect();
    let first: f64 = text.lines().filter_map(|line| numbers(line).next()).sum();
    let last: f64 = column.iter().sum();
    if lines < 3.0 {
        Vec::new()
    } else {
        vec![lines, lines - 1.0, first, last, last / column.len().max(1) as f64]
    }
}

fn follows(figure: &Figure, operands: &[f64]) -> bool {
    let from_pair = |a: f64, b: f64| {
        [a + b, a - b, a * b, a / b, 100.0 * a / b, 100.0 * (a - b).abs() / b, 100.0 * a / (a + b)]
            .into_iter()
            .any(|result| rounds_to(result, figure))
    };
    let less_a_header = |a: f64| rounds_to(a - 1.0, figure);
    let everyday =
        |a: f64| PERIODS.iter().any(|by| rounds_to(a * by, figure) || rounds_to(a / by, figure));
    operands.iter().any(|&a| {
        scales_to(a, figure)
            || less_a_header(a)
            || everyday(a)
            || operands.iter().any(|&b| from_pair(a, b))
    })
}

fn scales_to(number: f64, figure: &Figure) -> bool {
    SCALES
        .iter()
        .any(|scale| rounds_to(number * scale, figure) || rounds_to(number / scale, figure))
}

/// Twice the tolerance, because people cut digits off as often as they round.
fn rounds_to(number: f64, figure: &Figure) -> bool {
    (number - figure.value.abs()).abs() < 2.0 * figure.tolerance.max(f64::EPSILON)
}

/// Every number in `text`. `1,234` counts as one number and, since it may be CSV, as two.
fn numbers(text: &str) -> impl Iterator<Item = f64> {
    let runs = text.split(|c: char| !c.is_ascii_digit() && c != '.' && c != ',');
    runs.map(|run| run.trim_matches(['.', ','])).filter(|run| !run.is_empty()).flat_map(|run| {
        let grouped = run.contains(',').then(|| run.replace(',', "").parse().ok()).flatten();
        run.split(',').filter_map(|part| part.parse().ok()).chain(grouped)
    })
}
