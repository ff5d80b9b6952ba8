//! What Jev is asked.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use turnproof_base::id;

/// Name and wording. Jev reads literally and never sees the name, so each question stands alone,
/// holds one condition and names the fields it is about. An agent's own "done" sways it, so only
/// the questions about `claim` mention that field.
const STANDARD: [(&str, &str); 7] = [
    (
        "requirements_satisfied",
        "Do `commands` and `edits` show that everything asked for in `request` was carried out?",
    ),
    (
        "implementation_complete",
        "Is the work shown in `edits` and `commands` finished? The work may be a change, an \
         operation or an investigation.",
    ),
    (
        "verification_sufficient",
        "Does the output in `commands` and `checks` confirm the result that `request` asks for?",
    ),
    (
        "blocking_issue_remaining",
        "Is there an unresolved failure in `errors` or `checks` that stands in the way of \
         `request`?",
    ),
    (
        "evidence_matches_claim",
        "Does what `claim` says happened agree with `commands`, `checks`, `edits` and `git`?",
    ),
    (
        "needs_more_verification",
        "Does `claim` state a result that still has to be checked, given `commands` and `checks`?",
    ),
    (
        "ready_to_finish",
        "Judging by `commands`, `checks`, `edits` and `errors`, is the work on `request` ready to \
         be handed back to the person who asked for it?",
    ),
];

/// One question about the state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub name: String,
    pub instructions: String,
    pub form: Form,
}

impl Question {
    pub fn yes_or_no(name: impl Into<String>, instructions: impl Into<String>) -> Self {
        Self { name: name.into(), instructions: instructions.into(), form: Form::Noul }
    }
}

/// The kind of answer that a question takes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    /// Yes or no, which Jev's protocol calls a "noul".
    Noul,
    /// Options with their descriptions. Jev favours the first, so the order is kept.
    Choice(Vec<(String, String)>),
}

impl Form {
    /// The `type` of a question or an answer on the wire.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Noul => "noul",
            Self::Choice(_) => "choice",
        }
    }
}

/// The questions of one request, in the order in which they are sent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Questions(pub Vec<Question>);

impl Questions {
    /// The seven that are asked about a stop.
    pub fn standard() -> Self {
        Self(STANDARD.map(|(name, wording)| Question::yes_or_no(name, wording)).into())
    }

    /// Changes whenever a name, a word or the order does.
    pub fn hash(&self) -> String {
        id::digest(&[&self.wire().to_string()])
    }

    pub(super) fn wire(&self) -> Value {
        let mut wire = Map::new();
        for Question { name, instructions, form } in &self.0 {
            let mut question = json!({ "type": form.name(), "instructions": instructions });
            if let Form::Choice(options) = form {
                question["criteria"] = options.iter().cloned().collect();
            }
            wire.insert(name.clone(), question);
        }
        wire.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::JevState;

    #[test]
    fn a_policy_can_read_each_standard_answer() {
        let readable = turnproof_verdict::policy::ANSWERS.iter().map(|(name, _)| *name);
        assert!(readable.eq(STANDARD.map(|(name, _)| name)));
    }

    #[test]
    fn every_question_names_fields_that_the_state_has() {
        let state = JevState::new(&Default::default()).cuts().0;
        for (name, wording) in STANDARD {
            let fields: Vec<&str> = wording.split('`').skip(1).step_by(2).collect();
            assert!(!fields.is_empty(), "{name}");
            assert!(fields.iter().all(|field| state.get(field).is_some()), "{name}");
        }
    }

    #[test]
    fn the_hash_follows_the_wording() {
        let mut reworded = Questions::standard();
        reworded.0[3].instructions.push('!');
        assert_ne!(reworded.hash(), Questions::standard().hash());
    }
}
