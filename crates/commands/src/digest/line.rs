//! The evidence in one shell command line.
//!
//! A line has one exit code and one output, however many steps it has. So each report in the output
//! is given to the step that printed it, and the reports then tell more about how the steps ended.

use std::borrow::Cow;
use std::cmp::Ordering;

use turnproof_base::{CheckKind, OperationKind};
use turnproof_transcript::{Change, Cut, Exit};

use super::recorded::{RecordedCall, RecordedStep};
use super::{Digest, Observed, gaps, hints, operations, runs};
use crate::entries::{Attempt, Operation, differ, program};
use crate::output::{self, Reported, ToolReport};
use crate::shell::{CheckStep, Ending, Role, Script, Sink, Step, Write};

pub(super) fn read(call: RecordedCall<'_>, script: &Script) -> Digest {
    let printed = without_echoes(call.output, script);
    let last =
        script.steps.iter().rposition(|step| !matches!(step.role, Role::Echo | Role::Show(_)));
    let endings = script.endings(call.exit, call.output, call.cut, &[]);
    let printers = script.steps.iter().filter(|step| may_print_anything(step)).count();
    let recorded = |(index, (step, ending))| RecordedStep {
        call,
        step,
        ending,
        reports: Vec::new(),
        is_last: Some(index) == last,
        later_may_have_failed: false,
        shares_output: printers > usize::from(may_print_anything(step)),
    };
    let mut steps: Vec<_> = script.steps.iter().zip(endings).enumerate().map(recorded).collect();
    if script.steps.iter().any(may_print_a_report) {
        for report in output::read(&printed) {
            give_to_its_printer(report, &mut steps);
        }
    }
    infer_endings_from_reports(script, call, &mut steps);
    find_the_step_that_failed(&mut steps);
    rule_out_a_silent_test_runner(&mut steps);
    let last_suspect = steps.iter().rposition(|recorded| {
        recorded.step.role != Role::Echo && recorded.ending.may_be_a_failure()
    });
    for (index, recorded) in steps.iter_mut().enumerate() {
        recorded.later_may_have_failed = Some(index) < last_suspect;
        recorded.call.output = &printed;
    }

    let mut digest = Digest::new(call, steps.iter().flat_map(observations).collect());
    let has = |is: fn(&Role) -> bool| script.steps.iter().any(|step| is(&step.role));
    let asks_a_service = has(|role| matches!(role, Role::Lookup | Role::Opaque));
    let queries_a_file = script.steps.iter().any(|step| matches!(step.program(), "jq" | "yq"));
    digest.lookup = !has(|role| matches!(role, Role::Check(_) | Role::Operation(_)))
        && (asks_a_service || has(|role| matches!(role, Role::Ci | Role::Show(_))));
    digest.query = digest.lookup && (asks_a_service || queries_a_file);
    // `grep` exits 1 when it finds nothing, and a pipe hides a failure.
    if digest.lookup && call.exit == Exit::Failed(Some(1)) && printed.trim().is_empty() {
        digest.result = Attempt::Unknown;
    } else if digest.lookup && hints::is_only_an_error(&printed) {
        digest.result = Attempt::Failed;
    }
    digest
}

/// What `echo "5 passed"` printed is the agent's own word, and no evidence.
fn without_echoes<'a>(output: &'a str, script: &Script) -> Cow<'a, str> {
    let echoes =
        script.steps.iter().filter(|step| step.role == Role::Echo && step.output == Sink::Shown);
    let echoed: Vec<String> = echoes
        .filter_map(|step| step.words.get(1..))
        .map(|words| words.join(" ").trim().to_owned())
        .collect();
    if echoed.is_empty() {
        return output.into();
    }
    let is_echoed = |line: &str| echoed.iter().any(|echo| echo == line);
    output.split_inclusive('\n').filter(|line| !is_echoed(line.trim())).collect()
}

fn may_print_anything(step: &Step) -> bool {
    let subcommand = step.words.get(1).map_or("", String::as_str);
    match &step.role {
        Role::Show(files) => !files.is_empty(),
        Role::Check(_) | Role::Opaque | Role::Lookup | Role::Ci => true,
        _ => step.program() == "git" && matches!(subcommand, "diff" | "show" | "log" | "status"),
    }
}

fn may_print_a_report(step: &Step) -> bool {
    match &step.role {
        Role::Show(files) => !files.is_empty(),
        Role::Operation(kind) => operations::may_run_checks(*kind),
        Role::Check(_) | Role::Ci | Role::Opaque => true,
        Role::Echo | Role::Lookup | Role::Stash | Role::Unstash | Role::Inert => false,
    }
}

