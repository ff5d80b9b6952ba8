//! The evidence in one shell command line.

use std::borrow::Cow;

use turnproof_base::{CheckKind, OperationKind};
use turnproof_transcript::{Change, Cut, Dialect, Exit};

use super::part::Part;
use super::{Digest, Observed, Seen, gaps, operations, runs, signs};
use crate::entries::{Attempt, program};
use crate::output::{self, Report};
use crate::shell::{Check, Ending, Role, Script, Sink, Step, Write};

pub(super) fn read(
    seen: Seen<'_>,
    command: &str,
    dialect: Dialect,
    test_commands: &[String],
) -> Digest {
    let script = Script::parse(command, dialect, test_commands);
    let last =
        script.steps.iter().rposition(|step| !matches!(step.role, Role::Echo | Role::Show(_)));
    let endings = script.endings_given(seen.exit, seen.output, seen.cut, &[]);
    let speakers = script.steps.iter().filter(|step| is_talkative(step)).count();
    let mut parts: Vec<Part<'_>> = (script.steps.iter().zip(endings).enumerate())
        .map(|(n, (step, ending))| Part {
            step,
            ending,
            reports: Vec::new(),
            last: Some(n) == last,
            blame_is_shared: false,
            shares_output: speakers > usize::from(is_talkative(step)),
        })
        .collect();

    let printed = without_echoes(seen.output, &script);
    if parts.iter().any(|part| can_print_a_verdict(part.step)) {
        for mut report in output::read(&printed) {
            if let Some(printer) = printer_of(&report, &parts) {
                // A runner cannot tell that it was heard to the end, or that more was to come.
                let whole = runs::is_heard(seen, parts[printer].step)
                    && matches!(seen.exit, Exit::Ok | Exit::Failed(_));
                report.conclusive |= whole
                    && report.tool.is_some()
                    && report.result != output::Reported::Failed
                    && parts[printer].ending == Ending::Succeeded;
                report.conclusive |= whole && report.result == output::Reported::Empty;
                report.conclusive &=
                    seen.cut != Cut::End || report.result == output::Reported::Failed;
                parts[printer].reports.push(report);
            }
        }
    }
    heed_reports(&script, seen, &mut parts);
    place_the_blame(&mut parts);
    // At the end of a chain that failed, a test runner that printed no verdict did not pass.
    if let [before @ .., last] = &mut parts[..]
        && matches!(&last.step.role, Role::Check(check) if check.kind == CheckKind::Test && check.tool.is_some())
        && last.ending == Ending::MaybeFailed
        && last.reports.is_empty()
        && runs::is_heard(seen, last.step)
        && before.iter().any(|part| {
            part.ending == Ending::MaybeFailed && matches!(part.step.role, Role::Check(_))
        })
    {
        last.ending = Ending::NotRun;
    }
    let can_fail = |part: &Part<'_>| {
        part.step.role != Role::Echo && matches!(part.ending, Ending::MaybeFailed | Ending::Failed)
    };
    let suspect = parts.iter().rposition(can_fail).unwrap_or(0);
    parts[..suspect].iter_mut().for_each(|part| part.blame_is_shared = true);

    let seen = Seen { output: &printed, ..seen };
    let mut digest =
        Digest::new(seen, parts.iter().flat_map(|part| observations(seen, part)).collect());
    let roles = || script.steps.iter().map(|step| &step.role);
    digest.lookup = !roles().any(|role| matches!(role, Role::Check(_) | Role::Operation(_)))
        && roles()
            .any(|role| matches!(role, Role::Lookup | Role::Opaque | Role::Ci | Role::Show(_)));
    digest.query = digest.lookup
        && roles().any(|role| {
            matches!(role, Role::Lookup | Role::Opaque)
                || script
                    .steps
                    .iter()
                    .any(|it| it.words.first().is_some_and(|it| it == "jq" || it == "yq"))
        });
    if digest.lookup {
        // `grep` exits 1 when it finds nothing, and a pipe hides a failure.
        let found_nothing = seen.exit == Exit::Failed(Some(1)) && seen.output.trim().is_empty();
        if found_nothing {
            digest.result = Attempt::Unknown;
        } else if signs::is_only_an_error(seen.output) {
            digest.result = Attempt::Failed;
        }
    }
    digest
}

