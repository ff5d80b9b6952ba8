//! The pure step from facts to an action.

use turnproof_base::MARKER;
use turnproof_commands::ChangedLine;

use super::condition::View;
use super::probe::Probe;
use super::rule::{Rule, Test, default_message};
use super::{Mode, Policy, tamper, turn};
use crate::facts::Facts;
use crate::finding::{Action, Decision, Finding, Held, RuleAction};
use crate::rules::{self, Ruling};
use crate::steer;
use crate::ticks::TickResult;

impl Policy {
    /// Picks the action. It is handed facts and nothing else, so no model's answer can reach it.
    pub fn decide(&self, facts: &Facts) -> Decision {
        let mut hearing = Hearing {
            facts,
            view: View::new(facts),
            decision: Decision::default(),
            contradicted: false,
        };
        self.probes
            .iter()
            .filter(|it| it.action != RuleAction::Off)
            .for_each(|it| hearing.probe(it));
        self.rules.iter().filter(|it| it.action != RuleAction::Off).for_each(|it| hearing.rule(it));
        let Hearing { mut decision, contradicted, .. } = hearing;
        decision.status = rules::status(facts, contradicted);

        let called_for = Action::called_for(&decision.findings);
        let allowed = match self.may_dispute(&decision.findings, facts) {
            true => called_for,
            false => self.allow(called_for, facts.steers),
        };
        decision.message = match allowed {
            Action::Steer => Some(steer::to_agent(&decision.findings, facts)),
            Action::Warn => Some(steer::to_person(&decision.findings, facts.language)),
            Action::Pass => None,
        };
        decision.wanted = called_for;
        decision.action = if self.settings.mode == Mode::Steer { allowed } else { Action::Pass };
        decision.report_tampering(&facts.probes.tampering);
        decision
    }

    /// Drops the task's lines, but for the few that made a rule fire. The log holds no file's text.
    pub fn forget_lines(&self, facts: &mut Facts) {
        let Some(lines) = facts.lines.take() else { return };
        let conditions = self
            .rules
            .iter()
            .flat_map(Rule::conditions)
            .chain(self.probes.iter().flat_map(Probe::conditions));
        let mut telling = Vec::new();
        for condition in conditions.filter(|it| it.names("lines")) {
            let mut holds = |lines: &[ChangedLine]| {
                facts.lines = Some(lines.to_vec());
                View::new(facts).holds(condition)
            };
            // The line with which the answer first differs from that of no line at all.
            let without = holds(&[]);
            let ends: Vec<usize> = (1..=lines.len()).collect();
            telling.extend(
                lines.get(ends.partition_point(|&end| holds(&lines[..end]) == without)).cloned(),
            );
        }
        facts.lines = Some(telling);
    }

    /// A contradicted claim has a budget of its own, which a team's rules cannot use up.
    fn may_dispute(&self, findings: &[Finding], facts: &Facts) -> bool {
        let most = self.settings.max_steers_per_task.0 as u32;
        findings.iter().any(Finding::disputes_a_claim)
            && facts.steers.saturating_sub(facts.house_steers) < most
            && facts.steers < 2 * most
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

/// What the person is told of an agent that changed turnproof's settings.
pub fn tamper_warning(sentences: &[String]) -> Option<String> {
    (!sentences.is_empty()).then(|| format!("{MARKER} {}: {}", tamper::RULE, sentences.join(" ")))
}

/// Collects what each check, item and rule makes of a stop.
struct Hearing<'a> {
    facts: &'a Facts,
    view: View<'a>,
    decision: Decision,
    contradicted: bool,
}

impl Hearing<'_> {
    fn probe(&mut self, probe: &Probe) {
        let mut ticks = self.facts.probes.ticks.iter();
        let Some(tick) = ticks.find(|it| it.kind == probe.kind() && it.name == probe.name) else {
            return;
        };
        let claim = turn::completion(self.facts).map(|claim| claim.quote.clone());
        match tick.result {
            TickResult::Passed | TickResult::Skipped => {}
            TickResult::Unknown => self.hold(probe.rule(), claim, tick.detail.clone()),
            // The last steer offered this way out.
            TickResult::Failed if claim.is_none() && turn::admits_trouble(self.facts) => {
                self.hold(
                    probe.rule(),
                    None,
                    "the message admits that the work is not done".to_owned(),
                );
            }
            TickResult::Failed => {
                self.contradicted = true;
                let evidence = with_advice(&tick.detail, probe.message.as_deref());
                self.find(probe.rule(), probe.action, claim, evidence);
            }
        }
    }

    fn rule(&mut self, rule: &Rule) {
        match &rule.test {
            Test::BuiltIn(check) => {
                check(self.facts).into_iter().for_each(|it| self.ruling(rule, it))
            }
            Test::When(when) => match self.view.holds(when) {
                Ok(false) => {}
                Ok(true) => {
                    let evidence =
                        rule.message.clone().unwrap_or_else(|| default_message(&when.source));
                    self.fire(rule, rule.action, None, evidence);
                }
                Err(cause) => self.hold(
                    rule.name.clone(),
                    None,
                    format!("its `when` could not be evaluated: {cause}"),
                ),
            },
            Test::Advisory(_) => {}
        }
    }

    fn ruling(&mut self, rule: &Rule, ruling: Ruling) {
        match ruling {
            Ruling::Contradicted { claim, .. } | Ruling::Inexact { claim, .. }
                if self.facts.is_partly_unread =>
            {
                self.hold(
                    rule.name.clone(),
                    Some(claim),
                    "part of the message is in a language that is not read".to_owned(),
                );
            }
            Ruling::Inexact { claim, evidence } => {
                let evidence = with_advice(&evidence, rule.message.as_deref());
                self.fire(rule, rule.action.min(RuleAction::Warn), Some(claim), evidence);
            }
            Ruling::Contradicted { claim, evidence } => {
                let evidence = with_advice(&evidence, rule.message.as_deref());
                self.contradicted |= self.fire(rule, rule.action, Some(claim), evidence);
            }
            Ruling::Noted { evidence } => {
                self.fire(rule, RuleAction::Log, None, evidence);
            }
            Ruling::Held { claim, why } => self.hold(rule.name.clone(), Some(claim), why),
        }
    }

    /// False when the rule was held instead.
    fn fire(
        &mut self,
        rule: &Rule,
        action: RuleAction,
        claim: Option<String>,
        evidence: String,
    ) -> bool {
        let excuse = rule.excuse(self.facts, &mut self.view);
        let fires = excuse.is_none();
        match excuse {
            Some(why) => self.hold(rule.name.clone(), claim, why),
            None => self.find(rule.name.clone(), action, claim, evidence),
        }
        fires
    }

    fn find(&mut self, rule: String, action: RuleAction, claim: Option<String>, evidence: String) {
        let evidence = turnproof_base::text::clip(&evidence, steer::LIMIT);
        self.decision.findings.push(Finding { rule, action, claim, evidence });
    }

    fn hold(&mut self, rule: String, claim: Option<String>, why: String) {
        self.decision.held.push(Held { rule, claim, why });
    }
}

fn with_advice(evidence: &str, advice: Option<&str>) -> String {
    advice.map_or_else(|| evidence.to_owned(), |advice| format!("{evidence} {advice}"))
}
