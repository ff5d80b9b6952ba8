//! Layers the settings files over the defaults.

use std::collections::BTreeMap;

use super::document::Document;
use super::layer::{Layer, MAX_STEERS};
use super::place::Place;
use super::probe::Probe;
use super::problem::check_name;
use super::rule::Rule;
use super::show::Origin;
use super::{
    Mode, PlainItem, Policy, Problem, Role, RuleAction, SettingsFile, Switches, TickKind, Trust,
    glob,
};
use crate::evidence::{Vocabulary, paths};
use crate::id;

/// How many entries each table and list may have in one file.
const MAX_ENTRIES: [(&str, usize); 7] = [
    ("rules", 100),
    ("checks", 16),
    ("checklist", 32),
    ("judges", 8),
    ("test_commands", 200),
    ("pass_phrases", 200),
    ("ignored_paths", 200),
];

impl Policy {
    /// Layers `files` over the defaults, for a stop in `cwd`. A broken file is left out.
    pub fn load(files: &[SettingsFile], cwd: &str) -> Self {
        let mut policy = Self::default();
        let find = |role| files.iter().find(|file| file.role == role);
        let switches =
            find(Role::Switches).map(Switches::read).transpose().unwrap_or_else(|problem| {
                policy.problems.push(format!(
                    "{problem}. Until it is mended or deleted, nothing is muted or trusted."
                ));
                policy.errors.push(problem);
                None
            });
        let switches = switches.unwrap_or_default();
        if let Some(file) = find(Role::User) {
            policy.take(file);
        }
        if let Some(file) = find(Role::Project) {
            policy.trust =
                file.content.as_ref().ok().map(|bytes| switches.trust_in(&file.path, bytes));
            match policy.trust {
                Some(Trust::Untrusted) => policy.overhear(file, "is not trusted yet"),
                Some(Trust::Changed) => policy.overhear(file, "has changed since it was trusted"),
                Some(Trust::Trusted) | None => policy.take(file),
            }
        }
        if let Some(file) = find(Role::Switches) {
            policy.mute(&switches, cwd, &file.path);
        }
        policy.files = files.iter().map(|file| paths::resolve(&file.path, "")).collect();
        policy.sealed()
    }

    /// The defaults and one file, taken as trusted: what an author lints and tests.
    pub fn alone(file: &SettingsFile) -> Result<Self, Vec<Problem>> {
        Ok(Self::default().with(file)?.sealed())
    }

    /// Settles how facts are gathered, once every layer is in.
    fn sealed(mut self) -> Self {
        self.vocabulary.earlier_tasks = self.rules.iter().any(Rule::reads_earlier_tasks)
            || self.probes.iter().any(Probe::reads_earlier_tasks);
        self.hash += &vocabulary_tag(&self.vocabulary);
        self
    }

    /// Whether a stop that was logged under the policy `hash` had its facts gathered as this
    /// policy would gather them.
    pub fn gathers_like(&self, hash: &str) -> bool {
        hash.split_once('+').map(|(_, tag)| tag) == self.hash.split_once('+').map(|(_, tag)| tag)
    }

    fn take(&mut self, file: &SettingsFile) {
        match self.clone().with(file) {
            Ok(policy) => *self = policy,
            Err(errors) => {
                let first = errors.first().map(Problem::to_string).unwrap_or_default();
                self.errors.extend(errors);
                let may_send = !may_refuse_sending(file);
                let also = if may_send { "" } else { ", and meanwhile no model is asked" };
                self.problems.push(format!(
                    "This policy file is left out until it is mended{also}. {first}"
                ));
                self.jev_enabled &= may_send;
                self.opinions.settings.refused |= !may_send;
            }
        }
    }

    /// Takes from an untrusted file only the rules that it adds, and lets those do nothing but log.
    fn overhear(&mut self, file: &SettingsFile, state: &str) {
        self.problems.push(format!(
            "{} {state}, so its rules only log and nothing else in it applies. Review it with `turnproof policy trust`.",
            file.path
        ));
        match self.clone().with(file) {
            Ok(heard) => {
                let is_new = |rule: &Rule| self.rules.iter().all(|known| known.name != rule.name);
                let new: Vec<Rule> =
                    heard.rules.into_iter().filter(is_new).map(Rule::untrusted).collect();
                for rule in &new {
                    let key = format!("rules.{}.when", rule.name);
                    self.origins
                        .extend(heard.origins.get(&key).map(|origin| (key, origin.clone())));
                }
                self.rules.extend(new);
                self.hash = id::digest(&[&heard.hash, "untrusted"]);
            }
            Err(errors) => self.errors.extend(errors),
        }
    }

