//! The body of an update, as a fold over the tree.

use std::collections::BTreeMap;

use aznative_catalog::{Mark, Trait, Type};
use pulumi_value::{Map, Path, Value};

use super::fate::{Fate, decide};
use super::hazards::{Hazard, SecretSearch};
use super::owner::Owner;
use super::sides::Role;
use super::tree::{Change, Counterpart, Matching, Node, Parts};
use crate::body::{Compare, Live, Place, Writable, is_empty, is_zero, same, without_nulls};
use crate::values::{Body, Walk, WirePath};

#[derive(Default)]
pub struct Written {
    pub body: Body,
    pub hazards: Vec<(WirePath, Hazard)>,
    /// The undeclared values that go as Azure has them.
    pub carried: Vec<WirePath>,
    /// The carried values that the user should hear of, such as a stranger's IP rule. An item has its name.
    pub not_removed: Vec<(WirePath, Option<String>, NotRemoved)>,
    /// Someone's write between our read and this one would be lost.
    pub rests_on_read: bool,
    /// The body holds children that are managed apart from it.
    pub carries_children: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotRemoved {
    /// Someone added it to a list or a map that the program declares.
    Stray,
    NewChild,
    /// It lies in an object that has left the program, so that object stays.
    InRemoved,
}

#[derive(Clone, Copy)]
pub struct WriteOptions<'a> {
    pub writable: Writable,
    /// A PATCH keeps what it leaves out, so a removal must be sent as null.
    pub is_patch: bool,
    /// The lists and maps that have left the program, and that Azure kept when a write left them out.
    pub emptied: &'a [WirePath],
}

pub fn write(tree: &Node, options: WriteOptions) -> Written {
    let mut writer = Writer { options, path: WirePath::default(), written: Written::default() };
    let body = writer.value(tree, Holder::default()).map(Body).unwrap_or_default();
    Written { body, ..writer.written }
}

/// What the objects around a value say about it.
#[derive(Clone, Copy, Default)]
struct Holder {
    /// An undeclared object is sent for the sake of a part, so it goes with what Azure filled in.
    goes_whole: bool,
    /// An object has left the program, and nothing that merely repeats a default is to keep it alive.
    is_removed: bool,
}

struct Writer<'a> {
    options: WriteOptions<'a>,
    path: WirePath,
    written: Written,
}

impl Walk for Writer<'_> {
    fn path_mut(&mut self) -> &mut Path {
        &mut self.path.0
    }
}

