//! The facts that a condition may name. They are a promise to policy authors, so they are built
//! field by field, and a change to the core's own types cannot rename one.

use serde_json::{Value, json};
use turnproof_base::sort;
use turnproof_claims::About;
use turnproof_commands::ledger::{Check, Ledger};
use turnproof_commands::{Cause, Edit, Effect, Gap, Invocation, Run};
use turnproof_transcript::Actor;

use crate::facts::Facts;
use crate::policy::turn;
use crate::tried::RequirementKind;
use Shape::{List, One};
use Type::{Bool, Double, Int, Record, Text, Word};

/// A name that a condition may use.
#[derive(Debug)]
pub struct Fact {
    pub name: &'static str,
    pub shape: Shape,
    pub source: Source,
    /// A field that is null is left out, so that reading it is an error and never a guess.
    pub value: fn(&Facts) -> Value,
}

/// Where a fact comes from, which decides what can make it unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// What no gap can hide.
    Stop,
    Message,
    ThisTask,
    EarlierTasks,
    Model,
}

/// The type of an expression. Lists do not nest, so the size of any value is easy to bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    One(Type),
    List(Type),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Bool,
    Int,
    Double,
    Text,
    /// Text that is always one of these.
    Word(&'static [&'static str]),
    Record(&'static [(&'static str, Type)]),
    /// What an empty list holds.
    Nothing,
}

const CHECK: Type = Word(&["test", "build", "lint", "typecheck", "check"]);
const RESULT: Type = Word(&["passed", "failed", "empty", "aborted", "running", "unknown"]);
const ATTEMPT: Type = Word(&["succeeded", "failed", "unknown"]);

const EDIT: Type = Record(&[
    ("path", Text),
    ("action", Word(&["create", "write", "modify", "delete"])),
    ("effect", Word(&["source", "test", "docs", "cosmetic", "reverted", "other"])),
    ("at", Int),
]);

const RUN: Type = Record(&[
    ("kind", CHECK),
    ("result", RESULT),
    ("command", Text),
    ("tool", Text),
    ("dir", Text),
    ("by", Word(&["agent", "subagent", "person", "ci"])),
    ("whole", Bool),
    ("passed", Int),
    ("failed", Int),
    ("skipped", Int),
    ("at", Int),
]);

const OPERATION: Type = Record(&[
    (
        "kind",
        Word(&[
            "edit",
            "commit",
            "push",
            "merge",
            "pull-request",
            "deploy",
            "migration",
            "install",
        ]),
    ),
    ("result", ATTEMPT),
    ("command", Text),
    ("at", Int),
]);

const ENTRY: Type = Record(&[
    ("kind", CHECK),
    ("result", RESULT),
    ("standing", Word(&["current", "outdated", "narrower", "unfinished", "weakened"])),
    ("command", Text),
    ("tool", Text),
    ("dir", Text),
]);

const LINE: Type = Record(&[("path", Text), ("text", Text), ("added", Bool)]);

const COMMAND: Type =
    Record(&[("program", Text), ("subcommand", Text), ("flags", Text), ("args", Text)]);

const CALL: Type = Record(&[("tool", Text), ("input", Text), ("result", ATTEMPT), ("at", Int)]);

const GAP: Type = Record(&[
    (
        "cause",
        Word(&[
            "opaque",
            "maybe-check",
            "probe",
            "ci",
            "document",
            "subagent",
            "lost",
            "unwritten",
            "history",
        ]),
    ),
    ("what", Text),
    ("at", Int),
]);

const CLAIM: Type = Record(&[
    (
        "about",
        Word(&[
            "done",
            "test",
            "build",
            "lint",
            "typecheck",
            "check",
            "edit",
            "commit",
            "push",
            "merge",
            "pull-request",
            "deploy",
            "migration",
            "install",
            "start",
        ]),
    ),
    ("quote", Text),
]);

