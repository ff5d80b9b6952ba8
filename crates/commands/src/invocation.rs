//! A command's program and arguments, for a team's own rules.

use serde::{Deserialize, Serialize};
use turnproof_transcript::{Cut, Exit, ToolUse};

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
        let Some(script) = Script::of_call(used, &[]) else { return Vec::new() };
        let exit = if used.result.is_some() { used.exit() } else { Exit::Unknown };
        let steps = script.steps.iter().zip(script.endings(exit, used.output(), Cut::Nothing, &[]));
        let ran = steps.filter(|(_, ending)| *ending != Ending::NotRun);
        ran.filter_map(|(step, _)| Self::of(step)).collect()
    }

    fn of(step: &Step) -> Option<Self> {
        let mut words = step.words.iter();
        let mut found = Self { program: words.next()?.clone(), ..Self::default() };
        while let Some(word) = words.next() {
            if word == "--" {
                found.args.extend(words.by_ref().cloned());
            } else if !word.starts_with('-') {
                found.args.push(word.clone());
            } else if found.add_flags(word) {
                words.next();
            }
        }
        found.args.retain(|word| !word.contains(char::is_whitespace));
        Some(found)
    }

    /// Adds the flags in `word`, and says whether the next word is the value of one of them.
    fn add_flags(&mut self, word: &str) -> bool {
        let takes_a_value =
            |flag: &str| matches!(&*self.program, "git" | "gh") && VALUED.contains(&flag);
        let flag = word.split(['=', ' ']).next().unwrap_or(word);
        self.flags.push(flag.to_owned());
        let is_a_group = flag.len() > 2 && !flag.starts_with("--");
        for (at, letter) in flag.char_indices().skip(1).filter(|_| is_a_group) {
            self.flags.push(format!("-{letter}"));
            // In `git commit -uno`, the rest of the word is the value.
            if matches!(letter, 'u' | 'S') && self.args.first().is_some_and(|arg| arg == "commit") {
                return false;
            } else if takes_a_value(&format!("-{letter}")) {
                return at + 1 == word.len();
            }
        }
        takes_a_value(word)
    }
}
