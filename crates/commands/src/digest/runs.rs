//! A run's result, from what its runner printed and whose exit code was recorded.

use turnproof_base::CheckKind;
use turnproof_base::paths::RecordedPath;
use turnproof_transcript::{Actor, Cut, Exit};

use super::part::Part;
use super::{Observed, Seen, ci, signs};
use crate::entries::{Basis, Cause, Run, RunResult};
use crate::output::{Report, Reported};
use crate::shell::{Check, Ending, Role, Sink, Step};
use crate::tasks::Task;

/// The exit codes of a run that was ended from outside: by `timeout`, SIGINT, SIGKILL or SIGTERM.
const KILLED: [i32; 4] = [124, 130, 137, 143];

/// The runs that one step of a command line amounts to.
pub(super) fn of_step(seen: Seen<'_>, part: &Part<'_>) -> Vec<Observed> {
    let by = if part.step.role == Role::Ci { Actor::Ci } else { seen.used.call.by };
    let blank = |kind| Run { by, ..Run::unknown(kind, part.command(seen), part.dir(seen).into()) };
    let own = match &part.step.role {
        Role::Check(check) => Some(of_check(seen, part, check, blank(check.kind))),
        Role::Ci if part.reports.is_empty() => {
            ci::unfinished(part.step, seen.output).map(|(result, line)| Run {
                result,
                basis: Basis::Output,
                line: line.to_owned(),
                passes: ci::passed(seen.output),
                ..blank(CheckKind::Check)
            })
        }
        Role::Show(_) => return Vec::new(),
        _ => None,
    };

    // Checks that are known by their output alone: inside a script, a hook or a compile step.
    let mut kinds: Vec<CheckKind> = part.reports.iter().map(|report| report.kind).collect();
    kinds.sort_unstable();
    kinds.dedup();
    kinds.retain(|kind| own.as_ref().is_none_or(|own| own.kind != *kind));
    let inner = kinds.into_iter().map(|kind| {
        let scope = own.as_ref().map(|own| own.scope.clone()).unwrap_or_default();
        // A success vouches for everything inside the step. A failure may be any part's.
        let ending = if part.ending == Ending::Succeeded { part.ending } else { Ending::Unknown };
        let mut run = Run { scope, may_hide_checks: own.is_none(), ..blank(kind) };
        conclude(&mut run, &part.reports, ending);
        Observed::from(run)
    });
    let mut runs: Vec<Observed> = inner.collect();

    let log = match &part.step.output {
        Sink::File(file) => Some(seen.path(file)),
        _ => seen.used.result.as_ref().and_then(|result| result.saved_at.clone()),
    };
    runs.extend(own.map(|run| Observed::Run {
        run: Box::new(run),
        log,
        task: Task::of(&part.step.words),
    }));
    runs
}

/// A step that leaves a gap, unless it is a task that can be opened up.
pub(super) fn of_task(seen: Seen<'_>, part: &Part<'_>, cause: Cause) -> Observed {
    if part.step.role != Role::Opaque || !part.reports.is_empty() {
        return Observed::Gap(cause);
    }
    let task = Task::of(&part.step.words);
    let blank = Run::unknown(CheckKind::Check, part.command(seen), part.dir(seen).into());
    let mut run = Run { by: seen.used.call.by, may_hide_checks: true, ..blank };
    conclude(&mut run, &[], part.ending);
    let is_alone = is_heard(seen, part.step) && !part.shares_output;
    let printed =
        task.as_ref().filter(|_| is_alone).and_then(|task| task.printed(seen.output, true));
    Observed::Task { run: Box::new(run), task, printed, cause }
}

/// Whether all that the step printed reached the record.
pub(super) fn is_heard(seen: Seen<'_>, step: &Step) -> bool {
    seen.cut == Cut::Nothing
        && match step.output {
            Sink::Shown => true,
            Sink::Head(lines) => seen.output.lines().count() < lines.saturating_sub(1),
            _ => false,
        }
}

