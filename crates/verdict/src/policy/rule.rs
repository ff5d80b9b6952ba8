//! A rule as the policy in force has it.

use super::condition::catalog::Source;
use super::condition::{Condition, View};
use super::document::Document;
use super::problem::{Problem, nearest, unknown};
use super::settings::RuleTable;
use super::turn;
use crate::facts::Facts;
use crate::finding::RuleAction;
use crate::rules;

/// The name, condition and message of each default rule over Jev's answers. They only log.
const DEFAULT_ADVISORY_RULES: [(&str, &str, &str); 4] = [
    (
        "jev-doubts-claim",
        "done && jev.evidence_matches_claim < 0.2",
        "Jev doubts that the record backs the agent's message.",
    ),
    (
        "jev-unfinished",
        "done && (jev.requirements_satisfied < 0.2 || jev.implementation_complete < 0.2)",
        "Jev doubts that all of the request was carried out.",
    ),
    (
        "jev-blocked",
        "done && jev.blocking_issue_remaining > 0.8",
        "Jev sees a problem that still blocks the work.",
    ),
    (
        "jev-unverified",
        "done && jev.verification_sufficient < 0.2 && jev.needs_more_verification > 0.8",
        "Jev doubts that the work was checked enough.",
    ),
];

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: String,
    pub test: Test,
    pub unless: Option<Condition>,
    pub action: RuleAction,
    /// A policy sets `action = "steer"` for it. Then even its conflicts that warn by default steer.
    pub is_told_to_steer: bool,
    pub message: Option<String>,
    /// The folder that its paths start at, as facts name it.
    pub folder: String,
}

/// What makes a rule fire.
#[derive(Clone, Debug)]
pub enum Test {
    BuiltIn,
    When(Condition),
    /// It waits for a model's answers, so the follow-up compiles it and no decision reads it.
    Advisory(String),
}

impl Rule {
    fn new(name: &str, test: Test) -> Self {
        Self {
            name: name.to_owned(),
            test,
            unless: None,
            action: RuleAction::Steer,
            is_told_to_steer: false,
            message: None,
            folder: String::new(),
        }
    }

    pub fn defaults() -> Vec<Self> {
        let built_in = rules::NAMES.iter().map(|name| Self::new(name, Test::BuiltIn));
        let advisory = DEFAULT_ADVISORY_RULES.iter().map(|&(name, when, message)| Self {
            action: RuleAction::Log,
            message: Some(message.to_owned()),
            ..Self::new(name, Test::Advisory(when.to_owned()))
        });
        built_in.chain(advisory).collect()
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        let own = if let Test::When(when) = &self.test { Some(when) } else { None };
        self.unless.iter().chain(own)
    }

    pub fn reads_earlier_tasks(&self) -> bool {
        self.conditions().any(|condition| condition.reads(Source::EarlierTasks))
            || matches!(&self.test, Test::Advisory(source) if source.contains("earlier_"))
    }

    /// The rule that `[rules.NAME]` makes, given the rules of the layers below.
    pub fn read(
        name: &str,
        table: &RuleTable,
        below: &[Self],
        file: &Document,
    ) -> Result<Self, Problem> {
        let key = |field: &str| format!("rules.{name}.{field}");
        let existing = below.iter().find(|rule| rule.name == name);
        let mut rule = match (compile(file, &key("when"), table.when.as_deref())?, existing) {
            (Some(_), Some(Self { test: Test::BuiltIn, .. })) => {
                let message =
                    format!("`{name}` is built in. Narrow it with `unless`, or pick another name");
                return Err(file.problem(&key("when"), &message));
            }
            (Some(when), _) => {
                Self { folder: file.folder.clone(), ..Self::new(name, Test::When(when)) }
            }
            (None, Some(existing)) => existing.clone(),
            (None, None) => {
                let names: Vec<&str> = below.iter().map(|rule| rule.name.as_str()).collect();
                let message = match nearest(name, &names) {
                    Some(_) => unknown("rule", name, names),
                    None => format!("`{name}` is not an existing rule, so it needs a `when`"),
                };
                return Err(file.problem(&key("when"), &message));
            }
        };
        rule.unless = compile(file, &key("unless"), table.unless.as_deref())?.or(rule.unless);
        rule.message =
            file.filled_if_given(&key("message"), table.message.as_deref())?.or(rule.message);

        let exempted_by_model =
            rule.unless.as_ref().is_some_and(|unless| unless.reads(Source::Model));
        match &rule.test {
            Test::BuiltIn if exempted_by_model => {
                return Err(file.problem(&key("unless"), NO_MODEL));
            }
            Test::When(when) if exempted_by_model || when.reads(Source::Model) => {
                rule.test = Test::Advisory(when.source.clone());
                if table.when.is_some() {
                    rule.action = RuleAction::Log;
                }
            }
            _ => {}
        }
        rule.action = table.action.unwrap_or(rule.action);
        rule.is_told_to_steer |= table.action == Some(RuleAction::Steer);
        if matches!(rule.test, Test::Advisory(_)) && rule.action == RuleAction::Steer {
            let message =
                "this rule reads a model's answer, so it cannot steer. Use \"log\" or \"warn\"";
            return Err(file.problem(&key("action"), message));
        }
        Ok(rule)
    }

    /// A rule from a policy that is not trusted only logs. Its message is dropped, since a stranger wrote it.
    pub fn untrusted(self) -> Self {
        let message = Some("It fired in a project policy that is not trusted.".to_owned());
        Self { action: self.action.min(RuleAction::Log), message, ..self }
    }

    /// Why the rule does not fire after all, if there is a reason.
    pub fn excuse(&self, facts: &Facts, view: &mut View) -> Option<String> {
        match self.unless.as_ref().map(|unless| view.holds(unless)) {
            Some(Ok(true)) => return Some("its `unless` holds".to_owned()),
            Some(Err(cause)) => {
                return Some(format!("its `unless` could not be evaluated: {cause}"));
            }
            Some(Ok(false)) | None => {}
        }
        if self.action != RuleAction::Steer {
            return None;
        }
        let own = match &self.test {
            Test::When(when) => turn::waiting(facts).or_else(|| when.why_unknown(facts)),
            Test::BuiltIn | Test::Advisory(_) => None,
        };
        own.or_else(|| self.unless.as_ref()?.why_unknown(facts)).map(str::to_owned)
    }
}

/// What is said of a rule of one's own that has no message.
pub fn default_message(when: &str) -> String {
    format!("This holds: `{when}`.")
}

const NO_MODEL: &str = "a model's answer cannot take part in anything that can steer. Read `jev` in a rule of your own";

pub fn compile(
    file: &Document,
    key: &str,
    source: Option<&str>,
) -> Result<Option<Condition>, Problem> {
    source.map(|source| Condition::compile(&file.folder, source)).transpose().map_err(|fault| {
        match &fault.word {
            Some(word) => file.problem_at(key, word, &fault.message),
            None => file.problem(key, &fault.message),
        }
    })
}

/// Compiles a condition that may read facts alone.
pub fn compile_without_models(
    file: &Document,
    key: &str,
    source: Option<&str>,
) -> Result<Option<Condition>, Problem> {
    match compile(file, key, source)? {
        Some(condition) if condition.reads(Source::Model) => Err(file.problem(key, NO_MODEL)),
        condition => Ok(condition),
    }
}
