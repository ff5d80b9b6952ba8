//! Finds the latest stop of the project in the working directory.

use std::path::PathBuf;

use anyhow::Result;
use turnproof_core::log::{Body, LoggedStop, Row, millis};

use crate::logbook::Logbook;
use crate::{fetch, home};

/// The working directory, the top of its project, and the id of its repository.
pub struct Here {
    cwd: PathBuf,
    top: PathBuf,
    repository: Option<String>,
}

/// Agents often work side by side in several worktrees, so a stop in this one comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Nearness {
    SameRepository,
    SameTree,
}

impl Here {
    pub fn new() -> Result<Self> {
        let cwd = home::real_path(&std::env::current_dir()?);
        Ok(Self { top: home::project_dir(&cwd), repository: fetch::repository(&cwd), cwd })
    }

    pub fn latest<'a>(
        &self,
        stops: impl Iterator<Item = &'a LoggedStop>,
    ) -> Option<&'a LoggedStop> {
        // A log has many stops and few folders, and each folder is looked up on disk.
        let mut known = std::collections::HashMap::new();
        let ranked = stops.filter_map(|stop| {
            let (folder, repository) = (stop.project.as_deref(), stop.repository.as_deref());
            let nearness = known.entry((folder, repository));
            let nearness = *nearness.or_insert_with(|| self.nearness(folder, repository));
            Some(((nearness?, stop.time, stop.location), stop))
        });
        ranked.max_by_key(|(rank, _)| *rank).map(|(_, stop)| stop)
    }

    /// The row of the latest stop here that was skipped or failed, if that came after `judged`.
    pub fn latest_unjudged(
        &self,
        book: &Logbook,
        judged: Option<&LoggedStop>,
    ) -> Result<Option<Row>> {
        for location in book.unjudged.iter().rev() {
            let row = book.row(*location)?;
            let origin = match &row.body {
                Body::Skip(skip) => &skip.origin,
                Body::Error(failure) => &failure.origin,
                _ => continue,
            };
            if self.nearness(origin.project.as_deref(), None).is_some() {
                let is_later = millis(&row.time) > judged.map(|stop| stop.time);
                return Ok(is_later.then_some(row));
            }
        }
        Ok(None)
    }

    /// How near to here a session is that began in `folder`. `None` if that is another project.
    fn nearness(&self, folder: Option<&str>, repository: Option<&str>) -> Option<Nearness> {
        let is_this_tree = |folder: PathBuf| match self.repository {
            Some(_) => folder.starts_with(&self.top) && home::project_dir(&folder) == self.top,
            None => self.cwd.starts_with(&folder) || home::project_dir(&folder) == self.top,
        };
        if folder.and_then(home::local).is_some_and(is_this_tree) {
            return Some(Nearness::SameTree);
        }
        let is_a_clone = repository.is_some() && repository == self.repository.as_deref();
        is_a_clone.then_some(Nearness::SameRepository)
    }
}
