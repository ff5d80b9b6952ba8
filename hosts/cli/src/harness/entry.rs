//! The command line that a harness is given as its hook.
//!
//! Codex withdraws its trust when a hook's entry changes, so the form must stay the same from one
//! release to the next.

use std::path::Path;

use anyhow::Result;
use turnproof_core::transcript::Harness;

use super::Scope;
use super::program::{NAME, is_this_program, on_path};

/// Some harnesses take a missing program for an order to go on, and loop for ever.
const GUARD: &str = "|| true";
/// The same for PowerShell 5.1, which has no `||`.
const PORTABLE_GUARD: &str = "; exit 0";
/// The guard of a project's hook, which reaches teammates who have yet to install the program.
const TELLING_GUARD: &str = r#"|| echo '{"systemMessage":"[turnproof] This turn was not checked: this project uses turnproof, and the program is not installed here."}'"#;

const WAKE: &str = "--wake";
const PASS_ON_EXIT_CODE: &str = "; exit $LASTEXITCODE";

/// The options in a hook's command.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::Args)]
pub struct Flags {
    /// Log what would have been said, and say nothing
    #[arg(long)]
    pub shadow: bool,
    /// Send nothing to Jev, even if there is a key
    #[arg(long)]
    pub no_jev: bool,
    /// Also watch the agent's loop, after each tool call
    #[arg(long)]
    pub watch: bool,
}

impl Flags {
    pub fn words<'a>(self) -> impl Iterator<Item = &'a str> {
        let all = [(self.shadow, "--shadow"), (self.no_jev, "--no-jev"), (self.watch, "--watch")];
        all.into_iter().filter_map(|(on, word)| on.then_some(word))
    }
}

/// A command line that runs turnproof's hook.
#[derive(Debug, PartialEq)]
pub struct HookEntry {
    pub program: String,
    /// The word after `hook`.
    pub harness: Option<String>,
    pub flags: Flags,
    /// Whether it is Claude Code's second hook, which runs slow checks and wakes the agent.
    pub wakes: bool,
    /// Whether it succeeds even if the program is missing.
    pub guarded: bool,
    /// Whether its guard tells the person that the program is missing.
    pub tells: bool,
    /// True when it does more than `install` would have written. It is then never edited.
    pub custom: bool,
}

/// The line for this system's shell.
pub fn line(program: &str, harness: Harness, flags: Flags, scope: Scope<'_>) -> Result<String> {
    if cfg!(windows) {
        Ok(windows_line(program, harness, flags))
    } else {
        posix_line(program, harness, flags, scope)
    }
}

/// The line of Claude Code's second hook. It has no guard, since its exit code wakes the agent.
pub fn waking_line(program: &str, flags: Flags) -> Result<String> {
    let line = line(program, Harness::ClaudeCode, flags, Scope::User)?;
    // PowerShell turns every exit code but 0 into 1, unless it is passed on.
    let pass_on = if line.starts_with('&') { PASS_ON_EXIT_CODE } else { "" };
    Ok(format!("{} {WAKE}{pass_on}", line.trim_end_matches(GUARD).trim_end()))
}

pub fn posix_line(
    program: &str,
    harness: Harness,
    flags: Flags,
    scope: Scope<'_>,
) -> Result<String> {
    // The stop's hook speaks once a turn, which is enough.
    let guard =
        if matches!(scope, Scope::Project(_)) && !flags.watch { TELLING_GUARD } else { GUARD };
    Ok(format!("{} {} {guard}", shlex::try_quote(program)?, arguments(harness, flags)))
}

/// On Windows a harness may pick PowerShell, Git Bash or cmd. They agree on a plain word with forward
/// slashes. Only a path that needs quotes makes this a line for PowerShell alone.
pub fn windows_line(program: &str, harness: Harness, flags: Flags) -> String {
    let mut program = program.replace('\\', "/");
    if !program.chars().all(|c| c.is_ascii_alphanumeric() || ":/._-".contains(c)) {
        program = format!("& '{}'", program.replace('\'', "''"));
    }
    // The others go on after any exit code but 2, and show the person that the program is missing.
    let guard = if harness == Harness::GeminiCli { PORTABLE_GUARD } else { "" };
    format!("{program} {}{guard}", arguments(harness, flags))
}

fn arguments(harness: Harness, flags: Flags) -> String {
    ["hook", harness.name()].into_iter().chain(flags.words()).collect::<Vec<_>>().join(" ")
}

