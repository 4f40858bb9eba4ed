//! Pairs the items of a list that has no key, such as a DNS record set's, by their position and their content.

use std::collections::{BTreeSet, HashMap, HashSet};

use pulumi_value::Value;

use super::row::{Lists, Row};
use crate::body::{Compare, Place, Writable, is_within, same};
use crate::plan::sides::Sides;

/// The program's lists stand side by side, as the preview shows them. Azure's items go with a declared one only where
/// nothing suggests that they have shifted. What someone has added comes last.
pub fn by_position(item: &Place, lists: Lists, writable: Writable) -> Vec<Row> {
    let (Sides { new, old, baseline, live, after, .. }, tracer) = (lists, Tracer { item, writable });
    let answered = if old.is_empty() { new } else { old };
    let mut added = tracer.added_around_failure(lists);
    let rest: Vec<usize> = (0..live.len()).filter(|at| !added.contains(at)).collect();
    let rest_items: Vec<Value> = rest.iter().map(|at| live[*at].clone()).collect();
    let (from_old, from_live) = (tracer.trace(new, answered), tracer.trace(baseline, &rest_items));
    added.extend(tracer.added(baseline, &rest_items).into_iter().map(|at| rest[at]));

    let is_undo =
        old.len() == new.len() && new.iter().zip(old).all(|(a, b)| same(item, Some(a), Some(b), Compare::Programs));
    let row = |at: usize| {
        let has = |items: &[Value]| (at < items.len()).then_some(at);
        let beside = |items: &[Value]| has(items).filter(|_| items.len() == new.len());
        let is_answer =
            |was: &usize| baseline.len() == answered.len() || is_within(item, &answered[*was], baseline.get(*was));
        let in_baseline = from_old.get(at).copied().flatten().filter(is_answer);
        let in_rest = if baseline.is_empty() { beside(&rest_items) } else { in_baseline.and_then(|at| from_live[at]) };
        Sides {
            new: has(new),
            old: has(old),
            attempted: beside(lists.attempted).filter(|_| is_undo),
            found: beside(lists.found).filter(|_| is_undo),
            baseline: in_baseline,
            seen: in_baseline.filter(|_| lists.seen.len() == baseline.len()),
            live: in_rest.map(|at| rest[at]),
            after: has(new).and(has(after)),
        }
    };
    let mut rows: Vec<_> = (0..new.len().max(old.len())).map(row).collect();
    rows.iter().filter_map(|row| row.live).for_each(|taken| _ = added.remove(&taken));
    // The program may now declare the very item that someone has added.
    let is_unanswered = |at: &usize| rows[*at].live.is_none_or(|own| !tracer.answers(&new[*at], &live[own]));
    let mut unanswered: Vec<usize> = (0..new.len()).filter(|at| !added.is_empty() && is_unanswered(at)).collect();
    let mut strays = Vec::new();
    for at in added {
        match unanswered.iter().position(|own| tracer.answers(&new[*own], &live[at])) {
            Some(own) => rows[unanswered.remove(own)].live = Some(at),
            None if tracer.is_any_of(lists.attempted, &live[at]) && !tracer.is_any_of(lists.found, &live[at]) => {}
            None => strays.push(at),
        }
    }
    // The next baseline leaves these out, so each has to be found in Azure's answer to the write.
    let in_after = tracer.unchanged(strays.iter().map(|at| &live[*at]), after.iter().enumerate());
    let is_as_sent = after.len() == new.len() + strays.len();
    for (nth, (at, in_after)) in strays.into_iter().zip(in_after).enumerate() {
        let after = in_after.or(is_as_sent.then_some(new.len() + nth));
        rows.push(Sides { live: Some(at), after, ..Sides::default() });
    }
    rows.into_iter().enumerate().map(|(at, positions)| Row { identity: format!("#{at}"), positions }).collect()
}

struct Tracer<'a> {
    item: &'a Place,
    writable: Writable,
}

