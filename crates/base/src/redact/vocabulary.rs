//! The prefixes, names and words by which secrets are known.

/// What follows a vendor's prefix.
#[derive(Clone, Copy)]
pub enum KeyBody {
    /// At least this many letters and digits in a row.
    Solid(usize),
    /// Parts joined by `-` or `_`, which do not read as words.
    Dashed,
    /// The same, with `.` or `/` between parts too.
    Dotted,
}

#[rustfmt::skip]
pub const PREFIXES: &[(&str, KeyBody)] = &[
    // AWS, Alibaba Cloud, Tencent Cloud
    ("AKIA", Solid(16)), ("ASIA", Solid(16)), ("LTAI", Solid(12)), ("AKID", Solid(28)),
    // GitHub, GitLab
    ("ghp_", Solid(16)), ("gho_", Solid(16)), ("ghu_", Solid(16)), ("ghs_", Solid(16)),
    ("ghr_", Solid(16)), ("github_pat_", Dashed),
    ("glpat-", Dotted), ("glrt-", Dotted), ("gldt-", Dashed), ("glptt-", Dashed),
    // OpenAI, Anthropic, DeepSeek and their like; Groq, xAI, Perplexity, Replicate, Hugging Face
    ("sk-", Dashed), ("gsk_", Solid(20)), ("xai-", Solid(20)), ("pplx-", Solid(20)),
    ("r8_", Solid(30)), ("hf_", Solid(30)),
    // Slack
    ("xoxb-", Dashed), ("xoxp-", Dashed), ("xoxa-", Dashed), ("xoxr-", Dashed), ("xoxs-", Dashed),
    ("xoxe-", Dashed), ("xapp-", Dashed), ("hooks.slack.com/services/", Dotted),
    // Stripe
    ("sk_live_", Solid(10)), ("sk_test_", Solid(16)), ("rk_live_", Solid(10)),
    ("rk_test_", Solid(16)), ("whsec_", Solid(16)),
    // Google
    ("AIza", Dashed), ("GOCSPX-", Dashed), ("ya29.", Dotted),
    // npm, PyPI, RubyGems, Docker Hub
    ("npm_", Solid(30)), ("pypi-Ag", Dashed), ("rubygems_", Solid(40)), ("dckr_pat_", Dashed),
    // SendGrid, Vault, DigitalOcean, Shopify, Databricks, Linear, Supabase, age
    ("SG.", Dotted), ("hvs.", Dashed), ("dop_v1_", Solid(32)), ("shpat_", Solid(32)),
    ("dapi", Solid(32)), ("lin_api_", Solid(32)), ("sbp_", Solid(32)), ("AGE-SECRET-KEY-", Dashed),
    // Neon, PlanetScale, Aiven, Supabase, Grafana, Doppler, Sentry, Tailscale, Postman, Pulumi
    ("npg_", Solid(12)), ("napi_", Solid(32)), ("pscale_pw_", Dashed), ("pscale_tkn_", Dashed),
    ("AVNS_", Dashed), ("sb_secret_", Dashed), ("glsa_", Dashed), ("dp.st.", Dotted),
    ("dp.pt.", Dotted), ("sntrys_", Dashed), ("sntryu_", Solid(32)), ("tskey-", Dashed),
    ("PMAK-", Dashed), ("pul-", Solid(40)),
    // Notion, Figma, Square, Atlassian, Netlify, Render, Heroku, New Relic, Brevo
    ("ntn_", Solid(24)), ("figd_", Dashed), ("sq0atp-", Dashed), ("sq0csp-", Dashed),
    ("ATATT", Dashed), ("nfp_", Solid(24)), ("rnd_", Solid(24)), ("HRKU-", Dashed),
    ("NRAK-", Solid(24)), ("xkeysib-", Dashed),
    // Tavily, NVIDIA, Pinecone, LangSmith
    ("tvly-", Dashed), ("nvapi-", Dashed), ("pcsk_", Dashed), ("lsv2_", Dashed),
    // A JSON Web Token: base64 of `{"`
    ("eyJ", Dotted),
];

