//! Lays one policy file over what is in force so far.

use serde_json::{Value, json};
use turnproof_base::paths::RecordedPath;
use turnproof_base::redact::Pattern;
use turnproof_base::{id, sort};

use super::document::Document;
use super::problem::{BAD_NAME, is_plain_name};
use super::rule::{self, Rule};
use super::settings::{Invalid, Settings};
use super::show::SettingOrigin;
use super::validation::Requirement;
use super::{PlainItem, Policy, Problem, SettingsFile, SettingsRole, glob};
use crate::policy::Vocabulary;
use crate::tried::RequirementKind;

pub const MAX_PATTERNS: usize = 32;

/// How many entries each table and list may have in one file.
const MAX_ENTRIES: [(&str, usize); 8] = [
    ("redact.patterns", MAX_PATTERNS),
    ("rules", 100),
    ("checks", super::MAX_CHECKS),
    ("checklist", 32),
    ("judges", 8),
    ("test_commands", 200),
    ("pass_phrases", 200),
    ("ignored_paths", 200),
];

impl Policy {
    pub(super) fn with(mut self, file: &SettingsFile) -> Result<Self, Vec<Problem>> {
        let bytes = file.bytes().map_err(|problem| vec![problem])?;
        let (mut document, layer) = Document::read_despite_mistakes::<Settings>(&file.path, bytes)?;
        if file.role == SettingsRole::Project {
            self.project_dirs.push(file.folder());
            document.dir = Some(file.folder());
            document.folder = self.folder_in_facts(&file.folder());
        }
        within_limits(&document, &layer).map_err(|problem| vec![problem])?;
        let mut problems = self.take_values(&layer, &document, file.role);
        problems.extend(self.apply(&layer, &document, file.role));
        problems.retain(|problem| !document.follows_from_a_fault(problem));
        problems.append(&mut document.faults);
        sort::by_key(&mut problems, |problem| problem.line);
        problems.dedup();

        self.hash = id::digest(&[&self.hash, &document.text]);
        if problems.is_empty() { Ok(self) } else { Err(problems) }
    }

    /// How facts name a policy's directory. Where there is no session, they start at it.
    fn folder_in_facts(&self, dir: &str) -> String {
        let root = RecordedPath::new(self.root(&self.start));
        if self.start.is_empty() { String::new() } else { RecordedPath::new(dir).shortened(&root) }
    }

    fn apply(&mut self, layer: &Settings, file: &Document, role: SettingsRole) -> Vec<Problem> {
        let mut results = Vec::new();
        results.push(self.extend_vocabulary(layer, file));
        results.extend(self.take_rules(layer, file));
        results.extend(self.take_requirements(layer, file));
        results.extend(self.take_patterns(layer, file));
        self.remarks.extend(glob::remarks(layer, file));
        // `policy show` names the file that decided `jev.enabled`. That is never a later file after a
        // refusal, nor a project's file that says `true`.
        let says_yes = layer.jev.as_ref().is_some_and(|jev| jev.enabled == Some(true));
        let is_moot = self.consent.refused.jev || (says_yes && role == SettingsRole::Project);
        let origins = file.keys().filter(|(key, _)| !is_moot || *key != "jev.enabled");
        self.origins.extend(
            origins.map(|(key, line)| (key.to_owned(), SettingOrigin::new(file.path, Some(line)))),
        );
        self.consent.take(layer, role);
        results.into_iter().filter_map(Result::err).collect()
    }

    /// Lays the file's plain values over those in force.
    fn take_values(
        &mut self,
        layer: &Settings,
        file: &Document,
        role: SettingsRole,
    ) -> Vec<Problem> {
        let (mut written, mut problems): (Value, _) = (file.values(), Vec::new());
        let mut note = |table: &str, result: Result<(), Invalid>| {
            problems.extend(
                result.err().map(|(key, why)| file.problem(&format!("{table}.{key}"), why)),
            );
        };
        match &layer.llm {
            // Otherwise a repository could have the record and any variable sent wherever it likes.
            Some(llm) if role == SettingsRole::Project && llm.names_endpoint() => {
                let why = "a project's [llm] holds only `enabled`. The endpoint and its key belong in \
                           your own policy.toml";
                note("llm", Err((String::new(), why)));
            }
            llm => llm.iter().for_each(|llm| note("llm", llm.read().map(drop))),
        }
        for (name, table) in &layer.judges {
            self.forget(&format!("judges.{name}"));
            note(&format!("judges.{name}"), table.read(name).map(drop));
        }
        for (table, weighing) in
            layer.watch.all().map(|(symptom, weighing)| (symptom.rule(), weighing))
        {
            let threshold = weighing.by_costs(file.has(&format!("{table}.threshold")));
            if let Ok(Some(threshold)) = threshold {
                written["watch"][table.trim_start_matches("watch.")]["threshold"] =
                    json!(threshold);
            }
            note(table, threshold.map(drop));
        }
        self.settings = self.settings.under(&written);
        self.settings.watch.enabled =
            self.settings.watch.enabled.or(file.has("watch").then_some(true));
        problems
    }

