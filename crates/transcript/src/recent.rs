//! A map that forgets its oldest entries, so that a reader's memory does not grow with the file.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// Holds at least the last `N` entries that were inserted, and at most twice as many.
pub struct Recent<V, const N: usize> {
    young: BTreeMap<String, V>,
    old: BTreeMap<String, V>,
}

impl<V, const N: usize> Default for Recent<V, N> {
    fn default() -> Self {
        Self { young: BTreeMap::new(), old: BTreeMap::new() }
    }
}

impl<V, const N: usize> Recent<V, N> {
    pub fn insert(&mut self, key: &str, value: V) {
        if self.young.len() >= N {
            self.old = std::mem::take(&mut self.young);
        }
        self.old.remove(key);
        self.young.insert(key.to_owned(), value);
    }

    pub fn get(&self, key: &str) -> Option<&V> {
        self.young.get(key).or_else(|| self.old.get(key))
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut V> {
        self.young.get_mut(key).or_else(|| self.old.get_mut(key))
    }

    pub fn remove(&mut self, key: &str) -> Option<V> {
        self.young.remove(key).or_else(|| self.old.remove(key))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.young.values_mut().chain(self.old.values_mut())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &V)> {
        self.young.iter().chain(&self.old)
    }
}

/// Ids that have been met, each with a small value: at least the last [`KEPT`], and at most twice
/// as many.
///
/// Every row is looked up here, so only a hash is kept of each id. Two of the ids that are held
/// share one in fewer than one lookup in 10^15.
#[derive(Default)]
pub struct SeenIds<V = ()> {
    young: HashMap<u64, V, Hashing>,
    old: HashMap<u64, V, Hashing>,
    has_forgotten: bool,
}

type Hashing = BuildHasherDefault<DefaultHasher>;

const KEPT: usize = 4096;

impl<V: Copy> SeenIds<V> {
    pub fn insert(&mut self, id: &str, value: V) {
        if self.young.len() >= KEPT {
            self.has_forgotten |= !self.old.is_empty();
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
        }
        self.young.insert(Hashing::new().hash_one(id), value);
    }

    pub fn get(&self, id: &str) -> Option<V> {
        let hash = Hashing::new().hash_one(id);
        self.young.get(&hash).or_else(|| self.old.get(&hash)).copied()
    }

    pub fn has(&self, id: &str) -> bool {
        self.get(id).is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.young.is_empty()
    }

    pub fn has_forgotten(&self) -> bool {
        self.has_forgotten
    }
}

impl SeenIds {
    /// Notes `id`, and tells whether this is its first time. A missing id is always new.
    pub fn is_new(&mut self, id: &str) -> bool {
        let is_new = !self.has(id);
        if is_new && !id.is_empty() {
            self.insert(id, ());
        }
        is_new || id.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_entries_stay_and_the_size_is_bounded() {
        let mut recent = Recent::<u32, 4>::default();
        for n in 0..101 {
            recent.insert(&n.to_string(), n);
        }
        assert!((97..101).all(|n| recent.get(&n.to_string()) == Some(&n)));
        assert!(recent.iter().count() <= 8);
    }

    #[test]
    fn an_id_is_new_once_until_it_is_forgotten() {
        let mut seen = <SeenIds>::default();
        let count = 3 * KEPT;
        assert!((0..count).all(|n| seen.is_new(&n.to_string())));
        assert!((count - KEPT..count).all(|n| !seen.is_new(&n.to_string())));
        assert!(!seen.has("0") && seen.is_new("") && seen.is_new(""));
    }
}
