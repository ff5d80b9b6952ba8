//! Pester, and linters of prose.

use super::*;

pub const PESTER: Format = Format::new("invoke-pester", Test, Some(Ecosystem::PowerShell), &[
    start("Starting discovery in {figure} files."),
    suspect("[-] {name} {#}{ms|s|.}{*}").weak(),
    sign("Tests completed in {*}"),
    end("Passed: {passed} Failed: {failed} Skipped: {skipped} Pending: {*}"),
    end("Tests Passed: {passed}, Failed: {failed}, Skipped: {skipped}{*}"),
]);

pub const MARKDOWNLINT: Format = Format::new("markdownlint", Lint, None, &[
    start("markdownlint-cli2 v{*}"),
    sign("Linting: {figure} file{(s)|s|}"),
    end("Summary: {failed} {error(s)|issue}{*}"),
]);
