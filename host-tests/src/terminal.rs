//! An interactive program in a tmux server of its own.

use std::process::Command;

use crate::sandbox::within_patience;
use crate::{Sandbox, succeed};

pub struct Terminal<'a>(&'a Sandbox);

impl<'a> Terminal<'a> {
    pub fn start(sandbox: &'a Sandbox, program: &Command) -> Self {
        let terminal = Self(sandbox);
        let mut tmux = terminal.tmux();
        tmux.args(["new-session", "-d", "-x", "200", "-y", "100"])
            .arg(program.get_program())
            .args(program.get_args());
        succeed(&mut tmux);
        terminal
    }

    fn tmux(&self) -> Command {
        let mut tmux = self.0.command("tmux");
        tmux.args(["-f", "/dev/null", "-S"]).arg(self.0.home.join("tmux"));
        tmux
    }

    pub fn screen(&self) -> String {
        succeed(self.tmux().args(["capture-pane", "-p", "-J"]))
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) {
        assert!(
            within_patience(|| self.screen().contains(text)),
            "never saw {text:?} in:\n{}",
            self.screen()
        );
    }

    /// Types a line, and sends it once it is on the screen: an Enter that comes sooner is taken as pasted.
    pub fn enter(&self, line: &str) {
        succeed(self.tmux().args(["send-keys", "-l", line]));
        self.wait_for(line);
        succeed(self.tmux().args(["send-keys", "Enter"]));
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        // It fails only if the server has already gone.
        let _ = self.tmux().arg("kill-server").output();
    }
}
