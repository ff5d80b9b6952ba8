//! Steers over time.

use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{Timestamp, ToSpan};
use serde::Serialize;

use crate::stats::{Rate, grouped};
use crate::stop::LoggedStop;

const DAY_MS: i64 = 86_400_000;

#[derive(Debug, Serialize)]
pub struct Timeline {
    pub period: Period,
    /// The periods that had a stop, oldest first.
    pub points: Vec<Point>,
}

/// In UTC. A week starts on Monday.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Period {
    Day,
    Week,
    Month,
}

#[derive(Debug, Serialize)]
pub struct Point {
    /// The period's first day.
    pub start: String,
    pub steers: Rate,
}

impl Timeline {
    pub(super) fn new(stops: &[&LoggedStop]) -> Self {
        let days = stops.iter().map(|stop| stop.time / DAY_MS);
        let period = match days.clone().max().zip(days.min()).map(|(last, first)| last - first) {
            None | Some(..31) => Period::Day,
            Some(31..183) => Period::Week,
            Some(183..) => Period::Month,
        };
        let steers = stops.iter().map(|stop| (period.start(stop.time), stop.would_steer()));
        let point = |(start, steers): (Date, Vec<bool>)| Point {
            start: start.to_string(),
            steers: Rate::among(steers),
        };
        Self { period, points: grouped(steers).into_iter().map(point).collect() }
    }
}

impl Period {
    fn start(self, time: i64) -> Date {
        let date = Offset::UTC.to_datetime(Timestamp::from_millisecond(time).unwrap_or_default());
        let date = date.date();
        match self {
            Self::Day => date,
            Self::Week => date.saturating_sub(date.weekday().to_monday_zero_offset().days()),
            Self::Month => date.first_of_month(),
        }
    }
}
