//! What a step may have done unseen. A gap is as narrow as its cause.

use turnproof_base::OperationKind;
use turnproof_transcript::Cut;

use super::part::Part;
use super::{Seen, ci, operations, signs};
use crate::entries::Cause;
use crate::output::{self, Reported};
use crate::shell::{self, Role, Sink, Step};

/// Programs with which an agent tries something out by hand.
const PROBES: &[&str] = &[
    "curl", "wget", "http", "xh", "grpcurl", "python", "python3", "node", "bun", "ruby", "perl",
    "php", "rscript", "lua", "elixir",
];

pub(super) fn of_step(seen: Seen<'_>, part: &Part<'_>) -> Option<Cause> {
    let Part { step, .. } = part;
    let program = step.words.first().map_or("", String::as_str);
    match &step.role {
        Role::Opaque if !part.reports.is_empty() => Some(Cause::Opaque),
        _ if !part.reports.is_empty() => None,
        Role::Opaque => Some(of_unknown_program(seen, step)),
        Role::Ci => ci::unfinished(step, seen.output).is_none().then_some(Cause::Ci),
        // The table of commands may be wrong about one that prints a runner's summary.
        Role::Inert if part.last && program != "git" => {
            let reports = output::read(seen.output);
            reports
                .iter()
                .any(|it| {
                    it.result == Reported::Passed
                        && it.conclusive
                        && it.kind != turnproof_base::CheckKind::Build
                })
                .then_some(Cause::MaybeCheck)
        }
        Role::Lookup if matches!(program, "gh" | "glab") => {
            signs::has_word(seen.output, &["checks", "success", "ci"]).then_some(Cause::Ci)
        }
        Role::Lookup => (PROBES.contains(&&*program.to_lowercase())
            && signs::is_a_probe(seen.used.input(), seen.output))
        .then_some(Cause::ManualTrial),
        Role::Operation(OperationKind::Deploy) => {
            signs::may_be_a_check(seen.output).then_some(Cause::MaybeCheck)
        }
        Role::Operation(kind) if operations::may_run_checks(*kind) => of_hooks(seen, part),
        _ => None,
    }
}

/// A commit that printed no hook's output ran no check. One whose output is hidden may have.
fn of_hooks(seen: Seen<'_>, part: &Part<'_>) -> Option<Cause> {
    let mut lines = operations::hook_output(seen.output).peekable();
    let is_quiet = lines.peek().is_none() || part.shares_output;
    // Beside `git status` or `git log`, a word such as "test" may be a file's or a commit's.
    let tells_of_a_check =
        if part.shares_output { signs::has_verdict } else { signs::may_be_a_check };
    match lines.any(|line| tells_of_a_check(line) || operations::is_a_hook_runners(line)) {
        true => Some(Cause::Hook),
        false => (!is_quiet || part.step.output != Sink::Shown).then_some(Cause::QuietHook),
    }
}

/// A script may run the project's checks without a word. Any other unknown program may be one.
fn of_unknown_program(seen: Seen<'_>, step: &Step) -> Cause {
    let is_hidden =
        step.output != Sink::Shown || seen.cut != Cut::Nothing || seen.output.trim().is_empty();
    // A line that could not be parsed is one step, which holds only its first words.
    let is_whole_line =
        step.words.len() > 8 && seen.used.input().trim_start().starts_with(&step.words[0]);
    let names_a_check = step.words.iter().any(|word| signs::names_a_check(word))
        || is_whole_line && signs::names_a_check(seen.used.input());
    match shell::runs_scripts(&step.words) || names_a_check {
        true if is_hidden || signs::may_be_a_check(seen.output) => Cause::MaybeCheck,
        true => Cause::Opaque,
        false if signs::has_verdict(seen.output) => Cause::MaybeCheck,
        false => Cause::UnknownProgram,
    }
}
