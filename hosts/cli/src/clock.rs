//! The time and the randomness that the core takes as arguments.

use std::hash::{BuildHasher, RandomState};
use std::time::{SystemTime, UNIX_EPOCH};

use jiff::civil::DateTime;
use jiff::{Span, Timestamp, ZonedDateTime};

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

/// A moment in the past as a person gives it: a local date or time, or how long ago.
pub fn parse_moment(text: &str) -> Result<i64, String> {
    let present = ZonedDateTime::now();
    let exact = || text.parse::<Timestamp>().ok();
    let local = || {
        let time = text.parse::<DateTime>().ok()?;
        Some(time.to_zoned_datetime(present.time_zone().clone()).ok()?.timestamp())
    };
    let ago = || Some(present.checked_sub(text.parse::<Span>().ok()?.abs()).ok()?.timestamp());
    let moment = exact().or_else(local).or_else(ago).map(Timestamp::as_millisecond);
    moment.ok_or_else(|| "give a date such as 2026-12-01, or a span such as 36h, 7d or 2w".into())
}
