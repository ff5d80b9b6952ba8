//! Where each task runner finds its tasks, and how it echoes what it runs.
//!
//! A definition is read as shell lines, with each dependency as another call of the runner. What
//! cannot be read is [`UNKNOWN`], so that the task may still hide a check.

use crate::words::AnyOf;

#[derive(Debug)]
pub struct TaskRunner {
    pub programs: &'static [&'static str],
    pub files: &'static [&'static str],
    /// How many operands are tasks: `make lint test` runs two. The rest are a task's own arguments.
    pub max_tasks: usize,
    /// The lines of a task, given the file's text and the task's name.
    pub define: fn(&str, &str) -> Option<Vec<String>>,
    pub echo: EchoedCommand,
    /// It echoes a command with no prefix, as make does. So only a known tool's command line counts as
    /// an echo. And `@` hides a line's echo, so the echoes never show all that ran.
    pub echoes_bare: bool,
}

/// The command that a line of output echoes. The function says whether a task's name is the one at hand.
type EchoedCommand = for<'a> fn(&'a str, &dyn Fn(&str) -> bool) -> Option<&'a str>;

/// A command that could be anything.
const UNKNOWN: &str = "$UNKNOWN";

const MAKE: TaskRunner = TaskRunner {
    programs: &["make"],
    files: &["GNUmakefile", "makefile", "Makefile"],
    max_tasks: 16,
    define: |text, name| recipe("make", text, name),
    // A runner's own output is indented, and its summaries hold a colon or a comma.
    echo: |line, _| {
        let is_output = line.starts_with(' ') || line.contains([':', ',', '\t', '(']);
        (line.len() < 200 && !is_output).then_some(line)
    },
    echoes_bare: true,
};

const NPM: TaskRunner = TaskRunner {
    programs: &["npm", "pnpm", "bun"],
    files: &["package.json"],
    max_tasks: 1,
    define: |text, name| package_script(text, name, |script| script),
    // The line that names the package and its version is not a command.
    echo: |line, _| {
        let script = line.strip_prefix("> ").or_else(|| line.strip_prefix("$ "))?;
        let words: Vec<&str> = script.split(' ').collect();
        let is_header = words[0].contains('@')
            || (words.len() == 1 && (script.contains(':') || crate::shell::names_a_task(script)));
        (!is_header).then_some(script)
    },
    echoes_bare: false,
};

pub const RUNNERS: &[TaskRunner] = &[
    NPM,
    // Yarn 1 runs `pretest` and `posttest`, and later versions do not.
    TaskRunner {
        programs: &["yarn"],
        define: |text, name| package_script(text, name, |_| UNKNOWN),
        ..NPM
    },
    MAKE,
    TaskRunner {
        programs: &["just"],
        files: &["justfile", "Justfile", ".justfile"],
        define: |text, name| recipe("just", text, name),
        ..MAKE
    },
    TaskRunner {
        programs: &["mise"],
        files: &["mise.local.toml", ".mise.local.toml", "mise.toml", ".mise.toml"],
        max_tasks: 1,
        define: mise_task,
        echo: |line, is_own| {
            let (name, script) = line.strip_prefix('[')?.split_once("] $ ")?;
            is_own(name).then_some(if script.ends_with('…') { UNKNOWN } else { script })
        },
        echoes_bare: false,
    },
    TaskRunner {
        programs: &["task"],
        files: &["Taskfile.yml", "Taskfile.yaml"],
        max_tasks: 16,
        define: taskfile_task,
        echo: |line, is_own| {
            let (name, script) = line.strip_prefix("task: [")?.split_once("] ")?;
            is_own(name).then_some(script)
        },
        echoes_bare: false,
    },
];

/// `as_hook` gives what the script's `pre` and `post` scripts count as.
fn package_script(text: &str, name: &str, as_hook: fn(&str) -> &str) -> Option<Vec<String>> {
    let package: serde_json::Value = serde_json::from_str(text).ok()?;
    let script = |when: &str| package["scripts"][format!("{when}{name}")].as_str();
    let lines = [script("pre").map(as_hook), Some(script("")?), script("post").map(as_hook)];
    Some(lines.into_iter().flatten().map(str::to_owned).collect())
}

