//! Follow-ups against a scripted host, on a simulated clock.

use serde_json::{Value, json};
use turnproof_base::host::{Answer, Git, GitFile, GitStatus, Need, Request, Response, Unreachable};
use turnproof_log::{Assessment, Failure, ModelAnswers};
use turnproof_verdict::Facts;
use turnproof_verdict::policy::Policy;

use super::*;
use crate::deferred::{DeferredMessage, notices};
use crate::jev::{self, Questions};
use turnproof_log::{Body, Row, Source};

/// Tue, 14 Nov 2023 22:13:20 GMT.
const START: i64 = 1_700_000_000_000;
const LATENCY: u32 = 300;

fn stop(seed: &str) -> HostContext {
    let (cwd, jev) = (Some("/repo".into()), Some(JevSettings::default()));
    HostContext { seed: seed.into(), cwd, jev, ..HostContext::default() }
}

fn assessment(task: &str, message: &str) -> Assessment {
    let facts = Facts { message: message.into(), tool_calls: 1, ..Facts::default() };
    Assessment { task: task.into(), facts, ..Assessment::default() }
}

fn plan(stop: &HostContext, assessment: &Assessment, calls: &mut CallLimit) -> Option<FollowUp> {
    FollowUp::plan(stop, &user_policy(""), "the-stop", assessment, calls)
}

fn http(status: u16, headers: &[(&str, &str)], body: &str) -> Answer {
    let headers = headers.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    Answer::Http(Ok(Response { status, headers, body: body.into() }))
}

fn answered() -> Answer {
    let names = Questions::standard().0.into_iter().map(|question| question.name);
    let answers: Value =
        names.map(|name| (name, json!({ "type": "noul", "noul": 0.25 }))).collect();
    let usage = json!({ "input_tokens": 480, "output_tokens": 80 });
    let body = json!({ "model": "jev-1.14.1", "usage": usage, "answers": answers });
    http(200, &[("x-typesafe-request-id", "req_1")], &body.to_string())
}

fn planted() -> String {
    ["ghp", "_", &"a1B2".repeat(9)].concat()
}

#[derive(Default)]
struct Played {
    requests: Vec<Request>,
    waits: Vec<u32>,
    elapsed: u32,
    rows: Vec<Row>,
}

impl Played {
    /// Gives the replies in order, and then the last one for ever.
    fn with(stop: &HostContext, message: &str, replies: &[Answer]) -> Self {
        let work = plan(stop, &assessment("task", message), &mut CallLimit::default()).unwrap();
        let (mut played, mut answer) = (Self::default(), None);
        // A host may hand the work to another process.
        let mut work = serde_json::from_value::<FollowUp>(json!(work)).unwrap().start();
        loop {
            let step = work.advance(START + i64::from(played.elapsed), answer);
            played.rows.extend(step.rows);
            let Some(need) = step.need else { break };
            answer = Some(played.serve(need, replies));
        }
        assert_eq!(work.advance(START, None), crate::Advance::default());
        assert_eq!(played.rows.len(), 1);
        played
    }

    fn against(replies: &[Answer]) -> Self {
        Self::with(&stop("seed"), "Done.", replies)
    }

    fn serve(&mut self, need: Need, replies: &[Answer]) -> Answer {
        match need {
            Need::Git(query) => {
                assert_eq!((query.dir.as_str(), query.paths), ("/repo", None));
                let path = format!("{}.txt", planted());
                let files = vec![GitFile { path, status: GitStatus::Untracked, born: None }];
                Answer::Git(Git::Known {
                    branch: Some("main".into()),
                    head: None,
                    files,
                    history: None,
                })
            }
            Need::Wait { ms } => {
                self.waits.push(ms);
                self.elapsed += ms;
                Answer::Waited
            }
            Need::Http(request) => {
                let reply = replies[self.requests.len().min(replies.len() - 1)].clone();
                let hangs = reply == Answer::Http(Err(Unreachable::TimedOut));
                self.elapsed += if hangs { request.timeout_ms } else { LATENCY };
                self.requests.push(request);
                reply
            }
            other => panic!("a follow-up asked for {other:?}"),
        }
    }

    fn answers(&self) -> &ModelAnswers {
        let Body::Answers(answers) = &self.rows[0].body else { panic!("{:?}", self.rows) };
        answers
    }

    fn failure(&self) -> &Failure {
        let Body::Error(failure) = &self.rows[0].body else { panic!("{:?}", self.rows) };
        assert_eq!((failure.source, failure.stop.as_deref()), (Source::Jev, Some("the-stop")));
        failure
    }
}

