//! Where each harness keeps a subagent's own log.

use crate::event::Harness;

/// Where a host finds a subagent's log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SubagentLog {
    /// At exactly this path.
    Path(String),
    /// In every `agent-*.jsonl` of this folder, one after another: a workflow runs many agents.
    Folder(String),
    /// In a file at most `depth` folders below `root`, whose path, written with `/`, ends with
    /// `ending`.
    Search { root: String, ending: String, depth: u8 },
}

/// Locates the log of subagent `id`, which the transcript at `parent_path` started.
///
/// `None` if `id` is not a plain name: it comes from a transcript, and must not lead elsewhere.
pub fn subagent_log(harness: Harness, parent_path: &str, id: &str) -> Option<SubagentLog> {
    let plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    if id.is_empty() || !id.chars().all(plain) {
        return None;
    }
    let (folder, file) = split(parent_path);
    let search =
        |root: &str, ending, depth| SubagentLog::Search { root: root.into(), ending, depth };
    Some(match harness {
        Harness::ClaudeCode => {
            // A subagent's own subagents lie beside it.
            let agents = match split(folder).1 {
                "subagents" => folder.to_owned(),
                _ => format!("{}/subagents", parent_path.trim_end_matches(".jsonl")),
            };
            if id.starts_with("wf_") {
                SubagentLog::Folder(format!("{agents}/workflows/{id}"))
            } else {
                SubagentLog::Path(format!("{agents}/agent-{id}.jsonl"))
            }
        }
        // Rollouts are filed under YYYY/MM/DD, and a subagent may start on a later day.
        Harness::Codex => match above_date(folder) {
            Some(root) => search(root, format!("-{id}.jsonl"), 3),
            None => search(folder, format!("-{id}.jsonl"), 0),
        },
        // The folder is named by the whole session id, of which the parent's name has a part.
        Harness::GeminiCli => search(folder, format!("/{id}.jsonl"), 1),
        // `FILE#ID` names one session of a database, and `FILE` its latest.
        Harness::Opencode => {
            let session = file.rfind('#').map_or(0, |at| file.len() - at);
            SubagentLog::Path(format!("{}#{id}", &parent_path[..parent_path.len() - session]))
        }
        Harness::Copilot | Harness::Pi | Harness::Other => return None,
        Harness::Dsh => SubagentLog::Path(format!("{}/{id}/{file}", above(folder))),
    })
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once(['/', '\\']).unwrap_or((".", path))
}

fn above(folder: &str) -> &str {
    if folder == "." { ".." } else { split(folder).0 }
}

/// `sessions` for `sessions/2026/12/25`.
fn above_date(folder: &str) -> Option<&str> {
    [2, 2, 4].into_iter().try_fold(folder, |folder, digits| {
        let (rest, name) = split(folder);
        (name.len() == digits && name.bytes().all(|byte| byte.is_ascii_digit())).then_some(rest)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_harness_has_its_place() {
        let path = |path: &str| Some(SubagentLog::Path(path.into()));
        let search = |root: &str, ending: &str, depth| {
            Some(SubagentLog::Search { root: root.into(), ending: ending.into(), depth })
        };
        let cases = [
            (Harness::ClaudeCode, "/p/s.jsonl", path("/p/s/subagents/agent-a1.jsonl")),
            (Harness::ClaudeCode, "/subagents/agent-b.jsonl", path("/subagents/agent-a1.jsonl")),
            (Harness::Codex, r"C:\s\2026\12\25\r.jsonl", search(r"C:\s", "-a1.jsonl", 3)),
            (Harness::Codex, "r.jsonl", search(".", "-a1.jsonl", 0)),
            (Harness::GeminiCli, "/chats/s.jsonl", search("/chats", "/a1.jsonl", 1)),
            (Harness::Opencode, "/c#/o.db#s", path("/c#/o.db#a1")),
            (Harness::Opencode, "/c#/o.db", path("/c#/o.db#a1")),
            (Harness::Dsh, "/p/s/session.v4.jsonl.zstd", path("/p/a1/session.v4.jsonl.zstd")),
        ];
        for (harness, parent, expected) in cases {
            assert_eq!(subagent_log(harness, parent, "a1"), expected);
        }
    }

    #[test]
    fn an_id_cannot_lead_out_of_its_folder() {
        assert_eq!(subagent_log(Harness::Dsh, "/p/s/session.jsonl", "../x"), None);
    }
}
