//! What is left of a command once its wrappers are taken off.

/// A command without its wrappers, and what they said about it.
pub struct Unwrapped<'a> {
    /// The tail of the command's words.
    pub words: &'a [String],
    /// The folders that were entered, in order.
    pub dirs: Vec<&'a str>,
    /// The workspace packages that were selected.
    pub packages: Vec<&'a str>,
    pub mode: RunMode,
    pub launches: Vec<Launch>,
    /// It is the `pytest` of `python -m pytest`.
    pub is_module: bool,
}

impl<'a> Unwrapped<'a> {
    pub(super) fn new(words: &'a [String]) -> Self {
        let (dirs, packages, launches) = (Vec::new(), Vec::new(), Vec::new());
        Self { words, dirs, packages, mode: RunMode::Here, launches, is_module: false }
    }
}

/// How a wrapper runs its command.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RunMode {
    Here,
    /// In a container or on another machine, whose files are not the working tree's.
    Elsewhere,
    /// Once for each file that it reads, or batch of them.
    EachFile,
    /// Without waiting for it.
    Detached,
}

/// Something that has to be found for a step to start.
#[derive(Clone, Debug, PartialEq)]
pub enum Launch {
    Program(String),
    /// The `pytest` of `python -m pytest`.
    Module(String),
    /// A package script, a make target or a subcommand.
    Task(String),
    Container,
}
