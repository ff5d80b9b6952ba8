//! The time and the randomness that the core takes as arguments.

use std::hash::{BuildHasher, RandomState};
use std::time::{SystemTime, UNIX_EPOCH};

/// Milliseconds since the Unix epoch.
pub fn now() -> i64 {
    millis(SystemTime::now())
}

pub fn millis(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64)
}

/// 128 random bits in hex, to make row ids from.
pub fn seed() -> String {
    let half = || getrandom::u64().unwrap_or_else(|_| RandomState::new().hash_one(now()));
    format!("{:016x}{:016x}", half(), half())
}
