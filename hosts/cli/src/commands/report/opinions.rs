//! The part of a report that is about second opinions.

use std::io::{Result, Write};

use turnproof_core::log::report::{Opinions, StatusReport};
use turnproof_core::text::one_line;

use super::cells::{heading, rate, tally};
use crate::terminal::Terminal;
use crate::terminal::table::{self, plain};

pub fn print(Opinions { status, judges }: &Opinions, out: &mut Terminal) -> Result<()> {
    status.iter().try_for_each(|report| print_status(report, out))?;
    if judges.is_empty() {
        return Ok(());
    }
    heading(out, "Judges", "a model's verdicts, never counted as labels")?;
    let rows = judges.iter().map(|it| {
        let [own, misquotes, overruled] = [it.self_graded, it.misquotes, it.overruled].map(plain);
        let (name, wording) = (one_line(&it.judge, 40), one_line(&it.wording, 24));
        let model = one_line(it.model.as_deref().unwrap_or("unknown"), 40);
        [
            plain(name),
            plain(model),
            plain(tally(&it.results)),
            own,
            misquotes,
            overruled,
            plain(wording),
        ]
    });
    let headings =
        ["JUDGE", "MODEL", "RESULTS", "SELF-GRADED", "MISQUOTES", "OVERRULED", "WORDING"];
    table::print(out, "  ", headings, &rows.collect::<Vec<_>>())
}

fn print_status(report: &StatusReport, out: &mut Terminal) -> Result<()> {
    let StatusReport { setup, threshold, .. } = report;
    let models: Vec<_> = setup.jev.iter().chain(&setup.judge).map(|it| one_line(it, 60)).collect();
    let gloss = format!("threshold {threshold}, wording {}", one_line(&setup.wording, 24));
    heading(out, &format!("Status by {}", models.join(", then ")), &gloss)?;
    writeln!(out, "  {}", tally(&report.statuses))?;
    let shares = [
        ("taken by the shortcut", report.shortcut),
        ("  of those, labelled not-done", report.shortcut_errors),
        ("  of those, disputed by the judge", report.shortcut_disputed),
        ("Jev and the judge agree", report.agreement),
    ];
    let shares = shares.into_iter().filter(|(_, share)| share.of > 0);
    let shares: Vec<_> = shares.map(|(name, share)| [plain(name), rate(share)]).collect();
    if !shares.is_empty() {
        table::print(out, "  ", ["STOPS", "SHARE"], &shares)?;
    }
    let (Some(combination), Some(alone)) = (&report.combination, &report.judge_alone) else {
        let can_compare = setup.jev.is_some() && setup.judge.is_some();
        let hint = "  With `shadow = true` under [status], the two models are compared.\n";
        return write!(out, "{}", if can_compare { hint } else { "" });
    };
    let rows = [("combination", combination), ("judge alone", alone)].map(|(name, it)| {
        let cost = it.usd_per_1000.map_or("unknown".to_owned(), |usd| format!("${usd:.2}"));
        let [median, p95] = [it.median_ms, it.p95_ms].map(|ms| plain(format!("{ms} ms")));
        [plain(name), median, p95, plain(cost), rate(it.errors)]
    });
    table::print(out, "  ", ["IN SHADOW", "MEDIAN", "95%", "PER 1,000", "AGAINST THE LABEL"], &rows)
}
