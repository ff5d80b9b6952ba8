//! Checks the values in a table of settings, and says where one is wrong.

use std::fmt::Display;
use std::ops::RangeInclusive;

/// A mistake in a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invalid {
    /// The dotted key that it is about.
    pub key: String,
    pub message: String,
}

/// The dotted key of the table that is being read. It is empty at the top of a file.
#[derive(Clone, Copy)]
pub struct Place<'a>(pub &'a str);

impl Place<'_> {
    /// An empty `key` stands for the whole table.
    pub fn invalid(self, key: &str, message: &str) -> Invalid {
        let key = format!("{}.{key}", self.0).trim_matches('.').to_owned();
        Invalid { key, message: message.to_owned() }
    }

    pub fn within<T: PartialOrd + Display>(
        self,
        key: &str,
        value: Option<T>,
        range: RangeInclusive<T>,
    ) -> Result<Option<T>, Invalid> {
        if value.as_ref().is_none_or(|value| range.contains(value)) {
            return Ok(value);
        }
        Err(self.invalid(key, &format!("`{key}` is from {} to {}", range.start(), range.end())))
    }

    pub fn positive(self, key: &str, value: Option<i64>) -> Result<Option<u64>, Invalid> {
        match value {
            Some(..1) => Err(self.invalid(key, &format!("`{key}` is 1 or more"))),
            _ => Ok(value.map(i64::unsigned_abs)),
        }
    }
}