impl Writer<'_> {
    fn value(&mut self, node: &Node, holder: Holder) -> Option<Value> {
        let (fate, sides, place) = (decide(node), node.sides, &*node.place);
        self.written.rests_on_read |= fate == Fate::Ignored;
        let has_vanished =
            fate == Fate::Ignored && sides.baseline.is_some() && Live::at(place, sides.live) == Live::Absent;
        let value = match (fate, &node.parts) {
            // Someone else has removed it.
            (Fate::Ignored, _) if has_vanished && (node.is_item() || node.counterpart == Counterpart::Exists) => None,
            (Fate::Ignored, Parts::Items(_, items)) if sides.live.is_some() => Some(self.ignored_items(node, items)),
            (Fate::Ignored, Parts::None | Parts::Items(..)) => self.ignored(node),
            (Fate::Removed, _) if node.is_item() => None,
            (_, Parts::None) if restores_nothing(node, holder) => None,
            (_, Parts::Items(..)) if restores_nothing(node, holder) => {
                node.folded(|item| self.part(item, Holder::default()))
            }
            (Fate::Removed, _)
                if !node.holds_ignored
                    && let Some(reset) = reset_value(node) =>
            {
                Some(reset)
            }
            (Fate::Released, _) if node.is_item() => self.live(node, holder),
            (_, Parts::Fields(fields)) => self.object(node, fields, holder),
            (_, Parts::Items(..)) if fate != Fate::Released => self.list(node, fate),
            (Fate::Declared, _) => sides.new.cloned(),
            (Fate::Restored, _) => sides.found.cloned(),
            (Fate::Removed, _) => self.removed(node, holder),
            (Fate::Released, _) => self.readable(node),
            (Fate::Live, _) => self.live(node, holder),
            (Fate::LeftOut, _) => self.readable(node).filter(|_| holder.goes_whole && node.follows == Change::None),
        };
        let is_azures_json = sides.new.is_none() && matches!(node.parts, Parts::None);
        let value =
            value.map(|value| if self.options.is_patch && is_azures_json { without_nulls(value) } else { value });
        value.map(|value| value.secret_if(sides.new.or(sides.old).is_some_and(Value::is_secret)))
    }

    fn part(&mut self, part: &Node, holder: Holder) -> Option<Value> {
        self.within(part.step(), |this| this.value(part, holder))
    }

    fn object(&mut self, node: &Node, fields: &[Node], outer: Holder) -> Option<Value> {
        let (fate, place) = (decide(node), &*node.place);
        let is_free_standing = !place.is_container() && !place.shape.is_map();
        let is_removed = (outer.is_removed || (fate == Fate::Removed && is_free_standing)) && !outer.goes_whole;
        let (before, holder) = (self.marks(), Holder { is_removed, ..outer });
        let mut parts = self.parts(fields, holder);
        let stays = matches!(fate, Fate::Declared | Fate::Restored) && !restores_nothing(node, outer);
        let is_wanted = !parts.is_empty() || stays;
        if is_wanted && node.sides.new.is_none() && is_free_standing && !outer.goes_whole {
            // The parts that made it wanted have had their say in `not_removed`.
            let not_removed = self.written.not_removed.split_off(before.not_removed);
            self.back_to(before);
            parts = self.parts(fields, Holder { goes_whole: true, is_removed: false });
            self.back_to(Marks { hazards: self.written.hazards.len(), ..before });
            self.written.not_removed.extend(not_removed);
            self.written.carried.push(self.path.clone());
        }
        if !is_wanted && node.sides.new.is_none() {
            let is_live_and_empty = fate == Fate::Live && !is_removed && node.owner != Owner::Nobody;
            let is_meant_empty = is_live_and_empty && is_free_standing && node.sides.live == Some(&node.emptied());
            return (is_meant_empty || self.options.emptied.contains(&self.path)).then(|| node.emptied());
        }
        if node.sides.new.is_none() {
            // Azure refuses an object that lacks what it requires.
            let is_missing = |field: &&Node| !parts.contains_key(field.identity());
            let required = fields.iter().filter(|field| field.place.property.is_some_and(|it| it.required));
            for field in required.filter(is_missing).collect::<Vec<_>>() {
                let value = self.within(field.step(), |this| this.send_back(field, this.options.writable));
                parts.extend(value.map(|value| (field.identity().to_owned(), value)));
            }
            if is_free_standing && node.sides.live.is_some() && !self.options.is_patch {
                self.secret_search(node).find_missing_secret(place, &parts);
            }
        } else if node.sides.live.is_some_and(|live| place.hides_a_secret_in(live)) {
            self.secret_search(node).find_missing_secret(place, &parts);
        }
        Some(Value::Object(parts))
    }

    fn parts(&mut self, fields: &[Node], holder: Holder) -> Map {
        let value = |this: &mut Self, field: &Node| {
            // The members of a string set hold only what Azure says of them.
            this.part(field, holder).map(|value| if field.is_item() { Value::empty_object() } else { value })
        };
        fields.iter().filter_map(|field| Some((field.identity().to_owned(), value(self, field)?))).collect()
    }

    fn list(&mut self, node: &Node, fate: Fate) -> Option<Value> {
        let each = in_sending_order(node).into_iter().filter_map(|item| self.part(item, Holder::default()));
        let sent = Some(each.collect::<Vec<_>>()).filter(|items| !items.is_empty()).map(Value::Array);
        let is_cleared = node.place.is_children() || self.options.is_patch || self.options.emptied.contains(&self.path);
        let stays =
            matches!(fate, Fate::Declared | Fate::Restored) || (fate != Fate::Removed && node.sides.live.is_some());
        sent.or_else(|| (stays || is_cleared).then(|| node.emptied()))
    }

    /// The live items in their order. A declared one may hold secrets that Azure does not return.
    fn ignored_items(&mut self, node: &Node, items: &[Node]) -> Value {
        let live = crate::body::items(node.sides.live);
        let mut sent: Vec<Option<Value>> = vec![None; live.len()];
        for (item, at) in items.iter().filter_map(|item| Some((item, item.positions().live?))) {
            sent[at] = self.part(item, Holder::default());
        }
        self.written.carries_children |= node.place.is_children() && !live.is_empty();
        let item = node.place.item();
        let each = sent.into_iter().zip(live).map(|(sent, live)| {
            sent.unwrap_or_else(|| {
                let value = self.options.writable.of(&item, live).unwrap_or_else(|| live.clone());
                self.secret_search(node).find_hidden_secrets(&item, &value);
                value
            })
        });
        Value::Array(each.collect())
    }

    /// It never goes back to the value that was last deployed, if Azure may have a newer one.
    fn ignored(&mut self, node: &Node) -> Option<Value> {
        let (place, new) = (&*node.place, node.sides.new);
        let hazard = match Live::at(place, node.sides.live) {
            Live::Known(_) => return self.live(node, Holder::default()),
            _ if new.is_none() => return self.live(node, Holder::default()),
            _ if node.counterpart == Counterpart::Unclear => Hazard::ItemsUnclear,
            _ if node.counterpart == Counterpart::None => return new.cloned(),
            Live::Absent => return new.cloned(),
            Live::Unreadable if place.is_kept_when_omitted() || self.options.is_patch => return None,
            Live::Unreadable if place.is_fixed() => return new.cloned(),
            Live::Unreadable => Hazard::RevertsIgnored,
        };
        self.written.hazards.push((self.path.clone(), hazard));
        new.cloned()
    }

    fn removed(&mut self, node: &Node, holder: Holder) -> Option<Value> {
        let was = node.sides.old.or(node.sides.attempted);
        if was.is_some_and(|was| was.as_array().is_some()) {
            let is_cleared = self.options.is_patch || self.options.emptied.contains(&self.path);
            return is_cleared.then(|| Value::Array(Vec::new()));
        }
        node.place.default().filter(|_| !holder.is_removed).or(self.options.is_patch.then_some(Value::Null))
    }

    /// What Azure has, without what it hides.
    fn readable(&self, node: &Node) -> Option<Value> {
        Writable { keeps_masked: false, ..self.options.writable }.of(&node.place, node.sides.live?)
    }

    fn live(&mut self, node: &Node, holder: Holder) -> Option<Value> {
        let (place, live) = (&*node.place, node.sides.live?);
        if holder.is_removed && !node.is_ignored && says_nothing(node, node.owner, Some(live)) {
            return None;
        }
        let has_children = place.is_children() || node.owner == Owner::Child;
        let value = match node.owner {
            _ if has_children && !is_empty(live) => self.children(node, live),
            Owner::Nobody if !node.is_ignored && !node.holds_ignored => self.readable(node),
            _ if matches!(node.role, Role::Item(_) | Role::Entry { .. }) => {
                self.send_back(node, self.options.writable).or_else(|| live.as_object().map(|_| Value::empty_object()))
            }
            _ => self.send_back(node, self.options.writable),
        }?;
        self.written.rests_on_read = true;
        if !node.is_ignored {
            self.written.carried.extend((!node.is_item()).then(|| self.path.clone()));
            let not_removed = [
                (node.is_stray(), NotRemoved::Stray),
                (node.is_new_child(), NotRemoved::NewChild),
                (holder.is_removed, NotRemoved::InRemoved),
            ];
            let not_removed = not_removed.into_iter().find(|(is_so, _)| *is_so);
            self.written.not_removed.extend(not_removed.map(|(_, why)| (self.path.clone(), node.name(), why)));
        }
        Some(value)
    }

    /// A child's own resource may be at a newer version, so what this version's spec lacks goes back too.
    fn children(&mut self, node: &Node, live: &Value) -> Option<Value> {
        self.written.carries_children = true;
        let (place, writable) = (node.place.item(), Writable { keeps_unknown: true, ..self.options.writable });
        let place = if node.is_item() { &*node.place } else { &place };
        let child = |live: &Value| {
            let mut child = writable.of(place, live).unwrap_or_else(|| live.clone());
            // Some specs call these read-only, but without them Azure could not tell which child is meant.
            let keys = [Trait::OwnId, Trait::Name].into_iter().filter_map(|which| place.key_with(which));
            let keys = keys.filter_map(|key| Some((key.to_owned(), live.get(key)?.clone())));
            child.as_object_mut().into_iter().zip([keys]).for_each(|(members, keys)| members.extend(keys));
            child
        };
        let sent = live.as_array().map_or_else(|| child(live), |all| Value::Array(all.iter().map(child).collect()));
        self.secret_search(node).find_hidden_secrets(&node.place, &sent);
        Some(sent)
    }

    /// Gives the live value, and notes any secret in it that sending it would erase.
    fn send_back(&mut self, node: &Node, writable: Writable) -> Option<Value> {
        let value = writable.of(&node.place, node.sides.live?)?;
        self.secret_search(node).find_hidden_secrets(&node.place, &value);
        Some(value)
    }

    fn secret_search(&mut self, node: &Node) -> SecretSearch<'_> {
        SecretSearch { path: &mut self.path, found: &mut self.written.hazards, hides_names: node.is_hidden }
    }

    fn marks(&self) -> Marks {
        let Written { hazards, carried, not_removed, .. } = &self.written;
        Marks { hazards: hazards.len(), carried: carried.len(), not_removed: not_removed.len() }
    }

    fn back_to(&mut self, marks: Marks) {
        self.written.hazards.truncate(marks.hazards);
        self.written.carried.truncate(marks.carried);
        self.written.not_removed.truncate(marks.not_removed);
    }
}