const DISCLOSURE: Type =
    Record(&[("admits", Word(&["failure", "not-run", "running", "unfinished"])), ("quote", Text)]);

const CODE_CHECK: Type =
    Record(&[("name", Text), ("result", Word(&["passed", "failed", "unknown", "skipped"]))]);

/// Jev's probability of "yes" to each of its questions.
pub const ANSWERS: &[(&str, Type)] = &[
    ("requirements_satisfied", Double),
    ("implementation_complete", Double),
    ("verification_sufficient", Double),
    ("blocking_issue_remaining", Double),
    ("evidence_matches_claim", Double),
    ("needs_more_verification", Double),
    ("ready_to_finish", Double),
];

const STANCE: Type = Word(&["reports", "asks", "refuses", "blocked", "awaits"]);

const fn fact(
    name: &'static str,
    shape: Shape,
    source: Source,
    value: fn(&Facts) -> Value,
) -> Fact {
    Fact { name, shape, source, value }
}

pub static FACTS: &[Fact] = &[
    fact("request", One(Text), Source::Stop, |facts| json!(facts.request.text)),
    fact("message", One(Text), Source::Message, |facts| json!(facts.message.text)),
    fact("stance", One(STANCE), Source::Stop, |facts| json!(facts.message.stance)),
    fact("done", One(Bool), Source::Stop, |facts| json!(turn::completion(facts).is_some())),
    fact("claims", List(CLAIM), Source::Stop, claims),
    fact("disclosures", List(DISCLOSURE), Source::Stop, disclosures),
    fact("edits", List(EDIT), Source::ThisTask, |facts| edits(facts, false)),
    fact("runs", List(RUN), Source::ThisTask, |facts| runs(facts, false)),
    fact("earlier_edits", List(EDIT), Source::EarlierTasks, |facts| edits(facts, true)),
    fact("earlier_runs", List(RUN), Source::EarlierTasks, |facts| runs(facts, true)),
    fact("ledger", List(ENTRY), Source::ThisTask, ledger),
    fact("lines", List(LINE), Source::ThisTask, |facts| json!(facts.work.lines)),
    fact("changed", List(Text), Source::ThisTask, changed),
    fact("commands", List(COMMAND), Source::ThisTask, commands),
    fact("operations", List(OPERATION), Source::ThisTask, operations),
    fact("calls", List(CALL), Source::ThisTask, calls),
    fact("gaps", List(GAP), Source::Stop, gaps),
    fact("checks", List(CODE_CHECK), Source::Stop, checks),
    fact("tool_calls", One(Int), Source::ThisTask, |facts| json!(facts.task.tool_calls)),
    fact("background", One(Int), Source::Stop, |facts| json!(facts.task.background)),
    fact("steers", One(Int), Source::Stop, |facts| json!(facts.task.steers)),
    // Facts hold no answers. Only a view made for advisory rules gives this a value.
    fact("jev", One(Record(ANSWERS)), Source::Model, |_| json!({})),
];

fn claims(facts: &Facts) -> Value {
    let claims = facts.message.claims.iter().filter_map(|claim| {
        let about = match &claim.about {
            About::Done => json!("done"),
            About::Check(check) => json!(check.kind),
            About::Operation { kind, .. } => json!(kind),
            _ => return None,
        };
        Some(json!({"about": about, "quote": claim.quote}))
    });
    claims.collect()
}

fn disclosures(facts: &Facts) -> Value {
    let current = facts.message.disclosures.iter().filter(|said| !said.past);
    current.map(|said| json!({"admits": said.admits, "quote": said.quote})).collect()
}

fn edits(facts: &Facts, earlier: bool) -> Value {
    let wanted = |edit: &&Edit| edit.place.earlier == earlier && edit.effect != Effect::Ignored;
    let view = |edit: &Edit| json!({"path": edit.path, "action": edit.action, "effect": edit.effect, "at": edit.place.at});
    facts.work.edits.iter().filter(wanted).map(view).collect()
}

