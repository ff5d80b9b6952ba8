//! A judge that is a command: the case goes to its standard input, and it prints the verdict.

use serde_json::Value;
use turnproof_base::host::{Answer, Command, Completion, Credential, End, Need};
use turnproof_base::redact::{PLACEHOLDER, Redacted};
use turnproof_log::Usage;

use super::prompt::Prompt;
use crate::fault::{Error, Fault, safe_line};
use crate::job::JobIo;

/// A shorter key is the dummy that a local server accepts.
const MIN_KEY_BYTES: usize = 4;

pub fn command(run: &str, dir: &str, timeout_ms: u32, case: &Redacted<str>) -> Command {
    Command {
        run: run.into(),
        dir: dir.into(),
        stdin: format!("{case}\n"),
        timeout_ms,
        limit: 64 << 10,
        ..Command::default()
    }
}

pub async fn ask(
    io: &JobIo,
    command: Command,
    keys: &[Credential],
    prompt: &Prompt,
    usage: &mut Usage,
) -> Result<Value, Error> {
    let seconds = command.timeout_ms / 1000;
    usage.attempts = 1;
    let Answer::Command(Completion { end, stdout, stderr, .. }) =
        io.need(Need::Command(command)).await
    else {
        return Err(Fault::Declined.because("the host did not run the command"));
    };
    let (code, mut output) = match end {
        End::Exited(code) if code == 0 || stderr.trim().is_empty() => (code, stdout),
        End::Exited(code) => (code, stderr),
        End::TimedOut => {
            return Err(
                Fault::CommandTimeout.because(format!("the command was ended after {seconds} s"))
            );
        }
        End::Broke(why) => return Err(Fault::CommandFailed.because(why)),
        End::NoSandbox => return Err(Fault::Declined.because("the host did not run the command")),
    };
    // Only the keys are replaced now. A pattern such as `token = ...` could eat the JSON's quotes,
    // so the redactor runs on each value once the verdict has been parsed.
    for key in keys {
        let key = io.need(Need::Secret(key.clone())).await.secret();
        if let Some(key) = key.filter(|key| key.len() >= MIN_KEY_BYTES) {
            output = output.replace(&key, PLACEHOLDER);
        }
    }
    if code != 0 {
        // Redacted before the last line is taken: one line of a private key looks like no secret.
        let output = io.redactor.redact(&output);
        let last = output.trim().lines().next_back().unwrap_or("no output");
        return Err(Fault::CommandFailed.because(format!("exit code {code}: {last}")));
    }
    let verdict = prompt.verdict_in(&output)?;
    usage.model = verdict["model"].as_str().map(|name| safe_line(name, 100));
    usage.cost_usd = verdict["cost_usd"].as_f64().filter(|cost| *cost >= 0.0);
    Ok(verdict)
}
