//! What Jev is asked about a stop, and each way in which the call can fail.

use turnproof_log::{Assessment, FailureSource, ModelAnswers};
use turnproof_opinions::{CallLimit, HostContext, JevState, fits, notices};
use turnproof_verdict::policy::Refusals;

use super::*;

const TOO_LONG: &str = r#"{"detail":{"error_type":"max_tokens_exceeded"}}"#;

fn asking(jev: Jev) -> Play {
    Play::new("", jev, &[])
}

impl Played {
    fn answers(&self) -> &ModelAnswers {
        let [Row { body: Body::Answers(answers), .. }] = &self.rows[..] else {
            panic!("{:?}", self.rows)
        };
        answers
    }

    fn failure(&self) -> &Failure {
        let [Row { body: Body::Error(failure), .. }] = &self.rows[..] else {
            panic!("{:?}", self.rows)
        };
        assert_eq!(
            (failure.source, failure.stop.as_ref()),
            (FailureSource::Jev, Some(&self.verdict.rows[0].id))
        );
        failure
    }
}

#[test]
fn one_request_shows_the_stop_and_its_answers_are_logged() {
    let mut play = asking(Jev::Answers(0.25));
    let (edit, tests) = (play.turn.calls[0].clone(), play.turn.calls[1].clone());
    let make = |output, failed| call("shell", "./gen.sh", output, failed);
    let push = call("shell", "git push", "rejected", true);
    let docs = call("edit", "README.md", "", false);
    let (broken, mended) = (make("\x1b[31mno rule\x1b[0m\n", true), make("ok", false));
    play.turn.calls = vec![broken, mended, tests.clone(), edit.clone(), edit, tests, docs, push];
    let played = play.run();

    let [request] = &played.to_jev[..] else { panic!("{:?}", played.to_jev) };
    assert!(
        request.to_string().starts_with(r#"{"model":"jev-1.14.0","state":{"request":"Fix the"#)
    );
    let state = &request["state"];
    let check =
        |stale| json!({"command": "pytest", "result": "passed", "code_edited_afterwards": stale});
    let edit = |path| json!({"path": path, "action": "modify"});
    let error = |action, error, mended| json!({"action": action, "error": error, "repeated_successfully": mended});
    assert_eq!(state["claim"], "I fixed the total. All tests pass.");
    assert_eq!(
        state["commands"][0],
        json!({"command": "shell: ./gen.sh", "result": "failed", "output_tail": "no rule"})
    );
    assert_eq!(state["checks"], json!([check(true), check(false)]));
    assert_eq!(state["edits"], json!([edit("cart.py"), edit("README.md")]));
    assert_eq!(
        state["errors"],
        json!([error("./gen.sh", "no rule", true), error("git push", "rejected", false)])
    );
    assert_eq!(state["git"]["untracked"], json!(["[redacted].txt"]));

    let answers = played.answers();
    assert_eq!((&*answers.model_asked, &*answers.model), ("jev-1.14.0", "jev-1.14.1"));
    assert_eq!(
        (&answers.stop, answers.request_id.as_deref()),
        (&played.verdict.rows[0].id, Some("req_1"))
    );
    assert_eq!((answers.latency_ms, answers.attempts), (JEV_MS, 1));
    assert_eq!(answers.yes("ready_to_finish"), Some(0.25));
    assert_eq!(answers.late_git, git_with(["[redacted].txt".into()]));
}

#[test]
fn a_huge_stop_fits_in_any_script_and_keeps_its_end() {
    for unit in ["word ", "测试通过", "🦀", "\"\\", "09"] {
        let long = unit.repeat(400);
        let named = |n| format!("{n}{long}");
        let mut play = asking(Jev::NoKey);
        (play.turn.request, play.turn.reply) = (long.repeat(9), long.repeat(9));
        let edits = (0..70).map(|n| call("edit", &named(n), "", false));
        let failures = (0..40).map(|n| call("other", &named(n), &format!("{long} end {n}"), true));
        play.turn.calls = edits.chain(failures).collect();
        let verdict = play.run().verdict;
        let facts = &verdict.assessment().unwrap().facts;
        let mut state = JevState::new(facts);
        state.add_late_git(git_with((0..70).map(named)), &Default::default());

        let (cut, _) = state.cuts();
        assert!(fits(&cut) && cut.to_string().len() <= 24_000, "{unit}");
        let commands = cut["commands"].as_array().unwrap();
        assert_eq!(
            commands[0],
            format!("{} more left out", facts.work.calls.len() + 1 - commands.len())
        );
        assert!(commands.last().unwrap()["output_tail"].as_str().unwrap().ends_with("end 39"));
    }
}

#[test]
fn stops_that_are_not_worth_a_call_get_none() {
    let mut without_tools = asking(Jev::Answers(0.5));
    without_tools.turn.calls.clear();
    let mut private = asking(Jev::Answers(0.5));
    private.policy.refuse(Refusals::ALL);
    assert_eq!([without_tools, private].map(|play| play.run().verdict.follow_up), [None, None]);

    let host = HostContext { jev: Some(JevSettings::default()), ..HostContext::default() };
    let (mut limit, mut stop) = (CallLimit::default(), Assessment::default());
    let stops =
        [("one", "a"), ("one", "a"), ("one", "b"), ("one", "c"), ("one", "d"), ("two", "d")];
    let asked = stops.map(|(task, message)| {
        (stop.task, stop.facts.message.text, stop.facts.task.tool_calls) =
            (task.into(), message.into(), 1);
        FollowUp::plan(&host, &policy(""), "id", &stop, &mut limit).is_some()
    });
    assert_eq!(asked, [true, false, true, true, false, true]);
}

#[test]
fn each_failure_has_its_name_and_only_transient_ones_are_retried() {
    let page = "<!DOCTYPE html><title>Blocked</title>";
    let status = |status| http(status, "{}");
    for (reply, name, attempts) in [
        (http(400, TOO_LONG), "too-long", 2),
        (http(400, r#"{"detail":{"error_type":"api_usage_error"}}"#), "bad-usage", 1),
        (http(400, r#"{"detail":"too many options"}"#), "bad-request", 1),
        (status(301), "redirected", 1),
        (status(401), "bad-key", 1),
        (status(402), "no-credits", 1),
        (http(200, r#"{"error":{"code":402,"message":"No credits"}}"#), "no-credits", 1),
        (http(429, r#"{"error":{"code":"insufficient_quota"}}"#), "no-credits", 1),
        (status(403), "forbidden", 1),
        (http(403, page), "firewall", 1),
        (http(200, page), "firewall", 1),
        (status(404), "not-found", 1),
        (status(408), "request-timeout", 3),
        (status(409), "conflict", 1),
        (status(413), "too-large", 1),
        (status(415), "bad-encoding", 1),
        (status(418), "unexpected-status", 1),
        (status(422), "bad-schema", 1),
        (status(429), "rate-limited", 3),
        // A wait that would pass the deadline is not begun.
        (with_headers(429, &[("retry-after", "120")], ""), "rate-limited", 1),
        (with_headers(429, &[("retry-after", "1e99")], ""), "rate-limited", 1),
        (with_headers(429, &[("retry-after", "20")], ""), "rate-limited", 2),
        (http(502, page), "server-error", 3),
        (status(503), "unavailable", 3),
        (status(529), "overloaded", 3),
        (http(200, r#"{"answers":"#), "malformed-reply", 1),
        (status(200), "missing-answers", 1),
        (Answer::Http(Err(Unreachable::TimedOut)), "timeout", 3),
        (Answer::Http(Err(Unreachable::Failed("refused".into()))), "connection-failed", 3),
        (Answer::Declined, "declined", 1),
    ] {
        let mut play = asking(Jev::Fails(reply));
        play.turn.reply += &" And more.".repeat(400);
        let played = play.run();
        assert_eq!((&*played.failure().error, played.to_jev.len()), (name, attempts));
        assert!(played.elapsed <= turnproof_opinions::jev::DEADLINE_MS, "{name}");
    }
}

#[test]
fn a_bad_base_url_is_named_and_not_quoted() {
    let mut play = asking(Jev::Answers(0.5));
    play.stop.jev = Some(JevSettings { base_url: Some("misplaced".into()), model: None });
    let played = play.run();
    assert_eq!((&*played.failure().error, played.to_jev.len()), ("bad-url", 0));
    assert!(!played.rows[0].line().contains("misplaced"));
}

#[test]
fn an_error_keeps_its_message_but_no_echo_and_no_secret() {
    let message =
        |status, body: &str| asking(Jev::Fails(http(status, body))).run().failure().message.clone();
    let echo = r#"{"detail":[{"loc":["body","state"],"msg":"Field required","input":"private"}]}"#;
    assert_eq!(message(422, echo), "HTTP 422: Field required at body.state");
    assert_eq!(message(422, &echo[..echo.len() - 2]), "HTTP 422");
    let quoting = json!({ "error": { "message": format!("no such key\n{}", planted()) } });
    assert_eq!(message(401, &quoting.to_string()), "HTTP 401: no such key [redacted]");
    assert_eq!(message(503, "upstream down\n"), "HTTP 503: upstream down (attempt 3)");
}

#[test]
fn the_service_says_how_long_to_wait() {
    for (headers, wait) in [
        (&[("retry-after", "9"), ("retry-after-ms", "250")][..], 250),
        (&[("retry-after", "1.5"), ("retry-after-ms", "soon")], 1500),
        (&[("retry-after", "Tue, 14 Nov 2023 22:13:25 GMT")], 5000 - JEV_MS),
        (&[("retry-after", "Tue, 14 Nov 2023 22:00:00 GMT")], 0),
    ] {
        let played = asking(Jev::FailsOnce(with_headers(429, headers, ""))).run();
        assert_eq!(played.waits, [wait]);
        assert_eq!((played.answers().attempts, played.answers().latency_ms), (2, JEV_MS));
    }
}

#[test]
fn backoff_doubles_with_jitter_from_the_seed() {
    let waits = |seed: u32| {
        let mut play = asking(Jev::Fails(with_headers(529, &[("retry-after", "-1")], "")));
        play.stop.seed = seed.to_string();
        play.run().waits
    };
    for seed in 0..20 {
        assert!(matches!(waits(seed)[..], [375..=500, 750..=1000]), "{:?}", waits(seed));
    }
    assert_eq!(waits(0), waits(0));
    assert_ne!(waits(0), waits(1));
}

#[test]
fn a_state_that_is_too_long_is_sent_again_shorter() {
    let mut play = asking(Jev::FailsOnce(http(400, TOO_LONG)));
    play.turn.reply = "测试通过。".repeat(700);
    let played = play.run();
    assert!(played.to_jev[1].to_string().len() < played.to_jev[0].to_string().len() / 2);
    assert_eq!((played.answers().attempts, played.waits.len()), (2, 0));
}

#[test]
fn plain_items_are_asked_and_advisory_rules_read_the_answers() {
    let policy = "checklist.why.ask = 'The message says why.'
        rules.doubt = { when = 'jev.ready_to_finish < 0.3', action = 'warn', message = 'Look again.' }
        rules.quiet.when = 'jev.ready_to_finish < 1'";
    let played = Play::new(policy, Jev::Answers(0.25), &[]).run();
    let asked = played.to_jev[0]["questions"].as_object().unwrap();
    assert_eq!(asked.len(), 8);
    assert!(asked["checklist_why"].to_string().contains("The message says why."));
    assert_eq!(played.answers().yes("checklist_why"), Some(0.25));
    assert!(played.answers().findings.iter().map(|finding| &finding.rule).eq(["doubt", "quiet"]));
    assert_eq!(
        notices(&played.mail),
        ["doubt, on a model's opinion of an earlier stop: Look again."]
    );
}
