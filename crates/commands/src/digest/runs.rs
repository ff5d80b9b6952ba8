//! A run's result, from what its runner printed and whose exit code was recorded.

use turnproof_base::CheckKind;
use turnproof_base::paths::RecordedPath;
use turnproof_transcript::{Actor, Cut, Dialect, Exit};

use super::line::Part;
use super::{Happening, Seen, signs};
use crate::entries::{Basis, Run, RunResult};
use crate::output::{Report, Verdict};
use crate::shell::{Check, Ending, Role, Script, Sink, Step, Write};

/// The exit code of `timeout` when time runs out.
const TIMED_OUT: i32 = 124;

/// How CI lists a job that has not finished.
const PENDING: &[&str] = &["pending", "queued", "progress"];

/// The runs that one step of a command line amounts to.
pub(super) fn of_step(seen: Seen<'_>, part: &Part<'_>) -> Vec<Happening> {
    let by = if part.step.role == Role::Ci { Actor::Ci } else { seen.used.call.by };
    let blank = |kind| Run { by, ..Run::unknown(kind, part.command(seen), part.dir(seen).into()) };
    let own = match &part.step.role {
        Role::Check(check) => Some(of_check(seen, part, check, blank(check.kind))),
        Role::Ci if part.reports.is_empty() && ci_is_pending(seen.output) => {
            let done = seen
                .output
                .lines()
                .filter(|job| signs::has_word(job, &["pass"]) || job.contains('✓'));
            let passes = done.filter_map(|job| job.split('\t').next()).map(str::to_owned).collect();
            Some(Run {
                result: RunResult::Running,
                basis: Basis::Output,
                passes,
                ..blank(CheckKind::Check)
            })
        }
        Role::Show(_) => return Vec::new(),
        // A formatter settles what a format check complained of, and backs "formatting is clean".
        _ if part.step.writes.contains(&Write::Format) => {
            Some(Run { tool: part.step.words.first().cloned(), ..blank(CheckKind::Lint) })
        }
        _ => None,
    };

    // Checks that are known by their output alone: inside a script, a hook or a compile step.
    let mut kinds: Vec<CheckKind> = part.reports.iter().map(|report| report.kind).collect();
    kinds.sort();
    kinds.dedup();
    kinds.retain(|kind| own.as_ref().is_none_or(|own| own.kind != *kind));
    let inner = kinds.into_iter().map(|kind| {
        let scope = own.as_ref().map(|own| own.scope.clone()).unwrap_or_default();
        // A success vouches for everything inside the step. A failure may be any part's.
        let ending = if part.ending == Ending::Succeeded { part.ending } else { Ending::Unknown };
        let mut run = Run { scope, open: own.is_none(), ..blank(kind) };
        conclude(&mut run, &part.reports, ending);
        Happening::from(run)
    });
    let mut runs: Vec<Happening> = inner.collect();

    let log = match &part.step.output {
        Sink::File(file) => Some(seen.path(file)),
        _ => seen.used.result.as_ref().and_then(|result| result.saved_at.clone()),
    };
    runs.extend(own.map(|run| Happening::Run { run: Box::new(run), log }));
    runs
}

fn of_check(seen: Seen<'_>, part: &Part<'_>, check: &Check, blank: Run) -> Run {
    let mut run = Run {
        tool: check.tool.map(str::to_owned),
        ecosystem: check.ecosystem,
        implies: check.implies.clone(),
        scope: check.scope.clone(),
        open: check.tool.is_none(),
        ..blank
    };
    if run.open {
        look_inside(&mut run, seen, part);
    }
    conclude(&mut run, &part.reports, part.ending);

    let finished = part.reports.iter().any(|report| report.conclusive && report.kind == run.kind);
    let broke_inside = part.reports.iter().find(|report| report.verdict == Verdict::Failed);
    let timed_out = seen.exit == Exit::Failed(Some(TIMED_OUT)) && part.ending == Ending::Failed;
    if finished {
        // A runner that printed its summary has spoken, even if it then hung or kept watching.
    } else if seen.exit == Exit::Running || part.step.background {
        (run.result, run.basis) = (RunResult::Running, Basis::Harness);
    } else if part.last && (seen.exit == Exit::Aborted || timed_out) {
        (run.result, run.basis) = (RunResult::Aborted, Basis::Harness);
    } else if let Some(report) = broke_inside.filter(|_| run.result != RunResult::Passed) {
        // Tests that did not compile did not pass, whatever a pipe made of the exit code.
        if report.kind == CheckKind::Build
            || run.kind != CheckKind::Test
            || run.result == RunResult::Failed
        {
            (run.result, run.basis) = (RunResult::Failed, Basis::Output);
            run.line.clone_from(&report.line);
        }
    }
    if run.result == RunResult::Failed && run.line.is_empty() {
        run.line = signs::telling_line(seen.output).to_owned();
    }
    run
}

