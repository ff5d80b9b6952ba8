//! From a harness's tool name and arguments to a [`Tool`].

use turnproof_base::text::head;

use crate::event::{Change, Dialect, FileAction, MAX_EDIT_BYTES, Tool};
use crate::json::{self, Json};
use crate::patch;
use crate::recent::Recent;

/// How much is kept of an input that is only ever quoted.
const MAX_INPUT_BYTES: usize = 4 << 10;

// The names that harnesses give to one argument.
pub const COMMAND: &[&str] = &["command", "cmd"];
const WORKDIR: &[&str] = &["workdir", "dir_path", "directory"];
const PATH: &[&str] = &["file_path", "notebook_path", "absolute_path", "filePath", "path"];
const OLD_TEXT: &[&str] = &["old_string", "old_str", "oldText", "oldString"];
const NEW_TEXT: &[&str] = &["new_string", "new_str", "new_source", "newText", "newString"];
const JOB: &[&str] =
    &["task_id", "bash_id", "shell_id", "job_id", "session_id", "cell_id", "shellId", "pid"];

/// What a tool does. Each harness has a table from its tools' names to these.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ToolKind {
    Shell(Dialect),
    Write,
    Replace,
    /// Views, creates or changes a file, as its `command` says.
    Editor,
    Patch,
    /// Code that calls other tools.
    Script,
    Read,
    Search,
    Agent,
    Ask,
    /// Looks at a background job.
    Poll,
    /// Ends a background job.
    Kill,
    Bookkeeping,
    #[default]
    Other,
}

/// What is kept of a call until its result comes.
#[derive(Default)]
pub struct Pending {
    pub kind: ToolKind,
    /// The background job that the call looks at.
    pub job: Option<String>,
}

/// The calls that await their result, by their id.
pub type OpenCalls = Recent<Pending, 1024>;

pub type ToolTable = [(ToolKind, &'static [&'static str])];

pub fn kind_of(table: &ToolTable, name: &str) -> ToolKind {
    table.iter().find(|(_, names)| names.contains(&name)).map_or(ToolKind::Other, |(kind, _)| *kind)
}

/// What a call's arguments say.
pub struct ToolArguments {
    /// A call that lacks what its kind needs, such as a `Read` with no path, is `Other`.
    pub tool: Tool,
    pub workdir: Option<String>,
    pub pending: Pending,
}

impl ToolArguments {
    /// `input` is an object of arguments, or a string that holds such an object or a patch.
    pub fn new(kind: ToolKind, input: Json<'_>) -> Self {
        match input.str() {
            Some(text) => Self::from_arguments(kind, json::object(&text).root(), &text),
            None => Self::from_arguments(kind, input, input.raw()),
        }
    }

    /// `text` is the input that `arguments` were read from.
    pub fn from_arguments(kind: ToolKind, arguments: Json<'_>, text: &str) -> Self {
        let kind = match (kind, arguments.get("command").word()) {
            (ToolKind::Editor, "view") => ToolKind::Read,
            (ToolKind::Editor, "create") => ToolKind::Write,
            (ToolKind::Editor, _) => ToolKind::Replace,
            _ => kind,
        };
        // A job is named by a string or by a number.
        let job = matches!(kind, ToolKind::Poll | ToolKind::Kill)
            .then(|| arguments.first_of(JOB).raw().trim_matches('"').into());
        let tool = known_tool(kind, arguments, text).unwrap_or_else(|| other(text));
        Self { tool, workdir: arguments.first_of(WORKDIR).string(), pending: Pending { kind, job } }
    }
}

fn known_tool(kind: ToolKind, arguments: Json<'_>, text: &str) -> Option<Tool> {
    let argument = |names| arguments.first_of(names);
    let path = || argument(PATH).string();
    Some(match kind {
        ToolKind::Shell(dialect) => Tool::Shell { command: argument(COMMAND).string()?, dialect },
        ToolKind::Write => {
            let (action, new) = (FileAction::Write, edit_text(argument(&["content", "file_text"])));
            Tool::Edit { changes: vec![Change { path: path()?, action, old: None, new }] }
        }
        ToolKind::Replace => {
            let (path, mut edits) = (path()?, Vec::from_iter(arguments.get("edits").items()));
            if edits.is_empty() {
                edits.push(arguments);
            }
            Tool::Edit { changes: edits.into_iter().map(|edit| replacement(&path, edit)).collect() }
        }
        ToolKind::Patch => {
            let text = argument(&["input", "patchText"]).str().unwrap_or(text.into());
            Tool::Edit { changes: Some(patch::changes(&text)).filter(|all| !all.is_empty())? }
        }
        ToolKind::Read => Tool::Read { path: path()? },
        ToolKind::Search => {
            let query = argument(&["pattern", "query", "path"]).or(argument(WORKDIR));
            Tool::Search { query: quoted(query) }
        }
        ToolKind::Agent => {
            Tool::Agent { task: quoted(argument(&["prompt", "message", "description"])) }
        }
        ToolKind::Ask => Tool::Ask,
        ToolKind::Poll | ToolKind::Kill | ToolKind::Bookkeeping => Tool::Bookkeeping,
        ToolKind::Editor | ToolKind::Script | ToolKind::Other => return None,
    })
}

fn replacement(path: &str, edit: Json<'_>) -> Change {
    let (old, new) = (edit.first_of(OLD_TEXT), edit_text(edit.first_of(NEW_TEXT)));
    // Replacing the empty string is how these tools are told to make a file.
    let (action, old) = match old.raw() {
        r#""""# => (FileAction::Write, None),
        _ => (FileAction::Modify, edit_text(old)),
    };
    Change { path: path.to_owned(), action, old, new }
}

pub fn other(input: &str) -> Tool {
    Tool::Other { input: head(input, MAX_INPUT_BYTES).to_owned() }
}

pub fn quoted(text: Json<'_>) -> String {
    head(&text.text(), MAX_INPUT_BYTES).to_owned()
}

fn edit_text(text: Json<'_>) -> Option<String> {
    // An escape takes at most six bytes for one, so a longer text is not worth decoding.
    let may_fit = text.raw().len() <= 6 * MAX_EDIT_BYTES + 2;
    may_fit.then(|| text.string()).flatten().filter(|text| text.len() <= MAX_EDIT_BYTES)
}
