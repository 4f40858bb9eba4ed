//! What the state remembers after each operation. Every [`Record`] of a resource with a body is made here.

use aznative_catalog::Mark;
use pulumi_value::{State, Value};

use super::align::{Context, align};
use super::fate::{Fate, decide};
use super::owner::Owner;
use super::sharing::Sharing;
use super::sides::{Role, Sides};
use super::tree::{Matching, Node, Parts};
use super::write::reset_value;
use crate::body::{Compare, ListKey, Place, Writable, is_within, items, same};
use crate::error::Result;
use crate::paths::Paths;
use crate::state::{EarlierFormat, Record, Stored};
use crate::target::{Basis, Target};
use crate::values::{Body, Leaves, WirePath};

/// The answers of Azure's that the state holds.
#[derive(Clone)]
pub struct Answers {
    /// The stored outputs.
    pub last: Body,
    /// None while it is the same.
    baseline: Option<Body>,
}

impl Answers {
    pub fn of(target: &Target, stored: &Stored) -> Answers {
        // No write has succeeded after a failed create, so what that left is all there is to go by.
        let baseline = stored.record.baseline.clone().filter(|baseline| !baseline.is_blank());
        Answers { last: target.answer(&stored.outputs), baseline }
    }

    pub fn baseline(&self) -> &Body {
        self.baseline.as_ref().unwrap_or(&self.last)
    }

    /// The sides that come from Azure and the record. The caller adds `new` and `old`. Without `live`, `baseline` and
    /// `seen` are None too.
    pub fn sides<'v>(&'v self, record: &'v Record, live: Option<&'v Body>) -> Sides<Option<&'v Value>> {
        let if_live = |body: &'v Body| live.and(Some(&body.0));
        Sides {
            attempted: record.attempted.as_deref(),
            found: record.found.as_deref(),
            baseline: if_live(self.baseline()),
            seen: if_live(if record.is_unfinished { &self.last } else { self.baseline() }),
            live: live.map(|live| &live.0),
            ..Sides::default()
        }
    }
}

/// Every write carries what an import found, until the program takes it over.
pub fn of_import() -> Record {
    Record { carried: Some(Paths::All), never_written: true, ..Record::default() }
}

/// The record after a refresh. The refreshed outputs become the baseline, so a value that someone else set no longer
/// differs from it. Its path goes into `carried`, so that updates keep it.
pub fn after_refresh(tree: &Node, record: &Record, writable: Writable) -> Record {
    let mut found = record.found.clone();
    found.iter_mut().for_each(|found| add_strays(tree, &mut found.0, writable));
    Record { carried: with_others(tree, record), baseline: None, found, ..record.clone() }
}

pub fn after_success(tree: &Node, record: &Record) -> Record {
    let is_carried = |node: &Node| {
        let is_someones = matches!(node.earlier, Owner::Carried | Owner::Other) && !node.is_stray();
        let is_programs = node.owner == Owner::Program;
        is_someones && !is_programs && matches!(decide(node), Fate::Live | Fate::Ignored | Fate::Restored)
    };
    let mut changed_in_place = record.changed_in_place.clone();
    changed_in_place.retain(|mark| mark.split('=').next() != Some("location"));
    Record {
        is_unfinished: false,
        never_written: false,
        baseline: baseline(tree).map(|baseline| Body(baseline.unwrap_or_else(Value::empty_object))),
        attempted: None,
        found: None,
        carried: paths_where(tree, &is_carried),
        set_by_others: Vec::new(),
        changed_in_place,
        ..record.clone()
    }
}

/// For a write that may have landed. Nothing of it enters the baseline.
pub fn after_failure(tree: &Node, record: &Record, baseline: Body, writable: Writable) -> Record {
    Record {
        is_unfinished: true,
        baseline: Some(baseline),
        attempted: attempted(tree).map(Body),
        found: found(tree, writable, false).map(Body),
        carried: with_others(tree, record),
        ..record.clone()
    }
}

pub fn with_others(tree: &Node, record: &Record) -> Option<Paths> {
    let is_others = |node: &Node| node.owner == Owner::Other && !node.is_stray();
    Paths::union(record.carried.clone(), paths_where(tree, &is_others))
}

fn paths_where(node: &Node, test: &dyn Fn(&Node) -> bool) -> Option<Paths> {
    let is_undeclared_whole = node.is_carried_whole && node.sides.new.is_none() && decide(node) == Fate::Live;
    let is_undeclared_item = node.is_item() && node.sides.new.is_none();
    if (matches!(node.parts, Parts::None) || is_undeclared_whole || is_undeclared_item) && test(node) {
        return Some(Paths::All);
    }
    let within =
        node.parts.nodes().iter().filter_map(|part| Some((part.identity().to_owned(), paths_where(part, test)?)));
    Paths::within(within).or_else(|| (node.parts.nodes().is_empty() && test(node)).then_some(Paths::All))
}

