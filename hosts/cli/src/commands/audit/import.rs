//! Adds past stops to the log, each of them once.

use std::collections::{HashMap, HashSet};
use std::io::{BufRead, BufReader};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use serde::Deserialize;
use turnproof_core::log::{Body, Row};

use crate::files;
use crate::home::Home;

pub struct Importer<'a> {
    home: &'a Home,
    /// The id of each stop in the log, by its key.
    logged: Mutex<HashMap<String, String>>,
    /// The stops that the log has a response for, or a reaction.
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
        for path in home.log_files()? {
            let unreadable = || format!("cannot read {}", path.display());
            for line in BufReader::new(files::open(&path).with_context(unreadable)?).split(b'\n') {
                match serde_json::from_slice(&line.with_context(unreadable)?) {
                    Ok(Logged { id, key: Some(key), .. }) => drop(logged.insert(key, id)),
                    Ok(Logged { kind, stop: Some(stop), response, .. }) if kind == "outcome" => {
                        observed.insert((stop, response.is_some()));
                    }
                    _ => {}
                }
            }
        }
        Ok(Self { home, logged: logged.into(), observed: observed.into() })
    }

    /// Appends those of a stop's assessment and outcomes that the log lacks, and says whether the
    /// stop was new.
    pub fn import(&self, mut rows: Vec<Row>, ids: &mut Ids) -> Result<bool> {
        let mut is_new = false;
        rows.retain_mut(|Row { id, body, .. }| match body {
            Body::Assessment(assessment) => {
                assessment.imported = true;
                let mut logged = self.logged.lock().unwrap_or_else(PoisonError::into_inner);
                let id_in_log = logged.entry(assessment.key.clone()).or_insert_with(|| id.clone());
                ids.insert(id.clone(), id_in_log.clone());
                is_new = id_in_log == id;
                is_new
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
        self.home.append(&rows)?;
        Ok(is_new)
    }
}
