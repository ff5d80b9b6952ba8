//! OpenCode keeps its sessions in one SQLite file. `FILE#ID` names one of them.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OpenFlags, OptionalExtension};

use crate::files;

const MAGIC: &[u8] = b"SQLite format 3\0";

const SESSIONS: &str = "
    select id, time_updated, (select coalesce(sum(octet_length(data)), 0) from part where session_id = s.id)
    from session s where parent_id is null order by time_updated desc";

/// The header of an export.
const HEADER: &str = "
    select json_object('info', json_object('id', id, 'parentID', parent_id, 'directory', directory,
        'version', version), 'messages', json_array())
    from session where id = ?1";

const MESSAGES: &str = r#"
    select '{"info":' || json_set(json_remove(data, '$.summary.diffs'), '$.id', id) || ',"parts":[' ||
        coalesce((select group_concat(data order by id) from part where message_id = m.id), '') || ']}'
    from message m where session_id = ?1 order by time_created, id"#;

/// A session that no other one started.
pub struct Stored {
    pub path: PathBuf,
    /// Milliseconds since the Unix epoch.
    pub modified: i64,
    pub bytes: u64,
}

pub fn is_one(path: &Path) -> bool {
    files::head(path, MAGIC.len() as u64).is_ok_and(|start| start == MAGIC)
}

/// The latest first.
pub fn sessions(file: &Path) -> io::Result<Vec<Stored>> {
    let stored = |row: &rusqlite::Row<'_>| {
        let path = format!("{}#{}", file.display(), row.get::<_, String>(0)?).into();
        Ok(Stored { path, modified: row.get(1)?, bytes: row.get::<_, i64>(2)?.unsigned_abs() })
    };
    ask(file, |database| database.prepare(SESSIONS)?.query_map([], stored)?.collect())
}

/// A session as JSON Lines, if `path` names one.
pub fn session(path: &Path) -> Option<io::Result<Vec<u8>>> {
    let (file, id) = path.to_str()?.rsplit_once('#').filter(|(file, _)| is_one(file.as_ref()))?;
    let lines = ask(file.as_ref(), |database| {
        let header = database.query_row(HEADER, [id], |row| row.get::<_, String>(0)).optional()?;
        let mut messages = database.prepare(MESSAGES)?;
        let messages = messages.query_map([id], |row| row.get::<_, String>(0))?;
        header
            .map(|it| [Ok(it)].into_iter().chain(messages).collect::<Result<Vec<_>, _>>())
            .transpose()
    });
    Some(lines.and_then(|lines| Ok((lines.ok_or(ErrorKind::NotFound)?.join("\n") + "\n").into())))
}

fn ask<T>(file: &Path, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> io::Result<T> {
    let opened = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY);
    let answer = opened.and_then(|database| work(&database));
    answer.map_err(|error| io::Error::other(format!("as a database of OpenCode's: {error}")))
}