    fn with(mut self, file: &SettingsFile) -> Result<Self, Vec<Problem>> {
        let (document, layer) =
            Document::read::<Layer>(&file.path, file.bytes().map_err(|it| vec![it])?)
                .map_err(|problem| vec![problem])?;
        within_limits(&document, &layer).map_err(|problem| vec![problem])?;
        let mut problems = self.take_opinions(&layer, &document, file.role);
        problems.extend(self.apply(&layer, &document));
        problems.sort_by_key(|problem| problem.line);
        if file.role == Role::Project {
            self.project_dir = Some(paths::resolve(&file.path, ".."));
        }
        self.hash = id::digest(&[&self.hash, &document.text]);
        if problems.is_empty() { Ok(self) } else { Err(problems) }
    }

    fn apply(&mut self, layer: &Layer, file: &Document) -> Vec<Problem> {
        let mut results = Vec::new();
        self.mode = layer.mode.unwrap_or(self.mode);
        let allowed = 0..=MAX_STEERS.into();
        match Place("").within("max_steers_per_task", layer.max_steers_per_task, allowed) {
            Ok(Some(steers)) => self.max_steers_per_task = steers as u32,
            Ok(None) => {}
            Err(it) => results.push(Err(file.problem(&it.key, &it.message))),
        }
        results.push(self.extend_vocabulary(layer, file));
        let watch = layer.watch.as_ref().map_or(Ok(()), |table| self.watch.apply(table));
        results.push(watch.map_err(|it| file.problem(&it.key, &it.message)));
        results.extend(self.take_rules(layer, file));
        results.extend(self.take_probes(layer, file));
        // Once Jev is off it stays off, so the file that turned it off remains the origin.
        let origins = file.keys().filter(|(key, _)| self.jev_enabled || *key != "jev.enabled");
        let origins: Vec<_> = origins
            .map(|(key, line)| (key.to_owned(), Origin::new(file.path, Some(line))))
            .collect();
        self.origins.extend(origins);
        self.jev_enabled &= layer.jev.as_ref().and_then(|jev| jev.enabled).unwrap_or(true);
        results.into_iter().filter_map(Result::err).collect()
    }

    fn take_rules(&mut self, layer: &Layer, file: &Document) -> Vec<Result<(), Problem>> {
        let mut results = Vec::new();
        for (name, table) in &layer.rules {
            if table.when.is_some() {
                self.forget(&format!("rules.{name}"));
            }
            results.push(Rule::read(name, table, &self.rules, file).map(|rule| {
                match self.rules.iter_mut().find(|known| known.name == rule.name) {
                    Some(known) => *known = rule,
                    None => self.rules.push(rule),
                }
            }));
        }
        results
    }

    fn take_probes(&mut self, layer: &Layer, file: &Document) -> Vec<Result<(), Problem>> {
        let mut results = Vec::new();
        // A check that stands first in the file runs first, and so is surest of its time.
        let mut checks: Vec<_> = layer.checks.iter().collect();
        checks.sort_by_key(|(name, _)| file.line(&TickKind::Check.rule(name)));
        for (name, table) in checks {
            self.forget(&TickKind::Check.rule(name));
            results.push(Probe::check(name, table, file).map(|probe| self.probes.push(probe)));
        }
        for (name, table) in &layer.checklist {
            self.forget(&TickKind::Item.rule(name));
            results.push(match &table.ask {
                Some(ask) => {
                    PlainItem::read(name, ask, file).map(|item| self.plain_items.push(item))
                }
                None => Probe::item(name, table, file).map(|probe| self.probes.push(probe)),
            });
        }
        results
    }

