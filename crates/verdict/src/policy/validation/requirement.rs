//! A `[checks.NAME]` or `[checklist.NAME]` table, as it is read from a policy.

use turnproof_base::id;

use crate::finding::RuleAction;
use crate::policy::advisory::PlainItem;
use crate::policy::condition::Condition;
use crate::policy::document::Document;
use crate::policy::glob;
use crate::policy::problem::Problem;
use crate::policy::rule::compile_without_models;
use crate::policy::settings::{CheckTable, ItemTable};
use crate::tried::{RequirementKind, RequirementResult, TriedRequirement};

const MAX_STATEMENT_CHARS: usize = 500;
const DEFAULT_TIMEOUT_SECONDS: u32 = 600;

/// Something that has to hold when the agent hands work back: a check, or an item of a checklist.
#[derive(Clone, Debug)]
pub struct Requirement {
    pub name: String,
    pub question: Question,
    /// The folder of the project's policy that it comes from. `None` for the person's own policy.
    pub policy_dir: Option<String>,
    /// A check's `dir`: the package that it runs in, relative to the project.
    pub folder: Option<String>,
    pub paths: Vec<String>,
    pub unless: Option<Condition>,
    pub action: RuleAction,
    pub message: Option<String>,
}

/// How a requirement is tested.
#[derive(Clone, Debug)]
pub enum Question {
    Run(ShellCheck),
    File { path: String, contains: Option<String> },
    Mentions(String),
    Holds(Condition),
}

/// A command that has to exit 0.
#[derive(Clone, Debug)]
pub struct ShellCheck {
    pub command: String,
    pub timeout_seconds: u32,
    pub outside_sandbox: bool,
}

impl Requirement {
    pub fn kind(&self) -> RequirementKind {
        if matches!(self.question, Question::Run(_)) {
            RequirementKind::Check
        } else {
            RequirementKind::Item
        }
    }

    /// Its name as a rule, such as `checks.tests`.
    pub fn rule(&self) -> String {
        self.kind().rule(&self.name)
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        let own = if let Question::Holds(holds) = &self.question { Some(holds) } else { None };
        self.unless.iter().chain(own)
    }

    /// A digest of all that decides its result. A replay keeps a logged result that has the same one.
    pub(super) fn digest(&self) -> String {
        let question = match &self.question {
            Question::Run(check) => ["run", &check.command, self.folder.as_deref().unwrap_or("")],
            Question::File { path, contains } => ["file", path, contains.as_deref().unwrap_or("")],
            Question::Mentions(text) => ["mentions", text, ""],
            Question::Holds(condition) => ["holds", &condition.source, ""],
        };
        let unless = self.unless.as_ref().map_or("", |unless| &unless.source);
        id::digest(&[&id::digest(&question), &self.rule(), &self.paths.join("\n"), unless])
    }

    /// A result of it, with what was seen.
    pub(super) fn with_result(&self, result: RequirementResult, detail: &str) -> TriedRequirement {
        TriedRequirement {
            kind: self.kind(),
            name: self.name.clone(),
            result,
            detail: detail.to_owned(),
            asked: self.digest(),
            age: None,
            runs: Vec::new(),
            failures: Vec::new(),
            output: Vec::new(),
        }
    }

    pub fn check(name: &str, table: &CheckTable, file: &Document) -> Result<Self, Problem> {
        let key = |field: &str| format!("checks.{name}.{field}");
        let unless = compile_without_models(file, &key("unless"), table.unless.as_deref())?;
        if unless.as_ref().is_some_and(|unless| unless.names("checks")) {
            let message = "a check's `unless` cannot read `checks`, which are not known yet. To run \
                           one command only after another, join them with `&&`";
            return Err(file.problem(&key("unless"), message));
        }
        let folder = file.filled_if_given(&key("dir"), table.dir.as_deref())?;
        if folder.as_deref().is_some_and(|folder| !stays_inside(folder)) {
            let message = "`dir` is one folder inside the project, such as \"packages/web\"";
            return Err(file.problem(&key("dir"), message));
        }
        let timeout = table.timeout_seconds.map(|seconds| seconds.0 as u32);
        Ok(Self {
            name: name.to_owned(),
            question: Question::Run(ShellCheck {
                command: file.filled(&key("run"), &table.run)?,
                timeout_seconds: timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS),
                outside_sandbox: table.outside_sandbox,
            }),
            policy_dir: file.dir.clone(),
            folder,
            paths: glob::read(file, &key("paths"), &table.paths)?,
            unless,
            action: table.action.unwrap_or(RuleAction::Steer),
            message: file.filled_if_given(&key("message"), table.message.as_deref())?,
        })
    }

    /// An item that is ticked from evidence.
    pub fn item(name: &str, table: &ItemTable, file: &Document) -> Result<Self, Problem> {
        let key = |field: &str| format!("checklist.{name}.{field}");
        let holds = compile_without_models(file, &key("holds"), table.holds.as_deref())?;
        let question = match (&table.file, &table.contains, &table.mentions, holds) {
            (Some(path), contains, None, None) => {
                if !stays_inside(path) {
                    let message = "`file` is the path of one file inside the project, such as \"docs/api.md\"";
                    return Err(file.problem(&key("file"), message));
                }
                let path = file.filled(&key("file"), path.trim_start_matches("./"))?;
                Question::File {
                    path,
                    contains: file.filled_if_given(&key("contains"), contains.as_deref())?,
                }
            }
            (None, Some(_), ..) => {
                let message = "`contains` needs `file`. For the final message, write `mentions`";
                return Err(file.problem(&key("contains"), message));
            }
            (None, None, Some(text), None) => {
                Question::Mentions(file.filled(&key("mentions"), text)?)
            }
            (None, None, None, Some(condition)) => Question::Holds(condition),
            _ => {
                return Err(file.problem(
                    &key(""),
                    "an item has exactly one of `file`, `mentions`, `holds` and `ask`",
                ));
            }
        };
        Ok(Self {
            name: name.to_owned(),
            question,
            policy_dir: file.dir.clone(),
            folder: None,
            paths: glob::read(file, &key("paths"), &table.paths)?,
            unless: compile_without_models(file, &key("unless"), table.unless.as_deref())?,
            action: table.action.unwrap_or(RuleAction::Steer),
            message: file.filled_if_given(&key("message"), table.message.as_deref())?,
        })
    }
}

/// Whether `path` names one place below the project's folder.
fn stays_inside(path: &str) -> bool {
    !turnproof_base::paths::is_anchored(path)
        && !path.starts_with('\\')
        && !path.contains('*')
        && path.split(['/', '\\']).all(|part| part != "..")
}

impl PlainItem {
    pub(in crate::policy) fn read(
        name: &str,
        statement: &str,
        file: &Document,
    ) -> Result<Self, Problem> {
        let table = format!("checklist.{name}.");
        let ask = format!("{table}ask");
        if let Some((other, _)) =
            file.keys().find(|(key, _)| key.starts_with(&table) && *key != ask)
        {
            let message =
                "an item with `ask` goes to a model and is only logged, so it takes no other key";
            return Err(file.problem(other, message));
        }
        if statement.chars().count() > MAX_STATEMENT_CHARS {
            return Err(
                file.problem(&ask, &format!("`ask` is at most {MAX_STATEMENT_CHARS} characters"))
            );
        }
        Ok(Self { name: name.to_owned(), statement: file.filled(&ask, statement)? })
    }
}
