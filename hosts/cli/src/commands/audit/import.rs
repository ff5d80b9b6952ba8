//! Adds past stops to the log, each of them once.

use std::collections::HashMap;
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
}

/// For each stop of one transcript, the id that it has in the log, by the id of its replay.
pub type Ids = HashMap<String, String>;

/// Only an assessment has both.
#[derive(Deserialize)]
struct Logged {
    id: String,
    key: String,
}

impl<'a> Importer<'a> {
    pub fn open(home: &'a Home) -> Result<Self> {
        let mut logged = HashMap::new();
        for path in home.log_files()? {
            let unreadable = || format!("cannot read {}", path.display());
            for line in BufReader::new(files::open(&path).with_context(unreadable)?).split(b'\n') {
                if let Ok(Logged { id, key }) =
                    serde_json::from_slice(&line.with_context(unreadable)?)
                {
                    logged.insert(key, id);
                }
            }
        }
        Ok(Self { home, logged: logged.into() })
    }

    /// Appends a stop's assessment and the outcomes that it showed, and says whether it was new.
    pub fn import(&self, mut rows: Vec<Row>, ids: &mut Ids) -> Result<bool> {
        let Some(Row { id, body: Body::Assessment(assessment), .. }) = rows.first_mut() else {
            return Ok(false);
        };
        assessment.imported = true;
        let mut logged = self.logged.lock().unwrap_or_else(PoisonError::into_inner);
        let id_in_log = logged.entry(assessment.key.clone()).or_insert_with(|| id.clone()).clone();
        drop(logged);
        let is_new = id_in_log == *id;
        ids.insert(id.clone(), id_in_log);
        if is_new {
            rows.retain_mut(|row| match &mut row.body {
                Body::Assessment(_) => true,
                Body::Outcome(outcome) => {
                    ids.get(&outcome.stop).map(|id| outcome.stop.clone_from(id)).is_some()
                }
                _ => false,
            });
            self.home.append(&rows)?;
        }
        Ok(is_new)
    }
}
