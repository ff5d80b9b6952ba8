//! A judge that is a command: the case goes to its standard input, and it prints the verdict.

use std::ops::ControlFlow::{Break, Continue};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::call::Turn;
use super::prompt::inert;
use super::{Prompt, Usage};
use crate::host::{Answer, Command, Completion, Credential, End, Need};
use crate::jev::{Error, Fault};
use crate::redact::{PLACEHOLDER, Redactor};

const OUTPUT_BYTES: u32 = 64 << 10;
/// A shorter key is the dummy that a local server accepts.
const MIN_KEY_BYTES: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Agent {
    run: String,
    dir: String,
    timeout_ms: u32,
    /// The keys that have yet to be taken out of its output.
    keys: Vec<Credential>,
    stage: Stage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Stage {
    New,
    Running,
    /// It exited with this code. `output` is what it printed, or its complaint if it failed.
    Exited {
        code: i32,
        output: String,
    },
}

impl Agent {
    pub fn new(run: String, dir: String, timeout_ms: u32, keys: Vec<Credential>) -> Self {
        Self { run, dir, timeout_ms, keys, stage: Stage::New }
    }

    pub fn advance(&mut self, answer: Option<Answer>, prompt: &Prompt, usage: &mut Usage) -> Turn {
        let (code, output) = match (std::mem::replace(&mut self.stage, Stage::Running), answer) {
            (Stage::New, _) => {
                usage.attempts = 1;
                return Continue(Need::Command(Command {
                    run: self.run.clone(),
                    dir: self.dir.clone(),
                    stdin: prompt.case(),
                    timeout_ms: self.timeout_ms,
                    limit: OUTPUT_BYTES,
                }));
            }
            (Stage::Running, answer) => match self.exited(answer) {
                Ok(exited) => exited,
                Err(error) => return Break(Err(error)),
            },
            (Stage::Exited { code, output }, answer) => {
                (code, without(answer.as_ref().and_then(Answer::secret), output))
            }
        };
        // Each key is asked for, used and dropped, so that this never holds one.
        if let Some(key) = self.keys.pop() {
            self.stage = Stage::Exited { code, output };
            return Continue(Need::Secret(key));
        }
        Break(read(code, &output, prompt, usage))
    }

    fn exited(&self, answer: Option<Answer>) -> Result<(i32, String), Error> {
        let Some(Answer::Command(Completion { end, stdout, stderr, .. })) = answer else {
            return Err(Fault::Declined.because("the host did not run the command"));
        };
        match end {
            End::Exited(code) if code == 0 || stderr.trim().is_empty() => Ok((code, stdout)),
            End::Exited(code) => Ok((code, stderr)),
            End::TimedOut => Err(Fault::CommandTimeout
                .because(format!("the command was ended after {} s", self.timeout_ms / 1000))),
            End::Broke(why) => Err(Fault::CommandFailed.because(why)),
        }
    }
}

fn read(code: i32, output: &str, prompt: &Prompt, usage: &mut Usage) -> Result<Value, Error> {
    if code != 0 {
        // Redacted whole: the last line of a private key has no shape of its own.
        let output = Redactor::default().redact(output);
        let last = output.trim().lines().next_back().unwrap_or("no output");
        return Err(Fault::CommandFailed.because(format!("exit code {code}: {last}")));
    }
    let verdict = prompt.verdict_in(output)?;
    usage.model = verdict["model"].as_str().map(|name| inert(name, 100));
    usage.cost_usd = verdict["cost_usd"].as_f64().filter(|cost| *cost >= 0.0);
    Ok(verdict)
}

/// Only the key itself goes here. The redactor's patterns could break the JSON around a secret, so
/// they wait until it has been parsed.
fn without(key: Option<String>, output: String) -> String {
    match key {
        Some(key) if key.len() >= MIN_KEY_BYTES => output.replace(&key, PLACEHOLDER),
        _ => output,
    }
}
