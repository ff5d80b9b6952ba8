//! A throw-away home and git project, and commands that see nothing else of this machine's setup.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde_json::Value;
use tempfile::TempDir;

use crate::built;

/// Only a broken test waits this long, so it can be generous to a loaded machine.
const PATIENCE: Duration = Duration::from_secs(180);

pub struct Sandbox {
    pub home: PathBuf,
    /// An empty git repository with no commit yet.
    pub project: PathBuf,
    env: BTreeMap<&'static str, OsString>,
    _root: TempDir,
}

impl Sandbox {
    #[expect(clippy::new_without_default, reason = "it writes to the disk")]
    pub fn new() -> Self {
        let root = tempfile::Builder::new().prefix("turnproof-").tempdir().unwrap();
        let [home, project, tmp] = ["home", "project", "tmp"].map(|name| {
            let folder = root.path().canonicalize().unwrap().join(name);
            fs::create_dir(&folder).unwrap();
            folder
        });
        let env = BTreeMap::from([
            ("PATH", env::var_os("PATH").unwrap()),
            ("HOME", home.clone().into()),
            ("TMPDIR", tmp.into()),
            ("SHELL", "/bin/bash".into()),
            ("LANG", "C.UTF-8".into()),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
        ]);
        let sandbox = Self { home, project, env, _root: root };
        sandbox.write_home(
            ".gitconfig",
            "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n",
        );
        sandbox.sh("git init --quiet");
        sandbox
    }

    /// Sets a variable for every later command.
    pub fn set(&mut self, name: &'static str, value: impl Into<OsString>) {
        self.env.insert(name, value.into());
    }

    pub fn add_to_path(&mut self, folder: PathBuf) {
        let folders = env::split_paths(&self.env["PATH"]);
        self.set("PATH", env::join_paths([folder].into_iter().chain(folders)).unwrap());
    }

    pub fn write_home(&self, path: &str, content: &str) {
        write(&self.home.join(path), content);
    }

    pub fn write_project(&self, path: &str, content: &str) {
        write(&self.project.join(path), content);
    }

    /// A command that starts in the project, with the sandbox's environment alone.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.env).current_dir(&self.project).stdin(Stdio::null());
        command
    }

    pub fn sh(&self, script: &str) -> String {
        succeed(self.command("sh").args(["-ec", script]))
    }

    pub fn turnproof(&self, args: &[&str]) -> String {
        succeed(self.command(built::turnproof()).args(args))
    }

    /// What `turnproof ARGS --json` prints, whatever its exit code. The shell expands `args`.
    #[track_caller]
    pub fn json(&self, args: &str) -> Value {
        let line = format!(r#""$0" {args} --json"#);
        let ended =
            self.command("sh").args(["-c", &line]).arg(built::turnproof()).output().unwrap();
        serde_json::from_slice(&ended.stdout).unwrap_or_else(|_| panic!("{ended:?}"))
    }

    /// The rows of this kind in turnproof's log, oldest first.
    pub fn log(&self, kind: &str) -> Vec<Value> {
        let files = fs::read_dir(self.home.join(".turnproof/log")).into_iter().flatten();
        let mut files: Vec<PathBuf> = files.map(|entry| entry.unwrap().path()).collect();
        files.sort();
        let bytes: Vec<u8> = files.iter().flat_map(|file| fs::read(file).unwrap()).collect();
        // A row that is still being written has no line break yet.
        let lines =
            bytes.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n"));
        let rows = lines.map(|line| serde_json::from_slice::<Value>(line).unwrap());
        rows.filter(|row| row["kind"] == kind).collect()
    }
}

fn write(path: &Path, content: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// Runs a command that must succeed, and returns its standard output.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    // Files, since a pipe would stay open for as long as any detached grandchild lives.
    let streams = [(); 2].map(|()| tempfile::tempfile().unwrap());
    command.stdout(streams[0].try_clone().unwrap()).stderr(streams[1].try_clone().unwrap());
    let name = format!("{:?} {:?}", command.get_program(), command.get_args().collect::<Vec<_>>());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot start {name}: {error}"));
    if !within_patience(|| child.try_wait().unwrap().is_some()) {
        child.kill().unwrap();
    }
    let status = child.wait().unwrap();
    let [stdout, stderr] = streams.map(|mut file| {
        let mut text = String::new();
        file.rewind().and_then(|()| file.read_to_string(&mut text)).unwrap();
        text
    });
    assert!(status.success(), "{name} ended with {status}\n{stdout}\n{stderr}");
    stdout
}

/// Waits for something that another process is to bring about.
#[track_caller]
pub fn eventually(what: &str, happened: impl FnMut() -> bool) {
    assert!(within_patience(happened), "gave up waiting for {what}");
}

pub(crate) fn within_patience(mut happened: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + PATIENCE;
    while !happened() {
        if Instant::now() > deadline {
            return false;
        }
        thread::sleep(Duration::from_millis(25));
    }
    true
}
