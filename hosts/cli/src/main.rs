//! The `turnproof` binary: the native host of the core, and the commands that people use.

mod clock;
mod commands;
mod discover;
mod fetch;
mod files;
mod gate;
mod harness;
mod home;
mod jev;
mod logbook;
mod sharing;
#[cfg_attr(unix, path = "system/unix.rs")]
#[cfg_attr(windows, path = "system/windows.rs")]
mod system;
mod terminal;
mod transcript;

use std::process::ExitCode;

use commands::Cli;
use terminal::Terminal;

fn main() -> ExitCode {
    // A harness obeys a hook's exit code, so a hook must never reach clap's own exit.
    if std::env::args_os().nth(1).is_some_and(|command| command == "hook") {
        return commands::hook::main();
    }
    Cli::read().command.run(&mut Terminal::stdout()).unwrap_or_else(|error| {
        terminal::error(&error);
        ExitCode::from(2)
    })
}
