//! `aznative add`, `remove` and `sync`, and what a project's provider checks as it starts.

use std::env;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use aznative_catalog::{Catalog, project_catalog};
use aznative_messages::Refused;
use aznative_provider::OwnProject;
use aznative_schema::Selection;
use fs_err::File;

use super::folder::{OWN_FOLDER, Project, SETTINGS_FILE};
use super::settings::Settings;
use super::{generated, wiring};
use crate::generate::Language;

#[derive(clap::Args)]
pub struct SyncArguments {
    /// By default the project around the working folder. At a repository's root or outside a project, all below it
    projects: Vec<PathBuf>,
    /// Change nothing, and fail if anything is out of date
    #[arg(long)]
    check: bool,
}

pub fn add(added: Selection, out: &mut impl Write) -> Result<()> {
    reselect(out, |selection, catalog| Ok(selection.with(added.respelt(catalog))))
}

/// Does nothing outside a project, or in one whose SDK has it all.
pub fn add_if_lacking(wanted: Selection, out: &mut impl Write) -> Result<()> {
    let Some(project) = Project::here().ok().filter(Project::uses_aznative) else { return Ok(()) };
    let settings = Settings::read(&project)?;
    let catalog = settings.catalog(&project)?;
    let lacking = settings.selection.respelt(catalog).lacks(&wanted.respelt(catalog));
    if lacking.is_empty() { Ok(()) } else { add(lacking, out) }
}

pub fn remove(removed: Selection, out: &mut impl Write) -> Result<()> {
    reselect(out, |selection, catalog| {
        let words = selection.words().join(" ");
        let rest = selection.without(&removed.respelt(catalog), catalog);
        rest.with_context(|| format!("cannot remove that from the selection `{words}`"))
    })
}

fn reselect(out: &mut impl Write, change: impl FnOnce(Selection, &'static Catalog) -> Result<Selection>) -> Result<()> {
    let project = Project::here()?;
    let (_lock, mut settings) = open(&project)?;
    let catalog = settings.catalog(&project)?;
    settings.selection = change(settings.selection.respelt(catalog), catalog)?;
    apply(catalog, &project, &settings, out)?;
    Ok(writeln!(out, "{SETTINGS_FILE} selects: {}", settings.selection.words().join(" "))?)
}

/// For a change. Another release leaves nothing behind, not even the lock's file.
pub fn open(project: &Project) -> Result<(File, Settings)> {
    Settings::of_this_release(project)?;
    Ok((project.lock()?, Settings::of_this_release(project)?))
}

/// The file goes in last, so that settings which cannot be generated are never recorded.
pub fn apply(catalog: &'static Catalog, project: &Project, settings: &Settings, out: &mut impl Write) -> Result<()> {
    settings.check_selection(catalog)?;
    let staged = settings.file()?.stage()?;
    generated::write(catalog, project, settings, out)?;
    staged.put_in_place()
}

pub fn sync(arguments: &SyncArguments, out: &mut impl Write) -> Result<()> {
    let here = env::current_dir()?;
    let projects = match (&arguments.projects[..], Project::here()) {
        ([], Ok(project)) if !here.join(".git").exists() => vec![project],
        ([], around) => match Project::within(&here) {
            below if below.is_empty() => vec![around?],
            below => below,
        },
        (folders, _) => folders.iter().map(|folder| Project::around(folder)).collect::<Result<_>>()?,
    };
    let run = |project, out: &mut _| if arguments.check { check(project, out) } else { sync_one(project, out) };
    if let [only] = &projects[..] {
        return run(only, out);
    }
    let mut failed = Vec::new();
    for project in &projects {
        let name = pathdiff::diff_paths(project.folder(), &here).filter(|path| !path.as_os_str().is_empty());
        let name = name.map_or(".".to_owned(), |path| path.display().to_string());
        writeln!(out, "{name}:")?;
        out.flush()?;
        if let Err(error) = run(project, out) {
            eprintln!("error: {name}: {error:#}");
            failed.push(name);
        }
    }
    if !failed.is_empty() {
        bail!("of {} projects, these failed: {}", projects.len(), failed.join(", "));
    }
    Ok(())
}

fn sync_one(project: &Project, out: &mut impl Write) -> Result<()> {
    let (_lock, settings) = open(project)?;
    let catalog = settings.catalog(project)?;
    settings.check_selection(catalog)?;
    generated::write(catalog, project, &settings, out)?;
    match unwired(project, &settings) {
        Ok(faults) => faults.iter().for_each(|fault| eprintln!("warning: {fault}")),
        Err(error) => eprintln!("warning: {error:#}"),
    }
    Ok(())
}

fn check(project: &Project, out: &mut impl Write) -> Result<()> {
    let settings = Settings::of_this_release(project)?;
    let catalog = settings.catalog(project)?;
    settings.check_selection(catalog)?;
    let stale = generated::stale(catalog, project, &settings)?;
    let stale = stale.iter().map(|it| Refused::new(format!("{it} is missing or out of date"), "Run: aznative sync"));
    if let Some(faults) = Refused::all("the project is out of date:", stale.chain(unwired(project, &settings)?)) {
        bail!(faults);
    }
    Ok(writeln!(out, "The project is up to date.")?)
}

/// A package manager may have put pulumi-azure-native back.
fn unwired(project: &Project, settings: &Settings) -> Result<Vec<Refused>> {
    let fault = |change: &wiring::Change| {
        let what = format!("{} does not lead to {OWN_FOLDER} as it should", change.name);
        Refused::new(what, format!("Run: aznative init {}", settings.language))
    };
    Ok(wiring::plan(project, settings, wiring::Aim::Check)?.changes.iter().map(fault).collect())
}

/// The language of the SDK of the project around the working folder.
pub fn language() -> Option<Language> {
    Settings::read(&Project::here().ok()?).ok()?.language.sdk()
}

/// The catalog, with the versions and the edition of the project around the working folder, if there is one.
pub fn catalog_here() -> Result<&'static Catalog> {
    match Project::here().ok().filter(Project::uses_aznative) {
        Some(project) => Settings::read(&project)?.catalog(&project),
        None => Ok(Catalog::of_project(aznative_data::CATALOG, project_catalog())?),
    }
}

/// The provider's catalog, and its project unless it is installed for the whole machine.
pub fn of_provider() -> Result<(&'static Catalog, Option<OwnProject>)> {
    let Some(project) = Project::of_program(&env::current_exe()?) else { return Ok((catalog_here()?, None)) };
    let read = Settings::of_this_release(&project).and_then(|settings| Ok((settings.catalog(&project)?, settings)));
    Ok(match read {
        // The engine shows a refusal better than it does a plugin that fails to start.
        Err(error) => {
            (project.catalog()?, Some(OwnProject { fault: Some(format!("{error:#}")), ..Default::default() }))
        }
        Ok((catalog, settings)) => {
            let is_stale = settings.language.sdk().is_some() && !generated::is_synced(&project, &settings);
            let fault = is_stale.then(|| {
                let what = format!("The project's SDK does not match {SETTINGS_FILE} and its catalog.");
                Refused::new(what, format!("Run: {OWN_FOLDER}/aznative sync")).to_string()
            });
            let (has_sdk, selection) = (settings.language.sdk().is_some(), settings.selection.respelt(catalog));
            (catalog, Some(OwnProject { selection, has_sdk, download_url: settings.download_url, fault }))
        }
    })
}
