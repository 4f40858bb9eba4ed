//! A patch: some values of a resource that is managed elsewhere. It owns the leaves of its body, and no more.

use pulumi_value::{Map, Path, Value};

use super::align::{Context, align};
use super::hazards::{Hazard, SecretSearch};
use super::sharing::Sharing;
use super::sides::Sides;
use super::write::{WriteOptions, Written, write};
use crate::body::{Compare, Live, Place, Writable, entry, is_arm_id, is_empty, is_within, items, same, without_nulls};
use crate::paths::Paths;
use crate::target::Target;
use crate::values::{Body, Leaves, WirePath};

impl Leaves {
    pub fn of(body: &Value) -> Leaves {
        fn collect(value: &Value, path: WirePath, is_secret: bool, leaves: &mut Leaves) {
            let is_secret = is_secret || value.is_secret();
            match value.as_object().filter(|map| !map.is_empty() || path.steps().is_empty()) {
                Some(map) => {
                    map.iter().for_each(|(key, inner)| collect(inner, path.join(key.as_str()), is_secret, leaves))
                }
                None => leaves.0.push((path, value.clone().secret_if(is_secret))),
            }
        }
        let mut leaves = Leaves::default();
        collect(body, WirePath::default(), false, &mut leaves);
        leaves
    }

    pub fn get(&self, path: &WirePath) -> Option<&Value> {
        self.0.iter().find(|(known, _)| known == path).map(|(_, value)| value)
    }

    pub fn to_body(&self) -> Body {
        self.laid_over(Body::default())
    }

    pub fn laid_over(&self, mut body: Body) -> Body {
        for (path, value) in &self.0 {
            body.set_at(path.keys(), value.clone());
        }
        body
    }

    /// What `live` has at these paths, without those that Azure does not show in full.
    pub fn as_in(&self, target: &Target, live: &Body) -> Leaves {
        let (root, hidden) = (target.body_place(), hidden_secrets(target, live));
        let found = self.0.iter().filter(|(path, _)| !hidden.iter().any(|(at, _)| path.covers(at))).filter_map(
            |(path, own)| {
                let (place, found) = (root.at(live, path), at(live, path));
                let shows_siblings =
                    at(live, &holder(path)).is_some_and(|map| !is_empty(map) || target.def().reads_list);
                let value = match Live::at(&place, found) {
                    Live::Unreadable if found.is_none() && place.is_element() && shows_siblings => Value::Null,
                    Live::Unreadable => return None,
                    Live::Absent => Value::Null,
                    Live::Known(_) if is_empty_object(own) => Value::empty_object(),
                    Live::Known(value) => writable(target).of(&place, value).unwrap_or_else(|| value.clone()),
                };
                Some((path.clone(), value.secret_if(own.any(&Value::is_secret))))
            },
        );
        Leaves(found.collect())
    }

    /// What to put back later, of the values that were `found`. An empty object that the patch made stays, because
    /// others may have filled it since. One whose key is an id, such as a user-assigned identity, is taken out again.
    pub fn to_restore(&self, found: &Leaves) -> Leaves {
        let original = |(path, own): &(WirePath, Value)| {
            let stays = is_empty_object(own) && !path.keys().next_back().is_some_and(is_arm_id);
            Some((path.clone(), if stays { own } else { found.get(path)? }.clone()))
        };
        Leaves(self.0.iter().filter_map(original).collect())
    }

    /// The paths at which `other` has a value, and one that means something else.
    pub fn unmet_by(&self, root: &Place, other: &Leaves) -> Vec<WirePath> {
        let body = self.to_body();
        let is_unmet = |(path, wanted): &&(WirePath, Value)| {
            let Some(found) = other.get(path) else { return false };
            let (place, length) = (root.at(&body, path), |list: &Value| list.as_array().map_or(0, <[Value]>::len));
            match wanted.as_object() {
                _ if wanted.is_null() => !same(&place, None, Some(found), Compare::WithAzure),
                Some(object) if object.is_empty() => found.is_null(),
                _ => !is_within(&place, wanted, Some(found)) || length(wanted) != length(found),
            }
        };
        self.0.iter().filter(is_unmet).map(|(path, _)| path.clone()).collect()
    }
}

fn at<'v>(body: &'v Value, path: &WirePath) -> Option<&'v Value> {
    path.keys().try_fold(body, |holder, key| entry(Some(holder), key))
}

fn holder(path: &WirePath) -> WirePath {
    let mut holder = path.clone();
    holder.pop();
    holder
}

fn is_empty_object(value: &Value) -> bool {
    value.as_object().is_some_and(Map::is_empty)
}

/// An id does not say which subtype a resource is, so the target's shape may be a sibling's.
fn writable(target: &Target) -> Writable {
    Writable { keeps_unknown: target.is_beyond_catalog() || target.own.subtype().is_some(), keeps_masked: true }
}

