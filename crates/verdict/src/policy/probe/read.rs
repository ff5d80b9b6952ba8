//! From `[checks.NAME]` and `[checklist.NAME]` to probes.

use super::{Probe, Question};
use crate::finding::RuleAction;
use crate::policy::document::Document;
use crate::policy::rule::compile_hard;
use crate::policy::settings::{CheckTable, ItemTable};
use crate::policy::{PlainItem, Problem, glob};

const MAX_STATEMENT_CHARS: usize = 500;

impl Probe {
    pub fn check(name: &str, table: &CheckTable, file: &Document) -> Result<Self, Problem> {
        let key = |field: &str| format!("checks.{name}.{field}");
        let timeout_seconds = table.timeout_seconds.map_or(60, |it| it.0 as u32);
        let unless = compile_hard(file, &key("unless"), table.unless.as_deref())?;
        if unless.as_ref().is_some_and(|unless| unless.names("checks")) {
            let message = "a check's `unless` cannot read `checks`, which are not known yet. To run \
                           one command only after another, join them with `&&`";
            return Err(file.problem(&key("unless"), message));
        }
        Ok(Self {
            name: name.to_owned(),
            question: Question::Run {
                command: file.filled(&key("run"), &table.run)?,
                timeout_seconds,
            },
            dir: file.dir.clone(),
            paths: glob::read(file, &key("paths"), &table.paths)?,
            unless,
            action: table.action.unwrap_or(RuleAction::Steer),
            message: file.filled_if_given(&key("message"), table.message.as_deref())?,
        })
    }

    /// An item that is ticked from evidence.
    pub fn item(name: &str, table: &ItemTable, file: &Document) -> Result<Self, Problem> {
        let key = |field: &str| format!("checklist.{name}.{field}");
        let holds = compile_hard(file, &key("holds"), table.holds.as_deref())?;
        let question = match (&table.file, &table.contains, &table.mentions, holds) {
            (Some(path), contains, None, None) => {
                if path.starts_with(['/', '\\', '~'])
                    || path.contains('*')
                    || path.split(['/', '\\']).any(|part| part == "..")
                {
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
            dir: file.dir.clone(),
            paths: glob::read(file, &key("paths"), &table.paths)?,
            unless: compile_hard(file, &key("unless"), table.unless.as_deref())?,
            action: table.action.unwrap_or(RuleAction::Steer),
            message: file.filled_if_given(&key("message"), table.message.as_deref())?,
        })
    }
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
