//! Keeps one of each stop, however many copies of it are read and in whatever order.
//!
//! A stop is judged live on one machine and imported on another, is handed over in an export, and
//! is copied into a resumed session. Each copy may have an id of its own, and labels of its own.

use std::collections::HashMap;
use std::mem;
use std::num::NonZeroU64;

use turnproof_base::id;

use crate::stop::{Fingerprint, Later, LoggedStop};

/// The 24 hexadecimal digits of an id, as bytes.
pub type Id = [u8; 12];

/// An index into [`Stops::slots`].
pub(super) type Slot = u32;

/// A union-find: each copy gets a slot, and the slots of one stop's copies are merged into the first.
#[derive(Default)]
pub(super) struct Stops {
    slots: Vec<Entry>,
    by_id: HashMap<Id, Slot>,
    by_key: HashMap<NonZeroU64, Slot>,
    /// The first stop with each likeness, and the low bits of its task. These are kept here because
    /// a merge may put another task's copy in that slot.
    by_likeness: HashMap<u64, (Slot, u32)>,
    /// How many stops of a task have had a likeness, once that likeness has been read twice.
    repeats: HashMap<(u64, u32), u64>,
}

struct Entry {
    /// Its id is empty while only rows that refer to it have been read, and once it has moved.
    stop: LoggedStop,
    source: Source,
    /// The slot itself, or the one that it was merged into.
    kept_in: Slot,
}

/// Where a copy comes from. Of two copies, that from the earlier source is kept.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    LiveInLog,
    ImportedInLog,
    LiveInExport,
    ImportedInExport,
    NotYetRead,
}

impl Stops {
    pub fn iter(&self) -> impl Iterator<Item = &LoggedStop> + Clone {
        self.slots.iter().map(|entry| &entry.stop).filter(|stop| !stop.id.is_empty())
    }

    /// The stop with this id, or the copy that was kept in its place.
    pub fn get(&self, id: &str) -> Option<&LoggedStop> {
        let stop = &self.entry(self.kept(*self.by_id.get(&compact(id))?)).stop;
        (!stop.id.is_empty()).then_some(stop)
    }

    /// Adds a stop. Gives its slot, and how many copies of it were dropped.
    pub fn add(&mut self, stop: LoggedStop) -> (Slot, usize) {
        let (id, task) = (compact(&stop.id), stop.task as u32);
        let Fingerprint { key, likeness } = stop.fingerprint;
        let new = self.push(stop);
        let same_id = *self.by_id.entry(id).or_insert(new);
        let same_key = key.map(|key| *self.by_key.entry(key).or_insert(new));
        let is_known = same_key.is_some_and(|twin| {
            twin != new && self.entry(self.kept(twin)).stop.fingerprint.likeness == likeness
        });
        let likeness = likeness.filter(|_| !is_known);
        let alike = likeness.and_then(|likeness| self.alike(likeness.get(), task, new));

        let mut dropped = usize::from(self.merge(same_id, new));
        for twin in [same_key, alike].into_iter().flatten() {
            // Two live stops are never copies, however alike: the hook really did run twice.
            if [twin, new].iter().any(|&copy| self.entry(self.kept(copy)).stop.imported) {
                dropped += usize::from(self.merge(twin, new));
            }
        }
        let kept = self.kept(new);
        // Overlapping exports repeat many rows. No index points to a repeat's slot, so it is freed.
        if is_known && same_id != new {
            self.slots.pop();
        }
        (kept, dropped)
    }

    /// The stop of another task that the `new` one is a copy of. An agent may say the same twice
    /// in one task, and then the second stop goes with the second in the other task.
    fn alike(&mut self, likeness: u64, task: u32, new: Slot) -> Option<Slot> {
        let mut nth = 0;
        if let Some(&(_, first_task)) = self.by_likeness.get(&likeness) {
            let count = self.repeats.entry((likeness, task)).or_insert((first_task == task).into());
            nth = mem::replace(count, *count + 1);
        }
        let (slot, its_task) =
            *self.by_likeness.entry(likeness.wrapping_add(nth)).or_insert((new, task));
        (its_task != task).then_some(slot)
    }

