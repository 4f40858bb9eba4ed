//! Refresh: what has changed in Azure since our last write, as a fold over the tree.

use aznative_catalog::Direction;
use pulumi_value::{Path, Value};

use super::align::{Context, align};
use super::compare::{CompareOptions, compare};
use super::record;
use super::sharing::Sharing;
use super::sides::{Role, Sides};
use super::survey::{Spot, Survey, is_blurred};
use super::tree::{Matching, Node, Parts};
use crate::body::{Compare, Live, Writable, is_within, items, same, union};
use crate::shape::from_wire;
use crate::state::{Record, Stored};
use crate::target::Target;
use crate::values::{Body, Inputs, Walk, WirePath};

pub struct Refreshed {
    /// The stored ones, changed only where Azure has drifted from them.
    pub inputs: Inputs,
    pub record: Record,
    /// The children that have appeared beside the declared ones, each with its name.
    pub new_children: Vec<(WirePath, Option<String>)>,
}

/// `live` has its secrets marked. Afterwards the inputs agree with it, so it is the new baseline.
pub fn refresh(target: &Target, stored: &Stored, live: &Body, sharing: &Sharing) -> Refreshed {
    let (declared, answers) = (target.declared(&stored.inputs, &stored.id), record::Answers::of(target, stored));
    let (root, writable, carried) = (target.body_place(), target.writable(false), stored.record.carried.as_ref());
    let context = Context { root, writable, sharing, ignored: &[], imported: &[], carried };
    let sides = Sides { new: Some(&*declared), old: Some(&*declared), ..answers.sides(&stored.record, Some(live)) };
    // To find what others have set inside an object that a failed write made, the tree has to go into it.
    let with_attempted = sides.attempted.map(|attempted| union(&context.root, &declared, attempted));
    let tree = align(&context, Sides { new: with_attempted.as_ref().or(sides.new), ..sides });
    let (mut inputs, mut record) = (stored.inputs.clone(), record::after_refresh(&tree, &stored.record, writable));
    // What a failed write left cannot be told from drift, and the next run writes everything anyway.
    if record.is_unfinished {
        record.baseline = Some(target.baseline(stored));
        return Refreshed { inputs, record, new_children: Vec::new() };
    }
    let others = match carried {
        None => Survey::of_others(&tree, stored),
        Some(_) => {
            Survey::of_others(&align(&Context { root: context.root.clone(), carried: None, ..context }, sides), stored)
        }
    };
    record.set_by_others = others.undeclared.into_iter().filter(|it| !it.is_stray).map(|it| it.path).collect();
    let mut search = Search::new(writable);
    if let Some(drifted) = search.value(&tree).map(Body).filter(|found| *found != declared) {
        let undoing = align(&context, Sides { old: Some(&drifted), baseline: Some(live), ..sides });
        let options = CompareOptions { changed_in_place: &record.changed_in_place, ..CompareOptions::default() };
        let disproved = compare(&undoing, options).marks_met;
        record.changed_in_place.extend(disproved);
        record.changed_in_place.sort();
        record.changed_in_place.dedup();
        rewrite(target, &mut inputs, &declared, &drifted);
    }
    Refreshed { inputs, record, new_children: search.new_children }
}