/// Package managers print the script that they run. Once that is seen, it is known what else the
/// step did and did not check.
fn look_inside(run: &mut Run, seen: Seen<'_>, part: &Part<'_>) {
    let shown = seen.output.lines().take(40);
    let scripts =
        shown.filter_map(|line| line.strip_prefix("> ").or_else(|| line.strip_prefix("$ ")));
    // The line that names the package and its version is not a command.
    let scripts =
        scripts.filter(|line| line.split(' ').next().is_some_and(|word| !word.contains('@')));
    let steps: Vec<Step> =
        scripts.flat_map(|line| Script::parse(line, Dialect::Posix, &[]).steps).collect();
    let mut understood = !steps.is_empty();
    for step in steps {
        match step.role {
            Role::Check(inner) => {
                understood &= inner.tool.is_some();
                run.implies.extend(inner.implies.into_iter().chain([inner.kind]));
                if inner.kind == run.kind && run.tool.is_none() {
                    run.tool = inner.tool.map(str::to_owned);
                }
            }
            Role::Opaque => understood = false,
            _ => {}
        }
    }
    let kind = run.kind;
    run.implies.retain(|implied| *implied != kind);
    run.implies.sort();
    run.implies.dedup();
    run.open = !(understood && part.step.output == Sink::Shown && seen.cut == Cut::Nothing);
}

/// Gives `run` its result. The runner's own summary outranks the exit code.
fn conclude(run: &mut Run, reports: &[Report], ending: Ending) {
    let reports: Vec<&Report> = reports.iter().filter(|report| report.kind == run.kind).collect();
    let said = |verdict| reports.iter().rfind(|report| report.verdict == verdict);
    let deciding = said(Verdict::Failed).or_else(|| said(Verdict::Passed)).or(reports.last());
    let by_exit = match ending {
        Ending::Succeeded => (RunResult::Passed, Basis::ExitCode),
        Ending::Failed => (RunResult::Failed, Basis::ExitCode),
        Ending::MaybeFailed | Ending::NotRun | Ending::Unknown => {
            (RunResult::Unknown, Basis::Nothing)
        }
    };
    let Some(deciding) = deciding else {
        (run.result, run.basis) = by_exit;
        return;
    };

    let conflict = (RunResult::Unknown, Basis::Conflict);
    let passed_in_the_end = reports.last().is_some_and(|last| last.verdict == Verdict::Passed);
    (run.result, run.basis) = match (deciding.verdict, ending) {
        // Either one package of several failed, or a retry went well.
        (Verdict::Failed, Ending::Succeeded) if passed_in_the_end => conflict,
        (Verdict::Failed, Ending::Unknown) if passed_in_the_end && deciding.tool.is_none() => {
            conflict
        }
        (Verdict::Failed, Ending::Succeeded) if !deciding.conclusive => by_exit,
        (Verdict::Failed, _) => (RunResult::Failed, Basis::Output),
        (Verdict::Passed, Ending::Failed) if !deciding.conclusive => by_exit,
        // A script may have gone on to something else that failed.
        (Verdict::Passed, Ending::Failed) if run.open => conflict,
        (Verdict::Passed, _) => (RunResult::Passed, Basis::Output),
        (Verdict::Empty, _) if deciding.conclusive => (RunResult::Empty, Basis::Output),
        (Verdict::Empty, _) => by_exit,
    };
    if run.basis != Basis::ExitCode {
        run.line.clone_from(&deciding.line);
    }
    run.tool = run.tool.take().or_else(|| deciding.tool.map(str::to_owned));
    run.ecosystem = run.ecosystem.or(deciding.ecosystem);
    tally(run, &reports);
}

fn tally(run: &mut Run, reports: &[&Report]) {
    let whole = reports.iter().all(|report| report.conclusive);
    run.counts = reports.iter().filter(|_| whole).map(|report| report.counts).sum();
    for report in reports {
        run.figures.extend(&report.figures);
        run.figures.extend(report.counts.passed.filter(|_| reports.len() > 1));
        run.failures.extend(report.failures.iter().cloned());
        run.passes.extend(report.passes.iter().cloned());
    }
}

/// Completes a run from its log, read later. Returns false if the log says nothing about it.
pub fn settle(run: &mut Run, reports: &[Report]) -> bool {
    let ending = match run.result {
        RunResult::Passed if run.basis == Basis::ExitCode => Ending::Succeeded,
        RunResult::Failed if run.basis == Basis::ExitCode => Ending::Failed,
        _ => Ending::Unknown,
    };
    let relevant = |report: &&Report| report.kind == run.kind || run.kind == CheckKind::Check;
    let reports: Vec<Report> = reports
        .iter()
        .filter(relevant)
        .map(|report| Report { kind: run.kind, ..report.clone() })
        .collect();
    if !reports.is_empty() {
        (run.figures, run.failures, run.passes) = Default::default();
        conclude(run, &reports, ending);
    }
    !reports.is_empty()
}

/// A run that is known by its output alone.
pub fn from_report(report: &Report, by: Actor, command: &str, dir: &RecordedPath) -> Run {
    let mut run =
        Run { by, ..Run::unknown(report.kind, command.to_owned(), dir.as_str().to_owned()) };
    conclude(&mut run, std::slice::from_ref(report), Ending::Unknown);
    run
}

pub(super) fn ci_is_pending(output: &str) -> bool {
    signs::has_word(output, PENDING) && !signs::has_word(output, &["success", "completed"])
}