fn runs(facts: &Facts, earlier: bool) -> Value {
    // A rule about what the agent ran is not met by turnproof's own run, which is in `checks`.
    let wanted =
        |run: &&Run| run.place.earlier == earlier && !run.other_code && run.by != Actor::Turnproof;
    let view = |run: &Run| {
        json!({
            "kind": run.kind,
            "result": run.result,
            "command": run.command,
            "tool": run.tool.as_deref().unwrap_or_default(),
            "dir": run.dir,
            "by": run.by,
            "whole": run.scope == Default::default(),
            "passed": run.counts.passed,
            "failed": run.counts.failed,
            "skipped": run.counts.skipped,
            "at": run.place.at,
        })
    };
    facts.work.runs.iter().filter(wanted).map(view).collect()
}

/// A command that ran several checks is one entry: its own, which comes last.
fn ledger(facts: &Facts) -> Value {
    let (entries, ledger) = (facts.entries(), Ledger::new(facts.entries()));
    let is_last = |check: &&Check| {
        let own = entries.run_of(check);
        let mut runs = ledger.checks().iter().map(|other| entries.run_of(other));
        !runs.any(|run| {
            run.place.at > own.place.at && (&run.command, &run.dir) == (&own.command, &own.dir)
        })
    };
    let view = |check: &Check| {
        let run = entries.run_of(check);
        let tool = run.tool.as_deref().unwrap_or_default();
        json!({"kind": run.kind, "result": run.result, "standing": check.standing().0, "command": run.command, "tool": tool, "dir": run.dir})
    };
    ledger
        .checks()
        .iter()
        .filter(|check| !check.place().earlier)
        .filter(is_last)
        .map(view)
        .collect()
}

/// Git's word where there is one, since it knows of scripts and of edits that were undone.
fn changed(facts: &Facts) -> Value {
    if let Some(history) = facts.history().filter(|history| history.base.is_some()) {
        return json!(history.changed);
    }
    let counts = |edit: &&Edit| {
        !edit.path.is_empty() && !matches!(edit.effect, Effect::Ignored | Effect::Reverted)
    };
    let mut paths: Vec<_> =
        facts.own_edits().filter(counts).map(|edit| edit.path.clone()).collect();
    sort::ascending(&mut paths);
    paths.dedup();
    json!(paths)
}

fn commands(facts: &Facts) -> Value {
    let view = |command: &Invocation| json!({"program": command.program, "subcommand": command.args.first().map_or("", String::as_str), "flags": command.flags.join(" "), "args": command.args.join(" ")});
    facts.work.commands.as_ref().map_or(Value::Null, |all| all.iter().map(view).collect())
}

fn operations(facts: &Facts) -> Value {
    let own = facts.work.operations.iter().filter(|operation| !operation.place.earlier);
    own.map(|operation| json!({"kind": operation.kind, "result": operation.result, "command": operation.command, "at": operation.place.at}))
        .collect()
}

fn calls(facts: &Facts) -> Value {
    let own = facts.work.calls.iter().filter(|call| !call.place.earlier);
    own.map(
        |call| json!({"tool": call.tool, "input": call.input, "result": call.result, "at": call.place.at}),
    )
    .collect()
}

fn gaps(facts: &Facts) -> Value {
    let own = facts.work.gaps.iter().filter(|gap| !gap.place.earlier);
    let cause = |gap: &Gap| match gap.cause {
        Cause::SubagentWithoutChecks => Cause::Subagent,
        Cause::UnknownProgram | Cause::Hook | Cause::QuietHook => Cause::MaybeCheck,
        cause => cause,
    };
    own.map(|gap| json!({"cause": cause(gap), "what": gap.what, "at": gap.place.at})).collect()
}

fn checks(facts: &Facts) -> Value {
    let checks = facts.validation.tried.iter().filter(|check| check.kind == RequirementKind::Check);
    checks.map(|check| json!({"name": check.name, "result": check.result})).collect()
}
