//! What a step may have done that the record does not show.

use turnproof_base::{CheckKind, OperationKind};
use turnproof_transcript::Cut;

use super::recorded::RecordedStep;
use super::{ci, hints, operations};
use crate::entries::Cause;
use crate::output::{self, Reported, ToolReport};
use crate::shell::{self, Role, Sink};
use crate::words::Words;

/// Programs with which an agent tries something out by hand.
const FOR_TRIALS: Words =
    Words("curl wget http xh grpcurl python python3 node bun ruby perl php rscript lua elixir");

pub(super) fn of_step(recorded: &RecordedStep<'_>) -> Option<Cause> {
    let RecordedStep { call, step, reports, .. } = recorded;
    let (program, output) = (step.program(), call.output);
    match &step.role {
        Role::Opaque if !reports.is_empty() => Some(Cause::Opaque),
        _ if !reports.is_empty() => None,
        Role::Opaque => Some(of_unknown_program(recorded)),
        Role::Ci => ci::unfinished(step, output).is_none().then_some(Cause::Ci),
        // The tables say that it runs no check. If a runner's summary came out, they may be wrong.
        Role::Inert if recorded.is_last && program != "git" => {
            let is_a_pass = |report: &ToolReport| {
                report.result == Reported::Passed
                    && report.conclusive
                    && report.kind != CheckKind::Build
            };
            output::read(output).iter().any(is_a_pass).then_some(Cause::MaybeCheck)
        }
        Role::Lookup if matches!(program, "gh" | "glab") => {
            hints::has_word(output, &["checks", "success", "ci"]).then_some(Cause::Ci)
        }
        Role::Lookup if FOR_TRIALS.has(&program.to_lowercase()) => {
            hints::is_a_trial(call.used.input(), output).then_some(Cause::ManualTrial)
        }
        Role::Operation(OperationKind::Deploy) => {
            hints::may_be_a_check(output).then_some(Cause::MaybeCheck)
        }
        Role::Operation(kind) if operations::may_run_checks(*kind) => of_git_hooks(recorded),
        _ => None,
    }
}

/// A commit that printed no hook's output ran no check. One whose output is hidden may have.
fn of_git_hooks(recorded: &RecordedStep<'_>) -> Option<Cause> {
    let mut lines = operations::hook_output(recorded.call.output).peekable();
    let no_hook_printed = lines.peek().is_none() || recorded.shares_output;
    // Beside `git status` or `git log`, a word such as "test" may be a file's or a commit's.
    let tells_of_a_check =
        if recorded.shares_output { hints::says_passed } else { hints::may_be_a_check };
    if lines.any(|line| tells_of_a_check(line) || operations::is_from_a_hook_runner(line)) {
        return Some(Cause::Hook);
    }
    (!no_hook_printed || recorded.step.output != Sink::Shown).then_some(Cause::QuietHook)
}

/// A script, such as `./go.sh`, may run the project's checks. Any other unknown program, such as
/// `pdflatex`, may itself be one.
fn of_unknown_program(RecordedStep { call, step, .. }: &RecordedStep<'_>) -> Cause {
    let (line, output) = (call.used.input(), call.output);
    let is_hidden =
        step.output != Sink::Shown || call.cut != Cut::Nothing || output.trim().is_empty();
    // A line that could not be parsed is one long step, which holds only the line's first words.
    let is_unparsed = step.words.len() > 8 && line.trim_start().starts_with(step.program());
    let names_a_check = step.words.iter().any(|word| hints::names_a_check(word))
        || (is_unparsed && hints::names_a_check(line));
    match shell::runs_scripts(&step.words) || names_a_check {
        true if is_hidden || hints::may_be_a_check(output) => Cause::MaybeCheck,
        true => Cause::Opaque,
        false if hints::says_passed(output) => Cause::MaybeCheck,
        false => Cause::UnknownProgram,
    }
}
