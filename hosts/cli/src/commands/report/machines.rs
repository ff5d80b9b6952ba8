//! Whether turnproof is at work on each machine whose export was read.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use turnproof_core::log::stats::grouped;
use turnproof_core::log::{MachineRow, Projects};
use turnproof_core::text::head;

use crate::fetch;
use crate::logbook::Logbook;
use crate::terminal::section::{Section, row};
use crate::terminal::{count, word};

const NOT_KNOWN: &str = "its export does not say: update turnproof there, and export again";
const MAX_NAMED: usize = 3;

/// One machine, in one project.
#[derive(Serialize)]
pub struct Machine {
    /// The export's file name. A machine's id is random, so this is what tells whose it is.
    file: String,
    machine: String,
    project: Option<String>,
    /// `None` if the export holds only stops.
    setup: Option<MachineRow>,
    /// Empty if it is fully protected.
    problems: Vec<String>,
}

pub fn read(book: &Logbook) -> Vec<Machine> {
    let file =
        |location| book.file_at(location).file_name().unwrap_or_default().display().to_string();
    let exported =
        book.log.stops().filter_map(|stop| Some((stop.machine.as_deref()?, stop.location)));
    let mut without_row = BTreeMap::new();
    without_row.extend(exported);

    let mut machines = Vec::new();
    if !book.log.machines.is_empty() {
        // A lead who runs this in the team's repository sees its name, in place of its id.
        let here = std::env::current_dir().ok().and_then(|dir| fetch::repository(&dir));
        let projects = Projects::new(book.log.stops(), here.as_deref());
        for (row, location) in book.log.machines.values() {
            without_row.remove(&*row.machine);
            machines.push(Machine {
                file: file(*location),
                machine: row.machine.clone(),
                project: row.project.as_deref().map(|id| projects.name(id).to_owned()),
                setup: Some(row.clone()),
                problems: row.problems(),
            });
        }
    }
    machines.extend(without_row.into_iter().map(|(machine, location)| Machine {
        file: file(location),
        machine: machine.to_owned(),
        project: None,
        setup: None,
        problems: vec![NOT_KNOWN.to_owned()],
    }));
    machines
        .sort_by_key(|entry| (entry.file.clone(), entry.machine.clone(), entry.project.clone()));
    machines
}

/// The projects that are set up alike on one machine share a row.
pub fn section(machines: &[Machine]) -> Section {
    let described = machines.iter().map(|entry| {
        let setup = entry.setup.as_ref().map(|row| {
            [head(&row.time, 10).to_owned(), row.version.clone(), word(row.mode), word(row.policy)]
        });
        let whose = format!("{} ({})", entry.file, head(&entry.machine, 8));
        ((whose, setup.unwrap_or_default(), &entry.problems), entry.project.as_deref())
    });
    let rows = grouped(described).into_iter().map(|((whose, setup, problems), projects)| {
        let [day, version, mode, policy] = setup;
        let projects = match Vec::from_iter(projects.into_iter().flatten()) {
            many if many.len() > MAX_NAMED => count(many.len(), "project"),
            few => few.join(", "),
        };
        let protected = if problems.is_empty() { "yes".into() } else { problems.join("; ") };
        row![whose, day, version, projects, mode, policy, protected]
    });
    let headings = ["Export", "Day", "Version", "Projects", "Mode", "Policy", "Protected"];
    Section::new("Machines", "as each was set up at its latest export").table(&headings, rows)
}

/// A sentence for the recommendation, if any machine is not fully protected.
pub fn advice(machines: &[Machine]) -> Option<String> {
    let unprotected = machines.iter().filter(|entry| !entry.problems.is_empty());
    let files = BTreeSet::from_iter(unprotected.map(|entry| &*entry.file));
    let files = Vec::from_iter(files).join(", ");
    (!files.is_empty())
        .then(|| format!("Not known to be protected: {files}. See Machines for what to run there."))
}
