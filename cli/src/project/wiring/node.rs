//! `package.json`, and pnpm's `pnpm-workspace.yaml`.

use std::path::Path;

use anyhow::{Context, Result, bail};
use aznative_messages::Refused;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstObject, CstRootNode};

use super::planner::{Aim, Planner};
use super::yaml;
use crate::project::folder::SDK_FOLDER;
use crate::project::source::{Location, Source};
use crate::text::{TextFile, appended};

const PACKAGE: &str = "@pulumi/azure-native";
const OWN_PACKAGE: &str = "aznative";
/// pnpm runs only the project's own scripts, not those of its dependencies.
const HOOK: &str = "aznative sync .";
const PNPM_SETTINGS: &str = "pnpm-workspace.yaml";
const SECTIONS: [&str; 3] = ["dependencies", "devDependencies", "optionalDependencies"];

#[derive(Clone, Copy, PartialEq)]
enum Manager {
    Npm,
    Pnpm,
    Yarn,
}

pub fn wire(planner: &mut Planner, folder: &Path) -> Result<bool> {
    let path = folder.join("package.json");
    if !path.is_file() {
        return Ok(false);
    }
    if folder != planner.project.folder() {
        bail!(Refused::new(
            format!(
                "{} is not beside Pulumi.yaml, so an SDK in {SDK_FOLDER} would not find its @pulumi/pulumi",
                planner.name_of(&path)
            ),
            "Move the two into one folder. Or run `aznative init yaml`, and make the SDK there with \
             `aznative sdk typescript`"
        ));
    }
    let linked = folder.join("node_modules").join(PACKAGE).canonicalize().ok();
    let works = planner.aim == Aim::Check && linked.is_some() && linked == folder.join(SDK_FOLDER).canonicalize().ok();
    let file = TextFile::read(&path)?;
    let is_as_for_npm = works && file.text.contains(&format!("\"file:{SDK_FOLDER}\""));
    let manager = if is_as_for_npm { Manager::Npm } else { manager(planner.tool, &file.text, folder) };
    let edited = edit(&file.text, manager, planner.settings.source.as_ref());
    planner.change(&file, edited, format!("the SDK comes from ./{SDK_FOLDER}"))?;
    if manager == Manager::Pnpm && !works {
        override_for_pnpm(planner, folder)?;
    } else if let Some(root) = folder.ancestors().skip(1).find(|it| has_workspaces(it)) {
        planner.remark(left_alone(&root.join("package.json")));
    }
    Ok(true)
}

fn has_workspaces(folder: &Path) -> bool {
    TextFile::read(&folder.join("package.json")).is_ok_and(|file| file.text.contains("\"workspaces\""))
}

/// Overrides count only at the root of a workspace.
fn left_alone(shared: &Path) -> String {
    format!(
        "{} serves other projects too, so it is left alone. If a component asks for {PACKAGE}, add an override there \
         that leads to this project's {SDK_FOLDER}",
        shared.display()
    )
}

/// As Pulumi chooses it, with the help of `packageManager`.
fn manager(named: &str, package: &str, folder: &Path) -> Manager {
    let package: serde_json::Value = serde_json::from_str(package).unwrap_or_default();
    let pinned = package["packageManager"].as_str().and_then(|it| it.split('@').next()).unwrap_or_default();
    let locks =
        [("pnpm-lock.yaml", "pnpm"), (PNPM_SETTINGS, "pnpm"), ("yarn.lock", "yarn"), ("package-lock.json", "npm")];
    let locked = folder.ancestors().find_map(|it| locks.iter().find(|(lock, _)| it.join(lock).exists()));
    match [named, pinned, locked.map_or("", |(_, tool)| tool)].into_iter().find(|it| !["", "auto"].contains(it)) {
        Some("pnpm") => Manager::Pnpm,
        Some("yarn") => Manager::Yarn,
        _ => Manager::Npm,
    }
}

