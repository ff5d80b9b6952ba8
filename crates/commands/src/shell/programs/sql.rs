//! Database clients, which change a database or only ask it.

use turnproof_base::OperationKind;

use super::{AnyOf, Args, Command, Input, Meaning, Role, Words};

const CLIENTS: Words = Words(
    "sqlite3 sqlite psql mysql mariadb duckdb sqlcmd clickhouse-client mongosh mongo redis-cli",
);
/// Flags whose value is a statement.
const STATEMENTS: Words = Words("-c --command -e --execute --eval -Q --query -cmd");
const FILES: Words = Words("-f --file -init");
/// Words that start a statement that changes something.
const CHANGES: Words = Words(
    "create alter drop insert update delete truncate replace merge grant revoke rename reindex \
     .read .import .restore \\i source set del flushall flushdb",
);
const CHANGE_CALLS: [&str; 6] =
    [".insert", ".update", ".delete", ".drop", ".createIndex", ".replaceOne"];

pub fn knows(name: &str) -> bool {
    CLIENTS.has(name)
}

pub fn meaning(command: Command) -> Option<Meaning> {
    knows(command.program).then_some(())?;
    let args = Args::new(command.args, &[STATEMENTS, FILES]);
    let changes = |text: &str| changes(text, command.program);
    let input_changes = match command.input {
        Input::Text(text) => changes(text),
        Input::File(file) => is_change_file(file),
        Input::Unknown => false,
    };
    let is_change = input_changes
        || args.values(FILES).any(is_change_file)
        || args.values(STATEMENTS).chain(args.operands()).any(changes);
    Some(if is_change { Role::Operation(OperationKind::Migration) } else { Role::Lookup }.into())
}

fn changes(text: &str, client: &str) -> bool {
    let starts_change = |statement: &str| {
        let mut lines = statement.lines().filter(|line| !line.trim_start().starts_with("--"));
        let verb = lines.find_map(|line| line.split_whitespace().next()).unwrap_or_default();
        let verb = verb.to_ascii_lowercase();
        // In SQL, `set` only changes the session.
        CHANGES.has(&verb) && (verb != "set" || client == "redis-cli")
    };
    text.split(';').any(starts_change)
        || (client.starts_with("mongo") && text.contains_any(&CHANGE_CALLS))
}

/// A file of statements is taken for a migration, unless its name is like `query.sql` or `queries.sql`.
fn is_change_file(file: &str) -> bool {
    !file.contains_any(&["quer", "report", "select", "count", "stats"])
}
