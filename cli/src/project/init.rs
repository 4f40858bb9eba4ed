//! `aznative init`

use std::env;
use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use aznative_catalog::{Catalog, editions};
use aznative_messages::Refused;
use aznative_schema::{Selection, VERSION};

use super::folder::{OWN_FOLDER, Project, SDK_FOLDER, SETTINGS_FILE};
use super::generated;
use super::imports::{self, Imported};
use super::route::{ProjectLanguage, Route};
use super::settings::Settings;
use super::source::{self, Location, Source};
use super::wiring::{self, Wiring};
use crate::generate::selection_of;

#[derive(clap::Args)]
pub struct InitArguments {
    /// `yaml` gives only the provider, and so suits any program that needs no SDK of ours
    language: ProjectLanguage,
    /// As for `aznative add`. By default, what the program and its installed components import
    selection: Vec<String>,
    /// Every version of every service
    #[arg(long)]
    all: bool,
    /// The table of default versions: `latest`, a date such as 2026-08, peer-3.29 or 0.2. By default, the project's own
    #[arg(long)]
    edition: Option<String>,
    /// Where a clone gets aznative: a git URL or a package file. By default, where this one was installed from
    #[arg(long)]
    source: Option<String>,
}

pub fn init(arguments: &InitArguments, out: &mut impl Write) -> Result<()> {
    let project = Project::here()?;
    let catalog = project.catalog()?;
    let given = selection_of(&arguments.selection, arguments.all).respelt(catalog);
    given.check(catalog)?;
    let asked = arguments.edition.as_deref().map(|name| catalog.in_edition(name)).transpose()?;
    // A refusal leaves nothing behind, not even the lock's file.
    prepare(&project, arguments)?;
    let _lock = project.lock()?;
    let (mut settings, mut wiring) = prepare(&project, arguments)?;
    let imported = imports::find(catalog, project.folder());
    let (catalog, why) = choose_edition(&project, &settings, asked, &imported)?;
    settings.edition = catalog.edition().to_owned();
    if settings.language.sdk().is_some() && !imported.renamed.is_empty() {
        let lines = imported.renamed.join("\n  ");
        wiring
            .remarks
            .push(format!("change these names of pulumi-azure-native 2.x. Aliases carry their state over:\n  {lines}"));
    }
    let remarks = select(catalog, imported, &mut settings, given);
    wiring.remarks.extend(remarks);
    settings.check_selection(catalog)?;

    let changed = wiring.changes.iter().map(|change| change.file.stage());
    let staged = changed.chain([settings.file()?.stage()]).collect::<Result<Vec<_>>>()?;
    generated::write(catalog, &project, &settings, out)?;
    staged.into_iter().try_for_each(|file| file.put_in_place())?;

    writeln!(out, "The edition is {}, {why}.", settings.edition)?;
    writeln!(out, "{SETTINGS_FILE} selects: {}", settings.selection.words().join(" "))?;
    for change in &wiring.changes {
        writeln!(out, "Changed {}: {}", change.name, change.what)?;
    }
    let package = settings.source.iter().filter(|it| matches!(it, Source::Package(Location::Path(_), _)));
    let needed = package.map(Source::to_string).chain([OWN_FOLDER.to_owned()]);
    let ignored = needed.filter(|path| is_ignored(&project, path));
    wiring.remarks.extend(
        ignored.map(|path| format!("git ignores {path}, and a clone needs it. Take it out of your .gitignore")),
    );
    wiring.remarks.iter().for_each(|remark| eprintln!("warning: {remark}"));
    let install = wiring.install.map(|command| format!("`{command}`, then ")).unwrap_or_default();
    writeln!(out, "Next, run {install}`pulumi up`. Commit the changes, with what git shows of {OWN_FOLDER}.")?;
    Ok(match &settings.source {
        Some(source) => writeln!(out, "A clone gets aznative from {source}"),
        None => writeln!(out, "A clone has to run `aznative sync` first. To spare that, give this command --source."),
    }?)
}

/// Writes nothing.
fn prepare(project: &Project, arguments: &InitArguments) -> Result<(Settings, Wiring)> {
    let mut settings = if project.uses_aznative() { Settings::read(project)? } else { Settings::new(project) };
    let remark = choose_source(project, &mut settings, arguments)?;
    let loses_sdk = settings.language.sdk().is_some() && arguments.language.sdk().is_none();
    (settings.language, settings.version) = (arguments.language, VERSION.to_owned());
    let mut wiring = wiring::plan(project, &settings, wiring::Aim::Wire)?;
    wiring.remarks.extend(remark);
    wiring.remarks.extend(
        loses_sdk.then(|| {
            format!("{SDK_FOLDER} is no longer kept up. Give the program another SDK, and delete that folder")
        }),
    );
    Ok((settings, wiring))
}

