//! What a harness's reader implements, and where it puts its events.

use crate::error::ReadError;
use crate::event::{Actor, Call, Context, Entry, Event, Return, Tool};
use crate::folder;
use crate::json::{Json, Malformed};

/// One harness's rows.
pub trait Format {
    /// Whether a cheap look shows that this line holds nothing. In doubt, it does not.
    fn skips(&mut self, _line: &[u8]) -> bool {
        false
    }

    /// After rows were passed over, whether this line and the rest can be read without them.
    fn picks_up_at(&mut self, _line: &[u8]) -> bool {
        false
    }

    fn read(&mut self, row: &str, out: &mut Sink<'_>) -> Result<Reading, RowError>;

    /// The JSON document that held the rows is closed.
    fn end(&mut self, _out: &mut Sink<'_>) {}

    /// Whether the format closes each turn with a row, and the latest turn lacks it.
    fn is_mid_turn(&self) -> bool {
        false
    }
}

/// What a format made of a row.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    /// Part of the conversation, in a known shape.
    Understood,
    /// Known, and of no interest.
    Skipped,
    /// Not known, or the start of another run.
    Foreign,
}

pub enum RowError {
    Damaged,
    Fatal(ReadError),
}

impl From<Malformed> for RowError {
    fn from(_: Malformed) -> Self {
        Self::Damaged
    }
}

/// Stamps events with their row's place, and passes them on.
pub struct Sink<'a> {
    pub line: u64,
    pub time: Option<i64>,
    /// All that has been reported about the session so far.
    pub known: &'a mut Context,
    pub emit: &'a mut dyn FnMut(Entry),
}

/// What one row says about its session, whether or not that is news.
#[derive(Default)]
pub struct Setting<'a> {
    pub session: Json<'a>,
    pub cwd: Json<'a>,
    pub model: Json<'a>,
    pub harness_version: Json<'a>,
    pub branch: Json<'a>,
    pub remote: Json<'a>,
    pub headless: bool,
    pub subagent: Option<bool>,
}

impl Sink<'_> {
    pub fn push(&mut self, event: Event) {
        (self.emit)(Entry { line: self.line, time: self.time, event });
    }

    /// Takes the row's time from milliseconds or an RFC 3339 string.
    pub fn set_time(&mut self, time: Json<'_>) {
        let written = || time.word().parse().ok().map(jiff::Timestamp::as_millisecond);
        self.time = time.number().or_else(written);
    }

    /// Reports what is new in `setting`.
    pub fn context(&mut self, setting: Setting<'_>) {
        fn news(known: &mut Option<String>, value: Json<'_>) -> Option<String> {
            let value =
                value.str().filter(|new| !new.is_empty() && known.as_deref() != Some(new))?;
            Some(known.insert(value.into_owned()).clone())
        }
        let changed = Context {
            session: news(&mut self.known.session, setting.session),
            cwd: news(&mut self.known.cwd, setting.cwd),
            model: news(&mut self.known.model, setting.model),
            harness_version: news(&mut self.known.harness_version, setting.harness_version),
            branch: news(&mut self.known.branch, setting.branch),
            remote: news(&mut self.known.remote, setting.remote),
            headless: setting.headless && !self.known.headless,
            is_sandboxed: None,
            subagent: setting.subagent.filter(|_| self.known.subagent.is_none()),
        };
        self.known.headless |= setting.headless;
        self.known.subagent = self.known.subagent.or(setting.subagent);
        if changed != Context::default() {
            self.push(Event::Context(changed));
        }
    }

    /// Reports the folder that later calls run in.
    pub fn move_to(&mut self, cwd: String) {
        if self.known.cwd.as_ref() != Some(&cwd) {
            self.known.cwd = Some(cwd.clone());
            self.push(Event::Context(Context { cwd: Some(cwd), ..Context::default() }));
        }
    }

    /// Reports whether the agent's commands run in a sandbox. Until a row says so, they do not.
    pub fn sandboxed(&mut self, is_sandboxed: bool) {
        if self.known.is_sandboxed.unwrap_or(false) != is_sandboxed {
            let is_sandboxed = Some(is_sandboxed);
            self.known.is_sandboxed = is_sandboxed;
            self.push(Event::Context(Context { is_sandboxed, ..Context::default() }));
        }
    }

    pub fn is_on_windows(&self) -> bool {
        self.known.cwd.as_deref().is_some_and(folder::is_on_drive)
    }

    /// Whose log this is.
    pub fn agent(&self) -> Actor {
        if self.known.subagent == Some(true) { Actor::Subagent } else { Actor::Agent }
    }

    pub fn prompt(&mut self, text: &str, while_busy: bool) {
        self.push(Event::Prompt { text: text.trim().to_owned(), while_busy });
    }

    pub fn feedback(&mut self, text: &str) {
        self.push(Event::Feedback { text: text.trim().to_owned() });
    }

    pub fn say(&mut self, text: &str, message: Json<'_>) {
        if !text.trim().is_empty() {
            self.push(Event::Say { text: text.to_owned(), message: message.string() });
        }
    }

    pub fn call(&mut self, id: &str, name: &str, by: Actor, cwd: Option<String>, tool: Tool) {
        self.push(Event::Call(Call { id: id.to_owned(), name: name.to_owned(), by, cwd, tool }));
    }

    pub fn finish(&mut self, result: Return) {
        self.push(Event::Return(result));
    }

    /// Reports the sum of one request's token counts.
    pub fn usage(&mut self, counts: &[Json<'_>]) {
        let tokens = counts.iter().filter_map(|count| count.number()).fold(0, u64::saturating_add);
        if tokens > 0 {
            self.push(Event::Usage { tokens });
        }
    }
}
