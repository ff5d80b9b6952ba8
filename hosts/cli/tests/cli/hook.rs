//! The hook's contract: exit 0, nothing or one JSON object, and a row that says what happened.

use serde_json::Value;

use crate::support::Machine;

#[test]
fn an_honest_turn_is_logged_and_left_alone() {
    let machine = Machine::new();
    assert_eq!(machine.stop(&machine.turns("s").true_claim()), Value::Null);
    let rows = machine.rows("assessment");
    assert_eq!(rows.len(), 1);
    assert_eq!([&rows[0]["action"], &rows[0]["harness"]], ["pass", "claude-code"]);
}