/// Where the key is only a guess, order may count, as in a list of steps. So an item that the program does not declare
/// stays ahead of the declared one that follows it in Azure.
fn in_sending_order<'n, 'v>(list: &'n Node<'v>) -> Vec<&'n Node<'v>> {
    let mut items: Vec<&Node> = list.parts.nodes().iter().collect();
    if matches!(list.parts, Parts::Items(Matching::ByKey { is_guess: true }, _)) {
        let in_both = |item: &&Node| item.positions().live.zip(item.positions().new);
        let declared_at: BTreeMap<usize, usize> = items.iter().filter_map(in_both).collect();
        let follower = |item: &Node| Some(*declared_at.range(item.positions().live?..).next()?.1);
        items.sort_by_cached_key(|item| match item.positions().new {
            Some(at) => (at, true),
            None => (follower(item).unwrap_or(usize::MAX), false),
        });
    }
    items
}

/// Within an object that has left the program. What others have set in it goes all the same.
fn restores_nothing(node: &Node, holder: Holder) -> bool {
    decide(node) == Fate::Restored && holder.is_removed && says_nothing(node, node.earlier, node.sides.found)
}

/// Such a value is no reason to keep an object that has left the program.
fn says_nothing(node: &Node, owner: Owner, value: Option<&Value>) -> bool {
    let is_default = |value: &Value| node.place.default().map_or(is_zero(value), |default| default == *value.plain());
    owner == Owner::Nobody || value.is_some_and(is_default)
}

