//! `requirements.txt`, and the files that it includes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Result, bail};
use aznative_messages::Refused;
use regex_lite::Regex;

use super::planner::Planner;
use crate::text::{TextFile, appended};

pub const PACKAGE: &str = "pulumi-azure-native";

/// A line with those that continue it. pip takes a bare CR for a line end too.
static ENTRY: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:[^#\r\n]*\\(?:\r\n|\r|\n))*[^\r\n]*(?:\r\n|\r|\n|$)"));
static INCLUDE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^(?:-[rc]|--requirement|--constraint)[=\s]*["']?([^"']+)"#));
static EDITABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:-e|--editable)[=\s]*"));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the patterns are constants")
}

/// The name that a requirement starts with, as pip compares names.
pub fn name_in(requirement: &str) -> String {
    let name = requirement.trim_start().chars().take_while(|c| c.is_ascii_alphanumeric() || "-_.".contains(*c));
    name.map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' }).collect()
}

/// Each as what it requires, and its comment and line end.
fn entries(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let split = |entry: &'_ str| entry.split('#').next().unwrap_or(entry).trim_end().len();
    ENTRY.find_iter(text).map(move |entry| entry.as_str().split_at(split(entry.as_str())))
}

pub fn wire(planner: &mut Planner, path: &Path) -> Result<()> {
    if !dunce::canonicalize(path)?.starts_with(planner.project.folder()) {
        bail!(Refused::new(
            "requirements.txt links to a file that other projects may share",
            "Make it a file that includes that one by -r"
        ));
    }
    let (mut pending, mut seen) = (vec![path.to_owned()], HashSet::new());
    while let Some(next) = pending.pop().map(|it| dunce::canonicalize(&it).unwrap_or(it)) {
        if !seen.insert(next.clone()) {
            continue;
        }
        let (file, name) = (TextFile::read(&next)?, planner.name_of(&next));
        let has_hash = |(entry, _): (&str, _)| {
            (entry.contains("--hash") && name_in(entry) != PACKAGE) || entry.contains("--require-hashes")
        };
        if entries(&file.text).any(has_hash) {
            bail!(Refused::new(
                format!("{name} has hashes, and pip then refuses a folder such as the SDK"),
                "Take the hashes out, or move to uv or Poetry, whose lock files keep them"
            ));
        }
        pending.extend(included(&file));
        let rest: String =
            entries(&file.text).filter(|(it, _)| name_in(it) != PACKAGE).flat_map(<[_; 2]>::from).collect();
        if seen.len() > 1 && rest != file.text {
            if !next.starts_with(planner.project.folder()) {
                bail!(Refused::new(
                    format!("{name} asks for {PACKAGE}, and other projects may share it"),
                    "Move that line to those that need it"
                ));
            }
            planner.change(&file, Ok(rest), format!("it no longer asks for {PACKAGE}"))?;
        }
    }
    planner.point_at_sdk(path, |file, sdk| Ok(edit(file, sdk)))
}

/// Those on this machine that exist. pip itself names any that does not.
fn included(file: &TextFile) -> Vec<PathBuf> {
    let names = entries(&file.text).filter_map(|(entry, _)| Some(INCLUDE.captures(entry.trim())?.get(1)?.as_str()));
    names.map(|name| file.path.with_file_name("").join(name)).filter(|path| path.is_file()).collect()
}

fn edit(file: &TextFile, sdk: &str) -> String {
    let wanted = format!("-e {sdk}");
    let is_generated = |path: &str| {
        path.trim_start_matches("./") == sdk.trim_start_matches("./")
            || (path.starts_with(['.', '/']) && file.path.with_file_name("").join(path).join(".aznative-sdk").exists())
    };
    let (mut text, mut has_sdk) = (String::new(), false);
    for (entry, end) in entries(&file.text) {
        if name_in(entry) != PACKAGE && !is_generated(&EDITABLE.replace(entry.trim(), "")) {
            text.extend([entry, end]);
        } else if !std::mem::replace(&mut has_sdk, true) {
            text.extend([&wanted, end]);
        }
    }
    if has_sdk { text } else { appended(&text, &format!("{wanted}\n")) }
}
