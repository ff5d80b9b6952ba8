//! Says what a program does with the arguments that it was given.

mod args;
mod checks;
mod files;
mod git;
mod inline;
mod interpreters;
mod names;
mod operations;
mod plain;
mod sql;
mod tasks;
pub(super) mod tools;
mod unwrapped;
mod wrappers;

use turnproof_base::{CheckKind, OperationKind};

use super::{CheckStep, Role, Scope, Write, path};
use crate::words::{AnyOf, Words};
use args::{Arg, Args};

pub use interpreters::{InnerShell, inner_shell};
pub use unwrapped::{Launch, RunMode, Unwrapped};
pub use wrappers::without_wrappers;

pub const EDIT: Role = Role::Operation(OperationKind::Edit);

/// Flags with which any program only describes itself.
const DESCRIBES: Words = Words("--help --version -version -help");
const EXECUTABLE_SUFFIXES: [&str; 4] = [".exe", ".cmd", ".bat", ".phar"];

/// What a step reads on its standard input.
#[derive(Clone, Debug, Default)]
pub enum Input {
    #[default]
    Unknown,
    Text(String),
    File(String),
}

/// What one command does. Its paths are as it spelled them.
pub struct Meaning {
    pub role: Role,
    pub writes: Vec<Write>,
    /// From a flag such as `-C`.
    pub dir: Option<String>,
    /// The script, target or subcommand without which it does nothing.
    pub task: Option<Launch>,
}

impl From<Role> for Meaning {
    fn from(role: Role) -> Self {
        Self { role, writes: Vec::new(), dir: None, task: None }
    }
}

impl Meaning {
    fn writing(role: Role, writes: impl IntoIterator<Item = Write>) -> Self {
        Self { writes: writes.into_iter().collect(), ..role.into() }
    }

    /// Makes it a test, because the policy says that it is one.
    pub fn declare_test(&mut self) {
        if !matches!(&self.role, Role::Check(check) if check.kind == CheckKind::Test) {
            self.role = Role::Check(named_check(CheckKind::Test));
        }
    }
}

/// A check of which only the kind is known.
fn named_check(kind: CheckKind) -> CheckStep {
    CheckStep { kind, tool: None, ecosystem: None, implies: Vec::new(), scope: Scope::default() }
}

/// A command, with its program under the name that the tables use.
#[derive(Clone, Copy)]
struct Command<'a> {
    program: &'a str,
    args: &'a [String],
    input: &'a Input,
}

pub fn meaning(inner: &Unwrapped, input: &Input) -> Meaning {
    let Some((spelled, args)) = inner.words.split_first() else { return Role::Opaque.into() };
    let name = table_name(spelled);
    let command = Command { program: &name, args, input };
    let mut meaning = if only_describes(command) {
        Role::Inert.into()
    } else if inner.is_module && name == "build" {
        names::of_task(&name)
    } else if is_project_file(spelled) || inner.is_module {
        // `./install` and `python -m test` are not the system's programs of those names.
        tool(command).unwrap_or_else(|| names::of_file(spelled, args, None))
    } else {
        system(command).or_else(|| tool(command)).unwrap_or_else(|| unknown(spelled, args))
    };
    if let Role::Check(check) = &mut meaning.role {
        check.scope.targets.extend(inner.packages.iter().map(|&package| package.to_owned()));
    }
    meaning
}

/// Whether it is asked for its help or its version.
fn only_describes(Command { program, args, .. }: Command) -> bool {
    let asks = |(at, arg): (usize, &String)| {
        // `git commit -m --help`, `helm upgrade --version 2`
        let is_short_flag =
            |flag: &String| flag.len() == 2 && flag.starts_with('-') && flag != "--";
        let is_value = args[..at].last().is_some_and(is_short_flag);
        let has_value = arg == "--version" && at > 0 && at + 1 < args.len();
        DESCRIBES.has(arg) && !is_value && !has_value
    };
    let asks_version = matches!(args, [only] if only == "-V" || only == "version");
    (asks_version || args.iter().enumerate().take(6).any(asks)) && !plain::echoes(program)
}

fn find(words: &[String]) -> Meaning {
    let position = |wanted| words.iter().position(|word| Words(wanted).has(word));
    // Clearing caches and build products changes nothing that a check reads.
    let is_litter = position("__pycache__ *.pyc .DS_Store *.orig *.bak *.o").is_some();
    let edit = Meaning::writing(EDIT, (!is_litter).then_some(Write::Unnamed));
    let Some(exec) = position("-exec -execdir -ok") else {
        return if position("-delete").is_some() { edit } else { Role::Inert.into() };
    };
    let command = words[exec + 1..].split(|word| word == ";" || word == "+").next();
    let inner = without_wrappers(command.unwrap_or_default());
    if inner.words.first().is_none_or(|program| table_name(program) == "find") {
        return Role::Opaque.into();
    }
    let Meaning { role, writes, .. } = meaning(&inner, &Input::Unknown);
    match role {
        EDIT => edit,
        // `find` does not pass a check's status on.
        Role::Check(_) | Role::Opaque => Role::Opaque.into(),
        _ => Meaning::writing(
            Role::Inert,
            writes.into_iter().filter(|write| *write == Write::Format),
        ),
    }
}

