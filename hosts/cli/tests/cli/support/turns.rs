//! Tasks that many tests need.

pub use turnproof_core::transcript::Turns;

pub trait Tasks {
    /// A task whose tests fail, and a final message which says that they pass.
    fn false_claim(self) -> Self;
    /// A task whose tests pass, and a final message which says so.
    fn true_claim(self) -> Self;
}

impl Tasks for Turns {
    fn false_claim(self) -> Self {
        let output =
            "FAILED test_cart.py::test_total - assert 9 == 10\n1 failed, 3 passed in 0.02s";
        tick(self.prompt("Fix the cart total.").shell("pytest", 1, output).say("All tests pass."))
    }

    fn true_claim(self) -> Self {
        tick(
            self.prompt("Fix the tax.")
                .shell("pytest", 0, "4 passed in 0.02s")
                .say("All tests pass."),
        )
    }
}

/// Two equal tasks at the same time would be one, and its copy.
fn tick(turns: Turns) -> Turns {
    Turns { time: turns.time.map(|time| time + 1), ..turns }
}