/// `name: dependencies`, and the indented lines below it, as make and just both write it.
fn recipe(program: &str, text: &str, name: &str) -> Option<Vec<String>> {
    let text = text.replace("\r\n", "\n").replace("\\\n", " ").replace("$(MAKE)", "make");
    let (mut lines, mut is_defined, mut is_inside) = (Vec::new(), false, false);
    let (mut has_commands, mut has_pattern_rule) = (false, false);
    for line in text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
        if line.starts_with([' ', '\t']) {
            let command = line.trim_start_matches([' ', '\t', '@', '-', '+']);
            let is_computed = command.starts_with(['$', '{']) || command.starts_with("#!");
            has_commands |= is_inside;
            lines.extend(is_inside.then(|| if is_computed { UNKNOWN } else { command }.to_owned()));
            continue;
        }
        let (targets, rest) = line.split_once(':').unwrap_or_default();
        // Another file, or a target such as `$(NAME)`, may add to any recipe.
        let is_a_rule = !targets.contains('=') && !rest.starts_with(['=', ':']);
        let includes = line.starts_with_any(&["include ", "-include ", "sinclude "]);
        lines
            .extend((includes || (is_a_rule && targets.contains('$'))).then(|| UNKNOWN.to_owned()));
        has_pattern_rule |= is_a_rule && targets.contains('%');
        let targets = targets.trim_start_matches('@').split_whitespace();
        // Make may name several targets. Just follows the name with its parameters.
        let is_named = targets
            .take(if program == "make" { usize::MAX } else { 1 })
            .any(|target| target == name);
        let was_inside = std::mem::replace(&mut is_inside, is_named && !rest.starts_with('='));
        if is_inside {
            is_defined = true;
            let needed = rest.split('#').next().unwrap_or_default().split_whitespace();
            lines.extend(needed.map(|task| format!("{program} '{task}'")));
        } else if was_inside && line.starts_with("if") {
            // `ifeq` and the like choose among commands.
            lines.push(UNKNOWN.to_owned());
        }
    }
    // A target with no commands of its own may get them from a rule such as `%:`.
    lines.extend((has_pattern_rule && !has_commands).then(|| UNKNOWN.to_owned()));
    is_defined.then_some(lines)
}

fn mise_task(text: &str, name: &str) -> Option<Vec<String>> {
    let config: serde_json::Value = toml::from_str(text).ok()?;
    let task = config.get("tasks")?.get(name)?;
    let texts = |value: Option<&serde_json::Value>| -> Vec<String> {
        let Some(value) = value else { return Vec::new() };
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        items.iter().map(|item| item.as_str().unwrap_or(UNKNOWN).to_owned()).collect()
    };
    let mut lines = texts(if task.is_object() { task.get("run") } else { Some(task) });
    let needed = [texts(task.get("depends")), texts(task.get("depends_post"))].concat();
    lines.extend(needed.iter().map(|task| format!("mise run '{task}'")));
    lines.extend(task.get("file").map(|_| UNKNOWN.to_owned()));
    Some(lines)
}

/// Reads the block style in which Taskfiles are written, and no more of YAML than that.
fn taskfile_task(text: &str, name: &str) -> Option<Vec<String>> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines =
        text.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
    lines.find(|line| line.trim_end() == "tasks:")?;
    let mut lines = lines.peekable();
    let depth = indent(lines.peek()?);
    lines.find(|line| indent(line) == depth && line.trim().strip_suffix(':') == Some(name))?;
    let (mut key, mut found) = ("", Vec::new());
    for line in lines.take_while(|line| indent(line) > depth).map(str::trim) {
        let value = match (line.strip_prefix("- "), line.split_once(':')) {
            (Some(item), _) => item,
            (None, Some((next, value))) => {
                key = next;
                value.trim()
            }
            (None, None) => UNKNOWN,
        };
        let value = value.trim_matches(['"', '\'']);
        match (key, value.strip_prefix("task: ")) {
            _ if value.is_empty() => {}
            (_, Some(task)) => found.push(format!("task {task}")),
            ("deps", _) => found.push(format!("task {}", value.replace(['[', ']', ','], " "))),
            ("cmds" | "cmd", _) if value.starts_with(['|', '>', '{', '[']) => {
                found.push(UNKNOWN.to_owned())
            }
            ("cmds" | "cmd", _) => found.push(value.trim_start_matches("cmd: ").to_owned()),
            _ => {}
        }
    }
    Some(found)
}
