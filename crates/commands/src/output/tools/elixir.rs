//! ExUnit and the Elixir compiler.

use super::*;

const ELIXIR: Option<Ecosystem> = Some(Ecosystem::Elixir);

pub const EXUNIT: Format = Format::new("exunit", Test, ELIXIR, &[
    start("Running ExUnit with seed: {*}"),
    suspect("{#}) {test|doctest} {name}").weak(),
    sign("Finished in {time} seconds ({*} async, {*} sync)"),
    end("{tally}").weak(),
]);

pub const COMPILER: Format = Format::new("mix compile", Build, ELIXIR, &[
    end("== Compilation error in file {name} ==").failed(),
]);
