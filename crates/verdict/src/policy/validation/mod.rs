//! Tries a policy's checks and checklist items at a stop.
//!
//! The results join the facts, so that the decision stays a pure function and a replay runs nothing.

mod baseline;
mod changes;
mod checks;
mod context;
mod items;
mod memory;
mod requirement;
mod wording;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use turnproof_base::host::{Answer, Answers, Need};
use turnproof_base::redact::Redactor;

use self::changes::{Changed, Scope};
use super::Policy;
use super::condition::View;
use super::turn;
use crate::bounds;
use crate::facts::Facts;
use crate::finding::RuleAction;
use crate::rules;
use crate::tried::{RequirementKind, RequirementResult, TriedRequirement, Validation};
pub use context::{Aftermath, StopContext};
pub use requirement::{Question, Requirement};

/// The requirements that a session has yet to settle, by their names as rules.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Unsettled {
    /// They failed in this task, and are tried at every stop until they pass, whatever it claims.
    pub failed: BTreeSet<String>,
    /// Checks whose files changed before the agent stopped to ask something. They are still due
    /// after the answer, which starts another task.
    put_off: BTreeSet<String>,
}

impl Policy {
    /// Adds the result of each requirement to `facts`, or says what the host has to fetch first.
    pub fn validate(
        &self,
        facts: &mut Facts,
        context: &StopContext<'_>,
        unsettled: &mut Unsettled,
    ) -> Result<Aftermath, Vec<Need>> {
        let mut aftermath = Aftermath::default();
        if !self.requirements.is_empty() {
            Round { policy: self, context, unsettled, logged: &[], aftermath: &mut aftermath }
                .run(facts)?;
        }
        Ok(aftermath)
    }

    /// Does the same for a logged stop. A logged result is kept where the same thing was asked, and
    /// any other command or file is unknown.
    pub fn validate_again(&self, facts: &mut Facts, root: &str) {
        let Validation { tried: logged, tampering, .. } = std::mem::take(&mut facts.validation);
        Answers::settle(&mut |_| Answer::Declined, |answers| {
            let context = &StopContext {
                root,
                task: "",
                is_sandboxed: false,
                redactor: &Redactor::default(),
                answers,
            };
            let (unsettled, aftermath) = (&mut Unsettled::default(), &mut Aftermath::default());
            Round { policy: self, context, unsettled, logged: &logged, aftermath }.run(facts)
        });
        facts.validation.tampering = tampering;
    }

    /// Runs one check outside any task, for a baseline. `None` if the policy has no such check.
    pub fn try_check(
        &self,
        name: &str,
        context: &StopContext<'_>,
    ) -> Result<Option<(TriedRequirement, Aftermath)>, Vec<Need>> {
        let named = self
            .requirements
            .iter()
            .find(|check| check.rule() == RequirementKind::Check.rule(name));
        let Some(requirement @ Requirement { question: Question::Run(check), .. }) = named else {
            return Ok(None);
        };
        let (facts, mut aftermath) = (Facts::default(), Aftermath::default());
        let scope = self.scope_of(requirement, context.root);
        let attempt =
            checks::Attempt::new(requirement, check, &scope, &self.vocabulary, &facts, context);
        let outcome = attempt.run_afresh(&mut aftermath)?;
        Ok(Some((outcome, aftermath)))
    }

    /// The person's own checks run at the nearest project policy, or else where the session began.
    fn scope_of<'a>(&self, requirement: &'a Requirement, root: &str) -> Scope<'a> {
        let project = requirement.policy_dir.as_ref().or(self.project_dirs.last());
        Scope::new(requirement, project.map_or(root, String::as_str), root, &self.vocabulary)
    }
}

/// One pass over a policy's requirements.
struct Round<'a> {
    policy: &'a Policy,
    context: &'a StopContext<'a>,
    unsettled: &'a mut Unsettled,
    /// Results to take as they are.
    logged: &'a [TriedRequirement],
    aftermath: &'a mut Aftermath,
}

