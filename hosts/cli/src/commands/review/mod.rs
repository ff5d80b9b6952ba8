//! `turnproof review`: a local page on which to label stops.

mod api;
mod assets;
mod guard;
mod http;

use std::io::Write;
use std::net::{Ipv4Addr, TcpListener};
use std::process::{Command, ExitCode, Stdio};
use std::thread;

use anyhow::{Context, Result};

use crate::home::Home;
use crate::logbook::{Logbook, Sources};
use crate::terminal::{self, ACCENT, DIM, Terminal, count, paint};
use api::Api;
use guard::Guard;
use http::{Request, Response};

/// A browser opens six connections to a host.
const WORKERS: usize = 16;

/// Label stops in your browser, one key each, and see the report with plots
///
/// Serves a page to this machine alone, at an address that holds a token made for this run.
#[derive(clap::Args)]
pub struct Args {
    /// The port to listen on [default: any free one]
    #[arg(long)]
    port: Option<u16>,
    /// Open the page in the default browser
    #[arg(long)]
    open: bool,
    #[command(flatten)]
    sources: Sources,
}

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    let home = Home::locate()?;
    let book = Logbook::open(&home, &args.sources)?;
    let port = args.port.unwrap_or(0);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("cannot listen on port {port}: give another with --port"))?;
    let guard = Guard::new(listener.local_addr()?.port())?;
    let stops = count(book.log.stops().count(), "stop");
    writeln!(out, "Review {stops} at {}", paint(ACCENT, guard.url()))?;
    writeln!(out, "{}", paint(DIM, "Labels are saved as you give them. Ctrl-C ends the review."))?;
    out.flush()?;

    let api = Api::new(home, book);
    let respond = |request: Request| match guard.admit(&request) {
        Err(refusal) => refusal,
        Ok(path) => match path.strip_prefix("api/") {
            Some(route) => api.respond(route, &request),
            None => assets::get(path).unwrap_or_else(|| Response::error(404, "no such page")),
        },
    };
    thread::scope(|scope| {
        for _ in 0..WORKERS {
            scope.spawn(|| listener.incoming().flatten().for_each(|it| http::serve(it, respond)));
        }
        if args.open
            && let Err(error) = open(&guard.url())
        {
            terminal::warning(&format!("cannot open a browser: {error}"));
        }
    });
    Ok(ExitCode::SUCCESS)
}

fn open(url: &str) -> std::io::Result<()> {
    let opener = match std::env::consts::OS {
        "macos" => "open",
        "windows" => "explorer",
        _ => "xdg-open",
    };
    Command::new(opener).arg(url).stdin(Stdio::null()).stdout(Stdio::null()).status().map(drop)
}
