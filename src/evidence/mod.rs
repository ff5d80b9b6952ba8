//! Gathers the facts of a stop: what its message claims, and the ledger of as much history as bears
//! on that.

mod absent;
mod activity;
mod changes;
mod entries;
mod figures;
mod gather;
mod git;
mod project;
mod repository;
mod scene;
mod scripts;
mod subagent_logs;
mod timeline;
mod told;

use turnproof_base::CheckKind;
use turnproof_claims::{CommandCheck, PolicyWords, Reading};
use turnproof_commands::shell::{Role, Script};
use turnproof_transcript::Dialect;

pub use gather::{LOOK_BACK, WholeSession, gather, whole_session};
pub use repository::{repository, repository_name};
pub use scene::Scene;

/// Reads a message, and the commands that it quotes.
pub fn read_message(message: &str, words: PolicyWords<'_>) -> Reading {
    turnproof_claims::read(message, words, checks_in)
}

fn checks_in(line: &str) -> Vec<CommandCheck> {
    let steps = Script::parse(line, Dialect::Posix, &[]).steps.into_iter();
    let checks = steps.filter_map(|step| match step.role {
        Role::Check(check) => Some((check.kind, check.tool)),
        Role::Ci => Some((CheckKind::Check, Some("ci"))),
        _ => None,
    });
    checks.collect()
}