/// What an `echo` printed is the agent's own word, and no evidence.
fn without_echoes<'a>(output: &'a str, script: &Script) -> Cow<'a, str> {
    let echoes =
        script.steps.iter().filter(|step| step.role == Role::Echo && step.output == Sink::Shown);
    let echoed: Vec<String> =
        echoes.filter_map(|step| step.words.get(1..)).map(|words| words.join(" ")).collect();
    if echoed.is_empty() {
        return output.into();
    }
    let kept = output
        .split_inclusive('\n')
        .filter(|line| !echoed.iter().any(|echo| echo.trim() == line.trim()));
    kept.collect::<String>().into()
}

fn can_print_a_verdict(step: &Step) -> bool {
    match &step.role {
        Role::Show(files) => !files.is_empty(),
        Role::Operation(kind) => operations::may_run_checks(*kind),
        Role::Check(_) | Role::Ci | Role::Opaque => true,
        Role::Echo | Role::Lookup | Role::Stash | Role::Unstash | Role::Inert => false,
    }
}

/// The step that most likely printed `report`. Among equals, steps take turns in order.
fn printer_of(report: &Report, parts: &[Part<'_>]) -> Option<usize> {
    // Many linters print as ESLint does. Beside an unknown program, such lines are not another linter's.
    let is_a_strangers = |check: &Check| {
        report.kind == CheckKind::Lint
            && check
                .tool
                .zip(report.tool)
                .is_some_and(|(own, printed)| program(own) != program(printed))
            && parts
                .iter()
                .any(|part| part.step.role == Role::Opaque && part.ending != Ending::NotRun)
    };
    let likelihood = |part: &Part<'_>| match &part.step.role {
        _ if part.ending == Ending::NotRun || !can_print_a_verdict(part.step) => 0,
        Role::Check(_) if matches!(part.step.output, Sink::File(_) | Sink::Discarded) => 0,
        Role::Check(check) => {
            let foreign = check.ecosystem.zip(report.ecosystem).is_some_and(|(a, b)| a != b);
            match check.tool {
                Some(_) if foreign || is_a_strangers(check) => 1,
                _ if check.kind == report.kind && !foreign => {
                    5 + u8::from(
                        check.tool.is_none() || check.tool.map(program) == report.tool.map(program),
                    )
                }
                None => 4,
                Some(_) => 3,
            }
        }
        Role::Ci => 4,
        Role::Show(_) => 1,
        _ => 2,
    };
    let best = parts.iter().map(likelihood).max().filter(|&best| best > 0)?;
    let likeliest = || (0..parts.len()).filter(|&n| likelihood(&parts[n]) == best);
    let has_spoken =
        |n: &usize| parts[*n].reports.iter().any(|earlier| earlier.kind == report.kind);
    likeliest().find(|n| !has_spoken(n)).or_else(|| likeliest().next_back())
}

/// Whether a step may print text of any kind.
fn is_talkative(step: &Step) -> bool {
    match &step.role {
        Role::Show(files) => !files.is_empty(),
        Role::Check(_) | Role::Opaque | Role::Lookup | Role::Ci => true,
        _ => {
            matches!(&step.words[..], [git, what, ..] if git == "git" && ["diff", "show", "log", "status"].contains(&&**what))
        }
    }
}

/// A step that printed a verdict ran, so the steps before it in an `&&` chain went well. Where it
/// printed a failure, those after it did not run.
fn heed_reports(script: &Script, seen: Seen<'_>, parts: &mut [Part<'_>]) {
    let kind = |part: &Part<'_>| match &part.step.role {
        Role::Check(check) => Some((check.kind, check.tool)),
        _ => None,
    };
    let heard = parts.iter().enumerate().filter_map(|(n, part)| {
        let (own, tool) = kind(part)?;
        let report = part.reports.iter().rfind(|report| report.kind == own)?;
        let is_only_one =
            parts.iter().filter_map(kind).filter(|(kind, _)| *kind == own).count() == 1;
        let is_sure = is_only_one
            || tool.is_some()
                && parts.iter().filter_map(kind).filter(|it| it.1 == report.tool).count() == 1
                && tool == report.tool;
        is_sure.then_some((n, tool.is_some() && report.result == output::Reported::Failed))
    });
    let heard: Vec<(usize, bool)> = heard.collect();
    if !heard.is_empty()
        && parts.len() > 1
        && parts.iter().any(|part| part.ending == Ending::Unknown)
    {
        let endings = script.endings_given(seen.exit, seen.output, seen.cut, &heard);
        for (part, ending) in parts.iter_mut().zip(endings) {
            if part.ending == Ending::Unknown && part.reports.is_empty() {
                part.ending = ending;
            }
        }
    }
}

