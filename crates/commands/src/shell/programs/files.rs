//! Programs that change files.

use turnproof_transcript::FileAction;

use super::{AnyOf, Args, Command, EDIT, Input, Meaning, Role, Words, Write};
use crate::shell::path;

const REMOVES: Words = Words("rm unlink trash shred remove-item del");
const COPIES: Words = Words("cp ln install rsync copy-item copy");
const MOVES: Words = Words("mv move-item move rename-item");
const OTHERS: Words = Words(
    "touch tee truncate patch apply_patch applypatch find tar unzip dos2unix unix2dos sd ed dd \
     sponge set-content add-content out-file tee-object new-item",
);
/// What a copy kept aside is called.
const BACKUP_SUFFIXES: [&str; 6] = [".bak", ".orig", ".backup", ".old", ".save", "~"];
/// Flags of PowerShell's cmdlets whose value is not a path.
const CMDLET_VALUED: Words = Words("-Value -Encoding -ItemType -ErrorAction");

pub fn knows(name: &str) -> bool {
    [REMOVES, COPIES, MOVES, OTHERS].iter().any(|programs| programs.has(name))
}

pub fn meaning(command: Command) -> Option<Meaning> {
    let Command { program, args: words, .. } = command;
    let args = |valued| Args::new(words, &[Words(valued), CMDLET_VALUED]);
    let writes = match program {
        _ if REMOVES.has(program) => each(args("").operands(), FileAction::Delete),
        _ if COPIES.has(program) || MOVES.has(program) => {
            transfer(&args("-t -m --exclude --include -e"), MOVES.has(program))
        }
        "touch" => each(args("-d -t -r").operands(), FileAction::Write),
        "truncate" | "sponge" => each(args("-s").operands(), FileAction::Write),
        "dos2unix" | "unix2dos" => vec![Write::Format],
        "new-item" if words.iter().any(|word| word.eq_ignore_ascii_case("directory")) => Vec::new(),
        "set-content" | "out-file" | "new-item" => {
            each(args("").operands().take(1), FileAction::Write)
        }
        "add-content" | "ed" => each(args("").operands().take(1), FileAction::Modify),
        "sd" => each(args("").operands().skip(2), FileAction::Modify),
        "dd" => each(words.iter().filter_map(|word| word.strip_prefix("of=")), FileAction::Write),
        "tee" | "tee-object" => return Some(tee(&args(""), command.input)),
        "sed" | "perl" | "ruby" | "yq" | "awk" | "gawk" => in_place(command)?,
        "patch" if args("").has(Words("--dry-run")) => Vec::new(),
        "patch" | "apply_patch" | "applypatch" => patched(command),

        "tar" | "unzip" => return Some(unpack(command)),
        "curl" | "wget" => {
            let flags = if program == "curl" { "-o --output" } else { "-O" };
            let args = args(flags);
            let saved = args.values(Words(flags)).filter(|path| *path != "-");
            return Some(Meaning::writing(Role::Lookup, each(saved, FileAction::Write)));
        }
        _ => return None,
    };
    // An `rm` that names no file is still an edit, since `xargs` supplies them. These four are not.
    let is_inert = writes.is_empty() && Words("patch new-item sd dd").has(program);
    Some(Meaning::writing(if is_inert { Role::Inert } else { EDIT }, writes))
}

pub fn each<'a>(paths: impl Iterator<Item = &'a str>, action: FileAction) -> Vec<Write> {
    paths.map(|path| Write::File { path: path.to_owned(), action }).collect()
}

