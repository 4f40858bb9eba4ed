//! The API versions of an exported stack, and whether its inputs would pass at newer ones. It sends no request.

use std::collections::BTreeMap;

use aznative_catalog::naming::{Token, is_preview, version_order};
use aznative_catalog::{Catalog, Provenance, ResourceRef};
use aznative_schema::OwnResource;
use pulumi_rpc::{Path, Urn};
use serde::Serialize;

use crate::check;
use crate::error::Result;
use crate::export::{Export, Exported};
use crate::operations::by_id::resource_id;
use crate::secrets::shown_path;
use crate::state::Stored;
use crate::target::{Basis, Target};

/// The resources of one type at one API version.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    /// The token, without a version.
    #[serde(rename = "type")]
    pub token: String,
    pub arm_type: String,
    pub api_version: String,
    pub preview: bool,
    pub retired: bool,
    pub in_catalog: bool,
    /// The token serves any ARM type.
    #[serde(skip)]
    pub is_generic: bool,
    /// The catalog has some version of the type.
    #[serde(skip)]
    pub is_known_type: bool,
    pub newest_stable: Option<&'static str>,
    pub resources: Vec<Audited>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Audited {
    pub urn: String,
    pub name: String,
    /// At the newest stable version. None if there is none, or if the resource's inputs are of no fixed shape.
    pub passes: Option<bool>,
    /// The inputs that would fail there.
    pub failing_inputs: Vec<String>,
}

pub fn audit(catalog: &'static Catalog, export: &Export) -> Result<Vec<Usage>> {
    let mut usages: BTreeMap<_, Usage> = BTreeMap::new();
    for resource in export.resources() {
        let Some(token) = Token::parse(&resource.token) else { continue };
        let mut usage = usage_of(catalog, token, resource).map_err(|error| error.about(&resource.urn))?;
        let (resources, key) = (
            std::mem::take(&mut usage.resources),
            (usage.token.clone(), usage.arm_type.clone(), usage.api_version.clone()),
        );
        usages.entry(key).or_insert(usage).resources.extend(resources);
    }
    Ok(usages.into_values().collect())
}

fn usage_of(catalog: &'static Catalog, token: Token, resource: &Exported) -> Result<Usage> {
    let stored = Stored::decode(resource.state())?;
    let own = OwnResource::named(token);
    // A type that only a private catalog has is still reported.
    let target = Target::of_token(catalog, &resource.token).ok().map(|target| target.resolve(Basis::Stored(&stored)));
    let recorded = stored.outputs.versions.of_requests().or(stored.inputs.versions.of_requests());
    let api_version =
        recorded.or(target.as_ref().map(|target| target.api_version.as_str())).unwrap_or("unknown").to_owned();
    let is_generic = own.is_some() || target.as_ref().is_some_and(|target| target.version_param().is_some());
    let typed = target.filter(|_| !is_generic);
    let id = if own.is_some() { resource_id(&stored.inputs).unwrap_or_default() } else { stored.id.clone() };
    let known = match &typed {
        Some(target) => Some(target.own),
        None => catalog.best_for_id(&id)?.first().copied(),
    };
    let versions: Vec<ResourceRef> = match known {
        Some(known) => catalog.service(&known.version.service.name)?.versions_of(known),
        None => Vec::new(),
    };
    let in_use = versions.iter().find(|it| it.api_version().eq_ignore_ascii_case(&api_version));
    let newest_stable = versions.iter().rev().find(|it| it.version.is_stable()).map(ResourceRef::api_version);
    let failing = typed.filter(|_| !resource.external).zip(newest_stable).map(|(target, newest)| {
        let faults = check::faults_at(&target.moved_to(newest), &stored.inputs);
        let mut paths: Vec<Path> = faults.iter().map(|fault| shown_path(&fault.path, [&stored.inputs])).collect();
        paths.sort();
        paths.dedup();
        paths.iter().map(Path::to_string).collect::<Vec<_>>()
    });
    let urn = Urn(resource.urn.clone());
    let passes = failing.as_ref().map(Vec::is_empty);
    Ok(Usage {
        token: Token { namespace: None, ..token }.to_string(),
        arm_type: known.map_or_else(|| aznative_catalog::path::arm_type(&id), |known| known.def.arm_type.to_string()),
        preview: api_version.starts_with(|c: char| c.is_ascii_digit()) && is_preview(&api_version),
        retired: in_use.is_some_and(|it| it.version.provenance == Provenance::Retired),
        in_catalog: in_use.is_some(),
        is_generic,
        is_known_type: known.is_some(),
        api_version,
        newest_stable,
        resources: vec![Audited {
            name: urn.name().to_owned(),
            urn: urn.0,
            passes,
            failing_inputs: failing.unwrap_or_default(),
        }],
    })
}

impl Usage {
    /// It is a preview, and there is, or may be, a stable version to move on to.
    pub fn is_needless_preview(&self) -> bool {
        self.preview && (self.is_behind() || !self.is_known_type)
    }

    /// Whether there is a later stable version.
    pub fn is_behind(&self) -> bool {
        self.newest_stable.is_some_and(|newest| version_order(newest) > version_order(&self.api_version))
    }
}
