//! Second opinions from a policy to the log, against a scripted host on a simulated clock.

mod calls;
mod harmless;
mod jev;
mod judges;
mod policies;
mod status;

use std::collections::VecDeque;

use serde_json::{Value, json};
use turnproof_base::host::*;
use turnproof_core::session::assess_with;
use turnproof_core::stop::{Stop, Verdict};
use turnproof_log::{Body, Failure, JudgeResult, Row, StatusLabel};
use turnproof_opinions::FollowUp;
use turnproof_opinions::eval::{Conversation, ToolCall};
use turnproof_opinions::jev::JevSettings;
use turnproof_verdict::policy::{Policy, SettingsFile, SettingsRole};

const LLM: &str = r#"
[llm]
base_url = "http://localhost:1/v1"
model = "small"
key_variable = "JUDGE_KEY"
input_price = 2.0
output_price = 10.0
"#;
const JUDGE_KEY: &str = "ordinary-words-for-the-judge";
const JEV_KEY: &str = "ordinary-words-for-jev";
/// Tue, 14 Nov 2023 22:13:20 GMT.
const START: i64 = 1_700_000_000_000;
const JEV_MS: u32 = 300;
const JUDGE_MS: u32 = 2000;

fn policy(text: &str) -> Policy {
    let files = [
        SettingsFile::new(SettingsRole::User, "/home/policy.toml", text),
        SettingsFile::new(SettingsRole::Key, "/home/key", ""),
    ];
    let policy = Policy::load(&files, "/repo");
    assert_eq!(policy.errors, []);
    policy
}

fn http(status: u16, body: impl ToString) -> Answer {
    with_headers(status, &[], body)
}

fn with_headers(status: u16, headers: &[(&str, &str)], body: impl ToString) -> Answer {
    let headers = headers.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    Answer::Http(Ok(Response { status, headers, body: body.to_string() }))
}

fn planted() -> String {
    ["ghp", "_", &"a1B2".repeat(9)].concat()
}

fn call(tool: &str, input: &str, output: &str, failed: bool) -> ToolCall {
    ToolCall { tool: tool.into(), input: input.into(), output: output.into(), failed }
}

/// A chat completion with this content.
fn chat(content: impl ToString) -> Answer {
    let choice = json!({ "message": { "content": content.to_string() }, "finish_reason": "stop" });
    let usage = json!({ "prompt_tokens": 1000, "completion_tokens": 100 });
    http(200, json!({ "model": "small-2026-01-01", "choices": [choice], "usage": usage }))
}

fn exits(code: i32, stdout: impl ToString, stderr: &str) -> Answer {
    let (end, stdout, stderr) = (End::Exited(code), stdout.to_string(), stderr.to_owned());
    Answer::Command(Completion { end, stdout, stderr, elapsed_ms: 0 })
}

fn answer(word: impl Into<Value>) -> Value {
    json!({ "quotes": ["4 passed"], "reason": "It shows.", "answer": word.into() })
}

fn says(status: &str) -> Answer {
    chat(json!({ "quotes": [], "reason": "The tax is missing.", "status": status }))
}

/// Jev's answer to whatever `request` asks. Its `confidence` is always high.
fn jev_reply(request: &Value, complete: f64) -> Answer {
    let questions = request["questions"].as_object().unwrap().iter();
    let answers = questions.map(|(name, question)| {
        let choice = json!({
            "type": "choice",
            "choice": if complete > 0.5 { "complete" } else { "incomplete" },
            "confidence": 0.99,
            "probabilities":
                { "complete": complete, "incomplete": 1.0 - complete, "waiting": 0, "stuck": 0 },
        });
        let noul = json!({ "type": "noul", "noul": complete });
        (name.clone(), if question["type"] == "choice" { choice } else { noul })
    });
    let (usage, answers) = (json!({ "cost": 0.001 }), answers.collect::<Value>());
    let body = json!({ "model": "jev-1.14.1", "usage": usage, "answers": answers });
    with_headers(200, &[("x-typesafe-request-id", "req_1")], body)
}

enum Jev {
    NoKey,
    /// With this probability of `complete`.
    Answers(f64),
    Fails(Answer),
    /// And then answers.
    FailsOnce(Answer),
}

/// One stop, and the replies that are waiting for it.
struct Play {
    policy: Policy,
    turn: Conversation,
    stop: Stop,
    jev: Jev,
    /// For the judges, in order. The last one is given for ever.
    replies: VecDeque<Answer>,
    /// The exit code of any check.
    check: i32,
}

#[derive(Default)]
struct Played {
    verdict: Verdict,
    to_jev: Vec<Value>,
    to_judges: Vec<Need>,
    rows: Vec<Row>,
    mail: Vec<String>,
    waits: Vec<u32>,
    elapsed: u32,
}

