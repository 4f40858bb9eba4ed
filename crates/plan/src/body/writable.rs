//! The part of Azure's answer that could be sent back to it.

use pulumi_value::{Map, Value};

use super::place::is_masked;
use super::{Compare, Place, same};

/// Specs often forget to mark these read-only.
const BOOKKEEPING: &[&str] = &["id", "name", "type", "etag", "eTag", "systemData"];

#[derive(Clone, Copy)]
pub struct Writable {
    /// The catalog lacks the version, so what it does not know may well be writable.
    pub keeps_unknown: bool,
    pub keeps_masked: bool,
}

impl Writable {
    /// None if nothing is left.
    pub fn of(self, place: &Place, live: &Value) -> Option<Value> {
        match live {
            Value::Null => None,
            Value::Secret(inner) => self.of(place, inner).map(Value::secret),
            _ if place.shape.is_untyped() && (self.keeps_masked || !live.any(&is_masked)) => Some(live.clone()),
            Value::Array(items) => {
                let place = place.item();
                // An item stays even if nothing of it does, so that the others keep their positions.
                let hollow =
                    |item: &Value| if item.as_object().is_some() { Value::empty_object() } else { Value::Null };
                let kept: Vec<Value> =
                    items.iter().map(|item| self.of(&place, item).unwrap_or_else(|| hollow(item))).collect();
                let hides_an_item = !self.keeps_masked && items.iter().any(|item| place.masks(item));
                (!hides_an_item && (place.is_free() || !kept.is_empty())).then_some(Value::Array(kept))
            }
            Value::Object(map) => self.object(&place.narrowed(live), map),
            masked if place.masks(masked) && !self.keeps_masked => None,
            scalar => Some(scalar.clone()),
        }
    }

    /// Whether a write may have this key in the object at `place`. `inner` is the key's own place.
    pub fn takes(self, place: &Place, inner: &Place, key: &str) -> bool {
        let takes_any_key =
            place.shape.object().is_none_or(|object| object.open && object.property("properties").is_none());
        let is_writable = match inner.property {
            Some(property) => !property.read_only,
            None => self.keeps_unknown || (takes_any_key && (place.shape.object().is_some() || !place.shape.is_root())),
        };
        let is_bookkeeping = match place.path() {
            "" => BOOKKEEPING.contains(&key),
            path => path == "properties" && key == "provisioningState",
        };
        is_writable && (!is_bookkeeping || inner.property.is_some_and(|property| property.required))
    }

    fn object(self, place: &Place, live: &Map) -> Option<Value> {
        if place.is_string_set() {
            return (!live.is_empty())
                .then(|| Value::Object(live.keys().map(|key| (key.clone(), Value::empty_object())).collect()));
        }
        let mut kept = Map::new();
        for (key, value) in live {
            let inner = place.key(key);
            let is_required = inner.property.is_some_and(|property| property.required);
            if self.takes(place, &inner, key) {
                let hollow = || match value.plain() {
                    Value::Object(_) if is_required || place.shape.is_map() => Some(Value::empty_object()),
                    Value::Array(items) if is_required && items.is_empty() => Some(Value::Array(Vec::new())),
                    _ => None,
                };
                kept.extend(self.of(&inner, value).or_else(hollow).map(|value| (key.clone(), value)));
            }
        }
        let is_meant_empty = live.is_empty() && !place.shape.is_map() && !place.is_flattened();
        (!kept.is_empty() || is_meant_empty).then_some(Value::Object(kept))
    }
}

/// For a value that goes back in a PATCH, where a null would remove its key. A list is replaced whole, so its nulls stay.
pub fn without_nulls(value: Value) -> Value {
    match value {
        Value::Secret(inner) => without_nulls(*inner).secret(),
        Value::Object(map) => {
            let filled = map.into_iter().filter(|(_, inner)| !inner.is_null());
            Value::Object(filled.map(|(key, inner)| (key, without_nulls(inner))).collect())
        }
        other => other,
    }
}

/// Whether two answers of Azure's differ only in what no write can set, such as an item's ETag.
pub fn have_same_settings(place: &Place, first: &Value, second: &Value) -> bool {
    let settings = |answer| Writable { keeps_unknown: false, keeps_masked: true }.of(place, answer);
    first == second || same(place, settings(first).as_ref(), settings(second).as_ref(), Compare::WithAzure)
}
