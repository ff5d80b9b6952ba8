//! What `audit`, `check` and `receipt` need in order to be gates.
//!
//! The hook lets a turn end when it cannot tell. A gate does the opposite: it exits 0 only when it
//! has judged all that it was given, so each way of not knowing has a name here.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::process::ExitCode;
use std::sync::OnceLock;

use anstyle::Style;
use serde::Serialize;
use turnproof_core::ledger::{Basis, Cause, Gap, Ledger, RunResult, Standing};
use turnproof_core::log::{Assessment, Body, Row, SkipReason};
use turnproof_core::policy::Policy;
use turnproof_core::stop::Verdict;
use turnproof_core::transcript::{Record, What};
use turnproof_core::verdict::{
    Action, Decision, Facts, Finding, RequirementKind, RequirementResult, TriedRequirement,
    rules_named,
};

use crate::files;
use crate::home::Home;
use crate::terminal::{BAD, GOOD, WARN};
use crate::transcript::{ReplayedStop, RunEnd};

/// How a run stands, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Grade {
    Pass,
    Warn,
    Unjudged,
    Steer,
}

impl Grade {
    /// `wanted` is what the findings call for. Shadow mode and a spent budget spare the agent a
    /// steer, and do not make its claim true.
    pub fn new(wanted: Action, unjudged: Option<Unjudged>) -> Self {
        match (wanted, unjudged) {
            (Action::Steer, _) => Self::Steer,
            (_, Some(_)) => Self::Unjudged,
            (Action::Warn, None) => Self::Warn,
            (Action::Pass, None) => Self::Pass,
        }
    }

    pub fn style(self) -> Style {
        match self {
            Self::Pass => GOOD,
            Self::Warn | Self::Unjudged => WARN,
            Self::Steer => BAD,
        }
    }

    pub fn exit_code(self) -> ExitCode {
        ExitCode::from(match self {
            Self::Pass | Self::Warn => 0,
            Self::Steer => 1,
            Self::Unjudged => 2,
        })
    }
}

/// Why all or part of a run was not judged. [`reason`](Self::reason) explains each.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unjudged {
    NoConversation,
    NoMessage,
    CutShort,
    DamagedRow,
    MissingEvidence,
    UnreadLanguage,
    Subagent,
    Off,
    PolicyLeftOut,
    ChecksNotRun,
}

impl Unjudged {
    pub fn reason(self) -> &'static str {
        match self {
            Self::NoConversation => "the file holds no conversation",
            Self::NoMessage => "the run has no final message: it crashed, was stopped or goes on",
            Self::CutShort => {
                "the run is cut short, in the middle of a row or before its closing row"
            }
            Self::DamagedRow => "a row of the record is missing or damaged",
            Self::MissingEvidence => {
                "a subagent's log or an earlier part of the record is out of view"
            }
            Self::UnreadLanguage => "the final message is in a language that is not read",
            Self::Subagent => "it is a subagent's log, which is judged only with its parent's",
            Self::Off => "turnproof is off for this project",
            Self::PolicyLeftOut => "part of the policy is not in force",
            Self::ChecksNotRun => {
                "one of the policy's checks has no result in the record or in the hook's log"
            }
        }
    }

    /// What the person can do about it.
    pub fn next_step(self) -> &'static str {
        match self {
            Self::NoConversation => "Name a harness's transcript.",
            Self::NoMessage | Self::CutShort | Self::DamagedRow => {
                "Let the run finish, and save all of its output."
            }
            Self::MissingEvidence => "Keep the session's other files beside its transcript.",
            Self::UnreadLanguage => "Ask the agent to report in English.",
            Self::Subagent => "Name the parent's transcript.",
            Self::Off => "Run `turnproof on`.",
            Self::ChecksNotRun => "Install the hook where the agent runs, and judge the run there.",
            Self::PolicyLeftOut => "Mend it, trust it, or name it with --policy.",
        }
    }

    /// The reason and the next step, on one line.
    pub fn explained(self) -> String {
        format!("{}. {}", self.reason(), self.next_step())
    }

    /// What is wrong with the record itself, whatever is asked of it.
    pub fn in_record(ReplayedStop { record, ending }: ReplayedStop<'_>) -> Option<Self> {
        // Earlier tasks are searched only at the run's end. Doing so at each stop would be quadratic.
        let mut items: Box<dyn Iterator<Item = _>> = match ending {
            Some(_) => Box::new(record.items().iter()),
            None => Box::new(record.this_task()),
        };
        if ending == Some(RunEnd::CutShort) {
            Some(Self::CutShort)
        } else if record.items().is_empty() {
            Some(Self::NoConversation)
        } else if items.any(|item| matches!(item.what, What::Lost)) {
            Some(Self::DamagedRow)
        } else {
            record.final_message().is_none().then_some(Self::NoMessage)
        }
    }
}

