//! A session's recent history: events in order, with each call joined to its result.

mod root;

use std::collections::VecDeque;

use turnproof_base::{MARKER, Memo, id, text};

use crate::error::ReadError;
use crate::event::{Actor, Call, Context, Event, Exit, Harness, RecordedEvent, Return, Tool};
use crate::reader::Reader;

/// The oldest items are dropped past either limit, so memory stays flat on any transcript.
const MAX_ITEMS: usize = 4000;
const MAX_BYTES: usize = 8 << 20;
/// Both limits are this many times larger for a record that [keeps all](Record::keeps_all).
const KEEP_ALL_FACTOR: usize = 128;
const MAX_PROSE: usize = 64 << 10;

/// How much of the end of each message and output goes into a task's fingerprint.
const FINGERPRINTED_BYTES: usize = 200;

/// What has happened in a session, as far back as turnproof remembers.
#[derive(Debug, Default)]
pub struct Record {
    pub harness: Option<Harness>,
    /// Which of its file's runs this is, from 0.
    pub run: u32,
    /// The latest value of each field.
    pub context: Context,
    /// The first working directory of the session.
    pub root: Option<String>,
    pub task: Task,
    /// Set by a reader that needs the session from its start, and can spare the memory.
    pub keeps_all: bool,
    /// True once an item has been dropped.
    pub has_dropped_items: bool,
    /// It began with [`Event::Run`], so its harness may not have named it or its folder.
    pub is_saved_run: bool,
    /// True once another run is known to follow this one in its file.
    pub has_ended: bool,
    /// What a later layer keeps from one stop of the session to the next.
    pub memo: Memo,
    /// Set once a host has left rows out: the number of the latest task that may lack some of its rows.
    unread_to: Option<u64>,
    items: VecDeque<Item>,
    bytes: usize,
}

/// The work that a person's latest message started.
#[derive(Clone, Debug, Default)]
pub struct Task {
    /// When it started, in milliseconds, or one more than the last task's number if that is greater.
    /// A time is used because a hook that reads only a transcript's end cannot count the tasks
    /// before. It is 0 until a person has typed something.
    pub number: u64,
    pub request: String,
    pub started: Option<i64>,
    /// Messages from turnproof that reached the agent.
    pub steers: u32,
    /// Messages from any hook that reached the agent, turnproof's included.
    pub feedback: u32,
    pub calls: u32,
    pub tokens: u64,
    /// Replies of the model that called tools. Where no tokens are recorded to tell the replies
    /// apart, each call is a step.
    pub steps: u32,
    /// Whether the next call belongs to the same step as the last.
    in_step: bool,
    /// In a saved run, a digest of what happened up to the task's first stop. Two attempts at one
    /// benchmark's task can agree in their request, and have no id or time.
    fingerprint: String,
    has_stopped: bool,
}

/// One thing that happened.
#[derive(Debug)]
pub struct Item {
    pub line: u64,
    pub time: Option<i64>,
    /// The number of the task that it belongs to.
    pub task: u64,
    pub what: What,
    /// What a later layer has worked out from its text. A call has a memo of its own.
    pub memo: Memo,
}

/// The events that are kept.
#[derive(Debug)]
pub enum What {
    Prompt(String),
    Feedback(String),
    Wake,
    Say { text: String, message: Option<String> },
    Call(Box<ToolUse>),
    Subagent { id: String, call: Option<String> },
    Compacted(String),
    Interrupted,
    Lost,
}

/// A call and its latest result.
#[derive(Debug)]
pub struct ToolUse {
    /// Its `cwd` is filled in from the session's.
    pub call: Call,
    pub result: Option<Return>,
    /// The time of that result.
    pub ended: Option<i64>,
    /// The task's step in which it was made.
    pub step: u32,
    /// What a later layer has worked out from it. A new result empties this.
    pub memo: Memo,
}

impl Record {
    /// The record of a whole transcript that is already in memory.
    pub fn read(harness: Option<Harness>, transcript: &[u8]) -> Result<Self, ReadError> {
        let (mut reader, mut record) = (Reader::new(harness), Self::default());
        reader.feed(transcript, &mut |entry| record.push(entry))?;
        reader.flush(&mut |entry| record.push(entry))?;
        record.guess_root();
        Ok(Self { harness: reader.harness(), ..record })
    }

    /// Gives a saved run that names no folder the one that its calls so far point to.
    pub fn guess_root(&mut self) {
        if self.is_saved_run && self.root.is_none() {
            self.root = root::guess_root(&self.items);
        }
    }

