//! A password that code gives to a function by its position: `HTTPBasicAuth("ann", "x")`.

use super::{Span, command, line, value};

/// How a function's name ends, in lower case and without `_`, and which argument is the password.
#[rustfmt::skip]
const FUNCTIONS: &[(&str, usize)] = &[
    // requests, httpx, Go's `SetBasicAuth`, reqwest, REST Assured, smtplib, ftplib
    ("auth", 1), ("basic", 1), ("login", 1), ("signin", 1), ("logon", 1), ("authenticate", 1),
    // .NET, Apache HttpClient, pika, Cassandra, Spring Security, Firebase, LDAP
    ("credential", 1), ("credentials", 1), ("authprovider", 1), ("authentication", 1),
    ("authenticationtoken", 1), ("andpassword", 1), ("simplebinds", 1),
    // JDBC, PHP, Perl's DBI, Sequelize, Go's smtp
    ("getconnection", 2), ("pdo", 2), ("mysqli", 2), ("mysqliconnect", 2), ("connect", 2),
    ("ociconnect", 1), ("sequelize", 2), ("plainauth", 2),
];

/// The password among the arguments that follow `name`, which ends at `end`.
pub fn find(text: &str, name: &str, end: usize) -> Option<Span> {
    // `auth=("ann", "x")` and `auth: ["ann", "x"]` are read like a call.
    if text.as_bytes().get(end) != Some(&b'(') && !name.ends_with("auth") {
        return None;
    }
    let after = Some(text[end..].trim_start_matches([' ', '=', ':']))
        .filter(|after| after.starts_with(['(', '[']))?;
    let start = text.len() - after.len() + 1;
    let arguments = line(text, start);
    if !arguments.contains(['"', '\'']) || name.len() > 64 {
        return None;
    }
    // What is encoded as `user:x` is the value of a header.
    if ["btoa", "b64encode", "base64_encode"].contains(&name) {
        return command::after_user(text, start + usize::from(arguments.starts_with('b')), ':');
    }
    let name = name.replace('_', "").to_ascii_lowercase();
    let known = FUNCTIONS.iter().filter(|(ending, _)| name.ends_with(ending));
    let &(_, position) = known.max_by_key(|(ending, _)| ending.len())?;
    let argument = nth_argument(arguments, position).filter(|_| !name.starts_with("test"))?;
    let literal = argument.trim_start().trim_start_matches("Some(");
    let at = start + arguments.len() - literal.len();
    literal.starts_with(['"', '\'', '\\']).then(|| value::password(text, at))?
}

/// The rest of `arguments` from the one at `position`, which is 1 or more.
fn nth_argument(arguments: &str, mut position: usize) -> Option<&str> {
    let (mut quote, mut depth) = (None, 0_u32);
    for (at, c) in arguments.char_indices() {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (Some(_), _) => {}
            (None, '"' | '\'') => quote = Some(c),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth = depth.checked_sub(1)?,
            (None, ',') if depth == 0 && position == 1 => return Some(&arguments[at + 1..]),
            (None, ',') if depth == 0 => position -= 1,
            _ => {}
        }
    }
    None
}
