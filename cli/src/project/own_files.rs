//! What each route has under `.aznative/` beside the SDK, and which of it is committed.

use std::env::consts::EXE_SUFFIX;

use anyhow::Result;
use aznative_messages::Shell;
use aznative_schema::PROJECT_VERSION;

use super::route::Route;
use super::settings::Settings;
use super::source::{Kind, Location, Source};
use crate::names;

const BACKEND: &str = "_aznative_backend.py";
pub const NOTE: &str = "bin/aznative-project.json";
/// The file that lets `sync` see that it has nothing to do. It is not committed.
pub const STAMP: &str = ".synced";
pub const CACHE: &str = "cache";

/// A path from `.aznative/`, and the text there.
pub type File = (String, String);

/// Where the program itself lies, under each of its names.
pub fn programs(settings: &Settings) -> Vec<String> {
    let command = format!("aznative{EXE_SUFFIX}");
    match settings.route() {
        Route::Launcher => vec![format!("{CACHE}/{}/{command}", settings.release())],
        _ => vec![format!("bin/{}", names::provider_file()), command],
    }
}

/// All but those of the SDK.
pub fn files(settings: &Settings) -> Result<Vec<File>> {
    let mut files = if settings.route() == Route::Launcher { launchers(settings)? } else { Vec::new() };
    // Pulumi refuses to install while a plugin's folder is missing.
    files.push(("bin/.gitkeep".into(), String::new()));
    files.push((".gitattributes".into(), "* -text linguist-generated\n".into()));
    let mut tracked: Vec<&str> = files.iter().map(|(path, _)| path.as_str()).collect();
    let backend = format!("sdk/{BACKEND}");
    tracked.extend(match settings.route() {
        Route::ByHand => vec![],
        Route::Pip => vec!["sdk/pyproject.toml", &backend],
        Route::Npm => vec!["sdk/package.json"],
        Route::Launcher if settings.language.sdk().is_none() => vec![NOTE],
        Route::Launcher => vec![NOTE, "sdk/**"],
    });
    let tracked: String = tracked.iter().map(|path| format!("!/{path}\n")).collect();
    let ignored = format!(
        "# Made by `aznative sync`.\n*\n!/.gitignore\n!/bin/\n!/sdk/\n{tracked}/sdk/bin/\n/sdk/obj/\n.DS_Store\n"
    );
    files.push((".gitignore".into(), ignored));
    Ok(files)
}

/// The files that take the place of the generator's, by their paths within the SDK.
pub fn sdk_files(settings: &Settings) -> Vec<File> {
    let Some(source) = settings.source.as_ref().filter(|_| settings.route() == Route::Pip) else { return Vec::new() };
    let (requirement, wheel) = match source {
        Source::Index(_) => (source.to_string(), String::new()),
        Source::Package(Location::Path(path), _) => (String::new(), path.clone()),
        _ => {
            let checksum = settings.sha256.as_ref().map(|sum| format!("#sha256={sum}")).unwrap_or_default();
            (format!("aznative @ {source}{checksum}"), String::new())
        }
    };
    let values = [("RELEASE", settings.release()), ("REQUIREMENT", requirement), ("WHEEL", wheel)];
    let literal = |(name, value): (&str, String)| (format!("{name} = "), serde_json::json!(value).to_string());
    let backend = filled(include_str!("../../project-files/backend.py"), values.map(literal));
    let version = [("version = ".to_owned(), format!("{PROJECT_VERSION:?}"))];
    let project = filled(include_str!("../../project-files/pyproject.toml"), version);
    vec![(BACKEND.into(), backend), ("pyproject.toml".into(), project)]
}

/// All that only [`Route::Launcher`] has.
pub fn launcher_paths() -> [String; 4] {
    let provider = format!("bin/{}", names::PROVIDER);
    ["aznative".into(), "aznative.cmd".into(), provider.clone(), format!("{provider}.cmd")]
}

fn launchers(settings: &Settings) -> Result<Vec<File>> {
    let (kind, location, revision) = match &settings.source {
        Some(Source::Git { url, revision }) => ("git", url.to_string(), revision.as_str()),
        Some(Source::Package(location, Kind::Wheel)) => ("wheel", location.to_string(), ""),
        Some(Source::Package(location, Kind::Npm)) => ("npm", location.to_string(), ""),
        Some(Source::Package(location, Kind::Archive)) => ("archive", location.to_string(), ""),
        Some(Source::Index(_)) | None => return Ok(Vec::new()),
    };
    let (release, checksum) = (settings.release(), settings.sha256.as_deref().unwrap_or_default());
    let values = [
        ("release", &*release),
        ("kind", kind),
        ("location", &location),
        ("revision", revision),
        ("checksum", checksum),
    ];
    let for_sh = values.iter().map(|(name, value)| (format!("{name}="), Shell::Posix.word(value)));
    let for_cmd = values.map(|(name, value)| (format!("set \"{name}="), format!("{}\"", value.replace('%', "%%"))));
    let texts = [
        filled(include_str!("../../project-files/aznative.sh"), for_sh),
        filled(include_str!("../../project-files/aznative.cmd"), for_cmd).replace('\n', "\r\n"),
        format!("#!/bin/sh\nexec \"$(dirname \"$0\")/../aznative\" {} \"$@\"\n", names::PROVIDER_FLAG),
        format!("@\"%~dp0..\\aznative.cmd\" {} %*\r\n", names::PROVIDER_FLAG),
    ];
    Ok(launcher_paths().into_iter().zip(texts).collect())
}

/// Gives each value to the first line that starts with its prefix, so that the files are valid as they stand.
fn filled(template: &str, values: impl IntoIterator<Item = (String, String)>) -> String {
    let mut lines: Vec<String> = template.lines().map(str::to_owned).collect();
    for (prefix, value) in values {
        lines
            .iter_mut()
            .filter(|line| line.starts_with(&prefix))
            .take(1)
            .for_each(|line| *line = prefix.clone() + &value);
    }
    lines.join("\n") + "\n"
}
