//! Codex runs a hook only once the person has trusted it.

pub const HOW_TO_TRUST: &str = "Codex skips a new or changed hook until you trust it, and `codex \
    exec` does so without a word. Start `codex` and approve it under \"Hooks need review\", or in \
    /hooks.";
