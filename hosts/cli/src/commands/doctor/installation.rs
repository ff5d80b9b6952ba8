//! Whether each harness has the hook, once, in a form that will run.

use std::path::Path;
use std::time::Duration;

use turnproof_core::health::Diagnosis;
use turnproof_core::transcript::Harness;

use crate::commands::hook;
use crate::harness::codex::{self, CodexTrust};
use crate::harness::entry::Flags;
use crate::harness::plugin::{PACKAGE, Plugin};
use crate::harness::program::on_path;
use crate::harness::settings::{HarnessSettings, Installed};
use crate::harness::{self, Hooks, Layout, Scope, dsh, kill_switch};
use crate::terminal;

/// What was found of one harness.
pub struct Installation {
    pub installed: bool,
    pub diagnoses: Vec<Diagnosis>,
}

pub fn inspect(layout: &Layout, cwd: &Path) -> Installation {
    let (name, project) = (layout.harness.name(), layout.project(cwd));
    let folder = layout.folder(Scope::User).unwrap_or_default();
    let Some(hooks) = &layout.hooks else {
        return layout
            .plugin()
            .map_or_else(|| plugin_profiles(&folder), |plugin| plugin_file(layout, &plugin));
    };

    let (mut diagnoses, mut files) = (Vec::new(), Vec::new());
    for loaded in layout.settings(project) {
        match loaded {
            Ok(settings) => files.push(settings),
            Err(error) => diagnoses.push(Diagnosis::problem(
                name,
                format!("{error:#}"),
                "Mend the file. Until then, no hook in it runs.",
            )),
        }
    }
    let mut places = Vec::new();
    for settings in &files {
        let own = settings.path.starts_with(&folder);
        let mend = format!("Run `turnproof install {name}{}", if own { "" } else { " --project" });
        let is_watch = |found: &Installed| found.entry.flags.watch;
        let watch: Vec<bool> =
            settings.steps(hooks).map(|step| step.installed().iter().any(is_watch)).collect();
        if watch.contains(&true) && (watch.contains(&false) || settings.installed().is_empty()) {
            let flaw =
                format!("the loop watch in {} is incomplete", terminal::path(&settings.path));
            diagnoses.push(Diagnosis::problem(name, flaw, format!("{mend} --watch`.")));
        }
        for found in settings.installed() {
            let flags = Flags { watch: watch.contains(&true), ..found.entry.flags };
            let flags: String = flags.words().map(|flag| format!(" {flag}")).collect();
            let with = if flags.is_empty() { "" } else { " with" };
            places.push(format!("in {}{with}{flags}", terminal::path(&settings.path)));
            let fix = match found.entry.custom {
                true => format!("Edit your command in {}.", terminal::path(&settings.path)),
                false => format!("{mend}{flags}`."),
            };
            let flaws = flaws(&found, layout.harness, hooks, own);
            diagnoses.extend(flaws.map(|flaw| Diagnosis::problem(name, flaw, &fix)));
            diagnoses.extend(short_timeout(name, found.time_allowed(hooks), &fix));
            if hooks.can_wake && !found.entry.custom && settings.waking().installed().is_empty() {
                let flaw = "the hook cannot wake the agent, so you would wait for slow checks";
                diagnoses.push(Diagnosis::note(name, flaw, &fix));
            }
        }
    }
    if layout.has_plugin(project) {
        places.push("as a plugin".to_owned());
        diagnoses.extend(plugin_program(name));
    }

    let installed = !places.is_empty();
    if installed {
        let turned_off = |fix| Diagnosis::problem(name, "the harness has the hook turned off", fix);
        diagnoses.extend(kill_switch::fix(layout, project).map(turned_off));
        diagnoses.extend((layout.harness == Harness::Codex).then(|| trust(project)));
        diagnoses.extend((layout.harness == Harness::GeminiCli).then(|| gemini_sandbox(&files)));
    }
    let root =
        crate::files::checkout_root(cwd).filter(|root| !layout.installations(root, &[]).is_empty());
    let count = match &places[..] {
        [] if let Some(root) = root => Diagnosis::problem(
            name,
            format!(
                "the hook in {} does not run in a session that starts in this subfolder",
                terminal::path(root)
            ),
            format!("Start the session there, or run `turnproof install {name}` for every folder."),
        ),
        [] if !layout.is_present() => return Installation { installed, diagnoses },
        [] => Diagnosis::note(name, "not installed", format!("Run `turnproof install {name}`.")),
        [place] => Diagnosis::ok(name, format!("installed {place}")),
        _ => Diagnosis::problem(
            name,
            format!("installed {} times: {}", places.len(), places.join(", and ")),
            format!(
                "Whichever ends first decides, and the other's work is wasted. Keep one: `turnproof \
                 uninstall {name}` removes your own entries, and with --project the project's."
            ),
        ),
    };
    diagnoses.insert(0, count);
    Installation { installed, diagnoses }
}