/// Random-looking, but public.
pub const DIGESTS: &[&str] = &["sha1-", "sha256-", "sha384-", "sha512-"];

/// What a name says of its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SecretKind {
    /// A person chose it, so it may be a word or a number.
    Password,
    /// A machine made it.
    Token,
    /// The name is as often used for something else, as `key` is, so the value has to look like
    /// a secret too.
    Maybe,
    /// The same, for a password.
    MaybePassword,
    Authorization,
    Cookie,
}

use KeyBody::{Dashed, Dotted, Solid};
use SecretKind::{Authorization, Cookie, Maybe, Password, Token};

/// The endings of the words that make a name a secret's: `PGPASSWORD`, `auth_token`.
#[rustfmt::skip]
pub const NAMES: &[(&str, SecretKind)] = &[
    ("password", Password), ("passwd", Password), ("passphrase", Password), ("pwd", Password),
    ("passcode", Password), ("storepass", Password), ("keypass", Password),
    ("requirepass", Password), ("sshpass", Password), ("secret", Token), ("token", Token),
    ("authorization", Authorization), ("cookie", Cookie),
    ("credential", Maybe), ("credentials", Maybe),
];

/// The keys that are secret, by the word in front of "key".
#[rustfmt::skip]
pub const KEYS: &[&str] = &[
    "api", "access", "secret", "private", "account", "signing", "encryption", "master", "license",
    "auth", "app", "client", "subscription", "admin", "shared", "service", "deploy", "hmac",
];

/// Words after such a word that only say which secret it is: `PASSWORD_PROD`.
#[rustfmt::skip]
pub const QUALIFIERS: &[&str] = &[
    "prod", "production", "staging", "stage", "dev", "development", "test", "qa", "local", "live",
    "old", "new", "primary", "secondary", "backup", "admin", "value", "base", "v", "b", "raw",
];

/// Words that make it a fact about a secret, and not the secret: `TOKEN_URL`, "the key's hash".
#[rustfmt::skip]
pub const ABOUT: &[&str] = &[
    "file", "path", "dir", "url", "uri", "endpoint", "name", "id", "count", "length", "len", "size",
    "type", "ttl", "expiry", "expires", "timeout", "limit", "min", "max", "hash", "field", "policy",
    "header", "prefix", "pattern", "regex", "enabled", "required", "stdin", "env", "var", "ref",
    "commit", "sha", "checksum", "digest", "fingerprint", "version", "branch", "algorithm", "arn",
    "label", "prompt", "format", "mode", "days", "seconds", "error", "usage", "budget", "method",
];

/// How the field that holds a value ends, where another holds its name.
pub const VALUE_NAMES: &[&str] = &["value", "default", "string", "body"];

/// Names that say secret only in a URL's query.
#[rustfmt::skip]
pub const PARAMETERS: &[&str] = &[
    "key", "sig", "signature", "x-amz-signature", "x-goog-signature", "code", "pass", "sessionid",
    "appid", "dkey", "hapikey", "auth",
];

/// What may stand in front of the credential in an `Authorization` header.
pub const SCHEMES: &[&str] = &["bearer", "basic", "token", "bot", "apikey", "negotiate", "ntlm"];

/// Words that follow a secret's name in prose, code and runner output.
#[rustfmt::skip]
pub const ORDINARY: &[&str] = &[
    "true", "false", "null", "none", "nil", "undefined", "yes", "no", "on", "off", "ok", "str",
    "string", "text", "bool", "bytes", "read", "write", "include", "omit", "same-origin",
    "passed", "failed", "pass", "fail", "skipped", "error", "expired", "invalid", "valid",
    "missing", "required", "optional", "empty", "unset", "set", "wrong", "incorrect", "correct",
    "weak", "hidden", "hashed", "encrypted", "stored", "changed", "rejected", "denied", "unknown",
    "not", "too", "now", "still", "being", "a", "an", "the", "in", "is", "to", "or", "and", "for",
    "flag", "option", "argument", "token", "header", "bcrypt", "argon2", "sha256", "base64",
];
