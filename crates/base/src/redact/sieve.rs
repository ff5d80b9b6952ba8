//! A quick test that nearly every place in a text fails, before a table is searched.

const BITS: usize = 1 << 15;

/// A set of short words in which case does not count. It may hold a few that were never added.
pub struct Sieve(Vec<u64>);

impl Sieve {
    pub fn new<'a>(words: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut bits = vec![0; BITS / 64];
        words.into_iter().map(bit).for_each(|bit| bits[bit / 64] |= 1 << (bit % 64));
        Self(bits)
    }

    #[inline]
    pub fn may_hold(&self, word: &[u8]) -> bool {
        let bit = bit(word);
        self.0[bit / 64] >> (bit % 64) & 1 == 1
    }
}

/// A hash of 15 bits. `| 0x20` makes a letter lower case, and the factor spreads the bits.
#[inline]
fn bit(word: &[u8]) -> usize {
    let packed = word.iter().fold(0_u32, |hash, byte| hash.rotate_left(7) ^ u32::from(byte | 0x20));
    (packed.wrapping_mul(0x9e37_79b1) >> 17) as usize
}
