//! Where each harness keeps its settings and its transcripts on this machine.

pub mod codex;
pub mod dsh;
pub mod entry;
pub mod kill_switch;
pub mod plugin;
pub mod program;
pub mod sandbox;
pub mod settings;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use turnproof_core::transcript::Harness;

use self::entry::Flags;
use self::plugin::{Loader, Plugin};
use self::program::on_path;
use self::settings::HarnessSettings;
use crate::files;
use crate::home::real_path;

/// The plugin's name in the marketplace that Claude Code and Codex share.
const PLUGIN: &str = "turnproof@turnproof";

/// Where a harness keeps its files, and how turnproof is added to it.
pub struct Layout {
    pub harness: Harness,
    pub program: &'static str,
    /// Its folder in the person's home, and in a project.
    folder: &'static str,
    project_folder: &'static str,
    /// The variable that moves the first of those, and the folder's place below its value.
    moved_by: (&'static str, &'static str),
    transcripts: &'static [&'static str],
    /// `None` for a harness that takes a plugin instead.
    pub hooks: Option<Hooks>,
    /// For one that loads a plugin from a file.
    loader: Option<&'static Loader>,
}

/// How a harness is given a stop hook.
pub struct Hooks {
    /// The settings file that `install` edits.
    file: &'static str,
    /// A project's other settings file, in which a hook may also stand.
    local_file: Option<&'static str>,
    pub event: &'static str,
    /// The events that follow a tool call, for the loop watch.
    pub step_events: &'static [&'static str],
    /// How many of its timeout's units make a second.
    pub per_second: u64,
    /// The timeout of an entry that has none.
    pub default_seconds: u64,
    /// Whether a second entry, with `asyncRewake`, can wake the agent after its turn has ended.
    pub can_wake: bool,
    pub tolerates: Tolerance,
    /// Whether a project's hooks also run in a session that starts in one of its subfolders.
    pub searches_upwards: bool,
    /// Whether it may hide its environment from a hook, but for the variables that the entry names.
    pub hides_variables: bool,
    /// Whether its entries stand in the event's list itself, with keys of their own, and not in groups.
    pub is_flat: bool,
    /// The key for a line that only Windows runs, in PowerShell.
    pub windows_key: Option<&'static str>,
}

/// What a harness accepts in its settings beyond strict JSON.
#[derive(Clone, Copy, PartialEq)]
pub enum Tolerance {
    Nothing,
    ByteOrderMark,
    Comments,
}

/// Whose settings.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    User,
    Project(&'a Path),
}

const STOP: Hooks = Hooks {
    file: "settings.json",
    local_file: None,
    event: "Stop",
    step_events: &["PostToolUse"],
    per_second: 1,
    default_seconds: 600,
    can_wake: false,
    tolerates: Tolerance::Nothing,
    searches_upwards: false,
    hides_variables: false,
    is_flat: false,
    windows_key: None,
};

pub static LAYOUTS: [Layout; 7] = [
    Layout {
        harness: Harness::ClaudeCode,
        program: "claude",
        folder: ".claude",
        project_folder: ".claude",
        loader: None,
        moved_by: ("CLAUDE_CONFIG_DIR", ""),
        transcripts: &["projects"],
        hooks: Some(Hooks {
            local_file: Some("settings.local.json"),
            step_events: &["PostToolUse", "PostToolUseFailure"],
            can_wake: true,
            tolerates: Tolerance::ByteOrderMark,
            ..STOP
        }),
    },
    Layout {
        harness: Harness::Codex,
        program: "codex",
        folder: ".codex",
        project_folder: ".codex",
        loader: None,
        moved_by: ("CODEX_HOME", ""),
        transcripts: &["sessions", "archived_sessions"],
        hooks: Some(Hooks {
            file: "hooks.json",
            searches_upwards: true,
            windows_key: Some("commandWindows"),
            ..STOP
        }),
    },
    Layout {
        harness: Harness::GeminiCli,
        program: "gemini",
        folder: ".gemini",
        project_folder: ".gemini",
        loader: None,
        moved_by: ("GEMINI_CLI_HOME", ".gemini"),
        transcripts: &["tmp"],
        hooks: Some(Hooks {
            event: "AfterAgent",
            step_events: &["AfterTool"],
            per_second: 1000,
            default_seconds: 60,
            tolerates: Tolerance::Comments,
            hides_variables: true,
            ..STOP
        }),
    },
    Layout {
        harness: Harness::Dsh,
        program: "dsh",
        folder: ".dsh",
        project_folder: ".dsh",
        moved_by: ("DSH_HOME", ""),
        transcripts: &["sessions"],
        hooks: None,
        loader: None,
    },
    Layout {
        harness: Harness::Copilot,
        program: "copilot",
        folder: ".copilot",
        project_folder: ".github",
        moved_by: ("COPILOT_HOME", ""),
        transcripts: &["session-state"],
        hooks: Some(Hooks {
            file: "hooks/turnproof.json",
            event: "agentStop",
            default_seconds: 30,
            step_events: &[],
            searches_upwards: true,
            is_flat: true,
            windows_key: Some("powershell"),
            ..STOP
        }),
        loader: None,
    },
    Layout {
        harness: Harness::Pi,
        program: "pi",
        folder: ".pi/agent",
        project_folder: ".pi",
        moved_by: ("PI_CODING_AGENT_DIR", ""),
        transcripts: &["sessions"],
        hooks: None,
        loader: Some(&Loader {
            file: "extensions/turnproof.js",
            module: "pi.js",
            export: "export default",
        }),
    },
    Layout {
        harness: Harness::Opencode,
        program: "opencode",
        folder: ".config/opencode",
        project_folder: ".opencode",
        moved_by: ("XDG_CONFIG_HOME", "opencode"),
        transcripts: &[],
        hooks: None,
        loader: Some(&Loader {
            file: "plugins/turnproof.js",
            module: "opencode.js",
            export: "export const turnproof =",
        }),
    },
];

