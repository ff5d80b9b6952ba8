//! The readers against recorded and written transcripts, whole, split and damaged.

use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};
use turnproof_base::text::clip;
use turnproof_transcript::{
    Actor, Call, Cut, Event, Exit, Harness, MAX_LINE_BYTES, ReadError, Reader, RecordedEvent,
    Return, Tool,
};

/// One recording of each harness, with a part of it that stands in a tool's output.
const RECORDINGS: [(&str, &str); 5] = [
    ("claude-code/transcript.jsonl", "test b ..."),
    ("codex/rollout-code-mode.jsonl", "test b ..."),
    ("dsh/v0-dsh-0.1.0-rc.8.jsonl", "0 passed"),
    ("dsh/v4-dsh-0.2.1-rc.2.jsonl", "0 passed"),
    ("gemini-cli/transcript.jsonl", "test b ..."),
];

const PROMPT: &str = r#"{"type":"user","message":{"content":"Fix it."}}"#;

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/transcripts")
}

fn fixture(name: &str) -> String {
    fs::read_to_string(folder().join(name)).unwrap()
}

fn transcripts_in(path: PathBuf) -> Vec<PathBuf> {
    if path.is_dir() {
        let mut entries: Vec<_> = fs::read_dir(path).unwrap().map(|e| e.unwrap().path()).collect();
        entries.sort();
        return entries.into_iter().flat_map(transcripts_in).collect();
    }
    let name = path.file_name().unwrap().to_str().unwrap();
    let other = ["hook-payloads", ".meta.json", ".md"].iter().any(|part| name.contains(part));
    if other { Vec::new() } else { vec![path] }
}

