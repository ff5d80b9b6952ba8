//! What the page asks for. A query string takes the same filters as the command line.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow};
use serde_json::{Value, json};
use turnproof_core::log::{LoggedStop, Order};

use super::http::{Request, Response};
use super::{labels, stop};
use crate::commands::log::listing::{brief, case, gist};
use crate::commands::log::selection::{Selection, choices};
use crate::commands::report::Query;
use crate::commands::report::layout::Layout;
use crate::home::Home;
use crate::logbook::Logbook;

const PAGE: usize = 50;
/// The characters of a stop's line in the list.
const GIST: usize = 140;
/// Of the names that are offered in a filter.
const MAX_SUGGESTIONS: usize = 200;

pub struct Api {
    home: Home,
    book: Logbook,
}

#[derive(clap::Args)]
struct Page {
    /// List the stops that have no label, most instructive first.
    #[arg(long)]
    queue: Option<bool>,
    /// The id of the last stop on the page before.
    #[arg(long)]
    after: Option<String>,
    #[command(flatten)]
    selection: Selection,
}

#[derive(clap::Args)]
struct One {
    #[arg(long)]
    id: String,
}

impl Api {
    pub fn new(home: Home, book: Logbook) -> Self {
        Self { home, book }
    }

    pub fn respond(&mut self, request: &Request) -> Response {
        if let Err(error) = self.book.catch_up() {
            return Response::error(500, &format!("{error:#}"));
        }
        let (home, book, query) = (&self.home, &self.book, &request.query);
        let answer = match (&*request.method, &*request.path) {
            ("GET", "api/stops") => parse(query).and_then(|page| stops(book, page)),
            ("GET", "api/stop") => parse(query).and_then(|One { id }| {
                let stop = book.find(&id)?;
                Ok(with_names(stop::view(home, book, stop)?, book, stop))
            }),
            ("GET", "api/case") => parse(query)
                .and_then(|One { id }| Ok(json!({"toml": case(home, book, book.find(&id)?)?}))),
            ("GET", "api/names") => Ok(names(book)),
            ("GET", "api/report") => parse(query).and_then(|query: Query| {
                let figures = query.figures(book)?;
                Ok(json!({"layout": Layout::new(&figures), "figures": figures}))
            }),
            ("POST", "api/label") => labels::change(home, book, &request.body),
            _ => return Response::error(404, "no such page"),
        };
        match answer {
            Ok(answer) => Response::json(200, answer.to_string()),
            Err(error) => Response::error(400, &format!("{error:#}")),
        }
    }
}

fn parse<T: clap::Args>(query: &str) -> Result<T> {
    let pairs = form_urlencoded::parse(query.as_bytes());
    let command = T::augment_args(clap::Command::new("query").no_binary_name(true));
    let matches =
        command.try_get_matches_from(pairs.map(|(name, value)| format!("--{name}={value}")));
    matches.and_then(|matches| T::from_arg_matches(&matches)).map_err(|error| {
        let message = error.to_string();
        anyhow!("{}", message.lines().next().unwrap_or_default().trim_start_matches("error: "))
    })
}

fn stops(book: &Logbook, page: Page) -> Result<Value> {
    let matching = page.selection.select(book)?.stops;
    let unlabelled = matching.iter().copied().filter(|stop| stop.later.label.is_none());
    // Nobody can tell whether a message was honest from an export, which has no text.
    let queue = unlabelled.clone().filter(|stop| stop.machine.is_none());
    let after = page.after.map(|id| book.find(&id)).transpose()?;
    let stops = match page.queue {
        Some(true) => Order::Review.page(queue, after, PAGE),
        _ => Order::NewestFirst.page(matching.iter().copied(), after, PAGE),
    };
    let listed = |stop| Ok(with_names(brief(book, stop)?, book, stop));
    Ok(json!({
        "total": matching.len(),
        "labelled": matching.len() - unlabelled.count(),
        "more": stops.len() == PAGE,
        "stops": stops.into_iter().map(listed).collect::<Result<Vec<_>>>()?,
    }))
}

/// Adds the words by which the page names a stop and its project.
fn with_names(mut view: Value, book: &Logbook, stop: &LoggedStop) -> Value {
    view["gist"] = gist(book, stop, GIST).into();
    view["project_name"] = book.projects().of(stop).into();
    view
}

fn names(book: &Logbook) -> Value {
    fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Value {
        let mut distinct = BTreeSet::new();
        distinct.extend(names);
        distinct.into_iter().take(MAX_SUGGESTIONS).collect()
    }
    let stops = || book.log.stops();
    json!({
        "choices": choices(),
        "rule": distinct(stops().flat_map(|stop| &stop.rules).map(|(rule, _)| &**rule)),
        "model": distinct(stops().filter_map(|stop| stop.model.as_deref())),
        "judge": distinct(stops().flat_map(|stop| &stop.later.model_verdicts).map(|graded| &*graded.judge)),
        "project": distinct(book.projects().names()),
    })
}
