//! Which checks may have run in a gap. A lost row may hide any, and a look at CI hides none.

use turnproof_base::CheckKind;

use super::{Ledger, NamedCheck};
use crate::entries::{Cause, EntryId, Gap, Place};

/// A [`Gap`] as the rules see it, without its text.
#[derive(Clone, Copy, Debug)]
pub struct Unseen<'a>(&'a Gap);

impl<'a> Ledger<'a> {
    pub fn gaps_after(&self, at: EntryId) -> impl Iterator<Item = Unseen<'a>> + use<'a> {
        self.entries.gaps.iter().filter(move |gap| gap.place.at > at).map(Unseen)
    }
}

impl Unseen<'_> {
    pub fn place(self) -> Place {
        self.0.place
    }

    pub fn cause(self) -> Cause {
        self.0.cause
    }

    /// Whether a check of this kind, or this very check, may have run here.
    pub fn may_run(self, kind: CheckKind, named: Option<&NamedCheck>) -> bool {
        let is_itself = named.is_some_and(|named| self.0.what.contains(named.program()));
        match self.0.cause {
            Cause::MaybeCheck
            | Cause::Hook
            | Cause::Subagent
            | Cause::Lost
            | Cause::Unwritten
            | Cause::History => true,
            // `pdflatex` may be what "the build" means. It is not the `make -j4` that a message names.
            Cause::UnknownProgram => named.is_none() || is_itself,
            // Linters and compilers can pass without a word. Test runners print their results.
            Cause::Opaque | Cause::QuietHook => kind != CheckKind::Test || is_itself,
            Cause::ManualTrial => is_itself,
            Cause::Ci | Cause::Document | Cause::SubagentWithoutChecks => false,
        }
    }
}
