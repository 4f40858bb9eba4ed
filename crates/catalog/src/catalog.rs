//! Finds services, and decodes each on first use.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::editions::{self, Editions};
use crate::naming::{Token, is_preview, version_order};
use crate::{
    Descriptions, Error, FunctionRef, LegacyName, Name, Provenance, ResourceRef, Service, ServiceSummary, Version,
    path, store,
};

/// Names a folder made by `aznative catalog`, whose versions add to the built-in ones and win over them.
pub const CATALOG_VARIABLE: &str = "AZNATIVE_CATALOG";

/// A catalog's files as a binary embeds them, by path.
pub type Embedded = &'static [(&'static str, &'static [u8])];

#[derive(Clone)]
enum Origin {
    Embedded(Embedded),
    Folder(PathBuf),
}

struct Shelf {
    summary: ServiceSummary,
    /// Never empty. A later one wins.
    origins: Vec<Origin>,
    service: OnceLock<Result<Service, Error>>,
    descriptions: OnceLock<Result<Descriptions, Error>>,
}

/// A catalog is opened once and lives as long as the process, which is why it hands out `'static` references.
pub struct Catalog {
    shelves: BTreeMap<Name, Shelf>,
    origins: Vec<Origin>,
    editions: Editions<'static>,
    edition: &'static str,
    /// What [`Catalog::candidates`] has found, by ARM type in lower case.
    by_type: Mutex<HashMap<String, Arc<[ResourceRef]>>>,
}

impl Origin {
    fn has(&self, file: &str) -> bool {
        match self {
            Origin::Folder(folder) => folder.join(file).exists(),
            Origin::Embedded(files) => files.iter().any(|(name, _)| *name == file),
        }
    }

    fn read(&self, file: &str) -> Result<Cow<'static, [u8]>, Error> {
        let unreadable = |path: PathBuf, reason: String| Error::Unreadable { path, reason };
        match self {
            Origin::Folder(folder) => {
                let path = folder.join(file);
                std::fs::read(&path).map(Cow::Owned).map_err(|error| unreadable(path, error.to_string()))
            }
            Origin::Embedded(files) => match files.iter().find(|(name, _)| *name == file) {
                Some((_, bytes)) => Ok(Cow::Borrowed(bytes)),
                None => Err(unreadable(file.into(), "it is not built in".into())),
            },
        }
    }
}

