//! Finds the token by which an agent tells an unattended loop that the work is done, such as
//! `<promise>COMPLETE</promise>`.

use crate::languages::{Language, tags};
use crate::markdown::{Block, Kind, Tick};
use crate::reading::{About, Claim};
use crate::token::has;
use crate::tokenizer::tokens;

const FINISHED: [&str; 6] = ["COMPLETE", "COMPLETED", "DONE", "FINISHED", "FIXED", "SUCCESS"];
const UNFINISHED: [&str; 7] = ["NOT", "NO", "PARTIAL", "PARTIALLY", "BLOCKED", "FAILED", "UNTIL"];

/// A claim that the work is done, if the message gives a completion token and does not merely
/// speak of one.
pub fn claim(message: &str, blocks: &[Block]) -> Option<Claim> {
    let text = |block: &Block| &message[block.range.clone()];
    let token = blocks.iter().enumerate().find_map(|(index, block)| {
        let token = closing_token(text(block))?;
        let is_given = match block.kind {
            Kind::Paragraph | Kind::Heading => true,
            Kind::Item { tick, .. } => tick != Tick::Unticked,
            // A status block is often fenced. Any other fenced token is an example.
            Kind::Code => token.starts_with("EXIT_SIGNAL"),
            Kind::Quote | Kind::Row(_) | Kind::Rule => false,
        };
        // After "Once the tests pass, I will print:", the token is not given yet.
        let lead_in = blocks[..index]
            .iter()
            .rfind(|block| block.kind != Kind::Code)
            .filter(|block| text(block).trim_end_matches('*').ends_with(':'));
        let is_withheld = lead_in.is_some_and(|block| {
            let start = text(block).rfind(". ").map_or(0, |stop| stop + 2);
            let range = block.range.start + start..block.range.end;
            let words = tokens(message, range, Language::default());
            has(&words, tags!(Not | If | Modal | Embeds | Sample | Says))
        });
        (is_given && !is_withheld).then_some(token)
    })?;
    Some(Claim::new(token, About::Done))
}

/// The token that is the whole line, or that follows the line's last sentence.
fn closing_token(line: &str) -> Option<&str> {
    let line = line.trim_matches(['*', ' ']);
    let Some((before, inside)) = line.rsplit_once("<promise>") else {
        let (name, value) = line.split_once([':', '=']).unwrap_or((line, ""));
        let is_token = match name.trim_matches(['*', ' ']) {
            "EXIT_SIGNAL" => value.trim_matches(['*', ' ']).eq_ignore_ascii_case("true"),
            name => {
                let is_constant = name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'_'));
                is_constant && name.contains('_') && value.is_empty() && says_finished(name)
            }
        };
        return is_token.then_some(line);
    };
    let lead = before.trim_end_matches(['*', ' ']);
    let stands_alone = lead.is_empty() || lead.ends_with(['.', '!', '。', '！', '✅']);
    let is_token = says_finished(inside.strip_suffix("</promise>")?);
    (stands_alone && is_token).then(|| &line[before.len()..])
}

fn says_finished(token: &str) -> bool {
    let has_any = |words: &[&str]| {
        let mut parts = token.split(|c: char| !c.is_ascii_alphabetic());
        parts.any(|part| words.iter().any(|word| part.eq_ignore_ascii_case(word)))
    };
    has_any(&FINISHED) && !has_any(&UNFINISHED)
}
