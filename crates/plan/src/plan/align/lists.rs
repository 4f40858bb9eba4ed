//! Which item of one body's list is which item of the others'. The key is chosen once, for all of them.

use std::collections::HashSet;

use pulumi_value::Value;

use super::row::{Lists, Row};
use super::unkeyed::by_position;
use crate::body::{Compare, Keyed, ListKey, Place, Writable, pair_up, set_member};
use crate::plan::sides::Sides;
use crate::plan::tree::Matching;

/// `is_programs` is false if the old list is an import's.
pub fn rows(list: &Place, lists: Lists, is_programs: bool, writable: Writable) -> (Matching, Vec<Row>) {
    let (item, candidates) = (list.item(), ListKey::candidates(list));
    let all = || lists.to_array().into_iter().flatten();
    let programs = [lists.new, lists.attempted, if is_programs { lists.old } else { &[] }];
    let azures = [lists.baseline, lists.live, lists.after];
    let identity = |value: &Value| candidates.iter().find_map(|key| key.of(value));

    if all().any(|value| value.as_object().is_some()) || item.shape.object().is_some() {
        // `http_proxy` and `HTTP_PROXY` are two variables.
        let keys = || candidates.iter().cloned().chain(candidates.iter().map(ListKey::minding_case));
        let fits_programs = |key: &ListKey| programs.iter().all(|items| are_unique(items, &|value| key.of(value)));
        let fits_all = |key: &ListKey| azures.iter().all(|items| are_unique(items, &|value| key.of(value)));
        let is_answered =
            |key: &ListKey| azures.iter().all(|it| it.is_empty() || it.iter().any(|it| key.of(it).is_some()));
        let chosen = keys().find(|key| fits_programs(key) && fits_all(key));
        let chosen = chosen.or_else(|| keys().find(|key| fits_programs(key) && is_answered(key)));
        // Most of a list of children may belong to others, so those never go by position.
        let for_children =
            || keys().find(|key| all().any(|value| key.of(value).is_some())).filter(|_| list.is_children());
        let chosen = chosen.or_else(for_children);
        if chosen.is_some() || list.is_children() {
            let is_guess = !list.is_children() && candidates.iter().all(|key| key.is_guess);
            return (
                Matching::ByKey { is_guess },
                by_key(&item, lists, &|value| chosen.as_ref()?.of(value), &identity),
            );
        }
    } else if let Some(member) = set_member(list, all().next().map_or(&[], std::slice::from_ref), Compare::WithAzure)
        && programs.iter().chain(&azures).all(|items| are_unique(items, &member))
    {
        return (Matching::AsSet, by_key(&item, lists, &member, &member));
    }
    (Matching::ByPosition, by_position(&item, lists, writable))
}

type KeyOf<'k> = &'k dyn Fn(&Value) -> Option<String>;

/// An item whose key is not known yet is taken for a new one.
fn are_unique(items: &[Value], key: KeyOf) -> bool {
    let mut seen = HashSet::new();
    items.iter().all(|item| key(item).map_or_else(|| item.has_unknown(), |key| seen.insert(key)))
}

fn by_key(item: &Place, lists: Lists, key: KeyOf, identity: KeyOf) -> Vec<Row> {
    // For each row, the item that the later lists are matched against. The program's is preferred, because Azure's
    // items have extra values.
    let mut known: Vec<Keyed> = Vec::new();
    let mut rows: Vec<(Option<String>, [Option<usize>; 8])> = Vec::new();
    for (side, items) in lists.to_array().into_iter().enumerate().filter(|(_, items)| !items.is_empty()) {
        let keyed: Vec<Keyed> = items.iter().map(|value| (key(value), value)).collect();
        let partners = pair_up(item, &keyed, &known);
        for (at, (value, partner)) in keyed.into_iter().zip(partners).enumerate() {
            let row = partner.unwrap_or(rows.len());
            if row == rows.len() {
                rows.push((None, [None; 8]));
                known.push(value.clone());
            } else if std::ptr::eq(items, lists.old) {
                // Match Azure's lists against the old program's item: that is what Azure was sent, and the new program
                // may have edited it.
                known[row].1 = value.1;
            }
            let (name, positions) = &mut rows[row];
            positions[side] = Some(at);
            *name = name.take().or_else(|| identity(value.1));
        }
    }
    let row = |(identity, positions): (Option<String>, _)| Row {
        identity: identity.unwrap_or_else(|| "#".to_owned()),
        positions: Sides::from_array(positions),
    };
    rows.into_iter().map(row).collect()
}