    fn extend_vocabulary(&mut self, layer: &Layer, file: &Document) -> Result<(), Problem> {
        let globs = glob::read(file, "ignored_paths", &layer.ignored_paths)?;
        let Vocabulary { test_commands, pass_phrases, ignored_paths, .. } = &mut self.vocabulary;
        let lists = [
            ("test_commands", &layer.test_commands, test_commands),
            ("pass_phrases", &layer.pass_phrases, pass_phrases),
            ("ignored_paths", &globs, ignored_paths),
        ];
        for (key, written, list) in lists {
            for (n, entry) in written.iter().enumerate() {
                let place = format!("{key}.{n}");
                // A no-break space that came with pasted text would never match anything.
                let entry = file.filled(&place, entry)?.replace('\u{a0}', " ");
                if !list.contains(&entry) {
                    self.origins.insert(
                        format!("{key}={entry}"),
                        Origin::new(file.path, file.line(&place)),
                    );
                    list.push(entry);
                }
            }
        }
        Ok(())
    }

    /// Drops the check or item of a table that is written anew, and where its values came from.
    pub(super) fn forget(&mut self, table: &str) {
        self.probes.retain(|probe| probe.rule() != table);
        self.plain_items.retain(|item| TickKind::Item.rule(&item.name) != table);
        self.origins
            .retain(|key, _| !key.strip_prefix(table).is_some_and(|rest| rest.starts_with('.')));
    }

    fn mute(&mut self, switches: &Switches, cwd: &str, path: &str) {
        for mute in switches.muted.iter().filter(|mute| mute.holds_in(cwd)) {
            let key = match mute.rule.as_deref() {
                None => {
                    self.mode = Mode::Off;
                    "mode".to_owned()
                }
                Some(name) => {
                    let rules = self.rules.iter_mut().filter(|rule| rule.name == name);
                    let probes = self.probes.iter_mut().filter(|probe| probe.rule() == name);
                    let actions = rules
                        .map(|rule| &mut rule.action)
                        .chain(probes.map(|probe| &mut probe.action));
                    actions.for_each(|action| *action = RuleAction::Off);
                    self.plain_items.retain(|item| TickKind::Item.rule(&item.name) != name);
                    self.opinions.mute(name);
                    self.watch.mute(name);
                    format!("{}{name}.action", if name.contains('.') { "" } else { "rules." })
                }
            };
            self.hash = id::digest(&[&self.hash, &key]);
            self.origins.insert(key, Origin::new(path, None));
        }
    }
}

/// A slip elsewhere in a file must not undo its author's `enabled = false`, so that word is sought
/// in the bytes. A file that cannot be read, or that is in UTF-16, may hold it unseen.
fn may_refuse_sending(file: &SettingsFile) -> bool {
    let may_hold_it =
        |bytes: &Vec<u8>| memchr::memmem::find(bytes, b"enabled").is_some() || bytes.contains(&0);
    file.content.as_ref().map_or(true, may_hold_it)
}

/// Refuses a file with more entries than a hook has time for, or with a name unfit for a steer.
fn within_limits(file: &Document, layer: &Layer) -> Result<(), Problem> {
    let names: BTreeMap<&str, Vec<&String>> = BTreeMap::from([
        ("rules", layer.rules.keys().collect()),
        ("checks", layer.checks.keys().collect()),
        ("checklist", layer.checklist.keys().collect()),
        ("judges", layer.judges.keys().collect()),
    ]);
    for (table, most) in MAX_ENTRIES {
        let named = names.get(table).map_or(&[][..], Vec::as_slice);
        let list_is_longer = named.is_empty() && file.has(&format!("{table}.{most}"));
        if named.len() > most || list_is_longer {
            return Err(file.problem(table, &format!("`{table}` has more than {most} entries")));
        }
        for name in named {
            check_name(name).map_err(|why| file.problem(&format!("{table}.{name}"), &why))?;
        }
    }
    Ok(())
}

/// Ends a policy's hash, so that a replay can tell whether facts were gathered the same way.
fn vocabulary_tag(vocabulary: &Vocabulary) -> String {
    if *vocabulary == Vocabulary::default() {
        return String::new();
    }
    let Vocabulary { test_commands, pass_phrases, ignored_paths, earlier_tasks } = vocabulary;
    let lists = [test_commands, pass_phrases, ignored_paths].map(|list| list.join("\n"));
    let reach = if *earlier_tasks { "e" } else { "" };
    format!("+{}{reach}", &id::digest(&lists.each_ref().map(String::as_str))[..8])
}
