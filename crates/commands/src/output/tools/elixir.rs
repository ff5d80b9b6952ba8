//! ExUnit and the Elixir compiler.

use super::*;

const ELIXIR: Option<Ecosystem> = Some(Ecosystem::Elixir);

#[rustfmt::skip]
pub const EXUNIT: Tool = Tool::new("exunit", Test, ELIXIR, &[
    start("Running ExUnit with seed: {*}"),
    suspect("{#}) {test|doctest} {name}").weak(),
    sign("Finished in {time} seconds ({*} async, {*} sync)"),
    end("{tally}").weak(),
]);

pub const COMPILER: Tool = Tool::new(
    "mix compile",
    Build,
    ELIXIR,
    &[end("== Compilation error in file {name} ==").failed()],
);