fn read_chunks<'a>(
    harness: Option<Harness>,
    chunks: impl IntoIterator<Item = &'a [u8]>,
) -> Result<Vec<RecordedEvent>, ReadError> {
    let (mut reader, mut entries) = (Reader::new(harness), Vec::new());
    for chunk in chunks {
        reader.feed(chunk, &mut |entry| entries.push(entry))?;
    }
    reader.flush(&mut |entry| entries.push(entry))?;
    Ok(entries)
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<RecordedEvent>, ReadError> {
    read_chunks(None, [bytes.as_ref()])
}

fn events(bytes: impl AsRef<[u8]>) -> Vec<Event> {
    read(bytes).unwrap().into_iter().map(|entry| entry.event).collect()
}

fn describe(event: &Event) -> String {
    let quote = |text: &str| format!("{:?}", clip(text, 70));
    let maybe = |label, text: &Option<String>| {
        text.as_deref().map(|text| format!(" {label}={}", quote(text))).unwrap_or_default()
    };
    match event {
        Event::Context(news) => [
            "context".into(),
            maybe("session", &news.session),
            maybe("cwd", &news.cwd),
            maybe("model", &news.model),
            maybe("version", &news.harness_version),
            if news.subagent == Some(true) { " subagent".into() } else { String::new() },
            news.is_sandboxed.map(|is_on| format!(" sandboxed={is_on}")).unwrap_or_default(),
        ]
        .concat(),
        Event::Prompt { text, while_busy: false } => format!("prompt {}", quote(text)),
        Event::Prompt { text, while_busy: true } => format!("prompt while busy {}", quote(text)),
        Event::Feedback { text } => format!("feedback {}", quote(text)),
        Event::Say { text, .. } => format!("say {}", quote(text)),
        Event::Call(Call { id, by, cwd, tool, .. }) => {
            let by = if *by == Actor::Agent { String::new() } else { format!(" by {by:?}") };
            let tool = match tool {
                Tool::Shell { command, dialect } => format!("{dialect:?} {}", quote(command)),
                Tool::Edit { changes } => {
                    let each = changes.iter().map(|change| {
                        let texts = maybe("old", &change.old) + &maybe("new", &change.new);
                        format!("{:?} {}{texts}", change.action, change.path)
                    });
                    each.collect::<Vec<_>>().join(", ")
                }
                other => format!("{other:?}"),
            };
            format!("call {id}{by}{} {tool}", maybe("cwd", cwd))
        }
        Event::Return(Return { id, exit, output, cut, saved_at, created }) => {
            let cut = if *cut == Cut::Nothing { String::new() } else { format!(" cut={cut:?}") };
            let created = created.map(|created| format!(" created={created}")).unwrap_or_default();
            let saved = maybe("saved", saved_at);
            format!("return {id} {exit:?} {}{cut}{saved}{created}", quote(output))
        }
        Event::Subagent { id, call } => format!("subagent {id}{}", maybe("call", call)),
        Event::Compacted { summary } => format!("compacted {}", quote(summary)),
        Event::Usage { tokens } => format!("usage {tokens}"),
        Event::Rewind { prompts } => format!("rewind {prompts}"),
        Event::RewindTo { line } => format!("rewind to line {line}"),
        Event::Run { harness } => format!("run of {}", harness.name()),
        Event::Inlined { call } => format!("inlined {call}"),
        Event::Wake | Event::Ended | Event::Interrupted | Event::Lost => {
            format!("{event:?}").to_lowercase()
        }
    }
}

#[test]
fn every_fixture_gives_its_events() {
    for harness in Harness::ALL {
        for path in transcripts_in(folder().join(harness.name())) {
            let bytes = fs::read(&path).unwrap();
            let entries = read(&bytes).unwrap();
            assert_eq!(read_chunks(Some(harness), [&bytes[..]]).unwrap(), entries, "{path:?}");
            let (usage, rest): (Vec<_>, Vec<_>) =
                entries.iter().partition(|entry| matches!(entry.event, Event::Usage { .. }));
            let lines =
                rest.iter().map(|entry| format!("{} {}\n", entry.line, describe(&entry.event)));
            let listing =
                format!("{}requests with usage: {}", lines.collect::<String>(), usage.len());
            let name = format!("{}-{}", harness.name(), path.file_stem().unwrap().display());
            insta::with_settings!({ omit_expression => true }, { insta::assert_snapshot!(name, listing) });
        }
    }
}

#[test]
fn times_and_tokens_are_read_from_every_harness() {
    for (name, _) in RECORDINGS {
        let entries = read(fixture(name)).unwrap();
        let day = 1_798_156_800_000..1_798_243_200_000;
        assert!(entries.iter().all(|entry| day.contains(&entry.time.unwrap())), "{name}");
        assert!(entries.iter().any(|entry| entry.event == Event::Usage { tokens: 15 }), "{name}");
    }
}

#[test]
fn framing_and_spelling_do_not_change_the_events() {
    let nested = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    for (name, _) in RECORDINGS {
        let clean = fixture(name);
        let (first, rest) = clean.split_once('\n').unwrap();
        let with_row = |row: &str| format!("{first}\n{row}\n{rest}");
        let respelled = clean.lines().map(|line| {
            let mut row: Value = serde_json::from_str(line).unwrap();
            row.sort_all_objects();
            format!("{}\n", format!("{row:#}").replace('\n', " "))
        });
        let variants = [
            ("CRLF", clean.replace('\n', "\r\n")),
            ("BOM", format!("\u{feff}{clean}")),
            ("blank lines", clean.replace('\n', "\n\n \t\n")),
            ("no last newline", clean.trim_end().to_owned()),
            ("half-written last line", format!("{clean}{}", &PROMPT[..30])),
            ("sorted keys and spaces", respelled.collect()),
            ("unknown row", with_row(r#"{"type":"new","message":1,"data":[2],"payload":"3"}"#)),
            (
                "deep nesting",
                with_row(&format!(r#"{{"type":"new","message":{nested},"data":{nested}}}"#)),
            ),
        ];
        for (variant, text) in variants {
            assert_eq!(events(text), events(&clean), "{name}: {variant}");
        }
    }
}

#[test]
fn a_hook_that_wakes_the_agent_gives_feedback() {
    let content = "<task-notification>\n<summary>Stop hook feedback</summary>\n</task-notification>\n\
        <system-reminder>\nStop hook blocking error from command \"Stop\": [turnproof] It fails.\n\n\
        </system-reminder>";
    let origin = json!({"kind": "task-notification"});
    let row = json!({"type": "user", "message": {"content": content}, "origin": origin});
    let feedback = Event::Feedback { text: "[turnproof] It fails.".into() };
    assert_eq!(events(format!("{PROMPT}\n{row}\n")).last(), Some(&feedback));
}

#[test]
fn one_command_outside_the_sandbox_does_not_end_it_but_a_new_policy_does() {
    let changes = |text: String| -> Vec<bool> {
        let change =
            |event| if let Event::Context(news) = event { news.is_sandboxed } else { None };
        events(text).into_iter().filter_map(change).collect()
    };
    let claude = fixture("claude-code/transcript.jsonl");
    assert_eq!(changes(claude.replacen(r#""sandboxed":false"#, r#""sandboxed":true"#, 1)), [true]);
    let (result, sandboxed) = (r#""success":true"#, r#""success":true,"sandboxed":true"#);
    assert_eq!(changes(fixture("copilot/events.jsonl").replace(result, sandboxed)), [true]);
    for policy in [
        json!({"permission_profile": {"type": "disabled"}}),
        json!({"sandbox_policy": {"mode": "danger-full-access"}}),
    ] {
        let turn = json!({"type": "turn_context", "payload": policy});
        assert_eq!(
            changes(format!("{}{turn}\n", fixture("codex/rollout-code-mode.jsonl"))),
            [true, false]
        );
    }
}

#[test]
fn bad_characters_in_output_are_replaced() {
    for (name, text) in RECORDINGS {
        let clean = fixture(name);
        let pieces: Vec<&[u8]> = clean.split(text).map(str::as_bytes).collect();
        let with = |bad: &[u8]| events(pieces.join(&[bad, text.as_bytes()].concat()[..]));
        let expected = with("\u{fffd}".as_bytes());
        assert_ne!(expected, events(&clean), "{name}");
        assert_eq!(with(b"\xff"), expected, "{name}: invalid UTF-8");
        assert_eq!(with(br"\ud83d"), expected, "{name}: lone surrogate");
    }
}

#[test]
fn a_20_mb_output_keeps_its_verdict_and_a_large_edit_keeps_no_text() {
    let output = format!("start\n{}3 passed", "a line of noise....\n".repeat(1 << 20));
    let input = json!({"file_path": "a", "old_string": "old", "new_string": "é".repeat(8193)});
    let blocks = json!([{"type": "tool_use", "id": "edit", "name": "Edit", "input": input}]);
    let call = json!({"type": "assistant", "message": {"content": blocks}});
    let blocks = json!([{"type": "tool_result", "tool_use_id": "edit", "content": output}]);
    let text = format!("{call}\n{}\n", json!({"type": "user", "message": {"content": blocks}}));
    let entries = read_chunks(None, text.as_bytes().chunks(1 << 16)).unwrap();
    let [_, Event::Call(Call { tool: Tool::Edit { changes }, .. }), Event::Return(result)] =
        &entries.iter().map(|entry| &entry.event).collect::<Vec<_>>()[..]
    else {
        panic!("{} events", entries.len());
    };
    assert_eq!((changes[0].old.as_deref(), changes[0].new.as_deref()), (Some("old"), None));
    assert!(result.output.starts_with("start\n") && result.output.ends_with("\n3 passed"));
    assert_eq!((result.cut, result.output.len() <= 32 << 10), (Cut::BeforeEnd, true));
}

#[test]
fn a_torn_row_is_lost_only_if_it_may_hold_evidence() {
    let lost = |text: String| -> Vec<u64> {
        let entries = read(text).unwrap().into_iter();
        entries.filter(|entry| entry.event == Event::Lost).map(|entry| entry.line).collect()
    };
    for (name, output) in RECORDINGS {
        let clean = fixture(name);
        let (line, row) = (1..).zip(clean.lines()).find(|(_, row)| row.contains(output)).unwrap();
        assert_eq!(lost(clean.replace(row, &row[..row.len() / 2])), [line], "{name}");
    }
    assert_eq!(lost(format!("{}\n{PROMPT}\n", &PROMPT[..30])), [1]);
    let torn = r#"{"type":"last-prompt","lastPr"#;
    assert_eq!(lost(format!("{PROMPT}\n{torn}\n")), [0; 0]);
    assert_eq!(lost(format!("{PROMPT}\n{torn}{{\"parentUuid\":null,{}\n", &PROMPT[1..])), [2]);
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let refusal = |bytes: &[u8]| read(bytes).unwrap_err();
    assert_eq!(read(" \n"), Ok(Vec::new()));
    let payloads = fixture("codex/hook-payloads-code-mode.jsonl");
    for other in ["hello", "{\n  \"name\": \"a package\"\n}\n", &payloads] {
        assert_eq!(refusal(other.as_bytes()), ReadError::UnknownFormat);
    }
    assert_eq!(refusal(b"\x28\xb5\x2f\xfd\0"), ReadError::NotPlainText("compressed with zstd"));
    assert_eq!(
        refusal(br#"{"type":"session","version":5}"#).to_string(),
        "unsupported dsh log version 5: the newest known is 4; update turnproof"
    );
    let (prompt, long) = (format!("{PROMPT}\n"), vec![b'x'; MAX_LINE_BYTES + 1]);
    assert_eq!(
        read_chunks(None, [prompt.as_bytes(), &long]),
        Err(ReadError::LineTooLong { line: 2 })
    );
}

#[test]
fn a_format_that_has_changed_is_told_from_a_session_that_has_not_begun() {
    let opening = r#"{"type":"mode","mode":"normal","sessionId":"s"}"#;
    assert_eq!(read(opening), Ok(Vec::new()));
    let changed = format!("{opening}\n{}\n", r#"{"type":"utterance","text":"Fix it."}"#);
    assert_eq!(
        read(changed),
        Err(ReadError::NotUnderstood { harness: Harness::ClaudeCode, rows: 2 })
    );
    for harness in [Harness::Codex, Harness::Dsh] {
        let refusal = read_chunks(Some(harness), [PROMPT.as_bytes()]);
        assert_eq!(refusal, Err(ReadError::NotUnderstood { harness, rows: 1 }));
    }
}

#[test]
fn an_mcp_answer_that_speaks_of_failures_is_no_failed_call() {
    let exit = |answer: &str| {
        let call = json!({"type": "function_call", "call_id": "1", "name": "mcp__host__deploy", "arguments": "{}"});
        let output = json!({"type": "function_call_output", "call_id": "1", "output": answer});
        let rows = [call, output].map(|item| json!({"type": "response_item", "payload": item}));
        let Some(Event::Return(result)) = events(format!("{}\n{}\n", rows[0], rows[1])).pop()
        else {
            panic!("no result")
        };
        result.exit
    };
    assert_eq!(exit(r#"{"state":"READY","failed":0}"#), Exit::Unknown);
    assert_eq!(exit("Ready. No request was rejected."), Exit::Unknown);
    assert_eq!(exit("tool call failed for `host/deploy`"), Exit::Failed(None));
}

#[test]
fn a_message_that_gemini_rewrites_ends_as_its_new_text() {
    let row = |text| json!({"type": "gemini", "id": "m", "content": text});
    let rows = format!("{}\n{}\n", row("All tests pass."), row("Two tests fail."));
    let record = turnproof_transcript::Record::read(None, rows.as_bytes()).unwrap();
    assert_eq!(record.final_message().unwrap().1, "Two tests fail.");
}

/// Text that readers look for, to put in the wrong places.
#[rustfmt::skip]
const SPLINTERS: &[&str] = &[
    "\\\"", "\\n", "\\ud83d", "测", "{", "}", "[", "]", "\"", "\n", "-", "99999999999999999999",
    "`", "</output>", "<task-notification>", "[exit code: ", "\\nOutput:", "*** End Patch",
    "tools.", "%",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, failure_persistence: None, ..Default::default() })]

    #[test]
    fn splitting_and_flushing_never_change_the_events(
        path in select(transcripts_in(folder())),
        size in 1..3000usize,
    ) {
        let bytes = fs::read(path).unwrap();
        let (mut reader, mut entries) = (Reader::new(None), Vec::new());
        let mut flushed = Ok(());
        for chunk in bytes.chunks(size + bytes.len() / 500) {
            reader.feed(chunk, &mut |entry| entries.push(entry)).unwrap();
            flushed = reader.flush(&mut |entry| entries.push(entry));
        }
        prop_assert_eq!(flushed.map(|()| entries), read(&bytes));
    }

    #[test]
    fn damaged_transcripts_never_panic_and_stay_in_order(
        path in select(transcripts_in(folder())),
        damage in prop::collection::vec((any::<Index>(), 0..4usize, select(SPLINTERS)), 1..40),
    ) {
        let mut bytes = fs::read(path).unwrap();
        for (at, removed, splinter) in damage {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + removed), splinter.bytes());
        }
        prop_assert!(read(bytes).unwrap_or_default().is_sorted_by_key(|entry| entry.line));
    }

    #[test]
    fn arbitrary_bytes_give_no_evidence(harness in select(&Harness::ALL[..]), bytes: Vec<u8>) {
        let mut events = Vec::new();
        let _ = Reader::new(Some(harness)).feed(&bytes, &mut |entry| events.push(entry.event));
        prop_assert!(events.iter().all(|event| *event == Event::Lost));
    }
}
