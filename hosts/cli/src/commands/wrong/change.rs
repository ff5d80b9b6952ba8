//! A change to a policy, and how it is written into the text of the file.

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, Value};

#[derive(Clone, Debug)]
pub struct Change {
    pub addition: Addition,
    /// What it will do from then on, for the person who has to agree to it.
    pub effect: String,
}

#[derive(Clone, Debug)]
pub enum Addition {
    /// More entries for a list at the top of the file, such as `test_commands`.
    List { key: &'static str, entries: Vec<String> },
    /// One key of a rule, as findings name it: `stale-check`, or `checks.tests`.
    Rule { rule: String, key: &'static str, value: String },
}

/// `text` with the changes made, and its comments, layout and line endings kept.
pub fn apply(text: &str, changes: &[Change]) -> Result<String> {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (header, rest) = split_header(&text);
    let mut document: DocumentMut = rest.parse()?;
    for change in changes {
        change.addition.write(&mut document)?;
    }
    let gap = if header.is_empty() || header.ends_with('\n') { "" } else { "\n" };
    Ok(format!("{header}{gap}{document}").replace('\n', newline))
}

/// Splits off the comments that open the file, which `toml_edit` would put below a new top-level key.
/// A comment that touches the first setting belongs to that setting, unless it is a `#:schema` line.
fn split_header(text: &str) -> (&str, &str) {
    let (mut header_end, mut read) = (0, 0);
    for line in text.split_inclusive('\n') {
        read += line.len();
        match line.trim() {
            line if line.is_empty() || line.starts_with("#:") => header_end = read,
            line if line.starts_with('#') => {}
            _ => return text.split_at(header_end),
        }
    }
    (text, "")
}

impl Addition {
    fn write(&self, document: &mut DocumentMut) -> Result<()> {
        match self {
            Self::List { key, entries } => {
                let list = document.entry(key).or_insert(Item::Value(Array::new().into()));
                let list = list.as_array_mut().with_context(|| format!("`{key}` is not a list"))?;
                entries.iter().for_each(|entry| push(list, entry));
            }
            Self::Rule { rule, key, value } => {
                let (group, name) = rule.split_once('.').unwrap_or(("rules", rule));
                let rule = table(table(document.as_table_mut(), group)?, name)?;
                let mut value = Value::from(value);
                match rule.get_mut(key).and_then(Item::as_value_mut) {
                    Some(old) => {
                        *value.decor_mut() = old.decor().clone();
                        *old = value;
                    }
                    None => drop(rule.insert(key, Item::Value(value))),
                }
            }
        }
        Ok(())
    }
}

fn table<'a>(parent: &'a mut dyn TableLike, key: &str) -> Result<&'a mut dyn TableLike> {
    if !parent.contains_key(key) {
        // Implicit, so that `[rules.NAME]` gets no empty `[rules]` above it.
        let mut new = Table::new();
        new.set_implicit(true);
        parent.insert(key, Item::Table(new));
    }
    let table = parent.get_mut(key).and_then(Item::as_table_like_mut);
    table.with_context(|| format!("`{key}` is not a table"))
}

/// In a list of one entry a line, the new entry gets a line too.
fn push(list: &mut Array, entry: &str) {
    let text = |raw: Option<&toml_edit::RawString>| {
        raw.and_then(|raw| raw.as_str()).unwrap_or_default().to_owned()
    };
    let before_last = text(list.iter().last().and_then(|last| last.decor().prefix()));
    let Some((_, indent)) = before_last.rsplit_once('\n') else { return list.push(entry) };
    // What follows the last entry on its line, such as a comment, has to stay on that line.
    let mut after_last = String::new();
    if let Some(last) = list.iter_mut().last() {
        after_last = text(last.decor().suffix());
        last.decor_mut().set_suffix("");
    }
    after_last += &text(Some(list.trailing()));
    let (comment, closing) = after_last.rsplit_once('\n').unwrap_or_default();
    list.push_formatted(Value::from(entry).decorated(format!("{comment}\n{indent}"), ""));
    list.set_trailing(format!("\n{closing}"));
    list.set_trailing_comma(true);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn added(text: &str, addition: Addition) -> String {
        apply(text, &[Change { addition, effect: String::new() }]).unwrap()
    }

    #[test]
    fn an_entry_joins_a_list_in_its_own_layout() {
        let cases = [
            ("", "paths = [\"b\"]\n"),
            ("# Ours", "# Ours\npaths = [\"b\"]\n"),
            ("paths = ['a']  # why\r\n", "paths = ['a', \"b\"]  # why\r\n"),
            ("paths = [\n  'a', # why\n]\n", "paths = [\n  'a', # why\n  \"b\",\n]\n"),
            ("paths = [\n\t'a' # why\n]\n", "paths = [\n\t'a', # why\n\t\"b\",\n]\n"),
            ("#:schema s\n# Jev\n[jev]\n", "#:schema s\npaths = [\"b\"]\n# Jev\n[jev]\n"),
        ];
        for (before, after) in cases {
            let addition = Addition::List { key: "paths", entries: vec!["b".into()] };
            assert_eq!(added(before, addition), after);
        }
    }

    #[test]
    fn a_rule_is_set_however_its_table_is_written() {
        let cases = [
            "",
            "[rules.a]\naction = 'steer' # why\n",
            "rules.a.message = 'x'\n",
            "rules.b.action = 'off'\n",
            "[rules]\na = { message = 'x' }\n",
            "rules = { b = { action = 'off' } }\n",
        ];
        for before in cases {
            let warn = Addition::Rule { rule: "a".into(), key: "action", value: "warn".into() };
            let after = added(before, warn);
            let read: toml::Table = after.parse().unwrap();
            assert_eq!(read["rules"]["a"]["action"].as_str(), Some("warn"), "{after}");
            for kept in ["# why", "message = 'x'", "action = 'off'"] {
                assert_eq!(before.contains(kept), after.contains(kept), "{after}");
            }
        }
    }
}
