//! A command's program and arguments, for a team's own rules.

use serde::{Deserialize, Serialize};
use turnproof_transcript::{Exit, Tool, ToolUse};

use crate::shell::{Ending, Script, Step};

/// Flags of git and gh whose value is free text, or comes before the subcommand.
const VALUED: &[&str] = &["-C", "-c", "-m", "-F", "-R", "--message", "--body", "--title", "--repo"];

/// One simple command that ran, without `sudo`, `bash -c` and other wrappers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Invocation {
    pub program: String,
    /// Without their values. `-rf` is there as itself, and as `-r` and `-f`.
    pub flags: Vec<String>,
    /// The other words, except those that hold white space.
    pub args: Vec<String>,
}

impl Invocation {
    pub fn all(used: &ToolUse) -> Vec<Self> {
        let Tool::Shell { command, dialect } = &used.call.tool else { return Vec::new() };
        let script = Script::parse(command, *dialect, &[]);
        let exit = if used.result.is_some() { used.exit() } else { Exit::Unknown };
        let steps = script.steps.iter().zip(script.endings(exit, used.output()));
        steps
            .filter(|(_, ending)| *ending != Ending::NotRun)
            .filter_map(|(step, _)| Self::of(step))
            .collect()
    }

    fn of(step: &Step) -> Option<Self> {
        let mut words = step.words.iter();
        let mut found = Self { program: words.next()?.clone(), ..Self::default() };
        let takes_a_value =
            |flag: &str| ["git", "gh"].contains(&&*step.words[0]) && VALUED.contains(&flag);
        while let Some(word) = words.next() {
            if word == "--" {
                found.args.extend(words.by_ref().cloned());
            } else if word.starts_with('-') {
                let flag = word.split(['=', ' ']).next().unwrap_or(word);
                let mut value_follows = flag == word && takes_a_value(flag);
                found.flags.push(flag.to_owned());
                for (at, letter) in flag
                    .char_indices()
                    .skip(1)
                    .filter(|_| flag.len() > 2 && !flag.starts_with("--"))
                {
                    found.flags.push(format!("-{letter}"));
                    // In `git commit -uno`, the rest of the word is the value.
                    if matches!(letter, 'u' | 'S')
                        && found.args.first().is_some_and(|it| it == "commit")
                    {
                        break;
                    }
                    if takes_a_value(&format!("-{letter}")) {
                        value_follows = at + 1 == word.len();
                        break;
                    }
                }
                if value_follows {
                    words.next();
                }
            } else {
                found.args.push(word.clone());
            }
        }
        found.args.retain(|word| !word.contains(char::is_whitespace));
        Some(found)
    }
}
