//! Edits of YAML that keep its comments and layout.

use anyhow::{Context, Result};
use aznative_messages::Refused;
use saphyr::{LoadableYamlNode, Yaml};
use yaml_edit::{Document, Mapping, YamlFile, YamlNode};

pub fn parse(text: &str) -> Result<Yaml<'_>> {
    Yaml::load_from_str(text)?.into_iter().next().context("it is empty")
}

/// `text` with all that `wanted` has. An item of a list is told by its `name`.
pub fn merged(text: &str, wanted: &str) -> Result<String> {
    let mut meant = parse(text)?;
    merge_meaning(&mut meant, &parse(wanted)?);
    if meant == parse(text)? {
        return Ok(text.to_owned());
    }
    let edit = || {
        let file: YamlFile = text.parse().ok()?;
        merge_text(&file.document()?.as_mapping()?, &wanted.parse::<Document>().ok()?.as_mapping()?);
        Some(file.to_string())
    };
    // Anchors and the like could give an edit another meaning, so a second parser has to agree.
    let edited = edit().filter(|edited| parse(edited).is_ok_and(|found| found == meant));
    let hint = format!("Add this to it, and run the command again:\n{wanted}");
    edited.ok_or_else(|| Refused::new("an edit might change its meaning", hint).into())
}

fn merge_meaning<'t>(into: &mut Yaml<'t>, wanted: &Yaml<'t>) {
    match (into, wanted) {
        (Yaml::Mapping(into), Yaml::Mapping(wanted)) => {
            for (key, wanted) in wanted {
                match into.get_mut(key) {
                    Some(found) => merge_meaning(found, wanted),
                    None => drop(into.insert(key.clone(), wanted.clone())),
                }
            }
        }
        (Yaml::Sequence(into), Yaml::Sequence(wanted)) => {
            for item in wanted {
                match into.iter_mut().find(|found| found.as_mapping_get("name") == item.as_mapping_get("name")) {
                    Some(found) => merge_meaning(found, item),
                    None => into.push(item.clone()),
                }
            }
        }
        (into, wanted) => *into = wanted.clone(),
    }
}

fn merge_text(into: &Mapping, wanted: &Mapping) {
    let name = |item: &YamlNode| Some(item.as_mapping()?.get("name")?.as_scalar()?.as_string());
    for (key, wanted) in wanted.iter() {
        match (into.get(&key), &wanted) {
            (Some(YamlNode::Mapping(found)), YamlNode::Mapping(wanted)) => merge_text(&found, wanted),
            (Some(YamlNode::Sequence(found)), YamlNode::Sequence(wanted)) => {
                for item in wanted.values() {
                    match (found.values().find(|it| name(it) == name(&item)), &item) {
                        (Some(YamlNode::Mapping(same)), YamlNode::Mapping(item)) => merge_text(&same, item),
                        _ => found.push(&item),
                    }
                }
            }
            _ => into.set(&key, &wanted),
        }
    }
}
