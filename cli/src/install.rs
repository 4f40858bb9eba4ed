//! `aznative install`

use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use aznative_catalog::{PACKAGE, pulumi_home};
use aznative_messages::Refused;
use aznative_schema::VERSION;
use fs_err as fs;

use crate::names;
use crate::text::Staged;

/// Tells our folders from those of pulumi-azure-native, whose plugin has the same name.
const MARKER: &str = ".aznative";

#[derive(clap::Args)]
pub struct Arguments {
    /// Also serve programs whose SDK has this version, such as pulumi-azure-native's 3.28.0
    #[arg(long, value_name = "VERSION")]
    for_sdk: Option<String>,
    /// Replace pulumi-azure-native's own plugin, if it is installed under the same version
    #[arg(long)]
    force: bool,
}

fn plugin_folder() -> Result<PathBuf> {
    Ok(pulumi_home().ok_or_else(|| Refused::new("there is no home folder", "Set PULUMI_HOME"))?.join("plugins"))
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let (name, provider) = (names::provider_file(), env::current_exe()?);
    let (plugins, prefix) = (plugin_folder()?, format!("resource-{PACKAGE}-v"));
    let entries = fs::read_dir(&plugins).into_iter().flatten().flatten();
    // A release archive has no marker, but holds this command too.
    let is_ours = |folder: &Path| {
        [MARKER, &format!("aznative{}", env::consts::EXE_SUFFIX)].iter().any(|file| folder.join(file).exists())
    };
    let theirs = entries.filter(|entry| entry.path().is_dir() && !is_ours(&entry.path()));
    let mut peers: Vec<String> =
        theirs.filter_map(|entry| Some(entry.file_name().to_str()?.strip_prefix(&prefix)?.to_owned())).collect();

    peers.sort();

    let for_sdk = arguments.for_sdk.as_deref().map(|version| version.trim_start_matches('v'));
    if let Some(version) = for_sdk.filter(|version| semver::Version::parse(version).is_err()) {
        bail!(Refused::new(
            format!("--for-sdk cannot take {version:?}"),
            "Give the exact version of the SDK, such as 3.28.0"
        ));
    }
    let is_replaced = |peer: &String| peer == VERSION || Some(peer.as_str()) == for_sdk;
    if let Some(version) = peers.iter().find(|peer| is_replaced(peer) && !arguments.force) {
        bail!(Refused::new(
            format!("pulumi-azure-native {version} is installed"),
            "Add --force to replace it, for every stack on this machine"
        ));
    }
    peers.retain(|peer| !is_replaced(peer));
    for version in [VERSION].into_iter().chain(for_sdk) {
        let folder = plugins.join(format!("{prefix}{version}"));
        copy_into(&provider, &folder, &name).with_context(|| format!("cannot install into {}", folder.display()))?;
        writeln!(out, "Installed {}", folder.join(&name).display())?;
    }
    if let Some(version) = for_sdk {
        writeln!(out, "It now serves programs whose SDK has the version {version}. To go back:")?;
        writeln!(out, "  pulumi plugin rm resource {PACKAGE} {version}")?;
    }

    match (which::which(&name).ok(), peers.is_empty()) {
        (Some(file), _) => writeln!(
            out,
            "Note: {} is on PATH. Pulumi prefers it to every installed plugin{}. Remove it, or set \
             PULUMI_IGNORE_AMBIENT_PLUGINS=true, to let each SDK pick its own.",
            file.display(),
            if peers.is_empty() {
                String::new()
            } else {
                format!(", so it shadows pulumi-azure-native {}", peers.join(", "))
            },
        )?,
        (None, false) => writeln!(
            out,
            "pulumi-azure-native {} is installed too. Its own SDKs keep using it, and so do commands that name no version: \
             write {PACKAGE}@{VERSION} there.",
            peers.join(", ")
        )?,
        (None, true) => {}
    }
    Ok(())
}

fn copy_into(provider: &Path, folder: &Path, name: &str) -> Result<()> {
    Staged::new(&folder.join(name), &fs::read(provider)?, true)?.put_in_place()?;
    Ok(fs::write(folder.join(MARKER), VERSION)?)
}
