//! OpenCode keeps its sessions in one SQLite file. `FILE#ID` names one of them.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, OpenFlags, OptionalExtension};
use turnproof_core::transcript::{MAX_LINE_BYTES, MAX_TRANSCRIPT_BYTES, ReadError};

use crate::files;
use crate::home::real_path;

const MAGIC: &[u8] = b"SQLite format 3\0";

/// A session with no time of its own takes its latest message's.
const SESSIONS: &str = "
    select id,
        cast(coalesce(time_updated, (select max(time_created) from message where session_id = s.id), 0)
            as integer) as modified,
        (select coalesce(sum(octet_length(data)), 0) from part where session_id = s.id)
    from session s where parent_id is null and id is not null order by modified desc";

/// The bytes of a session's largest message with its parts, and of all. `octet_length` loads no text.
const SIZES: &str = "
    select coalesce(max(bytes), 0), coalesce(sum(bytes), 0) from (
        select coalesce(octet_length(data), 0)
            + (select coalesce(sum(octet_length(data)), 0) from part where message_id = m.id) as bytes
        from message m where session_id = ?1)";

/// The header of an export. Where the table has no `revert` column, that name is the outer one.
const HEADER: &str = "
    select json_object('info', json_object('id', id, 'parentID', parent_id, 'directory', directory,
        'version', version, 'revert', json((select revert from session where id = ?1))),
        'messages', json_array())
    from (select id, parent_id, directory, version, null as revert from session where id = ?1)";

const MESSAGES: &str = r#"
    select '{"info":' || json_set(json_remove(data, '$.summary.diffs'), '$.id', id) || ',"parts":[' ||
        coalesce((select group_concat(data order by id) from part where message_id = m.id), '') || ']}'
    from message m where session_id = ?1 order by time_created, id"#;

/// A session that no other one started.
pub struct StoredSession {
    pub path: PathBuf,
    /// Milliseconds since the Unix epoch.
    pub modified: i64,
    pub bytes: u64,
}

pub fn is_database(path: &Path) -> bool {
    files::head(path, MAGIC.len() as u64).is_ok_and(|start| start == MAGIC)
}

/// The latest first.
pub fn sessions(file: &Path) -> io::Result<Vec<StoredSession>> {
    let stored = |row: &rusqlite::Row<'_>| {
        let path = format!("{}#{}", file.display(), row.get::<_, String>(0)?).into();
        Ok(StoredSession {
            path,
            modified: row.get(1)?,
            bytes: row.get::<_, i64>(2)?.unsigned_abs(),
        })
    };
    ask(file, |database| {
        Ok(database.prepare(SESSIONS)?.query_map([], stored)?.collect::<Result<_, _>>()?)
    })
}

/// A session as JSON Lines, if `path` names one.
pub fn session(path: &Path) -> Option<io::Result<Vec<u8>>> {
    let (file, id) =
        path.to_str()?.rsplit_once('#').filter(|(file, _)| is_database(file.as_ref()))?;
    Some(ask(file.as_ref(), |database| lines(database, id)))
}

fn lines(database: &Connection, id: &str) -> Result<Vec<u8>> {
    let header = database.query_row(HEADER, [id], |row| row.get::<_, String>(0)).optional()?;
    let mut lines = header.ok_or(io::Error::from(ErrorKind::NotFound))? + "\n";
    let (largest, total): (i64, i64) = database.query_row(SIZES, [id], |row| row.try_into())?;
    ensure!(
        largest <= MAX_LINE_BYTES as i64,
        "a message is larger than the limit of {} MiB",
        MAX_LINE_BYTES >> 20
    );
    ensure!(total.unsigned_abs() <= MAX_TRANSCRIPT_BYTES, ReadError::TooLarge);
    for message in database.prepare(MESSAGES)?.query_map([id], |row| row.get::<_, String>(0))? {
        lines.extend([message?.as_str(), "\n"]);
    }
    Ok(lines.into())
}

/// Runs `work` on the database, and leaves no file beside it.
///
/// While OpenCode has the database open, `FILE-wal` holds its latest rows. When there is no such
/// file, SQLite would make one even for a reader, unless it is told that the database cannot
/// change. If it did change in that moment, it is read again in the ordinary way.
fn ask<T>(file: &Path, work: impl Fn(&Connection) -> Result<T>) -> io::Result<T> {
    let file = real_path(file);
    let path = percent_encode(file.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let run = |options: &str| {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        work(&Connection::open_with_flags(format!("file:{path}{options}"), flags)?)
    };
    let mut wal = file.clone().into_os_string();
    wal.push("-wal");
    let closed_at = || file.metadata().ok()?.modified().ok().filter(|_| !Path::new(&wal).exists());

    let undisturbed = closed_at().and_then(|before| {
        let answer = run("?immutable=1");
        (closed_at() == Some(before)).then_some(answer)
    });
    undisturbed.unwrap_or_else(|| run("")).map_err(|error| {
        let explain = |error| io::Error::other(format!("as a database of OpenCode's: {error}"));
        error.downcast::<io::Error>().unwrap_or_else(explain)
    })
}
