//! Shells and interpreters, which do whatever the code or the script that they are given does.

use turnproof_base::Ecosystem;
use turnproof_transcript::Dialect;

use super::{
    Arg, Command, Input, Meaning, Role, Unwrapped, Words, args, inline, names, table_name,
};

const SHELLS: Words = Words("bash sh zsh dash ash ksh");
const POWERSHELLS: Words = Words("pwsh powershell");

struct Interpreter {
    programs: Words,
    ecosystem: Option<Ecosystem>,
    /// Flags whose value is code.
    code: Words,
    valued: Words,
}

const fn interpreter(
    programs: &'static str,
    ecosystem: Option<Ecosystem>,
    code: &'static str,
    valued: &'static str,
) -> Interpreter {
    Interpreter { programs: Words(programs), ecosystem, code: Words(code), valued: Words(valued) }
}

const INTERPRETERS: &[Interpreter] = &[
    interpreter("python", Some(Ecosystem::Python), "-c", "-W -X -m"),
    interpreter(
        "node bun",
        Some(Ecosystem::Node),
        "-e --eval -p --print -pe",
        "-r --require --import --loader --env-file --input-type --tsconfig",
    ),
    interpreter("ruby", Some(Ecosystem::Ruby), "-e -ne -pe", "-I -r"),
    interpreter("perl", Some(Ecosystem::Perl), "-e -E -ne -pe -le -lne", "-I -M"),
    interpreter("php", Some(Ecosystem::Php), "-r", "-d"),
    interpreter("rscript lua elixir", None, "-e", ""),
    // A shell script can run the checks of any language.
    interpreter(SHELLS.0, None, "", "-o -eo -euo"),
    interpreter(POWERSHELLS.0, None, "", "-ExecutionPolicy"),
];

/// A command line that is handed to another shell.
pub struct InnerShell {
    pub line: String,
    pub dialect: Dialect,
    pub errexit: bool,
    pub pipefail: bool,
}

pub fn knows(name: &str) -> bool {
    Interpreter::of(name).is_some()
}

pub fn inner_shell(inner: &Unwrapped, input: &Input) -> Option<InnerShell> {
    let (program, args) = inner.words.split_first()?;
    let shell = |line, dialect| InnerShell { line, dialect, errexit: false, pipefail: false };
    let after = |flags: Words| {
        let flag = args.iter().position(|arg| flags.has(&arg.to_ascii_lowercase()))?;
        Some(args[flag + 1..].join(" "))
    };
    let name = table_name(program);
    if args.is_empty() && program.contains(' ') && inner.launches.len() > 1 {
        // `ssh host 'make test'`, `nix-shell --run 'make test'`
        return Some(shell(program.clone(), Dialect::Posix));
    } else if POWERSHELLS.has(&name) {
        return Some(shell(after(Words("-c -command"))?, Dialect::PowerShell));
    } else if name == "cmd" {
        // Near enough to PowerShell, which also leaves backslashes alone. A lone `&` is a `;`.
        let line = after(Words("/c //c"))?.replace(" & ", "; ");
        return Some(shell(line, Dialect::PowerShell));
    } else if !SHELLS.has(&name) {
        return None;
    }
    let is_option = |arg: &&String| arg.starts_with('-') || Words("pipefail errexit").has(arg);
    let (options, operands) = args.split_at(args.iter().take_while(is_option).count());
    let has = |letter| {
        options
            .iter()
            .any(|flag| flag.starts_with('-') && !flag.starts_with("--") && flag.contains(letter))
    };
    let line = match (operands.first(), input) {
        // `bash -n` only checks the syntax.
        _ if has('n') => return None,
        (Some(line), _) if has('c') => line,
        (None, Input::Text(line)) => line,
        _ => return None,
    };
    Some(InnerShell {
        errexit: has('e') || options.iter().any(|option| option == "errexit"),
        pipefail: options.iter().any(|option| option == "pipefail"),
        ..shell(line.clone(), Dialect::Posix)
    })
}

/// What an interpreter is asked to run.
enum Subject<'a> {
    Code(&'a str),
    /// The module's name, then its arguments.
    Module(&'a [String]),
    /// The script's path, then its arguments.
    Script(&'a [String]),
    Stdin,
}

impl Interpreter {
    fn of(name: &str) -> Option<&'static Self> {
        INTERPRETERS.iter().find(|interpreter| interpreter.programs.has(name))
    }

    fn subject<'a>(&self, mut words: &'a [String]) -> Subject<'a> {
        while let Some((arg, rest)) = args::next(words, &[self.code, self.valued]) {
            match arg {
                Arg::Flag(flag, Some(code)) if self.code.has(flag) => return Subject::Code(code),
                Arg::Flag("-m", Some(_)) if words[0] == "-m" => {
                    return Subject::Module(&words[1..]);
                }
                Arg::Operand("-") => break,
                Arg::Operand("run") | Arg::Flag(..) => words = rest,
                Arg::Operand(_) => return Subject::Script(words),
            }
        }
        Subject::Stdin
    }
}

/// Takes the interpreter off a module, or off a script that is a known tool: `php artisan`.
pub(super) fn take_off<'a>(name: &str, args: &'a [String]) -> Option<Unwrapped<'a>> {
    match Interpreter::of(name)?.subject(args) {
        Subject::Module(words) => Some(Unwrapped { is_module: true, ..Unwrapped::new(words) }),
        Subject::Script(words) if name != "bun" && super::is_tool(&table_name(&words[0])) => {
            Some(Unwrapped::new(words))
        }
        _ => None,
    }
}

pub(super) fn meaning(command: Command) -> Option<Meaning> {
    let interpreter = Interpreter::of(command.program)?;
    Some(match (interpreter.subject(command.args), command.input) {
        _ if matches!(command.args, [only] if only == "-v") => Role::Inert.into(),
        (Subject::Code(code), _) => inline::meaning(code),
        (Subject::Script(words), _) => {
            names::of_file(&words[0], &words[1..], interpreter.ecosystem)
        }
        (Subject::Stdin, Input::Text(code)) if interpreter.ecosystem.is_some() => {
            inline::meaning(code)
        }
        (Subject::Stdin, Input::File(file)) => names::of_file(file, &[], interpreter.ecosystem),
        (Subject::Stdin | Subject::Module(_), _) => Role::Opaque.into(),
    })
}
