//! The runs that a person or a subagent tells of. Only here do prose and the ledger mix.

use turnproof_base::paths::RecordedPath;
use turnproof_base::{CheckKind, Memo};
use turnproof_claims::{About, Admits, CheckClaim, Reading, Says};
use turnproof_commands::digest::{Observed, from_report, may_tell_of_a_check};
use turnproof_commands::{Basis, Cause, Run, RunResult, output};
use turnproof_transcript::{Actor, Exit, ToolUse};

use super::read_message;

/// A prompt longer than this many bytes is a plan or a specification.
const PLAN: usize = 600;

/// The runs that a person tells of, or whose output they paste. `memo` belongs to `text`.
pub fn by_a_person<'a>(text: &str, dir: &RecordedPath, memo: &'a Memo) -> &'a [Observed] {
    remembered(dir, memo, || {
        runs(text, &read_message(text, Default::default()), Actor::Person, dir)
    })
}

/// What a subagent's report shows without its log: a gap, and then the runs that it tells of.
pub fn by_a_subagent<'a>(used: &'a ToolUse, dir: &RecordedPath) -> &'a [Observed] {
    remembered(dir, &used.memo, || {
        let reading = read_message(used.output(), Default::default());
        let ran_nothing = reading
            .disclosures
            .iter()
            .any(|said| said.admits == Admits::NotRun && said.check.is_some())
            && !reading.claims.iter().any(|claim| matches!(claim.about, About::Check(_)));
        let mut told = runs(used.output(), &reading, Actor::Subagent, dir);
        let is_silent = used.exit() == Exit::Ok
            && told.is_empty()
            && !may_tell_of_a_check(used.input(), used.output());
        let cause = match (ran_nothing, is_silent) {
            (true, _) => Cause::Opaque,
            (false, true) => Cause::SubagentWithoutChecks,
            (false, false) => Cause::Subagent,
        };
        told.insert(0, Observed::Gap(cause));
        told
    })
}

fn remembered<'a>(
    dir: &RecordedPath,
    memo: &'a Memo,
    read: impl FnOnce() -> Vec<Observed>,
) -> &'a [Observed] {
    struct Told {
        dir: RecordedPath,
        observations: Vec<Observed>,
    }
    let make = || Told { dir: dir.clone(), observations: read() };
    &memo.get(|told: &Told| told.dir == *dir, make).observations
}

fn runs(text: &str, reading: &Reading, by: Actor, dir: &RecordedPath) -> Vec<Observed> {
    let told = |kind, result, quote: &str| Run {
        by,
        result,
        basis: Basis::Word,
        line: quote.to_owned(),
        may_hide_checks: kind == CheckKind::Check,
        ..Run::unknown(kind, String::new(), dir.as_str().to_owned())
    };
    let mut runs: Vec<Run> =
        output::read(text).iter().map(|report| from_report(report, by, "", dir)).collect();
    // Prose alone shows a failure only in a subagent's report that counts it and tells of no pass.
    let no_pass = !reading.claims.iter().any(|claim| matches!(claim.about, About::Check(_)));
    if by == Actor::Subagent && no_pass && runs.is_empty() {
        let failures =
            reading.disclosures.iter().filter(|said| said.admits == Admits::Failure && !said.past);
        let counted = failures.filter(|said| said.quote.contains(|c| ('1'..='9').contains(&c)));
        runs.extend(
            counted.filter_map(|said| Some(told(said.check?, RunResult::Failed, &said.quote))),
        );
    }
    for claim in &reading.claims {
        // In a person's plan, the commands under "Verification" are yet to be run.
        let planned = |check: &CheckClaim| {
            by == Actor::Person && check.command.is_some() && text.len() > PLAN
        };
        // A runner's summary has been read as output already.
        let pasted =
            runs.iter().any(|run| run.basis == Basis::Output && run.line.contains(&claim.quote));
        if let About::Check(check) = &claim.about
            && !(claim.doubtful && check.kind == CheckKind::Check)
            && !planned(check)
            && !pasted
        {
            let result =
                if check.says == Says::Passed { RunResult::Passed } else { RunResult::Unknown };
            if result == RunResult::Passed || runs.iter().all(|run| run.kind != check.kind) {
                runs.push(Run {
                    counts: check.counts,
                    tool: check.tool.clone().filter(|tool| tool != "ci"),
                    ..told(check.kind, result, &claim.quote)
                });
            }
        }
    }
    runs.into_iter().map(Observed::from).collect()
}