/// What a hook reads from its environment.
pub const VARIABLES: [&str; 5] = [
    "TURNPROOF_HOME",
    "TURNPROOF_NESTED",
    "TYPESAFE_API_KEY",
    "TYPESAFE_BASE_URL",
    "TYPESAFE_DEFAULT_MODEL",
];

impl Layout {
    /// The folder whose project settings a session that starts in `cwd` takes.
    pub fn project<'a>(&self, cwd: &'a Path) -> &'a Path {
        let searches = self.hooks.as_ref().is_some_and(|hooks| hooks.searches_upwards);
        files::checkout_root(cwd).filter(|_| searches).unwrap_or(cwd)
    }

    pub fn folder(&self, scope: Scope<'_>) -> Result<PathBuf> {
        let (variable, below) = self.moved_by;
        let folder = match (scope, files::from_env(variable)) {
            (Scope::Project(project), _) => Some(project.join(self.project_folder)),
            (Scope::User, Some(moved)) => Some(moved.join(below)),
            (Scope::User, None) => std::env::home_dir().map(|home| home.join(self.folder)),
        };
        folder.with_context(|| format!("there is no home directory: set {variable}"))
    }

    /// The folders below which its sessions are filed, or the database that holds them.
    pub fn transcripts(&self) -> Vec<PathBuf> {
        let Ok(folder) = self.folder(Scope::User) else { return Vec::new() };
        let data = || {
            files::from_env("XDG_DATA_HOME")
                .or_else(|| Some(std::env::home_dir()?.join(".local/share")))
        };
        let elsewhere = match self.harness {
            Harness::Opencode => {
                let data = data().map(|data| data.join("opencode"));
                // A relative name lies in the data folder, which is searched anyway.
                let database = std::env::var_os("OPENCODE_DB").map(PathBuf::from);
                vec![data, database.filter(|file| file.is_absolute())]
            }
            Harness::Pi => vec![
                files::from_env("PI_CODING_AGENT_SESSION_DIR"),
                pis_session_folder(&folder),
                pis_session_folder(Path::new(self.project_folder)),
            ],
            _ => Vec::new(),
        };
        let usual = self.transcripts.iter().map(|name| folder.join(name));
        usual.chain(elsewhere.into_iter().flatten()).collect()
    }

    pub fn plugin(&self) -> Option<Plugin> {
        Some(Plugin::new(self.loader?, &self.folder(Scope::User).ok()?))
    }

    /// The files that a hook may stand in. `install` edits the first.
    pub fn settings_files(&self, scope: Scope<'_>) -> Result<Vec<PathBuf>> {
        let Some(hooks) = &self.hooks else { return Ok(Vec::new()) };
        let folder = self.folder(scope)?;
        let local = hooks.local_file.filter(|_| matches!(scope, Scope::Project(_)));
        Ok([hooks.file].into_iter().chain(local).map(|file| folder.join(file)).collect())
    }

    /// The settings that are in force in `project`, the person's own first.
    pub fn settings(&self, project: &Path) -> Vec<Result<HarnessSettings>> {
        let Some(hooks) = &self.hooks else { return Vec::new() };
        let scopes = [Scope::User, Scope::Project(project)].into_iter();
        let mut paths: Vec<_> =
            scopes.flat_map(|scope| self.settings_files(scope).unwrap_or_default()).collect();
        // In the home directory, the project's file is the person's own.
        paths.dedup_by_key(|path| real_path(path));
        paths.iter().map(|path| HarnessSettings::load(path, hooks)).collect()
    }

    /// Whether turnproof is in it as a plugin.
    pub fn has_plugin(&self, project: &Path) -> bool {
        let folder = self.folder(Scope::User).unwrap_or_default();
        match self.harness {
            Harness::ClaudeCode => {
                let files: Vec<_> = self.settings(project).into_iter().flatten().collect();
                settings::switch(&files, &format!("/enabledPlugins/{PLUGIN}"))
                    .is_some_and(|(on, _)| on)
            }
            Harness::Codex => codex::has_plugin(&folder),
            Harness::GeminiCli | Harness::Copilot | Harness::Other => false,
            Harness::Pi | Harness::Opencode => {
                self.plugin().is_some_and(|plugin| plugin.shadow().is_some())
            }
            Harness::Dsh => !dsh::profiles_with_plugin(&folder).is_empty(),
        }
    }

    /// The flags of each way that turnproof runs in `project`, other than from the files in `except`.
    pub fn installations(&self, project: &Path, except: &[&Path]) -> Vec<Flags> {
        let files = self.settings(project).into_iter().flatten();
        let files = files.filter(|file| !except.contains(&file.path.as_path()));
        let hooks =
            files.flat_map(|file| file.installed().into_iter().map(|found| found.entry.flags));
        hooks.chain(self.has_plugin(project).then(Flags::default)).collect()
    }

    /// Whether it has been used here, or could be.
    pub fn is_present(&self) -> bool {
        // Other programs have these names too.
        let runnable = || {
            !["dsh", "pi", "copilot"].contains(&self.program)
                && on_path(self.program).next().is_some()
        };
        self.folder(Scope::User).is_ok_and(|folder| folder.is_dir()) || runnable()
    }
}

