//! An interactive program in a pseudo-terminal, and the screen that it draws there.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::process::{Child, Command};
use std::sync::{Arc, Mutex};
use std::thread;

use pty_process::blocking::{self, Pty};

use crate::sandbox::within_patience;

const ROWS: NonZeroU16 = NonZeroU16::new(100).unwrap();
const COLUMNS: NonZeroU16 = NonZeroU16::new(200).unwrap();

pub struct Terminal {
    program: Child,
    pty: Arc<Pty>,
    emulator: Arc<Mutex<vt100::Parser>>,
}

impl Terminal {
    /// `command` is one of [`Sandbox::command`](crate::Sandbox::command).
    pub fn start(command: &Command) -> Self {
        let (pty, device) = blocking::open().unwrap();
        pty.resize(pty_process::Size::new(ROWS.get(), COLUMNS.get())).unwrap();
        let program = blocking::Command::new(command.get_program())
            .args(command.get_args())
            .current_dir(command.get_current_dir().unwrap())
            .env_clear()
            .envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))))
            .env("TERM", "xterm-256color")
            .spawn(device)
            .unwrap();
        let pty = Arc::new(pty);
        let emulator = Arc::new(Mutex::new(vt100::Parser::new(ROWS, COLUMNS, 0)));
        let (output, screen) = (pty.clone(), emulator.clone());
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = (&*output).read(&mut bytes) {
                screen.lock().unwrap().process(&bytes[..count]);
            }
        });
        Self { program, pty, emulator }
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) {
        let screen = || self.emulator.lock().unwrap().screen().contents();
        assert!(within_patience(|| screen().contains(text)), "no {text:?} in:\n{}", screen());
    }

    /// Types a line, and sends it once it is on the screen: an Enter that comes sooner is taken as pasted.
    pub fn enter(&self, line: &str) {
        (&*self.pty).write_all(line.as_bytes()).unwrap();
        self.wait_for(line);
        (&*self.pty).write_all(b"\r").unwrap();
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // It fails only if the program has already gone.
        let _ = self.program.kill().and_then(|()| self.program.wait());
    }
}
