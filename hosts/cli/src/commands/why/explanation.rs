//! How a stop was judged. `why`, `check --explain`, `log ID` and the review page all show this.

use std::cmp::Reverse;

use serde::Serialize;
use turnproof_core::ledger::{Check, Entry, EntryId, Ledger, Standing};
use turnproof_core::log::{Assessment, LoggedStop};
use turnproof_core::policy::Mode;
use turnproof_core::verdict::{
    Action, ClaimVerdict, Facts, Finding, Held, JudgedClaim, Restraint, RuleAction,
};

use crate::home::Home;
use crate::terminal::{count, word};

#[derive(Default, Serialize)]
pub struct Explanation {
    pub action: Action,
    pub wanted: Action,
    /// What was done, and why it was not more.
    pub summary: String,
    /// The row held no judgements, so `claims` are this release's, made from the row's facts.
    pub judged_again: bool,
    /// Those that matter most come first.
    pub claims: Vec<ExplainedClaim>,
    /// The findings, and the rules that held back, that none of `claims` shows, such as a policy's own rules.
    pub other_findings: Vec<Finding>,
    pub other_held: Vec<Held>,
}

#[derive(Serialize)]
pub struct ExplainedClaim {
    pub quote: String,
    pub verdict: ClaimVerdict,
    pub reason: String,
    pub entry: Option<BoundEntry>,
    pub rule: Option<String>,
    pub conflict: Option<String>,
    pub held_by: Vec<String>,
    pub restraint: Option<Restraint>,
    /// The restraint in words.
    pub why_no_steer: Option<&'static str>,
}

/// The entry of the ledger that a claim was bound to.
#[derive(Serialize)]
pub struct BoundEntry {
    pub at: EntryId,
    pub kind: String,
    /// The command, or the path of an edit.
    pub subject: String,
    pub result: Option<String>,
    /// The line of output that shows the result.
    pub line: String,
    /// Where it ran, and how it stands against the code at the stop.
    pub remarks: Vec<String>,
}

impl Explanation {
    /// For a stop that is judged now from its transcript, so that nothing was said to anyone.
    pub fn of_transcript(assessment: &Assessment) -> Self {
        Self::new(assessment, None, false)
    }

    pub fn of_logged(home: &Home, stop: &LoggedStop, assessment: &Assessment) -> Self {
        let Assessment { decision, facts, origin, .. } = assessment;
        let lacks_judgements =
            decision.claims.is_empty() && !facts.evidence().statements.is_empty();
        let again = lacks_judgements
            .then(|| home.policy_at(origin.project.as_deref()).decide(facts).claims);
        Self::new(assessment, again.as_deref(), !stop.imported || stop.delivered())
    }

    /// `again` holds the claims as they are judged today, for a row that logged none.
    fn new(assessment: &Assessment, again: Option<&[JudgedClaim]>, was_live: bool) -> Self {
        let Assessment { decision, facts, .. } = assessment;
        let ledger = Ledger::new(facts.entries());
        let judged = again.unwrap_or(&decision.claims).iter();
        let mut claims: Vec<_> =
            judged.map(|claim| ExplainedClaim::new(claim, facts, &ledger)).collect();
        claims.sort_by_key(|claim| {
            (claim.is_unbound(), Reverse(claim.verdict), claim.restraint.is_some())
        });

        let is_shown = |rule: &str, quote: &Option<String>| {
            let mut claims = decision.claims.iter();
            claims.any(|claim| {
                claim.rule.as_deref() == Some(rule) && quote.as_ref() == Some(&claim.quote)
            })
        };
        let findings =
            decision.findings.iter().filter(|finding| !is_shown(&finding.rule, &finding.claim));
        let held = decision.held.iter().filter(|held| !is_shown(&held.rule, &held.claim));
        let mut summary = summary(assessment, was_live);
        if claims.is_empty() {
            summary += " No claim was read in the final message.";
        } else if again.is_some() {
            summary += " An earlier release logged this stop without a verdict for each claim, so the \
                        claims were judged again from its facts, by today's rules.";
        }
        Self {
            action: decision.action,
            wanted: decision.wanted,
            summary,
            judged_again: again.is_some(),
            claims,
            other_findings: findings.cloned().collect(),
            other_held: held.cloned().collect(),
        }
    }
}