    /// Whether this task and those after it have all their rows, though a host may have left some out.
    pub fn is_read_from(&self, task: u64) -> bool {
        self.unread_to.is_none_or(|unread| unread < task)
    }

    /// Whether the current task is so long that its start has been dropped.
    pub fn forgot_this_task(&self) -> bool {
        let first = self.items.front().filter(|item| item.task == self.task.number);
        self.has_dropped_items && first.is_some_and(|item| !matches!(item.what, What::Prompt(_)))
    }

    /// Notes that rows are left out here.
    pub fn pass_over(&mut self) {
        self.unread_to = Some(self.task.number);
        self.push(RecordedEvent { line: 0, time: None, event: Event::Lost });
    }

    /// Whether nobody watches this session: it is `claude -p`, `codex exec` or a saved run.
    pub fn is_unattended(&self) -> bool {
        self.is_saved_run || self.context.headless
    }

    pub fn items(&self) -> &VecDeque<Item> {
        &self.items
    }

    /// The items of the current task.
    pub fn this_task(&self) -> impl DoubleEndedIterator<Item = &Item> {
        self.items.range(self.items.partition_point(|item| item.task < self.task.number)..)
    }

    /// The agent's own calls in the current task.
    pub fn calls(&self) -> impl DoubleEndedIterator<Item = &ToolUse> {
        self.this_task().filter_map(Item::call).filter(|used| used.call.by == Actor::Agent)
    }

    /// Identifies the current task within the session.
    pub fn task_id(&self) -> String {
        let session = self.context.session.as_deref().unwrap_or_default();
        let task = id::digest(&[session, &self.task.number.to_string(), &self.task.request]);
        if !self.is_saved_run {
            return task;
        }
        id::digest(&[&task, &self.run.to_string(), &self.task.fingerprint])
    }

    /// The message that ends the latest turn, unless the turn went on or was interrupted.
    pub fn final_message(&self) -> Option<(&Item, &str)> {
        // A person's own command, or a subagent's, does not reopen the agent's turn.
        let item = self.items.iter().rev().find(|item| match &item.what {
            What::Call(used) => used.call.by == Actor::Agent,
            What::Lost | What::Compacted(_) | What::Subagent { .. } => false,
            _ => true,
        })?;
        match &item.what {
            What::Say { text, .. } => Some((item, text)),
            _ => None,
        }
    }

    /// Whether `event` shows that the agent stopped after its latest message, or that its run is over.
    pub fn stopped_before(&self, event: &Event) -> bool {
        if matches!(event, Event::Run { .. }) {
            return self.holds_a_run();
        }
        let next_turn = matches!(
            event,
            Event::Prompt { while_busy: false, .. }
                | Event::Feedback { .. }
                | Event::Wake
                | Event::Rewind { .. }
                | Event::RewindTo { .. }
        );
        next_turn && self.final_message().is_some()
    }

    fn holds_a_run(&self) -> bool {
        self.is_saved_run || !self.items.is_empty()
    }

