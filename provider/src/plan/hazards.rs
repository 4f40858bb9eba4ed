//! What a write could lose, and the search for secrets that Azure holds and does not show.

use aznative_catalog::Trait;
use pulumi_rpc::{Map, Path, Step, Value};

use crate::body::{Place, is_masked};
use crate::values::{Walk, WirePath};

/// What a write could lose.
#[derive(Clone, Debug, PartialEq)]
pub enum Hazard {
    /// Azure holds a secret that we cannot read. With the name of the item that has it, which the program may lack.
    ErasesSecret(Option<String>),
    /// An ignored path leads into a list whose items cannot be told apart.
    ItemsUnclear,
    /// Azure does not show an ignored value, so the one last deployed goes again.
    ResendsIgnored,
}

pub struct SecretSearch<'a> {
    pub path: &'a mut WirePath,
    pub found: &'a mut Vec<(WirePath, Hazard)>,
    /// The names of items are secret here.
    pub hides_names: bool,
}

impl Walk for SecretSearch<'_> {
    fn path_mut(&mut self) -> &mut Path {
        &mut self.path.0
    }
}

impl SecretSearch<'_> {
    pub fn find_hidden_secrets(&mut self, place: &Place, carried: &Value) {
        match carried.plain() {
            Value::Array(list) => {
                let item = place.item();
                list.iter().enumerate().for_each(|(at, value)| {
                    self.within(Step::Index(at), |this| this.find_hidden_secrets(&item, value))
                });
            }
            Value::Object(map) => {
                let place = place.narrowed(carried);
                map.iter().for_each(|(key, value)| {
                    self.within(key.as_str().into(), |this| this.find_hidden_secrets(&place.key(key), value))
                });
                self.find_missing_secret(&place, map);
            }
            masked if is_masked(masked) => self.found.push((self.path.clone(), Hazard::ErasesSecret(None))),
            _ => {}
        }
    }

    pub fn find_missing_secret(&mut self, place: &Place, sent: &Map) {
        let is_bare = is_only_a_name(place, sent.keys());
        let properties = place.shape.object().into_iter().flat_map(|object| &object.properties);
        let mut missing =
            properties.filter(|p| !p.read_only && (is_bare || p.required) && !sent.contains_key(p.wire.as_str()));
        if let Some(secret) = missing.find(|property| place.key(&property.wire).is_secret()) {
            let name = place.key_with(Trait::Name).and_then(|key| sent.get(key));
            let name = name.filter(|name| !name.is_secret() && !self.hides_names).and_then(Value::to_text);
            self.found.push((self.path.join(secret.wire.as_str()), Hazard::ErasesSecret(name)));
        }
    }
}

/// An item that comes back as a name alone is there only for the secret that it holds.
pub fn is_bare_name(place: &Place, live: &Value) -> bool {
    let filled = live.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    is_only_a_name(place, filled.map(|(key, _)| key))
}

fn is_only_a_name<'k>(place: &Place, keys: impl Iterator<Item = &'k String>) -> bool {
    place.is_element() && keys.map(|key| place.key(key).is(Trait::Name)).eq([true])
}