#[test]
fn one_request_asks_seven_questions_and_its_answers_are_logged() {
    let played = Played::against(&[answered()]);
    let [request] = &played.requests[..] else { panic!("{:?}", played.requests) };
    let body: Value = serde_json::from_str(&request.body).unwrap();
    assert!(request.body.starts_with(r#"{"model":"jev-1.14.0","state":{"request":"#));
    assert_eq!(body["questions"].as_object().unwrap().len(), 7);
    assert_eq!(body["state"]["git"]["untracked"], json!(["[redacted].txt"]));

    let answers = played.answers();
    assert_eq!((&*answers.model_asked, &*answers.model), ("jev-1.14.0", "jev-1.14.1"));
    assert_eq!((&*answers.stop, answers.request_id.as_deref()), ("the-stop", Some("req_1")));
    assert_eq!((answers.latency_ms, answers.attempts), (LATENCY, 1));
    assert_eq!(answers.yes("ready_to_finish"), Some(0.25));

    let row = &played.rows[0];
    assert!(
        row.line().contains(r#""late_git":{"state":"known""#) && !row.line().contains(&planted())
    );
    assert_eq!(serde_json::from_str::<Row>(&row.line()).unwrap().id, row.id);
    assert!((0..100).all(|n| Row::id("seed", n) != row.id));
}

#[test]
fn stops_that_are_not_worth_a_call_get_none() {
    let mut calls = CallLimit::default();
    let keyless = HostContext { jev: None, ..stop("seed") };
    assert_eq!(plan(&keyless, &assessment("one", "a"), &mut calls), None);
    assert_eq!(plan(&stop("seed"), &Assessment::default(), &mut calls), None);
    let mut private = user_policy("");
    private.refuse(turnproof_verdict::policy::Refusals::ALL);
    let opted_out =
        FollowUp::plan(&stop("seed"), &private, "id", &assessment("one", "a"), &mut calls);
    assert_eq!(opted_out, None);

    let stops =
        [("one", "a"), ("one", "a"), ("one", "b"), ("one", "c"), ("one", "d"), ("two", "d")];
    let asked = stops.map(|(task, message)| {
        plan(&stop("seed"), &assessment(task, message), &mut calls).is_some()
    });
    assert_eq!(asked, [true, false, true, true, false, true]);
}

#[test]
fn an_error_is_read_from_the_body_whatever_the_status() {
    for (status, error) in [
        (200, json!({"code": 402, "message": "No credits"})),
        (429, json!({"code": "insufficient_quota", "message": "Over quota"})),
    ] {
        let reply = http(status, &[], &json!({"error": error}).to_string());
        let played = Played::with(&stop("seed"), "Done.", &[reply]);
        assert_eq!(
            (played.requests.len(), &json!(played.rows[0])["error"]),
            (1, &json!("no-credits"))
        );
    }
}

#[test]
fn each_failure_has_its_name_and_only_transient_ones_are_retried() {
    let page = "<!DOCTYPE html><title>Blocked</title>";
    let status = |status| http(status, &[], "{}");
    for (reply, name, attempts) in [
        (http(400, &[], r#"{"detail":{"error_type":"max_tokens_exceeded"}}"#), "too-long", 1),
        (http(400, &[], r#"{"detail":{"error_type":"api_usage_error"}}"#), "bad-usage", 1),
        (http(400, &[], r#"{"detail":"too many options"}"#), "bad-request", 1),
        (status(301), "redirected", 1),
        (status(401), "bad-key", 1),
        (status(402), "no-credits", 1),
        (status(403), "forbidden", 1),
        (http(403, &[], page), "firewall", 1),
        (http(200, &[], page), "firewall", 1),
        (status(404), "not-found", 1),
        (status(408), "request-timeout", 3),
        (status(409), "conflict", 1),
        (status(413), "too-large", 1),
        (status(415), "bad-encoding", 1),
        (status(418), "unexpected-status", 1),
        (status(422), "bad-schema", 1),
        (status(429), "rate-limited", 3),
        (http(502, &[], page), "server-error", 3),
        (status(503), "unavailable", 3),
        (status(529), "overloaded", 3),
        (http(200, &[], r#"{"answers":"#), "malformed-reply", 1),
        (status(200), "missing-answers", 1),
        (Answer::Http(Err(Unreachable::TimedOut)), "timeout", 3),
        (Answer::Http(Err(Unreachable::Failed("refused".into()))), "connection-failed", 3),
        (Answer::Declined, "declined", 1),
    ] {
        let played = Played::against(&[reply]);
        assert_eq!((played.failure().error.as_str(), played.requests.len()), (name, attempts));
        assert!(played.elapsed <= jev::DEADLINE_MS, "{name}");
    }
}

#[test]
fn a_bad_base_url_is_named_and_not_quoted() {
    let jev = Some(JevSettings { base_url: Some("misplaced".into()), model: None });
    let played = Played::with(&HostContext { jev, ..stop("seed") }, "Done.", &[answered()]);
    assert_eq!((played.failure().error.as_str(), played.requests.len()), ("bad-url", 0));
    assert!(!played.rows[0].line().contains("misplaced"));
}

#[test]
fn an_error_keeps_its_message_but_no_echo_and_no_secret() {
    let message =
        |status, body: &str| Played::against(&[http(status, &[], body)]).failure().message.clone();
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
        (&[("retry-after", "Tue, 14 Nov 2023 22:13:25 GMT")], 5000 - LATENCY),
        (&[("retry-after", "Tue, 14 Nov 2023 22:00:00 GMT")], 0),
    ] {
        let played = Played::against(&[http(429, headers, ""), answered()]);
        assert_eq!(played.waits, [wait]);
        assert_eq!((played.answers().attempts, played.answers().latency_ms), (2, LATENCY));
    }
}

#[test]
fn a_wait_past_the_deadline_is_not_begun() {
    for (seconds, waits) in [("120", 0), ("1e99", 0), ("20", 1)] {
        let played = Played::against(&[http(429, &[("retry-after", seconds)], "")]);
        assert_eq!((played.failure().error.as_str(), played.waits.len()), ("rate-limited", waits));
    }
}

#[test]
fn backoff_doubles_with_jitter_from_the_seed() {
    let busy = [http(529, &[("retry-after", "-1")], "")];
    let waits = |seed: u32| Played::with(&stop(&seed.to_string()), "Done.", &busy).waits;
    for seed in 0..20 {
        assert!(matches!(waits(seed)[..], [375..=500, 750..=1000]), "{:?}", waits(seed));
    }
    assert_eq!(waits(0), waits(0));
    assert_ne!(waits(0), waits(1));
}

#[test]
fn a_state_that_is_too_long_is_shrunk_once() {
    let too_long = http(400, &[], r#"{"detail":{"error_type":"max_tokens_exceeded"}}"#);
    let message = "测试通过。".repeat(700);
    let played = Played::with(&stop("seed"), &message, &[too_long.clone(), answered()]);
    assert!(played.requests[1].body.len() < played.requests[0].body.len() / 2);
    assert_eq!((played.answers().attempts, played.waits.len()), (2, 0));

    let played = Played::with(&stop("seed"), &message, &[too_long]);
    assert_eq!((played.failure().error.as_str(), played.requests.len()), ("too-long", 2));
}

#[test]
fn mail_survives_a_line_and_junk_is_skipped() {
    let line = DeferredMessage::Notice { text: "two\nlines".into() }.line();
    assert_eq!(line, r#"{"kind":"notice","text":"two\nlines"}"#);
    assert_eq!(notices(&[r#"{"kind":"new"}"#.into(), line[..9].into(), line]), ["two\nlines"]);
}

fn user_policy(text: &str) -> Policy {
    let (role, path) = (turnproof_verdict::policy::Role::User, "policy.toml".to_owned());
    let file = turnproof_verdict::policy::SettingsFile { role, path, content: Ok(text.into()) };
    let mut policy = Policy::alone(&file).unwrap();
    policy.presume_yes();
    policy
}

#[test]
fn plain_items_are_asked_and_advisory_rules_read_the_answers() {
    let policy = user_policy(
        "[checklist.why]\nask = 'The message says why.'\n\
         [rules.doubt]\nwhen = 'jev.ready_to_finish < 0.3'\naction = 'warn'\nmessage = 'Look again.'\n\
         [rules.quiet]\nwhen = 'jev.ready_to_finish < 1'",
    );
    let stop = HostContext { cwd: None, ..stop("seed") };
    let work = FollowUp::plan(
        &stop,
        &policy,
        "the-stop",
        &assessment("task", "Done."),
        &mut CallLimit::default(),
    );
    let mut work = serde_json::from_value::<FollowUp>(json!(work.unwrap())).unwrap().start();
    let Some(Need::Http(request)) = work.advance(START, None).need else { panic!("no request") };
    let body: Value = serde_json::from_str(&request.body).unwrap();
    let asked = body["questions"].as_object().unwrap();
    assert_eq!(asked.len(), 8);
    assert!(asked["checklist_why"].to_string().contains("The message says why."));

    let answers: Value =
        asked.keys().map(|name| (name, json!({ "type": "noul", "noul": 0.25 }))).collect();
    let step = work.advance(
        START,
        Some(http(200, &[], &json!({ "model": "m", "answers": answers }).to_string())),
    );
    let Body::Answers(row) = &step.rows[0].body else { panic!("{step:?}") };
    assert_eq!(row.yes("checklist_why"), Some(0.25));
    assert!(row.findings.iter().map(|finding| &finding.rule).eq(["doubt", "quiet"]));
    assert_eq!(
        notices(&step.mail),
        ["doubt, on a model's opinion of an earlier stop: Look again."]
    );
}
