//! Refresh: what has changed in Azure since our last write, at the values that the program declares.

use aznative_catalog::Direction;
use pulumi_rpc::{Map, Value};

use super::compare::{CompareOptions, compare};
use crate::body::{Compare, Live, Pairing, Place, Writable, entry, is_masked, is_within, items, same};
use crate::shape::from_wire;
use crate::state::{Record, Stored};
use crate::target::Target;
use crate::values::{Body, Inputs};

/// The stored inputs, changed only where Azure has drifted from them. `live` has its secrets marked.
///
/// Afterwards the inputs agree with `live`, so `live` is the new baseline.
pub fn refresh(target: &Target, stored: &Stored, live: &Body) -> (Inputs, Record) {
    let (mut inputs, mut record) = (stored.inputs.clone(), stored.record.clone());
    // What a failed write left cannot be told from drift, and the next run writes everything anyway.
    if record.is_unfinished {
        record.baseline = Some(target.baseline(stored));
        return (inputs, record);
    }
    record.baseline = None;
    let (place, declared) = (target.body_place(), target.declared(&inputs, &stored.id));
    let found = refreshed(&place, &declared, Some(&target.baseline(stored)), Some(live), target.writable(false));
    if let Some(drifted) = found.map(Body).filter(|found| *found != declared) {
        let options = CompareOptions { changed_in_place: &record.changed_in_place, ..CompareOptions::default() };
        let disproved = compare(&place, &drifted, &declared, live, options).marks_met;
        record.changed_in_place.extend(disproved);
        record.changed_in_place.sort();
        record.changed_in_place.dedup();
        rewrite(target, &mut inputs, &declared, &drifted);
    }
    (inputs, record)
}

/// Leaves alone the inputs that have not drifted, however the program spelt them.
fn rewrite(target: &Target, inputs: &mut Inputs, declared: &Body, drifted: &Body) {
    let [before, after] = [declared, drifted].map(|body| from_wire(target.body_shape(), body, Direction::Input));
    let written = target.body_inputs(inputs);
    if written.iter().all(|(key, value)| before.contains_key(key) || value.is_null()) {
        inputs.retain(|key, _| after.contains_key(key) || !before.contains_key(key));
        inputs.extend(after.into_iter().filter(|(key, value)| before.get(key) != Some(value)));
    } else {
        // The program wrote a container whole, where it would win over the drifted value beside it.
        inputs.retain(|key, _| !written.contains_key(key));
        inputs.extend(after);
    }
}

/// `declared` with Azure's values wherever those have drifted. None if it has vanished.
fn refreshed(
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
            // Azure may return a placeholder for a secret, which shows as a baseline that differs from the program.
            // If the baseline has nothing here, we assume a placeholder only for a write-only value.
            let is_stand_in = || {
                (baseline.is_some() || place.is_write_only())
                    && !same(place, Some(declared), baseline, Compare::WithAzure)
            };
            let is_hidden = Live::at(place, live) == Live::Unreadable
                || baseline.is_some_and(is_masked)
                || (place.is_unreadable() && is_stand_in());
            if is_hidden
                || same(place, baseline, live, Compare::WithAzure)
                || same(place, Some(declared), live, Compare::WithAzure)
            {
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
    let is_set = place.is_string_set();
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
    let with_before = Pairing::of(place, declared, before, Compare::WithAzure);
    let with_now = Pairing::of(place, declared, now, Compare::WithAzure);
    let now_with_before = Pairing::of(place, now, before, Compare::WithAzure);
    let is_keyed = with_before.is_keyed() && with_now.is_keyed() && now_with_before.is_keyed();
    if !is_keyed {
        if (place.is_unreadable() && now.is_empty()) || same(place, baseline, live, Compare::WithAzure) {
            return Some(as_declared);
        }
        if with_now.is_unordered() || before.len() != now.len() || now.len() < declared.len() {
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