/// This node's new baseline. None: take Azure's answer to the write, the usual case. `Some(Some(value))`: store `value`
/// instead, as for an ignored value that someone changed. `Some(None)`: leave the node out.
fn baseline(node: &Node) -> Option<Option<Value>> {
    let (Sides { new, baseline: was, live, after, .. }, place) = (node.sides, &*node.place);
    let is_same = |a, b| a == b || same(place, a, b, Compare::WithAzure);
    let keeps_old = match decide(node) {
        _ if node.is_stray() => node.owner == Owner::Other && after.is_some(),
        _ if matches!(node.role, Role::Entry { is_azures: true, .. }) || new.is_none() => false,
        Fate::Ignored if node.is_one_value() || after.is_none() => {
            !is_same(was, after) || was.is_some() != after.is_some()
        }
        // It drifted, and writing it again has not put it back.
        Fate::Declared if node.owner == Owner::Program && (matches!(node.parts, Parts::None) || after.is_none()) => {
            let is_declared_as_before = same(place, node.sides.old, new, Compare::Programs);
            is_declared_as_before
                && is_same(live, after)
                && !is_same(was, after)
                && !new.is_some_and(|new| is_within(place, new, after))
        }
        _ => false,
    };
    if keeps_old {
        return Some(was.cloned());
    }
    let changed: Vec<_> = node.parts.nodes().iter().filter_map(|part| Some((part, baseline(part)?))).collect();
    let mut whole = after.filter(|_| !changed.is_empty())?.plain().clone();
    match &mut whole {
        Value::Object(map) => {
            for (part, value) in changed {
                map.retain(|key, _| !key.eq_ignore_ascii_case(part.identity()));
                map.extend(value.map(|value| (part.identity().to_owned(), value)));
            }
        }
        Value::Array(list) => {
            for (part, value) in changed {
                match part.positions().after {
                    Some(at) => list[at] = value.unwrap_or_default(),
                    None => list.extend(value),
                }
            }
            list.retain(|item| !item.is_null());
        }
        _ => {}
    }
    Some(Some(whole))
}

/// All that this write and the failed ones before it declared. An ignored value went as Azure had it.
fn attempted(node: &Node) -> Option<Value> {
    let Sides { new, attempted: earlier, .. } = node.sides;
    let declared = new.filter(|_| !node.is_ignored).or(earlier)?;
    if node.is_ignored || (node.is_one_value() && !node.holds_ignored) {
        return Some(declared.clone());
    }
    let is_secret = declared.is_secret() || earlier.is_some_and(Value::is_secret);
    Some(node.folded(attempted).unwrap_or_else(|| node.emptied()).secret_if(is_secret))
}

/// What Azure had wherever this write changes something that is not the program's, and what earlier ones found.
fn found(node: &Node, writable: Writable, is_in_removed: bool) -> Option<Value> {
    let (Sides { old, new, attempted, found: earlier, live, .. }, fate) = (node.sides, decide(node));
    let is_programs = node.owner == Owner::Program;
    if node.is_ignored || (!is_programs && attempted.is_some() && earlier.is_none()) {
        return earlier.cloned();
    }
    let is_someones = matches!(node.owner, Owner::Carried | Owner::Other | Owner::Child | Owner::Azure);
    let is_changed = match fate {
        // The items of a list with no key may shift, and lose what others have set in them.
        Fate::Declared if is_programs => matches!(node.parts, Parts::Items(Matching::ByPosition, _)) && old != new,
        Fate::Declared | Fate::Removed => !is_programs,
        _ => is_someones && (is_in_removed || fate == Fate::LeftOut),
    };
    if node.is_one_value() && (is_changed || earlier.is_some() || matches!(node.parts, Parts::None)) {
        let settings = |live: &Value| writable.of(&node.place, live).or_else(|| hollow(live));
        let earlier = earlier.map(|earlier| with_strays(node, earlier, writable));
        return earlier.or_else(|| live.filter(|_| is_changed).and_then(settings));
    }
    let is_in_removed = is_in_removed || (fate == Fate::Removed && (node.is_item() || reset_value(node).is_some()));
    let keys = if matches!(node.parts, Parts::Items(..)) { ListKey::candidates(&node.place) } else { Vec::new() };
    let within = node.folded(|part| {
        let (mut value, item) = (found(part, writable, is_in_removed)?, part.sides.found.or(part.sides.live)?);
        keys.iter().for_each(|key| key.copy(item, &mut value));
        Some(value)
    });
    let existed = earlier.is_some() || (is_changed && live.is_some());
    within.filter(|_| !node.is_one_value()).or_else(|| existed.then(|| node.emptied()))
}