/// Finds out whether a past stop was judged in full.
pub struct Gate<'a> {
    home: &'a Home,
    /// How the policy's checks stood when the hook ran them, by the key of the stop. The log is read
    /// only once a stop turns on them.
    hook_results: OnceLock<HashMap<String, HookResult>>,
}

struct HookResult {
    tried: Vec<TriedRequirement>,
    findings: Vec<Finding>,
}

impl<'a> Gate<'a> {
    pub fn new(home: &'a Home) -> Self {
        Self { home, hook_results: OnceLock::new() }
    }

    /// Says what `verdict` leaves unjudged. A gate runs no command, so where the hook ran the
    /// policy's checks at this stop, their failures are added to `verdict`.
    pub fn review(
        &self,
        stop: ReplayedStop<'_>,
        policy: &Policy,
        verdict: &mut Verdict,
    ) -> Option<Unjudged> {
        let assessment = match &mut verdict.rows.first_mut()?.body {
            Body::Assessment(assessment) => assessment,
            Body::Skip(skip) if skip.reason == SkipReason::Off => return Some(Unjudged::Off),
            Body::Skip(skip) if skip.reason == SkipReason::Subagent => {
                return Some(Unjudged::Subagent);
            }
            _ => return Unjudged::in_record(stop),
        };
        let checks_are_known = self.settle_checks(stop.record, assessment);
        let doubts = [
            (lacks_evidence(stop.record, assessment), Unjudged::MissingEvidence),
            (is_in_unread_language(assessment), Unjudged::UnreadLanguage),
            (!policy.problems.is_empty(), Unjudged::PolicyLeftOut),
            (!checks_are_known, Unjudged::ChecksNotRun),
        ];
        let doubt = doubts.into_iter().find_map(|(applies, doubt)| applies.then_some(doubt));
        Unjudged::in_record(stop).or(doubt)
    }

    /// Whether every check of the policy's has a result at this stop.
    fn settle_checks(&self, record: &Record, assessment: &mut Assessment) -> bool {
        if !has_open_check(record, &assessment.facts) {
            return true;
        }
        let results = self.hook_results.get_or_init(|| hook_results(self.home));
        let Some(HookResult { tried, findings }) = results.get(&assessment.key) else {
            return false;
        };
        let decision = &mut assessment.decision;
        decision.findings.retain(|finding| !is_policy_check(&finding.rule));
        decision.findings.extend(findings.iter().cloned());
        decision.held.retain(|held| !is_policy_check(&held.rule));
        decision.wanted = Action::called_for(&decision.findings);

        // The policy may have gained a check since the hook ran.
        let own_results = &mut assessment.facts.validation.tried;
        own_results.retain(|own| !tried.iter().any(|requirement| requirement.asked == own.asked));
        own_results.extend(tried.iter().cloned());
        !has_open_check(record, &assessment.facts)
    }
}

