//! A host may leave rows out. Whichever it leaves out, the verdict is the same or is not given.

use std::fs;

use turnproof_core::host::Answer;
use turnproof_core::policy::Policy;
use turnproof_core::record::Record;
use turnproof_core::session::{Session, Stop, Verdict, judge_with};

fn judge(record: &Record, state: &str) -> Verdict {
    let stop = Stop { state: state.to_owned(), ..Stop::default() };
    judge_with(record, &stop, &Policy::default(), &mut |_| Answer::Declined)
}

/// Tries every start at every stop, and counts the verdicts that were given without some rows.
fn verdicts_from_ends(fixture: &str) -> usize {
    let path = format!("{}/fixtures/transcripts/{fixture}", env!("CARGO_MANIFEST_DIR"));
    let text = fs::read(path).unwrap();
    let lines: Vec<&[u8]> = text.split_inclusive(|&byte| byte == b'\n').collect();
    let (mut state, mut given) = (String::new(), 0);
    for end in 1..=lines.len() {
        let whole = Record::read(None, &lines[..end].concat()).unwrap();
        if whole.final_message().is_none_or(|(item, _)| item.line != end as u64) {
            continue;
        }
        let expected = judge(&whole, &state);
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
            let verdict = judge(session.record().unwrap(), &state);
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
    assert!(verdicts_from_ends("claude-code/interactive.jsonl") > 0);
}

#[test]
fn the_end_of_a_codex_rollout_gives_the_verdict_of_the_whole() {
    assert!(verdicts_from_ends("codex/rollout-interactive.jsonl") > 0);
}
