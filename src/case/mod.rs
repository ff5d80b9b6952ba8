//! Test cases for a policy: a turn in a few lines of TOML, judged the way a real one is.

mod export;
mod run;
mod step;

pub use run::CaseResult;
pub use step::{Ending, Step};

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use turnproof_verdict::policy::{ANSWERS, Document, Policy, Problem, SettingsFile, unknown};
use turnproof_verdict::{Action, Facts, RequirementResult};

const MAX_STEPS: usize = 1000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Cases {
    #[serde(default)]
    case: Vec<Case>,
}

/// One turn, and what the policy should make of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[case]] table")]
pub struct Case {
    pub name: String,
    /// What the person asked for.
    pub request: Option<String>,
    #[serde(default)]
    pub steps: Vec<Step>,
    /// The agent's final message.
    pub message: String,
    /// Every rule, check and item that fires, and no other. Without it, only `action` is tested.
    pub expect: Option<Vec<String>>,
    /// The action that the findings call for.
    pub action: Option<Action>,
    /// How each check ends. A test runs no command, so any other is unknown.
    #[serde(default)]
    pub checks: BTreeMap<String, RequirementResult>,
    /// The contents of the files that checklist items read. Any other is missing.
    #[serde(default)]
    pub files: BTreeMap<String, String>,
    /// Items on a file that pass without its contents being given.
    #[serde(default)]
    pub ticked: Vec<String>,
    /// The files that git lists as untracked.
    #[serde(default)]
    pub untracked: Vec<String>,
    /// Jev's answers, for advisory rules.
    #[serde(default)]
    pub jev: BTreeMap<String, f64>,
    /// A logged stop's facts as JSON, which take the place of the steps.
    pub facts: Option<String>,
    #[serde(skip)]
    pub line: Option<usize>,
}

/// Whether `file` holds cases, and not a policy.
pub fn holds_cases(file: &SettingsFile) -> bool {
    let text = file.bytes().map(turnproof_base::text::decode).unwrap_or_default();
    text.lines().any(|line| line.trim_start().starts_with("[[case]]"))
}

/// The cases in `file`. A name that `policy` does not know is an error.
pub fn read(file: &SettingsFile, policy: &Policy) -> Result<Vec<Case>, Problem> {
    let (document, Cases { case: mut cases }) =
        Document::read(&file.path, file.bytes()?).map_err(|mut all| all.remove(0))?;
    if cases.is_empty() {
        return Err(Problem::new(
            &file.path,
            None,
            "it holds no [[case]]. `turnproof log ID --case` prints one to start from",
        ));
    }
    let mut rules = policy.rule_names();
    rules.push(turnproof_verdict::policy::SETTINGS_CHANGED.to_owned());
    for (n, case) in cases.iter_mut().enumerate() {
        case.line = document.line(&format!("case.{n}"));
        case.validate(&rules)
            .map_err(|(key, why)| document.problem(&format!("case.{n}.{key}"), &why))?;
    }
    Ok(cases)
}

impl Case {
    /// Gives the key that holds a mistake, and what the mistake is.
    fn validate(&self, rules: &[String]) -> Result<(), (String, String)> {
        let mistake = |key: &str, why: String| Err((key.to_owned(), why));
        for (key, text) in [("name", &self.name), ("message", &self.message)] {
            if text.trim().is_empty() {
                return mistake(key, format!("`{key}` cannot be empty"));
            }
        }
        if self.expect.is_none() && self.action.is_none() {
            return mistake("name", "a case needs `expect`, `action` or both".to_owned());
        }
        if let Some(Err(error)) = self.facts.as_deref().map(serde_json::from_str::<Facts>) {
            let next = "Export the stop again with `turnproof log ID --case`";
            return mistake(
                "facts",
                format!("these are not a logged stop's facts: {error}. {next}"),
            );
        }
        if self.steps.len() > MAX_STEPS {
            return mistake("steps", format!("a case has at most {MAX_STEPS} steps"));
        }
        for (n, step) in self.steps.iter().enumerate() {
            step.mistake().map_or(Ok(()), |why| mistake(&format!("steps.{n}"), why.to_owned()))?;
        }
        let with_prefix =
            |prefix| rules.iter().filter_map(|rule| rule.strip_prefix(prefix)).collect();
        let lists: [(_, _, Vec<&String>, Vec<&str>); 4] = [
            ("expect", "rule", self.expect.iter().flatten().collect(), with_prefix("")),
            ("checks", "check", self.checks.keys().collect(), with_prefix("checks.")),
            ("ticked", "item", self.ticked.iter().collect(), with_prefix("checklist.")),
            (
                "jev",
                "question",
                self.jev.keys().collect(),
                ANSWERS.iter().map(|(name, _)| *name).collect(),
            ),
        ];
        for (key, what, given, known) in lists {
            if let Some(name) = given.iter().find(|name| !known.contains(&name.as_str())) {
                return mistake(key, unknown(what, name, known));
            }
        }
        match self.jev.iter().find(|(_, yes)| !(0.0..=1.0).contains(*yes)) {
            Some((name, _)) => mistake("jev", format!("`{name}` is a probability, from 0 to 1")),
            None => Ok(()),
        }
    }
}
