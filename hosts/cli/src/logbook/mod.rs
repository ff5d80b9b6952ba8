//! Reads log files into stops, and finds a stop's rows again.

mod search;

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result, anyhow, bail, ensure};
use turnproof_core::log::{
    Assessment, Body, FailureSource, Line, Location, Log, LoggedStop, Projects, Row,
};
use turnproof_core::text::one_line;
use walkdir::WalkDir;

use self::search::Search;
use crate::files;
use crate::home::{Home, real_path};
use crate::terminal::{self, count};

/// Far more than any row. A longer line is damaged.
const MAX_LINE: u64 = 16 << 20;

// Which logs a command reads. A doc comment here would become that command's help.
#[derive(Clone, Default, clap::Args)]
pub struct Sources {
    /// Read this log file or folder, not this machine's log (repeatable)
    #[arg(long = "log", value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

/// Log files, and the stops that have been read from them.
pub struct Logbook {
    pub log: Log,
    /// The rows of the stops that were skipped, or at which the hook failed.
    pub unjudged: Vec<Location>,
    home: Home,
    sources: Sources,
    files: Vec<LogFile>,
    search: Mutex<Search>,
    projects: OnceLock<Projects>,
}

struct LogFile {
    path: PathBuf,
    /// How much of it has been read.
    offset: u64,
    /// Labels are written to this machine's log, so they count whichever logs are read.
    labels_only: bool,
}

impl Logbook {
    /// Reads the logs, and says on standard error how many lines could not be read.
    pub fn open(home: &Home, sources: &Sources) -> Result<Self> {
        let (home, sources) = (home.clone(), sources.clone());
        let mut book = Self {
            log: Log::default(),
            unjudged: Vec::new(),
            home,
            sources,
            files: Vec::new(),
            search: Mutex::default(),
            projects: OnceLock::new(),
        };
        book.catch_up()?;
        let skipped = book.log.skipped;
        let kinds = [
            (skipped.damaged, "damaged line", "If the number grows, check the free disk space"),
            (skipped.unknown, "unknown row", "Update turnproof to read them"),
        ];
        for (number, noun, advice) in kinds.into_iter().filter(|(number, ..)| *number > 0) {
            terminal::warning(&format!("skipped {} in the log. {advice}", count(number, noun)));
        }
        Ok(book)
    }

    /// Whether it is this machine's log, and not files that were named.
    pub fn is_own(&self) -> bool {
        self.sources.paths.is_empty()
    }

    pub fn projects(&self) -> &Projects {
        self.projects.get_or_init(|| Projects::new(self.log.stops(), None))
    }

    /// Reads what has been appended since the last time, or all of it again if some has gone.
    pub fn catch_up(&mut self) -> Result<()> {
        let has_shrunk =
            |file: &LogFile| file.path.metadata().map_or(true, |now| now.len() < file.offset);
        if self.files.iter().any(has_shrunk) {
            (self.log, self.unjudged, self.files, self.search, self.projects) = Default::default();
        }
        let given = self.given()?;
        let own = self.home.log_files()?.into_iter().map(|path| (path, !given.is_empty()));
        for (path, labels_only) in given.iter().map(|path| (path.clone(), false)).chain(own) {
            let path = real_path(&path);
            let known = self.files.iter().position(|known| known.path == path);
            let file = known.unwrap_or_else(|| {
                self.files.push(LogFile { path: path.clone(), offset: 0, labels_only });
                self.files.len() - 1
            });
            self.read(file).with_context(|| format!("cannot read {}", path.display()))?;
        }
        Ok(())
    }

    fn given(&self) -> Result<Vec<PathBuf>> {
        let mut found = Vec::new();
        for path in &self.sources.paths {
            let before = found.len();
            for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
                let entry = entry.map_err(|error| match error.io_error() {
                    Some(cause) => anyhow!(io::Error::new(cause.kind(), cause.to_string()))
                        .context(format!("cannot read {}", error.path().unwrap_or(path).display())),
                    None => error.into(),
                })?;
                let is_log = entry.path().extension().is_some_and(|ending| ending == "jsonl");
                if !entry.file_type().is_dir() && (is_log || entry.depth() == 0) {
                    found.push(entry.into_path());
                }
            }
            if found.len() == before {
                bail!("{} holds no .jsonl file: give --log a log or an export", path.display());
            }
        }
        Ok(found)
    }

    fn read(&mut self, file: usize) -> Result<()> {
        let LogFile { path, offset, labels_only } = &mut self.files[file];
        let is_first_read = *offset == 0 && !*labels_only;
        let mut reader = reader_at(path, *offset, 1 << 18)?;
        let mut bytes = Vec::new();
        loop {
            bytes.clear();
            let mut length = (&mut reader).take(MAX_LINE).read_until(b'\n', &mut bytes)? as u64;
            let is_open = bytes.last() != Some(&b'\n');
            let line = if is_open && length == MAX_LINE {
                length += reader.skip_until(b'\n')? as u64;
                Line::Damaged
            } else {
                Line::read(&bytes)
            };
            let is_unfinished = is_open && length < MAX_LINE && matches!(line, Line::Damaged);
            // A hook may be writing the last line just now, so it is read again next time.
            if length == 0 || is_unfinished {
                self.log.skipped.damaged += usize::from(is_unfinished && is_first_read);
                return Ok(());
            }
            let is_label = matches!(&line, Line::Row(row) if matches!(row.body, Body::Label(_)));
            if is_label || !*labels_only {
                if matches!(line, Line::Assessment(_) | Line::Exported(_)) {
                    self.projects.take();
                }
                let location = Location { file: file as u32, offset: *offset };
                if matches!(&line, Line::Row(row) if is_unjudged(&row.body)) {
                    self.unjudged.push(location);
                }
                self.log.add(line, location);
            }
            *offset += length;
        }
    }

