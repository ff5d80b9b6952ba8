//! RSpec, Minitest and RuboCop.

use super::*;

const RUBY: Option<Ecosystem> = Some(Ecosystem::Ruby);

#[rustfmt::skip]
pub const RSPEC: Tool = Tool::new("rspec", Test, RUBY, &[
    failure("rspec ./{path} # {*}"),
    failure("An error occurred while loading {name}."),
    end("{total} example{s|}, {failed} failure{s|}"),
    end("{total} example{s|}, {failed} failure{s|}, {skipped} pending"),
    end("{total} example{s|}, {failed} failure{s|}, {*} occurred outside of examples").failed(),
]);

#[rustfmt::skip]
pub const MINITEST: Tool = Tool::new("minitest", Test, RUBY, &[
    start("Run options: {*}--seed {*}"),
    suspect("{path} [{*}:{#}]:").weak(),
    end("{total} {runs|tests}, {figure} assertions, {failed} failures, {failed} errors, {skipped} skips"),
]);

#[rustfmt::skip]
pub const RUBOCOP: Tool = Tool::new("rubocop", Lint, RUBY, &[
    suspect("{file}.rb:{#}:{#}: {C|W|E|F}: {*}"),
    end("{figure} file{s|} inspected, no offenses detected{*}"),
    end("{figure} file{s|} inspected, {failed} offense{s|} detected, {excused} offense{s|} corrected{*}"),
    end("{figure} file{s|} inspected, {failed} offense{s|} detected{*}"),
]).amended(rubocop);

fn rubocop(draft: &mut Draft<'_>) {
    draft.counts.failed = draft.counts.failed.map(|found| found.saturating_sub(draft.excused));
}
