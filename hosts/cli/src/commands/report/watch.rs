//! The loop watch's lines of a report.

use std::io::{Result, Write};

use turnproof_core::log::WatchReport;
use turnproof_core::text::one_line;

use crate::terminal::{BOLD, Terminal, count, paint};

pub fn print(report: &WatchReport, out: &mut Terminal) -> Result<()> {
    let WatchReport { held, notes, warnings, asked } = report;
    let (notes, warnings) = (count(*notes, "note"), count(*warnings, "warning"));
    writeln!(out, "\n{}  {notes} to the agent, {warnings} to you", paint(BOLD, "Loop watch"))?;
    for (rule, times) in held {
        writeln!(out, "  {:20} held {}", one_line(rule, 40), count(*times, "time"))?;
    }
    if asked.steps > 0 {
        writeln!(
            out,
            "  Jev weighed {} (${:.4} known). Unsure answers: {} judged, {} for review.",
            count(asked.steps, "step"),
            asked.cost_usd,
            asked.judged,
            asked.for_review
        )?;
    }
    Ok(())
}
