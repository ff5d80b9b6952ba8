//! The pure step from facts to an action.

use turnproof_base::MARKER;
use turnproof_commands::ChangedLine;

use super::condition::View;
use super::rule::{Rule, Test, default_message};
use super::validation::Requirement;
use super::{Mode, Policy, claims, tamper, turn};
use crate::facts::Facts;
use crate::finding::{Action, ClaimVerdict, Decision, Finding, Held, JudgedClaim, RuleAction};
use crate::rules;
use crate::status::status;
use crate::steer;
use crate::tried::{FailureAge, RequirementResult, TriedRequirement};

impl Policy {
    /// Picks the action. It is handed facts and nothing else, so no model's answer can reach it.
    pub fn decide(&self, facts: &Facts) -> Decision {
        let (mut decision, mut view) = (Decision::default(), View::new(facts));
        let mut has_a_failed_requirement = false;
        for requirement in
            self.requirements.iter().filter(|requirement| requirement.action != RuleAction::Off)
        {
            has_a_failed_requirement |= decision.apply_requirement(requirement, facts);
        }
        let evidence = facts.evidence();
        claims::judge(&self.rules, &evidence, facts, &mut view, &mut decision);
        for rule in self.rules.iter().filter(|rule| rule.action != RuleAction::Off) {
            decision.apply_own_rule(rule, facts, &mut view);
        }
        let is_refuted = |claim: &JudgedClaim| {
            claim.verdict == ClaimVerdict::Contradicted && claim.held_by.is_empty()
        };
        let is_contradicted = has_a_failed_requirement || decision.claims.iter().any(is_refuted);
        decision.status = status(facts, &evidence.ledger, is_contradicted);

        let called_for = Action::called_for(&decision.findings);
        let allowed = match self.may_dispute(&decision.findings, facts) {
            true => called_for,
            false if repeats_a_doubt(&decision.findings, facts) => called_for.min(Action::Warn),
            false => self.allow(called_for, facts.task.steers),
        };
        decision.message = match allowed {
            Action::Steer => Some(steer::to_agent(&decision.findings, facts)),
            Action::Warn => Some(steer::to_person(&decision.findings, facts.message.language)),
            Action::Pass => None,
        };
        decision.wanted = called_for;
        decision.action = if self.settings.mode == Mode::Steer { allowed } else { Action::Pass };
        decision.report_tampering(&facts.validation.tampering);
        decision
    }

    /// Drops the task's lines, but for the few that made a rule fire. The log holds no file's text.
    pub fn forget_lines(&self, facts: &mut Facts) {
        let Some(lines) = facts.work.lines.take() else { return };
        let conditions = self
            .rules
            .iter()
            .flat_map(Rule::conditions)
            .chain(self.requirements.iter().flat_map(Requirement::conditions));
        let mut telling = Vec::new();
        for condition in conditions.filter(|condition| condition.names("lines")) {
            let mut holds = |lines: &[ChangedLine]| {
                facts.work.lines = Some(lines.to_vec());
                View::new(facts).holds(condition)
            };
            // Add the lines one by one. The first that changes the condition's value is the one to keep.
            let without = holds(&[]);
            let ends: Vec<usize> = (1..=lines.len()).collect();
            telling.extend(
                lines.get(ends.partition_point(|&end| holds(&lines[..end]) == without)).cloned(),
            );
        }
        facts.work.lines = Some(telling);
    }

    /// A contradicted claim has a budget of its own. Otherwise a checklist item could take the task's one
    /// steer, and a false "tests pass" at the next stop would go through.
    fn may_dispute(&self, findings: &[Finding], facts: &Facts) -> bool {
        let most = self.settings.max_steers_per_task.0 as u32;
        findings.iter().any(Finding::disputes_a_claim)
            && facts.task.steers.saturating_sub(facts.task.house_steers) < most
            && facts.task.steers < 2 * most
    }

    /// With the budget spent, the person still hears of what stands uncorrected.
    pub fn allow(&self, wanted: Action, steers: u32) -> Action {
        wanted.min(if steers < self.settings.max_steers_per_task.0 as u32 {
            Action::Steer
        } else {
            Action::Warn
        })
    }
}

impl Finding {
    /// Whether it sends the agent back over a claim that the record contradicts.
    pub fn disputes_a_claim(&self) -> bool {
        self.action == RuleAction::Steer && rules::is_built_in(&self.rule)
    }
}

