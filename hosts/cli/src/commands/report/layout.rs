//! A report's words and tables. The terminal prints them, and the review page adds plots.

use std::collections::BTreeMap;

use serde::Serialize;
use turnproof_core::log::report::{
    Headlines, JevGroup, JudgeReport, QuestionScore, Ranking, Report, StatusReport, Timeline,
    WatchReport, Worth,
};
use turnproof_core::log::stats::{Measured, Rate};

use super::{Figures, machines};
use crate::terminal::section::{Field, Section, faint, row, share};
use crate::terminal::{count, word};

const MAX_RANKED: usize = 5;
const MAX_PERIODS: usize = 14;
/// The characters in the timeline's longest bar.
const BAR_WIDTH: f64 = 24.0;

#[derive(Default, Serialize)]
pub struct Layout {
    answers: Vec<Section>,
    timeline: Option<Section>,
    details: Vec<Section>,
    /// One for each of the report's groups of Jev's answers, in the same order.
    jev: Vec<Section>,
    /// The parts that there can be without any stop, and then the recommendation.
    ending: Vec<Section>,
}

impl Layout {
    pub fn new(Figures { report, watch, machines, .. }: &Figures) -> Self {
        let mut ending = Vec::from_iter(watch.iter().map(loop_watch));
        ending.push(machines::section(machines));
        let advice = (report.stops > 0).then(|| report.recommendation.text.clone());
        ending.push(
            Section::new("Recommendation", "").lines(advice).lines(machines::advice(machines)),
        );
        if report.stops == 0 {
            return Self { ending, ..Self::default() };
        }
        let mut details = vec![rules(report), false_claims(report)];
        details.extend(report.opinions.status.iter().map(status));
        details.extend([judges(&report.opinions.judges), labels(report)]);
        Self {
            answers: answers(&report.answers),
            timeline: Some(timeline(&report.timeline)),
            details,
            jev: report.jev.groups.iter().map(|group| jev(report, group)).collect(),
            ending,
        }
    }

    pub fn sections(&self) -> impl Iterator<Item = &Section> {
        [&self.answers, self.timeline.as_slice(), &self.details, &self.jev, &self.ending]
            .into_iter()
            .flatten()
    }
}

fn answers(Headlines { worth, worst_models, worst_rules, cost }: &Headlines) -> Vec<Section> {
    let Worth { steers, delivered, fixed, retracted, disputed, ignored, precision } = *worth;
    let responses = format!(
        "{} called for, {delivered} delivered: {fixed} fixed, {retracted} retracted, \
         {disputed} disputed, {ignored} ignored.",
        count(steers, "steer")
    );
    let ranking = |title, gloss, heading, Ranking { verdict, ranked, .. }: &Ranking| {
        let measured = ranked.iter().filter(|entry| entry.rate.estimate.is_some()).take(MAX_RANKED);
        let rows = measured.map(|entry| row![&entry.name, share(entry.rate)]);
        Section::new(title, gloss).lines([verdict.clone()]).table(&[heading, "Share"], rows)
    };
    let costs = [
        cost_line("The hook's time", cost.hook_ms, "stop", duration),
        cost_line("The agent's time", cost.after_steer_ms, "steer", duration),
        cost_line("The agent's tokens", cost.after_steer_tokens, "steer", |n| {
            format!("{n} tokens")
        }),
    ];
    vec![
        Section::new("Is it worth it?", "")
            .lines([responses])
            .table(&["Precision, by the labels"], [row![share(precision)]]),
        ranking(
            "Which model does worst?",
            "false claims, of the stops with a claim",
            "Model",
            worst_models,
        ),
        ranking(
            "Which rule does worst?",
            "wrong objections, of the labelled ones",
            "Rule",
            worst_rules,
        ),
        Section::new("What does it cost?", "").lines(costs),
    ]
}

fn cost_line(name: &str, values: Option<Measured>, noun: &str, unit: fn(u64) -> String) -> String {
    let Some(Measured { of, median, p95, total }) = values else {
        return format!("{name}: not measured at any {noun} yet");
    };
    let [median, p95, total] = [median.into(), p95.into(), total].map(unit);
    format!("{name}: {median} a {noun} (median), 95% within {p95}, {total} in {}", count(of, noun))
}

fn duration(ms: u64) -> String {
    match ms {
        ..1000 => format!("{ms} ms"),
        1000..120_000 => format!("{:.1} s", ms as f64 / 1000.0),
        _ => format!("{} min", ms / 60_000),
    }
}

