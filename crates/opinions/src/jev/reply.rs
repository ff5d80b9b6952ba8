//! Reads Jev's reply. An answer set with anything wrong is rejected whole, never defaulted.

use std::collections::BTreeMap;

use serde_json::{Map, Value};
use turnproof_log::{ModelAnswers, Opinion};

use super::{Form, Question, Questions};
use crate::exchange::Received;
use crate::fault::{Error, Fault, safe_line};

/// Jev's list price. Output is free.
const USD_PER_INPUT_TOKEN: f64 = 0.042 / 1e6;

/// Fields that it does not know are ignored, since gateways add their own.
pub fn read(received: &Received, questions: &Questions) -> Result<ModelAnswers, Error> {
    let body = &received.body;
    let fields = body.as_object();
    let fields = fields.ok_or_else(|| Fault::Malformed.because("the reply is not an object"))?;
    let answers = match fields.get("answers") {
        Some(Value::Object(given)) if !given.is_empty() => answers(given, questions)?,
        None | Some(Value::Null | Value::Object(_)) => {
            return Err(Fault::MissingAnswers.because("the reply holds no answers"));
        }
        Some(_) => return Err(Fault::Malformed.because("`answers` is not an object")),
    };
    let model = body["model"].as_str();
    let model = model.ok_or_else(|| Fault::Malformed.because("the reply names no model"))?;

    let billed = received.count("input_tokens").filter(|_| is_jev(model));
    let list_price = billed.map(|input| f64::from(input) * USD_PER_INPUT_TOKEN);
    Ok(ModelAnswers {
        questions: questions.hash(),
        model: safe_line(model, 100),
        request_id: received.request_id.clone(),
        answers,
        latency_ms: received.latency_ms,
        tokens: received.tokens("input_tokens", "output_tokens"),
        cost_usd: received.reported_cost().or(list_price),
        ..ModelAnswers::default()
    })
}

/// A local server answers under its own model's name, and Jev's price does not apply to it.
fn is_jev(model: &str) -> bool {
    model.rsplit('/').next().is_some_and(|name| name == "jev" || name.starts_with("jev-"))
}

fn answers(
    given: &Map<String, Value>,
    Questions(asked): &Questions,
) -> Result<BTreeMap<String, Opinion>, Error> {
    let names: Vec<&str> = asked.iter().map(|question| question.name.as_str()).collect();
    let unanswered = |name: &&str| given.get(*name).is_none_or(Value::is_null);
    let missing: Vec<&str> = names.iter().copied().filter(unanswered).collect();
    if !missing.is_empty() {
        return Err(Fault::PartialAnswers.because(format!("no answer to {}", missing.join(", "))));
    }
    if let Some(extra) = given.keys().find(|name| !names.contains(&name.as_str())) {
        return Err(Fault::ExtraAnswer.because(format!("{extra} was not asked")));
    }
    let read = |question: &Question| {
        Ok((question.name.clone(), opinion(question, &given[&question.name])?))
    };
    asked.iter().map(read).collect()
}

fn opinion(Question { name, form, .. }: &Question, answer: &Value) -> Result<Opinion, Error> {
    let wrong_type =
        || Fault::WrongType.because(format!("the answer to {name} is not a {}", form.name()));
    let number = |value: &Value| match value.as_f64() {
        Some(value) if (0.0..=1.0).contains(&value) => Ok(value),
        Some(value) => {
            Err(Fault::OutOfRange.because(format!("{name} has {value}, outside 0 to 1")))
        }
        None => Err(wrong_type()),
    };
    if answer["type"] != form.name() {
        return Err(wrong_type());
    }
    Ok(match form {
        Form::Noul => Opinion::Noul(number(&answer["noul"])?),
        Form::Choice(options) => {
            let choice = answer["choice"].as_str().ok_or_else(wrong_type)?.to_owned();
            let mut probabilities = BTreeMap::new();
            for (option, _) in options {
                probabilities.insert(option.clone(), number(&answer["probabilities"][option])?);
            }
            if !probabilities.contains_key(&choice) {
                return Err(Fault::OutOfRange.because(format!("{name} has no option {choice}")));
            }
            Opinion::Choice { choice, probabilities }
        }
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(change: impl FnOnce(&mut Value)) -> Result<ModelAnswers, Error> {
        let forms = [
            Form::Noul,
            Form::Choice(["a", "b"].map(|name| (name.to_owned(), String::new())).into()),
        ];
        let ask =
            |form: Form| Question { name: form.name().into(), instructions: "?".into(), form };
        let mut body = json!({
            "model": "jev-1.14.0",
            "usage": { "input_tokens": 5000, "output_tokens": 80 },
            "answers": {
                "noul": { "type": "noul", "noul": 1 },
                "choice": { "type": "choice", "choice": "b", "probabilities": { "b": 0.8, "a": 0.19 } },
            },
        });
        change(&mut body);
        let received = Received { body, request_id: None, latency_ms: 0 };
        super::read(&received, &Questions(forms.map(ask).into()))
    }

    #[test]
    fn every_form_of_answer_is_read_and_survives_the_log() {
        let answers = read(|_| {}).unwrap().answers;
        let logged = json!({
            "choice": { "choice": "b", "probabilities": { "a": 0.19, "b": 0.8 } },
            "noul": 1.0,
        });
        assert_eq!(json!(answers), logged);
        assert_eq!(serde_json::from_value::<BTreeMap<_, _>>(logged).unwrap(), answers);
    }

    #[test]
    fn each_flaw_has_its_own_name() {
        let extra = json!({ "noul": 0, "choice": 0, "other": 0 });
        for (path, value, fault) in [
            ("", json!([]), Fault::Malformed),
            ("/model", json!(1), Fault::Malformed),
            ("/answers", json!([1]), Fault::Malformed),
            ("/answers", json!({}), Fault::MissingAnswers),
            ("/answers", json!(null), Fault::MissingAnswers),
            ("/answers", json!({ "noul": 0 }), Fault::PartialAnswers),
            ("/answers/noul", json!(null), Fault::PartialAnswers),
            ("/answers", extra, Fault::ExtraAnswer),
            ("/answers/noul", json!(0.5), Fault::WrongType),
            ("/answers/noul/type", json!("boolean"), Fault::WrongType),
            ("/answers/noul/noul", json!("0.5"), Fault::WrongType),
            ("/answers/choice/probabilities", json!({ "b": 1 }), Fault::WrongType),
            ("/answers/noul/noul", json!(1.7), Fault::OutOfRange),
            ("/answers/noul/noul", json!(-0.01), Fault::OutOfRange),
            ("/answers/choice/choice", json!("c"), Fault::OutOfRange),
        ] {
            let error = read(|body| *body.pointer_mut(path).unwrap() = value).unwrap_err();
            assert_eq!(error.fault, fault, "{path}: {error}");
        }
    }

    #[test]
    fn cost_is_reported_or_listed_or_unknown() {
        assert!((read(|_| {}).unwrap().cost_usd.unwrap() - 0.00021).abs() < 1e-12);
        assert_eq!(read(|body| body["usage"]["cost"] = json!(0.5)).unwrap().cost_usd, Some(0.5));
        assert_eq!(read(|body| body["model"] = json!("local/mini")).unwrap().cost_usd, None);
        let unmetered = read(|body| body["usage"] = json!(null)).unwrap();
        assert_eq!((unmetered.tokens, unmetered.cost_usd), (None, None));
    }
}
