//! Dart's and Flutter's test runner and analyser.

use super::*;

const DART: Option<Ecosystem> = Some(Ecosystem::Dart);

pub const TEST: Format = Format::new("dart test", Test, DART, &[
    end("{#}:{#} +{passed}: All tests passed!"),
    end("{#}:{#} +{passed} ~{skipped}: All {tests passed!|other tests passed!|tests skipped.}"),
    end("{#}:{#} +{passed} -{failed}: Some tests failed."),
    end("{#}:{#} +{passed} ~{skipped} -{failed}: Some tests failed."),
    failure("{#}:{#} +{#}{*} -{#}: {name} [E]"),
]);

pub const ANALYZE: Format = Format::new("dart analyze", Lint, DART, &[
    start("Analyzing {*}...").weak(),
    failure("error - {name}:{#}:{#} - {*}"),
    failure("error • {*} • {name}:{#}:{#} • {*}"),
    end("No issues found!{*}"),
]);
