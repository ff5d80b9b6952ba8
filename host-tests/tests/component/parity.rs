//! Every fixture gives the same needs, decisions and log rows natively and in the component.

use std::fs;

use host_tests::host::{Host, Native, Seen, nth_stop};
use host_tests::transcripts;
use turnproof_core::host::Need;

use crate::wasm::Wasm;

const POLICY: &str = r#"
max_steers_per_task = 3

[rules.stale-check]
action = "warn"

[rules.edit-needs-test]
when = 'edits.size() > 0 && !runs.exists(r, r.kind == "test" && r.result == "passed")'
action = "steer"
message = "Files changed and no test run passed."

[checks.tests]
run = "pytest"
"#;

/// Stops after every line of every transcript, and returns what both builds made of each stop.
fn agreed_stops(policy: &str) -> Vec<Seen> {
    let mut stops = vec![Seen::default()];
    for path in transcripts() {
        let (mut native, mut wasm) = (Native::default(), Wasm::new());
        for (n, line) in fs::read(&path).unwrap().split_inclusive(|&byte| byte == b'\n').enumerate()
        {
            let place = format!("{path}:{}", n + 1);
            assert_eq!(wasm.feed(line), native.feed(line), "{place}");
            let before = if n == 0 { stops.first() } else { stops.last() };
            let stop = nth_stop(n, before.unwrap());
            let seen = native.stop(&stop, policy);
            assert_eq!(wasm.stop(&stop, policy), seen, "{place}");
            stops.push(seen.unwrap_or_default());
        }
    }
    stops
}

fn logged(stops: &[Seen], text: &str) -> bool {
    stops.iter().flat_map(|stop| &stop.rows).any(|(_, line)| line.contains(text))
}

#[test]
fn under_the_default_policy() {
    let stops = agreed_stops("jev.enabled = true");
    // Two builds that judged nothing would agree too.
    for harness in ["claude-code", "codex", "dsh", "gemini-cli"] {
        let steered = stops.iter().any(|stop| {
            stop.steer.is_some() && stop.rows[0].1.contains(&format!(r#""harness":"{harness}""#))
        });
        assert!(steered, "no {harness} fixture was steered");
    }
    assert!(logged(&stops, r#""kind":"answers""#));
}

#[test]
fn under_a_policy_with_its_own_rule_and_check() {
    let stops = agreed_stops(POLICY);
    assert!(logged(&stops, "edit-needs-test") && !logged(&stops, r#""source":"policy""#));
    assert!(stops.iter().flat_map(|stop| &stop.needs).any(|need| matches!(need, Need::Command(_))));
}
