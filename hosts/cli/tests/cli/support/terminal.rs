//! A real terminal, for what a command does only when a person is there.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};

use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, LocalModes};

pub struct Terminal {
    person: File,
    device: File,
}

impl Terminal {
    pub fn open() -> Self {
        let person = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        pty::grantpt(&person).and_then(|()| pty::unlockpt(&person)).unwrap();
        let path = pty::ptsname(&person, []).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let device = rustix::fs::open(path, flags, Mode::empty()).unwrap();
        Self { person: person.into(), device: device.into() }
    }

    /// The command's side of it.
    pub fn device(&self) -> File {
        self.device.try_clone().unwrap()
    }

    pub fn echoes(&self) -> bool {
        termios::tcgetattr(&self.device).unwrap().local_modes.contains(LocalModes::ECHO)
    }

    pub fn type_line(&mut self, line: &str) {
        writeln!(self.person, "{line}").unwrap();
    }

    /// All that it has shown.
    pub fn screen(mut self) -> String {
        self.device.write_all(b"\0").unwrap();
        let mut shown = Vec::new();
        BufReader::new(self.person).read_until(0, &mut shown).unwrap();
        String::from_utf8(shown).unwrap().replace('\0', "")
    }
}
