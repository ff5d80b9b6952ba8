//! PHPUnit, Pest and PHPStan.

use super::*;

const PHP: Option<Ecosystem> = Some(Ecosystem::Php);

pub const PHPUNIT: Format = Format::new("phpunit", Test, PHP, &[
    start("PHPUnit {time} by {*}"),
    suspect("{#}) {path}").weak(),
    end("OK ({passed} test{s|}, {figure} assertion{s|})"),
    end("Tests: {total}, Assertions: {figure}, {tally}."),
    end("Tests: {total}, Assertions: {figure}."),
    end("No tests executed!").empty(),
]);

pub const PEST: Format = Format::new("pest", Test, PHP, &[
    suspect("FAILED {name} > {*}").weak(),
    end("Tests: {tally}").weak(),
    after("Duration: {time}").weak(),
]).amended(|run| run.is_recognised = run.latest_role == Some(LineRole::After));

pub const PHPSTAN: Format = Format::new("phpstan", Typecheck, PHP, &[
    end("[OK] No errors"),
    end("[ERROR] Found {failed} error{s|}"),
]);
