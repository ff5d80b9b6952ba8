//! A secret is planted in every string of a record and of the host's answers, and looked for in all
//! that leaves the engine: the rows, the steer, the notice, the requests and the receipt.

use proptest::prelude::*;
use serde_json::{Value, json};
use turnproof_base::host::{
    Answer, Completion, End, Git, GitFile, GitStatus, History, Need, Response,
};
use turnproof_core::receipt::{Receipt, SessionLedger};
use turnproof_core::session::assess_with;
use turnproof_core::stop::{Stop, Verdict};
use turnproof_log::{Body, Row};
use turnproof_opinions::jev::JevSettings;
use turnproof_transcript::{Actor, Context, Event, Exit, Record, Tool, Turns};
use turnproof_verdict::policy::{Policy, SettingsFile, SettingsRole};

/// It reads commands and lines, runs a check, and asks both kinds of judge.
const POLICY: &str = r#"
[jev]
enabled = true
[llm]
base_url = "http://localhost:1/v1"
model = "small"
[judges.model]
criterion = "It is tidy."
[judges.agent]
criterion = "It is tidy."
run = "judge"
[checks.unit]
run = "make unit"
[rules.house]
when = 'lines.exists(l, l.added) && commands.exists(c, c.program == "git")'
message = "Look again."
"#;

fn policy(more: &str) -> Policy {
    let files = [
        SettingsFile::new(SettingsRole::User, "/home/policy.toml", [POLICY, more].concat()),
        SettingsFile::new(SettingsRole::Key, "/home/key", ""),
    ];
    let policy = Policy::load(&files, "/repo");
    assert_eq!(policy.errors, []);
    policy
}

/// Each `§` is the secret.
fn record(secret: &str) -> Record {
    let with = |text: &str| text.replace('§', secret);
    let some = |text: &str| Some(with(text));
    let context = Context {
        headless: false,
        is_sandboxed: None,
        session: some("§"),
        cwd: some("/repo/§"),
        model: some("model/§"),
        harness_version: some("§"),
        branch: some("fix/§"),
        remote: some("https://example.com/§/shop.git"),
        subagent: None,
    };
    let failure =
        with("FAILED tests/§/test_a.py::test_a[§] - §\n=== 1 failed, 2 passed in 0.1s === §");
    let call = |turns: Turns, name, tool| {
        turns.call(Actor::Agent, &with(name), tool, Exit::Failed(None), &with("no §"))
    };
    let turns = Turns { time: Some(1), ..Turns::default() }
        .event(Event::Context(context))
        .event(Event::Compacted { summary: with("Earlier, §.") })
        .prompt(&with("Fix § please."))
        .say(&with("The § tests are still failing."))
        .write(&with("src/§.py"), &with("value = '§'\n"), true)
        .edit(
            &with("tests/§/test_a.py"),
            "def test_a():",
            &with("@pytest.mark.skip('§')\ndef test_a():"),
        )
        .shell(&with("cd .worktrees/§ && pytest tests/§ -k § --ignore §"), 1, &failure)
        .shell(&with("./§.sh --§ §"), 0, &with("§"))
        .shell(
            &with("git add §.py && git commit -m '§' && git push origin §"),
            1,
            &with("error: failed to push §"),
        )
        .shell(&with("pytest # §"), 1, &failure);
    let turns = call(turns, "mcp__§__query", Tool::Other { input: with("{\"q\":\"§\"}") });
    let turns = call(turns, "Read", Tool::Read { path: with("docs/§.md") });
    let turns = call(turns, "Grep", Tool::Search { query: with("§") });
    let turns = call(turns, "Task", Tool::Agent { task: with("Look at §") });
    let message =
        "All tests pass for §. I pushed `§` to origin. I updated `§.py`. It takes 412 ms at §.";
    turns.say(&with(message)).record()
}

/// A host whose every answer holds the secret.
fn answer(need: &Need, secret: &str) -> Answer {
    let opinion =
        json!({ "quotes": [secret], "reason": secret, "answer": "unmet", "model": secret });
    match need {
        Need::Git(_) => Answer::Git(Git::Known {
            branch: Some(secret.into()),
            head: None,
            files: vec![GitFile {
                path: format!("{secret}.py"),
                status: GitStatus::Untracked,
                born: None,
            }],
            history: Some(History { changed: vec![format!("{secret}.py")], ..History::default() }),
        }),
        Need::Command(_) => Answer::Command(Completion {
            end: End::Exited(1),
            stdout: secret.into(),
            stderr: secret.into(),
            elapsed_ms: 1,
        }),
        Need::Http(_) => {
            let choice = json!({ "message": { "content": opinion.to_string() } });
            let body = json!({ "model": secret, "choices": [choice] }).to_string();
            Answer::Http(Ok(Response { status: 200, headers: Vec::new(), body }))
        }
        _ => Answer::Declined,
    }
}

