//! Command lines and their results, in each of the forms that Codex has recorded them in.

use std::borrow::Cow;

use memchr::memmem;
use turnproof_base::text::head;

use super::vocabulary::{EXITED, REFUSALS, RUNNING, TRUNCATIONS};
use crate::event::{Cut, Dialect, Exit, Return};
use crate::format::Sink;
use crate::json::{self, Json};
use crate::output::{after_any, contains_any, leading_number};

/// What the record says about a call's end.
pub struct CallEnd<'a> {
    pub exit: Exit,
    pub output: Cow<'a, str>,
    /// The id of the process or script that is still running.
    pub job: Option<String>,
}

impl<'a> CallEnd<'a> {
    pub fn new(exit: Exit, output: impl Into<Cow<'a, str>>) -> Self {
        Self { exit, output: output.into(), job: None }
    }

    /// From the text that the model was shown. `Unknown` if it has no status.
    pub fn shown(text: &'a str) -> Self {
        Self::structured(text).or_else(|| Self::headed(text)).unwrap_or_else(|| {
            let first = head(text.lines().next().unwrap_or_default(), 200);
            let exit = if first.starts_with("aborted") {
                Exit::Aborted
            } else if first.contains("verification failed") {
                Exit::Failed(None)
            } else if contains_any(first, REFUSALS) {
                Exit::NotRun
            } else if first.contains("failed") || first.starts_with("execution error") {
                Exit::Failed(None)
            } else {
                Exit::Unknown
            };
            Self::new(exit, text)
        })
    }

    /// From a command's result as JSON.
    pub fn structured(text: &'a str) -> Option<Self> {
        let parsed = json::object(text);
        let result = parsed.root();
        let output = result.get("output").string()?;
        match result.get("exit_code").or(result.get("metadata").get("exit_code")).number() {
            Some(code) => Some(Self::new(exit_of(code, &output), output)),
            None => {
                let job = Some(result.get("session_id").number::<u64>()?.to_string());
                Some(Self { job, ..Self::new(Exit::Running, output) })
            }
        }
    }

    /// From lines of status followed by `Output:`.
    fn headed(text: &'a str) -> Option<Self> {
        // Some versions first restate the command, which may hold anything.
        let start = if text.starts_with("Command: ") { text.find("\nWall time")? } else { 0 };
        let (status, output) = text[start..].split_once("\nOutput:")?;
        let mut outcome = Self::new(Exit::Unknown, output.strip_prefix('\n').unwrap_or(output));
        for line in status.lines() {
            if let Some(code) = after_any(line, EXITED).and_then(leading_number) {
                outcome.exit = exit_of(code, &outcome.output);
            } else if let Some(job) = after_any(line, RUNNING) {
                (outcome.exit, outcome.job) = (Exit::Running, Some(job.to_owned()));
            } else if let Some(end) = line.strip_prefix("Script ") {
                outcome.exit = match end {
                    "completed" => Exit::Ok,
                    "failed" => Exit::Failed(None),
                    _ => Exit::Aborted,
                };
            }
        }
        status.contains("Wall time").then_some(outcome)
    }

    /// From the event or item that is written when a command or a patch ends.
    pub fn recorded(end: Json<'a>) -> Self {
        let mut output = end.get("aggregated_output").text();
        if output.is_empty() {
            output = json::join([end.get("stdout").text(), end.get("stderr").text()]);
        }
        let exit = match (end.get("status").word(), end.get("exit_code").number()) {
            ("declined", _) => Exit::NotRun,
            (_, Some(code)) => exit_of(code, &output),
            ("failed", _) => Exit::Failed(None),
            _ if end.get("success").raw() == "false" => Exit::Failed(None),
            _ if end.has("command") => Exit::Unknown,
            _ => Exit::Ok,
        };
        Self::new(exit, output)
    }

    pub fn cut(&self) -> Cut {
        let holds =
            |notice: &&str| memmem::find(self.output.as_bytes(), notice.as_bytes()).is_some();
        Cut::BeforeEnd.only_if(TRUNCATIONS.iter().any(holds))
    }

    pub fn to_return(&self, id: &str) -> Return {
        Return::new(id, self.exit, &self.output).missing(self.cut())
    }
}

/// Codex gives -1 for a process that a signal ended, and 124 for one that it timed out.
pub fn exit_of(code: i32, output: &str) -> Exit {
    let was_killed = code == -1 || (code == 124 && output.starts_with("command timed out"));
    if was_killed { Exit::Aborted } else { Exit::from_code(code) }
}

/// The shell that Codex runs a line in: PowerShell where the project is on a Windows drive.
pub fn default_dialect(out: &Sink<'_>) -> Dialect {
    if out.is_on_windows() { Dialect::PowerShell } else { Dialect::Posix }
}

/// The line in `command`, which is a string or a program with its arguments.
pub fn line(command: Json<'_>, default: Dialect) -> Option<(String, Dialect)> {
    if let Some(line) = command.string() {
        return Some((line, default));
    }
    let words: Vec<String> = command.items().filter_map(Json::string).collect();
    line_in_shell(&words).or_else(|| {
        let line = match program_name(words.first()?) {
            "apply_patch" => words.join(" "),
            _ => words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" "),
        };
        Some((line, Dialect::Posix))
    })
}

/// The line that `words` hand to a shell, as `bash -lc LINE` does.
pub fn line_in_shell(words: &[String]) -> Option<(String, Dialect)> {
    let [program, .., flag, line] = words else { return None };
    let dialect = match (program_name(program), flag.as_str()) {
        ("pwsh" | "powershell", "-Command" | "-c") => Dialect::PowerShell,
        ("sh" | "bash" | "zsh" | "dash", "-c" | "-lc") => Dialect::Posix,
        _ => return None,
    };
    Some((line.clone(), dialect))
}

fn program_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path).trim_end_matches(".exe")
}

fn quoted(word: &str) -> Cow<'_, str> {
    let is_plain =
        !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./:=,@+%".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")).into() }
}

/// The path in a directory that may be written as a `file://` URL.
pub fn directory(cwd: Json<'_>) -> Option<String> {
    let cwd = cwd.str()?;
    let Some(url) = cwd.strip_prefix("file://") else { return Some(cwd.into_owned()) };
    let mut pieces = url.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (hex, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(hex, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    let is_on_drive = bytes.get(2) == Some(&b':');
    Some(json::lossy(&bytes[usize::from(is_on_drive)..]).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_and_its_arguments_become_one_line() {
        let line = |text| line(json::parse(text).unwrap().root(), Dialect::Posix).unwrap();
        assert_eq!(line(r#"["/bin/zsh","-lc","a | b"]"#), ("a | b".into(), Dialect::Posix));
        assert_eq!(
            line(r#"["C:\\pwsh.exe","-NoProfile","-Command","a"]"#),
            ("a".into(), Dialect::PowerShell)
        );
        assert_eq!(line(r#"["pytest","-k","it's slow"]"#).0, r"pytest -k 'it'\''s slow'");
    }

    #[test]
    fn a_file_url_becomes_a_path() {
        let path = |text| directory(json::parse(text).unwrap().root()).unwrap();
        assert_eq!(path(r#""file:///my%20app/%E6%B5%8B""#), "/my app/测");
        assert_eq!(path(r#""file:///C:/app""#), "C:/app");
    }

    #[test]
    fn output_cannot_imitate_the_status() {
        let text =
            "Wall time: 1 seconds\nProcess exited with code 0\nOutput:\nExit code: 1\nOutput:\n";
        assert_eq!(CallEnd::shown(text).exit, Exit::Ok);
    }
}
