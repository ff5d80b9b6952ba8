//! A temporary repository and home, and the real hook running in them.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use git2::{Repository, Signature};
use serde_json::Value;
use tempfile::TempDir;
use turnproof_core::transcript::Turns;

use crate::home::Home;

pub struct Stage {
    dir: TempDir,
    pub project: PathBuf,
    repository: Repository,
    home: Home,
}

impl Stage {
    pub fn new() -> Result<Self> {
        let dir = TempDir::with_prefix("turnproof-demo-").context("cannot make a folder for it")?;
        let project = dir.path().join("shop");
        let repository = Repository::init(&project)?;
        let home = Home::at(dir.path().join("home"));
        Ok(Self { dir, project, repository, home })
    }

    pub fn write(&self, path: &str, content: &str) -> Result<()> {
        Ok(fs::write(self.project.join(path), content)?)
    }

    /// Commits these files, and gives the line that git would print.
    pub fn commit(&self, paths: &[&str], message: &str) -> Result<String> {
        let mut index = self.repository.index()?;
        paths.iter().try_for_each(|path| index.add_path(path.as_ref()))?;
        index.write()?;
        let tree = self.repository.find_tree(index.write_tree()?)?;
        let parent = self.repository.head().and_then(|head| head.peel_to_commit()).ok();
        let parents: Vec<_> = parent.iter().collect();
        let author = Signature::now("demo", "demo@example.com")?;
        let id =
            self.repository.commit(Some("HEAD"), &author, &author, message, &tree, &parents)?;
        let head = self.repository.head()?;
        Ok(format!("[{} {:.7}] {message}", head.shorthand()?, id.to_string()))
    }

    /// Runs this very program as the stop hook, as a harness would, and gives its steer.
    pub fn stop(&self, turns: &Turns) -> Result<Option<String>> {
        let transcript = self.dir.path().join("session.jsonl");
        fs::write(&transcript, turns.text())?;
        // An empty environment holds no key, and none of the person's own git settings.
        let mut hook = Command::new(std::env::current_exe()?)
            .args(["hook", "claude-code", "--no-jev"])
            .env_clear()
            .envs(std::env::var_os("SystemRoot").map(|it| ("SystemRoot", it)))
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
