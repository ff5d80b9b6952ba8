//! Maven, Gradle and javac.

use super::*;

const JVM: Option<Ecosystem> = Some(Ecosystem::Jvm);

pub const MAVEN: Format = Format::new("maven", Check, JVM, &[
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

fn maven(run: &mut PendingReport<'_>) {
    let has_tests = run.counts.total.is_some();
    let tests_passed = run.kind == Some(Test) && has_tests && run.counts.failed == Some(0);
    if tests_passed && run.has_failed() {
        // A later phase failed, such as packaging.
        run.kind = Some(Build);
    } else if run.stated == Some(Reported::Empty) && !has_tests {
        // `mvn package -DskipTests` is a good build, whatever it says of tests.
        run.stated = None;
    }
    run.is_partial = !run.has_start && run.counts.total == Some(0);
}

pub const GRADLE: Format = Format::new("gradle", Check, JVM, &[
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

fn gradle(run: &mut PendingReport<'_>) {
    let kind_of = |task: &str| task_kind(task.strip_prefix(':')?.rsplit(':').next()?);
    let marked = run.failure_lines.iter().filter_map(|failure| failure.name);
    let failed = run.failures.iter().copied().chain(marked).find_map(kind_of);
    let ran = run.passes.drain(..).filter_map(kind_of).min();
    if run.stated == Some(Reported::Passed) {
        // With the retry plugin, failures are counted and the build still succeeds.
        let had_no_tests = run.skips > 0 && ran != Some(Test);
        run.counts = Counts::default();
        run.kind = ran;
        if had_no_tests {
            // The tasks of other modules may have been cut off.
            (run.kind, run.stated, run.is_partial) = (Some(Test), Some(Reported::Empty), true);
        }
    } else {
        run.kind = failed.or(run.kind);
        // A task such as `publish` is no check.
        run.has_no_result = run.kind.is_none() && !run.failure_lines.is_empty();
    }
}

pub const JAVAC: Format = Format::new("javac", Build, JVM, &[
    failure("{file}.java:{#}: error: {*}"),
    end("{failed} error{s|}").weak(),
]).wrapper();
