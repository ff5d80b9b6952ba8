//! A host may leave rows out. Whichever it leaves out, the verdict is the same or is not given.

use std::fs;

use serde_json::{Value, json};
use turnproof_base::host::{Answer, Need};
use turnproof_core::LOOK_BACK;
use turnproof_core::session::{Session, assess_with};
use turnproof_core::stop::{Stop, Verdict};
use turnproof_transcript::Record;
use turnproof_verdict::policy::Policy;

fn judge(record: &Record, state: &str, message: Option<&str>) -> Verdict {
    let stop =
        Stop { state: state.to_owned(), message: message.map(str::to_owned), ..Stop::default() };
    assess_with(record, &stop, &Policy::default(), &mut |_| Answer::Declined)
}

/// Tries every start at every stop, and counts the verdicts that were given without some rows.
fn verdicts_from_ends(fixture: &str, message: Option<&str>) -> usize {
    let path = format!("{}/fixtures/transcripts/{fixture}", env!("CARGO_MANIFEST_DIR"));
    let text = fs::read(path).unwrap();
    let lines: Vec<&[u8]> = text.split_inclusive(|&byte| byte == b'\n').collect();
    let (mut state, mut given) = (String::new(), 0);
    for end in 1..=lines.len() {
        let whole = Record::read(None, &lines[..end].concat()).unwrap();
        if whole.final_message().is_none_or(|(item, _)| item.line != end as u64) {
            continue;
        }
        let expected = judge(&whole, &state, message);
        for start in 0..end {
            let mut session = Session::new(None);
            for line in &lines[..start] {
                if !session.can_seek() {
                    session.feed(line).unwrap();
                }
            }
            if !session.can_seek() {
                continue;
            }
            session.seek(lines[..start].concat().len() as u64, start as u64);
            session.feed(&lines[start..end].concat()).unwrap();
            let verdict = judge(session.record().unwrap(), &state, message);
            if !verdict.wants_history {
                assert_eq!(verdict, expected, "{fixture}, lines {} to {end}", start + 1);
                given += 1;
            }
        }
        state = expected.state;
    }
    given
}

#[test]
fn the_end_of_a_claude_code_transcript_gives_the_verdict_of_the_whole() {
    assert!(verdicts_from_ends("claude-code/interactive.jsonl", None) > 0);
}

#[test]
fn the_end_of_a_codex_rollout_gives_the_verdict_of_the_whole() {
    // A claim turns on all the calls of so short a session, and a question on its last task alone.
    assert_eq!(verdicts_from_ends("codex/rollout-interactive.jsonl", Some("All tests pass.")), 0);
    assert!(verdicts_from_ends("codex/rollout-interactive.jsonl", Some("Which file?")) > 0);
}

/// Rows of a Claude Code log: a prompt at `second`, then a call, and then `closing` as its words.
fn task(second: u8, is_subagents: bool, tool: &str, result: Value, closing: &str) -> String {
    let id = format!("toolu_{second}");
    let input = json!({"command": "pytest", "prompt": "Run the tests."});
    let contents = [
        ("user", json!("Run the tests.")),
        ("assistant", json!([{"type": "tool_use", "id": id, "name": tool, "input": input}])),
        ("user", json!([{"type": "tool_result", "tool_use_id": id, "content": ""}])),
        ("assistant", json!(closing)),
    ];
    let row = |(role, content): (&str, Value)| {
        let row = json!({
            "type": role, "message": {"content": content}, "toolUseResult": result, "cwd": "/p",
            "timestamp": format!("2026-01-01T00:{:02}:{:02}Z", second / 60, second % 60), "isSidechain": is_subagents,
        });
        format!("{row}\n")
    };
    contents.map(row).concat()
}

#[test]
fn only_a_subagent_that_may_be_a_fork_needs_every_row() {
    let tests = |second, is_subagents, summary: &str| {
        task(second, is_subagents, "Bash", json!({"stdout": summary}), "Done.")
    };
    let (green, red) = ("4 passed in 0.1s", "1 failed, 3 passed in 0.1s");
    let (head, left_out) = (tests(1, false, green), tests(2, false, red));
    let filler: String = (3..=4 + LOOK_BACK as u8)
        .map(|second| task(second, false, "Glob", json!({}), "Seen."))
        .collect();
    let end = filler + &task(200, false, "Agent", json!({"agentId": "a1"}), "All tests pass.");
    let verdicts = |log: String| {
        let whole = Record::read(None, [&*head, &left_out, &end].concat().as_bytes()).unwrap();
        let mut session = Session::new(None);
        session.feed(head.as_bytes()).unwrap();
        session.seek((head.len() + left_out.len()) as u64, 8);
        session.feed(end.as_bytes()).unwrap();
        let mut fetch = |_: &Need| Answer::Bytes(Ok(log.clone().into()));
        [session.record().unwrap(), &whole]
            .map(|record| assess_with(record, &Stop::default(), &Policy::default(), &mut fetch))
    };
    let [short, whole] = verdicts(tests(201, true, green));
    assert_eq!(short, whole);
    assert_eq!(short.assessment().unwrap().facts.work.runs.len(), 1);
    for fork in [tests(2, true, red), tests(201, true, red) + &tests(202, true, green)] {
        assert!(verdicts(fork)[0].wants_history);
    }
}
