//! Which services and versions a schema holds.

use std::collections::{BTreeMap, BTreeSet};

use aznative_catalog::{Catalog, Error, Service, Version};

/// `app` (the default namespace and every version), `app@default`, `app@default,2024-03-01`, or `--all`. The service
/// `*` stands for every service, as in `*@default`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// By service. None is the whole of it, with the versions that later catalogs add.
    parts: BTreeMap<String, Option<BTreeSet<String>>>,
}

#[derive(Clone)]
pub(crate) struct Selected {
    pub service: &'static Service,
    pub default: bool,
    pub versions: Vec<&'static Version>,
}

const EVERY_SERVICE: &str = "*";
const DEFAULT: &str = "default";

fn choices(service: &'static Service) -> impl Iterator<Item = &'static str> {
    service.versions().iter().map(|version| version.api_version.as_str()).chain([DEFAULT])
}

fn choice(service: &'static Service, spelling: &str) -> Result<&'static str, Error> {
    let found = service.version(spelling).map(|version| version.api_version.as_str());
    let unknown = || Error::unknown(format!("version of {} called", service.summary.name), spelling, choices(service));
    let found = found.or((spelling == DEFAULT).then_some(DEFAULT));
    found.ok_or_else(|| unknown().or_hint("`aznative versions RESOURCE` shows the versions"))
}

impl Selection {
    pub fn parse(words: &[impl AsRef<str>]) -> Self {
        let mut selection = Selection::default();
        for word in words.iter().map(|word| word.as_ref().trim()) {
            match word.split_once('@') {
                _ if word == "--all" => selection.insert(EVERY_SERVICE, None),
                Some((service, versions)) => {
                    selection.insert(service, Some(versions.split(',').map(|v| v.trim().to_owned()).collect()));
                }
                None => selection.insert(word, None),
            }
        }
        selection
    }

    pub fn all_defaults() -> Self {
        Selection::parse(&["*@default"])
    }

    fn insert(&mut self, service: &str, versions: Option<BTreeSet<String>>) {
        let chosen = self.parts.entry(service.to_lowercase()).or_insert_with(|| Some(BTreeSet::new()));
        *chosen = chosen.take().zip(versions).map(|(had, added)| &had | &added);
    }

    pub fn with(mut self, other: Selection) -> Selection {
        other.parts.into_iter().for_each(|(service, versions)| self.insert(&service, versions));
        self
    }

    /// Fails if `other` names something that this does not.
    pub fn without(mut self, other: &Selection, catalog: &'static Catalog) -> Result<Selection, Error> {
        if other.parts.get(EVERY_SERVICE) == Some(&None) {
            return Ok(Selection::default());
        }
        for (name, unwanted) in &other.parts {
            let Some(had) = self.parts.remove(name) else {
                return Err(Error::unknown("selected service", name, self.parts.keys().map(String::as_str)));
            };
            let Some(unwanted) = unwanted else { continue };
            let mut kept = match had {
                Some(had) => had,
                None => choices(catalog.service(name)?).map(str::to_owned).collect(),
            };
            if let Some(absent) = unwanted.difference(&kept).next() {
                let what = format!("selected version of {name} called");
                return Err(Error::unknown(what, absent, kept.iter().map(String::as_str)));
            }
            kept.retain(|version| !unwanted.contains(version));
            self.parts.extend((!kept.is_empty()).then(|| (name.clone(), Some(kept))));
        }
        Ok(self)
    }

    /// With each version that the catalog has spelt as Azure spells it, so that equal selections compare equal.
    pub fn respelt(mut self, catalog: &'static Catalog) -> Selection {
        for (name, versions) in &mut self.parts {
            if let (Ok(service), Some(versions)) = (catalog.service(name), versions) {
                *versions = versions.iter().map(|given| choice(service, given).unwrap_or(given).to_owned()).collect();
            }
        }
        self
    }

    /// One for each service, which `parse` reads back.
    pub fn words(&self) -> Vec<String> {
        let word = |(service, versions): (&String, &Option<BTreeSet<String>>)| {
            let Some(versions) = versions else { return service.clone() };
            let mut versions: Vec<&str> = versions.iter().map(String::as_str).collect();
            versions.sort_by_key(|version| *version != DEFAULT);
            format!("{service}@{}", versions.join(","))
        };
        self.parts.iter().map(word).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// What `other` names and this lacks. Both must be respelt.
    pub fn lacks(&self, other: &Selection) -> Selection {
        let mut lacking = other.clone();
        lacking.parts.retain(|service, wanted| {
            for had in [service.as_str(), EVERY_SERVICE].iter().filter_map(|key| self.parts.get(*key)) {
                match (had, &mut *wanted) {
                    (None, _) => return false,
                    (Some(had), Some(wanted)) => wanted.retain(|version| !had.contains(version)),
                    (Some(_), None) => {}
                }
            }
            wanted.as_ref().is_none_or(|versions| !versions.is_empty())
        });
        lacking
    }

    /// Fails on a service or a version that the catalog lacks.
    pub fn check(&self, catalog: &'static Catalog) -> Result<(), Error> {
        self.resolve(catalog).map(drop)
    }

    pub(crate) fn resolve(&self, catalog: &'static Catalog) -> Result<Vec<Selected>, Error> {
        let mut wanted: BTreeMap<&str, (&'static Service, BTreeSet<&str>)> = BTreeMap::new();
        for (name, versions) in &self.parts {
            for service in if name == EVERY_SERVICE { catalog.services()? } else { vec![catalog.service(name)?] } {
                let chosen = &mut wanted.entry(&service.summary.name).or_insert((service, BTreeSet::new())).1;
                chosen.extend(choices(service).filter(|_| versions.is_none()));
                for spelling in versions.iter().flatten() {
                    chosen.insert(choice(service, spelling)?);
                }
            }
        }
        let selected = wanted.into_values().map(|(service, chosen)| {
            let versions = service.versions().iter().filter(|version| chosen.contains(version.api_version.as_str()));
            Selected { service, default: chosen.contains(DEFAULT), versions: versions.collect() }
        });
        Ok(selected.collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_of_one_service_merge() {
        let selection = Selection::parse(&["App@2024-03-01", "web@default", "app@default", "web", "web@2022-09-01"]);
        assert_eq!(selection.words(), ["app@default,2024-03-01", "web"]);
        assert_eq!(Selection::parse(&selection.words()), selection);
    }

    #[test]
    fn what_is_lacking_counts_whole_services_and_the_star() {
        let had = Selection::parse(&["*@default", "app", "web@2022-09-01"]);
        let wanted = Selection::parse(&["app@2024-03-01", "dns@default", "web@default,2022-09-01,2023-01-01", "sql"]);
        assert_eq!(had.lacks(&wanted).words(), ["sql", "web@2023-01-01"]);
    }
}
