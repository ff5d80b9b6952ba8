//! The stretch of history that bears on a stop, with subagents' work put in its place.

use std::collections::BTreeSet;
use std::rc::Rc;

use turnproof_base::host::{Answer, Lack, Need};
use turnproof_base::sort;
use turnproof_transcript::{Item, Record, What};

use super::{Scene, subagent_logs};

/// How many subagents' logs are read at a stop, and for a whole session.
const MAX_SUBAGENTS: usize = 12;
const MAX_SUBAGENTS_OF_A_SESSION: usize = 500;

/// Everything that is looked at, in order.
pub(super) struct Timeline<'a> {
    pub moments: Vec<Moment<'a>>,
    pub subagents: &'a [Subagent<'a>],
    /// True when the session began before the first moment.
    pub is_cut: bool,
    pub is_whole_session: bool,
}

/// One item, and whose it is.
pub(super) struct Moment<'a> {
    pub item: &'a Item,
    pub earlier: bool,
    pub in_subagent: bool,
}

/// The session's own items that are looked at.
pub(super) struct Window<'a> {
    pub items: Vec<&'a Item>,
    /// True when the session began before the first of them.
    pub is_cut: bool,
    /// True for a receipt, which takes all of a session for one task.
    pub is_whole_session: bool,
}

impl Window<'_> {
    /// The earliest task that must have been read.
    pub fn needs_from(&self) -> u64 {
        self.items.first().map_or(0, |item| item.task)
    }
}

/// A subagent's log, read.
pub(super) struct Subagent<'a> {
    pub id: &'a str,
    pub call: Option<&'a str>,
    pub record: Rc<Record>,
}

impl Subagent<'_> {
    /// Whether its log holds a single task, begun no earlier than its parent's `task`. Any other
    /// may be a fork's, which can repeat any row of its parent's.
    fn is_new_since(&self, task: u64) -> bool {
        let own = &self.record;
        let mut prompts = own.items().iter().map(|item| matches!(item.what, What::Prompt(_)));
        own.task.number >= task && prompts.next() == Some(true) && !prompts.any(|is_one| is_one)
    }
}

/// The current task, and so many calls before it.
pub(super) fn window(record: &Record, earlier_calls: usize) -> Window<'_> {
    let mut budget = earlier_calls;
    let in_reach = |item: &&Item| {
        if item.task == record.task.number {
            return true;
        }
        let reached = budget > 0;
        budget = budget.saturating_sub(matches!(item.what, What::Call(_)).into());
        reached
    };
    let mut items: Vec<&Item> = record.items().iter().rev().take_while(in_reach).collect();
    items.reverse();
    let resumed = items
        .first()
        .is_some_and(|first| matches!(first.what, What::Compacted(_) | What::Say { .. }));
    let is_cut = record.has_dropped_items
        || record.task.number == 0
        || resumed
        || items.len() < record.items().len();
    Window { items, is_cut, is_whole_session: false }
}

/// The logs of the latest subagents, as far as they can be read.
pub(super) fn subagents<'a>(
    scene: &Scene<'_>,
    window: &Window<'a>,
) -> Result<Vec<Subagent<'a>>, Lack> {
    let most = if window.is_whole_session { MAX_SUBAGENTS_OF_A_SESSION } else { MAX_SUBAGENTS };
    let started = window.items.iter().rev().filter_map(|item| match &item.what {
        What::Subagent { id, call } => Some((id.as_str(), call.as_deref())),
        _ => None,
    });
    let mut read: Vec<Subagent<'a>> = Vec::new();
    let (mut asked, mut needs) = (BTreeSet::new(), Vec::new());
    // A subagent that was given more work is listed once for each call that did so.
    let mut listed = Vec::new();
    for (id, call) in started {
        if listed.contains(&(id, call)) {
            continue;
        }
        listed.push((id, call));
        asked.insert(id);
        if asked.len() > most || read.len() >= 2 * most {
            break;
        }
        let answer = scene.answers.ask(Need::SubagentLog { id: id.to_owned() }, &mut needs);
        if let Some(Answer::Bytes(Ok(log))) = answer
            && let Some(record) = subagent_logs::parse(scene.record, id, log)
            && !record.items().is_empty()
            && !record.has_dropped_items
        {
            read.push(Subagent { id, call, record });
        }
    }
    if !needs.is_empty() {
        return Err(needs.into());
    }
    let are_new = read.iter().all(|subagent| subagent.is_new_since(window.needs_from()));
    if are_new || scene.record.is_read_from(0) { Ok(read) } else { Err(Lack::History) }
}

impl Timeline<'_> {
    /// The position of the last moment up to this time.
    pub fn moment_at(&self, time: i64) -> Option<usize> {
        self.moments.iter().rposition(|moment| moment.item.time.is_some_and(|began| began <= time))
    }
}

/// Everything in order. A subagent's items go where their times put them, and without times
/// directly after its start.
pub(super) fn merge<'a>(
    record: &Record,
    window: &Window<'a>,
    subagents: &'a [Subagent<'a>],
) -> Timeline<'a> {
    let mut moments = Vec::new();
    let mut waiting: Vec<&Item> = Vec::new();
    let mut unread: Vec<&Subagent<'_>> = subagents.iter().collect();
    let mut earlier = true;
    // A forked subagent's log opens with a copy of its parent's.
    let own: BTreeSet<&str> = if subagents.is_empty() {
        BTreeSet::new()
    } else {
        record.items().iter().filter_map(id_of).collect()
    };
    let inherited = |item: &Item| id_of(item).is_some_and(|id| own.contains(id));
    let of_subagent = |item, earlier| Moment { item, earlier, in_subagent: true };
    for &item in &window.items {
        let due = waiting.partition_point(|inner| item.time.is_none() || inner.time <= item.time);
        moments.extend(waiting.drain(..due).map(|inner| of_subagent(inner, earlier)));
        earlier = item.task != record.task.number && !window.is_whole_session;
        moments.push(Moment { item, earlier, in_subagent: false });
        if let What::Subagent { id, .. } = &item.what
            && let Some(subagent) = unread.extract_if(.., |subagent| subagent.id == id).last()
        {
            waiting.extend(subagent.record.items().iter().filter(|inner| !inherited(inner)));
            sort::by_key(&mut waiting, |inner| inner.time);
        }
    }
    moments.extend(waiting.into_iter().map(|inner| of_subagent(inner, earlier)));
    Timeline {
        moments,
        subagents,
        is_cut: window.is_cut,
        is_whole_session: window.is_whole_session,
    }
}

fn id_of(item: &Item) -> Option<&str> {
    match &item.what {
        What::Call(used) => Some(&used.call.id),
        What::Subagent { id, .. } => Some(id),
        _ => None,
    }
}
