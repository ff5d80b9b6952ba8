//! Claude Code never deletes a row. After a rewind, the next prompt simply names an earlier row as
//! its parent, and the prompts in between are no longer part of the conversation.

use memchr::memmem;

use crate::event::Event;
use crate::format::Sink;
use crate::recent::SeenIds;

/// Numbers the prompts from 1 as they come. 0 stands for the time before the first.
type Serial = u32;

/// The prompts that the agent can still see.
#[derive(Default)]
pub struct Branch {
    /// For each row, the latest prompt among its ancestors.
    rows: SeenIds<Serial>,
    /// The prompts on the current branch, in order.
    live: Vec<Serial>,
    prompts: Serial,
    /// The latest prompt above the row that is being read. `None` if its parent is out of view.
    above: Option<Serial>,
    /// Whether any row has named a known parent. Until then, a lack of one means nothing.
    has_parents: bool,
    /// Whether a host left rows out, among which an unknown parent may be.
    lacks_rows: bool,
}

/// What a row's parent says about the branch.
#[derive(Clone, Copy, PartialEq)]
pub enum RowRole {
    /// The agent's own work is on the live branch whatever its parent: the results of parallel
    /// calls each name their own call.
    Work,
    /// Something handed to the agent. Without a parent, it opens the conversation anew.
    Input,
    /// A note of the harness's. Without a parent, it marks a compaction.
    Note,
}

impl Branch {
    /// Starts afresh in the middle of a file.
    pub fn in_mid_file() -> Self {
        Self { lacks_rows: true, ..Self::default() }
    }

    /// `parent` is empty for a row that has none.
    pub fn enter(&mut self, id: &str, parent: &str, role: RowRole) {
        let above = self.rows.get(parent).filter(|_| !parent.is_empty());
        self.has_parents |= above.is_some();
        self.above = match (role, parent) {
            (RowRole::Input, "") if self.has_parents => (!self.lacks_rows).then_some(0),
            (RowRole::Work, _) | (_, "") => Some(self.latest()),
            _ if self.lacks_rows || self.rows.has_forgotten() => above,
            _ => above.or(Some(self.latest())),
        };
        if let Some(above) = self.above.filter(|_| !self.rows.has(id)) {
            self.rows.insert(id, above);
        }
    }

    /// For a row that is not worth parsing. `parentUuid` is its first field, and the last `uuid`
    /// in it is its own.
    pub fn enter_unparsed(&mut self, line: &[u8]) {
        fn word(rest: &[u8]) -> Option<&str> {
            str::from_utf8(&rest[..memchr::memchr(b'"', rest)?]).ok()
        }
        const ID: &[u8] = b"\"uuid\":\"";
        let Some(rest) = line.strip_prefix(b"{\"parentUuid\":") else { return };
        let parent = rest.strip_prefix(b"\"").and_then(word).unwrap_or_default();
        if let Some(id) = memmem::rfind(line, ID).and_then(|at| word(&line[at + ID.len()..])) {
            self.enter(id, parent, RowRole::Note);
        }
    }

    /// Reports that the row `id` is a prompt, after any rewind that it shows.
    pub fn prompt(&mut self, id: &str, text: &str, while_busy: bool, out: &mut Sink<'_>) {
        if !while_busy && !id.is_empty() && out.known.subagent != Some(true) {
            self.rewind(out);
        }
        self.prompts = self.prompts.saturating_add(1);
        self.live.push(self.prompts);
        self.rows.insert(id, self.prompts);
        out.prompt(text, while_busy);
    }

    fn rewind(&mut self, out: &mut Sink<'_>) {
        let kept = self.live.partition_point(|&prompt| Some(prompt) <= self.above);
        let dropped = self.live.drain(kept..).count();
        match self.above {
            None => out.push(Event::Rewind { prompts: usize::MAX }),
            Some(_) if dropped > 0 => out.push(Event::Rewind { prompts: dropped }),
            Some(_) => {}
        }
        // It returns to a branch that was left before, whose events are gone.
        if self.above.is_some_and(|above| above != self.latest()) {
            out.push(Event::Lost);
        }
    }

    fn latest(&self) -> Serial {
        self.live.last().copied().unwrap_or(0)
    }
}
