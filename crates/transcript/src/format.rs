//! What a harness's reader implements, and where it puts its events.

use crate::error::ReadError;
use crate::event::{Actor, Call, Context, Event, RecordedEvent, Return, Tool};
use crate::folder;
use crate::json::Json;

/// One harness's rows.
pub trait Format {
    /// Whether a cheap look shows that this line holds nothing. In doubt, it does not.
    fn skips(&mut self, _line: &[u8]) -> bool {
        false
    }

    /// Asked of each line after a host has left rows out, until it is true: whether reading can go
    /// on from this line without them.
    fn picks_up_at(&mut self, _line: &[u8]) -> bool {
        false
    }

    fn read(&mut self, row: Json<'_>, out: &mut Sink<'_>) -> Result<RowStatus, ReadError>;

    /// The JSON document that held the rows is closed.
    fn end(&mut self, _out: &mut Sink<'_>) {}

    /// Whether the format closes each turn with a row, and the latest turn lacks it.
    fn is_mid_turn(&self) -> bool {
        false
    }
}

/// What a format made of a row.
#[derive(Clone, Copy, PartialEq)]
pub enum RowStatus {
    /// Part of the conversation, in a known shape.
    Understood,
    /// Known, and of no interest.
    Skipped,
    /// Not known, or the start of another run.
    Foreign,
    /// Torn, or without what a row of its type must have.
    Damaged,
}

/// Stamps events with their row's line and time, and passes them on.
pub struct Sink<'a> {
    pub line: u64,
    pub time: Option<i64>,
    /// All that has been reported about the session so far.
    pub known: &'a mut Context,
    pub emit: &'a mut dyn FnMut(RecordedEvent),
}

/// What one row says about its session, whether or not that is news.
#[derive(Default)]
pub struct SessionFields<'a> {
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
        (self.emit)(RecordedEvent { line: self.line, time: self.time, event });
    }

    /// Takes the row's time from milliseconds or an RFC 3339 string.
    pub fn set_time(&mut self, time: Json<'_>) {
        let written = || time.word().parse().ok().map(jiff::Timestamp::as_millisecond);
        self.time = time.number().or_else(written);
    }

    /// Reports what is new in `fields`.
    pub fn context(&mut self, fields: SessionFields<'_>) {
        fn news(known: &mut Option<String>, value: Json<'_>) -> Option<String> {
            let value =
                value.str().filter(|new| !new.is_empty() && known.as_deref() != Some(new))?;
            Some(known.insert(value.into_owned()).clone())
        }
        let changed = Context {
            session: news(&mut self.known.session, fields.session),
            cwd: news(&mut self.known.cwd, fields.cwd),
            model: news(&mut self.known.model, fields.model),
            harness_version: news(&mut self.known.harness_version, fields.harness_version),
            branch: news(&mut self.known.branch, fields.branch),
            remote: news(&mut self.known.remote, fields.remote),
            headless: fields.headless && !self.known.headless,
            is_sandboxed: None,
            subagent: fields.subagent.filter(|_| self.known.subagent.is_none()),
        };
        self.known.headless |= fields.headless;
        self.known.subagent = self.known.subagent.or(fields.subagent);
        if changed != Context::default() {
            self.push(Event::Context(changed));
        }
    }

    pub fn model(&mut self, model: Json<'_>) {
        self.context(SessionFields { model, ..SessionFields::default() });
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

    /// Who makes the calls in this log: the agent, or in a subagent's own log the subagent.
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

    pub fn subagent(&mut self, id: &str, call: Option<&str>) {
        self.push(Event::Subagent { id: id.to_owned(), call: call.map(str::to_owned) });
    }

    pub fn compacted(&mut self, summary: &str) {
        self.push(Event::Compacted { summary: summary.to_owned() });
    }

    /// Reports the tokens of one request, which are the sum of these fields of `usage`.
    pub fn usage(&mut self, usage: Json<'_>, fields: &[&str]) {
        let counts = fields.iter().filter_map(|field| usage.get(field).number());
        let tokens = counts.fold(0, u64::saturating_add);
        if tokens > 0 {
            self.push(Event::Usage { tokens });
        }
    }
}
