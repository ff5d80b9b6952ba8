//! `turnproof review`: a local page on which to label stops.

mod api;
mod assets;
mod guard;
mod http;
mod labels;
mod markdown;
mod open;
mod stop;

use std::io::Write;
use std::net::{Ipv4Addr, TcpListener};
use std::process::ExitCode;
use std::sync::mpsc::{self, Sender};
use std::thread;

use anyhow::{Context, Result, anyhow};

use crate::files::{self, Durability};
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
    /// The port to listen on [default: the last run's if it is free, or else any]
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
    let listener = listen(&home, args.port)?;
    let guard = Guard::new(listener.local_addr()?.port())?;
    let stops = count(book.log.stops().count(), "stop");
    writeln!(out, "Review {stops} at {}", paint(ACCENT, guard.url()))?;
    writeln!(out, "{}", paint(DIM, "Labels are saved as you give them. Ctrl-C ends the review."))?;
    out.flush()?;

    let (ask, asked) = mpsc::channel::<(Request, Sender<Response>)>();
    let respond = |request: Request| match guard.admit(&request) {
        Err(refusal) => refusal,
        Ok(path) => assets::get(path).unwrap_or_else(|| {
            let (reply, response) = mpsc::channel();
            let _ = ask.send((Request { path: path.to_owned(), ..request.clone() }, reply));
            response
                .recv()
                .unwrap_or_else(|_| Response::error(500, "the log is no longer being read"))
        }),
    };
    thread::scope(|scope| {
        for _ in 0..WORKERS {
            scope.spawn(|| {
                listener.incoming().flatten().for_each(|stream| http::serve(stream, respond))
            });
        }
        if args.open {
            scope.spawn(|| {
                open::open(&home, &guard.url())
                    .map_err(|why| terminal::warning(&format!("{why:#}")))
            });
        }
        // One thread does all the work on the log. The allocator keeps memory for each thread
        // that has used it, which on a large log would add up.
        let mut api = Api::new(home.clone(), book);
        for (request, reply) in asked {
            let _ = reply.send(api.respond(&request));
        }
    });
    Ok(ExitCode::SUCCESS)
}

/// A browser keeps what it could not save for one port only, so the next run asks for the same.
fn listen(home: &Home, port: Option<u16>) -> Result<TcpListener> {
    let bind = |port: u16| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let file = home.root().join("review-port");
    let last = std::fs::read_to_string(&file).ok().and_then(|text| text.trim().parse().ok());
    let listener = match (port, last.filter(|_| port.is_none()).map(bind)) {
        (Some(port), _) => bind(port).map_err(|error| {
            anyhow!("cannot listen on port {port}: give another with --port ({error})")
        })?,
        (None, Some(Ok(listener))) => listener,
        (None, _) => bind(0).context("cannot listen on 127.0.0.1")?,
    };
    // A home that cannot be written to can still be read on the page.
    let port = listener.local_addr()?.port().to_string();
    let _ = files::replace(&file, port.as_bytes(), Durability::Lazy);
    Ok(listener)
}
