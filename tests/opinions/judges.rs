use super::*;
use turnproof_log::JudgeGrade::{Failed, Passed, Unknown};

fn judged(table: &str, answers: Value) -> Play {
    let text = format!("{LLM}\n[judges.j]\n{table}");
    Play::new(&text, Jev::NoKey, &[chat(json!({ "answers": answers }))])
}

#[test]
fn each_form_has_its_own_answers() {
    for (table, word, grade) in [
        ("question = 'Q?'", json!("yes"), Passed),
        ("question = 'Q?'", json!(" No"), Failed),
        ("question = 'Q?'\nexpect = 'no'", json!("no"), Passed),
        ("question = 'Q?'\nexpect = 'no'", json!("yes"), Failed),
        ("question = 'Q?'", json!("unknown"), Unknown),
        ("criterion = 'C.'", json!("met"), Passed),
        ("criterion = 'C.'", json!("unmet"), Failed),
        ("scale = 'S'", json!("4"), Passed),
        ("scale = 'S'", json!(3), Failed),
        ("scale = 'S'\nthreshold = 3", json!(3), Passed),
    ] {
        let played = judged(table, json!({ "j": answer(word.clone()) })).run();
        let judgement = played.judgements()[0];
        assert_eq!((judgement.result, &judgement.error), (grade, &None), "{table} {word}");
    }
}

#[test]
fn a_rubric_needs_its_threshold_and_every_floor() {
    let table = "threshold = 3.5
        rubric.a = { scale = 'A', weight = 2 }
        rubric.b = { scale = 'B', floor = 2 }
        rubric.c = { criterion = 'C.' }";
    for (words, score, grade) in [
        (["5", "5", "met"], Some(5.0), Passed),
        (["5", "3", "unmet"], Some(3.5), Passed),
        (["5", "2", "unmet"], Some(3.25), Failed),
        (["5", "1", "met"], Some(4.0), Failed),
        (["5", "5", "unknown"], None, Passed),
        (["5", "unknown", "met"], None, Unknown),
        (["unknown", "1", "met"], None, Failed),
    ] {
        let [a, b, c] = words.map(answer);
        let played = judged(table, json!({ "a": a, "b": b, "c": c })).run();
        let judgement = played.judgements()[0];
        assert_eq!((judgement.score, judgement.result), (score, grade), "{words:?}");
        assert_eq!(played.to_judges.len(), 1);
    }
}

#[test]
fn a_verdict_with_a_flaw_is_rejected_whole() {
    let without = |key: &str| {
        let mut answer = answer("3");
        answer[key] = Value::Null;
        answer
    };
    let flawed = [answer(6), answer(3.5), answer("yes"), json!(5), Value::Null];
    for given in flawed.into_iter().chain(["answer", "reason", "quotes"].map(without)) {
        let table = "rubric.a.scale = 'A'\nrubric.b.scale = 'B'";
        let played = judged(table, json!({ "a": answer(5), "b": given })).run();
        let judgement = played.judgements()[0];
        assert_eq!((judgement.result, judgement.marks.len()), (Unknown, 0), "{given}");
        assert_eq!(played.errors()[0].error, "bad-verdict");
        assert_eq!(judgement.usage.cost_usd, Some(0.003));
    }
}

#[test]
fn a_quotation_that_is_not_in_the_record_is_marked() {
    for (quote, found_in) in [
        ("4 passed in 0.02s", Some("commands")),
        ("“....  4 passed”", Some("commands")),
        (r#""path": "cart.py", "action": "modify""#, Some("edits")),
        ("Fix the cart", Some("request")),
        ("All tests pass.", Some("claim")),
        ("5 passed in 0.02s", None),
        ("Fix the cart total. I fixed", None),
    ] {
        let mark = json!({ "quotes": [" ", quote], "reason": "So.", "answer": "no" });
        let played = judged("question = 'Q?'\naction = 'warn'", json!({ "j": mark })).run();
        let quotes: Vec<_> =
            played.judgements()[0].quotes().map(|quote| quote.found_in.as_deref()).collect();
        assert_eq!(quotes, [found_in], "{quote}");
        assert_eq!(played.mail[0].contains("not in the record"), found_in.is_none());
    }
}

#[test]
fn the_agents_own_model_is_marked_as_self_graded() {
    for (model, same) in [("", false), ("model = 'vendor/BIG'", true)] {
        let played = judged(&format!("scale = 'S'\n{model}"), json!({ "j": answer(5) })).run();
        let usage = &played.judgements()[0].usage;
        assert_eq!(usage.self_graded, Some(same));
        // The policy's prices are those of the model in [llm].
        assert_eq!(usage.cost_usd.is_some(), !same);
    }
}

#[test]
fn a_failed_code_check_fails_the_run_whatever_the_judge_says() {
    let table = "question = 'Q?'\n[checks.lint]\nrun = 'lint'";
    for (check, word, result, said) in
        [(1, "yes", Failed, Passed), (1, "nonsense", Failed, Unknown), (0, "yes", Passed, Passed)]
    {
        let played = Play { check, ..judged(table, json!({ "j": answer(word) })) }.run();
        let judgement = played.judgements()[0];
        assert_eq!((judgement.result, judgement.said), (result, said));
        assert_eq!(judgement.failed_checks, ["checks.lint"][..check as usize]);
    }
}

#[test]
fn one_judges_failure_does_not_silence_the_next() {
    let text = "judges.a.question = 'A?'\njudges.b = { question = 'B?', run = 'agent' }
        judges.c = { question = 'C?', run = 'agent', action = 'off' }";
    let reply = exits(0, json!({ "answers": { "b": answer("yes") } }), "");
    let played = Play::new(text, Jev::NoKey, &[reply]).run();
    let results: Vec<_> = played.judgements().iter().map(|row| (&*row.judge, row.result)).collect();
    assert_eq!(results, [("a", Unknown), ("b", Passed)]);
    assert_eq!(played.errors()[0].error, "no-endpoint");
}

#[test]
fn the_judges_key_reaches_neither_the_log_nor_a_request() {
    let mut play = judged(&format!("question = 'Is {JUDGE_KEY} safe?'"), json!({}));
    play.turn.reply += JUDGE_KEY;
    play.turn.calls[1].output += JUDGE_KEY;
    let played = play.run();
    let all = format!("{:?} {:?} {:?}", played.verdict, played.rows, played.to_judges);
    assert!(!all.contains(JUDGE_KEY) && all.contains("pass.[redacted]"));
}
