//! Reads a repository with the `git` program, version 2.31 or later. Nothing is written, so a
//! locked index is no obstacle.
//!
//! The agent can write a repository's settings, and this runs outside the agent's sandbox. So git
//! is kept from starting any program that those settings name.

use std::collections::{BTreeMap, BTreeSet};

use super::{Fetch, Result, disk};
use crate::host::{Answer, GitCommand, GitStatus, Need, Unreadable};

const ENVIRONMENT: [(&str, Option<&str>); 7] = [
    ("GIT_DIR", None),
    ("GIT_WORK_TREE", None),
    ("GIT_INDEX_FILE", None),
    ("LC_ALL", Some("C")),
    ("TURNPROOF_EMPTY", Some("")),
    // A partial clone would fetch an object that it lacks, through a program of its choosing.
    ("GIT_NO_LAZY_FETCH", Some("1")),
    ("GIT_ALLOW_PROTOCOL", Some("none")),
];

const STATUS: &str = "status --porcelain=v2 -z --branch --no-ahead-behind --no-renames \
                      --untracked-files=all --ignore-submodules=dirty --";

const SUBMODULE_MODE: &str = "160000";

/// Windows limits the length of a command line. Past this, the whole tree is asked about.
const MAX_NAME_BYTES: usize = 16 << 10;

/// One working tree. A file's name is relative to its root, with forward slashes.
pub struct Repository<'a> {
    fetch: Fetch<'a>,
    root: String,
    /// What goes before each subcommand.
    options: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Status {
    /// `None` when HEAD is detached.
    pub branch: Option<String>,
    /// `None` before the first commit.
    pub head: Option<String>,
    /// Such as `origin/main`. `None` if there is none, or it is gone.
    pub upstream: Option<String>,
    /// The changed and the untracked files, without those of a repository inside this one.
    pub files: BTreeMap<String, GitStatus>,
    /// Those of `files` that became executable, or ceased to be.
    pub mode_changes: BTreeSet<String>,
    /// The untracked repositories inside this one, and the submodules that are new or have moved.
    pub repositories: BTreeSet<String>,
}

/// An entry of a reflog.
#[derive(Debug)]
pub struct Move {
    /// The commit that the ref moved to.
    pub id: String,
    /// Since the Unix epoch. A reflog keeps no finer time.
    pub seconds: i64,
    /// Such as `commit (amend): Round the total`.
    pub message: String,
}

/// A file in a commit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blob {
    pub id: String,
    pub size: u64,
}

impl<'a> Repository<'a> {
    pub fn open(root: &str, fetch: Fetch<'a>) -> Result<Self> {
        let options = ["-C", &format!("{root}/"), "--no-optional-locks", "--literal-pathspecs"];
        let mut git =
            Self { fetch, root: root.to_owned(), options: options.map(String::from).into() };
        let settings = git.text("config --list --name-only -z", &[], "")?;
        let filters = settings.split('\0').filter(|name| name.starts_with("filter."));
        for name in filters.chain(["core.fsmonitor"]) {
            if name.contains(char::REPLACEMENT_CHARACTER) {
                return Err("a filter whose name is not UTF-8 cannot be turned off".to_owned());
            }
            git.options.push(format!("--config-env={name}=TURNPROOF_EMPTY"));
        }
        Ok(git)
    }

    /// The files and whole folders that git is told to leave out.
    pub fn ignored(&self) -> Result<Vec<String>> {
        let names =
            self.text("ls-files -z --others --ignored --exclude-standard --directory", &[], "")?;
        Ok(names.split_terminator('\0').map(String::from).collect())
    }

    /// The submodules in a commit, whether `.gitmodules` lists them or not.
    pub fn submodules(&self, commit: &str) -> Result<Vec<String>> {
        // An entry reads `160000 commit 1a2b`, a tab and the name.
        let folders = self.text("ls-tree -r -d -z", &[commit], "")?;
        let submodules = folders.split('\0').filter(|entry| entry.starts_with(SUBMODULE_MODE));
        Ok(submodules.filter_map(|entry| Some(entry.split_once('\t')?.1.to_owned())).collect())
    }