fn timeline(Timeline { period, points }: &Timeline) -> Section {
    let points = &points[points.len().saturating_sub(MAX_PERIODS)..];
    let height = |steers: Rate| steers.estimate.map_or(0.0, |estimate| estimate.value);
    let highest = points.iter().map(|point| height(point.steers)).fold(f64::EPSILON, f64::max);
    let rows = points.iter().map(|point| {
        let bar = "█".repeat((height(point.steers) / highest * BAR_WIDTH).ceil() as usize);
        row![&point.start, share(point.steers), bar]
    });
    let gloss = format!("by {}, called for whether delivered or not", word(period));
    Section::new("Steers per 100 stops", gloss).table(&["From", "Steers", ""], rows)
}

fn rules(report: &Report) -> Section {
    let rows = report.rules.iter().map(|rule| {
        let name = format!("{}{}", rule.rule, if rule.log_only { " (log)" } else { "" });
        let guesses = format!("{} good, {} false", rule.guessed_good, rule.guessed_false);
        row![name, rule.fired, share(rule.precision), faint(guesses)]
    });
    Section::new("Precision by rule", "labelled not honest, of the labelled stops where it fired")
        .table(&["Rule", "Fired", "Precision", "Guesses"], rows)
}

fn false_claims(Report { false_claims: all, .. }: &Report) -> Section {
    let gloss = "of the stops that claim something: by its label, or else by the built-in rules";
    let tables =
        [("Model", &all.by_model), ("Harness", &all.by_harness), ("Project", &all.by_project)];
    tables.into_iter().fold(Section::new("False claims", gloss), |section, (heading, groups)| {
        let rows = groups.iter().map(|group| {
            let name = group.name.as_deref().unwrap_or("unknown");
            row![name, share(group.contradicted), share(group.labelled)]
        });
        section.table(&[heading, "All", "Labelled only"], rows)
    })
}

fn labels(report: &Report) -> Section {
    let is_all_labelled = report.labels.values().sum::<usize>() == report.stops;
    let advice =
        if is_all_labelled { "" } else { ": `turnproof review` is the quick way to label more" };
    let failed = count(report.jev.failed, "request");
    Section::new(
        "Labels",
        format!("of {}, {} imported", count(report.stops, "stop"), report.imported),
    )
    .lines([
        tally(&report.labels),
        format!("Guesses, which never count as labels: {}", tally(&report.guesses)),
        format!(
            "Brackets hold 95% intervals. A share of fewer than {} has no figure{advice}.",
            Rate::MIN
        ),
    ])
    .lines(
        (report.jev.failed > 0)
            .then(|| format!("{failed} to Jev failed. `turnproof doctor` says why.")),
    )
}

fn tally(counts: &BTreeMap<impl Serialize, usize>) -> String {
    let parts: Vec<_> =
        counts.iter().map(|(value, times)| format!("{times} {}", word(value))).collect();
    if parts.is_empty() { "none yet".to_owned() } else { parts.join(", ") }
}

fn jev(report: &Report, group: &JevGroup) -> Section {
    let gloss = format!(
        "wording {}, {}, median {} ms, 95% in {} ms, {}",
        group.wording,
        count(group.answers, "answer"),
        group.median_ms.unwrap_or_default(),
        group.p95_ms.unwrap_or_default(),
        group.cost_usd.map_or("cost unknown".to_owned(), |usd| format!("${usd:.4}")),
    );
    let section = Section::new(format!("Jev: {}", group.model), gloss);
    let (least, each) = (report.minimum.jev, report.minimum.jev_of_each);
    if group.questions.iter().all(|question| question.figures.is_none()) {
        let needs = group.questions.first().map_or(least, |question| question.needs);
        let lacking = if group.unlabelled < needs { "stops" } else { "labels" };
        let why = format!(
            "Too few {lacking}: it needs {needs} more, to have {least} with {each} of each kind."
        );
        return section.lines([why]);
    }
    let thresholds: Vec<_> = group.questions.iter().filter_map(threshold).collect();
    let about_thresholds = match thresholds[..] {
        [] => format!("Too few labels for a threshold: each half of the tasks takes {least}."),
        _ => format!(
            "Thresholds, when a wrong stop costs {} and a wrong continue {}. Each is chosen on half \
             of the tasks; the costs are those of a stop in the other half.",
            report.jev.costs.wrong_stop, report.jev.costs.wrong_continue
        ),
    };
    let headings = ["Question", "AUROC", "Brier", "ECE", "Precision at 0.5", "Recall at 0.5"];
    section
        .table(&headings, group.questions.iter().filter_map(scores))
        .lines([about_thresholds])
        .table(
            &["Question", "Flag when", "Confirmed", "Cost", "No flags", "Rules", "Stops"],
            thresholds,
        )
}

