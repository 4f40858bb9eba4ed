//! What another tool's state holds. Azure is asked only where an id alone does not tell the type.

mod file;
mod ids;

use std::collections::{HashMap, HashSet};

use aznative_catalog::naming::{Token, is_preview, version_order};
use aznative_catalog::{ArmId, Field, ResourceRef};

use self::file::Entry;
pub use self::file::OtherState;
pub use self::ids::held_by;
use self::ids::{Meaning, meaning};
use super::adoption::{Adopted, Adoption, inline_list};
use super::group::get;
use super::is_of_subtype;
use super::names::Names;
use crate::error::{Error, Result};
use crate::session::Session;
use crate::state::{IMPORT_KEYS, VERSION_SUFFIX};
use crate::target::Target;

const PART: &str = "it is a part of a resource that is taken: check that the printed code has its values";
const PART_OF_ANOTHER: &str = "it sets values of a resource that the file lacks: write it as resources:ResourcePatch";
const GENERIC: &str = "azure-native:resources:Resource";

/// A resource that goes into the import file.
struct Taken<'a> {
    entry: &'a Entry,
    id: ArmId,
    target: Target,
    token: String,
    /// For after its id.
    version: Option<String>,
    /// The inputs that list children which are taken as resources of their own.
    omitted: HashSet<&'static str>,
}

pub async fn adopt_state(session: &Session, state: &OtherState) -> Result<Adoption> {
    let (mut adoption, mut taken, mut places) = (Adoption::default(), Vec::new(), HashMap::new());
    // What only sets values of another resource, with that one's id.
    let mut parts = Vec::new();
    for entry in &state.entries {
        match entry.unmanaged.map_or_else(|| meaning(entry), Meaning::Unusable) {
            Meaning::Unusable(reason) => adoption.skip(&entry.address, reason),
            Meaning::PartOf(id) => parts.push((entry, id)),
            Meaning::Resource(id, _) if places.contains_key(&id.folded()) => parts.push((entry, id)),
            Meaning::Resource(id, version) => match take(session, entry, &id, version).await {
                Ok(Some(found)) => {
                    places.insert(id.folded(), taken.len());
                    taken.push(found);
                }
                Ok(None) => adoption.skip(&entry.address, "the catalog lacks its type"),
                Err(error) => {
                    adoption.skip(&entry.address, format!("its kind could not be read: {}", error.in_brief()))
                }
            },
        }
    }
    let held_inline = separate_children(&mut taken, &places);
    let mut let_go: HashSet<&str> = taken.iter().map(|it| it.entry.address.as_str()).collect();
    for (entry, whole) in parts {
        let is_taken = places.contains_key(&whole.folded());
        let_go.extend(is_taken.then_some(entry.address.as_str()));
        adoption.skip(&entry.address, if is_taken { PART } else { PART_OF_ANOTHER });
    }
    let mut names = Names::default();
    for (at, found) in taken.into_iter().enumerate() {
        match held_inline.contains(&at) {
            true => adoption.skip(&found.entry.address, PART),
            false => adoption.resources.push(found.adopted(&mut names)),
        }
    }
    let is_let_go = |entry: &&Entry| entry.unmanaged.is_none() && let_go.contains(entry.address.as_str());
    adoption.letting_go = state.entries.iter().filter(is_let_go).map(|entry| entry.let_go.clone()).collect();
    Ok(adoption)
}

/// None if the catalog lacks its type, and the state names no API version.
async fn take<'a>(
    session: &Session,
    entry: &'a Entry,
    id: &ArmId,
    version: Option<String>,
) -> Result<Option<Taken<'a>>> {
    let catalog = session.catalog;
    let (token, version) = match (typed(session, id).await?, version) {
        (None, None) => return Ok(None),
        (None, version) => (GENERIC.to_owned(), version),
        (Some(best), version) => {
            let usual = catalog.token_for_id(best, id);
            let default = catalog.resource(usual)?.api_version();
            // The usual version may lack what a newer one or a preview has.
            let version =
                version.filter(|it| it != default && (is_preview(it) || version_order(it) > version_order(default)));
            let known = catalog.service(&best.version.service.name)?.versions_of(best);
            match known
                .iter()
                .find(|it| version.as_ref().is_some_and(|version| version.eq_ignore_ascii_case(it.api_version())))
            {
                Some(exact) => (exact.token().to_string(), None),
                None => (usual.to_string(), version),
            }
        }
    };
    let target = Target::of_token(catalog, &token)?;
    Ok(Some(Taken { entry, id: id.clone(), target, token, version, omitted: HashSet::new() }))
}

async fn typed(session: &Session, id: &ArmId) -> Result<Option<ResourceRef>> {
    let candidates = session.catalog.best_for_id(id)?;
    let Some(first) = candidates.first().filter(|it| it.subtype().is_some()) else {
        return Ok(candidates.first().copied());
    };
    let body =
        get(session, *first, id).await?.ok_or_else(|| Error::refused("it does not exist", "Refresh the state"))?;
    Ok(candidates.into_iter().find(|resource| is_of_subtype(*resource, &body)))
}

/// Where a parent and its child are both adopted, such as a network and a subnet, leaves the list (`subnets`) out of
/// the parent's import. If that list is no top-level input, the child stays inline instead. Returns the indices in
/// `taken` of those children.
fn separate_children(taken: &mut [Taken], places: &HashMap<String, usize>) -> HashSet<usize> {
    let mut held_inline = HashSet::new();
    for at in 0..taken.len() {
        let id = taken[at].id.clone();
        let Some(&parent) = id.parent().and_then(|parent| places.get(&parent.folded())) else { continue };
        let parent = &mut taken[parent];
        let Some(list) = inline_list(parent.target.own, &id) else { continue };
        let is_the_list = |field: &&Field| field.wire_path().eq(list.split('.'));
        match parent.target.own.inputs().iter().find(is_the_list) {
            Some(field) => parent.omitted.insert(&field.name),
            None => held_inline.insert(at),
        };
    }
    held_inline
}

impl Taken<'_> {
    fn adopted(self, names: &mut Names) -> Adopted {
        let Taken { entry, id, target, token, version, omitted } = self;
        let name = names.keep(&entry.name, Token::parse(&token).map_or("", |token| token.name));
        let inputs = target.own.inputs().iter().map(|field| field.name.as_str());
        let inputs = target.own.def.params.iter().map(|param| param.name.as_str()).chain(inputs).chain(IMPORT_KEYS);
        Adopted {
            id: version.map_or(id.to_string(), |version| format!("{id}{VERSION_SUFFIX}{version}")),
            properties: inputs.filter(|input| !omitted.is_empty() && !omitted.contains(input)).collect(),
            token,
            name,
        }
    }
}
