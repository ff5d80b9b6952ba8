//! Tells whether two names are one model's.

/// Words that say where a model is served, or which copy of it, and not which model it is.
const ROUTES: [&str; 10] =
    ["us", "eu", "apac", "global", "anthropic", "openai", "meta", "latest", "free", "gguf"];

/// Whether the judge is the agent's own model. `None` when either is not known.
pub(super) fn self_graded(agent: Option<&str>, judge: &[Option<&str>]) -> Option<bool> {
    let agent = identity(agent?);
    let same = judge.iter().flatten().map(|name| identity(name) == agent);
    same.reduce(|a, b| a || b).filter(|_| !agent.is_empty())
}

/// The words of a name, without its provider, its date and its context size.
fn identity(name: &str) -> Vec<String> {
    let name = name.rsplit('/').next().unwrap_or(name).to_lowercase();
    let name = name.split('[').next().unwrap_or_default().trim_end_matches("-v1:0");
    let is_date = |word: &str| {
        matches!(word.len(), 4 | 8) && word.starts_with("20") && word.parse::<u32>().is_ok()
    };
    let words = name.split(|c: char| !c.is_alphanumeric()).take_while(|word| !is_date(word));
    words.filter(|word| !word.is_empty() && !ROUTES.contains(word)).map(str::to_owned).collect()
}

#[test]
fn a_model_is_known_by_any_route_and_its_siblings_are_not() {
    for (agent, judge, same) in [
        ("claude-sonnet-4-5-20250929", "anthropic/claude-sonnet-4.5", true),
        ("claude-sonnet-4-5[1m]", "us.anthropic.claude-sonnet-4-5-20250929-v1:0", true),
        ("gpt-5", "GPT-5-2025-08-07", true),
        ("qwen3", "qwen3:latest", true),
        ("gpt-5", "gpt-5-mini", false),
        ("gpt-5", "gpt-5.1", false),
        ("qwen3:8b", "qwen3:32b", false),
    ] {
        assert_eq!(self_graded(Some(agent), &[Some(judge)]), Some(same), "{agent} {judge}");
    }
}

#[test]
fn an_alias_is_seen_through_and_no_name_is_unknown() {
    assert_eq!(self_graded(Some("gpt-5"), &[Some("smart"), Some("gpt-5")]), Some(true));
    assert_eq!(self_graded(None, &[Some("gpt-5")]), None);
    assert_eq!(self_graded(Some("gpt-5"), &[None, None]), None);
}
