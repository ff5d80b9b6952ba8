//! Labels and notes that are given on the page.

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use turnproof_core::log::{Truth, millis};

use crate::commands::label;
use crate::home::Home;
use crate::logbook::Logbook;

/// What is left out stays as the log has it, which may be newer than what the page shows.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Change {
    id: String,
    /// Null takes the label back.
    #[serde(default, deserialize_with = "given")]
    label: Option<Option<Truth>>,
    note: Option<String>,
    /// For an undo: the `version` of the change that it takes back.
    undoes: Option<i64>,
}

fn given<'de, D: serde::Deserializer<'de>>(field: D) -> Result<Option<Option<Truth>>, D::Error> {
    Option::deserialize(field).map(Some)
}

pub fn change(home: &Home, book: &Logbook, body: &[u8]) -> Result<Value> {
    let Change { id, label, note, undoes } = serde_json::from_slice(body)?;
    let stop = book.find(&id)?;
    let (before, replaces) = (stop.later.label, stop.later.labelled_at);
    ensure!(
        undoes.is_none() || undoes == replaces,
        "Not undone: the stop has been labelled elsewhere since."
    );
    let row = label::append(home, book, stop, label.unwrap_or(before), note.as_deref())?;
    let mut answer = json!(row);
    (answer["version"], answer["replaces"], answer["before"]) =
        (json!(millis(&row.time)), json!(replaces), json!(before));
    Ok(answer)
}