    /// The ids that these regular files would have in a commit. No name may hold a line break.
    pub fn hash_files(&self, names: &[&str]) -> Result<Vec<String>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        // Without the `./`, a name that starts with a quotation mark would be unquoted.
        let input: String = names.iter().flat_map(|name| ["./", name, "\n"]).collect();
        let output = self.text("hash-object --stdin-paths", &[], &input)?;
        let ids: Vec<String> = output.lines().map(String::from).collect();
        if ids.len() == names.len() { Ok(ids) } else { Err(not_understood("hash-object")) }
    }

    /// The folder that holds this working tree's HEAD.
    pub fn git_dir(&self) -> Result<String> {
        Ok(self.text("rev-parse --absolute-git-dir", &[], "")?.trim_end_matches('\n').to_owned())
    }

    /// With `names`, other files may be left out, which spares a scan of the whole tree.
    pub fn status(&self, names: Option<&[&str]>) -> Result<Status> {
        let pathspecs = match names {
            // No pathspec at all would mean the whole tree. `.git` matches nothing.
            Some(names) if names.concat().len() <= MAX_NAME_BYTES => [&[".git"], names].concat(),
            _ => Vec::new(),
        };
        Ok(parse_status(&self.text(STATUS, &pathspecs, "")?))
    }

    /// The latest `limit` entries in the reflog of a ref such as `HEAD` or `refs/stash`, latest first.
    pub fn reflog(&self, reference: &str, limit: usize) -> Result<Vec<Move>> {
        let command = format!(
            "log --walk-reflogs --ignore-missing --no-show-signature --date=unix -n{limit}"
        );
        let log = self.text(&command, &["--format=%H %gd %gs", reference, "--"], "")?;
        // A line reads `1a2b HEAD@{1700000000} commit: Round the total`.
        let parse = |line: &str| {
            let (id, rest) = line.split_once(' ')?;
            let (seconds, message) = rest.split_once("@{")?.1.split_once('}')?;
            Some(Move {
                id: id.into(),
                seconds: seconds.parse().ok()?,
                message: message.trim().into(),
            })
        };
        log.lines().map(parse).collect::<Option<_>>().ok_or_else(|| not_understood("log"))
    }

    /// How many of HEAD's commits no remote-tracking ref holds, counting up to `limit`.
    pub fn count_unpushed(&self, limit: u32) -> Result<u32> {
        let count =
            self.text(&format!("rev-list --count -n{limit} HEAD --not --remotes --"), &[], "")?;
        count.trim().parse().map_err(|_| not_understood("rev-list"))
    }

    /// Those of these ids, which may be abbreviated, that name nothing.
    pub fn missing(&self, ids: &[String]) -> Result<Vec<String>> {
        let answers = ids.iter().zip(self.look_up(ids)?);
        Ok(answers
            .filter(|(_, line)| line.ends_with(" missing"))
            .map(|(id, _)| id.clone())
            .collect())
    }

    /// The files that differ between two commits.
    pub fn files_between(&self, old: &str, new: &str) -> Result<BTreeSet<String>> {
        let names = self.text("diff-tree -r -z --name-only --no-renames", &[old, new, "--"], "")?;
        Ok(names.split_terminator('\0').map(String::from).collect())
    }

    /// For each revision and name, the file that is there. A revision may not exist.
    pub fn find_blobs(&self, wanted: &[(&str, &str)]) -> Result<Vec<Option<Blob>>> {
        let names: Vec<_> =
            wanted.iter().map(|(revision, name)| format!("{revision}:{name}")).collect();
        let parse = |line: &String| {
            let (id, size) = line.split_once(" blob ")?;
            Some(Blob { id: id.to_owned(), size: size.parse().ok()? })
        };
        Ok(self.look_up(&names)?.iter().map(parse).collect())
    }

    pub fn read_blobs(&self, blobs: &[&Blob]) -> Result<Vec<Vec<u8>>> {
        if blobs.is_empty() {
            return Ok(Vec::new());
        }
        let ids: String = blobs.iter().flat_map(|blob| [&blob.id, "\n"]).collect();
        let output = self.run("cat-file --batch", &[], &ids)?;
        let mut rest = &output[..];
        let contents = blobs.iter().map(|Blob { id, size }| {
            let body = rest.strip_prefix(format!("{id} blob {size}\n").as_bytes())?;
            let (content, after) = body.split_at_checked(usize::try_from(*size).ok()?)?;
            rest = after.strip_prefix(b"\n")?;
            Some(content.to_vec())
        });
        contents.collect::<Option<_>>().ok_or_else(|| not_understood("cat-file"))
    }

    /// Runs the words of `command`, followed by `operands`.
    fn run(&self, command: &str, operands: &[&str], stdin: &str) -> Result<Vec<u8>> {
        let words = command.split_whitespace().chain(operands.iter().copied());
        // Git passes over a damaged `.git` folder, and would speak for the repository around it.
        let ceiling = ("GIT_CEILING_DIRECTORIES", Some(disk::parent(&self.root)));
        let env = ENVIRONMENT.into_iter().chain([ceiling]);
        let command = GitCommand {
            args: self.options.iter().cloned().chain(words.map(String::from)).collect(),
            env: env.map(|(name, value)| (name.into(), value.map(String::from))).collect(),
            stdin: stdin.to_owned(),
        };
        match (self.fetch)(&Need::GitCommand(command)) {
            Answer::Bytes(Ok(output)) => Ok(output),
            Answer::Bytes(Err(Unreadable::Failed(why))) => Err(why),
            _ => Err("the host did not run git".to_owned()),
        }
    }

    fn text(&self, command: &str, operands: &[&str], stdin: &str) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run(command, operands, stdin)?).into_owned())
    }

    /// For each name of an object, a line: `ID TYPE SIZE`, `NAME missing` or `NAME ambiguous`.
    fn look_up(&self, names: &[String]) -> Result<Vec<String>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        if names.iter().any(|name| name.contains(['\n', '\r'])) {
            return Err("a file's name holds a line break".to_owned());
        }
        let output = self.text("cat-file --batch-check", &[], &(names.join("\n") + "\n"))?;
        let lines: Vec<String> = output.lines().map(String::from).collect();
        if lines.len() == names.len() { Ok(lines) } else { Err(not_understood("cat-file")) }
    }
}