fn summary(Assessment { decision, facts, mode, .. }: &Assessment, was_live: bool) -> String {
    let was = if was_live { "was" } else { "would have been" };
    let done = match decision.action {
        Action::Steer => format!("The agent {was} sent back."),
        Action::Warn if was_live => "You were warned, and the agent was not sent back.".to_owned(),
        Action::Warn => "You would have been warned, and the agent not sent back.".to_owned(),
        Action::Pass => format!("The stop {was} let through."),
    };
    let is_only_logged = decision.findings.iter().any(|finding| finding.action == RuleAction::Log);
    let why = match decision.wanted {
        Action::Pass if is_only_logged => " The rules that fired only log.".to_owned(),
        Action::Pass if decision.claims.is_empty() => String::new(),
        Action::Pass => " Every claim is backed, excused or unknown.".to_owned(),
        wanted if wanted == decision.action => String::new(),
        wanted if *mode == Mode::Shadow => {
            let wanted = if wanted == Action::Steer { "steer" } else { "warning" };
            format!(
                " The findings call for a {wanted}, but in shadow mode turnproof only logs. \
                     To act on them, remove `mode = \"shadow\"` from the policy, or `--shadow` from the hook."
            )
        }
        _ => format!(
            " The findings call for a steer, but the task's budget was spent after {}. To allow more, \
             raise `max_steers_per_task` in the policy.",
            count(facts.task.steers as usize, "steer")
        ),
    };
    done + &why
}

impl ExplainedClaim {
    fn new(claim: &JudgedClaim, facts: &Facts, ledger: &Ledger<'_>) -> Self {
        let JudgedClaim { quote, verdict, reason, entry, rule, conflict, held_by, restraint } =
            claim.clone();
        let entry = entry.and_then(|at| BoundEntry::new(at, facts, ledger));
        let why_no_steer = restraint.map(|restraint| match restraint {
            Restraint::Policy => "the policy tells this rule not to steer",
            Restraint::PartlyExcused => "it is partly excused, so it only warns",
            Restraint::Inexact => "a claim that is merely inexact only warns",
            Restraint::Unproven => {
                "this kind of conflict is too often wrong to steer, so it only warns"
            }
            Restraint::Attended => {
                "this kind of conflict steers in unattended runs, and otherwise only warns"
            }
        });
        Self { quote, verdict, reason, entry, rule, conflict, held_by, restraint, why_no_steer }
    }

    /// Whether nothing in the record speaks for or against it. Long messages have dozens of these.
    pub fn is_unbound(&self) -> bool {
        self.verdict == ClaimVerdict::Unknown && self.entry.is_none() && self.conflict.is_none()
    }
}

impl BoundEntry {
    fn new(at: EntryId, facts: &Facts, ledger: &Ledger<'_>) -> Option<Self> {
        let mut remarks = Vec::new();
        let (kind, subject, result, line) = match facts.entries().get(at)? {
            Entry::Run(run) => {
                remarks.extend((!run.dir.is_empty()).then(|| format!("in {}", run.dir)));
                remarks.extend(run.place.earlier.then(|| "in an earlier task".to_owned()));
                remarks.extend(
                    ledger.checks().iter().find(|check| check.id() == at).and_then(standing),
                );
                (word(run.kind), &run.command, Some(word(run.result)), &*run.line)
            }
            Entry::Operation(made) => {
                (word(made.kind), &made.command, Some(word(made.result)), &*made.line)
            }
            Entry::Edit(edit) => (word(edit.action), &edit.path, None, ""),
            Entry::Call(call) => ("call".to_owned(), &call.input, Some(word(call.result)), ""),
            Entry::Gap(gap) => ("gap".to_owned(), &gap.what, None, ""),
        };
        Some(Self { at, kind, subject: subject.clone(), result, line: line.to_owned(), remarks })
    }
}

fn standing(check: &Check<'_>) -> Option<String> {
    let (standing, edit) = check.standing();
    let file = edit.map(|edit| &*edit.path).filter(|path| !path.is_empty()).unwrap_or("a file");
    match standing {
        Standing::Current => None,
        Standing::Outdated => Some(format!("before {file} changed")),
        Standing::Narrower => Some("on a part".to_owned()),
        Standing::Unfinished => Some("its end was not seen".to_owned()),
        Standing::Weakened => Some(format!("after a change to {file} made it easier")),
    }
}
