//! Tests one item of a checklist.

use turnproof_base::host::{Answer, Need, Unreadable};

use super::changes::Scope;
use super::context::StopContext;
use super::requirement::{Question, Requirement};
use super::wording::FailedItem;
use crate::facts::Facts;
use crate::policy::condition::{Condition, View};
use crate::policy::turn;
use crate::tried::{RequirementResult, TriedRequirement};

const FILE_BYTES: u32 = 1 << 20;

pub fn test(
    item: &Requirement,
    scope: &Scope<'_>,
    facts: &Facts,
    view: &mut View,
    context: &StopContext<'_>,
) -> Result<TriedRequirement, Vec<Need>> {
    let passed = |detail: String| item.with_result(RequirementResult::Passed, &detail);
    let unknown = |detail: String| item.with_result(RequirementResult::Unknown, &detail);
    let failed = |how: FailedItem| {
        item.with_result(RequirementResult::Failed, &how.sentence(facts.message.language))
    };
    Ok(match &item.question {
        Question::File { path, contains } => {
            let file = context.quote(path);
            let limit = if contains.is_some() { FILE_BYTES } else { 1 };
            match (
                context.fetch(Need::File { path: scope.dir.join(path).into(), limit })?,
                contains,
            ) {
                (Answer::Bytes(Ok(_)), None) => passed(format!("{file} exists")),
                (Answer::Bytes(Ok(bytes)), Some(text)) => {
                    if String::from_utf8_lossy(bytes).replace("\r\n", "\n").contains(text) {
                        passed(format!("{file} contains {}", context.quote(text)))
                    } else if bytes.len() >= FILE_BYTES as usize || bytes.contains(&0) {
                        unknown(format!("{file} is too large to search, or is not UTF-8 text"))
                    } else {
                        failed(FailedItem::Lacks { file, text: context.quote(text) })
                    }
                }
                (Answer::Bytes(Err(Unreadable::Missing)), _) => failed(FailedItem::Missing(file)),
                (Answer::Bytes(Err(Unreadable::Failed(why))), _) => {
                    unknown(format!("{file} could not be read: {}", context.quote(why)))
                }
                _ => unknown(format!("{file} was not read here")),
            }
        }
        Question::Mentions(text)
            if facts.message.text.to_lowercase().contains(&text.to_lowercase()) =>
        {
            passed(format!("the message mentions {}", context.quote(text)))
        }
        Question::Mentions(_) if turn::message_is_cut(facts) => {
            unknown(turn::MESSAGE_CUT.to_owned())
        }
        Question::Mentions(text) => failed(FailedItem::Unmentioned(context.quote(text))),
        Question::Holds(condition) => match holds(condition, facts, view) {
            Ok(true) => passed(format!("{} holds", context.quote(&condition.source))),
            Ok(false) => failed(FailedItem::Untrue(context.quote(&condition.source))),
            Err(why) => unknown(why),
        },
        Question::Run(_) => unreachable!("a check is not an item"),
    })
}

/// Whether `condition` holds. A "no" that a gap in the record could overturn is unknown.
pub fn holds(condition: &Condition, facts: &Facts, view: &mut View) -> Result<bool, String> {
    match (view.holds(condition)?, condition.why_unknown(facts)) {
        (false, Some(why)) => Err(why.to_owned()),
        (holds, _) => Ok(holds),
    }
}
