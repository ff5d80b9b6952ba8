//! PHPUnit, Pest and PHPStan.

use super::*;

const PHP: Option<Ecosystem> = Some(Ecosystem::Php);

#[rustfmt::skip]
pub const PHPUNIT: Tool = Tool::new("phpunit", Test, PHP, &[
    start("PHPUnit {time} by {*}"),
    suspect("{#}) {path}").weak(),
    end("OK ({passed} test{s|}, {figure} assertion{s|})"),
    end("Tests: {total}, Assertions: {figure}, {tally}."),
    end("Tests: {total}, Assertions: {figure}."),
    end("No tests executed!").empty(),
]);

#[rustfmt::skip]
pub const PEST: Tool = Tool::new("pest", Test, PHP, &[
    suspect("FAILED {name} > {*}").weak(),
    end("Tests: {tally}").weak(),
    after("Duration: {time}").weak(),
]).amended(|draft| draft.is_sure = draft.latest == Some(Role::After));

#[rustfmt::skip]
pub const PHPSTAN: Tool = Tool::new("phpstan", Typecheck, PHP, &[
    end("[OK] No errors"),
    end("[ERROR] Found {failed} error{s|}"),
]);
