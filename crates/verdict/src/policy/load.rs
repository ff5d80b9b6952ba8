//! Decides which of the settings files are in force, and layers them over the defaults.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use turnproof_base::paths::{RecordedPath, is_within};
use turnproof_base::{id, sort};

use super::condition::catalog::Source;
use super::consent::Refusals;
use super::document::Document;
use super::rule::Rule;
use super::show::SettingOrigin;
use super::switches::{JevChoice, in_main_tree, trust_keys};
use super::validation::Requirement;
use super::vocabulary::vocabulary_tag;
use super::{Mode, Policy, Problem, SettingsFile, SettingsRole, Switches, Trust};
use crate::finding::RuleAction;
use crate::tried::RequirementKind;

/// Tables that can only keep things private, and so need no trust.
const SAFEGUARDS: [&str; 4] = ["jev", "llm", "models", "redact"];

impl Policy {
    /// Layers `files` over the defaults, for a session that has stayed in `cwd`.
    pub fn load(files: &[SettingsFile], cwd: &str) -> Self {
        Self::load_for(files, cwd, cwd)
    }

    /// The same for a session that began in `start`. The files of both folders apply.
    pub fn load_for(files: &[SettingsFile], start: &str, cwd: &str) -> Self {
        let mut policy = Self { start: start.to_owned(), ..Self::default() };
        let find = |role| files.iter().find(|file| file.role == role);
        policy.consent.given = find(SettingsRole::Key).is_some();
        let switches = find(SettingsRole::Switches).map_or(Ok(Switches::default()), Switches::read);
        let mut switches =
            switches.inspect_err(|problem| policy.report_damaged_switches(problem)).ok();
        find(SettingsRole::User).into_iter().for_each(|file| policy.take(file));

        let mut projects: Vec<_> =
            files.iter().filter(|file| file.role == SettingsRole::Project).collect();
        sort::by_key(&mut projects, |file| (!is_within(start, &file.folder()), file.path.len()));
        let keys: Vec<_> = projects.iter().map(|file| trust_keys(file, files)).collect();
        for (n, file) in projects.iter().enumerate() {
            // A worktree inside its own repository has a copy of the policy, which stands for both.
            let is_copied = keys[n + 1..].iter().any(|later| later[0] == keys[n][0]);
            if is_copied {
                policy.take_only_safeguards(file);
            } else {
                switches
                    .iter_mut()
                    .for_each(|switches| switches.revoke_for_other_projects(file, files));
                policy.take_project(file, &keys[n], switches.as_ref());
            }
        }
        // `[jev] enabled = false` in the main working tree also holds in a worktree on an older branch.
        for file in files.iter().filter(|file| file.role == SettingsRole::MainTree) {
            let remarks = policy.remarks.clone();
            policy.take_only_safeguards(&SettingsFile {
                role: SettingsRole::Project,
                ..file.clone()
            });
            policy.remarks = remarks;
        }
        if let Some((switches, file)) = switches.zip(find(SettingsRole::Switches)) {
            policy.switch(&switches, [start, cwd], &file.path);
            for dir in [start, cwd].iter().filter_map(|dir| in_main_tree(dir, files)) {
                let refusals =
                    switches.jev.iter().filter(|choice| !choice.allowed && choice.holds_in(&dir));
                policy.consent.choices.extend(refusals.cloned());
            }
        }
        policy.files = files.iter().map(|file| RecordedPath::new(&file.path)).collect();
        policy.finish()
    }

    /// The defaults and one file, taken as trusted: what an author lints and tests.
    pub fn alone(file: &SettingsFile) -> Result<Self, Vec<Problem>> {
        Ok(Self::default().with(file)?.finish())
    }

    /// Settles how facts are gathered, once every layer is in.
    fn finish(mut self) -> Self {
        let conditions: Vec<_> = self
            .rules
            .iter()
            .flat_map(Rule::conditions)
            .chain(self.requirements.iter().flat_map(Requirement::conditions))
            .collect();
        self.vocabulary.earlier_tasks = self.rules.iter().any(Rule::reads_earlier_tasks)
            || conditions.iter().any(|condition| condition.reads(Source::EarlierTasks));
        let names = |fact| conditions.iter().any(|condition| condition.names(fact));
        self.vocabulary.wants = super::vocabulary::Wants {
            base: self
                .requirements
                .iter()
                .any(|requirement| requirement.kind() == crate::tried::RequirementKind::Check),
            changed: names("changed"),
            lines: names("lines"),
            commands: names("commands"),
            ledger: self.settings.receipt || names("ledger") || names("runs"),
        };
        self.hash += &vocabulary_tag(&self.vocabulary);
        self
    }

    /// Whether a stop that was logged under the policy `hash` had its facts gathered as this
    /// policy would gather them.
    pub fn gathers_like(&self, hash: &str) -> bool {
        hash.split_once('+').map(|(_, tag)| tag) == self.hash.split_once('+').map(|(_, tag)| tag)
    }

    fn report_damaged_switches(&mut self, problem: &Problem) {
        self.problems.push(format!(
            "{problem}. Until it is mended or deleted, nothing is muted or trusted, and no model is asked."
        ));
        self.errors.push(problem.clone());
        self.refuse(Refusals::ALL);
    }

