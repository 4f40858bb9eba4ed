//! Compiles Azure's OpenAPI specs into the catalog.
//!
//! `discovery` sorts files into services and versions. `version` turns each version into resources, functions and
//! types, in parallel. `derive` takes `corrections` from Bicep's types and adds the versions that only they have, and
//! `grow` keeps what was released. Then each service gets its defaults, and is encoded.

mod children;
mod corrections;
mod credentials;
mod defaults;
mod derive;
mod diagnostic;
mod discovery;
mod documents;
mod drafts;
mod finished;
mod functions;
mod grow;
mod inheritance;
mod layer;
mod lock;
mod names;
mod operations;
mod output;
mod overrides;
mod peer;
mod reopened;
mod resource_names;
mod resources;
mod service;
mod twins;
mod type_names;
mod types;
mod version;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use aznative_catalog::store::{self, Defaults, VersionDraft};
use aznative_catalog::{Catalog, Name, Provenance, Service, naming};
use aznative_messages::Hint;
use rayon::prelude::*;

pub use self::diagnostic::{Diagnostic, Skipped};
use self::discovery::ServiceFiles;
pub use self::discovery::service_at;
use self::documents::Tree;
pub use self::layer::Layer;
pub use self::lock::Lock;
pub use self::output::{CatalogFiles, Compiled};
pub use self::overrides::Overrides;
pub use self::peer::Peer;
use self::service::ServiceDraft;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} has no `specification` folder{}", .0.display(), Hint("Name the folder that holds it"))]
    NoSpecs(PathBuf),
    #[error("{} has no `generated` folder{}", .0.display(), Hint("Name the folder that holds Bicep's types"))]
    NoBicepTypes(PathBuf),
    #[error(
        "{folder} holds {file}, which is no part of a catalog{}",
        Hint("Name a new or empty folder, or one that this command wrote")
    )]
    ForeignFile { folder: PathBuf, file: String },
    #[error(transparent)]
    Catalog(#[from] aznative_catalog::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("{file} is not valid: {reason}")]
    Invalid { file: String, reason: String },
    #[error("these overrides match nothing in the specs:\n  {}{}", .0.join("\n  "), Hint("Correct or remove them"))]
    UnmatchedOverrides(Vec<String>),
}

#[derive(Default)]
pub struct Options {
    pub overrides: Overrides,
    /// The base edition's.
    pub lock: Lock,
    /// The locks of the others, by name. An empty one cuts that edition.
    pub editions: BTreeMap<Name, Lock>,
    pub descriptions: bool,
    /// A folder that holds `generated/`, for the versions that the specs lack.
    pub bicep: Option<PathBuf>,
    pub peer: Peer,
    /// What users have, of which nothing may be lost.
    pub released: Option<&'static Catalog>,
    /// These services only.
    pub only: Option<Vec<Name>>,
    pub layer: Option<Layer>,
}