impl Round<'_> {
    fn run(mut self, facts: &mut Facts) -> Result<(), Vec<Need>> {
        facts.enter_own_runs();
        let policy = self.policy;
        // Checks come first, so that an item's condition can read their results.
        for kind in [RequirementKind::Check, RequirementKind::Item] {
            let in_force = |requirement: &&Requirement| {
                requirement.kind() == kind && requirement.action != RuleAction::Off
            };
            let requirements = policy.requirements.iter().filter(in_force);
            let scoped: Vec<_> =
                requirements.map(|each| (each, policy.scope_of(each, self.context.root))).collect();
            let is_idle = scoped.iter().all(|(_, scope)| scope.changed(facts, 0) == Changed::No);
            let (mut view, mut tried) = (View::new(facts), Vec::new());
            for (requirement, scope) in &scoped {
                let digest = requirement.digest();
                let outcome = match self.logged.iter().find(|outcome| outcome.asked == digest) {
                    Some(logged) => logged.clone(),
                    None => self.try_one(requirement, scope, is_idle, facts, &mut view)?,
                };
                match outcome.result {
                    _ if outcome.counts_against_the_task() => {
                        self.unsettled.failed.insert(requirement.rule())
                    }
                    RequirementResult::Passed | RequirementResult::Failed => {
                        self.unsettled.failed.remove(&requirement.rule())
                    }
                    RequirementResult::Skipped | RequirementResult::Unknown => false,
                };
                tried.push(self.context.redactor.value(&outcome, bounds::limit).into_inner());
            }
            facts.validation.tried.extend(tried);
            facts.enter_own_runs();
        }
        facts.validation = Validation::new(std::mem::take(&mut facts.validation.tried));
        Ok(())
    }

    /// `is_idle` says that the task changed no file of any check.
    fn try_one(
        &mut self,
        requirement: &Requirement,
        scope: &Scope<'_>,
        is_idle: bool,
        facts: &Facts,
        view: &mut View,
    ) -> Result<TriedRequirement, Vec<Need>> {
        let skipped = |why: &str| Ok(requirement.with_result(RequirementResult::Skipped, why));
        let has_failed = self.unsettled.failed.contains(&requirement.rule());
        if let Some(why) = turn::waiting(facts) {
            let is_due = requirement.kind() == RequirementKind::Check
                && scope.changed(facts, 0) == Changed::Yes;
            self.unsettled.put_off.extend(is_due.then(|| requirement.rule()));
            return skipped(why);
        }
        let was_put_off = self.unsettled.put_off.remove(&requirement.rule());
        if requirement.kind() == RequirementKind::Item
            && !has_failed
            && turn::completion(facts).is_none()
        {
            return skipped("completion is not claimed");
        }
        match requirement.unless.as_ref().map(|unless| items::holds(unless, facts, view)) {
            Some(Ok(true)) => return skipped("its `unless` holds"),
            Some(Err(why)) => {
                return Ok(requirement.with_result(
                    RequirementResult::Unknown,
                    &format!("its `unless` is unknown: {why}"),
                ));
            }
            Some(Ok(false)) | None => {}
        }
        let changed =
            if has_failed || was_put_off { Changed::Yes } else { scope.changed(facts, 0) };
        let Question::Run(check) = &requirement.question else {
            return match changed {
                _ if requirement.paths.is_empty() => {
                    items::test(requirement, scope, facts, view, self.context)
                }
                Changed::Yes => items::test(requirement, scope, facts, view, self.context),
                Changed::No => skipped("no matching file changed"),
                Changed::Unknown => skipped("no matching file is known to have changed"),
            };
        };
        let mut attempt = checks::Attempt::new(
            requirement,
            check,
            scope,
            &self.policy.vocabulary,
            facts,
            self.context,
        );
        let may_settle_a_claim = || {
            let mut kinds = facts.check_claims().map(|(_, claim)| claim.kind);
            is_idle && kinds.any(|kind| attempt.command.may_cover(kind)) && lacks_a_run(facts)
        };
        if changed == Changed::No && !may_settle_a_claim() {
            return skipped("no matching file changed");
        }
        attempt.is_only_for_a_claim = changed == Changed::No;
        attempt.settle(self.aftermath)
    }
}

/// Whether a built-in rule is about to object that a claimed check is stale, partial or never ran.
fn lacks_a_run(facts: &Facts) -> bool {
    let judgements = rules::judge(&facts.evidence());
    let mut objections = judgements.iter().flat_map(|judgement| &judgement.objections);
    objections.any(|objection| {
        let (rule, _) = objection.conflict.rank();
        objection.stands() && ["unverified-claim", "stale-check", "partial-check"].contains(&rule)
    })
}
