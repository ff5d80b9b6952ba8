//! Decides which of the settings files are in force, and layers them over the defaults.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use turnproof_base::paths::RecordedPath;
use turnproof_base::{id, sort};

use super::condition::catalog::Source;
use super::consent::Refusals;
use super::document::Document;
use super::rule::Rule;
use super::show::Origin;
use super::switches::{JevChoice, in_main_tree, trust_keys};
use super::validation::Requirement;
use super::vocabulary::vocabulary_tag;
use super::{Mode, Policy, Problem, Role, SettingsFile, Switches, Trust, is_within};
use crate::finding::RuleAction;
use crate::ticks::TickKind;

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
        policy.consent.given = find(Role::Key).is_some();
        let switches = find(Role::Switches).map_or(Ok(Switches::default()), Switches::read);
        let mut switches = switches.inspect_err(|problem| policy.lose_switches(problem)).ok();
        find(Role::User).into_iter().for_each(|file| policy.take(file));

        let mut projects: Vec<_> = files.iter().filter(|it| it.role == Role::Project).collect();
        sort::by_key(&mut projects, |file| (!is_within(&file.folder(), start), file.path.len()));
        let keys: Vec<_> = projects.iter().map(|file| trust_keys(file, files)).collect();
        for (n, file) in projects.iter().enumerate() {
            // A worktree inside its own repository has a copy of the policy, which stands for both.
            let is_copied = keys[n + 1..].iter().any(|later| later[0] == keys[n][0]);
            if is_copied {
                policy.overhear(file);
            } else {
                switches.iter_mut().for_each(|it| it.revoke_for_other_projects(file, files));
                policy.take_project(file, &keys[n], switches.as_ref());
            }
        }
        // Trust given in the main working tree holds in the others, and so does a no.
        for file in files.iter().filter(|file| file.role == Role::MainTree) {
            let remarks = policy.remarks.clone();
            policy.overhear(&SettingsFile { role: Role::Project, ..file.clone() });
            policy.remarks = remarks;
        }
        if let Some((switches, file)) = switches.zip(find(Role::Switches)) {
            policy.switch(&switches, [start, cwd], &file.path);
            for dir in [start, cwd].iter().filter_map(|dir| in_main_tree(dir, files)) {
                let refusals = switches.jev.iter().filter(|it| !it.allowed && it.holds_in(&dir));
                policy.consent.choices.extend(refusals.cloned());
            }
        }
        policy.files = files.iter().map(|file| RecordedPath::new(&file.path)).collect();
        policy.sealed()
    }

    /// The defaults and one file, taken as trusted: what an author lints and tests.
    pub fn alone(file: &SettingsFile) -> Result<Self, Vec<Problem>> {
        Ok(Self::default().with(file)?.sealed())
    }

    /// Settles how facts are gathered, once every layer is in.
    fn sealed(mut self) -> Self {
        let conditions: Vec<_> = self
            .rules
            .iter()
            .flat_map(Rule::conditions)
            .chain(self.requirements.iter().flat_map(Requirement::conditions))
            .collect();
        self.vocabulary.earlier_tasks = self.rules.iter().any(Rule::reads_earlier_tasks)
            || conditions.iter().any(|condition| condition.reads(Source::EarlierTasks));
        let names = |fact| conditions.iter().any(|it| it.names(fact));
        self.vocabulary.wants = super::vocabulary::Wants {
            base: self.requirements.iter().any(|it| it.kind() == crate::ticks::TickKind::Check),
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

    fn lose_switches(&mut self, problem: &Problem) {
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
                self.salvage_restraint(file);
            }
        }
    }

    fn leave_out(&mut self, file: &SettingsFile, errors: Vec<Problem>) {
        let first = errors.first().map(Problem::to_string).unwrap_or_default();
        self.problems.push(format!(
            "This policy file is left out until it is mended, and meanwhile no model is asked. {first}"
        ));
        self.errors.extend(errors);
        self.salvage_privacy(file);
    }

    /// `switches` is `None` when that file is damaged.
    fn take_project(&mut self, file: &SettingsFile, keys: &[String], switches: Option<&Switches>) {
        let content = file.content.as_deref().ok();
        let trust = switches.map_or(Trust::Untrusted, |it| it.trust_in(keys, content));
        self.trust = self.trust.max(Some(trust));
        if trust == Trust::Trusted {
            return self.take(file);
        }
        let last_trusted = switches.and_then(|it| it.last_trusted(file, keys));
        let state = match &last_trusted {
            Some(before) => {
                self.take(before);
                "has changed, so the version that you trusted stays in force"
            }
            None => {
                // It was trusted, or may have been, and what it said then is not known.
                if trust == Trust::Changed || switches.is_none() {
                    self.salvage_restraint(file);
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
        let Some(heard) = self.overhear(file) else { return };
        let is_new = |rule: &Rule| self.rules.iter().all(|known| known.name != rule.name);
        let new: Vec<Rule> = heard.rules.iter().filter(|it| is_new(it)).cloned().collect();
        for rule in new {
            self.copy_origin(&heard, &format!("rules.{}.when", rule.name));
            self.rules.push(rule.untrusted());
            self.hash = id::digest(&[&heard.hash, "untrusted"]);
        }
    }

    /// Takes only the safeguards from a file. Gives what would be in force with all of it.
    fn overhear(&mut self, file: &SettingsFile) -> Option<Self> {
        let heard = self.clone().with(file).map_err(|errors| self.leave_out(file, errors)).ok()?;
        for key in heard.origins.keys().filter(|key| is_in_a_safeguard(key)) {
            self.copy_origin(&heard, key);
        }
        self.protect_like(&heard);
        self.remarks.clone_from(&heard.remarks);
        Some(heard)
    }

    fn copy_origin(&mut self, from: &Self, key: &str) {
        self.origins.extend(from.origins.get(key).map(|origin| (key.to_owned(), origin.clone())));
    }

    /// Takes what `install` and `off` have set for either of `dirs`.
    fn switch(&mut self, switches: &Switches, dirs: [&str; 2], path: &str) {
        // A no for either folder holds, but a yes has to cover both.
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
                    self.plain_items.retain(|item| TickKind::Item.rule(&item.name) != name);
                    self.settings.mute(name);
                    format!("{}{name}.action", if name.contains('.') { "" } else { "rules." })
                }
            };
            self.hash = id::digest(&[&self.hash, &key]);
            self.origins.insert(key, Origin::new(path, None));
        }
    }
}

fn is_in_a_safeguard(key: &str) -> bool {
    key.split('.').next().is_some_and(|table| SAFEGUARDS.contains(&table))
}

/// False for a file that holds nothing but safeguards. One that does not parse is told of as such.
fn needs_trust(file: &SettingsFile) -> bool {
    type Keys = BTreeMap<String, IgnoredAny>;
    let read = Document::read::<Keys>(&file.path, file.bytes().unwrap_or_default());
    read.is_ok_and(|(_, table)| !table.keys().all(|key| is_in_a_safeguard(key)))
}