/// When an `&&` chain failed, the output often shows at which step.
fn place_the_blame(parts: &mut [Part<'_>]) {
    let mut chain: Vec<&mut Part<'_>> =
        parts.iter_mut().filter(|part| part.ending == Ending::MaybeFailed).collect();
    let said = |part: &Part<'_>, verdict| {
        part.reports.last().is_some_and(|report| report.result == verdict)
    };
    let culprit =
        chain.iter().rposition(|part| said(part, output::Reported::Failed)).or_else(|| {
            let last = chain.len().checked_sub(1)?;
            chain[..last].iter().all(|part| said(part, output::Reported::Passed)).then_some(last)
        });
    let Some(culprit) = culprit else { return };
    for (n, part) in chain.iter_mut().enumerate() {
        part.ending = match n.cmp(&culprit) {
            std::cmp::Ordering::Less => Ending::Succeeded,
            std::cmp::Ordering::Equal => Ending::Failed,
            std::cmp::Ordering::Greater if part.reports.is_empty() => Ending::NotRun,
            std::cmp::Ordering::Greater => Ending::Unknown,
        };
    }
}

fn observations(seen: Seen<'_>, part: &Part<'_>) -> Vec<Observed> {
    let step = part.step;
    let mut found = Vec::new();
    let operation = operations::of_step(seen, part);
    if part.ending != Ending::NotRun {
        let took_effect = operation.as_ref().is_none_or(|it| {
            it.kind != OperationKind::Edit || step.writes.len() > 1 && it.paths.len() > 1
        });
        found.extend(
            step.writes.iter().filter(|_| took_effect).map(|write| written(seen, part, write)),
        );
        if let [git, worktree, add, rest @ ..] = &step.words[..]
            && [git, worktree, add] == ["git", "worktree", "add"]
        {
            let paths = rest.iter().filter(|word| word.starts_with(['/', '.', '~']));
            found.extend(
                paths.map(|path| Observed::WorktreeAdded(part.dir(seen).join(path).into())),
            );
        }
        // The gap comes first: a script has not rerun the check whose result it has just printed.
        found.extend(gaps::of_step(seen, part).map(|cause| runs::of_task(seen, part, cause)));
        found.extend(runs::of_step(seen, part));
        match &step.role {
            Role::Stash => found.push(Observed::Stash),
            Role::Unstash => found.push(Observed::Unstash),
            Role::Show(files) if !files.is_empty() => {
                let dir = part.dir(seen);
                let paths = files.iter().map(|file| dir.join(file).into()).collect();
                found.push(Observed::FilesShown {
                    paths,
                    reports: part.reports.clone(),
                    has_verdict: signs::ends_in_a_verdict(seen.output),
                });
            }
            _ => {}
        }
    }
    found.extend(operation.map(Observed::Operation));
    found
}

fn written(seen: Seen<'_>, part: &Part<'_>, write: &Write) -> Observed {
    // A write that may have failed is a change that cannot be counted on.
    let doubtful = matches!(part.ending, Ending::Failed | Ending::MaybeFailed);
    match write {
        Write::Format => Observed::Format,
        Write::File { path, action } if !doubtful => {
            let path = seen.path(path);
            let (old, new) = substitution(part.step).unzip();
            Observed::Change(Change { path, action: *action, old, new })
        }
        Write::Restore { path } => Observed::Restore(seen.path(path)),
        Write::File { .. } | Write::Unnamed => Observed::UnnamedChange,
    }
}

/// The two texts of `sed s/old/new/`, where both are plain.
fn substitution(step: &Step) -> Option<(String, String)> {
    let mut scripts =
        step.words.iter().skip(1).filter(|word| step.words[0] == "sed" && word.starts_with("s/"));
    let script = scripts
        .next()
        .filter(|it| scripts.next().is_none() && !it.contains(['\\', '&', '*', '^', '$', ';']))?;
    let [_, old, new, _] = script.split('/').collect::<Vec<_>>()[..] else { return None };
    Some((old.to_owned(), new.to_owned()))
}
