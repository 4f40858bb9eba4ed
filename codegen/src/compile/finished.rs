//! One API version that is ready to be stored, or to be learnt from.

use std::sync::OnceLock;

use aznative_catalog::store::{Defaults, VersionDraft};
use aznative_catalog::{Description, EnumType, Name, ObjectType, Service, Subject, TypeDef, Version};
use foldhash::HashMap;

/// A version in which everything has its final name.
pub struct Finished {
    /// Its types are sorted by name.
    pub draft: VersionDraft,
    pub descriptions: HashMap<(Subject, Name), Description>,
    stored: OnceLock<&'static Version>,
}

impl Finished {
    pub fn new(mut draft: VersionDraft, descriptions: HashMap<(Subject, Name), Description>) -> Finished {
        draft.types.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Finished { draft, descriptions, stored: OnceLock::new() }
    }

    pub fn of(version: &'static Version) -> Finished {
        Finished { draft: version.to_draft(), descriptions: HashMap::default(), stored: version.into() }
    }

    /// As a reader of the catalog would see it.
    pub fn stored(&self, service: &str) -> &'static Version {
        self.stored.get_or_init(|| &Service::of_drafts(service, &[&self.draft], &Defaults::default()).versions()[0])
    }

    pub fn type_def(&self, name: &str) -> Option<&TypeDef> {
        let at = self.draft.types.binary_search_by(|(known, _)| known.as_str().cmp(name)).ok()?;
        Some(&self.draft.types[at].1)
    }

    pub fn object(&self, name: &str) -> Option<&ObjectType> {
        if let TypeDef::Object(object) = self.type_def(name)? { Some(object) } else { None }
    }

    pub fn enumeration(&self, name: &str) -> Option<&EnumType> {
        if let TypeDef::Enum(enumeration) = self.type_def(name)? { Some(enumeration) } else { None }
    }

    pub fn enumerations(&self) -> impl Iterator<Item = (&Name, &EnumType)> {
        self.draft
            .types
            .iter()
            .filter_map(|(name, def)| if let TypeDef::Enum(it) = def { Some((name, it)) } else { None })
    }

    pub fn description(&self, subject: Subject, name: &Name) -> Description {
        self.descriptions.get(&(subject, name.clone())).cloned().unwrap_or_default()
    }

    pub fn type_description(&self, name: &Name) -> Description {
        self.description(Subject::Type, name)
    }
}