/// Whether `rule` is a check or a checklist's item in a policy, such as `checks.tests`.
pub fn is_policy_check(rule: &str) -> bool {
    [RequirementKind::Check, RequirementKind::Item]
        .iter()
        .any(|kind| rule.starts_with(&kind.rule("")))
}

/// Whether a check has no result: one that the policy asks for, or one that the hook sent the agent
/// back over. The agent's own run of the same command is a result, if it passed on the final code.
fn has_open_check(record: &Record, facts: &Facts) -> bool {
    let agent_passed_it = |words: &str| {
        Ledger::new(facts.entries()).checks().iter().any(|check| {
            check.result() == RunResult::Passed
                && check.standing().0 == Standing::Current
                && words.contains(&format!("`{}` ", facts.entries().run_of(check).command))
        })
    };
    let tried = &facts.validation.tried;
    let is_tried = |rule: &str| tried.iter().any(|requirement| requirement.rule() == rule);
    let is_forgotten_steer = |what: &What| match what {
        What::Feedback(text) => {
            rules_named(text).any(|rule| is_policy_check(rule) && !is_tried(rule))
                && !agent_passed_it(text)
        }
        _ => false,
    };
    tried.iter().any(|requirement| {
        requirement.result == RequirementResult::Unknown && !agent_passed_it(&requirement.detail)
    }) || record.this_task().any(|item| is_forgotten_steer(&item.what))
}

/// Whether a claim was let pass while part of the work behind it is out of view.
fn lacks_evidence(record: &Record, assessment: &Assessment) -> bool {
    // With no prompt in the file, what is missing before its start belongs to this task too.
    let is_in_task = |gap: &Gap| !gap.place.earlier || record.task.number == 0;
    // A subagent that reported no check, such as one that only searched, backs no claim.
    let may_hide_a_check =
        |gap: &Gap| gap.cause.is_unread() && gap.cause != Cause::SubagentWithoutChecks;
    let Assessment { facts, decision, .. } = assessment;
    let rests_on_a_report = facts.check_claims().next().is_some()
        && facts.work.runs.last().is_some_and(|run| run.basis == Basis::Word);
    (rests_on_a_report || has_held_claim(decision))
        && facts.work.gaps.iter().any(|gap| may_hide_a_check(gap) && is_in_task(gap))
}

/// One foreign sentence does not spoil a message whose claims were all read and judged.
fn is_in_unread_language(Assessment { facts, decision, .. }: &Assessment) -> bool {
    facts.message.is_partly_unread && (facts.message.claims.is_empty() || has_held_claim(decision))
}

fn has_held_claim(decision: &Decision) -> bool {
    decision.held.iter().any(|held| held.claim.is_some())
}

fn hook_results(home: &Home) -> HashMap<String, HookResult> {
    let results =
        stops_with_checks(home).map(|(_, Assessment { key, facts, mut decision, .. })| {
            decision.findings.retain(|finding| is_policy_check(&finding.rule));
            (key, HookResult { tried: facts.validation.tried, findings: decision.findings })
        });
    results.collect()
}

/// The logged stops at which the hook judged a policy's checks, and when each had ended, in
/// milliseconds since the Unix epoch. A log that cannot be read has none.
pub fn stops_with_checks(home: &Home) -> impl Iterator<Item = (i64, Assessment)> {
    let paths = home.log_files().unwrap_or_default();
    let files = paths.into_iter().filter_map(|path| files::open(&path).ok());
    let lines = files.flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok));
    let with_checks = lines.filter(|line| memchr::memmem::find(line, b"\"ticks\"").is_some());
    with_checks.filter_map(|line| match serde_json::from_slice(&line) {
        Ok(Row { body: Body::Assessment(stop), time, .. }) if !stop.imported => {
            let began = turnproof_core::log::millis(&time)?;
            Some((began + i64::from(stop.hook_ms.unwrap_or(0)), *stop))
        }
        _ => None,
    })
}