impl Tracer<'_> {
    /// Whether `live` can be Azure's answer to `sent`.
    fn answers(&self, sent: &Value, live: &Value) -> bool {
        is_within(self.item, &shown_part(self.item, sent), Some(live))
    }

    fn is_any_of(&self, items: &[Value], live: &Value) -> bool {
        items.iter().any(|sent| self.answers(sent, live))
    }

    /// For each item of `from`, the position of one in `to` that has the same settings.
    fn unchanged<'v>(
        &self,
        from: impl IntoIterator<Item = &'v Value>,
        to: impl DoubleEndedIterator<Item = (usize, &'v Value)>,
    ) -> Vec<Option<usize>> {
        let settings = |value: &Value| self.writable.of(self.item, value).unwrap_or_default().reveal().to_string();
        let from: Vec<String> = from.into_iter().map(settings).collect();
        let mut unclaimed: HashMap<String, Vec<usize>> = HashMap::new();
        for (at, value) in to.rev().filter(|_| !from.is_empty()) {
            unclaimed.entry(settings(value)).or_default().push(at);
        }
        from.iter().map(|settings| unclaimed.get_mut(settings)?.pop()).collect()
    }

    /// For each item of `from`, where `to` has it: unchanged anywhere, or edited in its place.
    fn trace(&self, from: &[Value], to: &[Value]) -> Vec<Option<usize>> {
        let keeps_length = from.len() == to.len();
        if from == to || !are_objects(from, to) {
            return (0..from.len()).map(|at| keeps_length.then_some(at)).collect();
        }
        let unchanged = self.unchanged(from, to.iter().enumerate());
        let claimed: HashSet<usize> = unchanged.iter().flatten().copied().collect();
        let edited = |at: usize| (keeps_length && !claimed.contains(&at)).then_some(at);
        unchanged.into_iter().enumerate().map(|(at, found)| found.or_else(|| edited(at))).collect()
    }

    /// The positions in `now` of the new items, if the list has grown. An item that was edited as well cannot be told
    /// from them, so it counts too: better one too many than one lost.
    fn added(&self, before: &[Value], now: &[Value]) -> Vec<usize> {
        if now.len() <= before.len() || !are_objects(before, now) {
            return Vec::new();
        }
        let stayed: HashSet<usize> = self.unchanged(before, now.iter().enumerate()).into_iter().flatten().collect();
        (0..now.len()).filter(|at| !stayed.contains(at)).collect()
    }

    /// The live items that someone added before a failed write or since. That write may have changed the list's length,
    /// so the baseline alone would not show them.
    fn added_around_failure(&self, lists: Lists) -> BTreeSet<usize> {
        let Sides { baseline, found, seen, live, attempted, .. } = lists;
        let before = self.added(baseline, found).into_iter().map(|at| &found[at]);
        let since = if seen == baseline { Vec::new() } else { self.added(seen, live) };
        let since = since.into_iter().filter(|at| !self.is_any_of(attempted, &live[*at]));
        self.unchanged(before, live.iter().enumerate()).into_iter().flatten().chain(since).collect()
    }
}

/// `sent` without what Azure may not return, such as a registry's password.
fn shown_part(place: &Place, sent: &Value) -> Value {
    let place = place.narrowed(sent);
    match sent.plain() {
        Value::Object(map) => {
            let inner = map.iter().map(|(key, value)| (key, place.key(key), value));
            let shown = inner.filter(|(_, place, _)| !place.is_unreadable());
            Value::Object(shown.map(|(key, place, value)| (key.clone(), shown_part(&place, value))).collect())
        }
        Value::Array(list) => Value::Array(list.iter().map(|item| shown_part(&place.item(), item)).collect()),
        _ => sent.clone(),
    }
}

/// A list of scalars, such as a command's arguments, is one value.
fn are_objects(first: &[Value], second: &[Value]) -> bool {
    first.iter().chain(second).all(|value| value.as_object().is_some())
}
