//! The final message, of which both the host and the transcript may have a copy.

use turnproof_base::text;
use turnproof_transcript::{Record, What};

use crate::stop::Stop;

/// How much of a message's end has to agree between two copies.
const COMPARED_BYTES: usize = 200;

/// The host's copy is the fresher one, but some harnesses put the turn's earlier messages in
/// front of it.
pub(super) fn final_message<'a>(record: &'a Record, stop: &'a Stop) -> Option<&'a str> {
    let recorded = record.final_message().map(|(_, text)| text.trim());
    let Some(given) = given(stop) else { return recorded };
    if recorded.is_some_and(|recorded| given.ends_with(recorded)) {
        return recorded;
    }
    let said = record.this_task().filter_map(|item| match &item.what {
        What::Say { text, .. } => Some(text.trim()),
        _ => None,
    });
    Some(said.fold(given, |rest, earlier| {
        rest.strip_prefix(earlier).and_then(|rest| rest.strip_prefix('\n')).map_or(rest, str::trim)
    }))
}

/// Whether the host has a final message that the transcript lacks. A harness can start its hook
/// before the turn's last rows are on disk.
pub fn is_behind(record: &Record, stop: &Stop) -> bool {
    let Some(given) = given(stop) else { return false };
    let Some((_, recorded)) = record.final_message() else { return true };
    // A harness may join blocks in another way, or take its own markup off one of the copies.
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let (given, recorded) = (letters(given), letters(recorded));
    !given.ends_with(text::tail(&recorded, COMPARED_BYTES))
        && !recorded.contains(text::tail(&given, COMPARED_BYTES))
}

fn given(stop: &Stop) -> Option<&str> {
    stop.message.as_deref().map(str::trim).filter(|text| !text.is_empty())
}
