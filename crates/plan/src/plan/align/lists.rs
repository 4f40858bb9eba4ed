//! Which item of one body's list is which item of the others'. The key is chosen once, for all of them.

use std::collections::{HashMap, HashSet};

use pulumi_value::Value;

use crate::body::{Compare, Keyed, ListKey, Place, Writable, is_within, pair_up, same, set_member};
use crate::plan::sides::Sides;
use crate::plan::tree::Matching;

type Lists<'v> = Sides<&'v [Value]>;

/// One item, with where each list has it.
pub struct Row {
    pub identity: String,
    pub positions: Sides<Option<usize>>,
}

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

/// The program's lists stand side by side, as the preview shows them. Azure's items go with a declared one only where
/// nothing suggests that they have shifted.
fn by_position(item: &Place, lists: Lists, writable: Writable) -> Vec<Row> {
    let Sides { new, old, baseline, live, after, .. } = lists;
    let answered = if old.is_empty() { new } else { old };
    let (from_old, from_live) = (trace(item, new, answered, writable), trace(item, baseline, live, writable));
    let is_undo =
        old.len() == new.len() && new.iter().zip(old).all(|(a, b)| same(item, Some(a), Some(b), Compare::Programs));
    let row = |at: usize| {
        let has = |items: &[Value]| (at < items.len()).then_some(at);
        let beside = |items: &[Value]| has(items).filter(|_| items.len() == new.len());
        let is_answer =
            |was: &usize| baseline.len() == answered.len() || is_within(item, &answered[*was], baseline.get(*was));
        let in_baseline = from_old.get(at).copied().flatten().filter(is_answer);
        let in_live = if baseline.is_empty() { beside(live) } else { in_baseline.and_then(|at| from_live[at]) };
        Sides {
            new: has(new),
            old: has(old),
            attempted: beside(lists.attempted).filter(|_| is_undo),
            found: beside(lists.found).filter(|_| is_undo),
            baseline: in_baseline,
            seen: in_baseline.filter(|_| lists.seen.len() == baseline.len()),
            live: in_live,
            after: has(new).and(has(after)),
        }
    };
    let mut rows: Vec<_> = (0..new.len().max(old.len())).map(row).collect();
    // If all that Azure had is still there, the other objects are someone's additions.
    let paired: HashSet<usize> = from_live.iter().flatten().copied().collect();
    let taken: HashSet<usize> = rows.iter().filter_map(|row| row.live).collect();
    let is_added = |at: &usize| !paired.contains(at) && !taken.contains(at) && live[*at].as_object().is_some();
    let mut unanswered: Vec<usize> = (0..new.len()).filter(|at| rows[*at].live.is_none()).collect();
    for added in (0..live.len()).filter(is_added).filter(|_| paired.len() == baseline.len()) {
        match unanswered.iter().position(|at| is_within(item, &new[*at], Some(&live[added]))) {
            Some(at) => rows[unanswered.remove(at)].live = Some(added),
            // A failed write may have put it there.
            None if lists.attempted.iter().any(|own| is_within(item, own, Some(&live[added]))) => {}
            None => rows.push(Sides { live: Some(added), ..Sides::default() }),
        }
    }
    rows.into_iter().enumerate().map(|(at, positions)| Row { identity: format!("#{at}"), positions }).collect()
}

/// For each item of `from`, where `to` has it: unchanged anywhere, or edited in its place.
fn trace(item: &Place, from: &[Value], to: &[Value], writable: Writable) -> Vec<Option<usize>> {
    let keeps_length = from.len() == to.len();
    if from == to || from.iter().chain(to).any(|value| value.as_object().is_none()) {
        return (0..from.len()).map(|at| keeps_length.then_some(at)).collect();
    }
    let settings = |value: &Value| writable.of(item, value).unwrap_or_default().reveal().to_string();
    let mut unclaimed: HashMap<String, Vec<usize>> = HashMap::new();
    to.iter().enumerate().rev().for_each(|(at, value)| unclaimed.entry(settings(value)).or_default().push(at));
    let unchanged: Vec<Option<usize>> = from.iter().map(|value| unclaimed.get_mut(&settings(value))?.pop()).collect();
    let claimed: HashSet<usize> = unchanged.iter().flatten().copied().collect();
    let edited = |at: usize| (keeps_length && !claimed.contains(&at)).then_some(at);
    unchanged.into_iter().enumerate().map(|(at, found)| found.or_else(|| edited(at))).collect()
}