/// How likely a step is to have printed a report, from the least to the most.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Likelihood {
    /// A file that was shown, or a tool of another language.
    Remote,
    /// A script, or a git hook.
    UnknownProgram,
    /// A tool of another kind, as when `cargo test` prints a build error.
    OtherKind,
    /// A task, or CI.
    RunsAnything,
    SameKind,
    SameTool,
}

fn likelihood(
    recorded: &RecordedStep<'_>,
    report: &ToolReport,
    has_unknown_program: bool,
) -> Option<Likelihood> {
    let step = recorded.step;
    let check = match &step.role {
        _ if recorded.ending == Ending::NotRun || !may_print_a_report(step) => return None,
        Role::Check(_) if matches!(step.output, Sink::File(_) | Sink::Discarded) => return None,
        Role::Check(check) => check,
        Role::Ci => return Some(Likelihood::RunsAnything),
        Role::Show(_) => return Some(Likelihood::Remote),
        _ => return Some(Likelihood::UnknownProgram),
    };
    let (own, printer) = (check.tool.map(program), report.tool.map(program));
    let is_other_language = differ(check.ecosystem, report.ecosystem);
    // Many linters print as ESLint does. In `biome check; ./lint.sh`, such lines are the script's.
    let is_other_linter =
        report.kind == CheckKind::Lint && differ(own, printer) && has_unknown_program;
    Some(match (own, check.kind == report.kind) {
        (None, true) if !is_other_language => Likelihood::SameTool,
        (None, _) => Likelihood::RunsAnything,
        _ if is_other_language || is_other_linter => Likelihood::Remote,
        (_, true) if own == printer => Likelihood::SameTool,
        (_, true) => Likelihood::SameKind,
        (_, false) => Likelihood::OtherKind,
    })
}

