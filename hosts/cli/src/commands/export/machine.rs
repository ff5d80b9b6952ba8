//! Finds out how turnproof is set up on this machine, for an export.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use anyhow::{Context, Result};
use turnproof_core::log::{LoggedStop, MachineKind, MachineRow, PolicyState, SCHEMA, timestamp};
use turnproof_core::policy::{Mode, Trust};
use turnproof_core::text::digest;
use turnproof_core::{VERSION, text};

use crate::files::{self, Durability};
use crate::harness::LAYOUTS;
use crate::home::{self, Home};
use crate::logbook::Logbook;
use crate::{clock, fetch};

/// A random id, made the first time. It says nothing about the machine.
pub fn id(home: &Home) -> Result<String> {
    let path = home.root().join("machine");
    if !path.exists() {
        files::replace(&path, clock::seed().as_bytes(), Durability::Lazy)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(digest(&[text::decode(&files::head(&path, 256)?).trim()]))
}

/// A row for each project that is in the log, is muted or holds the working directory. `--since`
/// does not narrow them: a project whose stops have ceased is the one that a lead must hear of.
/// With `--project`, `only` has the selected stops, and other projects are not mentioned.
pub fn rows(
    home: &Home,
    book: &Logbook,
    machine: &str,
    only: Option<&[&LoggedStop]>,
) -> Result<Vec<MachineRow>> {
    let cwd = home::real_path(&std::env::current_dir()?);
    // A file that cannot be read mutes nothing, and shows as a broken policy.
    let mutes = home.switches().unwrap_or_default().muted;

    let mut stops = only.map_or_else(|| book.log.stops().collect(), <[_]>::to_vec);
    stops.sort_by_key(|stop| Reverse(stop.time));
    let mut seen = HashSet::new();
    stops.retain(|stop| seen.insert(&stop.project));

    // Of two folders of one project, the one that is added later counts.
    let mut folders: BTreeMap<Option<String>, PathBuf> = BTreeMap::new();
    for stop in stops.into_iter().rev() {
        let folder = stop.project.as_deref().and_then(home::local).filter(|folder| folder.is_dir());
        folders.extend(folder.map(|folder| (book.projects().of(stop).map(str::to_owned), folder)));
    }
    if only.is_none() {
        let muted = mutes.iter().filter_map(|mute| mute.project.as_deref().map(PathBuf::from));
        for folder in [cwd.clone()].into_iter().chain(muted) {
            folders.extend(fetch::repository(&folder).map(|name| (Some(name), folder)));
        }
    }
    if folders.is_empty() {
        folders.insert(fetch::repository(&cwd), cwd);
    }

    let time = timestamp(clock::now());
    let rows = folders.into_iter().map(|(name, folder)| {
        let project = name.map(|name| digest(&[&name]));
        let root = files::checkout_root(&folder).unwrap_or(&folder);
        let hooks = LAYOUTS.iter().map(|layout| (layout.harness, layout.installations(root, &[])));
        let hooks: Vec<_> = hooks.filter(|(_, installed)| !installed.is_empty()).collect();
        let has_shadow_flag =
            hooks.iter().flat_map(|(_, installed)| installed).any(|flags| flags.shadow);
        let mutes = || mutes.iter().filter(|mute| mute.holds_in(&folder.to_string_lossy()));
        let policy = home.policy(&folder);
        MachineRow {
            schema: SCHEMA,
            id: digest(&[machine, project.as_deref().unwrap_or_default()]),
            time: time.clone(),
            kind: MachineKind::Machine,
            machine: machine.to_owned(),
            project,
            version: VERSION.to_owned(),
            hooks: hooks.iter().map(|(harness, _)| *harness).collect(),
            mode: match policy.settings.mode {
                Mode::Steer if has_shadow_flag => Mode::Shadow,
                mode => mode,
            },
            policy: match policy.trust {
                _ if !policy.errors.is_empty() => PolicyState::Broken,
                None => PolicyState::None,
                Some(Trust::Trusted) => PolicyState::Trusted,
                Some(Trust::Changed) => PolicyState::Changed,
                Some(Trust::Untrusted) => PolicyState::Untrusted,
            },
            muted: mutes().any(|mute| mute.rule.is_none()),
            muted_rules: mutes().filter_map(|mute| mute.rule.clone()).collect(),
        }
    });
    Ok(rows.collect())
}