/// All that has changed since the last write, for a resource whose last write succeeded. `live` has its secrets
/// marked. An unknown value in the state is one that is encrypted.
pub fn survey(target: &Target, stored: &Stored, live: &Body, sharing: &Sharing) -> Survey {
    let (declared, answers) = (target.declared(&stored.inputs, &stored.id), record::Answers::of(target, stored));
    let (root, writable) = (target.body_place(), target.writable(false));
    // With nothing carried, whatever differs from the baseline is someone's, after an import too.
    let context = Context { root, writable, sharing, ignored: &[], imported: &[], carried: None };
    let sides = Sides { new: Some(&*declared), old: Some(&*declared), ..answers.sides(&stored.record, Some(live)) };
    let (tree, mut search) = (align(&context, sides), Search::new(writable));
    search.value(&tree);
    let mut survey = Survey::of_others(&tree, stored);
    survey.undeclared.retain(|spot| !search.changed.iter().any(|changed| changed.path.covers(&spot.path)));
    survey.encrypted.extend(search.encrypted);
    Survey { changed: search.changed, ..survey }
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

struct Search {
    writable: Writable,
    path: WirePath,
    new_children: Vec<(WirePath, Option<String>)>,
    changed: Vec<Spot>,
    encrypted: Vec<WirePath>,
}

impl Walk for Search {
    fn path_mut(&mut self) -> &mut Path {
        &mut self.path.0
    }
}

impl Search {
    fn new(writable: Writable) -> Search {
        let (path, new_children, changed, encrypted) = Default::default();
        Search { writable, path, new_children, changed, encrypted }
    }

    /// The declared value, with Azure's wherever those have drifted. None if it has vanished.
    fn value(&mut self, node: &Node) -> Option<Value> {
        let (Sides { new, baseline, live, .. }, place) = (node.sides, &*node.place);
        let Some(declared) = new else { return self.undeclared(node) };
        let is_object_or_none = live.is_none_or(|live| live.as_object().is_some());
        let is_list_or_none = live.is_none_or(|live| live.as_array().is_some());
        let is_listed = !matches!(node.role, Role::Field);
        let found = match &node.parts {
            _ if node.is_ignored || is_blurred(node) => return Some(declared.clone()),
            _ if is_listed && baseline.is_some() && live.is_none() && (node.is_item() || !place.is_unreadable()) => {
                self.changed.push(Spot::of(&self.path, node));
                None
            }
            Parts::Fields(fields) if is_object_or_none => {
                let is_declared_empty = fields.iter().all(|field| field.sides.new.is_none());
                self.parts(node).or_else(|| (is_declared_empty || live.is_some()).then(|| node.emptied()))
            }
            Parts::Items(..) if place.is_unreadable() && live.is_none() => return Some(declared.clone()),
            Parts::Items(Matching::ByPosition, rows) if is_list_or_none => {
                let is_each_itself = rows.iter().all(|row| row.positions().live == row.positions().new);
                match baseline.is_some() && items(baseline).len() == items(live).len() && is_each_itself {
                    true => self.parts(node).or_else(|| Some(node.emptied())),
                    false => self.whole(node, declared),
                }
            }
            Parts::Items(..) if is_list_or_none => self.parts(node).or_else(|| Some(node.emptied())),
            // A member of a string set holds only what Azure says of it.
            _ if node.is_item() && declared.as_object().is_some() && is_object_or_none => {
                return Some(declared.clone());
            }
            _ => self.whole(node, declared),
        };
        found.map(|value| {
            value.secret_if(declared.is_secret() || (!node.place.is_children() && live.is_some_and(Value::is_secret)))
        })
    }

    fn parts(&mut self, node: &Node) -> Option<Value> {
        node.folded(|part| self.within(part.step(), |this| this.value(part)))
    }

    fn undeclared(&mut self, node: &Node) -> Option<Value> {
        if node.is_stray() {
            let live = node.sides.live?;
            let is_member = node.is_item() && matches!(node.step(), pulumi_value::Step::Key(_));
            return if is_member { Some(Value::empty_object()) } else { self.writable.of(&node.place, live) };
        }
        self.new_children.extend(node.is_new_child().then(|| (self.path.clone(), node.name())));
        None
    }

    /// A scalar, or a list that is compared as one value.
    fn whole(&mut self, node: &Node, declared: &Value) -> Option<Value> {
        let (Sides { baseline, live, .. }, place) = (node.sides, &*node.place);
        if declared.has_unknown() {
            self.encrypted.extend(live.filter(|live| !place.masks(live)).map(|_| self.path.clone()));
            return Some(declared.clone());
        }
        // Azure may return a placeholder for a secret, which shows as a baseline that differs from the program.
        // If the baseline has nothing here, we assume a placeholder only for a write-only value.
        let is_stand_in = || {
            (baseline.is_some() || place.is_write_only()) && !same(place, Some(declared), baseline, Compare::WithAzure)
        };
        let is_hidden = Live::at(place, live) == Live::Unreadable
            || baseline.is_some_and(|was| place.masks(was))
            || (place.is_unreadable() && declared.as_array().is_none() && is_stand_in());
        // Azure showed the false, and an absent `allowSharedKeyAccess` means true.
        let has_lost_a_false = live.is_none()
            && [baseline, Some(declared)].iter().all(|side| side.map(Value::plain) == Some(&Value::Bool(false)))
            && place.default() != Some(Value::Bool(false));
        let is_as_before = baseline == live
            || same(place, baseline, live, Compare::WithAzure)
            || (is_within(place, declared, live) && items(Some(declared)).len() == items(live).len());
        if is_hidden || (is_as_before && !has_lost_a_false) {
            return Some(declared.clone());
        }
        self.changed.push(Spot::of(&self.path, node));
        let emptied = || declared.as_array().map(|_| Value::Array(Vec::new())).filter(|_| live.is_some());
        live.and_then(|live| self.writable.of(place, live)).or_else(emptied)
    }
}