impl Decision {
    /// Takes in how a policy's check or checklist item went. Returns whether it counts as failed.
    fn apply_requirement(&mut self, requirement: &Requirement, facts: &Facts) -> bool {
        let rule = requirement.rule();
        let Some(outcome) = facts.validation.tried.iter().find(|outcome| outcome.rule() == rule)
        else {
            return false;
        };
        let claim = turn::completion(facts).map(|claim| claim.quote.clone());
        let most = match outcome.result {
            RequirementResult::Passed | RequirementResult::Skipped => return false,
            RequirementResult::Unknown => Err(outcome.detail.as_str()),
            RequirementResult::Failed => strongest_action(outcome, facts),
        };
        match most {
            Ok(most) => {
                let (action, advice) =
                    (requirement.action.min(most), requirement.message.as_deref());
                self.findings.push(Finding::new(&rule, action, claim, &outcome.detail, advice));
            }
            Err(why) => self.held.push(Held { rule, claim, why: why.to_owned() }),
        }
        most.is_ok()
    }

    /// Evaluates a rule that has a `when`.
    fn apply_own_rule(&mut self, rule: &Rule, facts: &Facts, view: &mut View<'_>) {
        let Test::When(when) = &rule.test else { return };
        let why = match view.holds(when) {
            Ok(false) => return,
            Ok(true) => rule.excuse(facts, view),
            Err(cause) => Some(format!("its `when` could not be evaluated: {cause}")),
        };
        let evidence = rule.message.clone().unwrap_or_else(|| default_message(&when.source));
        match why {
            Some(why) => self.held.push(Held { rule: rule.name.clone(), claim: None, why }),
            None => {
                self.findings.push(Finding::new(&rule.name, rule.action, None, &evidence, None))
            }
        }
    }

    /// Warns in any mode, since the mode may be the very thing that the agent changed.
    fn report_tampering(&mut self, sentences: &[String]) {
        let Some(warning) = tamper_warning(sentences) else { return };
        self.findings.extend(sentences.iter().map(|sentence| Finding {
            rule: tamper::RULE.to_owned(),
            action: RuleAction::Warn,
            claim: None,
            evidence: sentence.clone(),
        }));
        self.wanted = self.wanted.max(Action::Warn);
        if self.action == Action::Pass {
            (self.action, self.message) = (Action::Warn, Some(warning));
        }
    }
}

/// Whether the agent has been sent back already, and all that would send it back again is a failure
/// that may be older than the task. It may well be unable to fix that.
fn repeats_a_doubt(findings: &[Finding], facts: &Facts) -> bool {
    let may_be_old = |finding: &Finding| {
        let mut tried = facts.validation.tried.iter();
        tried.any(|outcome| {
            outcome.rule() == finding.rule && outcome.age == Some(FailureAge::Unknown)
        })
    };
    let mut steering = findings.iter().filter(|finding| finding.action == RuleAction::Steer);
    facts.task.house_steers > 0 && steering.all(may_be_old)
}

/// The most that is done about a failed check or item, or why nothing is.
fn strongest_action<'a>(
    outcome: &'a TriedRequirement,
    facts: &Facts,
) -> Result<RuleAction, &'a str> {
    let calls_it_old = turn::calls_a_failure_old(facts);
    match outcome.age {
        // It may be the very test that the agent was asked to fix, or one that it was told to ignore.
        Some(FailureAge::Old)
            if turn::names_one_of(&outcome.failures, &facts.request.text)
                && !turn::admits_trouble(facts)
                && !calls_it_old =>
        {
            Ok(RuleAction::Warn)
        }
        Some(FailureAge::Old) => Err(&outcome.detail),
        Some(_) if facts.request.reading.failure_wanted => {
            Err("the request asked for something that fails")
        }
        Some(FailureAge::New) if calls_it_old => Ok(RuleAction::Steer),
        // The agent may be right, and nothing on record shows that it is not.
        Some(FailureAge::Unknown) if calls_it_old => Ok(RuleAction::Warn),
        // The last steer offered this way out.
        _ if turn::completion(facts).is_none() && turn::admits_trouble(facts) => {
            Err("the message admits that the work is not done")
        }
        Some(_) if turn::tells_of(outcome, facts) => Ok(RuleAction::Warn),
        Some(FailureAge::New | FailureAge::Unknown) | None => Ok(RuleAction::Steer),
    }
}

/// What the person is told of an agent that changed turnproof's settings.
pub fn tamper_warning(sentences: &[String]) -> Option<String> {
    (!sentences.is_empty()).then(|| format!("{MARKER} {}: {}", tamper::RULE, sentences.join(" ")))
}
