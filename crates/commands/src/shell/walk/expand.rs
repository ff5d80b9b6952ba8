//! Puts the skeleton's pieces back into words, with the values of variables that the line itself set.

use std::rc::Rc;

use rable::{Node, NodeKind};

use super::{Context, MAX_TEXT, Piece, Switch, Walker};
use crate::shell::Sink;

const MAX_VARIABLES: usize = 128;
const MAX_WORDS: usize = 1024;

/// A word after expansion.
#[derive(Clone, Default)]
pub struct Value {
    /// With `$NAME` for what is not known, and `$?` for each of `statuses`.
    pub text: String,
    /// Positions in the flow.
    pub statuses: Vec<usize>,
    pub source: Source,
}

/// Where a value's text came from, from the best known to the least.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    #[default]
    Literal,
    /// The environment, or an assignment that may not have run.
    Guess,
    /// A command's output.
    Captured,
}

impl Value {
    pub fn unknown(name: &str) -> Self {
        Self::guess(format!("${name}"))
    }

    fn guess(text: impl Into<String>) -> Self {
        Self { text: text.into(), statuses: Vec::new(), source: Source::Guess }
    }

    pub fn append(&mut self, other: &Self) {
        self.text.push_str(&other.text);
        self.statuses.extend(&other.statuses);
        self.source = self.source.max(other.source);
    }
}

impl Walker<'_> {
    /// Expands the words of a command. An unquoted variable can give several, or none.
    pub(super) fn words(&mut self, nodes: &[Node], pieces: &[Piece]) -> Option<Vec<Value>> {
        let mut words = Vec::with_capacity(nodes.len());
        for node in nodes {
            let word = self.word(node, pieces)?;
            let lone = spelling(node).strip_prefix('%').and_then(|rest| rest.strip_suffix('%'));
            let piece = lone.and_then(|index| pieces.get(index.parse::<usize>().ok()?));
            if matches!(piece, Some(Piece::Variable { quoted: false, .. }))
                && word.statuses.is_empty()
            {
                let field = |text: &str| Value { source: word.source, ..Value::guess(text) };
                words.extend(word.text.split_whitespace().take(64).map(field));
            } else {
                words.push(word);
            }
            (words.len() <= MAX_WORDS).then_some(())?;
        }
        Some(words)
    }

    pub(super) fn word(&mut self, node: &Node, pieces: &[Piece]) -> Option<Value> {
        let mut word = Value::default();
        for (index, part) in spelling(node).split('%').enumerate() {
            if index % 2 == 0 {
                word.text.push_str(part);
                continue;
            }
            match pieces.get(part.parse::<usize>().ok()?)? {
                Piece::Text(text) => word.text.push_str(text),
                Piece::Variable { name, .. } => {
                    let value = self.variable(name);
                    self.text += value.text.len();
                    (self.text <= MAX_TEXT).then_some(())?;
                    word.append(&value);
                }
                Piece::Substitution(skeleton) => word.append(&self.substitute(skeleton, pieces)?),
                Piece::Process(skeleton) => {
                    self.untracked(|walker| walker.substitute(skeleton, pieces).map(drop))?;
                    word.append(&Value::guess("/dev/fd/63"));
                }
                Piece::Computed => word.append(&Value::unknown("((…))")),
            }
        }
        Some(word)
    }

    pub(super) fn assign(&mut self, name: &str, mut value: Value) {
        if self.context.conditional && value.statuses.is_empty() {
            value = match self.assigned(name) {
                Some(old) if old.text != value.text && value.source != Source::Captured => {
                    Value::unknown(name)
                }
                _ => Value { source: value.source.max(Source::Guess), ..value },
            };
        }
        let variables = &mut self.shell.variables;
        variables.retain(|(other, _)| other != name);
        if variables.len() < MAX_VARIABLES {
            variables.push((name.to_owned(), Rc::new(value)));
        }
    }

    fn assigned(&self, name: &str) -> Option<&Value> {
        self.shell.variables.iter().find(|(other, _)| other == name).map(|(_, value)| &**value)
    }

    fn variable(&self, spelled: &str) -> Value {
        let (name, default) = spelled.split_once(":-").unwrap_or((spelled, ""));
        if let Some(statuses) = self.statuses(name).filter(|_| !self.context.untracked) {
            let text = vec!["$?"; statuses.len()].join(" ");
            return Value { text, statuses, source: Source::Literal };
        }
        match (self.assigned(name), name) {
            (Some(value), _) => value.clone(),
            (None, "HOME") => Value::guess("~"),
            (None, "TMPDIR" | "TEMP" | "TMP") => Value::guess("/tmp"),
            (None, _) if !default.is_empty() => Value::guess(default),
            (None, _) => Value::unknown(name),
        }
    }

    /// The positions whose statuses the variable `name` holds.
    fn statuses(&self, name: &str) -> Option<Vec<usize>> {
        let parts = &self.last_pipeline;
        let (array, index) = name.trim_end_matches(']').split_once('[').unwrap_or((name, "0"));
        let part = match (array, index) {
            ("?", _) => return Some(vec![self.script.flow.here()]),
            ("PIPESTATUS" | "pipestatus", "@" | "*") if !parts.is_empty() => {
                return Some(parts.clone());
            }
            ("PIPESTATUS", _) => index.parse().ok()?,
            // Zsh counts from one.
            ("pipestatus", _) => index.parse::<usize>().ok()?.checked_sub(1)?,
            _ => return None,
        };
        Some(vec![*parts.get(part)?])
    }

    fn substitute(&mut self, skeleton: &str, pieces: &[Piece]) -> Option<Value> {
        let first = self.script.steps.len();
        self.subshell(|walker| {
            // Shells differ in whether a substitution inherits `set -e`.
            if walker.shell.options.errexit == Switch::On {
                walker.shell.options.errexit = Switch::Unsure;
            }
            let context = Context { tested: false, ..walker.context };
            walker.within(context, |walker| walker.skeleton(skeleton, pieces))
        })?;
        self.divert(first..self.script.steps.len(), &Sink::Filtered);
        let text = match (&self.script.steps[first..], std::mem::take(&mut self.printed)) {
            // `"$(cat <<EOF …)"` is how a long argument is quoted.
            ([_], super::Input::Text(text)) => {
                self.script.steps[first].output = Sink::Discarded;
                return Some(Value::guess(text.trim_end()));
            }
            ([step], _) => match &step.words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
                ["pwd"] => "$PWD".to_owned(),
                ["mktemp", ..] => format!("/tmp/tmp.{first}"),
                ["which", program] | ["command", "-v", program] => (*program).to_owned(),
                _ => "$(…)".to_owned(),
            },
            _ => "$(…)".to_owned(),
        };
        Some(Value { text, statuses: Vec::new(), source: Source::Captured })
    }
}

fn spelling(node: &Node) -> &str {
    match &node.kind {
        NodeKind::Word { value, .. } => value,
        _ => "",
    }
}
