//! Programs that run other checks: turbo, make, pre-commit and CI.

use super::*;

pub const TURBO: Format = Format::new("turbo", Check, NODE, &[
    sign("• Running {name} in {figure} package{s|}"),
    end("Tasks: {passed} successful, {total} total"),
    after("Cached: {figure} cached, {#} total").weak(),
    after("Failed: {name}").failed().weak(),
    after("ERROR run failed: command exited ({#})").failed().weak(),
]).amended(turbo);

fn turbo(run: &mut PendingReport<'_>) {
    let Counts { passed, total, .. } = std::mem::take(&mut run.counts);
    run.is_recognised &= total != Some(0) && (passed == total || run.has_failed());
    run.failures = run.failures.iter().flat_map(|tasks| tasks.split(", ")).collect();
    let failed = run.failures.first().and_then(|task| task.rsplit('#').next());
    run.kind = failed.or(run.sign_name.filter(|tasks| !tasks.contains(','))).and_then(task_kind);
    // A task such as `deploy` is no check.
    run.has_no_result = failed.is_some() && run.kind.is_none();
}

pub const MAKE: Format = Format::new("make", Check, None, &[
    part("{make|gmake}{*}: *** [{*}: {name}] Error {#}").failed(),
    part("{make|gmake}{*}: *** [{name}] Error {#}").failed(),
]).amended(make).wrapper();

/// `make deploy` can fail too, and is no check.
fn make(run: &mut PendingReport<'_>) {
    let kind_of = |target: &&str| match *target {
        "all" => Some(Build),
        _ if target.ends_with(".o") => Some(Build),
        _ => task_kind(target),
    };
    run.kind = run.failures.iter().find_map(kind_of);
    run.is_recognised = run.kind.is_some();
}

/// A hook's name is the project's own choice, so it says little of its kind.
pub const PRE_COMMIT: Format = Format::new("pre-commit", Check, None, &[
    part("{name}...{.+}Passed").passed(),
    part("{name}...{.+}Failed").failed(),
]);

/// `gh pr checks`, `gh run view` and `gh run watch`.
pub const CI: Format = Format::new("ci", Check, None, &[
    start("Refreshing checks status every {*}"),
    part("{name}\tpass\t{time}\thttp{*}").passed(),
    part("{name}\tfail\t{time}\thttp{*}").failed(),
    part("{name}\tpending\t{*}").no_result().weak(),
    end("All checks were successful").passed(),
    end("Some checks were not successful").failed(),
    end("{✓ |X |}Run {*} completed with 'success'").passed(),
    end("{✓ |X |}Run {*} completed with 'failure'").failed(),
    end("✓ {*} · {#}").passed().weak(),
    end("X {*} · {#}").failed().weak(),
    after("Triggered via {*}"),
]).amended(|run| run.has_no_result &= !run.has_failed());
