//! What a resource that always exists had before the program wrote to it, and how its delete puts that back.
//!
//! Only the values that the program has written are kept, so what others set later outlives the delete.

use aznative_catalog::Method;
use pulumi_value::Value;

use super::patch::{partial_body, whole_body};
use super::write::Written;
use crate::body::{Compare, entry, is_empty, is_masked, same};
use crate::target::Target;
use crate::values::{Body, Leaves, WirePath};

fn is_in_tags(path: &WirePath) -> bool {
    path.keys().any(|key| key == "tags")
}

fn at<'v>(body: &'v Value, path: &WirePath) -> Option<&'v Value> {
    // The name of a tag may be in any case.
    let in_any_case = |holder: &'v Value, key: &str| {
        let found = holder.as_object()?.iter().find(|(other, _)| other.eq_ignore_ascii_case(key));
        found.map(|(_, value)| value).filter(|_| is_in_tags(path))
    };
    path.keys().try_fold(body, |holder, key| entry(Some(holder), key).or_else(|| in_any_case(holder, key)))
}

fn reset(target: &Target) -> Value {
    target.def().rules.reset.as_deref().cloned().unwrap_or_default()
}

/// The values that a delete must put back: those already in `known`, and Azure's present value at each path that
/// `declared` writes for the first time. Null means that Azure had nothing there.
pub fn original(target: &Target, known: &Body, declared: &Body, live: &Body) -> Body {
    let (root, reset, mut all) = (target.body_place(), reset(target), Leaves::of(known));
    for (path, value) in Leaves::of(declared).0 {
        // The program may have changed the case of a tag's name.
        let is_same_tag =
            |other: &WirePath| is_in_tags(&path) && other.0.to_string().eq_ignore_ascii_case(&path.0.to_string());
        all.0.iter_mut().filter(|(other, _)| is_same_tag(other)).for_each(|(other, _)| *other = path.clone());
        let is_known = all.0.iter().any(|(other, _)| other.overlaps(&path));
        if is_known || value.as_object().is_some() {
            continue;
        }
        let place = root.at(declared, &path);
        let found = at(live, &path).filter(|found| place.is_free() || !is_empty(found));
        let found =
            found.filter(|found| !found.any(&is_masked)).and_then(|found| target.writable(false).of(&place, found));
        // Azure keeps many a list that a write leaves out.
        let cleared = || value.as_array().map(|_| Value::Array(Vec::new()));
        all.0.push((path.clone(), found.or_else(|| at(&reset, &path).cloned()).or_else(cleared).unwrap_or_default()));
    }
    all.to_body()
}

/// Whether nobody had set anything where the program wrote.
pub fn is_nothing_to_restore(target: &Target, original: &Body) -> bool {
    let (root, reset) = (target.body_place(), reset(target));
    Leaves::of(original).0.iter().all(|(path, value)| {
        is_empty(value) || same(&root.at(original, path), Some(value), at(&reset, path), Compare::WithAzure)
    })
}

/// The write that puts the original values back. None if Azure has them already.
pub fn restoring(target: &Target, original: &Body, live: &Body) -> Option<Written> {
    let (root, mut wanted) = (target.body_place(), Leaves::of(original));
    // Azure would refuse a body without a value that it requires.
    wanted
        .0
        .retain(|(path, value)| !(value.is_null() && root.at(original, path).property.is_some_and(|it| it.required)));
    let shown = wanted.as_in(target, live);
    let is_entry = |path: &WirePath| root.at(original, path).is_free();
    let has_extra_entry =
        wanted.0.iter().any(|(path, value)| value.is_null() && is_entry(path) && at(live, path).is_some());
    if wanted.unmet_by(&root, &shown).is_empty() && shown.0.len() == wanted.0.len() && !has_extra_entry {
        return None;
    }
    let mut whole = whole_body(target, &wanted, live);
    if target.def().write == Method::Patch {
        return Some(partial_body(&wanted, &whole));
    }
    if live.get("properties").is_some() && whole.body.get("properties").is_none() {
        whole.body.set("properties", Value::empty_object());
    }
    Some(whole)
}