    /// The ids of the stops whose rows hold all of `words`, in any case and order.
    pub fn search(&self, words: &str) -> Result<HashSet<&str>> {
        let mut search = self.search.lock().unwrap_or_else(PoisonError::into_inner);
        search.look_for(words, self.files.len());
        for (n, LogFile { path, offset, .. }) in self.files.iter().enumerate() {
            let from = std::mem::replace(&mut search.offsets[n], *offset);
            search.read(reader_at(path, from, 1 << 18)?.take(offset - from))?;
        }
        // The words may be spread over a stop's copies, each of which has an id of its own.
        let stops = |ids: &HashSet<String>| {
            ids.iter().filter_map(|id| Some(&*self.log.get(id)?.id)).collect()
        };
        let by_word = search.found.iter().map(|(_, ids)| stops(ids));
        Ok(by_word.reduce(|all: HashSet<_>, next| &all & &next).unwrap_or_default())
    }

    /// The note that stands with a stop's latest label.
    pub fn note(&self, stop: &LoggedStop) -> Result<Option<String>> {
        let rows =
            if stop.later.labelled_at.is_some() { self.later_rows(stop)? } else { Vec::new() };
        let note = rows.into_iter().rev().find_map(|row| match row.body {
            Body::Label(label) => Some(label.note),
            _ => None,
        });
        Ok(note.flatten())
    }

    /// The one stop whose id starts with `prefix`.
    pub fn find(&self, prefix: &str) -> Result<&LoggedStop> {
        let shown = one_line(prefix, 60);
        match self.log.find(&prefix.to_ascii_lowercase())[..] {
            [stop] if !prefix.is_empty() => Ok(stop),
            [] | [_] => bail!("no stop's id starts with `{shown}`: `turnproof log` lists them"),
            ref stops => bail!("{} ids start with `{shown}`: give more of it", stops.len()),
        }
    }

    /// The whole assessment, facts and all.
    pub fn assessment(&self, stop: &LoggedStop) -> Result<Assessment> {
        ensure!(
            stop.machine.is_none(),
            "the stop {} comes from an export, which holds no text: look at it on its own machine",
            stop.id
        );
        // Read as a `Row`, all of it would be buffered until its kind is known.
        let line = self.line(stop.location)?;
        ensure!(line.contains(&*stop.id), "the log changed while it was read: try again");
        serde_json::from_str(&line).with_context(|| format!("cannot read the stop {}", stop.id))
    }

    /// The rows that refer to a stop, oldest first.
    pub fn later_rows(&self, stop: &LoggedStop) -> Result<Vec<Row>> {
        let rows = stop.later.rows.iter().map(|location| self.row(*location));
        let mut rows = rows.collect::<Result<Vec<_>>>()?;
        rows.sort_by_key(|row| row.time.parse::<jiff::Timestamp>().ok());
        Ok(rows)
    }

    /// The real path of the file that holds a row.
    pub fn file_at(&self, location: Location) -> &Path {
        &self.files[location.file as usize].path
    }

    pub fn row(&self, location: Location) -> Result<Row> {
        Ok(serde_json::from_str(&self.line(location)?)?)
    }

    fn line(&self, Location { file, offset }: Location) -> Result<String> {
        let (path, mut line) = (&self.files[file as usize].path, Vec::new());
        reader_at(path, offset, 1 << 14)
            .and_then(|reader| Ok(reader.take(MAX_LINE).read_until(b'\n', &mut line)?))
            .with_context(|| {
                format!("cannot read the row at byte {offset} of {}", path.display())
            })?;
        Ok(turnproof_core::text::decode(&line).into_owned())
    }
}

/// Each line of this machine's log, for a reader that wants a few fields and no joined stops.
pub fn each_line(home: &Home, mut visit: impl FnMut(&[u8])) -> Result<()> {
    for path in home.log_files()? {
        let mut read = || {
            reader_at(&path, 0, 1 << 18)?
                .split(b'\n')
                .try_for_each(|line| line.map(|line| visit(&line)))?;
            anyhow::Ok(())
        };
        read().with_context(|| format!("cannot read {}", path.display()))?;
    }
    Ok(())
}

fn is_unjudged(body: &Body) -> bool {
    match body {
        Body::Error(failure) => {
            failure.stop.is_none()
                && matches!(failure.source, FailureSource::Host | FailureSource::Transcript)
        }
        body => matches!(body, Body::Skip(_)),
    }
}

fn reader_at(path: &Path, offset: u64, capacity: usize) -> Result<impl BufRead + use<>> {
    let mut file = files::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    Ok(BufReader::with_capacity(capacity, file))
}
