//! A map that forgets its oldest entries, so that a reader's memory does not grow with the file.

use std::collections::BTreeMap;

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

/// Ids that have been met.
pub type Seen = Recent<(), 4096>;

impl Seen {
    /// Notes `id`, and tells whether this is its first time. A missing id is always new.
    pub fn is_new(&mut self, id: &str) -> bool {
        let new = self.get(id).is_none();
        if new && !id.is_empty() {
            self.insert(id, ());
        }
        new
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
}
