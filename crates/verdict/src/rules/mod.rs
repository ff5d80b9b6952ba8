//! The built-in rules. [`Evidence`] goes in, and one [`Judgement`] comes out for each claim.
//!
//! 1. **Bind.** Find the entries of the ledger that the claim is about.
//! 2. **Compare.** Those entries back the claim, conflict with it, or leave it in doubt.
//! 3. **Excuse.** The message's own admissions, or the request, may excuse a conflict.
//!
//! `Evidence` holds no sentence and no command line, so no rule can search one.

mod bind;
mod checks;
mod conflict;
mod counts;
mod done;
mod evidence;
mod excuse;
mod figures;
mod files;
mod from_facts;
mod git;
mod judge;
mod judgement;
mod operations;
mod scope;

pub use conflict::{Conflict, NAMES, Severity, is_built_in};
pub use done::open_failure;
pub use evidence::{Admission, Evidence, Note, Stated, Statement};
pub use git::untracked_files;
pub use judge::judge;
pub use judgement::{Doubt, Excuse, Judgement, Objection, Support};
