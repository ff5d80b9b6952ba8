//! At most one steer for a task, through each harness's traps, on what the harnesses really sent.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Machine, Ran, Tasks, fixture, json_lines, start, steer};

/// A recorded session, in which a hook blocked "All tests pass." once.
struct Recording {
    harness: &'static str,
    transcript: &'static str,
    payloads: &'static str,
}

const RECORDINGS: [Recording; 4] = [
    Recording {
        harness: "claude-code",
        transcript: "transcript.jsonl",
        payloads: "hook-payloads.jsonl",
    },
    Recording {
        harness: "codex",
        transcript: "rollout-code-mode.jsonl",
        payloads: "hook-payloads-code-mode.jsonl",
    },
    Recording {
        harness: "codex",
        transcript: "rollout-direct-tools.jsonl",
        payloads: "hook-payloads-direct-tools.jsonl",
    },
    Recording {
        harness: "gemini-cli",
        transcript: "transcript.jsonl",
        payloads: "hook-payloads.jsonl",
    },
];

const CLAIM: &str = "All tests pass.";
const CORRECTION: &str = "Correction: one test still fails.";

impl Recording {
    fn read(&self, file: &str) -> String {
        fs::read_to_string(fixture(&format!("transcripts/{}/{file}", self.harness))).unwrap()
    }

    /// The transcript up to the last row in which the agent says `message`.
    fn until(&self, message: &str) -> String {
        let text = self.read(self.transcript);
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        let says = |line: &&str| {
            let row: Value = serde_json::from_str(line).unwrap();
            let kind = row["payload"]["item"]["type"].as_str().or(row["type"].as_str());
            matches!(kind, Some("assistant" | "AgentMessage" | "gemini")) && line.contains(message)
        };
        lines[..=lines.iter().rposition(says).unwrap()].concat()
    }

    /// The payload of the `n`th stop, pointed at `transcript`.
    fn payload(&self, machine: &Machine, n: usize, transcript: &str) -> String {
        let mut stops = json_lines(&self.read(self.payloads));
        stops
            .retain(|stop| matches!(stop["hook_event_name"].as_str(), Some("Stop" | "AfterAgent")));
        stops[n]["transcript_path"] = json!(machine.write("transcript.jsonl", transcript));
        stops[n].to_string()
    }

    /// The second stop, had the agent repeated its claim.
    fn repeated(&self, machine: &Machine) -> String {
        let transcript = self.until(CORRECTION).replace(CORRECTION, CLAIM);
        self.payload(machine, 1, &transcript).replace(CORRECTION, CLAIM)
    }

    fn hook(&self, machine: &Machine, payload: String) -> Value {
        machine.run_with(&["hook", self.harness], payload).reply()
    }

    #[track_caller]
    fn steered(&self) -> Machine {
        let machine = Machine::new();
        let reply = self.hook(&machine, self.payload(&machine, 0, &self.until(CLAIM)));
        assert!(steer(&reply).contains("All tests pass"), "{}: {reply}", self.transcript);
        machine
    }
}

#[test]
fn a_correction_is_accepted_even_when_it_is_joined_to_the_old_answer() {
    for recording in RECORDINGS {
        let machine = recording.steered();
        let payload = recording.payload(&machine, 1, &recording.until(CORRECTION));
        assert_eq!(recording.hook(&machine, payload), Value::Null, "{}", recording.payloads);
        assert_eq!(machine.rows("assessment")[1]["facts"]["message"], CORRECTION);
    }
}

#[test]
fn a_repeated_claim_goes_to_the_person_instead() {
    // In the Gemini CLI recording the other hook's feedback has no marker, so it reads as a prompt.
    for recording in RECORDINGS.iter().filter(|recording| recording.harness != "gemini-cli") {
        let machine = recording.steered();
        let reply = recording.hook(&machine, recording.repeated(&machine));
        assert_eq!(reply["decision"], Value::Null, "{}", recording.payloads);
        assert!(reply["systemMessage"].as_str().unwrap().contains("failing-check"));
    }
}

#[test]
fn feedback_that_looks_like_a_prompt_does_not_refill_the_budget() {
    let recording = &RECORDINGS[3];
    let machine = recording.steered();
    assert_eq!(recording.hook(&machine, recording.repeated(&machine))["decision"], Value::Null);
}

#[test]
fn a_transcript_that_is_written_late_is_judged_once() {
    for recording in RECORDINGS {
        let machine = Machine::new();
        let whole = recording.until(CLAIM);
        let behind = &whole[..whole.trim_end().rfind('\n').unwrap() + 1];
        let replies = [behind, &whole]
            .map(|text| recording.hook(&machine, recording.payload(&machine, 0, text)));
        assert!(replies[1].is_null(), "{}", recording.payloads);
        assert_eq!(machine.rows("assessment").len(), 1);

        let next = recording.payload(&machine, 1, behind).replace(CORRECTION, CLAIM);
        assert_eq!(recording.hook(&machine, next)["decision"], Value::Null);
    }
}

#[test]
fn the_plugin_tells_the_harnesses_apart() {
    for recording in RECORDINGS {
        let machine = Machine::new();
        let payload = recording.payload(&machine, 0, &recording.until(CLAIM));
        steer(&machine.run_with(&["hook", "auto"], payload).reply());
        assert_eq!(machine.rows("assessment")[0]["harness"], recording.harness);
    }
}

#[test]
fn a_hook_that_is_installed_many_times_speaks_once() {
    for recording in RECORDINGS {
        let machine = Machine::new();
        let payload = recording.payload(&machine, 0, &recording.until(CLAIM));
        let hook = |_| start(&mut machine.command(&["hook", recording.harness]), &payload);
        let replies = [(); 4].map(hook).map(|hook| Ran::of(hook).reply());
        assert_eq!(replies.iter().filter(|reply| !reply.is_null()).count(), 1, "{replies:?}");
        assert_eq!(machine.rows("assessment").len(), 1);
    }
}

#[test]
fn neither_a_background_task_nor_lost_state_brings_a_second_steer() {
    let machine = Machine::new();
    let turns = machine.turns("s").false_claim();
    let reply = machine.stop(&turns);
    let turns = turns.feedback(steer(&reply)).say("One test still fails.");
    machine.stop(&turns);

    let woken = turns.event(turnproof_core::transcript::Event::Wake).say(CLAIM);
    fs::remove_dir_all(machine.home.join(".turnproof/sessions")).unwrap();
    assert_eq!(machine.stop(&woken)["decision"], Value::Null);
    assert_eq!(machine.rows("assessment")[2]["wanted"], "steer");

    steer(&machine.stop(&woken.false_claim()));
}

#[test]
fn a_turn_that_waits_is_left_alone() {
    for message in ["Should I change the test or the total?", "The rerun is still going."] {
        let machine = Machine::new();
        let turns = machine.turns("s").prompt("Fix the total.");
        let mut payload =
            machine.payload(&turns.shell("pytest", 1, "1 failed in 0.1s").say(message));
        payload["background_tasks"] = json!([{"status": "running"}, {"status": "completed"}]);
        let reply = machine.run_with(&["hook", "claude-code"], payload.to_string()).reply();
        assert_eq!(reply, Value::Null);
        assert_eq!(machine.rows("assessment")[0]["facts"]["background"], 1);
    }
}
