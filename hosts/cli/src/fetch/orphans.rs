//! Ends a command when the process that started it dies, even by a signal that cannot be caught.
//!
//! A second copy of this program waits on a pipe from the first. If the pipe closes with nothing
//! written, the first has died.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitCode, Stdio};

use crate::system;

/// End a process tree if standard input closes with nothing written. turnproof starts this itself
#[derive(clap::Args)]
pub struct Args {
    leader: u32,
}

/// The second copy. Dropping this lets it exit without ending anything.
pub struct OrphanKiller(Child);

impl OrphanKiller {
    pub fn start(leader: u32) -> io::Result<Self> {
        let mut killer = Command::new(std::env::current_exe()?);
        killer.args(["kill-orphans", &leader.to_string()]);
        // A harness may signal the hook's whole group.
        system::detach(&mut killer);
        killer.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }
}

impl Drop for OrphanKiller {
    fn drop(&mut self) {
        let _ = self.0.stdin.take().map(|mut pipe| pipe.write_all(b"."));
        let _ = self.0.wait();
    }
}

pub fn run(Args { leader }: Args) -> ExitCode {
    if io::stdin().read_exact(&mut [0]).is_err() {
        system::kill_tree(leader);
    }
    ExitCode::SUCCESS
}
