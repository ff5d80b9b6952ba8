//! Adds checks to the end of a project's policy, and leaves all that it holds as it is.

use std::collections::BTreeSet;

use turnproof_core::policy::{MAX_CHECKS, SettingsFile};
use turnproof_core::{paths, text};

use super::proposal::Proposal;
use crate::commands::policy_file::PolicyFile;
use crate::terminal;

const HEADER: &str =
    "# turnproof runs these checks when an agent stops. Only a new failure sends it back.\n";

/// True if the file is missing, or holds only comments.
pub fn sets_nothing(file: &PolicyFile) -> bool {
    file.text.parse::<toml::Table>().is_ok_and(|table| table.is_empty())
}

/// The file with `checks` added. Nothing is written.
pub fn with_checks(file: &PolicyFile, checks: &[Proposal]) -> SettingsFile {
    let mut added = String::new();
    for Proposal { name, run, dir, .. } in checks {
        added += &format!("\n[checks.{name}]\nrun = {}\n", toml::Value::from(&**run));
        if !dir.is_empty() {
            added += &format!("dir = {}\n", toml::Value::from(&**dir));
        }
    }
    let text = if file.before.is_some() { &file.text } else { HEADER };
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let last_line_end = if text.is_empty() || text.ends_with('\n') { "" } else { newline };
    file.with(&[text, last_line_end, &added.replace('\n', newline)].concat())
}

/// Drops the proposals whose job a check does already, and gives the others names such as `web-test`.
pub fn additions(mut proposals: Vec<Proposal>, existing: &[Proposal]) -> Vec<Proposal> {
    proposals.retain(|new| {
        !existing
            .iter()
            .any(|old| old.dir == new.dir && (old.kind == new.kind || old.run == new.run))
    });
    let room = MAX_CHECKS.saturating_sub(existing.len());
    if proposals.len() > room {
        let left_out = terminal::count(proposals.len() - room, "check");
        terminal::warning(&format!("a policy holds {MAX_CHECKS} checks, so {left_out} had to go"));
        proposals.sort_by_key(|check| check.kind);
        proposals.truncate(room);
    }
    let mut taken: BTreeSet<String> = existing.iter().map(|check| check.name.clone()).collect();
    for check in &mut proposals {
        let stem = format!("{}-{}", paths::file_name(&check.dir), terminal::word(check.kind));
        let stem = stem.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let stem = text::tail(&stem, 40).trim_start_matches(|c: char| !c.is_ascii_alphabetic());
        let mut names = [stem.to_owned()].into_iter().chain((2..).map(|n| format!("{stem}-{n}")));
        check.name = names.find(|name| taken.insert(name.clone())).expect("the names never end");
    }
    proposals
}
