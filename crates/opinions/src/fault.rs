//! The ways in which a call to a model fails, and what to do about each.

use turnproof_base::redact::Redactor;
use turnproof_base::text;
use turnproof_log::{Body, Failure, FailureSource, Origin};

/// Declares each fault beside its name and its fix, so that none can lack either.
macro_rules! faults {
    ($($fault:ident $name:literal $fix:literal)*) => {
        /// A kind of failure.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Fault {
            $($fault),*
        }

        const FAULTS: &[(&str, &str)] = &[$(($name, $fix)),*];
    };
}

faults! {
    BadUrl "bad-url"
        "Set the base URL (TYPESAFE_BASE_URL for Jev) to one that starts with https:// or http://."
    Declined "declined"
        "This host sends no requests. Use the hook or the plugin."
    Connection "connection-failed"
        "Check the network, any proxy and the base URL."
    Timeout "timeout"
        "Check the network and the service's status."
    Firewall "firewall"
        "A firewall or proxy answered with a web page. Shell commands in a request can set one off; if it persists, tell the service or use a gateway."
    Redirected "redirected"
        "Redirects are not followed. Set the base URL to the final address."
    TooLong "too-long"
        "Use a model with a longer context."
    BadUsage "bad-usage"
        "Set TYPESAFE_DEFAULT_MODEL to a model that this service has, or unset it."
    BadRequest "bad-request"
        "Check the model's name: gateways have names of their own."
    BadKey "bad-key"
        "Set a valid key (`turnproof key set` or TYPESAFE_API_KEY for Jev, the variable in `key_variable` for a judge)."
    NoCredits "no-credits"
        "Add credits to the account."
    Forbidden "forbidden"
        "Check that a key is set and may use this model."
    NotFound "not-found"
        "Check the base URL. For Jev, leave /v1/systemone out of it."
    RequestTimeout "request-timeout"
        "The request reached the service too slowly. Check the network."
    Conflict "conflict"
        "If it persists, quote the request id to the service."
    TooLarge "too-large"
        "Raise the limit on request size in the proxy or gateway."
    BadEncoding "bad-encoding"
        "Check for a proxy that re-encodes requests."
    BadSchema "bad-schema"
        "The service expects another request format. Check the base URL and update turnproof."
    RateLimited "rate-limited"
        "Wait, or raise the account's rate limit."
    Unavailable "unavailable"
        "Wait for the service to come back."
    Overloaded "overloaded"
        "Wait for the service's load to drop."
    ServerError "server-error"
        "If it persists, quote the request id to the service."
    UnexpectedStatus "unexpected-status"
        "Check the base URL and any proxy."
    Malformed "malformed-reply"
        "Check that the base URL is that of a compatible service."
    MissingAnswers "missing-answers"
        "Check that the service answers in Jev's format, with `answers` at the top level."
    PartialAnswers "partial-answers"
        "Check whether the service limits the number of questions."
    ExtraAnswer "extra-answer"
        "Check for a proxy that replays another request's reply."
    WrongType "wrong-answer-type"
        "Use a route that keeps Jev's answer types, such as `noul`."
    OutOfRange "out-of-range"
        "Check that the service returns probabilities, not raw scores."
    NoEndpoint "no-endpoint"
        "Give `base_url` and `model` under [llm] in your own policy.toml."
    NoVerdict "no-verdict"
        "Use a model that can answer in JSON, or have the judge's command print the verdict last."
    BadVerdict "bad-verdict"
        "Use a model that keeps to a schema, or a shorter rubric."
    CommandFailed "command-failed"
        "Run the judge's command yourself, in the project."
    CommandTimeout "command-timeout"
        "Raise the judge's `timeout_seconds`."
}

impl Fault {
    /// What the log calls it. Names do not change between releases.
    pub fn name(self) -> &'static str {
        FAULTS[self as usize].0
    }

    /// Whether the same request may fare better in a moment.
    pub fn is_transient(self) -> bool {
        use Fault::*;
        matches!(
            self,
            Connection
                | Timeout
                | RequestTimeout
                | RateLimited
                | Unavailable
                | Overloaded
                | ServerError
        )
    }

    /// `detail` may quote a server.
    pub fn because(self, detail: impl AsRef<str>) -> Error {
        Error { fault: self, detail: safe_line(detail.as_ref(), 400) }
    }
}

/// A server's or a model's words, fit for the log and a terminal. They are redacted before they
/// are cut, since half a secret would not be recognised.
pub fn safe_line(words: &str, chars: usize) -> String {
    text::one_line(&Redactor::default().redact(&text::printable(words)), chars)
}

/// What a person can do about the error that the log calls `name`.
pub fn fix(name: &str) -> Option<&'static str> {
    FAULTS.iter().find(|(known, _)| *known == name).map(|(_, fix)| *fix)
}

/// A failed call.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{detail}")]
pub struct Error {
    pub fault: Fault,
    /// One redacted line.
    pub detail: String,
}

impl Error {
    /// The body of the row that logs it, for the assessment whose id is `stop`.
    pub fn row(&self, origin: &Origin, stop: Option<&str>, source: FailureSource) -> Body {
        Body::Error(Failure {
            origin: origin.clone(),
            stop: stop.map(str::to_owned),
            source,
            error: self.fault.name().to_owned(),
            message: self.detail.clone(),
        })
    }
}

#[test]
fn each_name_has_its_own_fix_and_is_in_the_manual() {
    let manual = [
        include_str!("../../../docs/reference/jev.md"),
        include_str!("../../../docs/reference/second-opinions.md"),
    ];
    for (name, advice) in FAULTS {
        assert_eq!(fix(name), Some(*advice));
        assert!(manual.concat().contains(&format!("`{name}`")), "the docs lack {name}");
    }
    assert_eq!(fix("no-such-error"), None);
}
