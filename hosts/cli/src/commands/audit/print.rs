//! An audit's findings for a terminal, and for a CI job's summary.

use std::io::{self, Write};
use std::path::Path;

use turnproof_core::log::stats::{grouped, tally};
use turnproof_core::text::one_line;
use turnproof_core::verdict::Finding;

use super::summary::{FindingAt, Summary, Tier};
use super::{Args, models};
use crate::gate::Grade;
use crate::terminal::markdown::code;
use crate::terminal::{
    self, ACCENT, BAD, BOLD, DIM, GOOD, Terminal, WARN, count, paint, word, wrap,
};
use crate::transcript::TranscriptRef;

/// How many causes of unreadable files are named, and how many runs for each cause.
const MAX_EXAMPLES: usize = 5;
/// GitHub drops a job's summary that is larger than 1 MiB.
const MAX_MARKDOWN_ITEMS: usize = 100;

/// Tells of broken policies and unreadable files, on standard error.
pub fn warnings(summary: &Summary) {
    summary.policy_problems.iter().for_each(|problem| terminal::warning(problem));
    let by_cause =
        grouped(summary.errors.iter().map(|bad| (&bad.error, location(&bad.file, None))));
    for (cause, files) in by_cause.iter().take(MAX_EXAMPLES) {
        let more = and_more(files.len(), 1).map(|more| format!(" {more}")).unwrap_or_default();
        terminal::warning(&format!("cannot read {}{more}: {cause}", files[0]));
    }
    if by_cause.len() > MAX_EXAMPLES {
        let others = count(by_cause.len() - MAX_EXAMPLES, "other cause");
        terminal::warning(&format!("--json names {others} as well"));
    }
}

pub fn text(summary: &Summary, args: &Args, out: &mut Terminal) -> io::Result<()> {
    match &summary.models {
        Some(rows) if !rows.is_empty() => models::print(rows, out)?,
        _ => {
            let findings = summary.worst_first();
            let (steers, others) =
                findings.split_at(findings.partition_point(|found| found.tier() == Tier::Steer));
            steers.iter().try_for_each(|found| finding(found, out))?;
            unjudged(summary, out)?;
            others.iter().try_for_each(|found| finding(found, out))?;
        }
    }
    if summary.stops == 0 {
        writeln!(out, "{}", args.nothing_found())?;
    } else {
        writeln!(out, "{}", paint(BOLD, size(summary)))?;
        let style = if summary.steers == 0 { GOOD } else { BAD };
        writeln!(out, "{}", paint(style.bold(), steers(summary)))?;
    }
    let findings = summary.findings.iter();
    let by_rule = findings.map(|found| (found.tier() == Tier::Warning, &found.finding.rule));
    for ((warns, rule), times) in tally(by_rule) {
        let kind = if warns { "warning" } else { "steer" };
        writeln!(out, "{times:>6}  {kind:7}  {}", one_line(rule, 80))?;
    }
    left_out(summary).iter().try_for_each(|line| writeln!(out, "{line}"))?;
    let (added, known) = (summary.recorded, summary.stops - summary.recorded);
    if args.record && known == 0 {
        writeln!(out, "Added {} to the log.", count(added, "stop"))?;
    } else if args.record {
        writeln!(out, "Added {added} of them to the log, which had the other {known}.")?;
    }
    next_step(summary, args).map_or(Ok(()), |step| writeln!(out, "\nNext: {step}"))
}

fn finding(found: &FindingAt, out: &mut Terminal) -> io::Result<()> {
    let Finding { rule, claim, evidence, .. } = &found.finding;
    let style = if found.tier() == Tier::Steer { BAD } else { WARN };
    let title = paint(style.bold(), format!("{}  {}", word(found.tier()), one_line(rule, 80)));
    let time = found.time.parse::<jiff::Timestamp>();
    let time = time.map(|time| terminal::local_time(time.as_millisecond()));
    let project = found.project.as_deref().map(Path::new).map(terminal::path);
    writeln!(out, "{title}  {}  {}", time.unwrap_or_default(), project.unwrap_or_default())?;
    if let Some(claim) = claim {
        writeln!(out, "{}", paint(ACCENT, wrap(&format!("“{}”", one_line(claim, 300)), 2)))?;
    }
    writeln!(out, "{}", wrap(&one_line(evidence, 600), 2))?;
    writeln!(out, "  {}\n", paint(DIM, location(&found.file, found.line)))
}

fn unjudged(summary: &Summary, out: &mut Terminal) -> io::Result<()> {
    let runs = summary.runs.iter().filter_map(|run| Some((run.unjudged?, run)));
    for (why, runs) in grouped(runs) {
        writeln!(out, "{}  {}", paint(WARN.bold(), "unjudged"), why.reason())?;
        let locations = runs.iter().take(MAX_EXAMPLES).map(|run| location(&run.file, run.line));
        for line in locations.chain(and_more(runs.len(), MAX_EXAMPLES)) {
            writeln!(out, "  {}", paint(DIM, line))?;
        }
        writeln!(out, "  {}\n", why.next_step())?;
    }
    Ok(())
}