impl Catalog {
    pub fn embedded(files: Embedded) -> Result<&'static Catalog, Error> {
        Catalog::layered(&[Origin::Embedded(files)])
    }

    /// The built-in catalog, under a project's and then the one that [`CATALOG_VARIABLE`] names, where they exist.
    pub fn of_project(built_in: Embedded, project: Option<PathBuf>) -> Result<&'static Catalog, Error> {
        let private = std::env::var_os(CATALOG_VARIABLE).filter(|folder| !folder.is_empty()).map(PathBuf::from);
        Catalog::over(built_in, project.filter(|folder| folder.exists()).into_iter().chain(private))
    }

    /// The built-in catalog, under those in some folders.
    pub fn over(built_in: Embedded, folders: impl IntoIterator<Item = PathBuf>) -> Result<&'static Catalog, Error> {
        let layers = folders.into_iter().map(Origin::Folder);
        Catalog::layered(&std::iter::once(Origin::Embedded(built_in)).chain(layers).collect::<Vec<_>>())
    }

    /// Only what `folder` holds.
    pub fn open(folder: &Path) -> Result<&'static Catalog, Error> {
        Catalog::layered(&[Origin::Folder(folder.to_owned())])
    }

    /// This catalog with the defaults of another edition. A catalog opens in [`editions::BASE`].
    pub fn in_edition(&'static self, name: &str) -> Result<&'static Catalog, Error> {
        let latest = self.editions().filter(|known| editions::is_dated(known)).max();
        let Some(edition) =
            self.editions().find(|known| *known == name).or(latest.filter(|_| name == editions::LATEST))
        else {
            return Err(Error::NoEdition { name: name.to_owned(), known: self.editions().collect() });
        };
        if edition == self.edition {
            return Ok(self);
        }
        Ok(Box::leak(Box::new(Catalog { edition, ..Catalog::read(&self.origins)? })))
    }

    pub fn edition(&self) -> &'static str {
        self.edition
    }

    pub fn editions(&'static self) -> impl Iterator<Item = &'static str> {
        [editions::BASE].into_iter().chain(self.editions.names.iter().copied())
    }

    fn layered(origins: &[Origin]) -> Result<&'static Catalog, Error> {
        Ok(Box::leak(Box::new(Catalog::read(origins)?)))
    }

    fn read(origins: &[Origin]) -> Result<Catalog, Error> {
        let mut shelves: BTreeMap<Name, Shelf> = BTreeMap::new();
        for origin in origins {
            let index: Vec<ServiceSummary> = store::unpack(store::INDEX_FILE, &origin.read(store::INDEX_FILE)?)?;
            for summary in index {
                if let Some(shelf) = shelves.get_mut(&summary.name) {
                    shelf.summary.extend(summary);
                    shelf.origins.push(origin.clone());
                } else {
                    let (origins, (service, descriptions)) = (vec![origin.clone()], Default::default());
                    shelves.insert(summary.name.clone(), Shelf { summary, origins, service, descriptions });
                }
            }
        }
        let holder = origins.first().filter(|lowest| lowest.has(editions::FILE));
        let editions = holder.map(|origin| store::unpack(editions::FILE, &origin.read(editions::FILE)?)).transpose()?;
        Ok(Catalog {
            shelves,
            origins: origins.to_vec(),
            editions: editions.unwrap_or_default(),
            edition: editions::BASE,
            by_type: Mutex::default(),
        })
    }

    /// Sorted by name.
    pub fn summaries(&'static self) -> impl Iterator<Item = &'static ServiceSummary> {
        self.shelves.values().map(|shelf| &shelf.summary)
    }

    pub fn services(&'static self) -> Result<Vec<&'static Service>, Error> {
        self.shelves.keys().map(|name| self.service(name)).collect()
    }

    fn shelf(&'static self, name: &str) -> Result<&'static Shelf, Error> {
        self.shelves.get(name).ok_or_else(|| {
            match self.heirs(name).map(|heir| heir.name.to_string()).collect::<Vec<_>>() {
                heirs if heirs.is_empty() => Error::unknown("service", name, self.shelves.keys().map(Name::as_str))
                    .or_hint("`aznative list TEXT` finds resources, each with its service"),
                heirs => Error::Renamed { name: name.to_owned(), heirs },
            }
        })
    }

    /// The services that have resources of a module of pulumi-azure-native v2.
    pub fn heirs(&'static self, module: &str) -> impl Iterator<Item = &'static ServiceSummary> {
        self.summaries().filter(move |summary| summary.legacy_modules.iter().any(|legacy| legacy == module))
    }

    pub fn service(&'static self, name: &str) -> Result<&'static Service, Error> {
        let shelf = self.shelf(name)?;
        let file = store::service_file(name);
        let read = |origin: &Origin, rules_beneath: store::RulesBeneath| {
            let bytes = origin.read(&file)?;
            let is_current = bytes.first() == Some(&store::FORMAT);
            let record = match origin {
                Origin::Embedded(_) if is_current => store::unpack(&file, &bytes),
                _ => store::unpack_foreign_service(&file, &bytes, rules_beneath),
            };
            Ok(Service::new(&shelf.summary, record?))
        };
        let decode = || {
            let mut service = read(&shelf.origins[0], &|_| None)?;
            service.choose_edition(self.edition, self.editions.of(name)?);
            for origin in &shelf.origins[1..] {
                let layer = read(origin, &|resource| service.rules_like(resource))?;
                service.overlay(layer);
            }
            Ok(service)
        };
        shelf.service.get_or_init(decode).as_ref().map_err(Error::clone)
    }

    /// Empty where the layer of descriptions is not at hand.
    pub fn descriptions(&'static self, service: &str) -> Result<&'static Descriptions, Error> {
        let shelf = self.shelf(service)?;
        let file = store::descriptions_file(service);
        let decode = || {
            let mut layers = shelf.origins.iter().filter(|origin| origin.has(&file)).map(|origin| origin.read(&file));
            layers.try_fold(Descriptions::default(), |all, bytes| Ok(Descriptions::decode(&file, &bytes?)?.over(all)))
        };
        shelf.descriptions.get_or_init(decode).as_ref().map_err(Error::clone)
    }

    /// The services with resources or functions under an ARM namespace such as `Microsoft.Network`.
    pub fn services_in(&'static self, arm_namespace: &str) -> Result<Vec<&'static Service>, Error> {
        let holds =
            |summary: &&ServiceSummary| summary.arm_namespaces.iter().any(|n| n.eq_ignore_ascii_case(arm_namespace));
        self.summaries().filter(holds).map(|summary| self.service(&summary.name)).collect()
    }

    /// The resources that an id of this ARM type may fit. A large service has ten thousand others.
    fn candidates(&'static self, arm_type: &str) -> Result<Arc<[ResourceRef]>, Error> {
        let (key, known) = (arm_type.to_lowercase(), || self.by_type.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(found) = known().get(&key) {
            return Ok(found.clone());
        }
        let may_fit = |ResourceRef { def, .. }: &ResourceRef| {
            let own_part = def.path.rsplit("/providers/").next().unwrap_or(&def.path);
            let spans = |wire: &str| def.params.iter().any(|param| param.wire == wire && param.spans_segments);
            let own_type = path::arm_type(&def.path);
            own_type.eq_ignore_ascii_case(arm_type)
                || own_type.contains('{')
                || own_part.starts_with('{')
                || path::placeholders(own_part).any(spans)
        };
        let services = self.services_in(arm_type.split('/').next().unwrap_or_default())?;
        let mut verdicts = HashMap::new();
        let resources = services.into_iter().flat_map(Service::resources);
        let found =
            resources.filter(|it| *verdicts.entry(it.def.path.as_str()).or_insert_with(|| may_fit(it))).collect();
        Ok(known().entry(key).or_insert(found).clone())
    }

    /// The resources that an id fits, in every version, oldest first. Of several paths that fit, the most exact wins.
    pub fn resources_for_id(&'static self, id: &str) -> Result<Vec<ResourceRef>, Error> {
        let candidates = self.candidates(&path::arm_type(id))?;
        let mut verdicts = HashMap::new();
        let fits = |it: &ResourceRef| *verdicts.entry(it.def.path.as_str()).or_insert_with(|| it.capture(id).is_some());
        let mut fitting: Vec<ResourceRef> = candidates.iter().copied().filter(fits).collect();
        let exactness = |ResourceRef { def, .. }: &ResourceRef| {
            // An id does not say the version, so a class that asks for one comes last.
            (def.version_param().is_none(), def.path.split('/').filter(|it| !it.contains('{')).count())
        };
        let mut best: BTreeMap<&str, (bool, usize)> = BTreeMap::new();
        for resource in &fitting {
            let score = best.entry(resource.api_version()).or_default();
            *score = exactness(resource).max(*score);
        }
        fitting.retain(|resource| exactness(resource) == best[resource.api_version()]);
        Ok(fitting)
    }

    /// The resource that an id is, at its newest stable version; or its subtypes, which only a body tells apart. The
    /// generic resources, which fit nearly any id, do not count.
    pub fn best_for_id(&'static self, id: &str) -> Result<Vec<ResourceRef>, Error> {
        let mut fitting = self.resources_for_id(id)?;
        let rank = |resource: &ResourceRef| {
            let (version, path) = (resource.api_version(), resource.def.path.as_str());
            let own_part = path.rsplit("/providers/").next().unwrap_or(path);
            let exactness = own_part.split('/').filter(|segment| !segment.is_empty() && !segment.contains('{')).count();
            let is_published = resource.version.provenance != Provenance::Retired;
            (exactness, is_published, !is_preview(version), version_order(version))
        };
        let best = fitting.iter().map(rank).max().filter(|(exactness, ..)| *exactness > 0);
        fitting.retain(|resource| Some(rank(resource)) == best);
        if fitting.iter().any(|resource| resource.subtype().is_none()) {
            // Where a spec has two names for one path, the shorter is the usual one.
            fitting.sort_by_key(|resource| (resource.subtype().is_some(), resource.def.name.len()));
            fitting.truncate(1);
        }
        Ok(fitting)
    }

    /// The token to import an id with, if it is this resource's: the default one, unless that has other ids.
    pub fn token_for_id(&'static self, resource: ResourceRef, id: &str) -> Token<'static> {
        let default = Token { namespace: None, ..resource.token() };
        let fits = self.resource(default).is_ok_and(|found| found.capture(id).is_some());
        if fits { default } else { resource.token() }
    }

    /// Serves our tokens and those of pulumi-azure-native v2.
    pub fn resource(&'static self, token: Token) -> Result<ResourceRef, Error> {
        self.resolve(token, "resource", Service::default_resource, |version| {
            version.resources().map(|found| (found, &found.def.name, &found.def.legacy)).collect()
        })
    }

    pub fn function(&'static self, token: Token) -> Result<FunctionRef, Error> {
        self.resolve(token, "function", Service::default_function, |version| {
            version.functions().map(|found| (found, &found.def.name, &found.def.legacy)).collect()
        })
    }

    fn resolve<T: Copy>(
        &'static self,
        token: Token,
        what: &str,
        default: impl Fn(&'static Service, &str) -> Option<T>,
        members: impl Fn(&'static Version) -> Vec<(T, &'static Name, &'static Option<LegacyName>)>,
    ) -> Result<T, Error> {
        let own = self.shelves.get(token.module).map(|shelf| &shelf.summary);
        let (mut names, mut namespaces) = (Vec::new(), Vec::new());
        for summary in own.into_iter().chain(self.heirs(token.module)) {
            let service = self.service(&summary.name)?;
            let is_own = summary.name == token.module;
            if let Some(found) = default(service, token.name).filter(|_| is_own && token.namespace.is_none()) {
                return Ok(found);
            }
            namespaces.extend(service.versions().iter().map(|version| version.namespace.as_str()));
            let in_scope = |version: &&Version| token.namespace.is_none_or(|namespace| version.namespace == namespace);
            for version in service.versions().iter().rev().filter(in_scope) {
                let members = members(version);
                names.extend(members.iter().map(|(_, name, _)| name.as_str()));
                let current = members.iter().find(|(_, name, _)| is_own && name.eq_ignore_ascii_case(token.name));
                let was_called =
                    |legacy: &LegacyName| legacy.module == token.module && legacy.name.eq_ignore_ascii_case(token.name);
                let former = || members.iter().find(|(.., legacy)| legacy.as_ref().is_some_and(was_called));
                if let Some(&(found, name, _)) = current.or_else(former) {
                    return Ok(default(service, name).filter(|_| token.namespace.is_none()).unwrap_or(found));
                }
            }
        }
        Err(match token.namespace {
            _ if namespaces.is_empty() => {
                Error::unknown("service", token.module, self.shelves.keys().map(Name::as_str))
            }
            Some(namespace) if !namespaces.contains(&namespace) => {
                Error::unknown(format!("version of {} called", token.module), namespace, namespaces)
            }
            Some(namespace) => {
                Error::unknown(format!("{what} in {}/{namespace} called", token.module), token.name, names)
            }
            None => Error::unknown(format!("{what} in {} called", token.module), token.name, names),
        })
    }
}
