//! What is kept for a session between its stops. All of it can be lost without harm.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Home;
use crate::files::{self, Durability};

const MAX_BYTES: u64 = 1 << 20;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const KEPT_FOR: Duration = DAY.saturating_mul(30);
/// A sweep that runs out of time is taken up again at the next stop.
const SWEEP_BUDGET: Duration = Duration::from_millis(10);

/// One session's folder.
#[derive(Debug, Serialize, Deserialize)]
pub struct SessionDir(PathBuf);

/// How an attempt to lock a stop went. Of two installed copies of the hook, only one gets the lock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lock {
    Ours,
    Taken,
    /// The home cannot be written to, so there is no telling.
    Impossible,
}

impl Home {
    pub fn session(&self, id: &str) -> SessionDir {
        SessionDir(self.root.join("sessions").join(name_for(id)))
    }

    /// Removes the folders of sessions that have long been idle. On all but one stop a day, it
    /// costs a single `stat`.
    pub fn sweep(&self) -> io::Result<()> {
        let sessions = self.root.join("sessions");
        let stamp = sessions.join(".swept");
        if age(&stamp).is_some_and(|age| age < DAY) {
            return Ok(());
        }
        let started = Instant::now();
        for entry in fs::read_dir(&sessions)? {
            let path = entry?.path();
            let idle = age(&path).is_some_and(|age| age > KEPT_FOR);
            if idle && fs::remove_dir_all(path).is_ok() && started.elapsed() > SWEEP_BUDGET {
                return Ok(());
            }
        }
        files::replace(&stamp, b"", Durability::Lazy)
    }
}

fn name_for(text: &str) -> String {
    Sha256::digest(text)[..12].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn age(path: &Path) -> Option<Duration> {
    path.symlink_metadata().ok()?.modified().ok()?.elapsed().ok()
}

impl SessionDir {
    pub fn file(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// The lock is never given back, since a stop is judged only once.
    pub fn lock(&self, key: &str) -> Lock {
        let _ = files::private_dir(&self.0);
        match files::private()
            .write(true)
            .create_new(true)
            .open(self.0.join(format!("{key}.claim")))
        {
            Ok(_) => Lock::Ours,
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Lock::Taken,
            Err(_) => Lock::Impossible,
        }
    }

    pub fn state(&self) -> String {
        read(&self.0.join("state"))
    }

    pub fn store_state(&self, state: &str) -> io::Result<()> {
        files::replace(&self.0.join("state"), state.as_bytes(), Durability::Lazy)
    }

    pub fn mail(&self) -> Vec<String> {
        lines(&self.0.join("mail"))
    }

    pub fn post(&self, mail: &[String]) -> io::Result<()> {
        if mail.is_empty() {
            return Ok(());
        }
        files::append(&self.0.join("mail"), &(mail.join("\n") + "\n"))
    }

    /// Drops the first `taken` lines, and keeps any that a follow-up has added since.
    pub fn drop_mail(&self, taken: usize) -> io::Result<()> {
        if taken == 0 {
            return Ok(());
        }
        let aside = self.0.join("mail.taken");
        fs::rename(self.0.join("mail"), &aside)?;
        self.post(lines(&aside).get(taken..).unwrap_or_default())?;
        fs::remove_file(aside)
    }
}

fn read(path: &Path) -> String {
    String::from_utf8_lossy(&files::head(path, MAX_BYTES).unwrap_or_default()).into_owned()
}

fn lines(path: &Path) -> Vec<String> {
    read(path).lines().map(str::to_owned).collect()
}