fn edit(text: &str, manager: Manager, source: Option<&Source>) -> Result<String> {
    let root = CstRootNode::parse(text, &ParseOptions::default())?;
    let package = root.object_value().context("it must hold an object")?;
    let lists = |section: &&str, name| package.object_value(section).is_some_and(|it| it.get(name).is_some());
    // npm links to a `file:` folder. The others would copy it, before it has been generated.
    let link = format!("link:{SDK_FOLDER}");
    let sdk = if manager == Manager::Npm { format!("file:{SDK_FOLDER}") } else { link.clone() };
    let listing: Vec<&str> = SECTIONS.into_iter().filter(|section| lists(section, PACKAGE)).collect();
    for section in if listing.is_empty() { &SECTIONS[..1] } else { &listing } {
        set(&package, section, PACKAGE, Some(sdk.clone()))?;
    }
    // These two give components the same SDK: the first under npm, the second under Yarn and pnpm before 11.
    set(&package, "overrides", PACKAGE, Some(format!("${PACKAGE}")))?;
    set(&package, "resolutions", PACKAGE, Some(link))?;

    let script = package.object_value("scripts").and_then(|it| it.get("postinstall")?.value()?.as_string_lit());
    let script = script.map(|it| it.decoded_value()).transpose()?.unwrap_or_default();
    if let Some(source) = source {
        // NODE_ENV=production would leave out a development dependency.
        set(&package, "devDependencies", OWN_PACKAGE, None)?;
        set(&package, "dependencies", OWN_PACKAGE, Some(dependency(source)))?;
        if !script.contains(HOOK) {
            // The project's own script may compile against the SDK.
            let joined = if script.is_empty() { HOOK.to_owned() } else { format!("{HOOK} && {script}") };
            set(&package, "scripts", "postinstall", Some(joined))?;
        }
    } else if let Some(rest) = script.strip_prefix(HOOK).map(|rest| rest.trim_start_matches(" && ")) {
        set(&package, "dependencies", OWN_PACKAGE, None)?;
        set(&package, "scripts", "postinstall", (!rest.is_empty()).then(|| rest.to_owned()))?;
    }
    Ok(root.to_string())
}

fn dependency(source: &Source) -> String {
    match source {
        Source::Git { url, revision } => format!("git+{url}#{revision}"),
        Source::Package(Location::Path(path), _) => format!("file:{path}"),
        other => other.to_string(),
    }
}

fn set(package: &CstObject, section: &str, name: &str, wanted: Option<String>) -> Result<()> {
    match (package.object_value(section).and_then(|it| it.get(name)), wanted) {
        (Some(entry), Some(wanted)) => entry.set_value(wanted.into()),
        (Some(entry), None) => entry.remove(),
        (None, Some(wanted)) => {
            let listed = package.object_value_or_create(section);
            listed.with_context(|| format!("{section} must be an object"))?.append(name, wanted.into());
        }
        (None, None) => {}
    }
    Ok(())
}

/// From version 11, pnpm takes overrides only from this file.
fn override_for_pnpm(planner: &mut Planner, folder: &Path) -> Result<()> {
    let path = folder.join(PNPM_SETTINGS);
    let above = folder.ancestors().map(|it| it.join(PNPM_SETTINGS)).find(|it| it.exists());
    let file = match above {
        Some(own) if own == path => TextFile::read(&path)?,
        Some(shared) => {
            planner.remark(left_alone(&shared));
            return Ok(());
        }
        None => TextFile::new(path, ""),
    };
    // pnpm 9 demands `packages`, and pnpm 12 a word on the install script of a library that Pulumi needs.
    let least = "packages: []\nallowBuilds:\n  protobufjs: false\n";
    let is_blank = file.text.lines().all(|line| line.trim().is_empty() || line.trim().starts_with('#'));
    let text = if is_blank { appended(&file.text, least) } else { file.text.clone() };
    let edited = yaml::merged(&text, &format!("overrides:\n  \"{PACKAGE}\": link:{SDK_FOLDER}\n"));
    planner.change(&file, edited, "components get the same SDK".to_owned())
}