/// Among steps that are equally likely, as in `pytest a; pytest b`, each gets one report in turn.
fn give_to_its_printer(mut report: ToolReport, steps: &mut [RecordedStep<'_>]) {
    let has_unknown_program = steps
        .iter()
        .any(|recorded| recorded.step.role == Role::Opaque && recorded.ending != Ending::NotRun);
    let likelihood =
        |recorded: &RecordedStep<'_>| likelihood(recorded, &report, has_unknown_program);
    let best = steps.iter().filter_map(likelihood).max();
    let mut printer = None;
    for recorded in
        steps.iter_mut().filter(|recorded| best.is_some() && likelihood(recorded) == best)
    {
        if printer.insert(recorded).reports.iter().all(|earlier| earlier.kind != report.kind) {
            break;
        }
    }
    let Some(printer) = printer else { return };

    // `go test` prints no closing summary, so only the record can tell that nothing is missing.
    let is_whole =
        printer.has_full_output() && matches!(printer.call.exit, Exit::Ok | Exit::Failed(_));
    let has_succeeded = report.tool.is_some() && printer.ending == Ending::Succeeded;
    report.conclusive = match report.result {
        Reported::Failed => report.conclusive,
        _ if printer.call.cut == Cut::End => false,
        Reported::Empty => report.conclusive || is_whole,
        Reported::Passed => report.conclusive || (is_whole && has_succeeded),
    };
    printer.reports.push(report);
}

/// A step that printed a report ran, so the steps before it in an `&&` chain went well. Where it
/// printed a failure, those after it did not run.
fn infer_endings_from_reports(
    script: &Script,
    call: RecordedCall<'_>,
    steps: &mut [RecordedStep<'_>],
) {
    let checks = || script.steps.iter().filter_map(Step::check);
    let known_to_have_run = steps.iter().enumerate().filter_map(|(index, recorded)| {
        let check = recorded.step.check()?;
        let report = recorded.reports.iter().rfind(|report| report.kind == check.kind)?;
        let is_only_of_its_kind = checks().filter(|other| other.kind == check.kind).count() == 1;
        let is_only_of_its_tool = check.tool.is_some()
            && check.tool == report.tool
            && checks().filter(|other| other.tool == check.tool).count() == 1;
        let has_failed = check.tool.is_some() && report.result == Reported::Failed;
        (is_only_of_its_kind || is_only_of_its_tool).then_some((index, has_failed))
    });
    let ran: Vec<(usize, bool)> = known_to_have_run.collect();
    let is_in_doubt = |recorded: &RecordedStep<'_>| {
        recorded.ending == Ending::Unknown && recorded.reports.is_empty()
    };
    if !ran.is_empty() && steps.iter().any(is_in_doubt) {
        let endings = script.endings(call.exit, call.output, call.cut, &ran);
        for (recorded, ending) in
            steps.iter_mut().zip(endings).filter(|(recorded, _)| is_in_doubt(recorded))
        {
            recorded.ending = ending;
        }
    }
}

/// When an `&&` chain failed, it failed at the step that reported a failure, or else at the last
/// step if all the others reported a pass.
fn find_the_step_that_failed(steps: &mut [RecordedStep<'_>]) {
    let mut chain: Vec<_> =
        steps.iter_mut().filter(|recorded| recorded.ending == Ending::MaybeFailed).collect();
    let results: Vec<_> =
        chain.iter().map(|recorded| Some(recorded.reports.last()?.result)).collect();
    let failed = match (
        results.iter().rposition(|result| *result == Some(Reported::Failed)),
        &results[..],
    ) {
        (Some(failed), _) => failed,
        (None, [before @ .., _])
            if before.iter().all(|result| *result == Some(Reported::Passed)) =>
        {
            before.len()
        }
        (None, _) => return,
    };
    for (index, recorded) in chain.iter_mut().enumerate() {
        recorded.ending = match index.cmp(&failed) {
            Ordering::Less => Ending::Succeeded,
            Ordering::Equal => Ending::Failed,
            Ordering::Greater if recorded.reports.is_empty() => Ending::NotRun,
            Ordering::Greater => Ending::Unknown,
        };
    }
}

/// If `tsc && vitest` failed and Vitest printed no report, Vitest never started.
fn rule_out_a_silent_test_runner(steps: &mut [RecordedStep<'_>]) {
    let is_suspect = |recorded: &RecordedStep<'_>| {
        recorded.ending == Ending::MaybeFailed && recorded.step.check().is_some()
    };
    if let [before @ .., last] = steps
        && let Some(CheckStep { kind: CheckKind::Test, tool: Some(_), .. }) = last.step.check()
        && is_suspect(last)
        && last.reports.is_empty()
        && last.has_full_output()
        && before.iter().any(is_suspect)
    {
        last.ending = Ending::NotRun;
    }
}

fn observations(recorded: &RecordedStep<'_>) -> Vec<Observed> {
    let step = recorded.step;
    let operation = operations::of_step(recorded);
    let mut found = Vec::new();
    if recorded.ending != Ending::NotRun {
        // A failed edit of one file changed nothing. One of several files may have changed some.
        let changed_nothing =
            |failed: &Operation| failed.kind == OperationKind::Edit && failed.paths.len() <= 1;
        if !operation.as_ref().is_some_and(changed_nothing) {
            found.extend(step.writes.iter().map(|write| written(recorded, write)));
        }
        let whole = |path: &String| String::from(recorded.dir().join(path));
        if let [git, worktree, add, rest @ ..] = &step.words[..]
            && [git, worktree, add] == ["git", "worktree", "add"]
        {
            let paths = rest.iter().filter(|word| word.starts_with(['/', '.', '~']));
            found.extend(paths.map(whole).map(Observed::WorktreeAdded));
        }
        // The gap comes before the runs. After them, it would mean that the script may have rerun them.
        found.extend(gaps::of_step(recorded).map(|cause| runs::gap_or_task(recorded, cause)));
        found.extend(runs::of_step(recorded));
        match &step.role {
            Role::Stash => found.push(Observed::Stash),
            Role::Unstash => found.push(Observed::Unstash),
            Role::Show(files) if !files.is_empty() => found.push(Observed::FilesShown {
                paths: files.iter().map(whole).collect(),
                reports: recorded.reports.clone(),
                ends_in_a_pass: hints::ends_in_a_pass(recorded.call.output),
            }),
            _ => {}
        }
    }
    found.extend(operation.map(Observed::Operation));
    found
}

fn written(recorded: &RecordedStep<'_>, write: &Write) -> Observed {
    match write {
        Write::Format => Observed::Format,
        Write::File { path, action } if !recorded.ending.may_be_a_failure() => {
            let (old, new) = substitution(recorded.step).unzip();
            Observed::Change(Change { path: recorded.call.path(path), action: *action, old, new })
        }
        Write::Restore { path } => Observed::Restore(recorded.call.path(path)),
        // A write that may have failed is a change that cannot be counted on.
        Write::File { .. } | Write::Unnamed => Observed::UnnamedChange,
    }
}

/// The two texts of `sed s/old/new/`, where it has one script and that has no special characters.
fn substitution(step: &Step) -> Option<(String, String)> {
    let mut scripts =
        step.words.iter().filter(|word| step.program() == "sed" && word.starts_with("s/"));
    let (Some(script), None) = (scripts.next(), scripts.next()) else { return None };
    let [_, old, new, _] = script.split('/').collect::<Vec<_>>()[..] else { return None };
    (!script.contains(['\\', '&', '*', '^', '$', ';'])).then(|| (old.to_owned(), new.to_owned()))
}