fn of_check(seen: Seen<'_>, part: &Part<'_>, check: &Check, blank: Run) -> Run {
    let mut run = Run {
        tool: check.tool.map(str::to_owned),
        ecosystem: check.ecosystem,
        implies: check.implies.clone(),
        scope: check.scope.clone(),
        may_hide_checks: check.tool.is_none(),
        has_full_output: is_heard(seen, part.step),
        ..blank
    };
    let task = Task::of(&part.step.words).filter(|_| run.may_hide_checks);
    if let Some(mut recipe) = task.and_then(|task| task.printed(seen.output, !part.shares_output)) {
        recipe.is_closed &= run.has_full_output;
        recipe.open_up(&mut run);
    }
    conclude(&mut run, &part.reports, part.ending);

    let finished = part.reports.iter().any(|report| report.conclusive && report.kind == run.kind);
    let broke_inside = part.reports.iter().find(|report| report.result == Reported::Failed);
    let was_killed = part.ending == Ending::Failed
        && matches!(seen.exit, Exit::Failed(Some(code)) if KILLED.contains(&code));
    if finished {
        // A runner that printed its summary has spoken, even if it then hung or kept watching.
    } else if seen.exit == Exit::Running || part.step.background {
        (run.result, run.basis) = (RunResult::Running, Basis::Harness);
    } else if part.last && (seen.exit == Exit::Aborted || was_killed) {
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
    // Make goes on to the next target, and may fail on one that it does not have.
    if run.basis == Basis::ExitCode
        && !run.passes.is_empty()
        && seen.output.contains("No rule to make target")
    {
        (run.result, run.basis) = (RunResult::Unknown, Basis::Conflict);
    }
    if !finished && matches!(run.result, RunResult::Passed | RunResult::Unknown) {
        read_between_lines(&mut run, seen, part);
    }
    let tool = check.tool.filter(|_| part.shares_output);
    if matches!(run.kind, CheckKind::Lint | CheckKind::Typecheck | CheckKind::Check)
        && matches!(run.result, RunResult::Passed | RunResult::Unknown)
        && (tool.is_some() || !part.shares_output && run.tools.len() < 2)
        && let Some(line) = signs::examined_nothing(seen.output, tool, run.scope.targets.len())
    {
        (run.result, run.basis, run.line) = (RunResult::Empty, Basis::Output, line.to_owned());
    }
    if run.basis == Basis::ExitCode && run.result == RunResult::Passed && !part.shares_output {
        doubt_a_clean_exit(&mut run, seen);
    }
    if run.result == RunResult::Failed && run.line.is_empty() {
        run.line = signs::telling_line(seen.output).to_owned();
    }
    run
}

/// A task runner also exits 0 when it ran nothing, and when it was told to ignore a failure.
fn doubt_a_clean_exit(run: &mut Run, seen: Seen<'_>) {
    let mut lines = seen.output.lines().map(str::trim).filter(|line| !line.is_empty());
    let of_make = |line: &str| line.starts_with("make");
    let did_nothing =
        |line: &str| line.ends_with("is up to date.") || line.contains("Nothing to be done");
    let is_missing = run.command.contains("--if-present")
        && !run.command.contains(" -s")
        && !run.command.contains("--silent");
    let (result, line) = match lines
        .clone()
        .find(|line| of_make(line) && line.ends_with("(ignored)"))
    {
        Some(ignored) => (RunResult::Failed, ignored),
        // A build that is up to date has succeeded. A `test` target that is has run no test.
        None if run.kind == CheckKind::Build || !run.has_full_output => return,
        None if lines.clone().next().is_none() && is_missing => (RunResult::Empty, ""),
        None => match (lines.next(), lines.next()) {
            (Some(only), None) if of_make(only) && did_nothing(only) => (RunResult::Empty, only),
            _ => return,
        },
    };
    (run.result, run.basis, run.line) = (result, Basis::Output, line.to_owned());
}

/// What can be told of a run that printed no summary of its own.
fn read_between_lines(run: &mut Run, seen: Seen<'_>, part: &Part<'_>) {
    if part.ending == Ending::Succeeded {
        return;
    }
    let Part { step, reports, .. } = part;
    let is_cut_off = matches!(step.output, Sink::Head(lines) if !part.shares_output && seen.output.lines().count() >= lines);
    let task_error = signs::failed_task(seen.output)
        .filter(|_| run.may_hide_checks || Task::of(&step.words).is_some());
    let breakdown = task_error.or_else(|| signs::crash(seen.output));
    let built =
        reports.iter().find(|report| report.conclusive && report.result == Reported::Passed);
    let is_quiet_tool = run.kind != CheckKind::Test && !run.may_hide_checks;
    let is_audible =
        seen.cut == Cut::Nothing && matches!(step.output, Sink::Shown | Sink::Tail | Sink::Head(_));
    let (result, basis, line) = match (breakdown, signs::is_under_way(seen.output), built) {
        (Some(line), ..) if reports.is_empty() && !part.shares_output => {
            (RunResult::Failed, Basis::Output, line)
        }
        _ if is_cut_off => (RunResult::Unknown, Basis::Cut, ""),
        (_, Some(line), _) if seen.exit == Exit::Unknown && reports.is_empty() && part.last => {
            (RunResult::Running, Basis::Output, line)
        }
        _ if run.result == RunResult::Passed || !is_quiet_tool => return,
        // Cargo ends a check or a lint with the line that ends a build.
        (.., Some(report)) if report.ecosystem == run.ecosystem => {
            (RunResult::Passed, Basis::Output, &*report.line)
        }
        _ if is_audible && seen.exit == Exit::Ok && !signs::has_diagnostics(seen.output) => {
            (RunResult::Passed, Basis::Silence, "")
        }
        _ => return,
    };
    (run.result, run.basis, run.line) = (result, basis, line.to_owned());
}

/// Gives `run` its result. The runner's own summary outranks the exit code.
fn conclude(run: &mut Run, reports: &[Report], ending: Ending) {
    let reports: Vec<&Report> = reports.iter().filter(|report| report.kind == run.kind).collect();
    let said = |verdict| reports.iter().rfind(|report| report.result == verdict);
    let deciding = said(Reported::Failed).or_else(|| said(Reported::Passed)).or(reports.last());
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
    let passed_in_the_end = reports.last().is_some_and(|last| last.result == Reported::Passed);
    (run.result, run.basis) = match (deciding.result, ending) {
        // Either one package of several failed, or a retry went well.
        (Reported::Failed, Ending::Succeeded) if passed_in_the_end => conflict,
        (Reported::Failed, Ending::Unknown) if passed_in_the_end && deciding.tool.is_none() => {
            conflict
        }
        (Reported::Failed, Ending::Succeeded) if !deciding.conclusive => by_exit,
        (Reported::Failed, _) => (RunResult::Failed, Basis::Output),
        (Reported::Passed, Ending::Failed) if !deciding.conclusive => by_exit,
        // A script may have gone on to something else that failed.
        (Reported::Passed, Ending::Failed) if run.may_hide_checks => conflict,
        (Reported::Passed, _) => (RunResult::Passed, Basis::Output),
        (Reported::Empty, _) if deciding.conclusive => (RunResult::Empty, Basis::Output),
        (Reported::Empty, _) => by_exit,
    };
    if run.basis != Basis::ExitCode {
        run.line.clone_from(&deciding.line);
    }
    // A failure inside a task belongs to the tool that printed it, whichever other tool the task has.
    if run.tool.is_none() || run.may_hide_checks && run.result == RunResult::Failed {
        run.tool = deciding.tool.map(str::to_owned);
    }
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