    pub fn push(&mut self, RecordedEvent { line, time, event }: RecordedEvent) {
        if self.is_saved_run {
            self.add_to_fingerprint(&event);
        }
        let what = match event {
            Event::Run { harness } => {
                let run = self.run.saturating_add(self.holds_a_run().into());
                let keeps_all = self.keeps_all;
                *self = Self {
                    harness: Some(harness),
                    run,
                    keeps_all,
                    is_saved_run: true,
                    ..Self::default()
                };
                return;
            }
            Event::Inlined { call } => return self.inline(&call),
            Event::Ended if self.ends_in_a_call() => {
                What::Say { text: String::new(), message: None }
            }
            Event::Ended => return,
            Event::Context(news) => return self.update_context(news),
            Event::Return(result) => return self.set_result(result, time),
            Event::Usage { tokens } => {
                self.task.tokens = self.task.tokens.saturating_add(tokens);
                self.task.in_step = false;
                return;
            }
            Event::Prompt { text, .. } => {
                let text = bounded(text);
                let number = self.task.number.saturating_add(1).max(as_task_number(time));
                // Any number of tasks may have begun in the rows that were passed over.
                if self.unread_to == Some(self.task.number) {
                    self.unread_to = Some(number - 1);
                }
                self.task =
                    Task { number, request: text.clone(), started: time, ..Task::default() };
                What::Prompt(text)
            }
            Event::Feedback { text } => {
                self.task.feedback += 1;
                // A harness may join the feedback of several hooks into one message.
                self.task.steers += u32::from(text.contains(MARKER));
                What::Feedback(bounded(text))
            }
            Event::Say { text, .. } if text.trim().is_empty() => return,
            Event::Say { text, message } => {
                let text = self.take_earlier_blocks(message.as_deref()) + &text;
                What::Say { text: bounded(text), message }
            }
            Event::Call(mut call) => {
                self.task.calls += u32::from(call.by != Actor::Person);
                call.cwd = call.cwd.or_else(|| self.context.cwd.clone());
                if call.by == Actor::Agent {
                    self.task.steps += u32::from(!self.task.in_step);
                    self.task.in_step = self.task.tokens > 0;
                }
                let step = self.task.steps;
                What::Call(Box::new(ToolUse {
                    call,
                    result: None,
                    ended: None,
                    step,
                    memo: Memo::default(),
                }))
            }
            Event::Wake => What::Wake,
            Event::Subagent { id, call } => What::Subagent { id, call },
            Event::Compacted { summary } => What::Compacted(bounded(summary)),
            Event::Rewind { prompts } => {
                self.take_back(prompts);
                // The stop that the record now ends in has been judged before.
                What::Interrupted
            }
            Event::RewindTo { line } => {
                while self.pop_last_if(|item| item.line > line).is_some() {}
                What::Interrupted
            }
            Event::Interrupted => What::Interrupted,
            Event::Lost => What::Lost,
        };
        // A resume writes old rows again. If the first copy was left out, only its early time gives
        // such a row away, and the whole transcript has to be read.
        let must_be_timed = time.is_some() || matches!(what, What::Prompt(_));
        if self.unread_to.is_some() && must_be_timed && as_task_number(time) < self.task.number {
            self.unread_to = Some(self.task.number);
        }
        self.bytes += what.size();
        let task = self.task.number;
        self.items.push_back(Item { line, time, task, what, memo: Memo::default() });
        self.drop_oldest();
    }

    /// Takes a call that a post-tool hook was told of, of which the transcript may hold all, the
    /// start or nothing.
    pub fn catch_up(&mut self, call: Call, mut result: Return) {
        let open = || self.calls().filter(|used| used.result.is_none());
        let by_id = self.calls().rev().find(|used| used.call.id == call.id);
        // Not every harness gives its hook the call's id.
        let is_same = |used: &&ToolUse| used.call.name == call.name && used.call.tool == call.tool;
        match by_id.or_else(|| open().rfind(is_same)) {
            Some(ToolUse { result: Some(_), .. }) => return,
            Some(used) => result.id.clone_from(&used.call.id),
            // A subagent is at work, and the call may be one of its own.
            None if open().any(|used| matches!(used.call.tool, Tool::Agent { .. })) => return,
            None => {
                self.task.in_step = false;
                let line = self.items.back().map_or(0, |item| item.line);
                self.push(RecordedEvent { line, time: None, event: Event::Call(call) });
            }
        }
        self.set_result(result, None);
    }

    fn add_to_fingerprint(&mut self, event: &Event) {
        let sample = match event {
            Event::Say { text, .. } => text,
            Event::Call(call) => &call.id,
            Event::Return(result) => &result.output,
            Event::Feedback { .. } | Event::Wake => return self.task.has_stopped = true,
            _ => return,
        };
        if !self.task.has_stopped {
            let model = self.context.model.as_deref().unwrap_or_default();
            let parts = [&self.task.fingerprint, model, text::tail(sample, FINGERPRINTED_BYTES)];
            self.task.fingerprint = id::digest(&parts);
        }
    }

    fn ends_in_a_call(&self) -> bool {
        self.final_message().is_none() && self.items.back().and_then(Item::call).is_some()
    }

    /// All that this call's subagent or script did is in the record, so the call itself is no gap.
    fn inline(&mut self, id: &str) {
        if let Some(used) = find_call(&mut self.items, id) {
            self.bytes -= used.input_size();
            (used.call.tool, used.memo) = (Tool::Bookkeeping, Memo::default());
        }
    }

    /// Drops the latest `prompts`, and all that followed the first of them.
    fn take_back(&mut self, mut prompts: usize) {
        while prompts > 0 {
            let last = self.items.back().map(|item| item.task);
            if self.unread_to.is_some() && last <= self.unread_to {
                self.unread_to = Some(self.task.number);
                return;
            }
            let Some(item) = self.pop_last_if(|_| true) else {
                self.has_dropped_items = true;
                return;
            };
            prompts -= usize::from(matches!(item.what, What::Prompt(_)));
        }
    }