/// What `cp` or `mv` writes.
pub fn transfer(args: &Args, moves: bool) -> Vec<Write> {
    let mut sources: Vec<&str> = args.operands().collect();
    let folder = args.values(Words("-t")).next();
    let Some(target) = folder.or_else(|| sources.pop()) else { return Vec::new() };
    if target.len() > path::MAX_PATH {
        return vec![Write::Unnamed];
    }
    // `host:dir`, but not `C:\dir`.
    let is_remote = target.find(':').is_some_and(|colon| colon > 1);
    let is_folder =
        folder.is_some() || sources.len() > 1 || target.ends_with(['/', '.']) || target == "/tmp";
    let mut writes = Vec::new();
    for source in sources {
        if moves {
            writes.push(Write::File { path: source.to_owned(), action: FileAction::Delete });
        }
        let path = if is_folder {
            format!("{target}/{}", path::file_name(source))
        } else {
            target.to_owned()
        };
        if is_backup(source, &path) {
            writes.push(Write::Restore { path });
        } else if !is_remote {
            writes.push(Write::File { path, action: FileAction::Write });
        }
    }
    writes
}

/// Whether a copy puts a file back: `cp a.py.bak a.py`, `cp /tmp/backup/a.py a.py`.
fn is_backup(source: &str, target: &str) -> bool {
    let is_from_tmp = source.starts_with("/tmp/") && !target.starts_with("/tmp/");
    path::file_name(source).ends_with_any(&BACKUP_SUFFIXES)
        || (is_from_tmp && source.contains_any(&["bak", "backup", "orig"]))
}

fn tee(args: &Args, input: &Input) -> Meaning {
    let appends = args.has(Words("-a --append -Append"));
    let writes =
        each(args.operands(), if appends { FileAction::Modify } else { FileAction::Write });
    // Keeping a log of another step's output is no edit of its own.
    let role = if matches!(input, Input::Text(_)) { EDIT } else { Role::Show(Vec::new()) };
    Meaning::writing(role, writes)
}

/// The files that a filter edits in place, if it does.
fn in_place(command: Command) -> Option<Vec<Write>> {
    let scripts = Words(match command.program {
        "sed" => "-e --expression -f",
        "perl" | "ruby" => "-e -E -pe -ne -lpe -0pe",
        _ => "",
    });
    let args = Args::new(command.args, &[scripts, Words("-I -M -v -F")]);
    let is_awk = command.program.ends_with("awk");
    let edits = args.has_letter('i') || args.has(Words("--in-place --inplace"));
    // Without inline code, an `-i` is the script's own flag.
    let is_script = command.program == "ruby" && !args.has(scripts);
    (edits && !is_script).then_some(())?;
    // BSD sed takes the backup's suffix as a word of its own.
    let is_suffix = |word: &&str| word.is_empty() || BACKUP_SUFFIXES.contains(word);
    let operands = args.operands().filter(|word| !is_suffix(word) && *word != "eval");
    // The files follow the script, where no flag gave it, and the `inplace` of `awk -i inplace`.
    let files = operands.skip(usize::from(!args.has(scripts)) + usize::from(is_awk));
    Some(each(files, FileAction::Modify))
}

/// The files that a patch names, where the patch is in the command line.
pub fn patched(command: Command) -> Vec<Write> {
    let text = match command.input {
        Input::Text(text) => text,
        _ => command.args.last().map_or("", String::as_str),
    };
    let headers = [
        ("*** Add File: ", FileAction::Create),
        ("*** Update File: ", FileAction::Modify),
        ("*** Delete File: ", FileAction::Delete),
        ("*** Move to: ", FileAction::Write),
        ("+++ b/", FileAction::Modify),
    ];
    let named = text.lines().filter_map(|line| {
        let (path, action) = headers
            .iter()
            .find_map(|&(start, action)| Some((line.strip_prefix(start)?, action)))?;
        Some(Write::File { path: path.split('\t').next()?.trim().to_owned(), action })
    });
    let writes: Vec<Write> = named.collect();
    if writes.is_empty() { vec![Write::Unnamed] } else { writes }
}

fn unpack(command: Command) -> Meaning {
    let args = Args::new(command.args, &[Words("-C -d")]);
    let extracts = match command.args.first() {
        Some(mode) if command.program == "tar" => mode.contains('x'),
        _ => !args.has(Words("-l -p -t -Z")),
    };
    let is_aside = args.values(Words("-C -d")).any(|dir| dir.starts_with("/tmp"));
    Meaning::writing(Role::Inert, (extracts && !is_aside).then_some(Write::Unnamed))
}
