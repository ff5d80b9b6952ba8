//! The words of every language: what they mean, how they are looked up, and which language a text
//! is in. The words themselves are in the crate's `languages/` folder, one pack a language.

mod packs;
pub mod tag;
mod vocabulary;

pub use packs::{Claims, Language, Phrase, is_hangul, is_kana};
pub(crate) use tag::{Tags, tags};
pub use vocabulary::{Table, fold_letter, guess, is_han, lookup, simplified};