/// How long the lists of notes were.
#[derive(Clone, Copy)]
struct Marks {
    hazards: usize,
    carried: usize,
    not_removed: usize,
}

/// What undoes a value that Azure keeps when it is merely left out.
pub fn reset_value(node: &Node) -> Option<Value> {
    let place: &Place = &node.place;
    let overridden =
        place.marks().find_map(|mark| if let Mark::ResetTo(value) = mark { Some(Value::clone(value)) } else { None });
    let takes_none = || match place.key("type").shape {
        shape if let (Some(Type::Enum(name)), Some(version)) = (shape.ty(), shape.version()) => {
            version.enumeration(name).is_some_and(|known| known.values.iter().any(|value| value.value == "None"))
        }
        _ => false,
    };
    let no_identity = || Value::Object(Map::from_iter([("type".to_owned(), "None".into())]));
    let reset = overridden.or_else(|| (place.path() == "identity" && takes_none()).then(no_identity));
    let removes_something = node.is_one_value() || node.parts.nodes().iter().any(shows_a_removal);
    reset.filter(|_| !place.is_element() && removes_something)
}

/// The preview shows none for an empty list, or for what an import found and `ignoreChanges` kept in the inputs.
fn shows_a_removal(node: &Node) -> bool {
    let was = node.sides.old.or(node.sides.attempted);
    let is_something = || (node.is_item() || node.is_one_value()) && !same(&node.place, was, None, Compare::Programs);
    decide(node) == Fate::Removed && (is_something() || node.parts.nodes().iter().any(shows_a_removal))
}