    fn take(&mut self, file: &SettingsFile) {
        match self.clone().with(file) {
            Ok(policy) => *self = policy,
            Err(errors) => {
                self.leave_out(file, errors);
                self.keep_quieter_settings(file);
            }
        }
    }

    fn leave_out(&mut self, file: &SettingsFile, errors: Vec<Problem>) {
        let first = errors.first().map(Problem::to_string).unwrap_or_default();
        self.problems.push(format!(
            "This policy file is left out until it is mended, and meanwhile no model is asked. {first}"
        ));
        self.errors.extend(errors);
        self.keep_privacy_settings(file);
    }

    /// `switches` is `None` when that file is damaged.
    fn take_project(&mut self, file: &SettingsFile, keys: &[String], switches: Option<&Switches>) {
        let content = file.content.as_deref().ok();
        let trust = switches.map_or(Trust::Untrusted, |switches| switches.trust_in(keys, content));
        self.trust = self.trust.max(Some(trust));
        if trust == Trust::Trusted {
            return self.take(file);
        }
        let last_trusted = switches.and_then(|switches| switches.last_trusted(file, keys));
        let state = match &last_trusted {
            Some(before) => {
                self.take(before);
                "has changed, so the version that you trusted stays in force"
            }
            None => {
                // The version that was trusted is lost. It may have set `shadow`, so this one is read for that.
                if trust == Trust::Changed || switches.is_none() {
                    self.keep_quieter_settings(file);
                }
                "is not trusted as it is, so its rules only log"
            }
        };
        if last_trusted.is_some() || needs_trust(file) {
            let path = &file.path;
            self.problems.push(format!(
                "{path} {state}. Review it with `turnproof policy trust`, in its folder."
            ));
        }
        let Some(with_file) = self.take_only_safeguards(file) else { return };
        let is_new = |rule: &Rule| self.rules.iter().all(|known| known.name != rule.name);
        let new: Vec<Rule> = with_file.rules.iter().filter(|rule| is_new(rule)).cloned().collect();
        for rule in new {
            self.copy_origin(&with_file, &format!("rules.{}.when", rule.name));
            self.rules.push(rule.untrusted());
            self.hash = id::digest(&[&with_file.hash, "untrusted"]);
        }
    }

    /// Takes only the tables that need no trust, such as `[redact]`. Returns the policy that the whole file would make.
    fn take_only_safeguards(&mut self, file: &SettingsFile) -> Option<Self> {
        let with_file =
            self.clone().with(file).map_err(|errors| self.leave_out(file, errors)).ok()?;
        for key in with_file.origins.keys().filter(|key| is_in_a_safeguard(key)) {
            self.copy_origin(&with_file, key);
        }
        self.protect_like(&with_file);
        self.remarks.clone_from(&with_file.remarks);
        Some(with_file)
    }

    fn copy_origin(&mut self, from: &Self, key: &str) {
        self.origins.extend(from.origins.get(key).map(|origin| (key.to_owned(), origin.clone())));
    }

    /// Takes what `install` and `off` have set for either of `dirs`.
    fn switch(&mut self, switches: &Switches, dirs: [&str; 2], path: &str) {
        // A session may move between projects. Jev is asked only if both its first and its current one allow it.
        let holds = |choice: &&JevChoice| match dirs.map(|dir| choice.holds_in(dir)) {
            [start, cwd] if choice.allowed => start && cwd,
            [start, cwd] => start || cwd,
        };
        self.consent.choices = switches.jev.iter().filter(holds).cloned().collect();
        for mute in switches.muted.iter().filter(|mute| dirs.iter().any(|dir| mute.holds_in(dir))) {
            let key = match mute.rule.as_deref() {
                None => {
                    self.settings.mode = Mode::Off;
                    "mode".to_owned()
                }
                Some(name) => {
                    let rules = self.rules.iter_mut().filter(|rule| rule.name == name);
                    let requirements = self
                        .requirements
                        .iter_mut()
                        .filter(|requirement| requirement.rule() == name);
                    let actions = rules
                        .map(|rule| &mut rule.action)
                        .chain(requirements.map(|requirement| &mut requirement.action));
                    actions.for_each(|action| *action = RuleAction::Off);
                    self.plain_items.retain(|item| RequirementKind::Item.rule(&item.name) != name);
                    self.settings.mute(name);
                    format!("{}{name}.action", if name.contains('.') { "" } else { "rules." })
                }
            };
            self.hash = id::digest(&[&self.hash, &key]);
            self.origins.insert(key, SettingOrigin::new(path, None));
        }
    }
}

fn is_in_a_safeguard(key: &str) -> bool {
    key.split('.').next().is_some_and(|table| SAFEGUARDS.contains(&table))
}

/// False for a file that holds nothing but safeguards. Also for one that does not parse, which gets a message of its own.
fn needs_trust(file: &SettingsFile) -> bool {
    type Keys = BTreeMap<String, IgnoredAny>;
    let read = Document::read::<Keys>(&file.path, file.bytes().unwrap_or_default());
    read.is_ok_and(|(_, table)| !table.keys().all(|key| is_in_a_safeguard(key)))
}