/// Takes the one that is asked for, or else the first that fits: this program's own, the project's, the release's.
fn choose_source(project: &Project, settings: &mut Settings, arguments: &InitArguments) -> Result<Option<String>> {
    let (language, mut remark) = (arguments.language, None);
    let fitting = |source: Source| match Route::of(language, Some(&source)).wants_other_than(&source) {
        Some(wanted) => bail!(Refused::new(
            format!("a {language} project cannot take aznative from {source}"),
            format!("Give {wanted}")
        )),
        None => Ok(source),
    };
    let checked = |source: Source, is_own| {
        let checksum = match Route::of(language, Some(&source)) {
            Route::Launcher => source.checksum(project.folder(), is_own)?,
            Route::Npm if source.given_checksum().is_some() => {
                bail!(Refused::new("npm's lock file has its own checksum", "Take #sha256= out"))
            }
            _ => source.given_checksum(),
        };
        anyhow::Ok((source, checksum))
    };
    let read = |text: &str, is_own| {
        let source = fitting(Source::parse(text)?.seen_from(project.folder())?)?;
        source.check().and_then(|()| checked(source, is_own))
    };
    let mut own = || {
        let found = read(&env::var(source::VARIABLE).ok().filter(|text| !text.is_empty())?, true);
        found.inspect_err(|error| remark = Some(format!("this aznative's own source is not used: {error:#}"))).ok()
    };
    let kept = || {
        let source = fitting(settings.source.clone().filter(|_| settings.version == VERSION)?).ok()?;
        let is_same_route = Route::of(language, Some(&source)) == settings.route();
        let with_checksum = settings.sha256.clone().filter(|_| is_same_route).map(|sum| (source.clone(), Some(sum)));
        with_checksum.or_else(|| checked(source, false).ok())
    };
    let chosen = match &arguments.source {
        Some(text) => Some(read(text, false).context("cannot use --source")?),
        None => own().or_else(kept).or_else(|| read(aznative_data::PACKAGES_URL?, false).ok()),
    };
    let caveat = chosen.as_ref().and_then(|(source, _)| source.caveat());
    let caveat = caveat.map(|why| format!("the source {why}. For a team, give --source a git URL that all can reach"));
    let is_lost = chosen.is_none() && settings.source.is_some();
    let lost =
        is_lost.then(|| "the project's source does not fit this release and language, so it now has none".into());
    (settings.source, settings.sha256) = chosen.map_or((None, None), |(source, checksum)| (Some(source), checksum));
    Ok(remark.or(caveat).or(lost))
}

/// The catalog in that edition, and the reason.
fn choose_edition(
    project: &Project,
    settings: &Settings,
    asked: Option<&'static Catalog>,
    imported: &Imported,
) -> Result<(&'static Catalog, String)> {
    let newer = "`aznative upgrade --dry-run` shows what the latest would change";
    let (base, latest) = (project.catalog()?, project.catalog()?.in_edition(editions::LATEST)?);
    let peers = base.editions().filter(|name| editions::is_peers(name)).max().unwrap_or(editions::BASE);
    Ok(match (asked, &imported.user) {
        (Some(asked), _) => (asked, "as you asked".to_owned()),
        _ if project.uses_aznative() && settings.edition == latest.edition() => (latest, "as before".to_owned()),
        _ if project.uses_aznative() => (settings.catalog(project)?, format!("as before. {newer}")),
        _ if imported.has_own_sdk => (base, format!("as that of the SDK in the project's folder. {newer}")),
        (_, Some(file)) => {
            let why =
                format!("because {} uses azure-native, and so keeps pulumi-azure-native's versions", file.display());
            (base.in_edition(peers)?, format!("{why}. {newer}"))
        }
        (_, None) => (latest, "the latest, because the project does not use azure-native yet".to_owned()),
    })
}

/// Gives what the user should hear of.
fn select(catalog: &'static Catalog, imported: Imported, settings: &mut Settings, given: Selection) -> Vec<String> {
    let had = settings.selection.clone().respelt(catalog);
    let added = if given.is_empty() { had.lacks(&imported.selection) } else { given };
    settings.selection = had.with(added);
    if settings.selection.is_empty() {
        settings.selection = Selection::parse(&["resources@default"]);
    }
    let left_out = settings.selection.lacks(&imported.selection).words().join(" ");
    let left_out = (!left_out.is_empty())
        .then(|| format!("the project imports more than you selected. Run: aznative add {left_out}"));
    imported.remarks.into_iter().chain(left_out).collect()
}

fn is_ignored(project: &Project, path: &str) -> bool {
    let mut git = Command::new("git");
    git.args(["check-ignore", "--quiet", "--", path]).current_dir(project.folder());
    git.stdin(Stdio::null()).stderr(Stdio::null()).status().is_ok_and(|status| status.success())
}