fn system(command: Command) -> Option<Meaning> {
    if command.program == "find" {
        return Some(find(command.args));
    }
    git::meaning(command)
        .or_else(|| files::meaning(command))
        .or_else(|| plain::meaning(command))
        .or_else(|| sql::meaning(command))
}

fn tool(command: Command) -> Option<Meaning> {
    checks::meaning(command)
        .or_else(|| operations::meaning(command))
        .or_else(|| tasks::meaning(command))
        .or_else(|| interpreters::meaning(command))
}

/// A program on the `PATH` can be named anything, so only a script's name is trusted.
fn unknown(spelled: &str, args: &[String]) -> Meaning {
    if spelled.contains('.') { names::of_file(spelled, args, None) } else { Role::Opaque.into() }
}

/// Whether some table knows the program.
fn is_known(name: &str) -> bool {
    name == "git"
        || plain::knows(name)
        || files::knows(name)
        || sql::knows(name)
        || is_tool(name)
        || interpreters::knows(name)
}

/// Whether a command that no table explains runs a script or a task, rather than a program.
pub fn runs_scripts(words: &[String]) -> bool {
    let Some(program) = words.first() else { return true };
    let name = table_name(program);
    // `go run` and `cargo run` start the project's own program.
    let runs_the_product =
        Words("go cargo dotnet swift").has(&name) && words.get(1).is_some_and(|word| word == "run");
    let is_script = program.contains(['.', '$']) || Words("wsl eval source tmux").has(&name);
    !runs_the_product && (is_script || is_known(&name))
}

/// Whether `word` is the kind of name that a project gives a task, and no tool's.
pub fn names_a_task(word: &str) -> bool {
    !is_tool(word) && names::of_task(word).role != Role::Opaque
}

fn is_tool(name: &str) -> bool {
    tools::of_program(name).next().is_some() || operations::knows(name) || tasks::knows(name)
}

fn is_project_file(spelled: &str) -> bool {
    let is_installed = spelled.starts_with(['/', '~']) && spelled.contains("bin/");
    spelled.contains(['/', '\\']) && !is_installed
}

/// A program without its folder, a Windows suffix or an `@latest`.
pub fn base_name(spelled: &str) -> &str {
    let name = path::file_name(spelled);
    let name = name.split_once('@').map_or(name, |(name, _)| name);
    let name =
        EXECUTABLE_SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
    if name.is_empty() { spelled } else { name }
}

/// The name under which the tables list a program: `python` for `/usr/bin/python3.12`.
fn table_name(spelled: &str) -> String {
    let name = turnproof_base::text::head(base_name(spelled), 64).to_ascii_lowercase();
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | '-'));
    let is_versioned = Words("python pypy pip gcc g++ clang clang++ clang-format clang-tidy php");
    let name =
        if unversioned != name && is_versioned.has(unversioned) { unversioned } else { &name };
    usual_spelling(name).to_owned()
}

/// The spelling that the tables use, of a program that has several.
fn usual_spelling(name: &str) -> &str {
    match name {
        "py" | "pypy" | "pythonw" | "ipython" => "python",
        "py.test" => "pytest",
        "basedpyright" => "pyright",
        "nodejs" | "tsx" | "ts-node" | "ts-node-esm" | "vite-node" | "esno" | "jiti" => "node",
        "tsgo" | "vue-tsc" => "tsc",
        "rome" => "biome",
        "gradlew" => "gradle",
        "mvnw" | "mvnd" => "mvn",
        "gmake" | "mingw32-make" | "nmake" => "make",
        "bazelisk" => "bazel",
        "cross" => "cargo",
        "podman" | "nerdctl" => "docker",
        "podman-compose" => "docker-compose",
        "tofu" | "terragrunt" => "terraform",
        "mamba" | "micromamba" => "conda",
        "gcc" | "g++" | "c++" | "clang" | "clang++" => "cc",
        "flyctl" => "fly",
        "sls" => "serverless",
        "manage.py" => "django-admin",
        "gsed" => "sed",
        "gtimeout" => "timeout",
        _ => name,
    }
}

/// Whether the command starts with one of the policy's `test_commands`, inside its wrappers or not.
pub fn is_declared_test(words: &[String], inner: &Unwrapped, test_commands: &[String]) -> bool {
    test_commands.iter().any(|declared| {
        let mut declared = declared.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
        let Some(program) = declared.next() else { return false };
        let wrapping = words.len() - inner.words.len();
        (0..=wrapping).filter_map(|start| words[start..].split_first()).any(|(first, args)| {
            let mut args = args.iter();
            base_name(first) == base_name(program)
                && declared.clone().all(|word| args.next().is_some_and(|arg| arg == word))
        })
    })
}
