//! Opens the page in a browser.
//!
//! Every user of a machine can read a command line, so the address with its token is not put on
//! one. The browser is given a private file that leads there.

use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use crate::files::{self, Durability};
use crate::home::Home;

pub fn open(home: &Home, url: &str) -> Result<()> {
    let path = home.root().join("review.html");
    let page = format!(
        "<!doctype html>\n<meta http-equiv=\"refresh\" content=\"0; url={url}\">\n<a href=\"{url}\">Open the review</a>\n"
    );
    // A replacement would keep the old file's mode.
    let _ = std::fs::remove_file(&path);
    files::replace(&path, page.as_bytes(), Durability::Lazy)
        .with_context(|| format!("cannot write {}", path.display()))?;
    let opener = match std::env::consts::OS {
        "macos" => "open",
        "windows" => "explorer",
        _ => "xdg-open",
    };
    let status = Command::new(opener).arg(path).stdin(Stdio::null()).stdout(Stdio::null()).status();
    status.map(drop).with_context(|| format!("cannot open a browser with {opener}"))
}
