//! Conditions in CEL, over the facts in the [`catalog`].
//!
//! A condition may come from a repository that nobody has read. So its text is measured before it
//! is parsed ([`syntax`]), its names and types are checked at load ([`types`]), and its [`cost`]
//! on the facts at hand is known before it runs.

pub mod catalog;
mod cost;
mod functions;
mod partial;
mod syntax;
mod types;
mod view;

#[cfg(test)]
mod tests;

use cel::IdedExpr;
use turnproof_commands::{Cause, Gap};

use self::catalog::{Fact, Source};
use super::turn;
use crate::facts::Facts;

pub(super) use view::View;

/// A condition that is known to be well formed.
#[derive(Clone, Debug)]
pub struct Condition {
    pub source: String,
    /// The folder that its paths start at, as facts name it.
    folder: String,
    tree: IdedExpr,
    reads: Vec<&'static Fact>,
}

/// Why a text is not a condition.
#[derive(Clone, Debug, PartialEq)]
pub struct Mistake {
    pub message: String,
    /// The word at fault, by which its line is found.
    pub word: Option<String>,
}

impl Mistake {
    fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), word: None }
    }

    fn at(word: &str, message: impl Into<String>) -> Self {
        Self { message: message.into(), word: Some(word.to_owned()) }
    }
}

impl Condition {
    pub fn compile(folder: &str, source: &str) -> Result<Self, Mistake> {
        let tree = syntax::parse(source)?;
        let reads = types::check(&tree)?;
        Ok(Self { source: source.trim().to_owned(), folder: folder.to_owned(), tree, reads })
    }

    /// Why the facts that it reads are unknown, if part of the record is missing.
    pub fn why_unknown(&self, facts: &Facts) -> Option<&'static str> {
        if self.reads(Source::Message) && turn::message_is_cut(facts) {
            return Some(turn::MESSAGE_CUT);
        }
        let source =
            |gap: &Gap| if gap.place.earlier { Source::EarlierTasks } else { Source::ThisTask };
        facts.work.gaps.iter().filter(|gap| self.reads(source(gap))).find_map(|gap| {
            match gap.cause {
                Cause::Lost => Some("a row of the record could not be read"),
                Cause::Subagent | Cause::SubagentWithoutChecks => {
                    Some("a subagent's log could not be read")
                }
                Cause::Unwritten => Some("the harness had not written the end of the turn"),
                Cause::History => Some("the record does not reach back far enough"),
                _ => None,
            }
        })
    }

    pub fn names(&self, fact: &str) -> bool {
        self.reads.iter().any(|read| read.name == fact)
    }

    pub fn reads(&self, source: Source) -> bool {
        self.reads.iter().any(|fact| fact.source == source)
    }
}