    fn take_patterns(&mut self, layer: &Settings, file: &Document) -> Vec<Result<(), Problem>> {
        let sources = layer.redact.iter().flat_map(|table| &table.patterns).enumerate();
        let taken = sources.map(|(n, source)| {
            let place = format!("redact.patterns.{n}");
            self.add_pattern(Pattern::new(source).map_err(|why| file.problem(&place, &why))?);
            let origin = SettingOrigin::new(file.path, file.line(&place));
            self.origins.entry(format!("redact.patterns={source}")).or_insert(origin);
            Ok(())
        });
        taken.collect()
    }

    pub(super) fn add_pattern(&mut self, pattern: Pattern) {
        if self.secret_patterns.iter().all(|known| known.source() != pattern.source()) {
            self.secret_patterns.push(pattern);
        }
    }

    fn take_rules(&mut self, layer: &Settings, file: &Document) -> Vec<Result<(), Problem>> {
        let mut results = Vec::new();
        for (name, table) in &layer.rules {
            if table.when.is_some() {
                self.forget(&format!("rules.{name}"));
            }
            // `Rule::read` stops at a mistake in `when`. This reports one in `unless` in the same pass.
            let unless =
                rule::compile(file, &format!("rules.{name}.unless"), table.unless.as_deref());
            results.push(unless.map(drop));
            results.push(Rule::read(name, table, &self.rules, file).map(|rule| {
                match self.rules.iter_mut().find(|known| known.name == rule.name) {
                    Some(known) => *known = rule,
                    None => self.rules.push(rule),
                }
            }));
        }
        results
    }

    fn take_requirements(&mut self, layer: &Settings, file: &Document) -> Vec<Result<(), Problem>> {
        let mut results = Vec::new();
        // Checks run in the order in which the file has them.
        let mut checks: Vec<_> = layer.checks.iter().collect();
        sort::by_key(&mut checks, |&(name, _)| {
            (file.line(&RequirementKind::Check.rule(name)), name)
        });
        for (name, table) in checks {
            self.forget(&RequirementKind::Check.rule(name));
            results.push(
                Requirement::check(name, table, file)
                    .map(|requirement| self.requirements.push(requirement)),
            );
        }
        for (name, table) in &layer.checklist {
            self.forget(&RequirementKind::Item.rule(name));
            results.push(match &table.ask {
                Some(ask) => {
                    PlainItem::read(name, ask, file).map(|item| self.plain_items.push(item))
                }
                None => Requirement::item(name, table, file)
                    .map(|requirement| self.requirements.push(requirement)),
            });
        }
        results
    }

    fn extend_vocabulary(&mut self, layer: &Settings, file: &Document) -> Result<(), Problem> {
        let mut globs = glob::read(file, "ignored_paths", &layer.ignored_paths)?;
        if !file.folder.is_empty() {
            globs.iter_mut().for_each(|glob| *glob = format!("{}/{glob}", file.folder));
        }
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
                        SettingOrigin::new(file.path, file.line(&place)),
                    );
                    list.push(entry);
                }
            }
        }
        Ok(())
    }

    /// Drops the check or item of a table that is written anew, and where its values came from.
    pub(super) fn forget(&mut self, table: &str) {
        self.requirements.retain(|requirement| requirement.rule() != table);
        self.plain_items.retain(|item| RequirementKind::Item.rule(&item.name) != table);
        self.origins
            .retain(|key, _| !key.strip_prefix(table).is_some_and(|rest| rest.starts_with('.')));
    }
}

/// Refuses a file with more entries than a hook has time for, or with a name unfit for a steer.
fn within_limits(file: &Document, layer: &Settings) -> Result<(), Problem> {
    let names = |table| -> Vec<&String> {
        match table {
            "rules" => layer.rules.keys().collect(),
            "checks" => layer.checks.keys().collect(),
            "checklist" => layer.checklist.keys().collect(),
            "judges" => layer.judges.keys().collect(),
            _ => Vec::new(),
        }
    };
    for (table, most) in MAX_ENTRIES {
        let named = names(table);
        let list_is_longer = named.is_empty() && file.has(&format!("{table}.{most}"));
        if named.len() > most || list_is_longer {
            return Err(file.problem(table, &format!("`{table}` has more than {most} entries")));
        }
        if let Some(name) = named.iter().find(|name| !is_plain_name(name)) {
            return Err(file.problem(&format!("{table}.{name}"), BAD_NAME));
        }
    }
    Ok(())
}
