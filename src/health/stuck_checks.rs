//! The project's checks that timed out, could not start or were refused, and have not run since.

use std::collections::BTreeMap;

use serde_json::Value;
use turnproof_base::text::one_line;
use turnproof_log::{Failure, Line};
use turnproof_transcript::Harness;

use super::{Diagnosis, ago};

/// A harness, a project, and a rule such as `checks.tests`. One harness may have a sandbox that
/// keeps a check from running, and another none.
type Key = (Option<Harness>, Option<String>, String);

/// The latest error of each such check, and its time.
#[derive(Default)]
pub struct StuckChecks(BTreeMap<Key, (i64, String)>);

impl StuckChecks {
    /// The message is of the form "checks.tests: What happened. What to do."
    pub fn add(&mut self, Failure { origin, message, .. }: &Failure, time: i64) {
        let rule = message.split(": ").next().unwrap_or_default().to_owned();
        self.0.insert((origin.harness, origin.project.clone(), rule), (time, message.clone()));
    }

    /// Forgets those that gave a result at a later stop. `line` was read from `row`, less its facts.
    pub fn see_stop(&mut self, line: &Line<'_>, row: &[u8]) {
        let Line::Assessment(stop) = line else { return };
        let is_here = |key: &Key| (key.0, &key.1) == (stop.harness, &stop.project);
        if !self.0.keys().any(is_here) {
            return;
        }
        let row: Value = serde_json::from_slice(row).unwrap_or_default();
        for check in row["facts"]["probes"]["ticks"].as_array().into_iter().flatten() {
            if check["result"] == "passed" || check["result"] == "failed" {
                let rule = format!("checks.{}", check["name"].as_str().unwrap_or_default());
                self.0.remove(&(stop.harness, stop.project.clone(), rule));
            }
        }
    }

    pub fn report(&self, now: i64) -> impl Iterator<Item = Diagnosis> {
        self.0.iter().map(move |((_, project, _), (time, message))| {
            let message = one_line(message, 600);
            let (what, fix) = message.rsplit_once(". ").unwrap_or((&message, "See its settings."));
            let project = one_line(project.as_deref().unwrap_or("an unknown folder"), 200);
            Diagnosis::problem("check", format!("{what} ({}, in {project})", ago(now - time)), fix)
        })
    }
}
