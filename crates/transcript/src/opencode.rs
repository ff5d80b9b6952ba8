//! OpenCode's sessions: an export, which is `{info, messages}`, or that header and a message a line.

use turnproof_base::MARKER;

use crate::error::ReadError;
use crate::event::{Actor, Cut, Dialect, Event, Exit, Return};
use crate::format::{Format, RowStatus, SessionFields, Sink};
use crate::json::{self, Json};
use crate::output::{contains_any, element, without_gutter};
use crate::tools::{self, ToolArguments, ToolKind, ToolTable};

pub const TOOLS: &ToolTable = &[
    (ToolKind::Shell(Dialect::Posix), &["bash"]),
    (ToolKind::Read, &["read"]),
    (ToolKind::Write, &["write"]),
    (ToolKind::Replace, &["edit", "multiedit"]),
    (ToolKind::Patch, &["apply_patch", "patch"]),
    (ToolKind::Search, &["grep", "glob", "list", "lsp"]),
    (ToolKind::Agent, &["task"]),
    (ToolKind::Ask, &["question", "plan_exit"]),
    (ToolKind::Bookkeeping, &["todowrite", "todoread", "skill", "invalid", "plan_enter"]),
];

/// How the harness words what it writes when the person has run a command of their own.
const TYPED: &str = "The following tool was executed by the user";

/// Found in command lines that only a POSIX shell would take.
const POSIX_ONLY: &[&str] = &["<<", "/dev/null", "export ", "; then", "; do", "$?", "cd /"];

/// On Windows, `bash` runs PowerShell or cmd unless the person has set another shell, and the
/// record does not say which. Of the two dialects, PowerShell's concludes less from an exit code.
fn dialect(command: &str, out: &Sink<'_>) -> Dialect {
    let is_posix = !out.is_on_windows() || contains_any(command, POSIX_ONLY);
    if is_posix { Dialect::Posix } else { Dialect::PowerShell }
}

#[derive(Default)]
pub struct Opencode {
    /// A call and its result are one part, and the ids that models give may repeat.
    calls: u64,
    /// Who makes the calls of the next message.
    caller: Actor,
    /// The first message that was undone. It is deleted, with the rest, only at the next prompt.
    undone_from: Option<String>,
    is_undone: bool,
    /// When the header was written. A plugin goes on to feed the messages that come later.
    header_time: Option<i64>,
}

impl Format for Opencode {
    fn read(&mut self, row: Json<'_>, out: &mut Sink<'_>) -> Result<RowStatus, ReadError> {
        let info = row.get("info");
        if row.has("parts") {
            self.message(row, out);
        } else if row.has("messages") {
            out.context(SessionFields {
                session: info.get("id"),
                cwd: info.get("directory"),
                harness_version: info.get("version"),
                subagent: Some(info.has("parentID")),
                ..SessionFields::default()
            });
            self.header_time = info.get("time").get("updated").number();
            self.undone_from = info.get("revert").get("messageID").string();
            row.get("messages").items().for_each(|message| self.message(message, out));
        } else {
            return Ok(RowStatus::Foreign);
        }
        Ok(RowStatus::Understood)
    }
}

impl Opencode {
    fn message(&mut self, message: Json<'_>, out: &mut Sink<'_>) {
        let info = message.get("info");
        out.set_time(info.get("time").get("created"));
        self.is_undone |= self.undone_from.as_deref() == Some(info.get("id").word());
        if self.is_undone {
            if self.header_time.is_none() || out.time <= self.header_time {
                return;
            }
            // The person has brought back the messages that were passed over.
            self.is_undone = false;
            out.push(Event::Lost);
        }
        let parts = |kind| message.get("parts").items().filter(move |part| part.kind() == kind);
        // A synthetic part is one that the harness or a plugin wrote.
        let [own, synthetic] = [false, true].map(|is_synthetic| {
            let shown = parts("text").filter(|part| !part.get("ignored").is_true());
            let chosen = shown.filter(|part| part.get("synthetic").is_true() == is_synthetic);
            json::join(chosen.map(|part| part.get("text").text()))
        });
        if info.get("role").word() == "user" {
            self.caller = out.agent();
            return match (&*own, &*synthetic) {
                ("", TYPED) => self.caller = Actor::Person,
                ("", steer) if steer.starts_with(MARKER) => out.feedback(steer),
                ("", _) => out.push(Event::Wake),
                (prompt, _) => out.prompt(prompt, false),
            };
        }
        if info.get("summary").is_true() {
            return out.compacted(&own);
        }
        out.model(info.get("modelID"));
        out.usage(info.get("tokens"), &["total"]);
        out.say(&own, info.get("id"));
        parts("tool").for_each(|part| self.call(part.get("tool").word(), part.get("state"), out));
        if info.has("error") {
            out.push(Event::Interrupted);
        }
    }

    fn call(&mut self, name: &str, state: Json<'_>, out: &mut Sink<'_>) {
        let (input, mut kind) = (state.get("input"), tools::kind_of(TOOLS, name));
        if let ToolKind::Shell(shell) = &mut kind {
            *shell = dialect(input.get("command").word(), out);
        }
        self.calls += 1;
        let id = format!("{} {}", out.known.session.as_deref().unwrap_or_default(), self.calls);
        let call = ToolArguments::new(kind, input);
        out.call(&id, name, self.caller, call.workdir, call.tool);
        if let (ToolKind::Agent, Some(child)) = (kind, state.get("metadata").get("sessionId").str())
        {
            out.subagent(&child, Some(&id));
        }
        out.finish(result(&id, kind, state));
    }
}

fn result(id: &str, kind: ToolKind, state: Json<'_>) -> Return {
    let (metadata, text) = (state.get("metadata"), state.first_of(&["error", "output"]).text());
    let exit = match (state.get("status").word(), kind) {
        ("error", _) if text.starts_with("The user ") || text.contains("user rejected") => {
            Exit::NotRun
        }
        ("error", _) if text.contains("aborted") => Exit::Aborted,
        ("error", _) => Exit::Failed(None),
        ("completed", ToolKind::Shell(_)) => match metadata.get("exit").number() {
            // `<bash_metadata>` or `<shell_metadata>` tells of a timeout or an interrupt.
            None if text.contains("_metadata>") => Exit::Aborted,
            code => Exit::from_known(code),
        },
        ("completed", _) => Exit::Ok,
        _ => Exit::Unknown,
    };
    let (output, cut) = match kind {
        ToolKind::Read => {
            (without_gutter(element(&text, "content").unwrap_or(&text), &[": "]), Cut::End)
        }
        _ if text == "(no output)" => ("".into(), Cut::Nothing),
        // Older versions keep the start of a long output, and newer ones its end.
        _ if text.starts_with("...") => (text, Cut::BeforeEnd),
        _ => (text, Cut::End),
    };
    let cut = cut.only_if(metadata.get("truncated").is_true());
    let created = metadata.has("exists").then(|| !metadata.get("exists").is_true());
    Return { created, ..Return::new(id, exit, &output).missing(cut) }
}
