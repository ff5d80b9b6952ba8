//! What git's commands do to the history and to the working tree.

use turnproof_base::OperationKind;
use turnproof_transcript::FileAction;

use super::{Arg, Args, Command, EDIT, Meaning, Role, Words, Write, args, files};

const GLOBAL_VALUED: Words = Words("-C -c --git-dir --work-tree");
const VALUED: Words =
    Words("-m --message -F --file -b -B -c -C -s --source --author -X --strategy");
/// Commands that leave the working tree alone. Any other may be an alias for anything.
const HARMLESS: Words = Words(
    "status diff log show add branch tag fetch remote config init clone blame grep rev-parse \
     rev-list ls-files ls-tree ls-remote cat-file describe shortlog reflog worktree submodule \
     merge-base merge-tree check-ignore check-attr show-ref for-each-ref symbolic-ref update-ref \
     update-index diff-tree diff-index diff-files range-diff cherry name-rev notes archive bundle \
     format-patch gc prune fsck count-objects hash-object commit-tree write-tree lfs help var \
     sparse-checkout verify-commit whatchanged show-branch interpret-trailers",
);

pub fn meaning(command: Command) -> Option<Meaning> {
    (command.program == "git").then_some(())?;
    let (mut words, mut dir) = (command.args, None);
    while let Some((arg, rest)) = args::next(words, &[GLOBAL_VALUED]) {
        words = rest;
        match arg {
            Arg::Flag("-C", to) => dir = to.map(str::to_owned),
            Arg::Flag(..) => {}
            Arg::Operand(name) => {
                let meaning = subcommand(name, Command { args: words, ..command });
                return Some(Meaning { dir, ..meaning });
            }
        }
    }
    Some(Role::Inert.into())
}

fn subcommand(name: &str, command: Command) -> Meaning {
    let args = Args::new(command.args, &[VALUED]);
    let has = |flags| args.has(Words(flags));
    let unnamed = |role| Meaning::writing(role, [Write::Unnamed]);
    match name {
        _ if has("--dry-run") || (has("-n") && Words("push clean rm mv").has(name)) => {
            Role::Inert.into()
        }
        "commit" => Role::Operation(OperationKind::Commit).into(),
        "push" => Role::Operation(OperationKind::Push).into(),
        "rebase" if has("-x --exec") => unnamed(Role::Opaque),
        "merge" | "rebase" | "cherry-pick" | "pull" | "am" | "revert" => unnamed(match name {
            _ if has("--abort --quit") => Role::Inert,
            "revert" => Role::Operation(OperationKind::Commit),
            _ => Role::Operation(OperationKind::Merge),
        }),
        "stash" => match args.operands().next() {
            Some("pop" | "apply") => Role::Unstash.into(),
            Some("list" | "show" | "drop" | "clear" | "create" | "store") => Role::Inert.into(),
            _ => Role::Stash.into(),
        },
        "checkout" | "switch" => Meaning::writing(Role::Inert, checkout(name, &args)),
        "restore" if has("--staged -S") && !has("--worktree -W") => Role::Inert.into(),
        "restore" => {
            let source = args.values(Words("-s --source")).next();
            Meaning::writing(Role::Inert, restored(args.operands(), source))
        }
        "reset" if has("--hard --merge --keep") => unnamed(Role::Inert),
        "reset" => Role::Inert.into(),
        "clean" => unnamed(Role::Inert),
        "rm" if has("--cached") => Role::Inert.into(),
        "rm" => Meaning::writing(EDIT, files::each(args.operands(), FileAction::Delete)),
        "mv" => Meaning::writing(EDIT, files::transfer(&args, true)),
        "apply" if has("--check --stat --numstat --cached") => Role::Inert.into(),
        "apply" => Meaning::writing(EDIT, files::patched(command)),
        _ if HARMLESS.has(name) => Role::Inert.into(),
        _ => Role::Opaque.into(),
    }
}

fn checkout(name: &str, args: &Args) -> Vec<Write> {
    let operands: Vec<&str> = args.operands().collect();
    if let Some(dashes) = args.0.iter().position(|arg| *arg == Arg::Flag("--", None)) {
        let revisions =
            args.0[..dashes].iter().filter(|arg| matches!(arg, Arg::Operand(_))).count();
        let source = operands[..revisions].first().copied();
        return restored(operands[revisions..].iter().copied(), source);
    }
    // `a.py` is a file. `v1.2` and `release-1.x` are revisions.
    let is_extension = |end: &str| {
        (1..6).contains(&end.len())
            && end != "x"
            && end.bytes().all(|byte| byte.is_ascii_alphabetic())
    };
    let is_file =
        |word: &str| word == "." || word.rsplit_once('.').is_some_and(|(_, end)| is_extension(end));
    let starts_a_branch = args.has_letter('b') || args.has_letter('B');
    match operands[..] {
        // `git checkout -b topic` changes no file.
        [] => Vec::new(),
        _ if name == "switch" || starts_a_branch || args.has(Words("--ours --theirs")) => {
            vec![Write::Unnamed]
        }
        [first, ..] if is_file(first) => restored(operands.into_iter(), None),
        [source, _, ..] => restored(operands.into_iter().skip(1), Some(source)),
        _ => vec![Write::Unnamed],
    }
}

/// A file taken from another revision is changed, not put back.
fn restored<'a>(paths: impl Iterator<Item = &'a str>, source: Option<&str>) -> Vec<Write> {
    match source {
        None | Some("HEAD") => paths.map(|path| Write::Restore { path: path.to_owned() }).collect(),
        Some(_) => files::each(paths, FileAction::Modify),
    }
}