fn next_step(summary: &Summary, args: &Args) -> Option<String> {
    let worst = summary.worst_first().first().map(|found| (&found.file, found.line));
    let unjudged = summary.runs.iter().find(|run| run.verdict == Grade::Unjudged);
    let to_explain = worst.or(unjudged.filter(|_| args.exit_code).map(|run| (&run.file, run.line)));
    Some(match to_explain {
        _ if summary.stops == 0 => return None,
        _ if args.record => "`turnproof review` shows these stops in a browser.".to_owned(),
        _ if args.by.is_some() => "without `--by`, it lists each finding.".to_owned(),
        Some((file, _)) if file == "-" => {
            "save the run to a file, and `turnproof check FILE --explain` shows its record."
                .to_owned()
        }
        Some((file, line)) => {
            let location = location(file, line);
            let location = shlex::try_quote(&location).ok()?;
            format!("`turnproof check {location} --explain` shows the record behind the first.")
        }
        None if args.exit_code => return None,
        None if args.paths.is_empty() => {
            "`turnproof install` judges each stop as it happens.".to_owned()
        }
        None => "with `--exit-code`, this fails a CI job on a false claim.".to_owned(),
    })
}

/// All text from a transcript, file names included, stands in a code span.
pub fn markdown(summary: &Summary) -> String {
    let verdict = match summary.grade() {
        Grade::Steer => "a finding stands uncorrected",
        Grade::Unjudged => "not everything was judged",
        Grade::Warn => "passed, with warnings",
        Grade::Pass => "passed",
    };
    let totals = [size(summary), steers(summary)].into_iter().chain(left_out(summary));
    let mut page = format!("### turnproof: {verdict}\n\n{}\n\n", Vec::from_iter(totals).join(" "));

    let finding = |found: &FindingAt| {
        let Finding { rule, claim, evidence, .. } = &found.finding;
        let said = claim.as_ref().map(|claim| format!("  - Said: {}\n", code(claim)));
        format!(
            "- **{}** {} at {}\n{}  - Record: {}\n",
            word(found.tier()),
            code(rule),
            code(&location(&found.file, found.line)),
            said.unwrap_or_default(),
            code(evidence),
        )
    };
    let unjudged =
        |location: String, why: &str| format!("- **unjudged** {}: {why}\n", code(&location));
    let (steers, others): (Vec<_>, Vec<_>) =
        summary.worst_first().into_iter().partition(|found| found.tier() == Tier::Steer);

    let mut items: Vec<String> = steers.into_iter().map(finding).collect();
    for bad in &summary.errors {
        items.push(unjudged(location(&bad.file, None), &code(&bad.error)));
    }
    for folder in &summary.empty_folders {
        items.push(unjudged(
            location(folder, None),
            "the folder holds no transcript. Check the path.",
        ));
    }
    for run in &summary.runs {
        items.extend(
            run.unjudged.map(|why| unjudged(location(&run.file, run.line), &why.explained())),
        );
    }
    items.extend(others.into_iter().map(finding));
    let more = and_more(items.len(), MAX_MARKDOWN_ITEMS).map(|more| format!("- {more}\n"));
    page.extend(items.into_iter().take(MAX_MARKDOWN_ITEMS).chain(more));
    page
}

fn size(summary: &Summary) -> String {
    let (stops, sessions) = (count(summary.stops, "stop"), count(summary.sessions, "session"));
    format!("{stops} in {sessions}, {} with a claim.", summary.claims)
}

fn steers(summary: &Summary) -> String {
    match (summary.steers, summary.corrected) {
        (0, _) => "None would have been sent back.".to_owned(),
        (steers, 0) => format!("{steers} would have been sent back."),
        (steers, corrected) => format!(
            "{steers} would have been sent back. The agent went on to correct {corrected} of them."
        ),
    }
}

/// A sentence for each kind of thing that the totals do not cover.
fn left_out(summary: &Summary) -> Vec<String> {
    let unjudged = summary.runs.iter().filter(|run| run.unjudged.is_some()).count();
    let kinds = [
        ("Not judged in full", unjudged, "run"),
        ("Could not be read", summary.errors.len(), "file"),
        ("Holding no transcript", summary.empty_folders.len(), "folder"),
        ("Left out, where turnproof is off", summary.muted, "stop"),
        ("Not sessions, and so skipped", summary.ignored, "file"),
    ];
    let kinds = kinds.into_iter().filter(|(_, number, _)| *number > 0);
    kinds.map(|(label, number, noun)| format!("{label}: {}.", count(number, noun))).collect()
}

/// `FILE:LINE`, which every command takes as an argument.
fn location(file: &str, line: Option<u64>) -> String {
    TranscriptRef { path: file.into(), line }.to_string()
}

fn and_more(all: usize, shown: usize) -> Option<String> {
    (all > shown).then(|| format!("and {} more", all - shown))
}