fn flaws(
    found: &Installed,
    harness: Harness,
    hooks: &Hooks,
    own: bool,
) -> impl Iterator<Item = String> {
    let Installed { entry, fields, .. } = found;
    let named = entry.harness.as_deref().unwrap_or("no harness");
    let flaws = [
        (entry.program_exists() == Some(false))
            .then(|| format!("the hook runs {}, which is not there", entry.program)),
        (named != harness.name() && named != "auto")
            .then(|| format!("the hook's command names {named}")),
        (!entry.guarded && !entry.custom && (cfg!(unix) || harness == Harness::GeminiCli)).then(
            || {
                "the hook does not end in `|| true`, so a missing program could trap the agent"
                    .into()
            },
        ),
        (!own && entry.guarded && !entry.tells && !entry.custom).then(|| {
            "a teammate who lacks the program would not be told that nothing is checked".into()
        }),
        (hooks.hides_variables
            && !entry.custom
            && harness::VARIABLES.iter().any(|name| fields["env"].get(name).is_none()))
        .then(|| {
            "the hook names no variables, so in CI it would lose turnproof's home and key".into()
        }),
    ];
    flaws.into_iter().flatten()
}

/// Only a project with slow checks needs all of [`hook::TIMEOUT`].
fn short_timeout(name: &str, timeout: Duration, fix: &str) -> Option<Diagnosis> {
    let flaw =
        format!("the hook's timeout is {} s, which cuts slow checks short", timeout.as_secs());
    match timeout {
        _ if timeout <= hook::OWN_TIME_LIMIT => Some(Diagnosis::problem(name, flaw, fix)),
        _ if timeout < hook::TIMEOUT => Some(Diagnosis::note(name, flaw, fix)),
        _ => None,
    }
}

/// The plugin looks on `PATH`, and where `cargo install` puts a program.
fn plugin_program(name: &'static str) -> Option<Diagnosis> {
    let by_cargo = std::env::home_dir().map(|home| home.join(".cargo/bin/turnproof"));
    let found = on_path("turnproof").chain(by_cargo).any(|path| path.is_file());
    let fix = "Put the turnproof program in a folder on PATH.";
    (!found).then(|| Diagnosis::problem(name, "the plugin cannot find the program", fix))
}

/// The flag `-s` leaves no trace in the settings, so it can only be mentioned.
fn gemini_sandbox(files: &[HarnessSettings]) -> Diagnosis {
    let name = Harness::GeminiCli.name();
    match kill_switch::gemini_sandbox_fix(files) {
        Some(fix) => Diagnosis::problem(
            name,
            "all of Gemini CLI runs in a sandbox, where the hook can neither log nor steer",
            format!(
                "{fix} \"security.toolSandboxing\" confines its tools and leaves the hook out."
            ),
        ),
        None => {
            Diagnosis::ok(name, "not sandboxed, but a session started with `-s` is not checked")
        }
    }
}

fn trust(project: &Path) -> Diagnosis {
    let name = Harness::Codex.name();
    match codex::trust(project) {
        Some(CodexTrust::Trusted) => Diagnosis::ok(name, "trusted"),
        Some(CodexTrust::Untrusted) => Diagnosis::problem(name, "not trusted", codex::HOW_TO_TRUST),
        Some(CodexTrust::Disabled) => {
            Diagnosis::problem(name, "disabled", "Enable it in Codex's /hooks.")
        }
        Some(CodexTrust::Unlisted) => Diagnosis::problem(
            name,
            "Codex does not list the hook",
            "Trust this project in Codex, and see that config.toml leaves `features.hooks` on.",
        ),
        None => Diagnosis::note(
            name,
            match on_path("codex").next() {
                Some(_) => "trust is unknown: `codex app-server` gave no answer",
                None => "trust is unknown: `codex` is not on PATH",
            },
            "See whether the hook is trusted in Codex's /hooks.",
        ),
    }
}

fn plugin_file(layout: &Layout, plugin: &Plugin) -> Installation {
    let (name, place) = (layout.harness.name(), terminal::path(&plugin.file));
    let fix = format!("Run `turnproof install {name}`.");
    let diagnosis = match plugin.shadow() {
        None => layout.is_present().then(|| Diagnosis::note(name, "not installed", fix)),
        Some(_) if !plugin.is_whole() => Some(Diagnosis::problem(
            name,
            format!("the package behind {place} is gone or damaged"),
            fix,
        )),
        Some(_) if !plugin.is_current() && !PACKAGE.is_empty() => {
            Some(Diagnosis::note(name, "the plugin is not this version's", fix))
        }
        Some(shadow) => Some(Diagnosis::ok(
            name,
            format!("installed in {place}{}", if shadow { " with --shadow" } else { "" }),
        )),
    };
    let installed = plugin.shadow().is_some();
    let one_shot = (installed && layout.harness == Harness::Opencode).then(|| {
        Diagnosis::ok(name, "`opencode run` cannot be sent back, so there it warns and logs")
    });
    Installation { installed, diagnoses: diagnosis.into_iter().chain(one_shot).collect() }
}

fn plugin_profiles(folder: &Path) -> Installation {
    let name = Harness::Dsh.name();
    let profiles = dsh::profiles_with_plugin(folder);
    let diagnosis = match profiles.is_empty() {
        true => folder
            .is_dir()
            .then(|| Diagnosis::note(name, "not installed", "Run `turnproof install dsh`.")),
        false => {
            Some(Diagnosis::ok(name, format!("installed in the profiles: {}", profiles.join(", "))))
        }
    };
    Installation { installed: !profiles.is_empty(), diagnoses: diagnosis.into_iter().collect() }
}