    /// The slot of the stop with this id, which may not have been read yet.
    pub fn slot_of(&mut self, id: &str) -> Slot {
        let id = compact(id);
        self.by_id.get(&id).copied().unwrap_or_else(|| {
            let slot = self.reserve();
            self.by_id.insert(id, slot);
            slot
        })
    }

    /// A slot for rows whose stop has not been read yet.
    pub fn reserve(&mut self) -> Slot {
        self.push(LoggedStop::default())
    }

    pub fn is_reserved(&self, slot: Slot) -> bool {
        self.entry(self.kept(slot)).source == Source::NotYetRead
    }

    pub fn absorb(&mut self, slot: Slot, later: Later) {
        let kept = self.kept(slot);
        self.slots[kept as usize].stop.later.absorb(later);
    }

    /// Makes one stop of two slots, and says whether each held a copy.
    pub fn merge(&mut self, one: Slot, other: Slot) -> bool {
        let (one, other) = (self.kept(one), self.kept(other));
        if one == other {
            return false;
        }
        let (first, second) = (one.min(other), one.max(other));
        let moved =
            Entry { stop: LoggedStop::default(), source: Source::NotYetRead, kept_in: first };
        let mut dropped = mem::replace(&mut self.slots[second as usize], moved);
        let kept = &mut self.slots[first as usize];
        let mut later = mem::take(&mut kept.stop.later);
        later.absorb(mem::take(&mut dropped.stop.later));
        if dropped.is_better_than(kept) {
            mem::swap(&mut kept.stop, &mut dropped.stop);
            mem::swap(&mut kept.source, &mut dropped.source);
        }
        kept.stop.later = later;
        // A past transcript gives the text, but only the hook knows what was decided at the time.
        if dropped.source == Source::LiveInExport && kept.stop.imported {
            kept.stop.take_verdict(dropped.stop);
        }
        dropped.source != Source::NotYetRead
    }

    fn push(&mut self, stop: LoggedStop) -> Slot {
        let source = match (&stop.machine, stop.imported) {
            _ if stop.id.is_empty() => Source::NotYetRead,
            (None, false) => Source::LiveInLog,
            (None, true) => Source::ImportedInLog,
            (Some(_), false) => Source::LiveInExport,
            (Some(_), true) => Source::ImportedInExport,
        };
        let slot = self.slots.len() as Slot;
        self.slots.push(Entry { stop, source, kept_in: slot });
        slot
    }

    fn kept(&self, mut slot: Slot) -> Slot {
        while self.entry(slot).kept_in != slot {
            slot = self.entry(slot).kept_in;
        }
        slot
    }

    fn entry(&self, slot: Slot) -> &Entry {
        &self.slots[slot as usize]
    }
}

impl Entry {
    /// Two machines' imports of a stop go by their ids, so that the order of the files does not
    /// matter. A resumed session's copy never replaces its original, whose id may have been exported.
    fn is_better_than(&self, read_before: &Self) -> bool {
        if self.stop.fingerprint.key == read_before.stop.fingerprint.key {
            (self.source, &self.stop.id) < (read_before.source, &read_before.stop.id)
        } else {
            self.source < read_before.source
        }
    }
}

/// An id that another program wrote may be any string, and is hashed.
pub(super) fn compact(id: &str) -> Id {
    let hex = |text: &str| u128::from_str_radix(text, 16).ok().filter(|_| text.len() == 24);
    let number = hex(id).or_else(|| hex(&id::digest(&[id]))).unwrap_or_default();
    let [_, _, _, _, bytes @ ..] = number.to_be_bytes();
    bytes
}

/// The first 64 bits of an id, which are evenly spread.
pub(super) fn short(id: &str) -> u64 {
    let [first @ .., _, _, _, _] = compact(id);
    u64::from_be_bytes(first)
}
