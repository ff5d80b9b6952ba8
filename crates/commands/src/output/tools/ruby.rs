//! RSpec, Minitest and RuboCop.

use super::*;

const RUBY: Option<Ecosystem> = Some(Ecosystem::Ruby);

pub const RSPEC: Format = Format::new("rspec", Test, RUBY, &[
    failure("rspec ./{path} # {*}"),
    failure("An error occurred while loading {name}."),
    end("{total} example{s|}, {failed} failure{s|}"),
    end("{total} example{s|}, {failed} failure{s|}, {skipped} pending"),
    end("{total} example{s|}, {failed} failure{s|}, {*} occurred outside of examples").failed(),
]);

pub const MINITEST: Format = Format::new("minitest", Test, RUBY, &[
    start("Run options: {*}--seed {*}"),
    suspect("{path} [{*}:{#}]:").weak(),
    end("{total} {runs|tests}, {figure} assertions, {failed} failures, {failed} errors, {skipped} skips"),
]);

pub const RUBOCOP: Format = Format::new("rubocop", Lint, RUBY, &[
    suspect("{file}.rb:{#}:{#}: {C|W|E|F}: {*}"),
    end("{figure} file{s|} inspected, no offenses detected{*}"),
    end("{figure} file{s|} inspected, {failed} offense{s|} detected, {excused} offense{s|} corrected{*}"),
    end("{figure} file{s|} inspected, {failed} offense{s|} detected{*}"),
]).amended(rubocop);

fn rubocop(run: &mut PendingReport<'_>) {
    run.counts.failed = run.counts.failed.map(|found| found.saturating_sub(run.excused));
}
