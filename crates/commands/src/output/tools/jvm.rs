//! Maven, Gradle and javac.

use super::*;

const JVM: Option<Ecosystem> = Some(Ecosystem::Jvm);

#[rustfmt::skip]
pub const MAVEN: Tool = Tool::new("maven", Check, JVM, &[
    start("[INFO] Scanning for projects...").kind(Build),
    pass("[{INFO|WARNING}] Tests run: {figure}, {*} in {path}").kind(Test),
    suspect("[ERROR] Tests run: {*} in {path}").kind(Test),
    suspect("[ERROR] {name} {-- |}Time elapsed: {*} <<< {FAILURE|ERROR}!"),
    suspect("[ERROR] {name}:{#} {*}").weak(),
    part("[{INFO|WARNING|ERROR}] Tests run: {total}, {tally}").kind(Test),
    part("Tests run: {total}, Failures: {failed}, Errors: {failed}, Skipped: {skipped}").kind(Test),
    part("[INFO] {No tests to run|Tests are skipped}.").empty(),
    failure("[ERROR] COMPILATION ERROR :").kind(Build),
    failure("[ERROR] {name}:[{#},{#}] {*}").kind(Build),
    end("[INFO] BUILD SUCCESS"),
    end("[INFO] BUILD FAILURE").failed(),
    after("[ERROR] Failed to execute goal {*}").failed(),
]).amended(maven);

fn maven(draft: &mut Draft<'_>) {
    let has_tests = draft.counts.total.is_some();
    if draft.kind == Some(Test) && has_tests && draft.counts.failed == Some(0) && draft.has_failed()
    {
        draft.kind = Some(Build);
    } else if draft.said == Some(Reported::Empty) && !has_tests {
        // `mvn package -DskipTests` is a good build, whatever it says of tests.
        draft.said = None;
    }
    draft.is_partial = !draft.has_start && draft.counts.total == Some(0);
}

#[rustfmt::skip]
pub const GRADLE: Tool = Tool::new("gradle", Check, JVM, &[
    failure("> Task {path} FAILED"),
    failure("Execution failed for task '{name}'."),
    skip("> Task {*}:test NO-SOURCE"),
    sign("> Task {word} {NO-SOURCE|SKIPPED}"),
    pass("> Task {path}{*}"),
    suspect("{name} FAILED").weak(),
    piece("{total} test{s|} completed, {failed} failed").kind(Test),
    piece("{total} test{s|} completed, {failed} failed, {skipped} skipped").kind(Test),
    end("BUILD SUCCESSFUL in {time}{*}").passed(),
    end("BUILD FAILED in {time}{*}").failed(),
]).amended(gradle);

fn gradle(draft: &mut Draft<'_>) {
    let kind_of = |task: &str| task_kind(task.strip_prefix(':')?.rsplit(':').next()?);
    let marked = draft.marks.iter().filter_map(|mark| mark.name);
    let failed = draft.failures.iter().copied().chain(marked).find_map(kind_of);
    let ran = draft.passes.drain(..).filter_map(kind_of).min();
    if draft.said == Some(Reported::Passed) {
        // With the retry plugin, failures are counted and the build still succeeds.
        let had_no_tests = draft.skips > 0 && ran != Some(Test);
        draft.counts = Counts::default();
        draft.kind = ran;
        if had_no_tests {
            // The tasks of other modules may have been cut off.
            (draft.kind, draft.said, draft.is_partial) = (Some(Test), Some(Reported::Empty), true);
        }
    } else {
        draft.kind = failed.or(draft.kind);
        // A task such as `publish` is no check.
        draft.is_void = draft.kind.is_none() && !draft.marks.is_empty();
    }
}

#[rustfmt::skip]
pub const JAVAC: Tool = Tool::new("javac", Build, JVM, &[
    failure("{file}.java:{#}: error: {*}"),
    end("{failed} error{s|}").weak(),
]).echo();