/// The `sessionDir` that Pi's settings in `folder` name. A relative one lies in the working directory.
fn pis_session_folder(folder: &Path) -> Option<PathBuf> {
    const MAX_SETTINGS_BYTES: u64 = 1 << 20;
    let bytes = files::head(&folder.join("settings.json"), MAX_SETTINGS_BYTES).ok()?;
    let settings: serde_json::Value =
        serde_json::from_str(&turnproof_core::text::decode(&bytes)).ok()?;
    let named = Path::new(settings["sessionDir"].as_str().filter(|name| !name.is_empty())?);
    match named.strip_prefix("~") {
        Ok(below) => Some(std::env::home_dir()?.join(below)),
        Err(_) => std::path::absolute(named).ok(),
    }
}

/// How long `harness` lets the stop hook run in a session that began in `start`. No payload says,
/// and an earlier release installed the hook with 120 s. `None` if no entry is found.
pub fn stop_timeout(harness: Harness, start: &Path) -> Option<Duration> {
    let layout = layout_of(harness)?;
    let hooks = layout.hooks.as_ref()?;
    // Both harnesses with a marketplace set this variable for a plugin's hook.
    if let Some(plugin) = files::from_env("CLAUDE_PLUGIN_ROOT") {
        let file = HarnessSettings::load(&plugin.join("hooks/hooks.json"), hooks).ok()?;
        return file.value("/hooks/Stop/0/hooks/0/timeout")?.as_u64().map(Duration::from_secs);
    }
    let files = layout.settings(layout.project(start)).into_iter().flatten();
    files.flat_map(|file| file.installed()).map(|found| found.time_allowed(hooks)).min()
}

pub fn layout_of(harness: Harness) -> Option<&'static Layout> {
    LAYOUTS.iter().find(|layout| layout.harness == harness)
}

/// Whether any harness sends an event of this name after a tool call.
pub fn is_step_event(event: &str) -> bool {
    LAYOUTS.iter().flat_map(|layout| &layout.hooks).any(|hooks| hooks.step_events.contains(&event))
}

/// Parses a harness's name on the command line.
pub fn by_name() -> impl TypedValueParser<Value = Harness> {
    PossibleValuesParser::new(Harness::ALL.map(Harness::name))
        .try_map(|name| Harness::from_name(&name).ok_or("no such harness"))
}

pub fn has_cursor() -> bool {
    std::env::home_dir().is_some_and(|home| home.join(".cursor/projects").is_dir())
}

/// The root of the repository that holds the working directory, or else that directory.
pub fn project_root() -> Result<PathBuf> {
    let cwd = std::env::current_dir().context("cannot tell the working directory")?;
    Ok(files::checkout_root(&cwd).unwrap_or(&cwd).to_owned())
}