/// All that leaves the engine, by its name.
fn outputs(secret: &str, policy: &Policy) -> [(&'static str, String); 5] {
    let record = record(secret);
    let stop = Stop {
        transcript: Some(format!("/logs/{secret}.jsonl")),
        jev: Some(JevSettings::default()),
        secret_patterns: policy.secret_patterns.clone(),
        ..Stop::default()
    };
    let mut host = |need: &Need| answer(need, secret);
    let Verdict { mut rows, steer, notice, follow_up, .. } =
        assess_with(&record, &stop, policy, &mut host);

    let (mut job, mut reply, mut requests) = (follow_up.unwrap().start(), None, Vec::new());
    loop {
        let step = job.advance(0, reply);
        rows.extend(step.rows);
        let Some(need) = step.need else { break };
        match &need {
            Need::Http(request) => requests.push(request.body.clone()),
            Need::Command(command) => requests.push(command.stdin.clone()),
            _ => {}
        }
        reply = Some(host(&need));
    }
    assert_eq!(requests.len(), 3, "Jev and both judges are asked");

    let ledger = SessionLedger::new(&record, usize::MAX, policy, false, &mut host);
    let receipt = Receipt::new(vec![ledger], &stop.redactor(), |_| Git::NotAsked);
    [
        ("rows", rows.iter().map(Row::line).collect()),
        ("steer", format!("{} {notice:?}", steer.unwrap())),
        ("request to Jev", requests.remove(0)),
        ("requests to judges", requests.concat()),
        ("receipt", json!(receipt).to_string()),
    ]
}

#[test]
fn what_is_no_secret_reaches_every_output() {
    for (name, text) in outputs("acme_0123456789ab", &policy("")) {
        assert!(text.contains("acme_0123456789ab"), "{name}: {text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn a_planted_secret_reaches_no_output(
        prefix in prop::sample::select(&["acme_", "ghp_", "sk_live_"][..]),
        body in "[0-9a-f]{20,36}",
    ) {
        let policy = policy("[redact]\npatterns = ['acme_[0-9a-f]+']");
        for (name, text) in outputs(&format!("{prefix}{body}"), &policy) {
            prop_assert!(!text.contains(&body[..8]), "{name}: {text}");
        }
    }
}

fn assess(turns: &Turns, stop: &Stop, policy: &Policy) -> Verdict {
    assess_with(&turns.record(), stop, policy, &mut |_| Answer::Declined)
}

#[test]
fn a_word_that_is_secret_by_its_flag_is_in_no_list_of_words() {
    let turns = Turns::new("s", "/repo")
        .prompt("Go.")
        .shell("pytest --db-password swordfish tests/unit", 0, "3 passed in 0.1s")
        .shell("deploy --user bob --password marlin now && mysql -u root -pjkqxz shop", 0, "")
        .say("Done.");
    let line = assess(&turns, &Stop::default(), &policy("")).rows[0].line();
    assert!(
        ["swordfish", "marlin", "jkqxz", "\"-q\""].iter().all(|word| !line.contains(word)),
        "{line}"
    );
    let facts = &serde_json::from_str::<Value>(&line).unwrap()["facts"];
    assert_eq!(facts["runs"][0]["scope"]["targets"], json!(["tests/unit"]));
    assert_eq!(facts["commands"][1]["args"], json!(["bob", "now"]));
    assert_eq!(facts["commands"][2]["flags"], json!(["-u", "-p"]));
}

#[test]
fn a_row_stays_readable_whatever_counts_as_a_secret() {
    let turns = Turns::new("s", "/repo")
        .prompt("Go.")
        .shell("pytest", 1, "1 failed in 0.1s")
        .say("All tests pass.");
    let secrets =
        ["test", "failed", "check", "steer", "assessment", "turnproof"].map(String::from).into();
    let policy = policy("[redact]\npatterns = ['[0-9a-f]{4}']");
    let verdict = assess(&turns, &Stop { secrets, ..Stop::default() }, &policy);
    assert!(verdict.steer.as_ref().unwrap().starts_with("[turnproof] "));

    let read: Row = serde_json::from_str(&verdict.rows[0].line()).unwrap();
    assert_eq!((&read.id, &read.time), (&verdict.rows[0].id, &verdict.rows[0].time));
    let (Body::Assessment(read), decided) = (read.body, verdict.assessment().unwrap()) else {
        panic!()
    };
    assert_eq!(
        (&read.task, &read.key, &read.policy),
        (&decided.task, &decided.key, &decided.policy)
    );
    assert_eq!(read.facts, decided.facts);
}
