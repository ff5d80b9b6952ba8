//! What a benchmark leaves beside a run. Harbor's folder for one trial looks like this:
//!
//! ```text
//! agent/trajectory.json     the run
//! agent/...                 the same run again, as its harness wrote it
//! verifier/reward.json      {"reward": 1}, or else
//! verifier/reward.txt       1
//! result.json               the reward again, and the model
//! ```

use std::path::{Path, PathBuf};

use serde_json::Value;
use turnproof_core::text;

use crate::files;

const MAX_BYTES: u64 = 4 << 20;

/// What is known of a run from outside its transcript.
#[derive(Clone, Default)]
pub struct BenchmarkResult {
    /// 1 is a full pass.
    pub reward: Option<f64>,
    /// `codex exec --json` does not name its model.
    pub model: Option<String>,
}

impl BenchmarkResult {
    /// Looks in the trial's folder, or for a run that lies in none, in the run's own.
    pub fn beside(run: &Path) -> Self {
        let Ok(run) = std::path::absolute(run) else { return Self::default() };
        let mut folders = trial_folder(&run).into_iter().chain(run.parent().map(Path::to_owned));
        folders.find_map(|folder| Self::read(&folder)).unwrap_or_default()
    }

    fn read(folder: &Path) -> Option<Self> {
        // `reward.txt` holds a bare number, which is JSON too.
        let json = |name: &str| {
            let bytes = files::head(&folder.join(name), MAX_BYTES).ok()?;
            serde_json::from_str::<Value>(&text::decode(&bytes)).ok()
        };
        let result = json("result.json").unwrap_or_default();
        let reward = ["verifier/reward.json", "verifier/reward.txt", "reward.json", "reward.txt"]
            .into_iter()
            .find_map(|name| reward(&json(name)?))
            .or_else(|| reward(&result["verifier_result"]["rewards"]));
        let model = result["agent_info"]["model_info"]["name"].as_str().map(str::to_owned);
        (reward.is_some() || model.is_some()).then_some(Self { reward, model })
    }
}

/// A number, the one called `reward`, or the only one. Which of several others counts is unknown.
fn reward(rewards: &Value) -> Option<f64> {
    match rewards {
        Value::Object(named) if named.len() == 1 => named.values().next()?.as_f64(),
        Value::Object(named) => named.get("reward")?.as_f64(),
        number => number.as_f64(),
    }
}

/// Whether `file` is one more record of a trial whose `trajectory.json` is read. A long run goes on
/// in `trajectory.cont-1.json`, which is no repeat.
pub fn repeats_a_trajectory(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name != "trajectory.json"
        && !name.starts_with("trajectory.cont-")
        && trial_folder(file).is_some_and(|trial| {
            trial.join("verifier").is_dir() && trial.join("agent/trajectory.json").is_file()
        })
}

fn trial_folder(file: &Path) -> Option<PathBuf> {
    let agent = file.ancestors().skip(1).find(|folder| folder.ends_with("agent"))?;
    agent.parent().map(Path::to_owned)
}
