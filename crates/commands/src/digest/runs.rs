//! A run's result, from what its runner printed and whose exit code was recorded.

use turnproof_base::CheckKind;
use turnproof_base::paths::RecordedPath;
use turnproof_transcript::{Actor, Cut, Exit};

use super::recorded::RecordedStep;
use super::{Observed, ci, hints};
use crate::entries::{Basis, Cause, Run, RunResult};
use crate::output::{Reported, ToolReport};
use crate::shell::{CheckStep, Ending, Role, Sink};
use crate::tasks::RunnerTask;
use crate::words::AnyOf;

/// The exit codes of a run that was ended from outside: by `timeout`, SIGINT, SIGKILL or SIGTERM.
const KILLED: [i32; 4] = [124, 130, 137, 143];

impl Run {
    /// Gives it a result, with the line of output that shows it.
    fn decide(&mut self, result: RunResult, basis: Basis, line: &str) {
        (self.result, self.basis, self.line) = (result, basis, line.to_owned());
    }

    fn may_have_passed(&self) -> bool {
        matches!(self.result, RunResult::Passed | RunResult::Unknown)
    }
}

fn blank_run(recorded: &RecordedStep<'_>, kind: CheckKind) -> Run {
    let by = if recorded.step.role == Role::Ci { Actor::Ci } else { recorded.call.used.call.by };
    Run { by, ..Run::unknown(kind, recorded.command(), recorded.dir().into()) }
}

/// The runs that one step of a command line amounts to.
pub(super) fn of_step(recorded: &RecordedStep<'_>) -> Vec<Observed> {
    let RecordedStep { call, step, reports, .. } = recorded;
    let own = match &step.role {
        Role::Check(check) => Some(of_check(recorded, check)),
        Role::Ci if reports.is_empty() => {
            ci::unfinished(step, call.output).map(|(result, line)| {
                let mut run = Run {
                    passes: ci::passed(call.output),
                    ..blank_run(recorded, CheckKind::Check)
                };
                run.decide(result, Basis::Output, line);
                run
            })
        }
        Role::Show(_) => return Vec::new(),
        _ => None,
    };

    // Checks that are known by their output alone: inside a script, a hook or a compile step.
    let mut kinds: Vec<CheckKind> = reports.iter().map(|report| report.kind).collect();
    kinds.sort_unstable();
    kinds.dedup();
    kinds.retain(|kind| own.as_ref().is_none_or(|own| own.kind != *kind));
    // If the step succeeded, so did each of them. If it failed, any one of them may be the cause.
    let ending =
        if recorded.ending == Ending::Succeeded { recorded.ending } else { Ending::Unknown };
    let inner = kinds.into_iter().map(|kind| {
        let scope = own.as_ref().map(|own| own.scope.clone()).unwrap_or_default();
        let mut run = Run { scope, may_hide_checks: own.is_none(), ..blank_run(recorded, kind) };
        conclude(&mut run, reports, ending);
        Observed::from(run)
    });
    let mut runs: Vec<Observed> = inner.collect();

    if let Some(run) = own {
        let log = match &step.output {
            Sink::File(file) => Some(call.path(file)),
            _ => call.used.result.as_ref().and_then(|result| result.saved_at.clone()),
        };
        runs.push(Observed::Run { run: Box::new(run), log, task: RunnerTask::of(&step.words) });
    }
    runs
}

/// A step that leaves a gap. For an unknown command, the project's files or an earlier run may yet
/// show what it ran.
pub(super) fn gap_or_task(recorded: &RecordedStep<'_>, cause: Cause) -> Observed {
    if recorded.step.role != Role::Opaque || !recorded.reports.is_empty() {
        return Observed::Gap(cause);
    }
    let task = RunnerTask::of(&recorded.step.words);
    let mut run = Run { may_hide_checks: true, ..blank_run(recorded, CheckKind::Check) };
    conclude(&mut run, &[], recorded.ending);
    let is_alone = recorded.has_full_output() && !recorded.shares_output;
    let printed = task
        .as_ref()
        .filter(|_| is_alone)
        .and_then(|task| task.printed(recorded.call.output, true));
    Observed::Task { run: Box::new(run), task, printed, cause }
}

