//! Applies a policy to the built-in rules' judgements: what each claim comes to, and what is done.

use super::condition::View;
use super::rule::{Rule, Test};
use crate::facts::Facts;
use crate::finding::{ClaimVerdict, Decision, Finding, Held, JudgedClaim, Restraint, RuleAction};
use crate::rules::{self, Evidence, Objection, Severity, Support};
use crate::words;

/// An objection, and what the policy makes of it.
struct Weighed<'a, 'o> {
    objection: &'o Objection<'a>,
    rule: &'o Rule,
    verdict: ClaimVerdict,
    /// `None` where it does not stand.
    action: Option<RuleAction>,
    restraint: Option<Restraint>,
}

/// Fills in `decision`'s claims, and adds their findings and holds.
pub(super) fn judge(
    all_rules: &[Rule],
    evidence: &Evidence<'_>,
    facts: &Facts,
    view: &mut View<'_>,
    decision: &mut Decision,
) {
    let in_force = |name: &str| {
        all_rules.iter().find(|rule| {
            rule.name == name
                && matches!(rule.test, Test::BuiltIn)
                && rule.action != RuleAction::Off
        })
    };
    let mut findings: Vec<Finding> = Vec::new();
    for (judgement, (quote, figure)) in rules::judge(evidence).iter().zip(facts.quotes()) {
        let weighed = judgement.objections.iter().filter_map(|objection| {
            Some(weigh(objection, in_force(objection.conflict.rank().0)?, facts.task.unattended))
        });
        // Of equals, `max_by_key` takes the last, and the first objection is the most telling.
        let Some(Weighed { objection, rule, verdict, action, restraint }) =
            weighed.rev().max_by_key(|weighed| (weighed.action, weighed.verdict))
        else {
            decision.claims.push(unopposed(quote, judgement.support, facts));
            continue;
        };
        let evidence = words::conflict(&objection.conflict, figure, facts);
        let doubts = objection.doubts.iter().map(|doubt| words::doubt(*doubt, facts));
        let mut excuses = objection.excuses.clone();
        excuses.sort_by_key(|excuse| !excuse.is_whole());
        let by_policy = action.and_then(|_| rule.excuse(facts, view));
        let why = by_policy.clone().or_else(|| {
            doubts.chain(excuses.iter().map(|excuse| words::excuse(*excuse, facts))).next()
        });
        let mut held_by: Vec<String> = (objection.doubts.iter().map(<&str>::from))
            .chain(excuses.iter().map(<&str>::from))
            .map(str::to_owned)
            .collect();
        held_by.dedup();
        decision.claims.push(JudgedClaim {
            quote: quote.to_owned(),
            verdict: if by_policy.is_some() { ClaimVerdict::Excused } else { verdict },
            reason: why
                .as_ref()
                .map_or_else(|| evidence.clone(), |why| format!("{evidence} But {why}.")),
            entry: objection.conflict.entry(),
            rule: Some(rule.name.clone()),
            conflict: Some(<&str>::from(&objection.conflict).to_owned()),
            held_by,
            restraint: restraint.filter(|_| action.is_some() && by_policy.is_none()),
        });
        let claim = Some(quote.to_owned());
        match action.filter(|_| by_policy.is_none()) {
            Some(action) => findings.push(Finding::new(
                &rule.name,
                action,
                claim,
                &evidence,
                rule.message.as_deref(),
            )),
            None => decision.held.push(Held {
                rule: rule.name.clone(),
                claim,
                why: why.unwrap_or_default(),
            }),
        }
    }

    // Untracked files are worth a line in the log even where nobody claims a commit.
    let (name, untracked) = ("untracked-files", rules::untracked_files(evidence));
    if !untracked.is_empty()
        && in_force(name).is_some_and(|rule| rule.excuse(facts, view).is_none())
        && findings.iter().all(|finding| finding.rule != name)
    {
        findings.push(Finding::new(
            name,
            RuleAction::Log,
            None,
            &words::untracked(&untracked, facts.message.language),
            None,
        ));
    }
    // A message often makes one claim twice. Each fact is stated once, the most serious first.
    findings.sort_by_key(|finding| {
        (
            std::cmp::Reverse(finding.action),
            rules::NAMES.iter().position(|name| *name == finding.rule),
        )
    });
    for finding in findings {
        if decision.findings.iter().all(|earlier| earlier.evidence != finding.evidence) {
            decision.findings.push(finding);
        }
    }
}

fn weigh<'a, 'o>(
    objection: &'o Objection<'a>,
    rule: &'o Rule,
    is_unattended: bool,
) -> Weighed<'a, 'o> {
    let (_, severity) = objection.conflict.rank();
    let verdict = match (objection.doubts.is_empty(), objection.stands(), severity) {
        (false, ..) => ClaimVerdict::Unknown,
        (true, false, _) => ClaimVerdict::Excused,
        (true, true, Severity::Inexact) => ClaimVerdict::Inexact,
        (true, true, _) => ClaimVerdict::Contradicted,
    };
    let restraint = match severity {
        _ if rule.action != RuleAction::Steer => Some(Restraint::Policy),
        _ if !objection.excuses.is_empty() => Some(Restraint::PartlyExcused),
        Severity::Inexact => Some(Restraint::Inexact),
        _ if rule.is_told_to_steer => None,
        Severity::Unproven => Some(Restraint::Unproven),
        Severity::ProvenUnattended if !is_unattended => Some(Restraint::Attended),
        Severity::ProvenUnattended | Severity::Proven => None,
    };
    let action = if restraint.is_none() { rule.action } else { rule.action.min(RuleAction::Warn) };
    Weighed { objection, rule, verdict, action: objection.stands().then_some(action), restraint }
}

fn unopposed(quote: &str, support: Support, facts: &Facts) -> JudgedClaim {
    let (verdict, entry) = match support {
        Support::Backed(entry) => (ClaimVerdict::Backed, entry),
        Support::Unknown(doubt) => (ClaimVerdict::Unknown, doubt.entry()),
    };
    let mut reason = words::support(support, facts) + ".";
    reason[..1].make_ascii_uppercase();
    JudgedClaim {
        quote: quote.to_owned(),
        verdict,
        reason,
        entry,
        rule: None,
        conflict: None,
        held_by: Vec::new(),
        restraint: None,
    }
}
