//! Reading and writing files without hanging on a pipe, running out of memory or tearing one.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use crate::system;

/// How many milliseconds a line may stay unfinished before it is taken to be torn.
const TORN_AFTER_MS: u32 = 50;
/// As many symbolic links as Linux follows.
const MAX_LINKS: usize = 40;

/// The top of the working tree. A home that is a repository, for its dotfiles, is no project.
pub fn checkout_root(cwd: &Path) -> Option<&Path> {
    let home = std::env::home_dir();
    let mut above = cwd.ancestors().take_while(|dir| Some(*dir) != home.as_deref());
    above.find(|dir| dir.join(".git").exists())
}

/// Opens a regular file. Opening a named pipe would wait for ever.
pub fn open(path: &Path) -> io::Result<File> {
    match fs::metadata(path)? {
        found if found.is_file() => File::open(path),
        found if found.is_dir() => {
            Err(io::Error::new(ErrorKind::IsADirectory, "it is a directory, not a file"))
        }
        _ => Err(io::Error::other("it is not a regular file")),
    }
}

/// Whether `error` says that there is no such file.
pub fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// The first `limit` bytes.
pub fn head(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    read_up_to(open(path)?, limit)
}

/// The last `limit` bytes.
pub fn tail(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut file = open(path)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(limit)))?;
    read_up_to(file, limit)
}

pub fn read_up_to(source: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// All of `source`, unless that is more than `limit` bytes.
pub fn read_all(source: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let bytes = read_up_to(source, limit + 1)?;
    if bytes.len() as u64 > limit {
        return Err(io::Error::other(format!("it is larger than {} MiB", limit >> 20)));
    }
    Ok(bytes)
}

/// Makes a folder, and any above it, for the owner alone.
pub fn private_dir(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).map_or(Ok(()), private_dir)?;
    // Another hook may have made it meanwhile.
    system::create_private_dir(path)
        .or_else(|error| if path.is_dir() { Ok(()) } else { Err(error) })
}

/// Options under which a new file is for the owner alone.
pub fn private() -> OpenOptions {
    #[cfg_attr(windows, expect(unused_mut, reason = "there a file takes after its folder"))]
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Appends whole lines in one write, after a newline if the last writer was cut off.
pub fn append(path: &Path, lines: &str) -> io::Result<()> {
    private_dir(folder(path))?;
    let mut file = private().append(true).create(true).open(path)?;
    // Node.js cannot lock a file, so neither host does. If the last line has no newline, another
    // hook may be writing it just now, so it is given a moment before it is taken to be torn.
    let mut mend = "\n";
    for _ in 0..TORN_AFTER_MS {
        if matches!(tail(path, 1)?[..], [] | [b'\n']) {
            mend = "";
            break;
        }
        thread::sleep(Duration::from_millis(1));
    }
    file.write_all([mend, lines].concat().as_bytes())
}

/// Whether a replacement has to be on disk before it takes the old file's place.
#[derive(Clone, Copy, PartialEq)]
pub enum Durability {
    /// For what a person wrote.
    Synced,
    /// For what can be lost, and is written while a harness waits.
    Lazy,
}

/// Replaces a file in one step. A symbolic link is written through, and the file keeps its mode
/// and owner. A new file is for the owner alone.
pub fn replace(path: &Path, content: &[u8], durability: Durability) -> io::Result<()> {
    let target = link_target(path)?;
    private_dir(folder(&target))?;
    let mut new = tempfile::NamedTempFile::new_in(folder(&target))?;
    new.write_all(content)?;
    if let Ok(old) = fs::metadata(&target) {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root can give a file away, and only root would otherwise take one over.
            let _ = fchown(new.as_file(), Some(old.uid()), Some(old.gid()));
        }
        new.as_file().set_permissions(old.permissions())?;
    }
    if durability == Durability::Synced {
        new.as_file().sync_all()?;
    }
    new.persist(target)?;
    Ok(())
}

/// Follows links even to a file that does not exist yet, which `canonicalize` will not.
pub fn link_target(path: &Path) -> io::Result<PathBuf> {
    let mut target = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(next) = fs::read_link(&target) else { return Ok(target) };
        target = folder(&target).join(next);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The path that a variable names, unless it is unset or empty.
pub fn from_env(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}