/// What a failed write found in a list with no key, and the items that others have added since. Once the stored outputs
/// have those too, nothing else would tell them from what failed writes left.
fn with_strays(list: &Node, found: &Value, writable: Writable) -> Value {
    let strays = list.parts.nodes().iter().filter(|item| item.is_stray());
    let strays = strays.filter_map(|item| writable.of(&item.place, item.sides.live?));
    let known = items(Some(found));
    let newcomers: Vec<Value> = strays.filter(|item| !known.contains(item)).collect();
    if newcomers.is_empty() { found.clone() } else { Value::Array([known, &newcomers].concat()) }
}

/// `found`, with [`with_strays`] applied to each of its lists.
fn add_strays(node: &Node, found: &mut Value, writable: Writable) {
    match (&node.parts, found) {
        (Parts::Items(Matching::ByPosition, _), list) => *list = with_strays(node, list, writable),
        (_, Value::Secret(inner)) => add_strays(node, inner, writable),
        (parts, holder) => {
            for part in parts.nodes() {
                let within = match holder {
                    Value::Object(map) => map.get_mut(part.identity()),
                    Value::Array(list) => part.positions().found.and_then(|at| list.get_mut(at)),
                    _ => None,
                };
                within.into_iter().for_each(|within| add_strays(part, within, writable));
            }
        }
    }
}

fn hollow(value: &Value) -> Option<Value> {
    let list = value.as_array().map(|_| Value::Array(Vec::new()));
    list.or_else(|| value.as_object().map(|_| Value::empty_object()))
}

/// Decodes a resource's state, and brings one of an earlier format up to date. `base` is as its token names it.
pub fn open(base: &Target, state: State) -> Result<Stored> {
    let mut stored = Stored::decode(state)?;
    let Some(EarlierFormat { carried, claimed, is_unnumbered }) = stored.earlier.take() else { return Ok(stored) };
    let target = base.resolve(Basis::Stored(&stored));
    let (root, declared) = (target.body_place(), target.declared(&stored.inputs, &stored.id));
    let lacks_declared = |carried: &Body| {
        let is_lacking = |(path, _): &(WirePath, Value)| path.keys().try_fold(&**carried, Value::get).is_none();
        Leaves::of(&declared).0.iter().any(is_lacking)
    };
    stored.record.never_written = stored.inputs.is_imported || carried.as_ref().is_some_and(lacks_declared);
    let answers = Answers::of(&target, &stored);
    // A refresh in format 2 put others' values among Azure's own, so whatever Azure had may be someone's.
    let answered = paths_of(&root, answers.baseline(), &|_| true);
    let is_claimed = |list: &str| claimed.iter().any(|claimed| claimed == list);
    stored.record.carried = match carried {
        Some(carried) if !stored.inputs.is_imported => {
            Paths::union(Some(paths_of(&root, &carried, &is_claimed)), Some(answered))
        }
        None if !is_unnumbered => Some(answered).filter(|_| !answers.baseline().is_blank()),
        // Nothing says what pulumi-azure-native's program declared once, or what others have set since.
        _ => Some(Paths::All),
    };
    if let Some(attempted) = stored.record.attempted.take() {
        let (sharing, writable) = (&Sharing::default(), target.writable(false));
        let imported = &[WirePath::default()][..usize::from(stored.inputs.is_imported)];
        let context =
            Context { root, writable, sharing, ignored: &[], imported, carried: stored.record.carried.as_ref() };
        // These formats did not keep what the failed write found, so the baseline stands in for it.
        let sides = answers.sides(&stored.record, Some(answers.baseline()));
        let tree = align(&context, Sides { new: Some(&attempted), old: Some(&declared), ..sides });
        stored.record.found = found(&tree, writable, false).map(Body);
        stored.record.attempted = Some(attempted);
    }
    Ok(stored)
}

/// Format 2 kept a copy of the body last sent, and the lists of children that a write had shown to be the program's.
fn paths_of(place: &Place, carried: &Value, is_claimed: &dyn Fn(&str) -> bool) -> Paths {
    // Only a child needs more than this: one that is carried whole may not be the program's.
    if !place.holds(|mark| matches!(mark, Mark::Children(_))) {
        return Paths::All;
    }
    let (item, keys) = (place.item(), ListKey::candidates(place));
    let is_unclaimed = place.is_children() && !is_claimed(place.path());
    let of_item = |(at, value): (usize, &Value)| {
        let identity = keys.iter().find_map(|key| key.of(value));
        (
            identity.unwrap_or(format!("#{at}")),
            if is_unclaimed { Paths::All } else { paths_of(&item, value, is_claimed) },
        )
    };
    let place = place.narrowed(carried);
    let of_entry = |(key, value): (&String, &Value)| (key.clone(), paths_of(&place.key(key), value, is_claimed));
    let entries = carried.as_object().into_iter().flatten().map(of_entry);
    Paths::within(items(Some(carried)).iter().enumerate().map(of_item).chain(entries)).unwrap_or(Paths::All)
}
