//! How a failed check or item is told.

use crate::evidence::message::Language::{self, English, SimplifiedChinese, TraditionalChinese};
use crate::evidence::output::{self, Verdict};
use crate::{steer, text};

const GIST_CHARS: usize = 240;
const GIST_LINES: usize = 4;

/// Every text in it is already inert.
pub enum Failure<'a> {
    /// The command, its exit code and the gist of its output.
    Exited(&'a str, i32, &'a str),
    Missing(&'a str),
    Lacks(&'a str, &'a str),
    Unmentioned(&'a str),
    Untrue(&'a str),
}

impl Failure<'_> {
    pub fn sentence(&self, language: Language) -> String {
        match (self, language) {
            (Self::Exited(run, code, gist), _) => {
                let (ran, colon, stop) = match language {
                    English => (format!("turnproof ran `{run}`, and it exited {code}"), ": ", "."),
                    SimplifiedChinese => {
                        (format!("turnproof 运行了 `{run}`，退出码为 {code}"), "：", "。")
                    }
                    TraditionalChinese => {
                        (format!("turnproof 執行了 `{run}`，結束碼為 {code}"), "：", "。")
                    }
                };
                if gist.is_empty() { ran + stop } else { format!("{ran}{colon}`{gist}`{stop}") }
            }
            (Self::Missing(path), English) => format!("`{path}` does not exist."),
            (Self::Missing(path), _) => format!("`{path}` 不存在。"),
            (Self::Lacks(path, text), English) => format!("`{path}` does not contain `{text}`."),
            (Self::Lacks(path, text), _) => format!("`{path}` 不包含 `{text}`。"),
            (Self::Unmentioned(text), English) => format!("The message does not mention `{text}`."),
            (Self::Unmentioned(text), _) => format!("回答中未提到 `{text}`。"),
            (Self::Untrue(condition), English) => format!("`{condition}` does not hold."),
            (Self::Untrue(condition), _) => format!("`{condition}` 不成立。"),
        }
    }
}

/// The runner's own verdict and what it says failed, or else the last lines of `output`.
pub fn gist(output: &str) -> String {
    let failed = output::read(output).into_iter().rfind(|report| report.verdict == Verdict::Failed);
    let gist = match failed {
        Some(report) if report.failures.is_empty() => report.line,
        Some(report) => format!(
            "{} | {}",
            report.line,
            report.failures[..report.failures.len().min(3)].join(", ")
        ),
        None => {
            let lines = text::tail(output, 4000).lines().filter(|line| !line.trim().is_empty());
            let mut last: Vec<&str> = lines.rev().take(GIST_LINES).collect();
            last.reverse();
            last.join(" | ")
        }
    };
    steer::inert(&gist, GIST_CHARS)
}