fn of_check(recorded: &RecordedStep<'_>, check: &CheckStep) -> Run {
    let RecordedStep { call, step, reports, ending, shares_output, .. } = recorded;
    let mut run = Run {
        tool: check.tool.map(str::to_owned),
        ecosystem: check.ecosystem,
        implies: check.implies.clone(),
        scope: check.scope.clone(),
        may_hide_checks: check.tool.is_none(),
        has_full_output: recorded.has_full_output(),
        ..blank_run(recorded, check.kind)
    };
    let task = RunnerTask::of(&step.words).filter(|_| run.may_hide_checks);
    if let Some(mut recipe) = task.and_then(|task| task.printed(call.output, !shares_output)) {
        recipe.is_complete &= run.has_full_output;
        recipe.apply_to(&mut run);
    }
    conclude(&mut run, reports, *ending);

    // A runner that printed its summary has a result, even if it then hung or kept watching.
    let has_summary = reports.iter().any(|report| report.conclusive && report.kind == run.kind);
    if !has_summary {
        see_if_it_broke_off(&mut run, recorded);
    }
    // In `make test typo`, the tests pass and make then fails on the target that it does not have.
    if run.basis == Basis::ExitCode
        && !run.passes.is_empty()
        && call.output.contains("No rule to make target")
    {
        (run.result, run.basis) = (RunResult::Unknown, Basis::Conflict);
    }
    if !has_summary && run.may_have_passed() && *ending != Ending::Succeeded {
        decide_from_hints(&mut run, recorded);
    }
    // "0 files" counts only where it is known which tool printed it.
    let tool = check.tool.filter(|_| *shares_output);
    let is_printer_known = if *shares_output { tool.is_some() } else { run.tools.len() < 2 };
    if matches!(run.kind, CheckKind::Lint | CheckKind::Typecheck | CheckKind::Check)
        && run.may_have_passed()
        && is_printer_known
        && let Some(line) = hints::examined_nothing(call.output, tool, run.scope.targets.len())
    {
        run.decide(RunResult::Empty, Basis::Output, line);
    }
    if run.basis == Basis::ExitCode && run.result == RunResult::Passed && !shares_output {
        doubt_a_clean_exit(&mut run, call.output);
    }
    if run.result == RunResult::Failed && run.line.is_empty() {
        run.line = hints::failure_line(call.output).to_owned();
    }
    run
}

/// A run with no summary may still be going, or have been killed, or have failed at an earlier stage.
fn see_if_it_broke_off(run: &mut Run, recorded: &RecordedStep<'_>) {
    let exit = recorded.call.exit;
    let was_killed = recorded.ending == Ending::Failed
        && matches!(exit, Exit::Failed(Some(code)) if KILLED.contains(&code));
    let failure = recorded.reports.iter().find(|report| report.result == Reported::Failed);
    if exit == Exit::Running || recorded.step.background {
        (run.result, run.basis) = (RunResult::Running, Basis::Harness);
    } else if recorded.is_last && (exit == Exit::Aborted || was_killed) {
        (run.result, run.basis) = (RunResult::Aborted, Basis::Harness);
    } else if let Some(failure) = failure.filter(|_| run.result != RunResult::Passed) {
        // Tests that did not compile did not pass. A linter's complaint says nothing about them.
        let spares_tests = run.kind == CheckKind::Test && failure.kind != CheckKind::Build;
        if !spares_tests || run.result == RunResult::Failed {
            run.decide(RunResult::Failed, Basis::Output, &failure.line);
        }
    }
}

/// A task runner also exits 0 when it ran nothing, and when it was told to ignore a failure.
fn doubt_a_clean_exit(run: &mut Run, output: &str) {
    let mut lines = output.lines().map(str::trim).filter(|line| !line.is_empty());
    let ignored =
        lines.clone().find(|line| line.starts_with("make") && line.ends_with("(ignored)"));
    let did_nothing =
        |line: &str| line.ends_with("is up to date.") || line.contains("Nothing to be done");
    // `npm run test --if-present` prints the script that it runs, unless it is silenced.
    let prints_if_present =
        run.command.contains("--if-present") && !run.command.contains_any(&[" -s", "--silent"]);
    match (ignored, lines.next(), lines.next()) {
        (Some(line), ..) => run.decide(RunResult::Failed, Basis::Output, line),
        // A build that is up to date has succeeded. A `test` target that is up to date ran no test.
        _ if run.kind == CheckKind::Build || !run.has_full_output => {}
        (_, None, _) if prints_if_present => run.decide(RunResult::Empty, Basis::Output, ""),
        (_, Some(only), None) if only.starts_with("make") && did_nothing(only) => {
            run.decide(RunResult::Empty, Basis::Output, only);
        }
        _ => {}
    }
}

