//! What a person asks of `install`. Whatever they do not name stays as it is.

use crate::harness::entry::Flags;

#[derive(Clone, Copy, clap::Args)]
pub struct FlagChanges {
    /// Log what would have been said, and say nothing
    #[arg(long, conflicts_with = "no_shadow")]
    shadow: bool,
    /// Act on findings again
    #[arg(long)]
    no_shadow: bool,
    /// Let stops be sent to Jev, when there is a key
    #[arg(long, conflicts_with = "no_jev")]
    jev: bool,
    /// Send nothing to Jev, whatever else allows it
    #[arg(long)]
    no_jev: bool,
    /// Also watch the agent's loop, after each tool call
    #[arg(long, conflicts_with = "no_watch")]
    watch: bool,
    /// Take the loop watch out
    #[arg(long)]
    no_watch: bool,
}

impl FlagChanges {
    pub fn over(self, before: Flags) -> Flags {
        Flags {
            shadow: self.shadow || (before.shadow && !self.no_shadow),
            no_jev: self.no_jev || (before.no_jev && !self.jev),
            watch: self.watch || (before.watch && !self.no_watch),
        }
    }

    /// A yes or a no to Jev, if either was given.
    pub fn jev(self) -> Option<bool> {
        (self.jev || self.no_jev).then_some(self.jev)
    }
}