    fn update_context(&mut self, news: Context) {
        let known = std::mem::take(&mut self.context);
        self.root = self.root.take().or_else(|| news.cwd.clone());
        self.context = Context {
            session: news.session.or(known.session),
            cwd: news.cwd.or(known.cwd),
            model: news.model.or(known.model),
            harness_version: news.harness_version.or(known.harness_version),
            branch: news.branch.or(known.branch),
            remote: news.remote.or(known.remote),
            headless: news.headless || known.headless,
            is_sandboxed: news.is_sandboxed.or(known.is_sandboxed),
            subagent: news.subagent.or(known.subagent),
        };
    }

    fn set_result(&mut self, mut result: Return, time: Option<i64>) {
        let Some(used) = find_call(&mut self.items, &result.id) else { return };
        if let Some(before) = used.result.take() {
            self.bytes -= before.output.len();
            result.saved_at = result.saved_at.or(before.saved_at);
            if result.output.is_empty() && before.exit != Exit::Running {
                (result.output, result.cut) = (before.output, before.cut);
            }
        }
        self.bytes += result.output.len();
        (used.result, used.ended) = (Some(result), time);
        used.memo = Memo::default();
        self.drop_oldest();
    }

    /// Removes and returns the text that directly precedes a new block of the same message.
    fn take_earlier_blocks(&mut self, id: Option<&str>) -> String {
        let is_continued = |item: &Item| match &item.what {
            What::Say { message: Some(message), .. } => Some(message.as_str()) == id,
            _ => false,
        };
        match self.pop_last_if(is_continued) {
            Some(Item { what: What::Say { text, .. }, .. }) => text + "\n",
            _ => String::new(),
        }
    }

    fn pop_last_if(&mut self, is_dropped: impl Fn(&Item) -> bool) -> Option<Item> {
        let item = self.items.pop_back_if(|item| is_dropped(item))?;
        self.bytes -= item.what.size();
        Some(item)
    }

    fn drop_oldest(&mut self) {
        let factor = if self.keeps_all { KEEP_ALL_FACTOR } else { 1 };
        while self.items.len() > 1
            && (self.items.len() > MAX_ITEMS * factor || self.bytes > MAX_BYTES * factor)
        {
            self.bytes -= self.items.pop_front().map_or(0, |item| item.what.size());
            self.has_dropped_items = true;
        }
    }
}

impl Item {
    pub fn call(&self) -> Option<&ToolUse> {
        match &self.what {
            What::Call(used) => Some(used),
            _ => None,
        }
    }
}

impl What {
    fn size(&self) -> usize {
        match self {
            Self::Prompt(text)
            | Self::Feedback(text)
            | Self::Say { text, .. }
            | Self::Compacted(text) => text.len(),
            Self::Call(used) => used.input_size() + used.output().len(),
            Self::Wake | Self::Subagent { .. } | Self::Interrupted | Self::Lost => 0,
        }
    }
}

impl ToolUse {
    /// How it ended. A call whose result has not been written yet ended in an unknown way.
    pub fn exit(&self) -> Exit {
        self.result.as_ref().map_or(Exit::Unknown, |result| result.exit)
    }

    pub fn output(&self) -> &str {
        self.result.as_ref().map_or("", |result| &result.output)
    }

    /// The command, path, query or arguments.
    pub fn input(&self) -> &str {
        match &self.call.tool {
            Tool::Shell { command: input, .. }
            | Tool::Read { path: input }
            | Tool::Search { query: input }
            | Tool::Agent { task: input }
            | Tool::Other { input } => input,
            Tool::Edit { changes } => changes.first().map_or("", |change| &change.path),
            Tool::Ask | Tool::Bookkeeping => "",
        }
    }

    fn input_size(&self) -> usize {
        let Tool::Edit { changes } = &self.call.tool else { return self.input().len() };
        let texts = changes.iter().flat_map(|change| [&change.old, &change.new]);
        texts.flatten().map(String::len).sum()
    }
}

fn find_call<'a>(items: &'a mut VecDeque<Item>, id: &str) -> Option<&'a mut ToolUse> {
    items.iter_mut().rev().find_map(|item| match &mut item.what {
        What::Call(used) if used.call.id == id => Some(&mut **used),
        _ => None,
    })
}

fn as_task_number(time: Option<i64>) -> u64 {
    time.and_then(|time| time.try_into().ok()).unwrap_or(0)
}

/// Keeps both ends of very long prose.
fn bounded(prose: String) -> String {
    if prose.len() <= MAX_PROSE {
        return prose;
    }
    format!("{}\n…\n{}", text::head(&prose, MAX_PROSE / 2), text::tail(&prose, MAX_PROSE / 2))
}
