//! Gives the core what it needs to work out git facts.

#[cfg(all(test, unix))]
mod tests;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, SystemTime};

use turnproof_core::git::{self, Fetch};
use turnproof_core::host::{FileInfo, FileKind, Git, GitCommand, GitQuery};

use crate::home::real_path;
use crate::{clock, files, jev};

/// What git has printed so far, so that it scans a working tree once however often it is asked.
#[derive(Default)]
pub struct Outputs(Mutex<Vec<(GitCommand, Output)>>);

/// Git's standard output, or why there is none.
type Output = Result<Vec<u8>, String>;

impl Outputs {
    pub fn of(&self, command: &GitCommand) -> Output {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let position = known.iter().position(|(ran, _)| ran == command).unwrap_or_else(|| {
            known.push((command.clone(), run(command)));
            known.len() - 1
        });
        known[position].1.clone()
    }
}

/// For a project that has moved. `locate` says where a path that the session knew is now.
pub fn ask_moved(query: &GitQuery, fetch: Fetch<'_>, locate: impl Fn(&str) -> PathBuf) -> Git {
    let locate = |path: &String| locate(path).to_string_lossy().into_owned();
    let as_asked: BTreeMap<String, &String> =
        query.paths.iter().flatten().map(|path| (locate(path), path)).collect();
    let mut moved = query.clone();
    moved.dir = locate(&query.dir);
    moved.paths.iter_mut().flatten().for_each(|path| *path = locate(path));
    if let Some(history) = &mut moved.history {
        let counts = history.commits_after_edit.iter();
        history.commits_after_edit = counts.map(|(path, count)| (locate(path), *count)).collect();
    }
    let mut answer = git::facts(&moved, fetch);
    if let Git::Known { files, .. } = &mut answer {
        for file in files {
            file.path = as_asked.get(&file.path).map_or(&file.path, |path| path).clone();
        }
    }
    answer
}

pub fn describe(path: &Path) -> FileInfo {
    let real = match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => real_path(folder).join(name),
        _ => real_path(path),
    };
    let found = real.symlink_metadata().ok();
    let millis = |time: io::Result<SystemTime>| time.ok().map(clock::millis).filter(|&ms| ms > 0);
    FileInfo {
        real_path: real.to_string_lossy().into_owned(),
        kind: match &found {
            None => FileKind::Missing,
            Some(found) if found.is_file() => FileKind::File,
            Some(found) if found.is_dir() => FileKind::Folder,
            Some(_) => FileKind::Other,
        },
        size: found.as_ref().map_or(0, |found| found.len()),
        modified: found.as_ref().and_then(|found| millis(found.modified())),
        born: found.as_ref().and_then(|found| millis(found.created())),
    }
}

fn run(command: &GitCommand) -> Output {
    let mut git = Command::new("git");
    git.args(&command.args).env_remove(jev::KEY_VARIABLE);
    for (name, value) in &command.env {
        match value {
            Some(value) => git.env(name, value),
            None => git.env_remove(name),
        };
    }
    output(git, command.stdin.clone()).map_err(|error| error.to_string())
}

fn output(mut git: Command, input: String) -> io::Result<Vec<u8>> {
    let ((stdin, mut to_stdin), (from_stdout, stdout), (from_stderr, stderr)) =
        (io::pipe()?, io::pipe()?, io::pipe()?);
    let child = git.stdin(Stdio::from(stdin)).stdout(stdout).stderr(stderr).spawn();
    let mut child = child.map_err(|error| io::Error::other(format!("cannot run git: {error}")))?;
    // It holds the other ends of the pipes, which would never close.
    drop(git);
    thread::spawn(move || to_stdin.write_all(input.as_bytes()));
    let complaint = thread::spawn(|| files::read_up_to(from_stderr, GitCommand::MAX_OUTPUT_BYTES));
    let (done, output) = mpsc::channel();
    thread::spawn(move || done.send(files::read_all(from_stdout, GitCommand::MAX_OUTPUT_BYTES)));

    let output = output
        .recv_timeout(Duration::from_millis(GitCommand::TIMEOUT_MS.into()))
        .unwrap_or_else(|_| Err(io::Error::other("git took too long")));
    if output.is_err() {
        child.kill()?;
    }
    if child.wait()?.success() || output.is_err() {
        return output;
    }
    let complaint = complaint.join().unwrap_or(Ok(Vec::new()))?;
    Err(io::Error::other(String::from_utf8_lossy(&complaint).trim()))
}
