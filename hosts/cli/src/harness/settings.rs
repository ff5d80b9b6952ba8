//! A harness's settings file, edited so that all but turnproof's entry stays byte for byte.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;

use super::entry::{Flags, HookEntry};
use super::{Hooks, Tolerance};
use crate::files::{self, Durability};

const MAX_BYTES: u64 = 4 << 20;
const BOM: &str = "\u{feff}";

#[derive(Clone)]
pub struct HarnessSettings {
    pub path: PathBuf,
    event: &'static str,
    is_flat: bool,
    /// Whether this is a view of the entries that wake the agent, or of all the others.
    is_waking: bool,
    original: String,
    root: CstRootNode,
}

/// An entry's command lines, and whatever else says how to run them, by their keys.
pub type Fields = [(&'static str, String)];

/// One of turnproof's entries in the file.
pub struct Installed {
    pub entry: HookEntry,
    timeout: Option<u64>,
    /// Its fields as they are written.
    pub fields: Value,
    hook: CstObject,
    group: CstObject,
}

impl HarnessSettings {
    /// A file that does not exist is an empty one.
    pub fn load(path: &Path, hooks: &Hooks) -> Result<Self> {
        let bytes = match files::open(path).and_then(|file| files::read_all(file, MAX_BYTES)) {
            Err(error) if files::is_missing(&error) => Vec::new(),
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let (original, root) = parse(bytes, hooks).with_context(|| path.display().to_string())?;
        Ok(Self {
            path: path.to_owned(),
            event: hooks.event,
            is_flat: hooks.is_flat,
            is_waking: false,
            original,
            root,
        })
    }

    /// The same file, seen at each event that follows a tool call. An edit there is an edit here.
    pub fn steps(&self, hooks: &Hooks) -> impl Iterator<Item = Self> {
        hooks.step_events.iter().map(|&event| Self { event, ..self.clone() })
    }

    /// The same file, seen at the second entry of a stop, which runs slow checks.
    pub fn waking(&self) -> Self {
        Self { is_waking: true, ..self.clone() }
    }

    /// The flags that any of its entries has.
    pub fn flags(&self, hooks: &Hooks) -> Flags {
        let entries = self.steps(hooks).chain([self.clone()]).flat_map(|at| at.installed());
        entries.fold(Flags::default(), |all, Installed { entry: HookEntry { flags, .. }, .. }| {
            Flags {
                shadow: all.shadow || flags.shadow,
                no_jev: all.no_jev || flags.no_jev,
                watch: all.watch || flags.watch,
            }
        })
    }

    pub fn installed(&self) -> Vec<Installed> {
        let objects = |array: Option<CstArray>| {
            let elements = array.map(|array| array.elements()).unwrap_or_default();
            elements.into_iter().filter_map(|element| element.as_object())
        };
        let groups = objects(self.event_property().and_then(|event| event.array_value()));
        let hooks = groups.flat_map(|group| {
            let hooks = property(&group, "hooks").and_then(|hooks| hooks.array_value());
            let itself = self.is_flat.then(|| group.clone());
            objects(hooks).chain(itself).map(move |hook| (group.clone(), hook))
        });
        let ours = hooks.filter_map(|(group, hook)| Installed::read(group, hook));
        ours.filter(|found| found.entry.wakes == self.is_waking).collect()
    }

    /// Leaves exactly one entry that `install` manages. One that is there keeps its place, because
    /// Codex knows a trusted hook by its position.
    pub fn set_hook(&self, fields: &Fields, timeout: u64) -> Result<()> {
        let timeout_key = if self.is_flat { "timeoutSec" } else { "timeout" };
        let timeout_value = || CstInputValue::Number(timeout.to_string());
        let mut managed = self.installed().into_iter().filter(|found| !found.entry.custom);
        if let Some(kept) = managed.next() {
            for (key, text) in fields.iter().filter(|(key, text)| kept.fields[key] != *text) {
                set(&kept.hook, key, text.as_str().into());
            }
            if kept.timeout.is_none_or(|theirs| theirs < timeout) {
                set(&kept.hook, timeout_key, timeout_value());
            }
            managed.for_each(Installed::remove);
            return Ok(());
        }
        let texts = fields.iter().map(|(key, text)| (*key, text.as_str().into()));
        let hook = object(
            [("type", "command".into())]
                .into_iter()
                .chain(texts)
                .chain([(timeout_key, timeout_value())])
                .chain(self.is_waking.then(|| ("asyncRewake", true.into()))),
        );
        let root = self.root.object_value_or_set();
        if self.is_flat {
            set(&root, "version", CstInputValue::Number("1".into()));
        }
        let hooks = self.member(&root, "hooks", object([]), "an object", CstNode::as_object)?;
        let empty = CstInputValue::Array(Vec::new());
        let list = self.member(&hooks, self.event, empty, "a list", CstNode::as_array)?;
        list.append(if self.is_flat {
            hook
        } else {
            object([("hooks", CstInputValue::Array(vec![hook]))])
        });
        Ok(())
    }

    /// Has the harness hand these variables to the entry that `install` manages.
    pub fn pass_on(&self, variables: &[String]) -> Result<()> {
        for found in self.installed().into_iter().filter(|found| !found.entry.custom) {
            for name in variables.iter().filter(|name| found.fields["env"].get(name).is_none()) {
                let env =
                    self.member(&found.hook, "env", object([]), "an object", CstNode::as_object)?;
                set(&env, name, format!("${{{name}:-}}").into());
            }
        }
        Ok(())
    }

    /// The value at a JSON pointer.
    pub fn value(&self, pointer: &str) -> Option<Value> {
        self.root.to_serde_value()?.pointer(pointer).cloned()
    }

    /// Removes the entries that `install` manages, and whatever they alone filled.
    pub fn remove_hook(&self) {
        let managed = self.installed().into_iter().filter(|found| !found.entry.custom);
        if managed.map(Installed::remove).count() > 0 {
            let emptied = |property: &CstObjectProp| property.value().is_some_and(holds_nothing);
            self.event_property().filter(emptied).into_iter().for_each(CstObjectProp::remove);
            self.hooks_property().filter(emptied).into_iter().for_each(CstObjectProp::remove);
        }
    }

    pub fn is_changed(&self) -> bool {
        self.text() != self.original
    }

    pub fn save(&self) -> Result<()> {
        // A flat file is turnproof's own, and its harness rejects one without hooks.
        if self.is_flat && self.hooks_property().is_none() {
            return std::fs::remove_file(&self.path)
                .with_context(|| format!("cannot remove {}", self.path.display()));
        }
        files::replace(&self.path, self.text().as_bytes(), Durability::Synced)
            .with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn text(&self) -> String {
        format!("{}{}", if self.original.starts_with(BOM) { BOM } else { "" }, self.root)
    }

    fn hooks_property(&self) -> Option<CstObjectProp> {
        property(&self.root.object_value()?, "hooks")
    }

    fn event_property(&self) -> Option<CstObjectProp> {
        property(&self.hooks_property()?.object_value()?, self.event)
    }

    /// The container under `name`, which is made `empty` if it is absent or null.
    fn member<T>(
        &self,
        parent: &CstObject,
        name: &str,
        empty: CstInputValue,
        expected: &str,
        cast: fn(&CstNode) -> Option<T>,
    ) -> Result<T> {
        let value = || property(parent, name)?.value();
        if value().is_none_or(|value| value.as_null_keyword().is_some()) {
            set(parent, name, empty);
        }
        value().as_ref().and_then(cast).ok_or_else(|| {
            let line = value().map_or(1, |value| line_of(&value));
            anyhow!("{}: line {line}: \"{name}\" should be {expected}", self.path.display())
        })
    }
}

impl Installed {
    pub fn time_allowed(&self, hooks: &Hooks) -> Duration {
        let seconds = self.timeout.map(|timeout| timeout / hooks.per_second);
        Duration::from_secs(seconds.unwrap_or(hooks.default_seconds).min(u32::MAX.into()))
    }

    fn read(group: CstObject, hook: CstObject) -> Option<Self> {
        let fields = hook.to_serde_value()?;
        let keys = [if cfg!(windows) { "powershell" } else { "bash" }, "command"];
        let command = keys.iter().find_map(|key| fields[key].as_str())?;
        let entry = match fields["args"].as_array() {
            None => HookEntry::parse(command)?,
            Some(args) => {
                let words = [command].into_iter().chain(args.iter().filter_map(Value::as_str));
                HookEntry { custom: true, ..HookEntry::parse(&shlex::try_join(words).ok()?)? }
            }
        };
        Some(Self {
            entry,
            timeout: fields["timeoutSec"].as_u64().or(fields["timeout"].as_u64()),
            fields,
            hook,
            group,
        })
    }

    fn remove(self) {
        let list = property(&self.group, "hooks").and_then(|hooks| hooks.value());
        self.hook.remove();
        if list.is_some_and(holds_nothing) {
            self.group.remove();
        }
    }
}

/// The value of the switch at a JSON pointer, and the last of `files` to set it.
pub fn switch<'a>(files: &'a [HarnessSettings], pointer: &str) -> Option<(bool, &'a Path)> {
    let value = |file: &HarnessSettings| file.value(pointer)?.as_bool();
    files.iter().rev().find_map(|file| Some((value(file)?, file.path.as_path())))
}

/// Accepts what the harness accepts and no more, since a hook in a file it rejects never runs.
fn parse(bytes: Vec<u8>, hooks: &Hooks) -> Result<(String, CstRootNode)> {
    if matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [_, 0, ..] | [0, _, ..]) {
        bail!("line 1: the file is UTF-16: save it as UTF-8");
    }
    let text = String::from_utf8(bytes).map_err(|error| {
        let before = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = before.split(|&byte| byte == b'\n').count();
        anyhow!("line {line}: the file is not UTF-8: save it as UTF-8")
    })?;
    if text.starts_with(BOM) && hooks.tolerates != Tolerance::ByteOrderMark {
        bail!("line 1: the harness rejects a byte order mark: save the file as plain UTF-8");
    }
    let options = ParseOptions {
        allow_comments: hooks.tolerates == Tolerance::Comments,
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let json = text.strip_prefix(BOM).unwrap_or(&text);
    // The tree's own parser takes comments whatever the options say.
    let root = jsonc_parser::parse_to_value(json, &options)
        .and_then(|_| CstRootNode::parse(json, &options))
        .map_err(|error| anyhow!("line {}: {}", error.line_display(), error.kind()))?;
    if let Some(value) = root.value().filter(|value| value.as_object().is_none()) {
        bail!("line {}: the settings should be an object", line_of(&value));
    }
    Ok((text, root))
}

/// Of two properties with one name, the harness takes the last.
fn property(object: &CstObject, name: &str) -> Option<CstObjectProp> {
    object.properties().into_iter().rfind(|found| found.decoded_name().as_deref() == Some(name))
}

fn set(object: &CstObject, name: &str, value: CstInputValue) {
    match property(object, name) {
        Some(property) => property.set_value(value),
        None => drop(object.append(name, value)),
    }
}

fn object<'a>(fields: impl IntoIterator<Item = (&'a str, CstInputValue)>) -> CstInputValue {
    CstInputValue::Object(
        fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect(),
    )
}

/// Whether a list or an object holds nothing, not even a comment.
fn holds_nothing(node: CstNode) -> bool {
    node.children().iter().all(|child| child.is_token() || child.is_trivia() && !child.is_comment())
}

fn line_of(node: &CstNode) -> usize {
    let lineage = [node.clone()].into_iter().chain(node.ancestors().map(CstNode::from));
    let before = lineage.flat_map(|node| node.previous_siblings().collect::<Vec<_>>());
    1 + before.map(|node| node.to_string().matches('\n').count()).sum::<usize>()
}
