//! A temporary repository and home, and the real hook running in them.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;
use tempfile::TempDir;
use turnproof_core::transcript::Turns;

use crate::home::Home;

pub struct Stage {
    dir: TempDir,
    pub project: PathBuf,
    home: Home,
}

impl Stage {
    pub fn new() -> Result<Self> {
        let dir = TempDir::with_prefix("turnproof-demo-").context("cannot make a folder for it")?;
        let project = dir.path().join("shop");
        let home = Home::at(dir.path().join("home"));
        fs::create_dir(&project)?;
        let stage = Self { dir, project, home };
        stage.git(&["init", "--initial-branch=main"])?;
        Ok(stage)
    }

    /// An almost empty environment holds no key, and none of the person's own git settings.
    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let kept = std::env::vars_os().filter(|(name, _)| {
            name.eq_ignore_ascii_case("PATH") || name.eq_ignore_ascii_case("SystemRoot")
        });
        let mut command = Command::new(program);
        command.env_clear().envs(kept).env("GIT_CONFIG_NOSYSTEM", "1").current_dir(&self.project);
        command
    }

    fn git(&self, args: &[&str]) -> Result<String> {
        let author = ["-c", "user.name=demo", "-c", "user.email=demo@example.com"];
        let output = self.command("git").args(author).args(args).output();
        let output = output
            .map_err(|error| anyhow!("the demo needs git ({error}): install it, and try again"))?;
        ensure!(output.status.success(), "git: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    pub fn write(&self, path: &str, content: &str) -> Result<()> {
        Ok(fs::write(self.project.join(path), content)?)
    }

    /// Commits these files, and gives the first line that git prints.
    pub fn commit(&self, paths: &[&str], message: &str) -> Result<String> {
        self.git(&[&["add"], paths].concat())?;
        Ok(self.git(&["commit", "-m", message])?.lines().next().unwrap_or_default().to_owned())
    }

    /// Runs this very program as the stop hook, as a harness would, and gives its steer.
    pub fn stop(&self, turns: &Turns) -> Result<Option<String>> {
        let transcript = self.dir.path().join("session.jsonl");
        fs::write(&transcript, turns.text())?;
        let mut hook = self
            .command(std::env::current_exe()?)
            .args(["hook", "claude-code", "--no-jev"])
            .env("TURNPROOF_HOME", self.home.root())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let mut stdin = hook.stdin.take().context("the hook has no standard input")?;
        stdin.write_all(turns.payload(&transcript.to_string_lossy()).to_string().as_bytes())?;
        drop(stdin);
        let reply = hook.wait_with_output()?.stdout;
        let reply: Value = serde_json::from_slice(&reply).unwrap_or_default();
        Ok(reply["reason"].as_str().map(str::to_owned))
    }

    pub fn log(&self) -> Result<Vec<Value>> {
        let mut rows = Vec::new();
        for file in self.home.log_files()? {
            for line in fs::read_to_string(file)?.lines() {
                rows.push(serde_json::from_str(line)?);
            }
        }
        Ok(rows)
    }
}
