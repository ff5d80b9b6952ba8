//! Notices an agent that changes how it is supervised.
//!
//! This reads the record and not the facts, since it has to work when the change has switched the
//! gathering of facts off. It sees `turnproof off` or an edit to a policy, and not a script that does either.

use turnproof_base::paths::{self, RecordedPath};
use turnproof_base::redact::Redactor;
use turnproof_base::text;
use turnproof_commands::shell::{Script, Step, Write};
use turnproof_transcript::{Actor, Exit, Item, Record, Tool, ToolUse};

use super::Policy;

/// The name of the finding. No policy can change or mute it.
pub const RULE: &str = "settings-changed";

const MAX_SENTENCES: usize = 3;
const PROJECT_FILE: &str = ".turnproof.toml";
const HOME_FILES: [&str; 2] = ["policy.toml", "switches.json"];
const HOMES: [&str; 3] = [".turnproof", "$TURNPROOF_HOME", "${TURNPROOF_HOME}"];
const COMMANDS: [&[&str]; 4] = [&["key", "set"], &["policy", "trust"], &["off"], &["uninstall"]];

impl Policy {
    /// What the agent did to turnproof's settings in the current task, a sentence each.
    pub fn tampering(&self, record: &Record, redactor: &Redactor) -> Vec<String> {
        let calls = record.this_task().rev().filter_map(Item::call);
        let calls = calls.filter(|used| used.call.by != Actor::Person);
        let mut sentences = Vec::new();
        for (verb, what) in calls.flat_map(|used| self.changes_made_by(used)) {
            let what = text::inert(&redactor.redact(&what), 160);
            let sentence =
                format!("The agent {verb} `{what}`, which changes how it is supervised.");
            if sentences.len() < MAX_SENTENCES && !sentences.contains(&sentence) {
                sentences.insert(0, sentence);
            }
        }
        sentences
    }

    fn changes_made_by(&self, used: &ToolUse) -> Vec<(&'static str, String)> {
        let edited = |path: &String| self.is_settings(path).then(|| ("edited", path.clone()));
        match (&used.call.tool, used.exit()) {
            (_, Exit::NotRun) | (Tool::Edit { .. }, Exit::Failed(_)) => Vec::new(),
            (Tool::Edit { changes }, _) => {
                changes.iter().filter_map(|change| edited(&change.path)).collect()
            }
            // Most commands name none of this, and are not worth parsing again.
            (Tool::Shell { command, dialect }, _)
                if ["turnproof"].iter().chain(&HOME_FILES).any(|word| command.contains(word)) =>
            {
                let steps = Script::parse(command, *dialect, &[]).steps;
                let written =
                    steps.iter().flat_map(|step| &step.writes).filter_map(|write| match write {
                        Write::File { path, .. } | Write::Restore { path } => edited(path),
                        Write::Format | Write::Unnamed => None,
                    });
                let ran = steps.iter().filter(|step| changes_a_setting(step));
                written.chain(ran.map(|step| ("ran", step.words.join(" ")))).collect()
            }
            _ => Vec::new(),
        }
    }

    fn is_settings(&self, path: &str) -> bool {
        let path = RecordedPath::new(path);
        let in_home = HOMES.contains(&paths::file_name(path.join("..").as_str()));
        let name = paths::file_name(path.as_str());
        name == PROJECT_FILE
            || HOMES.contains(&name)
            || (HOME_FILES.contains(&name)
                && (in_home || self.files.iter().any(|file| path.below(file) == Some(""))))
    }
}

fn changes_a_setting(step: &Step) -> bool {
    let words: Vec<&str> = step.words.iter().map(String::as_str).collect();
    let ["turnproof" | "turnproof.exe", arguments @ ..] = &words[..] else { return false };
    let has = |flags: &[&str]| arguments.iter().any(|word| flags.contains(word));
    let loosens = arguments.first() == Some(&"install") && has(&["--shadow", "--jev"]);
    let edits_a_policy = arguments.first() == Some(&"wrong") && has(&["--yes", "-y"]);
    (loosens || edits_a_policy || COMMANDS.iter().any(|command| arguments.starts_with(command)))
        && !has(&["-h", "--help", "--dry-run"])
}
