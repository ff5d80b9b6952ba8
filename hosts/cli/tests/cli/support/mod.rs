//! A throw-away machine to run the binary on.

pub mod models;
pub mod server;
#[cfg(unix)]
pub mod task;
#[cfg(unix)]
mod terminal;
mod turns;

use std::io::Write;
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::Value;
use tempfile::TempDir;

#[cfg(unix)]
pub use terminal::Terminal;
pub use turns::{Tasks, Turns};

pub const BINARY: &str = env!("CARGO_BIN_EXE_turnproof");

/// Only a test that is going to fail waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// A home directory and a project, with nothing of the real machine's environment but `PATH`.
pub struct Machine {
    _dir: TempDir,
    pub root: PathBuf,
    /// `$HOME`. turnproof's own home is `.turnproof` in it.
    pub home: PathBuf,
    /// The working directory.
    pub project: PathBuf,
    env: Vec<(String, String)>,
    latest_session_start: Mutex<i64>,
}

/// How a run of the binary ended.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Machine {
    pub fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(dir.path()).unwrap();
        let (home, project) = (root.join("home"), root.join("project"));
        fs::create_dir(&home).unwrap();
        fs::create_dir(&project).unwrap();
        fs::create_dir(root.join("tmp")).unwrap();
        Self {
            _dir: dir,
            root,
            home,
            project,
            env: Vec::new(),
            latest_session_start: Mutex::new(0),
        }
    }

    /// A machine with an empty `PATH`, on which no harness of the real one is found.
    pub fn without_programs() -> Self {
        let mut machine = Self::new();
        machine.env("PATH", "/nonexistent");
        machine
    }

    /// Sets a variable for every later command.
    pub fn env(&mut self, name: &str, value: &str) -> &mut Self {
        self.env.push((name.into(), value.into()));
        self
    }

    /// Writes a file at a path relative to the root, such as `home/.turnproof/policy.toml`.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Any program, in the project and with this machine's environment.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().env("HOME", &self.home).env("TZ", "UTC").current_dir(&self.project);
        command.env("TMPDIR", self.root.join("tmp"));
        if cfg!(windows) {
            command.env("USERPROFILE", &self.home).env("TMP", self.root.join("tmp"));
            let kept = ["SystemRoot", "PATHEXT", "ComSpec"]
                .map(|name| Some((name, std::env::var_os(name)?)));
            command.envs(kept.into_iter().flatten());
        }
        command.env("PATH", std::env::var_os("PATH").unwrap()).envs(self.env.iter().cloned());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(args);
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.run_with(args, "")
    }

    /// Runs a line such as `log --since 7d`, split at its spaces, and asserts the exit code.
    #[track_caller]
    pub fn exits(&self, code: i32, line: &str) -> Ran {
        self.run(&Vec::from_iter(line.split_whitespace())).exits(code)
    }

    /// The output of a line that succeeds.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        self.exits(0, line).stdout
    }

    /// The same, with `--json`.
    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.exits(0, &format!("{line} --json")).json()
    }

    /// The ids of the stops that `log` lists with these options.
    #[track_caller]
    pub fn ids(&self, options: &str) -> Vec<String> {
        let stops = json_lines(&self.ok(&format!("log --json {options}")));
        stops.iter().map(|stop| stop["id"].as_str().unwrap().to_owned()).collect()
    }

    #[track_caller]
    pub fn label(&self, id: &str, label: &str) {
        self.ok(&format!("label {id} {label}"));
    }

    /// Writes the person's own policy.
    pub fn policy(&self, text: &str) -> PathBuf {
        self.write("home/.turnproof/policy.toml", text)
    }

    pub fn run_with(&self, args: &[&str], stdin: impl AsRef<[u8]>) -> Ran {
        Ran::of(start(&mut self.command(args), stdin))
    }

    /// Runs a line of shell in the project, with an identity for git, and gives its output.
    #[track_caller]
    pub fn sh(&self, line: &str) -> String {
        self.write("home/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
        Ran::of(start(self.program("/bin/sh").args(["-ec", line]), "")).exits(0).stdout
    }

    /// An empty Claude Code session in the project.
    pub fn turns(&self, session: &str) -> Turns {
        // Two sessions with the same rows at the same time would be one, resumed.
        let mut latest = self.latest_session_start.lock().unwrap();
        *latest = now().max(*latest + 20);
        Turns { time: Some(*latest), ..Turns::new(session, self.project.to_str().unwrap()) }
    }

    /// Saves the transcript where Claude Code would.
    pub fn save(&self, turns: &Turns) -> PathBuf {
        let session = turns.record().context.session.unwrap();
        self.write(&format!("home/.claude/projects/project/{session}.jsonl"), turns.text())
    }

    /// Saves the transcript, and gives the payload for its latest stop.
    pub fn payload(&self, turns: &Turns) -> Value {
        turns.payload(self.save(turns).to_str().unwrap())
    }

    /// Runs the Claude Code hook at the latest stop. `Null` if it printed nothing.
    pub fn stop(&self, turns: &Turns) -> Value {
        self.run_with(&["hook", "claude-code"], self.payload(turns).to_string()).reply()
    }

    /// The log's files, joined in order.
    pub fn log_text(&self) -> String {
        let files = fs::read_dir(self.home.join(".turnproof/log")).into_iter().flatten();
        let mut files: Vec<_> = files.map(|file| file.unwrap().path()).collect();
        files.sort();
        files.iter().map(|file| fs::read_to_string(file).unwrap()).collect()
    }

    /// The `n`th row of a kind, from 0, once background work has written it.
    pub fn await_row(&self, kind: &str, n: usize) -> Value {
        eventually(kind, || {
            let log = self.log_text();
            let rows = log.lines().filter_map(|line| line.parse::<Value>().ok());
            rows.filter(|row| row["kind"] == kind).nth(n)
        })
    }

    /// The log's rows of one kind.
    pub fn rows(&self, kind: &str) -> Vec<Value> {
        json_lines(&self.log_text()).into_iter().filter(|row| row["kind"] == kind).collect()
    }
}

