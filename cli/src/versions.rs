//! `aznative versions` and `aznative diff`

use std::io::Write;

use anyhow::{Result, bail};
use aznative_catalog::{Catalog, Error, Provenance, ResourceRef};
use aznative_codegen::changes::{compare_resources, has_property};
use aznative_messages::Refused;
use serde::Serialize;

use crate::lookup::lineages;

#[derive(clap::Args)]
pub struct VersionsArguments {
    /// A token, `app.ManagedEnvironment`, an ARM type or a resource id
    resource: String,
    /// Show which versions have this property, such as `workloadProfiles.name`
    #[arg(long, value_name = "PATH")]
    property: Option<String>,
    /// An array of {token, apiVersion, default, source}, and hasProperty with --property
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct DiffArguments {
    /// A token, `app.ManagedEnvironment`, an ARM type or a resource id
    resource: String,
    /// The version to start from, such as 2022-10-01
    from: String,
    /// The version to move to
    to: String,
    /// An array of {path, kind, detail, breaking}
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    token: String,
    api_version: &'static str,
    default: bool,
    source: Provenance,
    #[serde(skip_serializing_if = "Option::is_none")]
    has_property: Option<bool>,
}

pub fn versions(catalog: &'static Catalog, arguments: &VersionsArguments, out: &mut impl Write) -> Result<()> {
    let (lineages, mut rows) = (lineages(catalog, &arguments.resource)?, Vec::new());
    for &resource in lineages.iter().flatten() {
        let defaults = &catalog.service(&resource.version.service.name)?.defaults().resources;
        rows.push(Row {
            token: resource.token().to_string(),
            api_version: resource.api_version(),
            default: defaults.get(&resource.def.name) == Some(&resource.version.api_version),
            source: resource.version.provenance,
            has_property: arguments.property.as_ref().map(|path| has_property(resource, path)),
        });
    }
    if arguments.json {
        return crate::print_json(&rows, out);
    }
    for row in &rows {
        let has = row.has_property.map_or("", |has| if has { "yes  " } else { "no   " });
        let notes = [row.default.then_some("default"), (row.source != Provenance::Spec).then(|| row.source.describe())];
        let notes: String = notes.iter().flatten().map(|note| format!("  ({note})")).collect();
        writeln!(out, "{:20}{has}{}{notes}", row.api_version, row.token)?;
    }
    if let Some(path) = arguments.property.as_ref().filter(|_| rows.iter().all(|row| row.has_property == Some(false))) {
        let end = lineages.first().and_then(|versions| versions.last()).map(ResourceRef::catalog_end);
        writeln!(out, "No version has {path}. {}", end.unwrap_or_default())?;
    }
    Ok(())
}

pub fn diff(catalog: &'static Catalog, arguments: &DiffArguments, out: &mut impl Write) -> Result<()> {
    let lineages = lineages(catalog, &arguments.resource)?;
    let at = |lineage: &[ResourceRef], spelling: &str| {
        let namespace = aznative_catalog::naming::namespace(spelling);
        let found = lineage.iter().copied().find(|resource| resource.version.namespace == namespace);
        found.ok_or_else(|| {
            Error::unknown(
                format!("version of {} called", arguments.resource),
                spelling,
                lineage.iter().map(ResourceRef::api_version),
            )
        })
    };
    let pairs: Vec<_> = lineages
        .iter()
        .map(|lineage| Ok::<_, Error>((at(lineage, &arguments.from)?, at(lineage, &arguments.to)?)))
        .collect();
    let (from, to) = match pairs.iter().flatten().collect::<Vec<_>>()[..] {
        [&only] => only,
        [] => pairs[0].clone()?,
        ref several => {
            let names: Vec<String> =
                several.iter().map(|(from, _)| format!("{}.{}", from.token().module, from.def.name)).collect();
            bail!(Refused::new(
                format!("{} is several resources", arguments.resource),
                format!("Name one of {}", names.join(", "))
            ));
        }
    };
    let differences = compare_resources(from, to).differences;
    if arguments.json {
        return crate::print_json(&differences, out);
    }
    writeln!(out, "{}.{}, from {} to {}", to.token().module, to.def.name, from.api_version(), to.api_version())?;
    let width = differences.iter().map(|difference| difference.path.len()).max().unwrap_or_default().min(64);
    for group in differences.chunk_by(|a, b| a.breaking == b.breaking) {
        writeln!(out, "\n{}", if group[0].breaking { "Breaking:" } else { "Compatible:" })?;
        for difference in group {
            writeln!(out, "  {:width$}  {}", difference.path, difference.detail)?;
        }
    }
    if differences.is_empty() {
        writeln!(out, "No differences.")?;
    }
    Ok(())
}
