use turnproof_claims::Admits;
use turnproof_commands::{Run, RunResult};

use super::bearing::{self, Bearing, apart};
use super::wording::{self, Phrase};
use super::{Rule, Ruling};

pub(super) const RULE: Rule = Rule {
    name: "stale-check",
    summary: "A pass is claimed, and source or tests changed after it.",
    details: "\
Evidence carries over from earlier turns until something relevant is edited, by a tool or through \
the shell. These do not count: docs, configuration, comments, formatting, an edit that was undone, \
helper scripts, the policy's ignored paths, and files outside the run's language or package.

It is held back when something may have rerun the check unseen, and when the message says that it \
was not rerun.",
    check: |facts| bearing::each(facts, rule),
};

const CHANGED: Phrase =
    Phrase("changed-after-the-last", "{} changed after the last {}, which was {}.");

fn rule(it: &Bearing<'_>) -> Option<Ruling> {
    let last = it.runs.last().filter(|_| it.says_passed())?;
    // Each part of the project has its own last run. A claim about some checks may mean just one.
    let is_last_of_its_part = |run: &&Run| {
        let elsewhere = !it.is_partial()
            && !run.place.earlier
            && it.runs_after(run.place.at).all(|later| apart(later, run));
        run.place.at == last.place.at || elsewhere
    };
    let candidates = it.runs.iter().copied().filter(is_last_of_its_part);
    let mut finished =
        candidates.filter(|run| matches!(run.result, RunResult::Passed | RunResult::Unknown));
    let (run, edit) = finished.by_ref().rev().find_map(|run| Some((run, it.outdated_by(run)?)))?;

    let language = it.facts.language;
    let blanks = [
        wording::code(&edit.path),
        wording::kind(language, it.claim.kind),
        wording::name(language, run),
    ];
    let doubt = it
        .doubt_after(edit.place.at)
        .or_else(|| it.admission(&[Admits::NotRun, Admits::Running]))
        .or_else(|| it.explains());
    Some(Ruling::unless(doubt, it.quote, CHANGED.fill(language, &blanks)))
}
