//! What tells the items of a list apart.

use aznative_catalog::{Mark, Trait, Type};
use pulumi_rpc::Value;

use super::Place;
use super::meaning::{address, region};

/// Whether two items fill the same ones of their list's keys: a log has a `category` or a `categoryGroup`.
pub fn are_keyed_alike(list: &Place, a: &Value, b: &Value) -> bool {
    let mut keys = marked_keys(list).into_iter().filter_map(|path| Key::new(list, vec![path]));
    keys.all(|key| key.of(a).is_some() == key.of(b).is_some())
}

pub fn marked_keys(place: &Place) -> Vec<&str> {
    let overridden = place.marks().find_map(|mark| if let Mark::Keyed(keys) = mark { Some(keys) } else { None });
    let from_spec = if let Some(Type::Array(array)) = place.shape.ty() { Some(&array.identifiers) } else { None };
    overridden.or(from_spec).into_iter().flatten().map(|key| key.as_str()).collect()
}

/// The paths that together tell items apart, each with whether it holds a region.
pub struct Key<'p>(Vec<(&'p str, bool)>);

impl<'p> Key<'p> {
    pub fn new(list: &Place, paths: Vec<&'p str>) -> Option<Key<'p>> {
        let is_region = |path: &str| {
            list.is(Trait::Region) || path.split('/').fold(list.item(), |place, key| place.key(key)).is(Trait::Region)
        };
        (!paths.is_empty()).then(|| Key(paths.into_iter().map(|path| (path, is_region(path))).collect()))
    }

    /// Azure ignores case in names. Specs often give a key's path as SDKs flatten it.
    pub fn of(&self, item: &Value) -> Option<String> {
        let mut parts = Vec::new();
        for (path, is_region) in &self.0 {
            let at = |holder| path.split('/').try_fold(holder, Value::get);
            let part = at(item).or_else(|| at(item.get("properties")?)).filter(|part| !part.is_null());
            let text = part.map_or(Some(String::new()), Value::to_text)?;
            parts.push(if *is_region { region(&text) } else { address(&text).to_lowercase() });
        }
        parts.iter().any(|part| !part.is_empty()).then(|| parts.join("\n"))
    }
}
