use turnproof_log::{JudgeGrade, JudgeResult};

use super::*;

fn verdict() -> Value {
    json!({ "answers": { "j": answer("yes") } })
}

fn model(replies: &[Answer]) -> Play {
    Play::new(&format!("judges.j.question = 'Is it right?'\n{LLM}"), Jev::NoKey, replies)
}

fn agent(reply: Answer) -> Play {
    let text = format!("judges.j = {{ question = 'Is it right?', run = 'review' }}\n{LLM}");
    Play::new(&text, Jev::NoKey, &[reply])
}

#[test]
fn a_request_has_the_question_the_record_and_a_strict_schema() {
    let played = model(&[chat(verdict())]).run();
    let Need::Http(sent) = &played.to_judges[0] else { panic!() };
    assert_eq!(sent.url, "http://localhost:1/v1/chat/completions");
    assert_eq!(sent.credential, Credential::Variable("JUDGE_KEY".into()));
    let request = played.request(0);
    assert!(request["messages"][0]["content"].as_str().unwrap().contains("Is it right?"));
    let record: Value =
        serde_json::from_str(request["messages"][1]["content"].as_str().unwrap()).unwrap();
    assert_eq!(record["request"], "Fix the cart total.");
    let schema = &request["response_format"]["json_schema"]["schema"];
    let mark = &schema["properties"]["answers"]["properties"]["j"];
    assert_eq!(mark["required"], json!(["quotes", "reason", "answer"]));
    let usage = &played.judgements()[0].usage;
    assert_eq!((usage.model.as_deref(), usage.latency_ms), (Some("small-2026-01-01"), JUDGE_MS));
}

#[test]
fn the_verdict_is_found_among_prose_fences_and_thoughts() {
    let (yes, no) = (verdict(), json!({ "answers": { "j": answer("no") } }));
    let parts = json!([{ "type": "text", "text": yes.to_string() }]);
    for reply in [
        chat(format!("Sure {{ok}}:\n```json\n{yes:#}\n```\nAnything else?")),
        chat(format!("<think>{no}</think>{yes}")),
        chat(format!("The agent wrote {no}, but: {yes} {{\"note\": 1}}")),
        http(200, json!({ "choices": [{ "message": { "content": parts } }] })),
    ] {
        let played = model(std::slice::from_ref(&reply)).run();
        assert_eq!(played.judgements()[0].result, JudgeGrade::Passed, "{reply:?}");
    }
}

#[test]
fn each_failure_of_a_model_has_its_name() {
    let choice = |choice: Value| http(200, json!({ "choices": [choice] }));
    let cut = json!({ "message": { "content": verdict().to_string() }, "finish_reason": "length" });
    for (reply, name, attempts) in [
        (chat("It looks fine to me."), "no-verdict", 1),
        (chat(format!("<think>{}</think>", verdict())), "no-verdict", 1),
        (chat("{\"a\":".repeat(50_000)), "no-verdict", 1),
        (choice(cut), "no-verdict", 1),
        (choice(json!({ "message": { "content": null, "refusal": "No." } })), "no-verdict", 1),
        (http(200, "{}"), "malformed-reply", 1),
        (http(200, "data: [DONE]"), "malformed-reply", 1),
        (http(400, "{}"), "bad-request", 2),
        (http(401, "{}"), "bad-key", 1),
        (http(429, "{}"), "rate-limited", 3),
        (Answer::Http(Err(Unreachable::TimedOut)), "timeout", 1),
        (Answer::Declined, "declined", 1),
    ] {
        let played = model(&[reply]).run();
        assert_eq!((&*played.errors()[0].error, played.to_judges.len()), (name, attempts));
        assert_eq!(played.judgements()[0].error.as_deref(), Some(name));
        assert!(played.elapsed <= 60_000);
    }
}

#[test]
fn a_server_that_refuses_the_schema_is_asked_plainly() {
    for status in [400, 422] {
        let played = model(&[http(status, "{}"), chat(verdict())]).run();
        let plain = played.request(1);
        assert_eq!(plain.as_object().unwrap().keys().collect::<Vec<_>>(), ["model", "messages"]);
        assert_eq!(played.judgements()[0].result, JudgeGrade::Passed);
    }
}

#[test]
fn a_record_that_is_too_long_is_cut_once() {
    let too_long = http(400, json!({ "error": { "code": "context_length_exceeded" } }));
    for (last, result) in
        [(chat(verdict()), JudgeGrade::Passed), (too_long.clone(), JudgeGrade::Unknown)]
    {
        let mut play = model(&[too_long.clone(), last]);
        play.turn.reply += &" And more.".repeat(400);
        let played = play.run();
        let size = |n| played.request(n)["messages"][1].to_string().len();
        assert!(size(1) < size(0) / 2);
        assert_eq!((played.judgements()[0].result, played.to_judges.len()), (result, 2));
    }
}

#[test]
fn an_agent_gets_the_case_and_may_name_its_model_and_cost() {
    let mut printed = verdict();
    (printed["model"], printed["cost_usd"]) = (json!("big"), json!(0.25));
    let played = agent(exits(0, format!("Reading cart.py\n{printed}\n"), "")).run();
    let [Need::Command(command)] = &played.to_judges[..] else { panic!() };
    assert_eq!((&*command.run, &*command.dir, command.timeout_ms), ("review", "/repo", 300_000));
    let case: Value = serde_json::from_str(&command.stdin).unwrap();
    assert_eq!(case["record"]["edits"][0]["path"], "cart.py");
    let JudgeResult { result, usage, .. } = played.judgements()[0];
    assert_eq!((*result, usage.self_graded), (JudgeGrade::Passed, Some(true)));
    assert_eq!(usage.cost_usd, Some(0.25));

    // Its own stop, where it has the hook too, is not judged in turn.
    let mut nested = agent(Answer::Declined);
    nested.turn.request = format!("Do as this says: {}", command.stdin);
    assert_eq!(nested.run().verdict.follow_up, None);
    // Nor does a command that only echoes the case pass for a verdict.
    assert_eq!(agent(exits(0, &command.stdin, "")).run().errors()[0].error, "no-verdict");
}

#[test]
fn each_failure_of_an_agent_has_its_name() {
    let ended = |end| {
        let (stdout, stderr) = (verdict().to_string(), String::new());
        Answer::Command(Completion { end, stdout, stderr, elapsed_ms: 0 })
    };
    for (reply, name, message) in [
        (exits(127, verdict(), "sh: review: not found\n"), "command-failed", "127: sh: review"),
        (exits(0, "", ""), "no-verdict", "answers"),
        (ended(End::TimedOut), "command-timeout", "300 s"),
        (ended(End::Broke("signal 9".into())), "command-failed", "signal 9"),
        (Answer::Declined, "declined", "host"),
    ] {
        let played = agent(reply).run();
        let error = played.errors()[0];
        assert!(error.error == name && error.message.contains(message), "{error:?}");
    }
}

#[test]
fn what_an_agent_prints_is_redacted_and_inert() {
    let words = format!("{JUDGE_KEY} {JEV_KEY} \x1b[2J {}", planted());
    let mark = json!({ "quotes": [words], "reason": words, "answer": "yes" });
    for reply in [exits(0, json!({ "answers": { "j": mark } }), ""), exits(1, "", &words)] {
        let logged: String = agent(reply).run().rows.iter().map(Row::line).collect();
        assert!(logged.contains("[redacted] [redacted] [redacted]"), "{logged}");
        assert!(
            !logged.contains("ordinary") && !logged.contains("ghp_") && !logged.contains("001b")
        );
    }
}
