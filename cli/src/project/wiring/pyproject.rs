//! `pyproject.toml`, for uv and Poetry.

use anyhow::{Context, Result, bail};
use aznative_messages::Refused;
use aznative_schema::PROJECT_VERSION;
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike};

use super::requirements::{PACKAGE, name_in};
use crate::project::settings::{push_in_style, replace_value};
use crate::text::TextFile;

/// Where requirements stand beside `project.dependencies`. `*` is any key.
const OTHER_LISTS: [&str; 5] = [
    "project.optional-dependencies.*",
    "dependency-groups.*",
    "tool.uv.dev-dependencies",
    "tool.uv.constraint-dependencies",
    "tool.uv.override-dependencies",
];
const POETRY_GROUPS: [&str; 2] = ["tool.poetry.group.*.dependencies", "tool.poetry.dev-dependencies"];

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Uv,
    Poetry,
    /// Neither `Pulumi.yaml` nor a lock file names one.
    Unknown,
}

pub fn edit(file: &TextFile, sdk: &str, tool: Tool) -> Result<String> {
    let mut document: DocumentMut = file.text.parse()?;
    let texts = |key: &str| -> Option<Vec<String>> {
        let list = document.get("project")?.get(key)?.as_array()?;
        Some(list.iter().filter_map(|it| it.as_str()).map(str::to_owned).collect())
    };
    let (listed, is_dynamic) =
        (texts("dependencies"), texts("dynamic").is_some_and(|it| it.contains(&"dependencies".into())));
    let poetry = document.get("tool").and_then(|tools| tools.get("poetry")).filter(|_| tool != Tool::Uv);
    let is_poetry = tool == Tool::Poetry || poetry.is_some();
    // A build backend that reads requirements.txt cannot parse the line for the SDK.
    let reads_requirements = is_dynamic && document.get("tool").is_some_and(names_requirements);
    let has_poetry_lists = poetry.is_some_and(|it| it.get("dependencies").or(it.get("group")).is_some());
    let is_listed_by_poetry =
        listed.is_none() && (has_poetry_lists || (is_poetry && !document.contains_key("project")));
    let needs_pulumi = listed.iter().flatten().any(|it| name_in(it).starts_with("pulumi"));
    let stands_alone =
        tool != Tool::Unknown || reads_requirements || !file.path.with_file_name("requirements.txt").exists();
    if !(needs_pulumi || is_listed_by_poetry || (stands_alone && document.contains_key("project"))) {
        // It holds only the settings of tools.
        return Ok(file.text.clone());
    }
    if is_dynamic && !is_listed_by_poetry {
        bail!(Refused::new(
            "its dependencies are dynamic, so it cannot list the SDK",
            "List them under [project] instead"
        ));
    }

    let before = document.to_string();
    for list in OTHER_LISTS {
        each_at(document.as_item_mut(), list, &mut |list| list.as_array_mut().into_iter().for_each(|it| _ = pin(it)));
    }
    if !is_listed_by_poetry {
        let dependencies = table_at(&mut document, &["project"])?.entry("dependencies").or_insert(Array::new().into());
        let dependencies = dependencies.as_array_mut().context("project.dependencies must be a list")?;
        if !pin(dependencies) {
            push_in_style(dependencies, requirement());
        }
    }
    if is_poetry {
        let mut is_in_a_group = false;
        for group in POETRY_GROUPS {
            each_at(document.as_item_mut(), group, &mut |group| {
                if let Some(group) = group.as_table_like_mut().filter(|group| key_in(*group).is_some()) {
                    point(group, sdk, "develop");
                    is_in_a_group = true;
                }
            });
        }
        let main = table_at(&mut document, &["tool", "poetry", "dependencies"])?;
        if key_in(main).is_some() || !is_in_a_group || !is_listed_by_poetry {
            point(main, sdk, "develop");
        }
    } else {
        point(table_at(&mut document, &["tool", "uv", "sources"])?, sdk, "editable");
    }
    Ok(Some(document.to_string()).filter(|after| *after != before).unwrap_or_else(|| file.text.clone()))
}

fn names_requirements(item: &Item) -> bool {
    match item.as_table_like() {
        Some(table) => table.iter().any(|(_, inner)| names_requirements(inner)),
        None => item.to_string().contains("requirements.txt"),
    }
}

/// By a version that no index has, so that a tool which ignores the source fails and does not take the other package.
fn requirement() -> String {
    format!("{PACKAGE}=={PROJECT_VERSION}")
}

/// False if the list lacks the package.
fn pin(list: &mut Array) -> bool {
    let text = |at: usize| list.get(at).and_then(|entry| entry.as_str()).map(str::to_owned).unwrap_or_default();
    let found: Vec<_> = (0..list.len()).map(|at| (at, text(at))).filter(|(_, it)| name_in(it) == PACKAGE).collect();
    for (at, _) in found.iter().filter(|(_, text)| *text != requirement()) {
        list.replace(*at, requirement());
    }
    !found.is_empty()
}

fn key_in(table: &dyn TableLike) -> Option<String> {
    table.iter().map(|(key, _)| key.to_owned()).find(|key| name_in(key) == PACKAGE)
}

fn point(sources: &mut dyn TableLike, sdk: &str, flag: &str) {
    let key = key_in(sources).unwrap_or_else(|| PACKAGE.to_owned());
    let source = sources.entry(&key).or_insert(Item::None);
    let plain = |path: &str| path.trim_start_matches("./").to_owned();
    if source.get("path").and_then(Item::as_str).map(plain) != Some(plain(sdk)) {
        let table = InlineTable::from_iter([("path", toml_edit::Value::from(sdk)), (flag, true.into())]);
        replace_value(source, table.into());
    }
}

fn each_at(item: &mut Item, path: &str, work: &mut dyn FnMut(&mut Item)) {
    if path.is_empty() {
        return work(item);
    }
    let (step, rest) = path.split_once('.').unwrap_or((path, ""));
    let members = item.as_table_like_mut().into_iter().flat_map(|table| table.iter_mut());
    members.filter(|(key, _)| step == "*" || key.get() == step).for_each(|(_, inner)| each_at(inner, rest, work));
}

fn table_at<'d>(document: &'d mut DocumentMut, path: &[&str]) -> Result<&'d mut dyn TableLike> {
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for key in path {
        let mut missing = Table::new();
        missing.set_implicit(true);
        let found = table.entry(key).or_insert(missing.into()).as_table_like_mut();
        table = found.with_context(|| format!("{} must be a table", path.join(".")))?;
    }
    Ok(table)
}
