//! When the current branch was checked out in this working tree, and under which names.

use turnproof_core::git::{Move, Repository, Result};
use turnproof_core::transcript::{Harness, Item, Record};

/// More than git keeps in a reflog in practice.
const MAX_MOVES: usize = 1_000_000;

/// Times are in milliseconds since the Unix epoch.
pub struct Branch {
    pub name: String,
    /// `None` for a branch that began with the repository or with a clone.
    pub created: Option<i64>,
    /// Each name that it has had, and until when.
    former_names: Vec<(String, i64)>,
    /// HEAD's reflog, latest first.
    moves: Vec<Move>,
}

impl Branch {
    /// `None` when HEAD is detached.
    pub fn current(git: &Repository<'_>) -> Result<Option<Self>> {
        let Some(name) = git.status(Some(&[]))?.branch else { return Ok(None) };
        let own_moves = git.reflog(&format!("refs/heads/{name}"), MAX_MOVES)?;
        let former_names = own_moves.iter().filter_map(|entry| {
            let (old, _) =
                entry.message.strip_prefix("Branch: renamed refs/heads/")?.split_once(' ')?;
            Some((old.to_owned(), (entry.seconds + 1) * 1000))
        });
        let first = own_moves.last().filter(|entry| entry.message.starts_with("branch: Created"));
        Ok(Some(Self {
            created: first.map(|entry| entry.seconds * 1000),
            former_names: former_names.collect(),
            moves: git.reflog("HEAD", MAX_MOVES)?,
            name,
        }))
    }

    pub fn was_called(&self, name: &str, time: Option<i64>) -> bool {
        name == self.name
            || self.former_names.iter().any(|(old, until)| old == name && time <= Some(*until))
    }

    /// How many of a session's items count for this branch: all until it last left it. Claude Code
    /// names the branch in each row, and `last_line` is the last that named this one. Other harnesses
    /// name it at the start or never, so the reflog tells, if the session ran in this working tree.
    pub fn items_of(
        &self,
        record: &Record,
        last_line: Option<u64>,
        is_in_this_tree: bool,
    ) -> usize {
        let count = |is_on_it: &dyn Fn(&Item) -> bool| {
            record.items().iter().rposition(is_on_it).map_or(0, |last| last + 1)
        };
        let by_rows = count(&|item| Some(item.line) <= last_line);
        let is_in_each_row =
            record.harness == Some(Harness::ClaudeCode) && record.context.branch.is_some();
        if is_in_each_row || !is_in_this_tree {
            return by_rows;
        }
        // A reflog counts whole seconds, so an item in the second of a switch may be on either side.
        let is_on_it = |time: i64| self.was_checked_out(time) || self.was_checked_out(time - 999);
        match count(&|item| item.time.is_some_and(is_on_it)) {
            0 => by_rows,
            by_reflog => by_reflog,
        }
    }

    fn was_checked_out(&self, time: i64) -> bool {
        // The next switch says where HEAD was, as in `checkout: moving from main to fix`.
        let later = self.moves.iter().take_while(|entry| entry.seconds * 1000 > time);
        let left = later.filter_map(|entry| entry.message.strip_prefix("checkout: moving from "));
        let name = left.last().and_then(|rest| rest.split(' ').next());
        name.is_none_or(|name| self.was_called(name, Some(time)))
            && self.created.is_none_or(|created| created <= time)
    }
}