/// The secrets that Azure holds and does not show.
fn hidden_secrets(target: &Target, live: &Body) -> Vec<(WirePath, Hazard)> {
    let (root, mut found) = (target.body_place(), Vec::new());
    let mut search = SecretSearch { path: &mut WirePath::default(), found: &mut found, hides_names: false };
    search.find_hidden_secrets(&root, &writable(target).of(&root, live).unwrap_or_default());
    found
}

/// The whole resource as it is, but for the wanted values. Null takes a value away as a program would by dropping it.
pub fn whole_body(target: &Target, wanted: &Leaves, live: &Body) -> Written {
    let root = target.body_place();
    let (mut new, mut dropped) = (Body::default(), Body::default());
    let mut carried = Body(writable(target).of(&root, live).unwrap_or_default());
    for (path, value) in &wanted.0 {
        match at(live, path) {
            Some(live) if value.is_null() => dropped.set_at(path.keys(), live.clone()),
            None if value.is_null() => {}
            Some(live) if value.as_array().is_some() => {
                // The patch owns a list whole, so the items that it lacks go.
                dropped.set_at(path.keys(), live.clone());
                new.set_at(path.keys(), value.clone());
            }
            _ => new.set_at(path.keys(), value.clone()),
        }
        let mut emptied = path.clone();
        while value.as_object().is_none() && carried.take_at(emptied.keys()).is_some() {
            emptied.pop();
            if !at(&carried, &emptied).is_some_and(is_empty_object) {
                break;
            }
        }
    }
    // An object that still holds others' values is not dropped with ours, which could reset all of it.
    for (path, _) in wanted.0.iter().filter(|(_, value)| value.is_null()) {
        let mut holders = std::iter::successors(Some(holder(path)), |path| Some(holder(path))).take(path.steps().len());
        if let Some(kept) = holders.find(|path| at(&carried, path).is_some()).filter(|kept| at(&new, kept).is_none()) {
            new.set_at(kept.keys(), Value::empty_object());
        }
    }
    let (sharing, writable) = (&Sharing::default(), writable(target));
    let carried = Some(Paths::of_leaves(&carried)).filter(|_| !carried.is_blank());
    let context =
        Context { root: root.clone(), writable, sharing, ignored: &[], imported: &[], carried: carried.as_ref() };
    let azures = Some(&live.0);
    let sides = Sides {
        new: Some(&*new),
        old: Some(&*dropped),
        baseline: azures,
        seen: azures,
        live: azures,
        ..Sides::default()
    };
    let mut written = write(&align(&context, sides), WriteOptions { writable, is_patch: false, emptied: &[] });
    let hidden = hidden_secrets(target, live).into_iter();
    written.hazards.extend(hidden.filter(|hidden| is_written_over(&root, live, wanted, hidden)));
    written
}

/// Whether a wanted list takes the place of one that holds this secret, and lacks the secret's item.
fn is_written_over(root: &Place, live: &Body, wanted: &Leaves, (secret, hazard): &(WirePath, Hazard)) -> bool {
    let has_item = |path: &WirePath, list: &Value| {
        let Hazard::ErasesSecret(Some(name)) = hazard else { return false };
        let place = root.at(live, path).item();
        items(Some(list)).iter().any(|item| place.name_in(item).and_then(Value::as_str) == Some(name))
    };
    wanted
        .0
        .iter()
        .any(|(path, value)| path != secret && path.covers(secret) && !is_empty_object(value) && !has_item(path, value))
}

/// The part of `whole` that a PATCH needs. Some services replace an object that a PATCH names, so each goes whole.
pub fn partial_body(wanted: &Leaves, whole: &Written) -> Written {
    let mut partial = Written::default();
    for (path, value) in &wanted.0 {
        let depth = if path.keys().next() == Some("properties") { 2 } else { 1 };
        let branch = WirePath(Path(path.steps().iter().take(depth).cloned().collect()));
        let is_tags = path.keys().next() == Some("tags");
        if at(&partial.body, &branch).is_none() {
            let nothing = if is_tags { Value::empty_object() } else { Value::Null };
            partial.body.set_at(branch.keys(), at(&whole.body, &branch).cloned().map_or(nothing, without_nulls));
            partial.hazards.extend(whole.hazards.iter().filter(|(at, _)| branch.covers(at)).cloned());
        }
        // Other services merge objects, so a removal must be an explicit null. ARM's tags are always replaced.
        if value.is_null() && !is_tags && at(&partial.body, &holder(path)).is_some() && at(&whole.body, path).is_none()
        {
            partial.body.set_at(path.keys(), Value::Null);
        }
    }
    partial
}
