//! Programs that run other checks: turbo, make, pre-commit and CI.

use super::*;

#[rustfmt::skip]
pub const TURBO: Tool = Tool::new("turbo", Check, NODE, &[
    sign("• Running {name} in {figure} package{s|}"),
    end("Tasks: {passed} successful, {total} total"),
    after("Cached: {figure} cached, {#} total").weak(),
    after("Failed: {name}").failed().weak(),
    after("ERROR run failed: command exited ({#})").failed().weak(),
]).amended(turbo);

fn turbo(draft: &mut Draft<'_>) {
    let Counts { passed, total, .. } = std::mem::take(&mut draft.counts);
    draft.is_sure &= total != Some(0) && (passed == total || draft.has_failed());
    draft.failures = draft.failures.iter().flat_map(|tasks| tasks.split(", ")).collect();
    let failed = draft.failures.first().and_then(|task| task.rsplit('#').next());
    draft.kind = failed.or(draft.subject.filter(|tasks| !tasks.contains(','))).and_then(task_kind);
    // A task such as `deploy` is no check.
    draft.is_void = failed.is_some() && draft.kind.is_none();
}

#[rustfmt::skip]
pub const MAKE: Tool = Tool::new("make", Check, None, &[
    part("{make|gmake}{*}: *** [{*}: {name}] Error {#}").failed(),
    part("{make|gmake}{*}: *** [{name}] Error {#}").failed(),
]).amended(make).echo();

/// `make deploy` can fail too, and is no check.
fn make(draft: &mut Draft<'_>) {
    let kind_of = |target: &&str| match *target {
        "all" => Some(Build),
        _ if target.ends_with(".o") => Some(Build),
        _ => task_kind(target),
    };
    draft.kind = draft.failures.iter().find_map(kind_of);
    draft.is_sure = draft.kind.is_some();
}

/// A hook's name is the project's own choice, so it says little of its kind.
#[rustfmt::skip]
pub const PRE_COMMIT: Tool = Tool::new("pre-commit", Check, None, &[
    part("{name}...{.+}Passed").passed(),
    part("{name}...{.+}Failed").failed(),
]);

/// `gh pr checks`, `gh run view` and `gh run watch`.
#[rustfmt::skip]
pub const CI: Tool = Tool::new("ci", Check, None, &[
    start("Refreshing checks status every {*}"),
    part("{name}\tpass\t{time}\thttp{*}").passed(),
    part("{name}\tfail\t{time}\thttp{*}").failed(),
    part("{name}\tpending\t{*}").void().weak(),
    end("All checks were successful").passed(),
    end("Some checks were not successful").failed(),
    end("{✓ |X |}Run {*} completed with 'success'").passed(),
    end("{✓ |X |}Run {*} completed with 'failure'").failed(),
    end("✓ {*} · {#}").passed().weak(),
    end("X {*} · {#}").failed().weak(),
    after("Triggered via {*}"),
]).amended(|draft| draft.is_void &= !draft.has_failed());