/// Starts a command, and gives it all of its input.
pub fn start(command: &mut Command, stdin: impl AsRef<[u8]>) -> Child {
    let mut child = command.spawn().unwrap();
    // A command that has no use for its input may be gone already.
    let _ = child.stdin.take().unwrap().write_all(stdin.as_ref());
    child
}

impl Ran {
    pub fn of(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Asserts the exit code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    /// Asserts a hook's contract, and gives its one JSON object, or `Null` if it printed nothing.
    #[track_caller]
    pub fn reply(self) -> Value {
        assert_eq!((self.code, self.stderr.as_str()), (Some(0), ""), "{self:#?}");
        if self.stdout.is_empty() { Value::Null } else { self.json() }
    }
}

pub fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

pub fn json_lines(text: &str) -> Vec<Value> {
    let parse = |line| serde_json::from_str(line).unwrap_or_else(|e| panic!("{e}: {line}"));
    text.lines().map(parse).collect()
}

pub fn to_lines(rows: impl IntoIterator<Item = Value>) -> String {
    rows.into_iter().map(|row| format!("{row}\n")).collect()
}

/// The values at some paths, as an array: `pick(&report, "stops rules.0.fired")`.
pub fn pick(value: &Value, paths: &str) -> Value {
    let at = |path: &str| value.pointer(&format!("/{}", path.replace('.', "/"))).cloned();
    paths.split(' ').map(|path| at(path).unwrap_or_default()).collect()
}

#[track_caller]
pub fn assert_has<const N: usize>(text: &str, parts: [&str; N]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in: {text}");
    }
}

/// A path below the repository's `fixtures/`.
pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").join(path)
}

/// Waits for something that a background process does.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

#[cfg(unix)]
pub fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

#[cfg(unix)]
pub fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

/// The steer in a hook's reply.
#[track_caller]
pub fn steer(reply: &Value) -> &str {
    assert_eq!(reply["decision"], "block", "{reply}");
    reply["reason"].as_str().unwrap()
}

/// A pipe whose reader has gone.
pub fn closed_pipe() -> std::io::PipeWriter {
    let (reader, mut writer) = std::io::pipe().unwrap();
    drop(reader);
    // A child that another test is starting holds every descriptor until its program begins.
    eventually("the pipe to close", || writer.write(b"\n").err());
    writer
}
