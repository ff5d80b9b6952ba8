//! Keeps a model's name out of an export if it could identify a person or a company.

use std::net::Ipv4Addr;

use turnproof_base::id;

/// The publishers that may stand before a model's name, as in `openai/gpt-5`. Any other word there
/// may be a folder or the person's own account.
#[rustfmt::skip]
const PUBLISHERS: &[&str] = &[
    "amazon", "anthropic", "cohere", "deepseek", "deepseek-ai", "github-copilot", "google",
    "ibm-granite", "meta", "meta-llama", "microsoft", "minimax", "mistralai", "moonshotai", "nvidia",
    "openai", "qwen", "x-ai", "z-ai", "zai-org",
];

/// A model's name as it is, or a hash of it. A local model is named after its file or its server
/// (`acme.gguf`, `gpu-box:8080`), and a fine-tuned one after its owner's account (`ft:m:acme:x1`).
pub fn public_name(name: &str) -> String {
    if is_plain_name(name) { name.to_owned() } else { id::digest(&[name]) }
}

/// Whether it has the form `[PUBLISHER/]MODEL[:TAG][@DATE]`, and is no file's or host's name.
fn is_plain_name(name: &str) -> bool {
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let is_word =
        |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.[]<>".contains(c));
    let (publisher, rest) = name.split_once('/').map_or((None, name), |(a, b)| (Some(a), b));
    let (rest, date) = rest.split_once('@').unwrap_or((rest, ""));
    let (model, tag) = rest.split_once(':').unwrap_or((rest, ""));

    let is_published = publisher.is_none_or(|word| PUBLISHERS.contains(&&*word.to_lowercase()));
    // `.gguf` and `.com` are endings. `gpt-5.5` and `amazon.nova-pro` have none.
    let has_ending = |text: &str| {
        let last = text.rsplit_once('.').map(|(_, last)| last);
        last.is_some_and(|last| last.starts_with(char::is_alphabetic) && !last.contains('-'))
    };
    // Bedrock's `:0` is a version.
    let has_port = tag.len() > 1 && is_number(tag);
    let is_address = has_port || model.parse::<Ipv4Addr>().is_ok();
    is_published
        && is_number(date)
        && !is_address
        && [model, tag].into_iter().all(|part| is_word(part) && !has_ending(part))
}

#[test]
fn a_models_name_is_kept_unless_it_may_say_whose_it_is() {
    for name in [
        "gpt-5.5",
        "claude-opus-4-6[1m]",
        "claude-opus-4@20250514",
        "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
        "qwen3-coder:30b",
        "glm-4.5v",
        "meta/llama-4",
        "Qwen/Qwen3-32B",
        "<synthetic>",
    ] {
        assert_eq!(public_name(name), name);
    }
    for name in [
        "models/acme-secret.gguf",
        "acme-secret.Q4_K_M.gguf",
        "google/acme.safetensors",
        "local:acme.gguf",
        "~/m",
        "/opt/m",
        r"models\acme",
        "acme-corp/prod-model",
        "openai/acme/prod",
        "ft:m:acme:x1",
        "arn:aws:bedrock:us-east-1:123456789012:inference-profile/x",
        "bob@acme.com",
        "bob@laptop",
        "llm.acme.internal",
        "gpu-box:8080",
        "10.0.0.5",
        "[fd00::1]",
        "https://llm.acme.com/v1",
        "Bob's model",
    ] {
        let id = public_name(name);
        assert_eq!(id, id::digest(&[name]), "{name}");
        assert_eq!(public_name(&id), id, "an export of an export keeps the id");
    }
}
