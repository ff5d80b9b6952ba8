//! Adds past stops to the log, each of them once.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use serde::Deserialize;
use turnproof_core::log::{Body, Row};

use crate::home::Home;
use crate::logbook;

pub struct Importer<'a> {
    home: &'a Home,
    /// The id of each stop that the log had at the start, by its key.
    logged: HashMap<String, String>,
    /// The same for the stops that have been added since.
    added: Mutex<HashMap<String, String>>,
    /// Each stop that has an outcome in the log, with `true` for a response and `false` for a reaction.
    observed: Mutex<HashSet<(String, bool)>>,
}

/// For each stop of one transcript, the id that it has in the log, by the id of its replay.
pub type Ids = HashMap<String, String>;

#[derive(Deserialize)]
struct Logged {
    id: String,
    kind: String,
    key: Option<String>,
    stop: Option<String>,
    response: Option<String>,
}

impl<'a> Importer<'a> {
    pub fn open(home: &'a Home) -> Result<Self> {
        let (mut logged, mut observed) = (HashMap::new(), HashSet::new());
        logbook::each_line(home, |line| match serde_json::from_slice(line) {
            Ok(Logged { id, key: Some(key), .. }) => drop(logged.insert(key, id)),
            Ok(Logged { kind, stop: Some(stop), response, .. }) if kind == "outcome" => {
                observed.insert((stop, response.is_some()));
            }
            _ => {}
        })?;
        Ok(Self { home, logged, added: Mutex::default(), observed: observed.into() })
    }

    /// Whether the log had the stop with this key before the import began.
    pub fn had(&self, key: &str) -> bool {
        self.logged.contains_key(key)
    }

    /// Appends those of a stop's assessment and outcomes that the log lacks.
    pub fn import(&self, mut rows: Vec<Row>, ids: &mut Ids) -> Result<()> {
        rows.retain_mut(|Row { id, body, .. }| match body {
            Body::Assessment(assessment) => {
                assessment.imported = true;
                let mut added = self.added.lock().unwrap_or_else(PoisonError::into_inner);
                let id_in_log = match self.logged.get(&assessment.key) {
                    Some(logged) => logged,
                    None => added.entry(assessment.key.clone()).or_insert_with(|| id.clone()),
                };
                ids.insert(id.clone(), id_in_log.clone());
                id_in_log == id
            }
            Body::Outcome(outcome) => ids.get(&outcome.stop).is_some_and(|stop| {
                outcome.stop.clone_from(stop);
                outcome.next_stop =
                    outcome.next_stop.take().and_then(|next| ids.get(&next).cloned());
                let mut observed = self.observed.lock().unwrap_or_else(PoisonError::into_inner);
                observed.insert((stop.clone(), outcome.response.is_some()))
            }),
            _ => false,
        });
        self.home.append(&rows)
    }
}