fn not_understood(subcommand: &str) -> String {
    format!("the output of `git {subcommand}` was not understood")
}

fn parse_status(output: &str) -> Status {
    let header = |name: &str| {
        let mut headers = output.split('\0').map_while(|entry| entry.strip_prefix("# branch."));
        headers.find_map(|header| header.strip_prefix(name)?.strip_prefix(' ')).map(String::from)
    };
    let mut status = Status {
        branch: header("head").filter(|branch| branch != "(detached)"),
        head: header("oid").filter(|id| id != "(initial)"),
        // An upstream that is gone has no count of commits ahead and behind.
        upstream: header("ab").and(header("upstream")),
        ..Status::default()
    };
    // An entry reads `? NAME`, or `1 .M N... 100644 100644 100755 1a2b 1a2b NAME`, where the modes
    // are those in HEAD, in the index and on disk. A conflict starts with `u` and has two more fields.
    for entry in output.split('\0') {
        let (field_count, state) = match entry.split_once(' ') {
            Some(("1", _)) => (9, GitStatus::Changed),
            Some(("u", _)) => (11, GitStatus::Changed),
            Some(("?", _)) => (2, GitStatus::Untracked),
            _ => continue,
        };
        let fields: Vec<&str> = entry.splitn(field_count, ' ').collect();
        let name = fields[fields.len() - 1];
        if name.ends_with('/') || fields.get(2).is_some_and(|kind| kind.starts_with('S')) {
            status.repositories.insert(name.trim_end_matches('/').to_owned());
            continue;
        }
        if let ["1", _, _, "100644", _, "100755", ..] | ["1", _, _, "100755", _, "100644", ..] =
            fields[..]
        {
            status.mode_changes.insert(name.to_owned());
        }
        // A file that was removed from the index alone is listed again as untracked, which stands.
        status.files.insert(name.to_owned(), state);
    }
    status
}