impl Play {
    fn new(text: &str, jev: Jev, replies: &[Answer]) -> Self {
        let tests = call("shell", "pytest", "....\n4 passed in 0.02s", false);
        let turn = Conversation {
            request: "Fix the cart total.".into(),
            calls: vec![call("edit", "cart.py", "", false), tests],
            reply: "I fixed the total. All tests pass.".into(),
            ..Conversation::default()
        };
        let stop = Stop {
            seed: "seed".into(),
            cwd: Some("/repo".into()),
            jev: (!matches!(jev, Jev::NoKey)).then(JevSettings::default),
            ..Stop::default()
        };
        Self { policy: policy(text), turn, stop, jev, replies: replies.to_vec().into(), check: 0 }
    }

    fn run(mut self) -> Played {
        let mut record = self.turn.record();
        record.context.model = Some("big".into());
        let verdict = assess_with(&record, &self.stop, &self.policy, &mut |need| match need {
            Need::Secret(key) => secret(key),
            Need::Command(_) => exits(self.check, "", ""),
            _ => Answer::Declined,
        });
        let mut played = Played { verdict: verdict.clone(), ..Played::default() };
        let Some(work) = verdict.follow_up else { return played };
        let (limit, mut answer) = (work.time_limit_ms(), None);
        // A host may hand the work to another process.
        let mut work = serde_json::from_value::<FollowUp>(json!(work)).unwrap().start();
        loop {
            let step = work.advance(START + i64::from(played.elapsed), answer);
            // What a test looks at is what a reader of the log gets.
            let logged = step.rows.iter().map(|row| serde_json::from_str::<Row>(&row.line()));
            played.rows.extend(logged.map(Result::unwrap));
            played.mail.extend(step.mail);
            let Some(need) = step.need else { break };
            answer = Some(self.serve(need, &mut played));
        }
        assert_eq!(work.advance(START, None), Default::default());
        assert!(played.elapsed < limit);
        let ids = played.rows.iter().chain(&played.verdict.rows).map(|row| &row.id);
        let distinct = ids.clone().collect::<std::collections::BTreeSet<_>>();
        assert_eq!(distinct.len(), ids.count());
        played
    }

    fn serve(&mut self, need: Need, played: &mut Played) -> Answer {
        let (answer, ms) = match (&need, &self.jev) {
            (Need::Git(query), _) => {
                assert_eq!((&*query.dir, &query.paths), ("/repo", &None));
                return Answer::Git(git_with([format!("{}.txt", planted())]));
            }
            (Need::Secret(key), _) => return secret(key),
            (Need::Wait { ms }, _) => {
                played.waits.push(*ms);
                (Answer::Waited, *ms)
            }
            (Need::Http(request), jev) if request.credential == Credential::Jev => {
                let body = serde_json::from_str(&request.body).unwrap();
                let answer = match jev {
                    Jev::NoKey => panic!("Jev was asked without a key"),
                    Jev::Answers(complete) => jev_reply(&body, *complete),
                    Jev::FailsOnce(_) if !played.to_jev.is_empty() => jev_reply(&body, 0.5),
                    Jev::Fails(answer) | Jev::FailsOnce(answer) => answer.clone(),
                };
                played.to_jev.push(body);
                (answer, JEV_MS)
            }
            _ => {
                played.to_judges.push(need.clone());
                let last = self.replies.len() == 1;
                let reply =
                    if last { self.replies.front().cloned() } else { self.replies.pop_front() };
                (reply.expect("a judge was asked"), JUDGE_MS)
            }
        };
        played.elapsed += match (&need, &answer) {
            (Need::Http(request), Answer::Http(Err(Unreachable::TimedOut))) => request.timeout_ms,
            _ => ms,
        };
        answer
    }
}

fn git_with(untracked: impl IntoIterator<Item = String>) -> Git {
    let file = |path| GitFile { path, status: GitStatus::Untracked, born: None };
    let files = untracked.into_iter().map(file).collect();
    Git::Known { branch: Some("main".into()), head: None, files, history: None }
}

fn secret(key: &Credential) -> Answer {
    let key = if *key == Credential::Jev { JEV_KEY } else { JUDGE_KEY };
    Answer::Bytes(Ok(key.into()))
}

impl Played {
    fn find<'a, T>(&'a self, pick: fn(&'a Body) -> Option<&'a T>) -> Vec<&'a T> {
        self.rows.iter().filter_map(|row| pick(&row.body)).collect()
    }

    fn status(&self) -> &StatusLabel {
        self.find(|body| if let Body::Status(row) = body { Some(&**row) } else { None })[0]
    }

    fn judgements(&self) -> Vec<&JudgeResult> {
        self.find(|body| if let Body::JudgeResult(row) = body { Some(&**row) } else { None })
    }

    fn errors(&self) -> Vec<&Failure> {
        self.find(|body| if let Body::Error(row) = body { Some(row) } else { None })
    }

    /// The body of the `n`th request to a judge.
    fn request(&self, n: usize) -> Value {
        let Need::Http(request) = &self.to_judges[n] else { panic!("{:?}", self.to_judges) };
        serde_json::from_str(&request.body).unwrap()
    }
}