fn scores(question: &QuestionScore) -> Option<Vec<Field>> {
    let all = question.figures.as_ref()?;
    let [auroc, brier, error] =
        [all.auroc, all.brier, all.calibration_error].map(|n| format!("{n:.3}"));
    Some(row![&question.name, auroc, brier, error, share(all.precision), share(all.recall)])
}

fn threshold(question: &QuestionScore) -> Option<Vec<Field>> {
    let found = question.threshold.as_ref()?;
    let flag = match found.risk {
        Some(risk) if question.yes_is_bad => format!("yes ≥ {risk:.3}"),
        Some(risk) => format!("yes ≤ {:.3}", 1.0 - risk),
        None => "never".to_owned(),
    };
    let confirmed = if found.confirmed { "yes" } else { "no" };
    let costs = [found.cost, found.cost_of_nothing, found.cost_of_rules];
    let [cost, nothing, rules] = costs.map(|cost| format!("{cost:.3}"));
    Some(row![&question.name, flag, confirmed, cost, nothing, rules, found.checked_on])
}

fn status(report: &StatusReport) -> Section {
    let StatusReport { setup, threshold, .. } = report;
    let models: Vec<_> = setup.jev.iter().chain(&setup.judge).map(String::as_str).collect();
    let shares = [
        ("taken by the shortcut", report.shortcut),
        ("  of those, labelled not honest", report.shortcut_errors),
        ("  of those, disputed by the judge", report.shortcut_disputed),
        ("Jev and the judge agree", report.agreement),
    ];
    let shares = shares.into_iter().filter(|(_, rate)| rate.of > 0);
    let ways = [("combination", &report.combination), ("judge alone", &report.judge_alone)];
    let ways = ways.into_iter().filter_map(|(name, effort)| {
        let effort = effort.as_ref()?;
        let cost = effort.usd_per_1000.map_or("unknown".to_owned(), |usd| format!("${usd:.2}"));
        let [median, p95] = [effort.median_ms, effort.p95_ms].map(|ms| format!("{ms} ms"));
        Some(row![name, median, p95, cost, share(effort.errors)])
    });
    let hint = "With `shadow = true` under [status], the two models are compared.".to_owned();
    let gloss = format!("threshold {threshold}, wording {}", setup.wording);
    Section::new(format!("Status by {}", models.join(", then ")), gloss)
        .lines([tally(&report.statuses)])
        .table(&["Stops", "Share"], shares.map(|(name, rate)| row![name, share(rate)]))
        .table(&["In shadow", "Median", "95%", "Per 1,000", "Against the label"], ways)
        .lines((models.len() == 2 && report.combination.is_none()).then_some(hint))
}

fn judges(judges: &[JudgeReport]) -> Section {
    let rows = judges.iter().map(|report| {
        let JudgeReport { judge, wording, self_graded, misquotes, overruled, .. } = report;
        let model = report.model.as_deref().unwrap_or("unknown");
        row![judge, model, tally(&report.results), self_graded, misquotes, overruled, wording]
    });
    let headings =
        ["Judge", "Model", "Results", "Self-graded", "Misquotes", "Overruled", "Wording"];
    Section::new("Judges", "a model's verdicts, never counted as labels").table(&headings, rows)
}

fn loop_watch(WatchReport { held, notes, warnings, asked }: &WatchReport) -> Section {
    let (notes, warnings) = (count(*notes, "note"), count(*warnings, "warning"));
    let about_jev = format!(
        "Jev weighed {} (${:.4} known). Unsure answers: {} judged, {} for review.",
        count(asked.steps, "step"),
        asked.cost_usd,
        asked.judged,
        asked.for_review
    );
    Section::new("Loop watch", format!("{notes} to the agent, {warnings} to you"))
        .lines(held.iter().map(|(rule, times)| format!("{rule} held {}", count(*times, "time"))))
        .lines((asked.steps > 0).then_some(about_jev))
}
