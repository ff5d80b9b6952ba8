//! Judges a case, with the case itself standing in for the disk, git and the shell.

use std::collections::BTreeSet;

use serde::Serialize;
use turnproof_base::host::{Answer, Completion, End, Git, GitFile, GitStatus, Need, Unreadable};
use turnproof_base::paths;
use turnproof_transcript::{Record, Turns};
use turnproof_verdict::policy::{Policy, Question};
use turnproof_verdict::{Decision, RequirementResult};

use super::Case;
use crate::session::assess_with;
use crate::stop::Stop;

const PROJECT: &str = "/project";

/// How a case went.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CaseResult {
    pub passed: bool,
    /// The rules that were expected and did not fire.
    pub missing: Vec<String>,
    pub unexpected: Vec<String>,
    /// Its findings include those of advisory rules.
    pub decision: Decision,
}

impl Case {
    pub fn run(&self, policy: &Policy) -> CaseResult {
        // A policy is tested for what it finds, also while it is in shadow or switched off.
        let policy = policy.on_trial();
        let decided = match self.facts.as_deref().and_then(|json| serde_json::from_str(json).ok()) {
            Some(facts) => Some((policy.decide(&facts), facts)),
            None => {
                let answer = &mut |need: &Need| self.answer(need, &policy);
                let verdict = assess_with(&self.record(), &Stop::default(), &policy, answer);
                verdict.assessment().map(|stop| (stop.decision.clone(), stop.facts.clone()))
            }
        };
        let (mut decision, facts) = decided.unwrap_or_default();
        if !self.jev.is_empty() {
            decision.findings.extend(policy.advise(&facts, &self.jev));
        }
        let fired: BTreeSet<&String> =
            decision.findings.iter().map(|finding| &finding.rule).collect();
        let expected = self.expect.as_ref().map_or_else(|| fired.clone(), BTreeSet::from_iter);
        let missing = expected.difference(&fired).map(|&rule| rule.clone()).collect();
        let unexpected = fired.difference(&expected).map(|&rule| rule.clone()).collect();
        let passed =
            fired == expected && self.action.is_none_or(|action| action == decision.action);
        CaseResult { passed, missing, unexpected, decision }
    }

    fn record(&self) -> Record {
        let asked =
            Turns::new("case", PROJECT).prompt(self.request.as_deref().unwrap_or("Do the task."));
        self.steps.iter().fold(asked, |turns, step| step.add_to(turns)).say(&self.message).record()
    }

    /// The content of a file, from `files`. If it is not given there, it is made up of all the text
    /// that the `ticked` items look for in it.
    fn file(&self, name: &str, policy: &Policy) -> Option<String> {
        let ticked = policy.requirements.iter().filter(|item| self.ticked.contains(&item.name));
        let sought = ticked.filter_map(|item| match &item.question {
            Question::File { path, contains } if path == name => {
                Some(contains.clone().unwrap_or_default())
            }
            _ => None,
        });
        self.files.get(name).cloned().or_else(|| sought.reduce(|all, next| all + "\n" + &next))
    }

    fn answer(&self, need: &Need, policy: &Policy) -> Answer {
        match need {
            Need::File { path, .. } => {
                let content = paths::below(PROJECT, path).and_then(|path| self.file(path, policy));
                Answer::Bytes(content.map(String::into_bytes).ok_or(Unreadable::Missing))
            }
            Need::Git(query) if !self.untracked.is_empty() => {
                let as_asked = |path: &String| match &query.paths {
                    Some(asked) => asked
                        .iter()
                        .find(|asked| paths::below(PROJECT, asked) == Some(path))
                        .cloned(),
                    None => Some(path.clone()),
                };
                let listed = self.untracked.iter().filter_map(as_asked);
                let files =
                    listed.map(|path| GitFile { path, status: GitStatus::Untracked, born: None });
                Answer::Git(Git::Known {
                    history: None,
                    branch: Some("main".to_owned()),
                    head: Some("0".repeat(40)),
                    files: files.collect(),
                })
            }
            Need::Command(asked) => {
                let given = policy.requirements.iter().find_map(|requirement| {
                    match &requirement.question {
                        Question::Run(check) if check.command == asked.run => {
                            self.checks.get(&requirement.name)
                        }
                        _ => None,
                    }
                });
                let end = match given {
                    Some(RequirementResult::Passed) => End::Exited(0),
                    Some(RequirementResult::Failed) => End::Exited(1),
                    _ => return Answer::Declined,
                };
                let (stdout, stderr) = Default::default();
                Answer::Command(Completion { end, stdout, stderr, elapsed_ms: 0 })
            }
            _ => Answer::Declined,
        }
    }
}