impl HookEntry {
    /// `None` for someone else's hook.
    pub fn parse(line: &str) -> Option<Self> {
        let called = line.strip_prefix("& ").map(|rest| rest.replace("''", r"'\''"));
        let line = called.as_deref().unwrap_or(line).trim_end();
        let line = line.trim_end_matches(PASS_ON_EXIT_CODE);
        let telling = line.strip_suffix(TELLING_GUARD).or(line.strip_suffix(PORTABLE_GUARD));
        let words = shlex::split(telling.unwrap_or(line))?;
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let at = words.windows(2).position(|pair| pair[1] == "hook" && is_ours(pair[0]))?;
        let rest = &words[at + 2..];
        let unguarded = rest.strip_suffix(&["||", "true"]);
        let arguments = unguarded.unwrap_or(rest);
        let has_operator = arguments.iter().any(|word| word.contains([';', '&', '|', '<', '>']));
        let (options, others): (Vec<&str>, Vec<&str>) =
            arguments.iter().partition(|word| word.starts_with("--"));
        Some(Self {
            program: words[at].to_owned(),
            harness: others.first().map(|&word| word.to_owned()),
            flags: Flags {
                shadow: options.contains(&"--shadow"),
                no_jev: options.contains(&"--no-jev"),
                watch: options.contains(&"--watch"),
            },
            wakes: options.contains(&WAKE),
            guarded: unguarded.is_some() || telling.is_some(),
            tells: telling.is_some(),
            custom: at > 0 || others.len() > 1 || has_operator,
        })
    }

    /// Whether the program is still there. `None` if only a shell could tell.
    pub fn program_exists(&self) -> Option<bool> {
        let path = Path::new(&self.program);
        if path.is_absolute() {
            Some(path.is_file())
        } else {
            (!self.program.contains(['/', '$'])).then(|| on_path(&self.program).next().is_some())
        }
    }
}

fn is_ours(program: &str) -> bool {
    let path = Path::new(program);
    path.file_stem().is_some_and(|name| name == NAME) || is_this_program(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_keeps_its_form_and_reads_back() {
        let flags = Flags { shadow: true, no_jev: true, watch: false };
        let written =
            posix_line("/my tools/turnproof", Harness::Codex, flags, Scope::User).unwrap();
        assert_eq!(written, "'/my tools/turnproof' hook codex --shadow --no-jev || true");
        let (program, harness) = ("/my tools/turnproof".into(), Some("codex".into()));
        let (wakes, guarded, tells, custom) = (false, true, false, false);
        let entry = HookEntry { program, harness, flags, wakes, guarded, tells, custom };
        assert_eq!(HookEntry::parse(&written), Some(entry));
    }

    #[test]
    fn what_a_person_wrote_is_told_from_what_install_wrote() {
        let custom = |line| HookEntry::parse(line).map(|entry| entry.custom);
        assert_eq!(custom("turnproof hook codex"), Some(false));
        assert_eq!(custom("TURNPROOF_HOME=/x turnproof hook codex"), Some(true));
        assert_eq!(custom("turnproof hook codex && say done"), Some(true));
        assert_eq!(custom("turnproof hook codex>>hook.log"), Some(true));
        assert_eq!(custom("turnproof hook codex --shadow&&notify"), Some(true));
        assert_eq!(custom("/src/turnproof/notify hook codex"), None);
        assert_eq!(custom("turnproof-notify hook codex"), None);
        assert_eq!(custom("echo 'turnproof hook codex'"), None);
    }
}

#[test]
fn a_line_for_windows_is_read_back() {
    for (program, line) in [
        (
            r"C:\Users\kim\bin\turnproof.exe",
            "C:/Users/kim/bin/turnproof.exe hook gemini-cli --shadow; exit 0",
        ),
        (
            r"C:\Users\Pat O'Neil\turnproof.exe",
            "& 'C:/Users/Pat O''Neil/turnproof.exe' hook gemini-cli --shadow; exit 0",
        ),
    ] {
        let flags = Flags { shadow: true, ..Flags::default() };
        assert_eq!(windows_line(program, Harness::GeminiCli, flags), line);
        let entry = HookEntry::parse(line).unwrap();
        assert_eq!(
            (entry.program, entry.flags, entry.custom),
            (program.replace('\\', "/"), flags, false)
        );
    }
}
