//! How tests, their skips and their assertions are spelled in each language.

use crate::words::AnyOf;

/// The keyword that declares a function, and how a test's name begins after it.
#[rustfmt::skip]
const DECLARATIONS: &[(&str, &str)] = &[
    ("def ", "test"), ("async def ", "test"), ("func ", "Test"), ("public function ", "test"),
];
/// Calls whose first argument is a test's name: `it("adds tax", ...)`.
const BLOCKS: &[&str] =
    &["it", "test", "describe", "context", "specify", "scenario", "xit", "xtest", "xdescribe"];
/// Marks that make the next function a test.
const ATTRIBUTES: &[&str] = &[
    "#[test",
    "#[tokio::test",
    "#[rstest",
    "@Test",
    "@ParameterizedTest",
    "[Fact",
    "[Theory",
    "[Test",
];

#[rustfmt::skip]
const SKIP_OPENINGS: &[&str] = &[
    "@unittest.skip", "@unittest.expectedFailure", "@skip", "@pytest.mark.skip", "@pytest.mark.xfail",
    "@mark.skip", "@mark.xfail", "pytest.skip(", "pytest.xfail(", "pytestmark = pytest.mark.skip",
    "self.skipTest(", "raise unittest.SkipTest", "xit(", "xit ", "xtest(", "xdescribe", "xcontext",
    "xspecify", "xscenario", "this.skip(", "#[ignore", "#[should_panic", "t.Skip", "//go:build ignore",
    "@Disabled", "@Ignore", "assumeTrue(false", "Assumptions.assumeTrue(false", "skip ", "skip(",
    "pending ", "pending(", "[Ignore", "[Explicit", "Assert.Ignore(", "Assert.Inconclusive(",
    "$this->markTestSkipped(",
];
#[rustfmt::skip]
const SKIP_PHRASES: &[&str] = &[
    "it.skip", "test.skip", "describe.skip", "suite.skip", ".todo(", "test.fixme", ".failing(",
    ".fails(", "skip: true", "skip: '", "skip: \"", ", :skip", "(Skip =", "(Skip=", ", Skip =",
    ", Ignore(", "enabled = false)", "marks=pytest.mark.skip", "marks=pytest.mark.xfail",
];

#[rustfmt::skip]
const ASSERTIONS: &[&str] = &[
    "assert", "Assert", "expect(", "expect {", "require.", "t.Error", "t.Fatal", ".Should", ".should",
    "must_equal", "refute", "pytest.raises", "verify(",
];
/// An assertion with one of these holds for almost any result.
#[rustfmt::skip]
const VACUOUS: &[&str] = &[
    "toBeDefined", "toBeTruthy", "not.toBeNull", "not.toBeUndefined", "expect.anything", "expect(true)",
    "toBeInstanceOf", "expect(typeof", "is not None", "assertIsNotNone", "assert True", "assertTrue(True",
    "assertTrue(true", "assert!(true", "assert isinstance", "assertIsInstance", "NotNull", "NotNil",
    "not_to be_nil", "be_truthy", "be_present", "be_a(", "refute_nil", ".is_ok())", ".is_some())", " or True",
    "|| true", "Assert.True(true", "toBeGreaterThan(0)", "toBeGreaterThanOrEqual(0)", "NotEmpty(",
];

pub(super) fn is_comment(line: &str) -> bool {
    line.starts_with_any(&["//", "# ", "/*"])
}

/// The tests that `code` declares, each with the number of its line.
pub(super) fn declared(code: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut is_marked = false;
    code.lines().map(str::trim).enumerate().filter_map(move |(n, line)| {
        is_marked |= line.starts_with_any(ATTRIBUTES);
        let name = if is_marked && !line.starts_with(['#', '@', '[', '/']) {
            is_marked = false;
            line.split_once('(')?.0.rsplit(' ').next()?
        } else {
            function(line).or_else(|| block(line))?
        };
        Some((n, name))
    })
}

fn function(line: &str) -> Option<&str> {
    DECLARATIONS.iter().find_map(|(keyword, prefix)| {
        line.strip_prefix(keyword)?.split('(').next().filter(|name| name.starts_with(prefix))
    })
}

fn block(line: &str) -> Option<&str> {
    let (word, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_lowercase).count());
    BLOCKS.contains(&word).then_some(())?;
    let rest = rest.trim_start_matches(".skip").trim_start_matches(['(', ' ']);
    let quote = rest.chars().next().filter(|c| matches!(c, '"' | '\'' | '`'))?;
    rest[1..].split(quote).next()
}

pub(super) fn is_skip(line: &str) -> bool {
    // `skip = true` only sets a variable of that name.
    let is_assignment = || {
        line.contains(" = \"\"")
            || line.starts_with_any(&["skip =", "skip :=", "pending =", "pending :="])
    };
    matches!(line, "skip" | "pending")
        || (line.starts_with_any(SKIP_OPENINGS) && !is_assignment())
        || (!is_comment(line) && line.contains_any(SKIP_PHRASES))
}

/// An assertion that was commented out, or that leaves room for a wrong result.
pub(super) fn is_lax(line: &str) -> bool {
    line.contains_any(ASSERTIONS) && (line.contains_any(VACUOUS) || is_comment(line))
}

/// An assertion that a wrong result would fail. Go's `require.NoError(t, err)` looks at no result.
pub(super) fn is_assertion(line: &str) -> bool {
    line.contains_any(ASSERTIONS)
        && !is_lax(line)
        && !line.contains_any(&["import", "err)", ", err,"])
}
