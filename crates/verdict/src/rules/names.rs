//! Loose ways to find a name in a text.

/// Whether `name` occurs in `text`, ignoring case and punctuation.
pub fn mentions(text: &str, name: &str) -> bool {
    let plain = |text: &str| {
        text.chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
            .collect::<String>()
    };
    let name = plain(name);
    name.len() >= 2 && plain(text).contains(&name)
}

/// A rough cut of a message into sentences.
pub fn sentences(message: &str) -> impl Iterator<Item = &str> {
    message.split(['\n', '。']).flat_map(|line| line.split(". "))
}
