//! The facts of a stop, laid out for a person: the task, and what the record shows.

use anstyle::Style;
use turnproof_core::host::Git;
use turnproof_core::ledger::{
    Attempt, Basis, Cause, Counts, Edit, Gap, Operation, Place, Run, RunResult,
};
use turnproof_core::transcript::Actor;
use turnproof_core::verdict::{Disclosure, Facts};

use super::layout::{LABEL_WIDTH, Line, listed, only, prose, quoted, section};
use crate::terminal::{ACCENT, BAD, DIM, GOOD, WARN, count, word};

/// What was asked, and what the agent answered.
pub fn conversation(facts: &Facts) -> String {
    prose("Request", &facts.request.text) + &prose("Final message", &facts.message.text)
}

/// All that the claims were held against.
pub fn evidence(facts: &Facts) -> String {
    let mut timeline = timeline(facts);
    if timeline.is_empty() {
        timeline.push(Line::new(DIM, "none", "no run, edit or operation"));
    }
    section("Disclosures", facts.message.disclosures.iter().map(disclosure))
        + &section("Record", timeline.into_iter().chain([ending(facts)]))
        + &section("Git", git(&facts.git))
}

fn ending(facts: &Facts) -> Line {
    let about = listed([
        format!(
            "{} after {}",
            word(facts.message.stance),
            count(facts.task.tool_calls as usize, "tool call")
        ),
        only(facts.task.background > 0, format!("{} still running", facts.task.background)),
        only(
            facts.task.steers > 0,
            format!("{} already sent", count(facts.task.steers as usize, "steer")),
        ),
        only(facts.request.reading.failure_wanted, "the request asks for something that fails"),
    ]);
    Line::new(DIM, "final message", about)
}

fn disclosure(disclosure: &Disclosure) -> Line {
    let subject = disclosure.check.map(word).or(disclosure.operation.map(word));
    let label = format!("{} {}", subject.unwrap_or_default(), word(disclosure.admits));
    let line = Line::new(ACCENT, label, quoted(Some(&disclosure.quote)));
    line.note(only(disclosure.past, "told as past"))
}

fn counts(counts: Counts) -> String {
    let Counts { passed, failed, skipped, total } = counts;
    let named = [(passed, "passed"), (failed, "failed"), (skipped, "skipped"), (total, "in all")];
    let given = named.into_iter().filter_map(|(number, name)| Some(format!("{} {name}", number?)));
    given.collect::<Vec<_>>().join(", ")
}

/// Runs, edits, operations and gaps in the order that they happened, which is what rules go by.
fn timeline(facts: &Facts) -> Vec<Line> {
    let mut lines: Vec<(Place, Line)> = Vec::new();
    lines.extend(facts.work.runs.iter().map(|fact| (fact.place, run(fact))));
    lines.extend(facts.work.edits.iter().map(|fact| (fact.place, edit(fact))));
    lines.extend(facts.work.operations.iter().map(|fact| (fact.place, operation(fact))));
    lines.extend(facts.work.gaps.iter().map(|fact| (fact.place, gap(fact))));
    lines.extend(facts.work.asides.iter().map(|fact| (fact.place, disclosure(&fact.disclosure))));
    lines.sort_by_key(|(place, _)| place.at);
    let this_task = lines.iter().position(|(place, _)| !place.earlier).unwrap_or(lines.len());
    let mut lines: Vec<_> = lines.into_iter().map(|(_, line)| line).collect();
    if this_task > 0 {
        lines.insert(this_task, Line::new(DIM, "─".repeat(LABEL_WIDTH), "this task begins"));
    }
    lines
}

fn run(run: &Run) -> Line {
    let style = match run.result {
        RunResult::Passed => GOOD,
        RunResult::Failed | RunResult::Aborted => BAD,
        RunResult::Empty | RunResult::Running | RunResult::Unknown => WARN,
    };
    let basis = match run.basis {
        Basis::Silence => "it reported nothing",
        Basis::Cut => "its output was cut off",
        Basis::Output => "by its output",
        Basis::ExitCode => "by its exit code",
        Basis::Harness => "by the harness's account",
        Basis::Word => "on someone's word",
        Basis::Conflict => "its output and its exit code disagree",
        Basis::Nothing => "no summary, and no exit code of its own",
    };
    let about = listed([
        basis.to_owned(),
        counts(run.counts),
        only(run.by != Actor::Agent, format!("run by the {}", word(run.by))),
        only(!run.dir.is_empty(), format!("in {}", run.dir)),
        only(run.other_code, "on code that is gone"),
    ]);
    Line::new(style, format!("{} {}", word(run.kind), word(run.result)), &run.command)
        .note(about)
        .note(only(!run.line.is_empty(), format!("│ {}", run.line)))
        .note(only(!run.failures.is_empty(), format!("failing: {}", run.failures.join(", "))))
}

fn edit(edit: &Edit) -> Line {
    let path = if edit.path.is_empty() { "a file that is not named" } else { &edit.path };
    Line::new(Style::new(), word(edit.action), format!("{path} ({})", word(edit.effect)))
}

fn operation(operation: &Operation) -> Line {
    let style = match operation.result {
        Attempt::Succeeded => GOOD,
        Attempt::Failed => BAD,
        Attempt::Unknown => WARN,
    };
    let label = format!("{} {}", word(operation.kind), word(operation.result));
    let what = listed([operation.command.clone(), operation.paths.join(", ")]);
    let line = only(!operation.line.is_empty(), format!("│ {}", operation.line));
    Line::new(style, label, what).note(line)
}

fn gap(gap: &Gap) -> Line {
    let why = match gap.cause {
        Cause::ManualTrial => "may have tried the work by hand",
        Cause::Ci => "looked at CI, with no clear answer",
        Cause::Opaque => "a script whose output tells of no check",
        Cause::UnknownProgram => "an unknown program, which may itself be a check",
        Cause::Hook => "a git hook may have run any check",
        Cause::QuietHook => "a git hook may have run a linter or a compiler",
        Cause::MaybeCheck => "it could have done anything, even run a check",
        Cause::Document => "the message may be relaying what this said",
        Cause::Subagent | Cause::SubagentWithoutChecks => "the subagent's log could not be read",
        Cause::Lost => "a row is damaged or missing",
        Cause::Unwritten => "the harness had not written the end of the turn",
        Cause::History => "the session began before this",
    };
    match gap.what.as_str() {
        "" => Line::new(WARN, "gap", why),
        what => Line::new(WARN, "gap", what).note(why),
    }
}

fn git(git: &Git) -> Vec<Line> {
    match git {
        Git::NotAsked => Vec::new(),
        Git::NotARepository => vec![Line::new(DIM, "none", "not a repository")],
        Git::Failed { error } => vec![Line::new(WARN, "failed", error)],
        Git::Known { branch, head, files, .. } => {
            let commit = head.as_deref().map_or("no commit yet", |id| id.get(..10).unwrap_or(id));
            let at = listed([branch.clone().unwrap_or_default(), commit.to_owned()]);
            let files = files.iter().map(|file| Line::new(WARN, word(file.status), &file.path));
            [Line::new(DIM, "at", at)].into_iter().chain(files).collect()
        }
    }
}
