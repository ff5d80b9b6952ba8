//! Evaluates conditions over the facts of one stop.

use std::collections::{BTreeMap, HashMap};

use cel::{Context, ExecutionError};
use serde_json::{Value, json};
use turnproof_base::host::Git;
use turnproof_base::{paths, text};

use super::catalog::Source;
use super::cost::{self, Size};
use super::{Condition, functions, partial};
use crate::facts::Facts;

/// The steps that all the conditions of one view may take together.
const BUDGET: u64 = 5_000_000;

/// The facts as conditions see them. Nothing is converted until a condition names it.
pub struct View<'a> {
    facts: &'a Facts,
    answers: Option<&'a BTreeMap<String, f64>>,
    context: Option<Context<'static, 'static>>,
    /// The folder from which the values in `bound` were seen.
    folder: String,
    bound: Vec<(&'static str, Size)>,
    budget: u64,
}

impl<'a> View<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        Self {
            facts,
            answers: None,
            context: None,
            folder: String::new(),
            bound: Vec::new(),
            budget: BUDGET,
        }
    }

    /// A view for advisory rules, the only one in which `jev` has any field.
    pub fn with_answers(facts: &'a Facts, answers: &'a BTreeMap<String, f64>) -> Self {
        Self { answers: Some(answers), ..Self::new(facts) }
    }

    /// Whether `condition` holds, or why that is unknown.
    pub fn holds(&mut self, condition: &Condition) -> Result<bool, String> {
        let context = self.context.get_or_insert_with(functions::context);
        if self.folder != condition.folder {
            self.folder.clone_from(&condition.folder);
            self.bound.clear();
        }
        for fact in &condition.reads {
            if self.bound.iter().all(|(name, _)| *name != fact.name) {
                let value = match self.answers {
                    Some(answers) if fact.source == Source::Model => json!(answers),
                    _ if self.folder.is_empty() => (fact.value)(self.facts),
                    _ => (fact.value)(&seen_from(&self.folder, self.facts)),
                };
                self.bound.push((fact.name, Size::of(&value)));
                context.add_variable_from_value(fact.name, to_cel(value));
            }
        }
        let (steps, _) = cost::estimate(&condition.tree, &mut self.bound.clone());
        let too_costly = "it would take too long on a task of this size";
        self.budget = self.budget.checked_sub(steps).ok_or(too_costly)?;
        match context.resolve(&condition.tree) {
            Ok(value) => self.if_sure(condition, value == cel::Value::Bool(true)),
            Err(ExecutionError::NoSuchKey(field)) => Err(format!("`{field}` is not known")),
            Err(error) => Err(text::one_line(&error.to_string(), 200)),
        }
    }

    /// `value`, unless it could be wrong because `lines` or `changed` is incomplete.
    fn if_sure(&mut self, condition: &Condition, value: bool) -> Result<bool, String> {
        let history = self.facts.history();
        let lists = [
            ("lines", self.facts.work.lines_are_partial),
            ("changed", history.is_some_and(|history| history.is_partial)),
        ];
        for (fact, is_partial) in lists {
            if is_partial && !partial::stays(&condition.tree, value, fact) {
                return Err(format!(
                    "`{fact}` may be incomplete: the change is too large, or part of it may be somebody else's"
                ));
            }
        }
        let in_doubt = history.and_then(|history| history.perhaps_changed.first());
        if let Some(path) = in_doubt.filter(|_| condition.names("changed")) {
            let facts = with_every_change(self.facts);
            let mut view = View { answers: self.answers, budget: self.budget, ..View::new(&facts) };
            let otherwise = view.holds(condition);
            self.budget = view.budget;
            if otherwise? != value {
                return Err(format!("it is not known who changed files such as `{path}`"));
            }
        }
        Ok(value)
    }
}

/// The facts as they would be if every change that may be the agent's were.
fn with_every_change(facts: &Facts) -> Facts {
    let mut facts = facts.clone();
    if let Git::Known { history: Some(history), .. } = &mut facts.git {
        history.changed.append(&mut history.perhaps_changed);
    }
    facts
}

/// The facts as a nested policy sees them: its paths start at its own folder.
fn seen_from(folder: &str, facts: &Facts) -> Facts {
    let mut facts = facts.clone();
    let shorten = |path: &mut String| {
        paths::below(folder, path).map(str::to_owned).map(|inside| *path = inside)
    };
    facts.work.edits.retain_mut(|edit| edit.path.is_empty() || shorten(&mut edit.path).is_some());
    facts
        .work
        .lines
        .iter_mut()
        .for_each(|lines| lines.retain_mut(|line| shorten(&mut line.path).is_some()));
    if let Git::Known { history: Some(history), .. } = &mut facts.git {
        history.changed.retain_mut(|path| shorten(path).is_some());
    }
    for run in &mut facts.work.runs {
        shorten(&mut run.dir);
    }
    facts
}

fn to_cel(value: Value) -> cel::Value {
    match value {
        Value::Null => cel::Value::Null,
        Value::Bool(value) => cel::Value::Bool(value),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => cel::Value::Int(whole),
            None => cel::Value::Float(number.as_f64().unwrap_or_default()),
        },
        Value::String(text) => text.into(),
        Value::Array(items) => items.into_iter().map(to_cel).collect::<Vec<_>>().into(),
        Value::Object(fields) => {
            let known = fields.into_iter().filter(|(_, value)| !value.is_null());
            known.map(|(name, value)| (name, to_cel(value))).collect::<HashMap<_, _>>().into()
        }
    }
}
