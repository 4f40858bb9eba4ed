//! Refresh: what has changed in Azure since our last write, at the values that the program declares.

use aznative_catalog::Type;
use pulumi_rpc::{Map, Value};

use super::diff::is_within;
use super::meaning::{entry, is_empty};
use super::pairing::{Pairing, items};
use super::writable::Writable;
use super::{Lens, Place, is_masked, same};

/// `declared` with Azure's values wherever those have drifted. None if it has vanished.
pub fn refreshed(
    place: &Place,
    declared: &Value,
    baseline: Option<&Value>,
    live: Option<&Value>,
    writable: Writable,
) -> Option<Value> {
    let as_declared = Some(declared.clone());
    if baseline == live {
        return as_declared;
    }
    let found = match (declared.plain(), live.map(Value::plain)) {
        (Value::Object(map), Some(Value::Object(_)) | None) => {
            object(&place.narrowed(declared), map, baseline, live, writable)
        }
        (Value::Array(list), Some(Value::Array(_)) | None) => self::list(place, list, baseline, live, writable),
        _ => {
            // Azure may answer a secret with a stand-in. With no baseline, only a write-only value is taken for one.
            let is_stand_in =
                || (baseline.is_some() || place.write_only) && !same(place, Some(declared), baseline, Lens::Echo);
            let is_hidden = [baseline, live].into_iter().flatten().any(is_masked)
                || (place.is_unreadable() && (live.is_none_or(is_empty) || is_stand_in()));
            if is_hidden || same(place, baseline, live, Lens::Echo) || same(place, Some(declared), live, Lens::Echo) {
                return as_declared;
            }
            live.and_then(|live| writable.of(place, live))
        }
    };
    found.map(|value| value.secret_if(declared.is_secret() || live.is_some_and(Value::is_secret)))
}

fn object(
    place: &Place,
    declared: &Map,
    baseline: Option<&Value>,
    live: Option<&Value>,
    writable: Writable,
) -> Option<Value> {
    let is_set = matches!(place.shape.ty(), Some(Type::StringSet(_)));
    let mut found = Map::new();
    for (key, value) in declared {
        let (before, now) = (entry(baseline, key), entry(live, key));
        let has_vanished = place.shape.is_map() && before.is_some() && now.is_none() && !place.is_unreadable();
        let kept = match is_set {
            _ if has_vanished => None,
            true => Some(value.clone()),
            false => refreshed(&place.key(key), value, before, now, writable),
        };
        found.extend(kept.map(|value| (key.clone(), value)));
    }
    if let Some(now) = live.filter(|_| place.shape.is_map()).and_then(|live| writable.of(place, live)) {
        let declared = Value::Object(declared.clone());
        // Azure and its portal keep notes of their own in tags that they hide.
        let is_azures = |key: &str| place.path() == "tags" && key.starts_with("hidden-");
        let has_appeared =
            |key: &str| entry(baseline, key).is_none() && entry(Some(&declared), key).is_none() && !is_azures(key);
        found.extend(
            now.as_object()
                .into_iter()
                .flatten()
                .filter(|(key, _)| has_appeared(key))
                .map(|(key, value)| (key.clone(), value.clone())),
        );
    }
    (!found.is_empty() || declared.is_empty() || live.is_some()).then_some(Value::Object(found))
}

fn list(
    place: &Place,
    declared: &[Value],
    baseline: Option<&Value>,
    live: Option<&Value>,
    writable: Writable,
) -> Option<Value> {
    let (before, now, item) = (items(baseline), items(live), place.item());
    let as_declared = Value::Array(declared.to_vec());
    let with_before = Pairing::of(place, declared, before, Lens::Echo);
    let with_now = Pairing::of(place, declared, now, Lens::Echo);
    let now_with_before = Pairing::of(place, now, before, Lens::Echo);
    let is_keyed = with_before.is_keyed && with_now.is_keyed && now_with_before.is_keyed;
    if !is_keyed {
        if (place.is_unreadable() && now.is_empty()) || same(place, baseline, live, Lens::Echo) {
            return Some(as_declared);
        }
        if with_now.is_unordered || before.len() != now.len() || now.len() < declared.len() {
            let matches = declared.len() == now.len() && is_within(place, &as_declared, live);
            return if matches { Some(as_declared) } else { live.and_then(|live| writable.of(place, live)) };
        }
    }
    let mut found = Vec::new();
    for (at, value) in declared.iter().enumerate() {
        let (was, is) = match is_keyed {
            true => (with_before.partner_in(at, before), with_now.partner_in(at, now)),
            false => (before.get(at), now.get(at)),
        };
        if !(was.is_some() && is.is_none()) {
            found.extend(refreshed(&item, value, was, is, writable));
        }
    }
    if is_keyed && !place.is_children() {
        for at in with_now.unpaired(now.len()) {
            let was_azures = now_with_before.partner_in(at, before).is_some_and(|was| !place.is_filler(was));
            if !was_azures && !place.is_filler(&now[at]) {
                found.extend(writable.of(&item, &now[at]));
            }
        }
    }
    Some(Value::Array(found))
}
