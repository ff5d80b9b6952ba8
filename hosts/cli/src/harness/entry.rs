//! The command line that a harness is given as its hook.
//!
//! Codex withdraws its trust when a hook's entry changes, so the form must stay the same from one
//! release to the next.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use turnproof_core::transcript::Harness;

use super::{Scope, on_path};

const NAME: &str = "turnproof";

/// Some harnesses take a missing program for an order to go on, and loop for ever.
const GUARD: &str = "|| true";
/// The guard of a project's hook, which reaches teammates who have yet to install the program.
const TELLING_GUARD: &str = r#"|| echo '{"systemMessage":"[turnproof] This turn was not checked: this project uses turnproof, and the program is not installed here."}'"#;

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
pub struct Entry {
    pub program: String,
    /// The word after `hook`.
    pub harness: Option<String>,
    pub flags: Flags,
    pub guarded: bool,
    /// Whether its guard tells the person that the program is missing.
    pub tells: bool,
    /// True when it does more than `install` would have written. It is then never edited.
    pub custom: bool,
}

pub fn line(program: &str, harness: Harness, flags: Flags, scope: Scope<'_>) -> Result<String> {
    let program = shlex::try_quote(program)?;
    // The stop's hook speaks once a turn, which is enough.
    let guard =
        if matches!(scope, Scope::Project(_)) && !flags.watch { TELLING_GUARD } else { GUARD };
    let words = [&program, "hook", harness.name()].into_iter().chain(flags.words()).chain([guard]);
    Ok(words.collect::<Vec<_>>().join(" "))
}

impl Entry {
    /// `None` for someone else's hook.
    pub fn parse(line: &str) -> Option<Self> {
        let telling = line.trim_end().strip_suffix(TELLING_GUARD);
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

fn is_this_program(path: &Path) -> bool {
    let this = std::env::current_exe().and_then(|this| dunce::canonicalize(this));
    this.is_ok_and(|this| dunce::canonicalize(path).is_ok_and(|path| path == this))
}

/// How a hook should name this program. A package manager keeps a link in place across upgrades
/// and moves the file behind it, so a link on `PATH`, or the one that was run, comes first.
pub fn program(scope: Scope<'_>) -> Result<String> {
    // A project's settings are shared with people who keep the program somewhere else.
    let shared = matches!(scope, Scope::Project(_));
    if shared && on_path(NAME).next().is_some_and(|first| is_this_program(&first)) {
        return Ok(NAME.to_owned());
    }
    let as_run = std::env::args_os().next().map(PathBuf::from);
    let as_run = as_run.and_then(|path| std::path::absolute(path).ok());
    let link = on_path(NAME).chain(as_run).find(|path| is_this_program(path));
    let path = link.map_or_else(std::env::current_exe, Ok)?;
    let name = path.to_str().map(str::to_owned);
    name.with_context(|| format!("{} is not UTF-8: move the program elsewhere", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_keeps_its_form_and_reads_back() {
        let flags = Flags { shadow: true, no_jev: true, watch: false };
        let written = line("/my tools/turnproof", Harness::Codex, flags, Scope::User).unwrap();
        assert_eq!(written, "'/my tools/turnproof' hook codex --shadow --no-jev || true");
        let (program, harness) = ("/my tools/turnproof".into(), Some("codex".into()));
        let entry = Entry { program, harness, flags, guarded: true, tells: false, custom: false };
        assert_eq!(Entry::parse(&written), Some(entry));
    }

    #[test]
    fn what_a_person_wrote_is_told_from_what_install_wrote() {
        let custom = |line| Entry::parse(line).map(|entry| entry.custom);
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
