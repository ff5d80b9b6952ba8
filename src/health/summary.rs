//! The health report as plain text, for a host that has no `doctor`.

use turnproof_base::VERSION;
use turnproof_transcript::Harness;
use turnproof_verdict::policy::{Mode, Policy};

use super::{Diagnosis, Health, Level, ago, examine, policy_problems};
use crate::stop::Stop;

/// A summary for people, from the last megabytes of the log.
pub fn summary(stop: &Stop, policy: &Policy, recent_log: &[u8]) -> String {
    let Health { last_run, diagnoses } = examine(recent_log, stop.now);
    let mode = match policy.settings.mode {
        Mode::Steer => "steering",
        Mode::Shadow => "in shadow mode: it only logs",
        Mode::Off => "off",
    };
    let sharing = match (
        &stop.jev,
        policy.may_ask_jev(Some(Harness::Dsh)),
        policy.opinions().asks_a_judge(),
    ) {
        (Some(_), true, true) => "redacted facts are sent to Jev and to your judges",
        (Some(_), true, false) => "redacted facts are sent to Jev",
        (_, _, true) => "redacted facts are sent to your judges, and none to Jev",
        (Some(_), false, false) if policy.refusals(Some(Harness::Dsh)).jev => {
            "Jev is switched off, so nothing leaves this machine"
        }
        (Some(_), false, false) => {
            "nothing leaves this machine until you put `enabled = true` under [jev] in your own policy.toml"
        }
        (None, _, false) => "there is no key, so nothing leaves this machine",
    };
    let ran = |(harness, time): (Harness, i64)| {
        Diagnosis::ok(harness.name(), format!("last ran {}", ago(stop.now - time)))
    };
    let mut lines = vec![format!("turnproof {VERSION} is {mode}; {sharing}.")];
    lines.extend(last_run.is_empty().then(|| "No stop has been logged yet.".to_owned()));
    let all = last_run.into_iter().map(ran).chain(policy_problems(policy)).chain(diagnoses);
    for Diagnosis { topic, level, message, fix } in all {
        let mark = match level {
            Level::Ok => '✓',
            Level::Note => '!',
            Level::Problem => '✗',
        };
        lines.push(format!("{mark} {topic}: {message}"));
        lines.extend(fix.map(|fix| format!("  {fix}")));
    }
    stop.redactor().redact(&lines.join("\n"))
}
