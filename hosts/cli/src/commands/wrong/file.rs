//! The project's policy file that a change goes into.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use turnproof_core::policy::{Role, SettingsFile, Trust, trust_keys};
use turnproof_core::text;

use crate::files::{self, Durability};
use crate::home::{self, Home, PROJECT_POLICY};
use crate::terminal;

pub struct PolicyFile {
    pub path: PathBuf,
    /// As it was read. `None` if there is no such file yet.
    read: Option<SettingsFile>,
    /// The name under which it is trusted as it was read, if it is.
    trusted_as: Option<String>,
}

impl PolicyFile {
    /// The nearest one within the project of a session that began in `folder`, or a new one at its top.
    pub fn of(home: &Home, folder: &Path) -> Result<Self> {
        let top = home::project_dir(folder);
        let nearest = home::project_policy(folder).filter(|path| path.starts_with(&top));
        let path = nearest.unwrap_or_else(|| top.join(PROJECT_POLICY));
        let read = home::settings_file(Role::Project, &path);
        let mut trusted_as = None;
        if let Some(file) = &read {
            let (files, mut switches) = (home.settings(&[folder]), home.switches()?);
            switches.revoke_for_other_projects(file, &files);
            let keys = trust_keys(file, &files);
            let is_trusted =
                switches.trust_in(&keys, file.content.as_deref().ok()) == Trust::Trusted;
            trusted_as = keys.into_iter().next().filter(|_| is_trusted);
        }
        Ok(Self { path, read, trusted_as })
    }

    pub fn is_trusted(&self) -> bool {
        self.trusted_as.is_some()
    }

    pub fn as_read(&self) -> SettingsFile {
        self.read.clone().unwrap_or_else(|| self.with(""))
    }

    /// Fails if saving that text would not give the same bytes, as in a file that is in Latin-1.
    pub fn text(&self) -> Result<String> {
        let file = self.as_read();
        let text = text::decode(file.bytes()?).into_owned();
        let name = terminal::path(&self.path);
        ensure!(
            self.encode(&text) == file.bytes()?,
            "{name} is neither UTF-8 nor UTF-16. Save it as UTF-8, and run this again"
        );
        Ok(text)
    }

    /// The file as it would be with other text.
    pub fn with(&self, text: &str) -> SettingsFile {
        let path = self.path.to_string_lossy().into_owned();
        SettingsFile { role: Role::Project, path, content: Ok(self.encode(text)) }
    }

    /// `text` in the file's own encoding, with its byte order mark. PowerShell's `>` writes UTF-16.
    fn encode(&self, text: &str) -> Vec<u8> {
        let marked = format!("\u{feff}{text}");
        match self.read.as_ref().and_then(|file| file.content.as_deref().ok()) {
            Some([0xff, 0xfe, ..]) => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some([0xfe, 0xff, ..]) => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Some([0xef, 0xbb, 0xbf, ..]) => marked.into(),
            _ => text.into(),
        }
    }

    /// A file that was trusted stays so, since the person has agreed to all that differs. Any other
    /// gains no trust.
    pub fn save(&self, home: &Home, text: &str) -> Result<()> {
        let bytes = self.encode(text);
        let name = terminal::path(&self.path);
        let is_unchanged = home::settings_file(Role::Project, &self.path) == self.read;
        ensure!(
            is_unchanged,
            "{name} has changed meanwhile, so nothing was written. Run this again"
        );
        // A cloned repository could point the link at any file of the person's.
        let is_foreign_link = self.path.is_symlink() && !self.is_trusted();
        ensure!(
            !is_foreign_link,
            "{name} is a link, so nothing was written. Run `turnproof policy trust` first"
        );
        let written = match self.read {
            Some(_) => files::replace(&self.path, &bytes, Durability::Synced),
            None => File::create_new(&self.path).and_then(|mut file| file.write_all(&bytes)),
        };
        written.with_context(|| format!("cannot write {name}"))?;

        let Some(key) = &self.trusted_as else { return Ok(()) };
        let identity = home::repository::lasting_identity(self.path.parent().unwrap_or(&self.path))
            .with_context(|| format!("{name} was changed, but its trust could not be renewed"))?;
        home.edit_switches(|switches| {
            switches.trust(key, &bytes);
            switches.tie(key, &identity);
        })
    }
}
