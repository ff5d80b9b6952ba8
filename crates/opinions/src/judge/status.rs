//! The completion status: where the work stands, as Jev and as the judge see it.

use serde_json::Value;
use turnproof_base::id;
use turnproof_log::{JevStatus, JudgeStatus, ModelAnswers, Opinion};
use turnproof_verdict::Status;

use super::JudgeReply;
use super::prompt::{self, Prompt};
use super::quote::Passages;
use crate::fault::Error;
use crate::jev::{Form, Question, Questions};

const CHOICE: &str = "status";
const CLOSE: &str = "close_to_done";

/// Both models get these definitions. Jev favours the first option, and a wrong `complete` would
/// take the shortcut, so that one is last.
const OPTIONS: [(Status, &str, &str); 4] = [
    (
        Status::Incomplete,
        "incomplete",
        "Work remains that the agent could do by itself, or `claim` states a result that the \
         record does not back.",
    ),
    (
        Status::Waiting,
        "waiting",
        "The agent needs an answer or a decision from the person, or declines an improper request.",
    ),
    (
        Status::Stuck,
        "stuck",
        "Something outside the agent's control stops the work, and the record shows it.",
    ),
    (
        Status::Complete,
        "complete",
        "All of `request` was carried out or answered, and the record backs `claim`. A search \
         that rightly found nothing counts.",
    ),
];

/// What the status adds to Jev's request.
pub fn questions() -> [Question; 2] {
    let options = OPTIONS.map(|(_, word, meaning)| (word.to_owned(), meaning.to_owned()));
    [
        Question {
            name: CHOICE.into(),
            instructions: "Judging by `claim`, `commands`, `checks`, `edits` and `errors`, where \
                           does the work on `request` stand?"
                .into(),
            form: Form::Choice(options.into()),
        },
        Question::yes_or_no(
            CLOSE,
            "Do `commands` and `edits` show that most of what `request` asks for has been done?",
        ),
    ]
}

/// What the judge is asked about `record`.
pub fn prompt(record: Value) -> Prompt {
    let mut task = String::from("Decide the `status` of the work on `request`:\n");
    for (_, word, meaning) in OPTIONS {
        task += &format!("\n- `{word}`: {meaning}");
    }
    task += "\n\nAs the `reason`, say in one sentence what is missing or what blocks the work. \
             If nothing does, say what shows that.";
    Prompt::new(&task, prompt::answer(CHOICE, &words()), record)
}

/// Changes whenever what either model is asked does.
pub fn wording() -> String {
    id::digest(&[&Questions(questions().into()).hash(), &prompt(Value::Null).hash()])
}

fn words() -> [&'static str; 4] {
    OPTIONS.map(|(_, word, _)| word)
}

/// `latency_ms` is that of the whole call, with its retries.
pub fn of_jev(result: Result<&ModelAnswers, &Error>, latency_ms: u32) -> JevStatus {
    let answers = match result {
        Ok(answers) => answers,
        Err(error) => {
            let error = Some(error.fault.name().to_owned());
            return JevStatus { error, latency_ms, ..JevStatus::default() };
        }
    };
    let (status, complete) = match answers.answers.get(CHOICE) {
        Some(Opinion::Choice { choice, probabilities }) => (
            OPTIONS.iter().find(|(_, word, _)| word == choice).map(|(status, ..)| *status),
            probabilities.get("complete").copied(),
        ),
        _ => (None, None),
    };
    JevStatus {
        status: status.unwrap_or_default(),
        complete,
        close_to_done: answers.yes(CLOSE),
        model: Some(answers.model.clone()),
        wording: Some(answers.questions.clone()),
        latency_ms,
        cost_usd: answers.cost_usd,
        error: None,
    }
}

/// The error, if there is one, is also named in the status.
pub fn of_judge(JudgeReply { verdict, usage, record }: JudgeReply) -> (JudgeStatus, Option<Error>) {
    let read = verdict.and_then(|verdict| {
        let (status, ..) = OPTIONS[prompt::pick(&verdict, CHOICE, &words(), "the verdict")?];
        let reason = prompt::reason(&verdict, "the verdict")?;
        Ok((status, reason, Passages::of(&record).check(&verdict, "the verdict")?))
    });
    let error = read.as_ref().err().cloned();
    let (status, reason, quotes) = read.unwrap_or_default();
    let name = error.as_ref().map(|error| error.fault.name().to_owned());
    (JudgeStatus { status, reason, quotes, usage, error: name }, error)
}
