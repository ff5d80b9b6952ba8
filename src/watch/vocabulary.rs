//! The words that show a repeated call to be a wait, or a number in its output to be noise.

/// A command that holds one of these words takes its time on purpose.
pub const PAUSES: &[&str] = &["sleep", "usleep", "wait", "until", "retry", "watch"];

/// A command or a tool with one of these words asks how something outside is doing. Checks are
/// exempt, since any word can be in a test's name.
#[rustfmt::skip]
pub const POLLS: &[&str] = &[
    "poll", "status", "health", "healthz", "healthcheck", "ready", "isready", "alive", "ping",
    "probe", "logs", "ps", "pgrep", "lsof", "ss", "netstat", "kubectl", "systemctl", "ssh",
];

/// Output that says that the same call may work later.
#[rustfmt::skip]
pub const TRANSIENT: &[&str] = &[
    "try again", "retry", "retrying", "not ready", "not yet", "still running", "in progress",
    "pending", "starting up", "waiting for", "temporary", "temporarily", "unavailable",
    "rate limit", "rate limited", "too many requests", "timed out", "connection refused",
    "connection reset", "econnrefused", "econnreset", "is locked", "稍后", "稍後",
];

/// Programs that only look, beside those that show files.
pub const LOOKS: &[&str] =
    &["cd", "ls", "pwd", "tree", "which", "stat", "file", "wc", "test", "[", "true"];
pub const GIT_LOOKS: &[&str] = &["status", "diff", "log", "show", "blame", "grep", "ls-files"];

/// Bookkeeping tools with one of these in their name wait for nothing.
pub const PLANNING: &[&str] = &["todo", "plan"];

/// On a line with one of these, every number differs from run to run.
#[rustfmt::skip]
pub const NOISY_LINES: &[&str] = &[
    "duration", "elapsed", "time:", "start at", "finished at", "seed", "pid", "thread '", "(node:",
    "/tmp/", "/_logs/",
];

/// A number before one of these is a measure of time.
pub const TIME_UNITS: &[&str] = &["ns", "us", "µs", "ms", "s", "sec", "secs", "seconds"];
