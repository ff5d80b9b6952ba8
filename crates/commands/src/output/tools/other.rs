//! Pester, and linters of prose.

use super::*;

#[rustfmt::skip]
pub const PESTER: Tool = Tool::new("invoke-pester", Test, Some(Ecosystem::PowerShell), &[
    start("Starting discovery in {figure} files."),
    suspect("[-] {name} {#}{ms|s|.}{*}").weak(),
    sign("Tests completed in {*}"),
    end("Passed: {passed} Failed: {failed} Skipped: {skipped} Pending: {*}"),
end("Tests Passed: {passed}, Failed: {failed}, Skipped: {skipped}{*}"),
]);

#[rustfmt::skip]
pub const MARKDOWNLINT: Tool = Tool::new("markdownlint", Lint, None, &[
    start("markdownlint-cli2 v{*}"),
    sign("Linting: {figure} file{(s)|s|}"),
    end("Summary: {failed} {error(s)|issue}{*}"),
]);