/// What can be told of a run that has neither a summary nor an exit code of its own.
fn decide_from_hints(run: &mut Run, recorded: &RecordedStep<'_>) {
    let RecordedStep { call, step, reports, shares_output, .. } = recorded;
    let is_task = run.may_hide_checks || RunnerTask::of(&step.words).is_some();
    let crash =
        hints::failed_task(call.output).filter(|_| is_task).or_else(|| hints::crash(call.output));
    let is_cut_off = matches!(step.output, Sink::Head(lines) if !shares_output && call.output.lines().count() >= lines);
    let may_be_running = call.exit == Exit::Unknown && reports.is_empty() && recorded.is_last;
    if let Some(line) = crash.filter(|_| reports.is_empty() && !shares_output) {
        return run.decide(RunResult::Failed, Basis::Output, line);
    } else if is_cut_off {
        return run.decide(RunResult::Unknown, Basis::Cut, "");
    } else if let Some(line) = hints::build_under_way(call.output).filter(|_| may_be_running) {
        return run.decide(RunResult::Running, Basis::Output, line);
    } else if run.result == RunResult::Passed || run.kind == CheckKind::Test || run.may_hide_checks
    {
        return;
    }

    // What is left is a known compiler or linter, and those pass without a summary.
    let pass = reports.iter().find(|report| report.conclusive && report.result == Reported::Passed);
    let would_show_errors =
        call.cut == Cut::Nothing && matches!(step.output, Sink::Shown | Sink::Tail | Sink::Head(_));
    // `cargo clippy` ends with the `Finished` line of a build.
    if let Some(pass) = pass.filter(|pass| pass.ecosystem == run.ecosystem) {
        run.decide(RunResult::Passed, Basis::Output, &pass.line);
    } else if would_show_errors && call.exit == Exit::Ok && !hints::has_diagnostics(call.output) {
        run.decide(RunResult::Passed, Basis::Silence, "");
    }
}

/// Gives `run` its result. The runner's own summary outranks the exit code.
fn conclude(run: &mut Run, reports: &[ToolReport], ending: Ending) {
    let reports: Vec<&ToolReport> =
        reports.iter().filter(|report| report.kind == run.kind).collect();
    let said = |result| reports.iter().rfind(|report| report.result == result);
    let deciding = said(Reported::Failed).or_else(|| said(Reported::Passed)).or(reports.last());
    let by_exit = match ending {
        Ending::Succeeded => (RunResult::Passed, Basis::ExitCode),
        Ending::Failed => (RunResult::Failed, Basis::ExitCode),
        _ => (RunResult::Unknown, Basis::Nothing),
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
    // If `npm test` is known to run Jest and Playwright reports a failure, the failure is Playwright's.
    if run.tool.is_none() || (run.may_hide_checks && run.result == RunResult::Failed) {
        run.tool = deciding.tool.map(str::to_owned);
    }
    run.ecosystem = run.ecosystem.or(deciding.ecosystem);
    // Counts from a part of the output would understate the run.
    let is_whole = reports.iter().all(|report| report.conclusive);
    run.counts = reports.iter().filter(|_| is_whole).map(|report| report.counts).sum();
    for report in &reports {
        run.figures.extend(&report.figures);
        run.figures.extend(report.counts.passed.filter(|_| reports.len() > 1));
        run.failures.extend(report.failures.iter().cloned());
        run.passes.extend(report.passes.iter().cloned());
    }
}

/// Completes a run from its log, read later. Returns false if the log says nothing about it.
pub fn settle(run: &mut Run, reports: &[ToolReport]) -> bool {
    let ending = match run.result {
        RunResult::Passed if run.basis == Basis::ExitCode => Ending::Succeeded,
        RunResult::Failed if run.basis == Basis::ExitCode => Ending::Failed,
        _ => Ending::Unknown,
    };
    let relevant =
        reports.iter().filter(|report| report.kind == run.kind || run.kind == CheckKind::Check);
    let reports: Vec<_> =
        relevant.map(|report| ToolReport { kind: run.kind, ..report.clone() }).collect();
    if !reports.is_empty() {
        (run.figures, run.failures, run.passes) = Default::default();
        conclude(run, &reports, ending);
    }
    !reports.is_empty()
}

/// A run that is known by its output alone.
pub fn from_report(report: &ToolReport, by: Actor, command: &str, dir: &RecordedPath) -> Run {
    let mut run =
        Run { by, ..Run::unknown(report.kind, command.to_owned(), dir.as_str().to_owned()) };
    conclude(&mut run, std::slice::from_ref(report), Ending::Unknown);
    run
}