fn service_in(catalog: Option<&'static Catalog>, name: &str) -> Result<Option<&'static Service>, Error> {
    let holding = catalog.filter(|catalog| catalog.summaries().any(|summary| summary.name == name));
    Ok(holding.map(|catalog| catalog.service(name)).transpose()?)
}

/// `specs` holds `specification/`. `progress` hears how many API versions are done, of how many.
pub fn compile(specs: &Path, options: &Options, progress: &(dyn Fn(usize, usize) + Sync)) -> Result<Compiled, Error> {
    let mut found = discovery::discover(specs, &options.overrides)?;
    for summary in options.released.into_iter().flat_map(Catalog::summaries) {
        if let Err(at) = found.binary_search_by(|service| service.name.cmp(&summary.name)) {
            let (name, display_name) = (summary.name.clone(), summary.display_name.clone());
            found.insert(at, ServiceFiles { name, display_name, versions: Vec::new() });
        }
    }
    found.retain(|service| options.only.as_ref().is_none_or(|only| only.contains(&service.name)));
    let (done, total) = (AtomicUsize::new(0), found.iter().map(|service| service.versions.len()).sum());
    let tick = || progress(done.fetch_add(1, Ordering::Relaxed) + 1, total);
    let stand_in = |path: &str| options.overrides.stand_in(path).cloned();
    let tree = Tree::new(specs, &stand_in);
    // A team's own specs may well have a sample's name.
    let is_real = |name: &Name| options.layer.is_some() || !options.overrides.is_sample(name);
    found.retain(|service| is_real(&service.name));
    let specified = found.par_iter().map(|files| ServiceDraft::from_specs(&tree, files, options, &tick));
    let parts: Result<Vec<Compiled>, Error> = match &options.bicep {
        None => specified.map(|service| finish(with_released(service, options)?, options)).collect(),
        Some(folder) => {
            let mut services: Vec<ServiceDraft> = specified.collect();
            derive::correct_versions(&mut services, folder, options)?;
            let services = services.into_par_iter().map(|service| with_released(service, options));
            let mut services = derive::add_versions(services.collect::<Result<_, _>>()?, folder, options)?;
            services.retain(|service| is_real(&service.name));
            twins::add(&mut services, &options.overrides);
            services.into_par_iter().map(|service| finish(service, options)).collect()
        }
    };
    let mut all = Compiled::join(parts?);
    options.overrides.check_all_matched(|service| all.kept.has(service))?;
    all.absent_files = std::mem::take(&mut *tree.absent.lock());
    Ok(all)
}

fn with_released(mut service: ServiceDraft, options: &Options) -> Result<ServiceDraft, Error> {
    service.released = service_in(options.released, &service.name)?;
    // A derived version that no spec has taken over waits for its turn.
    let is_due = |was, is: Option<_>| was != Provenance::Derived || is.is_some();
    let overrides = options.overrides.of(&service.name);
    grow::keep_released(&mut service, overrides, is_due);
    Ok(service)
}

fn finish(mut service: ServiceDraft, options: &Options) -> Result<Compiled, Error> {
    let overrides = options.overrides.of(&service.name);
    grow::keep_released(&mut service, overrides, |was, is| was == Provenance::Derived && is != Some(Provenance::Spec));
    let mut part = Compiled::default();
    let (mut defaults, editions) = defaults::settle(&service, options);
    if !service.versions.is_empty() {
        part.lock.record(&service.name, &defaults);
        for edition in &editions {
            part.editions.entry(edition.name.clone()).or_default().record(&service.name, &edition.defaults);
        }
        part.catalog.editions.extend((!editions.is_empty()).then(|| (service.name.clone(), editions)));
    }
    if let Some(layer) = &options.layer {
        layer.trim(&mut service, &mut defaults)?;
    }
    part.diagnostics.append(&mut service.diagnostics);
    part.skipped.append(&mut service.skipped);
    part.underived.append(&mut service.underived);
    part.corrected.append(&mut service.corrected);
    if let Some(first) = service.kept.first() {
        let mut kept: Vec<VersionDraft> = service.kept.iter().map(|version| version.to_draft()).collect();
        kept.sort_by(|a, b| naming::version_order(&a.api_version).cmp(&naming::version_order(&b.api_version)));
        let encoded = store::encode_service(&kept.iter().collect::<Vec<_>>(), &Defaults::default());
        part.kept.add(first.service.clone(), encoded, None);
    }
    let drafts = service.drafts();
    if !drafts.is_empty() {
        part.resources = drafts.iter().map(|version| version.resources.len()).sum();
        part.functions = drafts.iter().map(|version| version.functions.len()).sum();
        let (summary, encoded) = (service.summary(), store::encode_service(&drafts, &defaults));
        part.catalog.add(summary, encoded, options.descriptions.then(|| service.into_descriptions().encode()));
    }
    Ok(part)
}
