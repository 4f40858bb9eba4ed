//! What a program removed and Azure still has.

use aznative_catalog::Type;
use pulumi_rpc::{Path, Step, Value};

use super::diff::is_within;
use super::meaning::{all_keys, entry};
use super::pairing::{Pairing, items};
use super::{Lens, Place, same};

pub struct Kept {
    pub path: Path,
    /// A member of a string set, which some services remove only when a PATCH sets it to null.
    pub is_set_member: bool,
}

pub fn kept(root: &Place, old: &Value, new: &Value, live: &Value) -> Vec<Kept> {
    let mut found = Vec::new();
    search(root, old, Some(new), Some(live), &mut Path::default(), &mut found);
    found
}

fn search(
    place: &Place,
    old: &Value,
    new: Option<&Value>,
    live: Option<&Value>,
    path: &mut Path,
    found: &mut Vec<Kept>,
) {
    if live.is_none() {
        return;
    }
    match old.plain() {
        Value::Object(_) => {
            let place = place.narrowed(old);
            for key in all_keys(Some(old), None) {
                path.0.push(key.into());
                let (declared, now) = (entry(new, key), entry(live, key));
                match (place.shape.ty(), entry(Some(old), key)) {
                    (Some(Type::StringSet(_)), _) if declared.is_none() && now.is_some() => {
                        found.push(Kept { path: path.clone(), is_set_member: true })
                    }
                    (Some(Type::StringSet(_)), _) | (_, None) => {}
                    (_, Some(before)) => search(&place.key(key), before, declared, now, path, found),
                }
                path.0.pop();
            }
        }
        Value::Array(before) if new.is_some() => {
            let (declared, now, item) = (items(new), items(live), place.item());
            let (with_new, with_live) =
                (Pairing::of(place, before, declared, Lens::Echo), Pairing::of(place, before, now, Lens::Echo));
            for (at, value) in before.iter().enumerate().filter(|_| with_new.is_unordered && with_live.is_unordered) {
                path.0.push(Step::Index(at));
                match (with_new.partner_in(at, declared), with_live.partner_in(at, now)) {
                    (None, Some(now)) if !place.is_filler(now) => {
                        found.push(Kept { path: path.clone(), is_set_member: false })
                    }
                    (declared @ Some(_), now) => search(&item, value, declared, now, path, found),
                    _ => {}
                }
                path.0.pop();
            }
        }
        _ if new.is_none() && is_within(place, old, live) && !same(place, Some(old), None, Lens::Echo) => {
            found.push(Kept { path: path.clone(), is_set_member: false });
        }
        _ => {}
    }
}
