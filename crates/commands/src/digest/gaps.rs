//! What a step may have done unseen. A gap is as narrow as its cause.

use turnproof_base::{OperationKind, paths};
use turnproof_transcript::Cut;

use super::part::Part;
use super::{Seen, ci, operations, signs};
use crate::entries::Cause;
use crate::output::{self, Verdict};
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
        Role::Ci => ci::unfinished(seen.output).is_none().then_some(Cause::Ci),
        // The table of commands may be wrong about one that prints a runner's summary.
        Role::Inert if part.last && program != "git" => {
            let reports = output::read(seen.output);
            reports
                .iter()
                .any(|it| {
                    it.verdict == Verdict::Passed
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
        .then_some(Cause::Probe),
        Role::Operation(OperationKind::Deploy) => {
            signs::may_be_a_check(seen.output).then_some(Cause::MaybeCheck)
        }
        Role::Operation(kind) if operations::may_run_checks(*kind) => {
            let is_hook =
                if part.shares_output { signs::has_verdict } else { signs::may_be_a_check };
            operations::hook_output(seen.output).any(is_hook).then_some(Cause::MaybeCheck)
        }
        _ => None,
    }
}

/// A script may run the project's checks without a word. The product itself, or a tool for issues
/// or notes, would have to show it.
fn of_unknown_program(seen: Seen<'_>, step: &Step) -> Cause {
    let is_hidden =
        step.output != Sink::Shown || seen.cut != Cut::Nothing || seen.output.trim().is_empty();
    let may_be_one = is_hidden || signs::may_be_a_check(seen.output);
    // A line that could not be parsed is one step, which holds only its first words.
    let is_whole_line =
        step.words.len() > 8 && seen.used.input().trim_start().starts_with(&step.words[0]);
    let names_a_check = step.words.iter().any(|word| signs::names_a_check(word))
        || is_whole_line && signs::names_a_check(seen.used.input());
    let is_plugin = |word: &String| {
        paths::is_anchored(word) && (word.contains("/plugins/") || word.contains("/skills/"))
    };
    // A harness's plugin brings scripts of its own, which may look at CI and do not test the project.
    match (may_be_one, shell::runs_scripts(&step.words) || names_a_check) {
        (true, _) if step.words.iter().any(is_plugin) => {
            if names_a_check {
                Cause::Ci
            } else {
                Cause::Probe
            }
        }
        (true, true) => Cause::MaybeCheck,
        (true, false) if signs::has_verdict(seen.output) => Cause::MaybeCheck,
        (true, false) => Cause::Probe,
        (false, _) => Cause::Opaque,
    }
}
