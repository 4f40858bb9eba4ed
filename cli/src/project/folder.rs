//! Where projects are, and the lock on one.

use std::fs::TryLockError;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use aznative_catalog::{Catalog, PROJECT_CATALOG, pulumi_project_in};
use aznative_messages::Refused;
use fs_err::File;
use walkdir::{DirEntry, WalkDir};

/// All four are relative to the folder of `Pulumi.yaml`.
pub const SETTINGS_FILE: &str = "aznative.toml";
/// In [`OWN_FOLDER`].
pub const LOCK: &str = ".lock";
pub const OWN_FOLDER: &str = ".aznative";
pub const SDK_FOLDER: &str = ".aznative/sdk";
pub const PROVIDER_FOLDER: &str = ".aznative/bin";

#[derive(PartialEq)]
pub struct Project {
    /// Its `Pulumi.yaml`.
    pub file: PathBuf,
}

impl Project {
    /// The one in this folder or above it.
    pub fn around(folder: &Path) -> Result<Project> {
        let hint = "Go to a project, or make one with `pulumi new`";
        let folder = dunce::canonicalize(folder).with_context(|| format!("cannot read {}", folder.display()))?;
        let file = folder.ancestors().find_map(pulumi_project_in);
        Ok(Project {
            file: file.ok_or_else(|| {
                Refused::new(format!("there is no Pulumi.yaml in {} or above it", folder.display()), hint)
            })?,
        })
    }

    pub fn here() -> Result<Project> {
        Project::around(Path::new("."))
    }

    /// Those in this folder or below it that use aznative. Installed packages and hidden folders do not count.
    pub fn within(folder: &Path) -> Vec<Project> {
        let is_own = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_installed = name == "node_modules" || entry.path().join("pyvenv.cfg").exists();
            entry.depth() == 0 || (entry.file_type().is_dir() && !name.starts_with('.') && !is_installed)
        };
        let folders = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_own).flatten();
        let projects = folders.filter_map(|entry| Some(Project { file: pulumi_project_in(entry.path())? }));
        projects.filter(Project::uses_aznative).collect()
    }

    /// The one that a program under its `.aznative/` belongs to.
    pub fn of_program(program: &Path) -> Option<Project> {
        let own = program.ancestors().take(4).find(|folder| folder.ends_with(OWN_FOLDER))?;
        Some(Project { file: pulumi_project_in(own.parent()?)? })
    }

    pub fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(Path::new("."))
    }

    pub fn own_folder(&self) -> PathBuf {
        self.folder().join(OWN_FOLDER)
    }

    pub fn uses_aznative(&self) -> bool {
        self.folder().join(SETTINGS_FILE).exists()
    }

    /// In the base edition.
    pub fn catalog(&self) -> Result<&'static Catalog> {
        Ok(Catalog::of_project(aznative_data::CATALOG, Some(self.folder().join(PROJECT_CATALOG)))?)
    }

    /// Waits until no other command is changing the project. The lock ends with the file.
    pub fn lock(&self) -> Result<File> {
        fs_err::create_dir_all(self.own_folder())?;
        let file = File::create(self.own_folder().join(LOCK))?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            eprintln!("Waiting for another aznative command in this project");
            file.lock()?;
        }
        Ok(file)
    }
}
