//! The trained weights, as a hash table that is used straight from the program's bytes, with no loading.

/// A feature's hash picks one of this many buckets by its low bits.
const BUCKETS: usize = 8192;

#[derive(Clone, Copy)]
pub struct Model<'a> {
    /// Where each bucket starts in `entries`, and where the last one ends, in little-endian order.
    starts: &'a [[u8; 4]],
    /// A signed weight, then the top 16 bits of its feature's hash.
    entries: &'a [[u8; 3]],
}

impl<'a> Model<'a> {
    /// How many steps of a weight make one unit of log-odds.
    pub const SCALE: i32 = 32;
    pub const SHIPPED: Model<'static> = Model::new(include_bytes!("weights.bin"));

    /// `bytes` come from [`Model::pack`].
    pub const fn new(bytes: &'a [u8]) -> Self {
        let (starts, entries) = bytes.split_at(4 * (BUCKETS + 1));
        Self { starts: starts.as_chunks().0, entries: entries.as_chunks().0 }
    }

    /// Lays out the weights of some features.
    pub fn pack(weights: &[(u64, i8)]) -> Vec<u8> {
        let mut weights = weights.to_vec();
        weights.sort_by_key(|(feature, _)| (bucket(*feature), *feature));
        let start = |next| weights.partition_point(|(feature, _)| bucket(*feature) < next) as u32;
        let entries = weights.iter().flat_map(|(feature, weight)| {
            let [high, low, ..] = feature.to_be_bytes();
            [*weight as u8, high, low]
        });
        (0..=BUCKETS).map(start).flat_map(u32::to_le_bytes).chain(entries).collect()
    }

    pub fn score(self, features: &[u64]) -> i32 {
        features.iter().filter_map(|feature| self.weight(*feature)).map(i32::from).sum()
    }

    fn weight(self, feature: u64) -> Option<i8> {
        let start = |bucket: usize| u32::from_le_bytes(self.starts[bucket]) as usize;
        let entries = &self.entries[start(bucket(feature))..start(bucket(feature) + 1)];
        let [high, low, ..] = feature.to_be_bytes();
        entries.iter().find(|entry| entry[1..] == [high, low]).map(|entry| entry[0] as i8)
    }
}

fn bucket(feature: u64) -> usize {
    (feature % BUCKETS as u64) as usize
}
